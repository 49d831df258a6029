// Bakes the heights, colours and normals of a batch of chunks. The builder supplies
// `fn ground(direction: vec3f, texel_angle: f32) -> Ground`.
// Twin: src/terrain/builders/cpu.rs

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
    let area = n * n;
    let chunk = (params.first + id.x) / area;
    let index = params.first + id.x - chunk * area;
    let tile = tiles[chunk];
    let direction = normalize(tile_point(tile, vec2(index % n, index / n), n));
    let found = ground(direction, tile.texel_angle);
    let finite_height = finite_or_zero(found.height);
    // The ground in direction d is at ρ d, with ρ = 1 + h s. Its normal is along ρ d - s ∇h, if
    // ∇h is tangent to the sphere. The dot product cancels the part of ∇h that is not.
    let outwards = abs(1.0 + finite_height * params.height_scale) + dot(found.gradient, direction) * params.height_scale;
    let normal = direction * outwards - found.gradient * params.height_scale;

    let at = 4u * chunk * area + index;
    surfaces[at] = bitcast<u32>(found.height);
    surfaces[at + area] = pack_color(found.color);
    surfaces[at + 2u * area] = pack_srgb(found.color);
    surfaces[at + 3u * area] = pack_normal(normal, direction);
}
