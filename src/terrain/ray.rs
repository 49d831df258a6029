//! Picking the ground along a line.

use glam::{DVec3, Vec3};

/// A step goes this share of the height above the ground, which cannot pass a slope of under 66°.
const STEP_IN_CLEARANCES: f64 = 0.4;
/// It goes at least this share of the way so far, so a grazing ray takes a bounded number of steps.
/// It may miss a crest that is thinner than that: four pixels at a usual field of view.
const LEAST_STEP_SHARE: f64 = 0.004;
/// And it goes at least this many metres.
const LEAST_STEP: f64 = 0.02;
/// A hit is narrowed down to this many metres.
const TOLERANCE: f64 = 1e-4;

/// Where a line meets the ground, in the planet's space.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The point.
    pub position: DVec3,
    /// The ground's unit normal there.
    pub normal: Vec3,
}

/// The first place between two points where the line goes into the ground from above. `ground_radius`
/// gives the ground's distance from the centre in a unit direction.
pub fn intersect_ray(
    from: DVec3,
    to: DVec3,
    mut ground_radius: impl FnMut(DVec3) -> f64,
) -> Option<Hit> {
    let heading = (to - from).try_normalize()?;
    let length = from.distance(to);
    let mut clearance_at = |travelled: f64| {
        let point = from + heading * travelled;
        point.length() - ground_radius(point.normalize_or(DVec3::Y))
    };

    let mut above = 0.0;
    let mut clearance = clearance_at(above);
    let mut below = loop {
        if above >= length || !clearance.is_finite() {
            return None;
        }
        let least_step = LEAST_STEP.max(above * LEAST_STEP_SHARE);
        let next = length.min(above + least_step.max(clearance.abs() * STEP_IN_CLEARANCES));
        let next_clearance = clearance_at(next);
        if clearance >= 0.0 && next_clearance < 0.0 {
            break next;
        }
        (above, clearance) = (next, next_clearance);
    };
    let halvings = ((below - above) / TOLERANCE).log2().ceil() as u32;
    for _ in 0..halvings {
        let middle = above.midpoint(below);
        *(if clearance_at(middle) < 0.0 { &mut below } else { &mut above }) = middle;
    }

    let position = from + heading * above;
    let directions = normal_samples(position.normalize_or(DVec3::Y), position.length());
    Some(Hit { position, normal: normal_through(directions.map(|at| at * ground_radius(at))) })
}

/// Three unit directions round one, whose ground gives its [normal](normal_through). They are 5 cm
/// from it, or on a large planet far enough that f32 heights and directions tell them apart.
pub fn normal_samples(direction: DVec3, radius: f64) -> [DVec3; 3] {
    let reach = (0.05 / radius).clamp(4.0 * f64::from(f32::EPSILON), 0.01);
    let (east, north) = direction.any_orthonormal_pair();
    let sideways = north * 0.75f64.sqrt();
    [east, sideways - east / 2.0, -sideways - east / 2.0]
        .map(|away| (direction + away * reach).normalize())
}

/// The outward unit normal of the plane through three points of the ground.
pub fn normal_through([a, b, c]: [DVec3; 3]) -> Vec3 {
    let normal = (b - a).cross(c - a);
    (normal * normal.dot(a).signum()).normalize_or(a.normalize_or(DVec3::Y)).as_vec3()
}
