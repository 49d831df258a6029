// The light that one node adds at four normals.
// Twin, which explains the names: src/environment/kernels/tree/expansion.rs

struct Lobe {
    sharpness: f32,
    integral: f32,
    gain: f32,
    horizon_slope: f32,
}

// Four vectors or colours side by side: their x, y and z, or their red, green and blue.
alias Line = mat3x4f;

override FOURTH_ORDER: f32;

// Keeps the division finite for a node that is a point.
const LEAST_VARIANCE = 1e-12;

fn light(node: Node, lobe: Lobe, n: Line) -> Line {
    let spread = element_sum(node.variance);
    let x = n[0] - node.centroid.x;
    let y = n[1] - node.centroid.y;
    let z = n[2] - node.centroid.z;
    // This is 2 (1 - m), in a form that does not cancel under a narrow lobe.
    let chord_squared = x * x + y * y + z * z + spread;
    let m = 1.0 - chord_squared * 0.5;
    let r = 1.0 / (1.0 + chord_squared * (lobe.sharpness * 0.5));
    let t = r * lobe.sharpness;
    let twice = 2.0 * vec3(node.covariance_xy, node.covariance_yz, node.covariance_zx);
    let v = n[0] * (n[0] * node.variance.x + n[1] * twice.x)
        + n[1] * (n[1] * node.variance.y + n[2] * twice.y)
        + n[2] * (n[2] * node.variance.z + n[0] * twice.z)
        + FOURTH_ORDER * spread * spread;

    // The cosine is taken as spread evenly over m ± sqrt(3v), of which the share `visible` is above the horizon.
    let width_squared = max(3.0 * v, vec4(LEAST_VARIANCE));
    let per_width = inverseSqrt(width_squared);
    let width = width_squared * per_width;
    let visible = saturate(m * per_width * 0.5 + 0.5);
    let mean_cosine = visible * visible * width + max(m - width, vec4(0.0));
    let mt = mean_cosine * t;
    let r_squared = r * r;
    let weight = r_squared * (mean_cosine + v * t * (2.0 * visible + 3.0 * mt));
    let slope = r_squared * (visible + 2.0 * mt);
    let red = slope * (n * node.red_dipole);
    let blue = slope * (n * node.blue_dipole);
    return Line(weight * node.energy.r + red, weight * node.energy.g - (red + blue), weight * node.energy.b + blue);
}
