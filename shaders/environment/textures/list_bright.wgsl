// Lists the texels that are above half the range. Given no texels, it empties the list.

@group(0) @binding(1) var<storage, read> texels: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> bright: array<BrightTexel>;
@group(0) @binding(3) var<storage, read_write> bright_count: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn list_bright(@builtin(global_invocation_id) id: vec3u) {
    if (params.count == 0u) & (id.x == 0u) {
        atomicStore(&bright_count, 0u);
    }
    if id.x >= params.count {
        return;
    }
    let colour = texels[params.offset + id.x].rgb;
    if peak_of(colour) <= params.brightest / 2.0 {
        return;
    }
    let place = atomicAdd(&bright_count, 1u);
    if place < MOST_BRIGHT {
        let way = way_to_texel(params.first + id.x);
        let solid_angle = 4.0 / (f32(params.size * params.size) * pow(length(way), 3.0));
        let excess = (colour - within(colour, params.brightest / 2.0)) * solid_angle;
        bright[place] = BrightTexel(normalize(way), peak_of(colour), excess, 0.0);
    }
}
