// Seeded three-dimensional simplex noise.
// Twin, with the reasons for the constants: src/noise.rs

override NOISE_GAIN: f32;
override SCATTER_X: u32;
override SCATTER_Y: u32;
override SCATTER_Z: u32;
override SCATTER_MIX: u32;

const SKEW: f32 = 1.0 / 3.0;
const UNSKEW: f32 = 1.0 / 6.0;
const SQUARED_REACH: f32 = 0.5;

struct Noise {
    value: f32,
    gradient: vec3f,
}

// One corner's share of the gradient, and in w its share of the value. The corner is `steps` steps
// from the cell's origin, one along each axis for which `along` is true.
fn simplex_corner(scattered: vec3u, inside: vec3f, along: vec3<bool>, steps: f32, seed: u32) -> vec4f {
    let lattice = select(scattered, scattered + vec3(SCATTER_X, SCATTER_Y, SCATTER_Z), along);
    let mixed = bitcast<i32>(lattice.x ^ lattice.y ^ lattice.z ^ seed);
    let bits = bitcast<u32>(mixed ^ (mixed >> 15u)) * SCATTER_MIX;
    // Each component of the corner's slope is led by another ten bits of the hash.
    let slope = vec3f(bitcast<vec3i>(vec3(bits, bits << 10u, bits << 20u)));
    let offset = inside + select(vec3(steps * UNSKEW), vec3(steps * UNSKEW - 1.0), along);

    // The corner adds falloff⁴ ramp. The gradient of falloff⁴ is -8 falloff³ offset.
    let falloff = max(SQUARED_REACH - dot(offset, offset), 0.0);
    let cubed = falloff * falloff * falloff;
    let ramp = dot(slope, offset);
    return vec4(slope * (cubed * falloff) - offset * (8.0 * cubed * ramp), cubed * falloff * ramp);
}

// The noise at a point that is measured from the origin of the cell `base`.
fn simplex_from(base: vec3i, point: vec3f, seed: u32) -> Noise {
    let cell = floor(point + (point.x + point.y + point.z) * SKEW);
    let inside = point - cell + (cell.x + cell.y + cell.z) * UNSKEW;
    let scattered = bitcast<vec3u>(vec3i(cell) + base) * vec3(SCATTER_X, SCATTER_Y, SCATTER_Z);

    // The path through the simplex steps along the axes from the largest offset to the smallest.
    let xy = inside.x >= inside.y;
    let yz = inside.y >= inside.z;
    let xz = inside.x >= inside.z;
    let sum = NOISE_GAIN * (simplex_corner(scattered, inside, vec3(false), 0.0, seed)
        + simplex_corner(scattered, inside, vec3(xy & xz, !xy & yz, !xz & !yz), 1.0, seed)
        + simplex_corner(scattered, inside, vec3(xy | xz, !xy | yz, !xz | !yz), 2.0, seed)
        + simplex_corner(scattered, inside, vec3(true), 3.0, seed));
    return Noise(sum.w, sum.xyz);
}
