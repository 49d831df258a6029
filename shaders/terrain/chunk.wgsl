// Where a chunk's texels are, and how they are packed.
// Twins: src/terrain/geometry.rs and src/terrain/surface.rs

struct Tile {
    corner: vec3f,
    texel_angle: f32,
    to_1: vec3f,
    slope_gain: f32,
    to_2: vec3f,
    padding: u32,
}

@group(0) @binding(1) var<storage, read> tiles: array<Tile>;

// The blend of the corners at a texel, not normalised.
fn tile_point(tile: Tile, texel: vec2u, tile_res: u32) -> vec3f {
    // Beyond the diagonal, u and v are divided by their sum.
    let uv = (vec2f(texel) + 0.5) / f32(max(texel.x + texel.y + 1u, tile_res));
    return tile.corner + (tile.to_1 * uv.x + tile.to_2 * uv.y);
}

// By the bits, since a compiler may assume that no float is NaN or infinite.
fn exponent_of(value: f32) -> u32 {
    return (bitcast<u32>(value) >> 23u) & 0xffu;
}

fn finite_or_zero(value: f32) -> f32 {
    return bitcast<f32>(select(bitcast<u32>(value), 0u, exponent_of(value) == 0xffu));
}

fn pack_color(channels: vec3f) -> u32 {
    let bytes = vec3u(clamp(channels, vec3(0.0), vec3(1.0)) * 255.0 + 0.5);
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | 0xff000000u;
}

fn pack_srgb(color: vec3f) -> u32 {
    let channels = saturate(color);
    let curve = 1.055 * pow(max(channels, vec3(0.0031308)), vec3(1.0 / 2.4)) - 0.055;
    return pack_color(select(curve, 12.92 * channels, channels <= vec3(0.0031308)));
}

// A normal with no usable length gives way to `radial`.
fn pack_normal(normal: vec3f, radial: vec3f) -> u32 {
    let exponent = exponent_of(dot(normal, normal));
    return pack_color(normalize(select(radial, normal, (exponent != 0u) & (exponent != 0xffu))) * 0.5 + 0.5);
}
