// An edit as the kernels apply it.
// Twin, which explains the fields: src/terrain/builders/brush.rs

override LEAST_REACH: f32;

struct Brush {
    centre: vec3f,
    per_radius: f32,
    tint: vec3f,
    opacity: f32,
    hardness: f32,
    lift: f32,
    levelling: f32,
    padding: u32,
}

@group(0) @binding(3) var<storage, read> brushes: array<Brush>;

fn apply_brush(brush: Brush, offset: vec3f, before: Ground) -> Ground {
    let away = (offset - brush.centre) * brush.per_radius;
    let reach = max(length(away), LEAST_REACH);
    let per_rim = 1.0 / (1.0 - brush.hardness);
    // The weight is a smoothstep, from 0 at the rim to 1 at the hard core.
    let inside = saturate((1.0 - reach) * per_rim);
    let weight = inside * inside * (3.0 - 2.0 * inside);
    let weight_slope = inside * (inside - 1.0) * (6.0 * per_rim * brush.per_radius) / reach;

    let gain = brush.lift - brush.levelling * before.height;
    return Ground(
        before.height + gain * weight,
        before.gradient * (1.0 - brush.levelling * weight) + away * (gain * weight_slope),
        mix(before.color, brush.tint, weight * brush.opacity),
    );
}
