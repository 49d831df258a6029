// Method `sampled`: a table of weighted directions, turned to each texel's normal.
// Twin: src/environment/kernels/sampled/cpu.rs

struct SampledParams {
    face: mat3x3f,
    size: u32,
    first: u32,
    count: u32,
    samples: u32,
    span: u32,
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

struct Sample {
    direction: vec3f,
    weight: f32,
}

override SUM_BLOCK: u32;

@group(0) @binding(0) var<uniform> params: SampledParams;
@group(0) @binding(1) var mirror: texture_2d_array<f32>;
@group(0) @binding(2) var<storage, read> samples: array<Sample>;
@group(0) @binding(3) var<storage, read_write> texels: array<vec4f>;

fn mirror_texel(size: u32, column: u32, row: u32) -> vec3f {
    return textureLoad(mirror, vec2(column, row & (size - 1u)), row >> firstTrailingBit(size), 0).rgb;
}

fn look_up(size: u32, direction: vec3f) -> vec3f {
    let at = locate_on_cube(direction, size);
    let x = at.columns;
    let y = at.rows;
    return blend(
        mirror_texel(size, x.x, y.x),
        mirror_texel(size, x.y, y.x),
        mirror_texel(size, x.x, y.y),
        mirror_texel(size, x.y, y.y),
        at.weights,
    );
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sampled(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let on_face = (texel_corner(params.size, params.first + id.x) + 0.5) * (2.0 / f32(params.span)) - 1.0;
    let normal = normalize(params.face * vec3(on_face, 1.0));
    let up = select(vec3(0.0, 0.0, 1.0), vec3(1.0, 0.0, 0.0), abs(normal.z) >= 0.999);
    let tangent = normalize(cross(up, normal));
    let frame = mat3x3(tangent, cross(normal, tangent), normal);

    let mirror_size = textureDimensions(mirror).x;
    var sum = vec3(0.0);
    for (var block = 0u; block < params.samples; block += SUM_BLOCK) {
        var block_sum = vec3(0.0);
        for (var i = block; i < min(block + SUM_BLOCK, params.samples); i++) {
            block_sum += look_up(mirror_size, frame * samples[i].direction) * samples[i].weight;
        }
        sum += block_sum;
    }
    texels[id.x] = vec4(sum, 1.0);
}
