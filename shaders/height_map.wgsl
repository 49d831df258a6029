// Terrain from a map of a globe.
// Twin: src/terrain/builders/height_map.rs

struct Maps {
    atan_series: array<vec4f, 2>,
    heights_size: vec2i,
    colors_size: vec2i,
    least_step: f32,
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

override TABLE_EDGE: u32;

@group(0) @binding(3) var<storage, read> maps: Maps;
@group(0) @binding(4) var heights: texture_2d_array<u32>;
@group(0) @binding(5) var colors: texture_2d_array<u32>;

// In pixels, from the centre of the first.
fn locate(direction: vec3f, size: vec2i) -> vec2f {
    let series = maps.atan_series;
    let longitude = angle_of(direction.z, direction.x, series);
    let from_north = angle_of(length(direction.xz), direction.y, series);
    return vec2(0.5 - longitude / (2.0 * PI), from_north / PI) * vec2f(size) - 0.5;
}

// A pixel up to two outside the map. Past a pole lies the other side of the globe.
fn pixel(table: texture_2d_array<u32>, size: vec2i, at: vec2i) -> u32 {
    let row = min(max(at.y, -1 - at.y), 2 * size.y - 1 - at.y);
    var column = select(at.x + (size.x >> 1u), at.x, row == at.y);
    column += select(select(0, -size.x, column >= size.x), size.x, column < 0);
    let index = u32(row * size.x + column);
    let table_row = index / TABLE_EDGE;
    return textureLoad(table, vec2(index % TABLE_EDGE, table_row % TABLE_EDGE), table_row / TABLE_EDGE, 0).r;
}

fn catmull_rom(t: f32) -> vec4f {
    let s = 1.0 - t;
    return t * s * vec4(-0.5 * s, 1.0 - 1.5 * t, 1.0 - 1.5 * s, -0.5 * t) + vec4(0.0, s, t, 0.0);
}

fn height(direction: vec3f) -> f32 {
    let size = maps.heights_size;
    let point = locate(direction, size);
    let across = catmull_rom(fract(point.x));
    let down = catmull_rom(fract(point.y));
    var sum = 0.0;
    for (var j = 0; j < 4; j++) {
        let at = vec2i(floor(point)) + vec2(0, j - 1);
        let row = vec4(
            pixel(heights, size, at - vec2(1, 0)),
            pixel(heights, size, at),
            pixel(heights, size, at + vec2(1, 0)),
            pixel(heights, size, at + vec2(2, 0)),
        );
        sum += dot(bitcast<vec4f>(row), across) * down[j];
    }
    return sum;
}

fn color(direction: vec3f) -> vec3f {
    let size = maps.colors_size;
    let point = locate(direction, size);
    var sum = vec3(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2(corner & 1, corner >> 1u);
        let weights = 1.0 - abs(vec2f(offset) - fract(point));
        sum += unpack4x8unorm(pixel(colors, size, vec2i(floor(point)) + offset)).rgb * weights.x * weights.y;
    }
    return sum;
}

fn ground(direction: vec3f, texel_angle: f32) -> Ground {
    let found = gradient_and_height(direction, max(texel_angle, maps.least_step));
    return Ground(found.w, found.xyz, color(direction));
}
