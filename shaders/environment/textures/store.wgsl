// Copies finished texels into one mip of a cube texture, whose type is `Faces`.

@group(0) @binding(1) var faces: Faces;
@group(0) @binding(2) var<storage, read> texels: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn store(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let index = params.first + id.x;
    let colour = texels[params.offset + id.x].rgb;
    let face = index >> (2u * firstTrailingBit(params.size));
    textureStore(faces, vec2u(texel_corner(params.size, index)), face, vec4(within(colour, params.brightest), 1.0));
}
