// Terrain from a map of a globe.
// Twin: src/terrain/builders/height_map/cpu.rs

struct MapLevel {
    size: vec2i,
    start: u32,
    widest_texel: f32,
}

// The textures hold each pyramid as one long run of pixels, wrapped into square layers of this edge.
override TEXTURE_EDGE: u32;
override ROOT_BITS: u32;
override WHITE_ROOT: f32;
override LEAST_RADIUS: f32;

@group(0) @binding(4) var<storage, read> atan_series: array<vec4f, 2>;
@group(0) @binding(5) var<storage, read> height_levels: array<MapLevel>;
@group(0) @binding(6) var<storage, read> color_levels: array<MapLevel>;
// One for each chunk.
@group(0) @binding(7) var<storage, read> origins: array<Origin>;
@group(0) @binding(8) var heights: texture_2d_array<u32>;
@group(0) @binding(9) var colors: texture_2d_array<u32>;

// The level that `height` reads. It is no argument, since differences.wgsl fixes the signature.
var<private> height_level: MapLevel;

// Where a direction falls on a map, in pixels from the centre of the first.
fn locate(direction: vec3f, size: vec2i) -> vec2f {
    let series = atan_series;
    let longitude = angle_of(direction.z, direction.x, series);
    let from_north = angle_of(length(direction.xz), direction.y, series);
    return vec2(0.5 - longitude / (2.0 * PI), from_north / PI) * vec2f(size) - 0.5;
}

// A pixel, and the fractions of a pixel from its centre.
struct Location {
    pixel_index: vec2i,
    fractions: vec2f,
}

// Where a texel falls on a map, by the small angles from its tile's corner.
fn locate_precisely(texel: Texel, size: vec2i) -> Location {
    let series = atan_series;
    let origin = origins[texel.chunk];
    let corner = texel.direction - texel.offset;
    let meridian = origin.part.zw;
    // The offset outwards from the axis and along the parallel, at the corner's longitude.
    let outwards = dot(texel.offset.xz, meridian);
    let sideways = texel.offset.z * meridian.x - texel.offset.x * meridian.y;
    let corner_radius = dot(corner.xz, meridian);
    let radius = length(texel.direction.xz);
    let widening = (outwards * (corner_radius * 2.0 + outwards) + sideways * sideways) / max(radius + corner_radius, LEAST_RADIUS);
    let turn = angle_of(sideways, corner_radius + outwards, series);
    let descent = angle_of(widening * corner.y - texel.offset.y * corner_radius, texel.direction.y * corner.y + radius * corner_radius, series);

    let point = vec2(-turn / (2.0 * PI), descent / PI) * vec2f(size) + origin.part.xy;
    let found = vec2i(floor(point)) + origin.whole.xy;
    return Location(vec2((found.x + size.x) % size.x, clamp(found.y, -1, size.y - 1)), fract(point));
}

// The indices of four pixels side by side, from `first` eastwards. They may be up to two outside the
// map. Past a pole lies the other side of the globe.
fn row_indices(level: MapLevel, first: vec2i) -> vec4u {
    let size = level.size;
    let row = min(max(first.y, -1 - first.y), 2 * size.y - 1 - first.y);
    var columns = select(first.x + (size.x >> 1u), first.x, row == first.y) + vec4(0, 1, 2, 3);
    columns = select(columns, columns - size.x, columns >= vec4(size.x));
    columns = select(columns, columns + size.x, columns < vec4(0));
    return level.start + vec4u(row * size.x + columns);
}

fn pixel(pyramid: texture_2d_array<u32>, index: u32) -> u32 {
    let row = index / TEXTURE_EDGE;
    return textureLoad(pyramid, vec2(index % TEXTURE_EDGE, row % TEXTURE_EDGE), row / TEXTURE_EDGE, 0).r;
}

// The weights of the four pixels around a point that is `t` past the second.
fn catmull_rom(t: f32) -> vec4f {
    let s = 1.0 - t;
    return t * s * vec4(-0.5 * s, 1.0 - 1.5 * t, 1.0 - 1.5 * s, -0.5 * t) + vec4(0.0, s, t, 0.0);
}

fn height_row(first: vec2i) -> vec4f {
    let at = row_indices(height_level, first);
    return bitcast<vec4f>(vec4(pixel(heights, at.x), pixel(heights, at.y), pixel(heights, at.z), pixel(heights, at.w)));
}

// Bicubic, so that the slope is continuous from one pixel to the next. The rows are written out
// without a loop, so that a GPU issues all sixteen loads before it waits for any.
fn height_at(location: Location) -> f32 {
    let first = location.pixel_index - 1;
    let rows = mat4x4(
        height_row(first),
        height_row(first + vec2(0, 1)),
        height_row(first + vec2(0, 2)),
        height_row(first + vec2(0, 3)),
    );
    return dot(catmull_rom(location.fractions.x) * rows, catmull_rom(location.fractions.y));
}

fn height(direction: vec3f) -> f32 {
    let point = locate(direction, height_level.size);
    return height_at(Location(vec2i(floor(point)), fract(point)));
}

// Each channel is stored as its square root.
fn unpack_color(word: u32) -> vec3f {
    let mask = (1u << ROOT_BITS) - 1u;
    let roots = vec3f((vec3(word) >> (vec3(0u, 1u, 2u) * ROOT_BITS)) & vec3(mask)) / WHITE_ROOT;
    return roots * roots;
}

// The colour that lies `across` of the way from the pixel `first` to the next one eastwards.
fn color_row(level: MapLevel, first: vec2i, across: f32) -> vec3f {
    let at = row_indices(level, first);
    return mix(unpack_color(pixel(colors, at.x)), unpack_color(pixel(colors, at.y)), across);
}

// Bilinear, in linear light.
fn color(level: MapLevel, direction: vec3f) -> vec3f {
    let point = locate(direction, level.size);
    let first = vec2i(floor(point));
    let along = fract(point);
    return mix(color_row(level, first, along.x), color_row(level, first + vec2(0, 1), along.x), along.y);
}

fn ground(texel: Texel) -> Ground {
    // All texels of a chunk take the same levels, so these loops do not diverge within one.
    var height_index = 0u;
    while texel.angle > height_levels[height_index].widest_texel {
        height_index++;
    }
    var color_index = 0u;
    while texel.angle > color_levels[color_index].widest_texel {
        color_index++;
    }
    height_level = height_levels[height_index];
    // A quarter of a pixel, as in Maps::least_step.
    let least_step = 2.0 * PI / f32(height_levels[0].size.x) / 4.0;
    let relief = relief_at(texel.direction, max(texel.angle, least_step));
    let precise_height = height_at(locate_precisely(texel, height_level.size));
    return Ground(precise_height, relief.gradient, color(color_levels[color_index], texel.direction));
}
