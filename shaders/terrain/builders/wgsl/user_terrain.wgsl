// Terrain from a user's `height` and `color`, which come before this file in the shader.
// A fault is reported as a special NaN in place of the height, which src/terrain/builders/wgsl reads.

override LOOPS_CUT_SHORT: u32;
override NOT_FINITE: u32;

// Mesa's software drivers give all the loops of an invocation 65,535 turns between them. After that
// each loop ends at its first turn, in silence, so one more loop shows whether it has happened.
fn loops_still_run(direction: vec3f) -> bool {
    // A count that a compiler could know, even from a uniform, would let it unroll the loop.
    let wanted = 2u + u32(abs(direction.x));
    var turns = 0u;
    while turns < wanted {
        turns++;
    }
    return turns == wanted;
}

fn ground(texel: Texel) -> Ground {
    let direction = texel.direction;
    let relief = relief_at(direction, texel.angle);
    let rgb = color(direction, finite_or_zero(relief.height));
    let finite_rgb = vec3(finite_or_zero(rgb.r), finite_or_zero(rgb.g), finite_or_zero(rgb.b));
    // The user's own NaN is replaced, so that it cannot be mistaken for LOOPS_CUT_SHORT.
    let height_bits = select(NOT_FINITE, bitcast<u32>(relief.height), is_finite(relief.height));
    let reported_bits = select(LOOPS_CUT_SHORT, height_bits, loops_still_run(direction));
    return Ground(bitcast<f32>(reported_bits), relief.gradient, finite_rgb);
}
