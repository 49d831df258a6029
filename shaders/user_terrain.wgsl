// Terrain from a user's `height` and `color`, which stand before this.

fn ground(direction: vec3f, texel_angle: f32) -> Ground {
    let found = gradient_and_height(direction, texel_angle);
    let paint = color(direction, found.w);
    return Ground(found.w, found.xyz, vec3(finite_or_zero(paint.r), finite_or_zero(paint.g), finite_or_zero(paint.b)));
}
