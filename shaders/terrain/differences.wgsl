// A gradient for terrain that has only `fn height(direction: vec3f) -> f32`.
// Twin: src/terrain/builders/differences.rs

override LEAST_STEP: f32;

// The gradient, by central differences `wanted_step` to either side, and in w the height. They depend
// on the direction alone, not on the chunk, so no border shows. Heights that are not finite count as 0
// in the gradient.
fn gradient_and_height(direction: vec3f, wanted_step: f32) -> vec4f {
    let reach = max(wanted_step, LEAST_STEP);
    // The tiny part gives the poles an east.
    let east = normalize(vec3(direction.z, 0.0, 1e-15 - direction.x));
    let north = cross(direction, east);
    // One call in a loop, so that `height` is compiled once. The centre goes first, and is taken off
    // the others so that their sum does not cancel.
    var centre = 0.0;
    var gradient = vec3(0.0);
    for (var i = 0u; i < 5u; i++) {
        let tangent = select(east, north, i > 2u) * select(-1.0, 1.0, (i & 1u) == 1u);
        let found = height(select(normalize(direction + tangent * reach), direction, i == 0u));
        centre = select(centre, found, i == 0u);
        gradient += tangent * (finite_or_zero(found) - finite_or_zero(centre));
    }
    return vec4(gradient * (0.5 / reach), centre);
}
