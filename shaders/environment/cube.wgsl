// The four pixels around a point of an image, and the weights between them.
struct Footprint {
    // Left and right.
    columns: vec2u,
    // Upper and lower. A cube's faces stand one below another.
    rows: vec2u,
    weights: vec2f,
    // The first row of their face.
    face_top: u32,
}

// The column and row of a texel within its face. `size` is a power of two.
fn texel_corner(size: u32, index: u32) -> vec2f {
    return vec2f(vec2(index, index >> firstTrailingBit(size)) & vec2(size - 1u));
}

// The blend stops at the edge of the face.
fn locate_on_cube(direction: vec3f, size: u32) -> Footprint {
    let extent = abs(direction);
    let on_x = extent.x >= max(extent.y, extent.z);
    let on_y = extent.y >= extent.z;
    let major = select(select(direction.z, direction.y, on_y), direction.x, on_x);
    let flip = select(1.0, -1.0, major < 0.0);
    let face = select(select(4u, 2u, on_y), 0u, on_x) + u32(major < 0.0);
    let u = select(select(flip * direction.x, direction.x, on_y), -flip * direction.z, on_x);
    let v = select(-direction.y, flip * direction.z, on_y && !on_x);

    let half_size = f32(size) / 2.0;
    let point = clamp(vec2(u, v) * (half_size / abs(major)) + (half_size - 0.5), vec2(0.0), vec2(f32(size - 1u)));
    let near = vec2u(point);
    let far = min(near + 1u, vec2(size - 1u));
    return Footprint(vec2(near.x, far.x), vec2(near.y, far.y) + face * size, fract(point), face * size);
}

fn blend(top_left: vec3f, top_right: vec3f, bottom_left: vec3f, bottom_right: vec3f, weights: vec2f) -> vec3f {
    return mix(mix(top_left, top_right, weights.x), mix(bottom_left, bottom_right, weights.x), weights.y);
}
