// One band of the source. The kernel's `params` has a `source`.

struct SourceWindow {
    luminance: vec3f,
    clamp: f32,
    width: u32,
    height: u32,
    stride: u32,
    first_row: u32,
    end_row: u32,
    padding_a: u32,
    padding_b: vec2u,
}

@group(0) @binding(1) var<storage, read> pixels: array<f32>;

fn in_band(row: u32) -> bool {
    return (row >= params.source.first_row) & (row < params.source.end_row);
}

// What brings a colour's luminance down to the clamp.
fn clamp_scale(colour: vec3f) -> f32 {
    let limit = params.source.clamp;
    let luminance = dot(colour, params.source.luminance);
    return select(1.0, limit / max(luminance, 1e-30), (limit > 0.0) & (luminance > limit));
}

fn pixel(column: u32, row: u32) -> vec3f {
    let at = ((row - params.source.first_row) * params.source.width + column) * params.source.stride;
    let colour = vec3(pixels[at], pixels[at + 1u], pixels[at + 2u]);
    return colour * clamp_scale(colour);
}
