// Terrain from a map of a globe.
// Twins: height_map.rs, color_map.rs and grid.rs in src/terrain/builders

struct Maps {
    atan_series: array<vec4f, 2>,
    least_step: f32,
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

struct MapLevel {
    size: vec2i,
    start: u32,
    widest_texel: f32,
}

override TABLE_EDGE: u32;
override ROOT_BITS: u32;
override WHITE_ROOT: f32;

@group(0) @binding(3) var<storage, read> maps: Maps;
@group(0) @binding(4) var<storage, read> height_levels: array<MapLevel>;
@group(0) @binding(5) var<storage, read> color_levels: array<MapLevel>;
@group(0) @binding(6) var heights: texture_2d_array<u32>;
@group(0) @binding(7) var colors: texture_2d_array<u32>;

// The level that `height` reads.
var<private> height_level: MapLevel;

// In pixels, from the centre of the first.
fn locate(direction: vec3f, size: vec2i) -> vec2f {
    let series = maps.atan_series;
    let longitude = angle_of(direction.z, direction.x, series);
    let from_north = angle_of(length(direction.xz), direction.y, series);
    return vec2(0.5 - longitude / (2.0 * PI), from_north / PI) * vec2f(size) - 0.5;
}

// A pixel up to two outside the map. Past a pole lies the other side of the globe.
fn pixel(table: texture_2d_array<u32>, level: MapLevel, at: vec2i) -> u32 {
    let size = level.size;
    let row = min(max(at.y, -1 - at.y), 2 * size.y - 1 - at.y);
    var column = select(at.x + (size.x >> 1u), at.x, row == at.y);
    column += select(select(0, -size.x, column >= size.x), size.x, column < 0);
    let index = level.start + u32(row * size.x + column);
    let table_row = index / TABLE_EDGE;
    return textureLoad(table, vec2(index % TABLE_EDGE, table_row % TABLE_EDGE), table_row / TABLE_EDGE, 0).r;
}

fn catmull_rom(t: f32) -> vec4f {
    let s = 1.0 - t;
    return t * s * vec4(-0.5 * s, 1.0 - 1.5 * t, 1.0 - 1.5 * s, -0.5 * t) + vec4(0.0, s, t, 0.0);
}

fn height(direction: vec3f) -> f32 {
    let point = locate(direction, height_level.size);
    let across = catmull_rom(fract(point.x));
    let down = catmull_rom(fract(point.y));
    var sum = 0.0;
    for (var j = 0; j < 4; j++) {
        let at = vec2i(floor(point)) + vec2(0, j - 1);
        let row = vec4(
            pixel(heights, height_level, at - vec2(1, 0)),
            pixel(heights, height_level, at),
            pixel(heights, height_level, at + vec2(1, 0)),
            pixel(heights, height_level, at + vec2(2, 0)),
        );
        sum += dot(bitcast<vec4f>(row), across) * down[j];
    }
    return sum;
}

// Each channel is stored as its square root.
fn unpack_color(word: u32) -> vec3f {
    let mask = (1u << ROOT_BITS) - 1u;
    let roots = vec3f((vec3(word) >> (vec3(0u, 1u, 2u) * ROOT_BITS)) & vec3(mask)) / WHITE_ROOT;
    return roots * roots;
}

fn color(direction: vec3f, texel_angle: f32) -> vec3f {
    var index = 0u;
    while texel_angle > color_levels[index].widest_texel {
        index++;
    }
    let level = color_levels[index];
    let point = locate(direction, level.size);
    var sum = vec3(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2(corner & 1, corner >> 1u);
        let weights = 1.0 - abs(vec2f(offset) - fract(point));
        sum += unpack_color(pixel(colors, level, vec2i(floor(point)) + offset)) * weights.x * weights.y;
    }
    return sum;
}

fn ground(direction: vec3f, texel_angle: f32) -> Ground {
    var index = 0u;
    while texel_angle > height_levels[index].widest_texel {
        index++;
    }
    height_level = height_levels[index];
    let found = gradient_and_height(direction, max(texel_angle, maps.least_step));
    return Ground(found.w, found.xyz, color(direction, texel_angle));
}
