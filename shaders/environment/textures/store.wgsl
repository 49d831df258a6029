// Copies finished texels into one mip of a cube texture, whose type is `Faces`.

struct StoreParams {
    size: u32,
    first: u32,
    count: u32,
    offset: u32,
    brightest: f32,
}

@group(0) @binding(0) var<uniform> params: StoreParams;
@group(0) @binding(1) var faces: Faces;
@group(0) @binding(2) var<storage, read> texels: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn store(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let index = params.first + id.x;
    let colour = texels[params.offset + id.x].rgb;
    // Scaled down whole, a colour keeps its hue.
    let peak = max(colour.r, max(colour.g, colour.b));
    let scaled = min(colour * (params.brightest / max(peak, 1.0)), vec3(params.brightest));
    let face = index >> (2u * firstTrailingBit(params.size));
    textureStore(faces, vec2u(texel_corner(params.size, index)), face, vec4(select(colour, scaled, peak > params.brightest), 1.0));
}
