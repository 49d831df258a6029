// Mip 0: adds to each texel the taps that fall in one band of the source.
// Twin: src/environment/resample.rs

struct ResampleParams {
    source: SourceWindow,
    face: mat3x3f,
    atan_series: array<vec4f, 2>,
    size: u32,
    taps: u32,
    fine_taps: u32,
    fine_stride: u32,
    first: u32,
    count: u32,
    padding_a: u32,
    padding_b: u32,
}

override PIXELS_PER_BIT_LOG2: u32;

@group(0) @binding(0) var<uniform> params: ResampleParams;
@group(0) @binding(2) var<storage, read> highlights: array<u32>;
@group(0) @binding(3) var<storage, read_write> texels: array<vec4f>;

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
    return Footprint(columns, vec2(u32(row), min(u32(row) + 1u, size.y - 1u)), fract(vec2(column, row)));
}

fn locate(on_face: vec2f) -> Footprint {
    let direction = params.face * vec3(on_face, 1.0);
    if params.source.is_cube != 0u {
        return locate_on_cube(direction, params.source.width);
    }
    return locate_on_panorama(direction);
}

fn is_highlight(at: Footprint) -> bool {
    let bit = (at.rows.x * params.source.width + at.columns.x) >> PIXELS_PER_BIT_LOG2;
    return ((highlights[min(bit / 32u, arrayLength(&highlights) - 1u)] >> (bit % 32u)) & 1u) == 1u;
}

// A tap belongs to the band that has its upper row.
fn tap_colour(at: Footprint) -> vec3f {
    if !in_band(at.rows.x) {
        return vec3(0.0);
    }
    let x = at.columns;
    let y = at.rows;
    return blend(pixel(x.x, y.x), pixel(x.y, y.x), pixel(x.x, y.y), pixel(x.y, y.y), at.weights);
}

fn fine_mean(centre: vec2f, tap_edge: f32) -> vec3f {
    var sum = vec3(0.0);
    for (var i = 0u; i < params.fine_taps; i++) {
        let point = fract((vec2f(vec2(i, i * params.fine_stride)) + 0.5) / f32(params.fine_taps));
        sum += tap_colour(locate(centre + (point - 0.5) * tap_edge));
    }
    return sum / f32(params.fine_taps);
}

// False where a texel with this centre certainly has no tap in the band.
fn may_touch_band(centre: Footprint) -> bool {
    let source = params.source;
    let margin = 2u * params.taps + 2u;
    let within_face = vec2(centre.columns.x, centre.rows.x % source.width);
    let crosses_face = source.is_cube != 0u && (any(within_face < vec2(margin)) || any(within_face + margin >= vec2(source.width)));
    return crosses_face || (centre.rows.x + margin >= source.first_row && centre.rows.x < source.end_row + margin);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let corner = texel_corner(params.size, params.first + id.x);
    let taps = params.taps;
    let tap_edge = 2.0 / f32(params.size * taps);
    var sum = vec4(0.0);
    for (var tap = 0u; tap < taps * taps; tap++) {
        let on_face = (corner * f32(taps) + vec2f(vec2(tap % taps, tap / taps)) + 0.5) * tap_edge - 1.0;
        let at = locate(on_face);
        if tap == 0u && !may_touch_band(at) {
            return;
        }
        let squared = dot(on_face, on_face) + 1.0;
        let solid_angle = 1.0 / (squared * sqrt(squared));
        var colour: vec3f;
        if is_highlight(at) {
            colour = fine_mean(on_face, tap_edge);
        } else {
            colour = tap_colour(at);
        }
        sum += vec4(colour, 1.0) * solid_angle;
    }
    texels[id.x] = vec4(texels[id.x].rgb + sum.rgb / sum.a, 1.0);
}
