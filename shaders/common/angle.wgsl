// Twin: `angle_of` in src/schedule/lanes.rs, which also has the coefficients for `series`.

const PI = radians(180.0);

// atan2(y, x), and 0 at the origin. WGSL promises its own only to 4096 ULP, which is whole pixels
// of a large panorama.
fn angle_of(y: f32, x: f32, series: array<vec4f, 2>) -> f32 {
    // The series gives atan(t) for t from 0 to 1, and symmetry gives the other seven octants. The
    // floor under the divisor only keeps 0 / 0 away at the origin.
    let t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30);
    let s = t * t;
    let low = series[0];
    let high = series[1];
    let upper_terms = high.x + s * (high.y + s * (high.z + s * high.w));
    let octant = t * (low.x + s * (low.y + s * (low.z + s * (low.w + s * upper_terms))));
    let quadrant = select(octant, PI / 2.0 - octant, abs(y) > abs(x));
    let half_turn = select(quadrant, PI - quadrant, x < 0.0);
    return select(half_turn, -half_turn, y < 0.0);
}
