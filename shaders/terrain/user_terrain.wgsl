// Terrain from a user's `height` and `color`, which stand before this.
// Its reports are read by src/terrain/builders/wgsl_faults.rs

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

fn ground(direction: vec3f, texel_angle: f32) -> Ground {
    let found = gradient_and_height(direction, texel_angle);
    let paint = color(direction, finite_or_zero(found.w));
    let own = select(bitcast<u32>(found.w), NOT_FINITE, exponent_of(found.w) == 0xffu);
    let reported = bitcast<f32>(select(LOOPS_CUT_SHORT, own, loops_still_run(direction)));
    return Ground(reported, found.xyz, vec3(finite_or_zero(paint.r), finite_or_zero(paint.g), finite_or_zero(paint.b)));
}
