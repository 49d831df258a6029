// A gradient for terrain that has only `fn height(direction: vec3f) -> f32`.
// Twin: src/terrain/builders/differences.rs

override LEAST_STEP: f32;
override POLE_NUDGE: f32;

struct Relief {
    height: f32,
    gradient: vec3f,
}

// The height, and its gradient by central differences `wanted_step` radians to either side. They
// depend on the direction alone and not on the chunk, so no border between chunks shows. A height
// that is not finite counts as 0 in the gradient.
fn relief_at(direction: vec3f, wanted_step: f32) -> Relief {
    let reach = max(wanted_step, LEAST_STEP);
    let east = normalize(vec3(direction.z, 0.0, POLE_NUDGE - direction.x));
    let north = cross(direction, east);
    // The five samples are the centre, east, west, north and south. They share one call in a loop,
    // because drivers inline every call and `height` may be large. The centre is subtracted from
    // each of the others, so that a great height does not swamp their small differences.
    var centre = 0.0;
    var gradient = vec3(0.0);
    for (var i = 0u; i < 5u; i++) {
        let tangent = select(east, north, i > 2u) * select(-1.0, 1.0, (i & 1u) == 1u);
        let found = height(select(normalize(direction + tangent * reach), direction, i == 0u));
        centre = select(centre, found, i == 0u);
        gradient += tangent * (finite_or_zero(found) - finite_or_zero(centre));
    }
    return Relief(centre, gradient * (0.5 / reach));
}
