// Mip 0: adds to each texel the taps that fall in one band of the source.
// Twin: src/environment/resample.rs

struct ResampleParams {
    source: SourceWindow,
    face: mat3x3f,
    atan_series: array<vec4f, 2>,
    size: u32,
    taps: u32,
    ceiling: f32,
    first: u32,
    count: u32,
    offset: u32,
    padding: vec2u,
}

// Not a parameter: where a branch depends on those alone, Mesa 22 compiles and leaks a shader for each dispatch.
override IS_CUBE: bool;

@group(0) @binding(0) var<uniform> params: ResampleParams;
@group(0) @binding(2) var<storage, read_write> texels: array<vec4f>;

fn locate_on_panorama(direction: vec3f) -> Footprint {
    let size = vec2(params.source.width, params.source.height);
    let width = f32(size.x);
    let height = f32(size.y);
    let column = angle_of(direction.z, direction.x, params.atan_series) * (width / (2.0 * PI)) + (width / 2.0 - 0.5);
    var from_pole = angle_of(length(direction.xz), abs(direction.y), params.atan_series) * (height / PI);
    // Under this warp each row's tent has that row's solid angle; without it a pole gains 8%.
    from_pole = sqrt(from_pole * from_pole + 1.0 / 12.0);
    let row = clamp(select(height - from_pole, from_pole, direction.y > 0.0) - 0.5, 0.0, height - 1.0);

    let right = u32(floor(column) + 1.0);
    let columns = vec2(select(right, size.x, right == 0u) - 1u, select(right, 0u, right >= size.x));
    return Footprint(columns, vec2(u32(row), min(u32(row) + 1u, size.y - 1u)), fract(vec2(column, row)), 0u);
}

fn locate(on_face: vec2f) -> Footprint {
    let direction = params.face * vec3(on_face, 1.0);
    if IS_CUBE {
        return locate_on_cube(direction, params.source.width);
    }
    return locate_on_panorama(direction);
}

fn capped(column: u32, row: u32) -> vec3f {
    return min(pixel(column, row), vec3(params.ceiling));
}

// A tap belongs to the band that has its upper row.
fn tap_colour(at: Footprint) -> vec3f {
    if !in_band(at.rows.x) {
        return vec3(0.0);
    }
    let x = at.columns;
    let y = at.rows;
    return blend(capped(x.x, y.x), capped(x.y, y.x), capped(x.x, y.y), capped(x.y, y.y), at.weights);
}

// False where a texel with this first tap certainly has no tap in the band.
fn may_touch_band(at: Footprint) -> bool {
    let source = params.source;
    let margin = 2u * params.taps + 2u;
    let within_face = vec2(at.columns.x, at.rows.x - at.face_top);
    let crosses_face = IS_CUBE & any((within_face < vec2(margin)) | (within_face + margin >= vec2(source.width)));
    return crosses_face | ((at.rows.x + margin >= source.first_row) & (at.rows.x < source.end_row + margin));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let texel = &texels[params.offset + id.x];
    if (params.source.first_row == 0u) & (texel.a != 0.0) {
        // It is from a rebake's frame before.
        *texel = vec4(0.0);
    }
    let corner = texel_corner(params.size, params.first + id.x);
    let taps = params.taps;
    let tap_edge = 2.0 / f32(params.size * taps);
    var sum = vec4(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let centre = (corner * f32(taps) + vec2f(vec2(tap % taps, tap / taps)) + 0.5) * tap_edge - 1.0;
        let at = locate(centre);
        if (tap == 0u) & !may_touch_band(at) {
            return;
        }
        // A lone tap needs no weight, and without one a cube of the same size is copied exactly.
        let squared = dot(centre, centre) + 1.0;
        sum += vec4(tap_colour(at), 1.0) / select(squared * sqrt(squared), 1.0, taps == 1u);
    }
    *texel = vec4(texel.rgb + sum.rgb / sum.a, 1.0);
}
