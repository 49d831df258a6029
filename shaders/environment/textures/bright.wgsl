// Half floats cannot hold a real sun. So the brightest texels of mip 0 are listed, and each gives what
// it has above half the range to a soft disc round it. That keeps the light's energy, hue and direction.

override MOST_BRIGHT: u32;

struct BrightTexel {
    direction: vec3f,
    // The largest channel of its colour.
    peak: f32,
    // What it gives away, times its solid angle.
    excess: vec3f,
    padding: f32,
}

// From the centre of the cube to a texel's, on a cube that runs from -1 to 1.
fn way_to_texel(index: u32) -> vec3f {
    let uv = (texel_corner(params.size, index) + 0.5) * 2.0 / f32(params.size) - 1.0;
    let face = index >> (2u * firstTrailingBit(params.size));
    let side = select(1.0, -1.0, (face & 1u) == 1u);
    if face < 2u {
        return vec3(side, -uv.y, -side * uv.x);
    }
    return select(vec3(side * uv.x, -uv.y, side), vec3(uv.x, side, side * uv.y), face < 4u);
}
