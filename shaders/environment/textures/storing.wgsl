// What the shaders that store a rebake share.

struct StoreParams {
    size: u32,
    first: u32,
    count: u32,
    offset: u32,
    brightest: f32,
}

@group(0) @binding(0) var<uniform> params: StoreParams;

fn peak_of(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// Scaled down whole, a colour keeps its hue.
fn within(colour: vec3f, limit: f32) -> vec3f {
    return select(colour, min(colour * (limit / peak_of(colour)), vec3(limit)), peak_of(colour) > limit);
}
