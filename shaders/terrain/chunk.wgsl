// Where a chunk's texels are, and how they are packed.
// Twins: src/terrain/geometry.rs and src/terrain/packing.rs

struct Tile {
    corner: vec3f,
    texel_angle: f32,
    to_1: vec3f,
    slope_gain: f32,
    to_2: vec3f,
    brushes_end: u32,
}

@group(0) @binding(1) var<storage, read> tiles: array<Tile>;

// The blend of the corners at a texel, less corner 0.
fn tile_step(tile: Tile, texel: vec2u, tile_res: u32) -> vec3f {
    // Beyond the diagonal, u and v are divided by their sum, which moves the point back onto it.
    let uv = (vec2f(texel) + 0.5) / f32(max(texel.x + texel.y + 1u, tile_res));
    return tile.to_1 * uv.x + tile.to_2 * uv.y;
}

// That blend itself, not normalised.
fn tile_point(tile: Tile, texel: vec2u, tile_res: u32) -> vec3f {
    return tile.corner + tile_step(tile, texel, tile_res);
}

// A texel's unit direction less corner 0. Its error shrinks with the chunk.
fn tile_offset(tile: Tile, texel: vec2u, tile_res: u32) -> vec3f {
    let flat_step = tile_step(tile, texel, tile_res);
    // The point's squared length is 1 + excess. Its length less 1 is written without a subtraction.
    let excess = dot(flat_step, 2.0 * tile.corner + flat_step);
    let point_length = sqrt(excess + 1.0);
    return (flat_step - tile.corner * (excess / (point_length + 1.0))) / point_length;
}

// Floats are classified by their exponent bits, since a compiler may assume that none is NaN or
// infinite and so remove an ordinary comparison. Those two have all eight bits set.
const EXPONENT_MASK: u32 = 0xffu;
const MANTISSA_BITS: u32 = 23u;

fn exponent_of(value: f32) -> u32 {
    return (bitcast<u32>(value) >> MANTISSA_BITS) & EXPONENT_MASK;
}

fn is_finite(value: f32) -> bool {
    return exponent_of(value) != EXPONENT_MASK;
}

fn finite_or_zero(value: f32) -> f32 {
    return bitcast<f32>(select(0u, bitcast<u32>(value), is_finite(value)));
}

// Four bytes, with red in the lowest and an alpha of 255.
fn pack_color(channels: vec3f) -> u32 {
    let bytes = vec3u(clamp(channels, vec3(0.0), vec3(1.0)) * 255.0 + 0.5);
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | 0xff000000u;
}

// The same after the sRGB transfer function, whose numbers are those of IEC 61966-2-1.
fn pack_srgb(color: vec3f) -> u32 {
    let channels = saturate(color);
    let curve = 1.055 * pow(max(channels, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055;
    return pack_color(select(curve, 12.92 * channels, channels <= vec3(0.0031308)));
}

// A normal that is too short or too long to normalise is replaced by `radial`.
fn pack_normal(normal: vec3f, radial: vec3f) -> u32 {
    let squared_length = dot(normal, normal);
    let is_usable = (exponent_of(squared_length) != 0u) & is_finite(squared_length);
    return pack_color(normalize(select(radial, normal, is_usable)) * 0.5 + 0.5);
}
