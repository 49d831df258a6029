// Mip 0: adds to each texel the taps that fall in one band of the source.
// Twin: src/environment/kernels/resample/cpu.rs

struct ResampleParams {
    source: SourceWindow,
    face: mat3x3f,
    atan_series: array<vec4f, 2>,
    size: u32,
    span: u32,
    taps: u32,
    dense_taps: u32,
    ceiling: f32,
    first: u32,
    count: u32,
    offset: u32,
}

// Not a parameter: where a branch depends on those alone, Mesa 22 compiles and leaks a shader for each dispatch.
override IS_CUBE: bool;
// Set for a rebake, whose highlights nobody could find beforehand.
override FINDS_HIGHLIGHTS: bool;
override DENSE_CONTRAST: f32;
override POLE_WARP: f32;

@group(0) @binding(0) var<uniform> params: ResampleParams;
@group(0) @binding(2) var<storage, read_write> texels: array<vec4f>;

fn locate_on_panorama(direction: vec3f) -> Footprint {
    let size = vec2(params.source.width, params.source.height);
    let width = f32(size.x);
    let height = f32(size.y);
    let column = angle_of(direction.z, direction.x, params.atan_series) * (width / (2.0 * PI)) + (width / 2.0 - 0.5);
    var from_pole = angle_of(length(direction.xz), abs(direction.y), params.atan_series) * (height / PI);
    from_pole = sqrt(from_pole * from_pole + POLE_WARP);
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

// False where a texel with this centre certainly has no tap in the band.
fn may_touch_band(at: Footprint) -> bool {
    let source = params.source;
    let margin = 2u * params.taps + 2u;
    let within_face = vec2(at.columns.x, at.rows.x - at.face_top);
    let crosses_face = IS_CUBE & any((within_face < vec2(margin)) | (within_face + margin >= vec2(source.width)));
    return crosses_face | ((at.rows.x + margin >= source.first_row) & (at.rows.x < source.end_row + margin));
}

// Whether a pixel under the texel stands out so far that plain taps would misjudge it. The taps that
// look lie on the texel's border too, so that they see every pixel whose tent reaches in. A texel that
// lies across two bands cannot be seen whole, and counts as having one in both.
fn has_highlight(corner: vec2f, taps: u32) -> bool {
    let across = taps + 1u;
    var least = 3.4e38;
    var most = 0.0;
    for (var tap = 0u; tap < across * across; tap++) {
        let within = vec2f(vec2(tap % across, tap / across)) / f32(taps);
        let at = locate((corner + within) * (2.0 / f32(params.span)) - 1.0);
        if !in_band(at.rows.x) {
            return true;
        }
        let x = at.columns;
        let y = at.rows;
        let sums = vec3(1.0) * mat4x3f(pixel(x.x, y.x), pixel(x.y, y.x), pixel(x.x, y.y), pixel(x.y, y.y));
        least = min(least, min(min(sums.x, sums.y), min(sums.z, sums.w)));
        most = max(most, max(max(sums.x, sums.y), max(sums.z, sums.w)));
    }
    return most > DENSE_CONTRAST * least;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let texel = &texels[params.offset + id.x];
    // The first band starts afresh, since a rebake's buffer still holds the bake before.
    *texel = select(*texel, vec4(0.0, 0.0, 0.0, 1.0), params.source.first_row == 0u);
    let corner = texel_corner(params.size, params.first + id.x);
    let is_banded = (params.source.first_row > 0u) | (params.source.end_row < params.source.height);
    // With `&&`, this would be a branch on the parameters alone.
    if is_banded & !may_touch_band(locate((corner + 0.5) * (2.0 / f32(params.span)) - 1.0)) {
        return;
    }
    // `id.y` is 0, but the driver does not know that. So the ends of the loops are not parameters alone either.
    var taps = params.taps + id.y;
    if FINDS_HIGHLIGHTS && has_highlight(corner, taps) {
        taps = params.dense_taps;
    }

    let tap_edge = 2.0 / f32(params.span * taps);
    var sum = vec4(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let centre = (corner * f32(taps) + vec2f(vec2(tap % taps, tap / taps)) + 0.5) * tap_edge - 1.0;
        // A lone tap needs no weight, and without one a cube of the same size is copied exactly.
        let squared = dot(centre, centre) + 1.0;
        sum += vec4(tap_colour(locate(centre)), 1.0) / select(squared * sqrt(squared), 1.0, taps == 1u);
    }
    *texel += vec4(sum.rgb / sum.a, 0.0);
}
