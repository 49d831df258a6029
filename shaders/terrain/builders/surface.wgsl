// Bakes the heights, colours and normals of a batch of chunks. The builder supplies
// `fn ground(texel: Texel) -> Ground`.
// Twins: cpu.rs and texels.rs in src/terrain/builders

struct SurfaceParams {
    tile_res: u32,
    first: u32,
    count: u32,
    height_scale: f32,
}

struct Origin {
    whole: vec4i,
    part: vec4f,
}

struct Texel {
    // The index of its tile in the batch, by which a builder finds its origins.
    chunk: u32,
    direction: vec3f,
    // The direction less the tile's corner 0, which is far more precise.
    offset: vec3f,
    angle: f32,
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
    let offset = tile_offset(tile, vec2(index % n, index / n), n);
    let direction = tile.corner + offset;
    let built = ground(Texel(chunk, direction, offset, tile.texel_angle));

    var found = Ground(finite_or_zero(built.height), built.gradient, built.color);
    for (var i = select(0u, tiles[max(chunk, 1u) - 1u].brushes_end, chunk > 0u); i < tile.brushes_end; i++) {
        found = apply_brush(brushes[i], offset, found);
    }
    // The ground in direction d is at ρ d, with ρ = 1 + h s. Its normal is along ρ d - s ∇h, if
    // ∇h is tangent to the sphere. The dot product cancels the part of ∇h that is not.
    let outwards = abs(1.0 + found.height * params.height_scale) + dot(found.gradient, direction) * params.height_scale;
    let normal = direction * outwards - found.gradient * params.height_scale;

    let at = 4u * chunk * area + index;
    surfaces[at] = select(bitcast<u32>(built.height), bitcast<u32>(found.height), is_finite(built.height));
    surfaces[at + area] = pack_color(found.color);
    surfaces[at + 2u * area] = pack_srgb(found.color);
    surfaces[at + 3u * area] = pack_normal(normal, direction);
}
