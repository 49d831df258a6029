// Copies one band of a cube texture into a buffer, as light that is finite and not negative.

struct LoadParams {
    first: u32,
    count: u32,
}

override BRIGHTEST: f32;
override OVERFLOW: f32;

@group(0) @binding(0) var<uniform> params: LoadParams;
@group(0) @binding(1) var faces: texture_2d_array<f32>;
@group(0) @binding(2) var<storage, read_write> pixels: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn load(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let size = textureDimensions(faces).x;
    let index = params.first + id.x;
    let row = index / size;
    let loaded = textureLoad(faces, vec2(index - row * size, row % size), row / size, 0).rgb;
    // On bits, since a driver may assume that no float is a NaN. Those and the negatives lie above infinity.
    let bits = bitcast<vec3u>(loaded);
    let finite = select(bits, vec3(bitcast<u32>(OVERFLOW)), bits > vec3(bitcast<u32>(BRIGHTEST)));
    let colour = bitcast<vec3f>(select(finite, vec3(0u), bits > vec3(0x7f800000u)));
    pixels[3u * id.x] = colour.r;
    pixels[3u * id.x + 1u] = colour.g;
    pixels[3u * id.x + 2u] = colour.b;
}
