// Adds the light of the source's highlights to the texels of mip 0 that it falls on.
// The splats are worked out in src/environment/kernels/resample/highlights.rs.

struct HighlightsParams {
    first_texel: u32,
    count: u32,
}

struct Splat {
    color: vec3f,
    texel: u32,
}

@group(0) @binding(0) var<uniform> params: HighlightsParams;
@group(0) @binding(1) var<storage, read> splats: array<Splat>;
@group(0) @binding(2) var<storage, read_write> texels: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn add_highlights(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.count {
        let splat = splats[id.x];
        texels[splat.texel - params.first_texel] += vec4(splat.color, 0.0);
    }
}
