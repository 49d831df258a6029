// Packs the normals of a batch of chunks.
// Twin, with the derivation: src/terrain/normals/cpu.rs

struct NormalsParams {
    tile_res: u32,
    count: u32,
    height_scale: f32,
}

struct NormalsInput {
    start: u32,
    is_supplied: u32,
}

override LEAST_RADIUS: f32;

@group(0) @binding(0) var<uniform> params: NormalsParams;
@group(0) @binding(2) var<storage, read> inputs: array<NormalsInput>;
@group(0) @binding(3) var<storage, read> floats: array<f32>;
@group(0) @binding(4) var<storage, read_write> normals: array<u32>;

// The change of height over one texel along a line of texels that are `stride` apart. It is a
// central difference, or a one-sided one of second order at either end of the line.
fn difference(at: u32, stride: u32, height: f32, is_first: bool, is_last: bool) -> f32 {
    // Each of the three cases reads two neighbours. Choosing their addresses, and not branching,
    // keeps a workgroup that crosses a border in step.
    let near_at = select(at + stride, at - stride, is_last);
    let other_at = select(select(at - stride, at - 2u * stride, is_last), at + 2u * stride, is_first);
    let near = floats[near_at] - height;
    let other = floats[other_at] - height;
    let central = near - other;
    let one_sided = 4.0 * near - other;
    return select(select(central, -one_sided, is_last), one_sided, is_first) * 0.5;
}

// The same on the last two lines of the triangle, which have only two texels and one. The missing
// second differences are taken from the line of three texels beside them.
fn short_line(start: u32, stride: u32, line_stride: u32, along: u32, across: u32) -> f32 {
    let n = params.tile_res;
    let line_of_three = start + (n - 3u) * line_stride;
    let line_of_two = line_of_three + line_stride;
    let first_step = floats[line_of_three + stride] - floats[line_of_three];
    let own_step = floats[line_of_two + stride] - floats[line_of_two];
    let bend = floats[line_of_three + 2u * stride] - floats[line_of_three + stride] - first_step;
    let twist = own_step - first_step;
    return own_step + bend * (f32(along) - 0.5) + twist * f32(across + 2u - n);
}

fn differenced_normal(tile: Tile, start: u32, wanted: vec2u) -> u32 {
    // A texel beyond the diagonal takes the nearest normal on it.
    let n = params.tile_res;
    let nearest = (wanted.x + n - 1u - wanted.y) / 2u;
    let texel = select(wanted, vec2(nearest, n - 1u - nearest), wanted.x + wanted.y >= n);
    let at = start + texel.y * n + texel.x;
    let height = floats[at];
    let on_diagonal = texel.x + texel.y == n - 1u;

    var du: f32;
    var dv: f32;
    if texel.y + 2u >= n {
        du = short_line(start, 1u, n, texel.x, texel.y);
    } else {
        du = difference(at, 1u, height, texel.x == 0u, on_diagonal);
    }
    if texel.x + 2u >= n {
        dv = short_line(start, n, 1u, texel.y, texel.x);
    } else {
        dv = difference(at, n, height, texel.y == 0u, on_diagonal);
    }

    let point = tile_point(tile, texel, n);
    let gain = params.height_scale * tile.slope_gain;
    let lean = cross(tile.to_1 * gain * dv - tile.to_2 * gain * du, point) * dot(point, point);
    return pack_normal(point * max(1.0 + height * params.height_scale, LEAST_RADIUS) + lean, point);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn pack_normals(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let n = params.tile_res;
    let chunk = id.x / (n * n);
    let index = id.x - chunk * n * n;
    let texel = vec2(index % n, index / n);
    let tile = tiles[chunk];
    let input = inputs[chunk];
    if input.is_supplied != 0u {
        let at = input.start + 3u * index;
        normals[id.x] = pack_normal(vec3(floats[at], floats[at + 1u], floats[at + 2u]), tile_point(tile, texel, n));
    } else {
        normals[id.x] = differenced_normal(tile, input.start, texel);
    }
}
