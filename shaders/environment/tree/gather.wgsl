// Sums the tree for the patches of one depth, one patch an invocation.
// Twin, with the derivations: src/environment/tree/gather.rs

struct GatherParams {
    points: array<vec4f, 2>,
    interpolation: array<mat4x4f, 4>,
    floor: vec3f,
    depth: u32,
    count: u32,
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

struct Lobe {
    sharpness: f32,
    integral: f32,
    gain: f32,
    horizon_slope: f32,
}

struct Trunk {
    face: mat3x3f,
    lobe: Lobe,
    size: u32,
    edge: u32,
    x: u32,
    y: u32,
    first_texel: u32,
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

// One row of a patch's points: their x, y and z, or their red, green and blue.
alias Line = mat3x4f;

struct Handover {
    sums: array<Line, 4>,
    total: f32,
    count: u32,
    settled: u32,
    padding: u32,
}

override FINAL_EDGE: u32;
override TOLERANCE: f32;
override DARKEST: f32;
override SHAPE_ERROR: f32;
override COLOUR_ERROR: f32;
override HORIZON_ERROR: f32;
override CURVE_ERROR: f32;
override KINK_ERROR: f32;
override FOURTH_ORDER: f32;
override MOST_DEFERRED: u32;
override SIBLING_ROOM: u32;
override MOST_STEPS: u32;

@group(0) @binding(0) var<uniform> params: GatherParams;
@group(0) @binding(1) var<storage, read> nodes: array<Node>;
@group(0) @binding(2) var<storage, read> trunks: array<Trunk>;
@group(0) @binding(3) var<storage, read> parents: array<Handover>;
@group(0) @binding(4) var<storage, read> parents_deferred: array<u32>;
@group(0) @binding(5) var<storage, read_write> handovers: array<Handover>;
@group(0) @binding(6) var<storage, read_write> deferred: array<u32>;
@group(0) @binding(7) var<storage, read_write> texels: array<vec4f>;

const SKIP = 0u;
const ADD = 1u;
const OPEN = 2u;
const DEFER_SETTLED = 3u;
const DEFER_COARSE = 4u;

// This invocation's patch.
var<private> lobe: Lobe;
var<private> edge: u32;
var<private> normals: array<Line, 4>;
var<private> centre: vec3f;
var<private> radius: f32;
var<private> sums: array<Line, 4>;

// The even bits of a Z-order index.
fn even_bits(index: u32) -> u32 {
    var bits = index & 0x5555u;
    bits = (bits | (bits >> 1u)) & 0x3333u;
    bits = (bits | (bits >> 2u)) & 0x0f0fu;
    return (bits | (bits >> 4u)) & 0x00ffu;
}

fn line_normals(face: mat3x3f, u: vec4f, v: f32) -> Line {
    let base = face[1] * v + face[2];
    let shrink = 1.0 / sqrt(u * u + (v * v + 1.0));
    return Line((face[0].x * u + base.x) * shrink, (face[0].y * u + base.y) * shrink, (face[0].z * u + base.z) * shrink);
}

fn distances_squared(line: Line, point: vec3f) -> vec4f {
    let x = line[0] - point.x;
    let y = line[1] - point.y;
    let z = line[2] - point.z;
    return x * x + y * y + z * z;
}

fn place(trunk: Trunk, corner: vec2u) {
    let half_edge = f32(edge) / f32(trunk.size);
    let middle = vec2f(2u * corner + edge) / f32(trunk.size) - 1.0;
    let points = params.points[u32(edge == FINAL_EDGE)] * half_edge;
    let u = points + middle.x;
    let v = points + middle.y;
    normals = array(
        line_normals(trunk.face, u, v.x),
        line_normals(trunk.face, u, v.y),
        line_normals(trunk.face, u, v.z),
        line_normals(trunk.face, u, v.w),
    );
    centre = normalize(trunk.face * vec3(middle, 1.0));
    let outer = max(distances_squared(normals[0], centre), distances_squared(normals[3], centre));
    // The outer points of a patch that is not final lie a little inside its outer texels.
    radius = sqrt(max(outer.x, outer.w)) * select(1.1, 1.0, edge == FINAL_EDGE);
}

fn mix_lines(lines: array<Line, 4>, weights: vec4f) -> Line {
    return lines[0] * weights.x + lines[1] * weights.y + lines[2] * weights.z + lines[3] * weights.w;
}

fn inherit(lines: array<Line, 4>, quarter: u32) {
    let kind = 2u * u32(edge == FINAL_EDGE);
    let across = params.interpolation[kind + (quarter & 1u)];
    let down = transpose(params.interpolation[kind + (quarter >> 1u)]);
    sums[0] = across * mix_lines(lines, down[0]);
    sums[1] = across * mix_lines(lines, down[1]);
    sums[2] = across * mix_lines(lines, down[2]);
    sums[3] = across * mix_lines(lines, down[3]);
}

fn least_inherited() -> f32 {
    let all = vec3(1.0);
    let least = min(min(sums[0] * all, sums[1] * all), min(sums[2] * all, sums[3] * all));
    return max(min(min(least.x, least.y), min(least.z, least.w)), 0.0);
}

// A lower bound on what a node adds anywhere in the patch.
fn least_light(centroid: vec3f, energy: f32, spread: f32) -> f32 {
    let farthest = distance(centre, centroid) + radius;
    let r = 1.0 / (1.0 + lobe.sharpness * (farthest * farthest + spread) / 2.0);
    return energy * max(dot(centre, centroid) - radius, 0.0) * r * r;
}

fn judge(node: Node, allowed: f32, has_children: bool, has_room: bool) -> u32 {
    let energy = element_sum(node.energy);
    let spread = element_sum(node.variance);
    let height = dot(centre, node.centroid);
    let margin = radius + node.reach;
    let gap = max(distance(centre, node.centroid) - margin, 0.0);
    let r = 1.0 / (1.0 + lobe.sharpness * gap * gap / 2.0);
    let peak = energy * r * r;
    let steepness = lobe.sharpness * r / 2.0;
    let grazing = select(0.0, energy * lobe.horizon_slope, height < margin);

    let beyond_second = SHAPE_ERROR * node.reach * (sqrt(steepness) + 0.5) + COLOUR_ERROR;
    let coarse = has_children & (peak * spread * steepness * beyond_second + HORIZON_ERROR * grazing * sqrt(spread) > allowed);
    let curve = radius * radius / 2.0 * (steepness + 0.3);
    let uneven = (edge != FINAL_EDGE) & (CURVE_ERROR * peak * curve * curve + KINK_ERROR * grazing * radius > allowed);
    let open_here = !uneven | (node.reach > radius) | (edge == 2u * FINAL_EDGE);

    let if_coarse = select(DEFER_COARSE, OPEN, open_here & has_room);
    let verdict = select(select(ADD, DEFER_SETTLED, uneven), if_coarse, coarse);
    return select(verdict, SKIP, (height + margin <= 0.0) | (energy <= NO_ENERGY));
}

fn light(node: Node, n: Line) -> Line {
    let spread = element_sum(node.variance);
    // 2 (1 - m), in a form that does not cancel under a narrow lobe.
    let chord_squared = distances_squared(n, node.centroid) + spread;
    let m = 1.0 - chord_squared / 2.0;
    let r = 1.0 / (1.0 + chord_squared * (lobe.sharpness / 2.0));
    let t = r * lobe.sharpness;
    let twice = 2.0 * vec3(node.covariance_xy, node.covariance_yz, node.covariance_zx);
    let v = n[0] * (n[0] * node.variance.x + n[1] * twice.x)
        + n[1] * (n[1] * node.variance.y + n[2] * twice.y)
        + n[2] * (n[2] * node.variance.z + n[0] * twice.z)
        + FOURTH_ORDER * spread * spread;

    // At the horizon, the cosine is taken as spread evenly over m ± sqrt(3v): `visible` of it is above.
    let width = sqrt(max(3.0 * v, vec4(1e-12)));
    let visible = saturate(m / width * 0.5 + 0.5);
    let mean = visible * visible * width + max(m - width, vec4(0.0));
    let mt = mean * t;
    let weight = r * r * (mean + v * t * (2.0 * visible + 3.0 * mt));
    let slope = r * r * (visible + 2.0 * mt);
    let red = slope * (n * node.red_dipole);
    let blue = slope * (n * node.blue_dipole);
    return Line(weight * node.energy.r + red, weight * node.energy.g - (red + blue), weight * node.energy.b + blue);
}

fn add(node: Node) {
    sums[0] += light(node, normals[0]);
    sums[1] += light(node, normals[1]);
    sums[2] += light(node, normals[2]);
    sums[3] += light(node, normals[3]);
}

fn write_line(first: u32, line: Line) {
    let colours = transpose(line);
    let base = params.floor * lobe.integral * lobe.gain;
    texels[first] = vec4(max(colours[0], vec3(0.0)) * lobe.gain + base, 1.0);
    texels[first + 1u] = vec4(max(colours[1], vec3(0.0)) * lobe.gain + base, 1.0);
    texels[first + 2u] = vec4(max(colours[2], vec3(0.0)) * lobe.gain + base, 1.0);
    texels[first + 3u] = vec4(max(colours[3], vec3(0.0)) * lobe.gain + base, 1.0);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn gather(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    // A prime shuffles the groups: a software driver gives each thread one run of them, and their costs differ.
    let id = group.x * 100003u % groups.x * WORKGROUP_SIZE + lane;
    if id >= params.count {
        return;
    }
    // Patches are in Z order within their trunk, so that a quarter of an index is the parent's.
    let trunk = trunks[id >> (2u * params.depth)];
    let within_trunk = id & ((1u << (2u * params.depth)) - 1u);
    lobe = trunk.lobe;
    edge = trunk.edge >> params.depth;
    let offset = vec2(even_bits(within_trunk), even_bits(within_trunk >> 1u)) * edge;
    place(trunk, vec2(trunk.x, trunk.y) + offset);

    let parent_index = select(id >> 2u, 0u, params.depth == 0u);
    let parent = parents[parent_index];
    let inbox = parent_index * MOST_DEFERRED;
    inherit(parent.sums, id & 3u);

    let is_final = edge == FINAL_EDGE;
    let needs_judging = !is_final | (parent.settled == 0u);
    var least = least_inherited() + element_sum(params.floor) * lobe.integral;
    var total = 0.0;
    for (var slot = 0u; slot < select(0u, parent.count, needs_judging); slot++) {
        let node = &nodes[parents_deferred[inbox + slot]];
        let energy = element_sum(node.energy);
        least += least_light(node.centroid, energy, element_sum(node.variance));
        total += energy;
    }
    total = select(parent.total, total, params.depth == 0u);
    let allowed = TOLERANCE * max(least, DARKEST * total * lobe.horizon_slope);

    // One loop walks all the parent's subtrees in turn, which keeps neighbouring invocations in step.
    var count = 0u;
    var settled = true;
    var slot = 0u;
    var index = 0u;
    var end = 0u;
    for (var steps = 1u; (index < end) | (slot < parent.count); steps++) {
        let at_root = index >= end;
        if at_root {
            index = parents_deferred[inbox + slot];
            slot++;
        }
        let node = nodes[index];
        end = select(end, node.end, at_root);
        let has_room = is_final | (count + parent.count + 1u - slot + SIBLING_ROOM < MOST_DEFERRED);
        let verdict = judge(node, allowed, needs_judging & (node.end > index + 1u) & (steps < MOST_STEPS), has_room);
        if verdict == ADD {
            add(node);
        } else if verdict >= DEFER_SETTLED {
            deferred[id * MOST_DEFERRED + count] = index;
            count++;
            settled &= verdict == DEFER_SETTLED;
        }
        index = select(node.end, index + 1u, verdict == OPEN);
    }

    if is_final {
        let first = trunk.first_texel + offset.y * trunk.size + offset.x;
        write_line(first, sums[0]);
        write_line(first + trunk.size, sums[1]);
        write_line(first + 2u * trunk.size, sums[2]);
        write_line(first + 3u * trunk.size, sums[3]);
    } else {
        handovers[id] = Handover(sums, total, count, u32(settled), 0u);
    }
}
