// Packs the normals of a batch of chunks.
// Twin, with the derivation: src/terrain/normals/differences.rs

struct NormalsParams {
    tile_res: u32,
    count: u32,
    height_scale: f32,
}

struct Input {
    start: u32,
    is_supplied: u32,
}

override LEAST_RADIUS: f32;

@group(0) @binding(0) var<uniform> params: NormalsParams;
@group(0) @binding(2) var<storage, read> inputs: array<Input>;
@group(0) @binding(3) var<storage, read> floats: array<f32>;
@group(0) @binding(4) var<storage, read_write> normals: array<u32>;

// The change of height over one texel along a line: central, or one-sided and second order at its ends.
fn difference(at: u32, stride: u32, height: f32, is_first: bool, is_last: bool) -> f32 {
    let near = floats[select(at + stride, at - stride, is_last)] - height;
    let other = floats[select(select(at - stride, at - 2u * stride, is_last), at + 2u * stride, is_first)] - height;
    return select(select(near - other, other - 4.0 * near, is_last), 4.0 * near - other, is_first) * 0.5;
}

// The same on the last two lines, which are too short: they borrow from the line of three texels.
fn short_line(start: u32, stride: u32, line_stride: u32, along: u32, across: u32) -> f32 {
    let n = params.tile_res;
    let three = start + (n - 3u) * line_stride;
    let two = three + line_stride;
    let first_step = floats[three + stride] - floats[three];
    let own_step = floats[two + stride] - floats[two];
    let bend = floats[three + 2u * stride] - floats[three + stride] - first_step;
    return own_step + bend * (f32(along) - 0.5) + (own_step - first_step) * f32(across + 2u - n);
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
    let given = inputs[chunk];
    if given.is_supplied != 0u {
        let at = given.start + 3u * index;
        normals[id.x] = pack_normal(vec3(floats[at], floats[at + 1u], floats[at + 2u]), tile_point(tile, texel, n));
    } else {
        normals[id.x] = differenced_normal(tile, given.start, texel);
    }
}
