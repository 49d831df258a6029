// Bakes the heights, colours and normals of a batch of chunks. The builder supplies
// `fn ground(direction: vec3f, texel_angle: f32) -> Ground`.
// Twin: src/terrain/builders/kernel.rs

struct SurfaceParams {
    tile_res: u32,
    first: u32,
    count: u32,
    height_scale: f32,
}

struct Ground {
    // It is stored as it is, so that the host can count those that are not finite.
    height: f32,
    // Its radial part is ignored.
    gradient: vec3f,
    color: vec3f,
}

@group(0) @binding(0) var<uniform> params: SurfaceParams;
// For each chunk: its heights, then its linear colours, then its sRGB ones, then its normals.
@group(0) @binding(2) var<storage, read_write> surfaces: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn surface(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let n = params.tile_res;
    let chunk = (params.first + id.x) / (n * n);
    let index = params.first + id.x - chunk * n * n;
    let tile = tiles[chunk];
    let direction = normalize(tile_point(tile, vec2(index % n, index / n), n));
    let found = ground(direction, tile.texel_angle);
    let level = finite_or_zero(found.height);
    // The ground is ρ d with ρ = 1 + h s, so its normal is along ρ d - s ∇h, less the gradient's radial part.
    let outwards = abs(1.0 + level * params.height_scale) + dot(found.gradient, direction) * params.height_scale;

    let at = 4u * chunk * n * n + index;
    surfaces[at] = bitcast<u32>(found.height);
    surfaces[at + n * n] = pack_color(found.color);
    surfaces[at + 2u * n * n] = pack_srgb(found.color);
    surfaces[at + 3u * n * n] = pack_normal(direction * outwards - found.gradient * params.height_scale, direction);
}
