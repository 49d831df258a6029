// Copies mip 0 into half floats, with the excess of the listed texels spread round them.

// A disc whose radius has fewer texels than this would not add up to its light.
const LEAST_RADIUS = 3.0;
const PI = radians(180.0);

@group(0) @binding(1) var faces: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(2) var<storage, read> texels: array<vec4f>;
@group(0) @binding(3) var<storage, read> bright: array<BrightTexel>;
@group(0) @binding(4) var<storage, read> bright_count: u32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn store_spread(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let index = params.first + id.x;
    var colour = texels[params.offset + id.x].rgb;

    // A sky with more bright texels than the list holds is bright all over, and has nowhere to spread to.
    let count = select(bright_count, 0u, bright_count > MOST_BRIGHT);
    var total = vec3(0.0);
    var peak = 0.0;
    for (var i = 0u; i < count; i++) {
        total += bright[i].excess;
        peak = max(peak, bright[i].peak);
    }
    if peak > params.brightest {
        // A disc's middle is three times its mean. Even if all the discs lie on one another, they fill
        // only the upper half of the range.
        let least = LEAST_RADIUS * 2.0 / f32(params.size);
        let radius_squared = max(3.0 * peak_of(total) / (PI * params.brightest / 2.0), least * least);
        let direction = normalize(way_to_texel(index));
        colour = within(colour, params.brightest / 2.0);
        for (var i = 0u; i < count; i++) {
            let way = direction - bright[i].direction;
            let nearness = max(1.0 - dot(way, way) / radius_squared, 0.0);
            colour += bright[i].excess * (3.0 * nearness * nearness / (PI * radius_squared));
        }
    }
    let face = index >> (2u * firstTrailingBit(params.size));
    textureStore(faces, vec2u(texel_corner(params.size, index)), face, vec4(within(colour, params.brightest), 1.0));
}
