// Sums the tree for the patches of one depth, with a workgroup for each patch.
// Twin: src/environment/kernels/tree/gather.rs
//
// The workgroup goes round a loop. First each lane judges another node. Then the lanes vote, which
// gives each node its place in the list for its verdict, in an order that never varies. Last they add
// the round's nodes: a lane takes one line of four normals, and a strided share of the list.

struct Room {
    deferred: u32,
    opened: u32,
    rounds: u32,
    padding: u32,
}

struct GatherParams {
    cubic_basis: mat4x4f,
    points: vec4f,
    floor: vec3f,
    depth: u32,
    room: Room,
    first: u32,
    leaf_reach: f32,
    bright_share: f32,
    padding: u32,
}

struct Trunk {
    face: mat3x3f,
    lobe: Lobe,
    size: u32,
    span: u32,
    edge: u32,
    x: u32,
    y: u32,
    first_texel: u32,
    padding_a: u32,
    padding_b: u32,
}

struct Handover {
    sums: array<vec3f, POINTS>,
    sky_energy: f32,
    deferred_count: u32,
    padding_a: u32,
    padding_b: u32,
}

// The invocations for each patch: a power of two from POINTS to MOST_LANES.
override LANES: u32;
override TOLERANCE: f32;
override DARKEST: f32;

const POINTS = 16u;
const MOST_LANES = 64u;
const MOST_CHILDREN = 4u;
// Three verdicts, each with two words for the lanes' bits.
const VOTE_WORDS = 6u;

@group(0) @binding(0) var<uniform> params: GatherParams;
@group(0) @binding(1) var<storage, read> nodes: array<Node>;
@group(0) @binding(2) var<storage, read> trunks: array<Trunk>;
@group(0) @binding(3) var<storage, read> parents: array<Handover>;
@group(0) @binding(4) var<storage, read> parents_deferred: array<u32>;
@group(0) @binding(5) var<storage, read_write> handovers: array<Handover>;
@group(0) @binding(6) var<storage, read_write> deferred: array<u32>;
@group(0) @binding(7) var<storage, read_write> texels: array<vec4f>;

// A stack of the lists of children that wait for a verdict.
var<workgroup> opened: array<u32, 1024>;
// For each verdict but SKIP, a bit for each lane that gave it in this round.
var<workgroup> votes: array<atomic<u32>, VOTE_WORDS>;
// The nodes to add in this round.
var<workgroup> at_points: array<u32, MOST_LANES>;
var<workgroup> at_texels: array<u32, MOST_LANES>;
// Each lane's part of a sum: of the lower bound and the sky's energy, or of the light at four places.
var<workgroup> bound_parts: array<vec2f, MOST_LANES>;
var<workgroup> light_parts: array<vec3f, 4u * MOST_LANES>;
// The light at the patch's points.
var<workgroup> sums: array<vec3f, POINTS>;
var<workgroup> shared_limits: Limits;
var<workgroup> has_waiting: bool;

// The even bits of a Z-order index.
fn even_bits(index: u32) -> u32 {
    var bits = index & 0x5555u;
    bits = (bits | (bits >> 1u)) & 0x3333u;
    bits = (bits | (bits >> 2u)) & 0x0f0fu;
    return (bits | (bits >> 4u)) & 0x00ffu;
}

fn place_patch(trunk: Trunk, corner: vec2u, edge: u32) -> Patch {
    let per_span = 1.0 / f32(trunk.span);
    let middle = vec2f(2u * corner + edge) * per_span - 1.0;
    let centre = normalize(vec3(middle, 1.0));
    // Without interpolation, only the texels' centres count.
    let extent = f32(edge - u32(edge < FINAL_EDGE)) * per_span;
    let corners = unit_vectors(middle.x + vec4(-1.0, 1.0, -1.0, 1.0) * extent, middle.y + vec4(-1.0, -1.0, 1.0, 1.0) * extent);
    let x = corners[0] - centre.x;
    let y = corners[1] - centre.y;
    let z = corners[2] - centre.z;
    let squared = x * x + y * y + z * z;
    let radius = sqrt(max(max(squared.x, squared.y), max(squared.z, squared.w)));
    return Patch(trunk.lobe, edge, middle, f32(edge) * per_span, trunk.face * centre, radius);
}

// The directions to four places on a face, in the face's own frame.
fn unit_vectors(u: vec4f, v: vec4f) -> Line {
    let shrink = inverseSqrt(u * u + v * v + 1.0);
    return Line(u * shrink, v * shrink, shrink);
}

// The normals at four places in a patch, which runs from -1 to 1.
fn normals_at(face: mat3x3f, own: Patch, across: vec4f, down: vec4f) -> Line {
    return unit_vectors(own.middle.x + across * own.half_width, own.middle.y + down * own.half_width) * transpose(face);
}

// Where a texel's centre is in a patch, from its column or row there.
fn texel_centres(steps: vec4u, edge: u32) -> vec4f {
    return vec4f(2u * steps + 1u) * (1.0 / f32(edge)) - 1.0;
}

fn cubic_weights(t: f32) -> vec4f {
    return params.cubic_basis * vec4(1.0, t, t * t, t * t * t);
}

// The value of the bicubic through `known` at a place in their patch.
fn interpolate(known: array<vec3f, POINTS>, at: vec2f) -> vec3f {
    let across = cubic_weights(at.x);
    let lines = mat4x3f(
        mat4x3f(known[0], known[1], known[2], known[3]) * across,
        mat4x3f(known[4], known[5], known[6], known[7]) * across,
        mat4x3f(known[8], known[9], known[10], known[11]) * across,
        mat4x3f(known[12], known[13], known[14], known[15]) * across,
    );
    return lines * cubic_weights(at.y);
}

// Starts the patch's sums from its parent's, and works out the limits that it judges by.
// Returns the energy of the whole sky, in lane 0.
fn inherit(own: Patch, parent: u32, quarter: u32, lane: u32) -> f32 {
    if lane < POINTS {
        let point = vec2(params.points[lane % 4u], params.points[lane / 4u]);
        let half = vec2f(vec2(quarter % 2u, quarter / 2u));
        sums[lane] = interpolate(parents[parent].sums, (point - 1.0) * 0.5 + half);
    }
    var part = vec2(0.0);
    for (var slot = lane; slot < parents[parent].deferred_count; slot += LANES) {
        let node = &nodes[parents_deferred[parent * params.room.deferred + slot]];
        let energy = element_sum(node.energy);
        part += vec2(least_light(node.centroid, energy, element_sum(node.variance), own), energy);
    }
    bound_parts[lane] = part;
    workgroupBarrier();
    if lane != 0u {
        return 0.0;
    }

    for (var other = 1u; other < LANES; other++) {
        part += bound_parts[other];
    }
    var of_parent = element_sum(sums[0]);
    for (var point = 1u; point < POINTS; point++) {
        of_parent = min(of_parent, element_sum(sums[point]));
    }
    let of_floor = element_sum(params.floor) * own.lobe.integral;
    // A trunk's parent deferred the roots, which hold all the light.
    let sky_energy = select(parents[parent].sky_energy, part.y, params.depth == 0u);
    let darkest = DARKEST * sky_energy * own.lobe.horizon_slope;
    let allowed_error = TOLERANCE * max(part.x + max(of_parent, 0.0) + of_floor, darkest);
    shared_limits = Limits(allowed_error, params.leaf_reach, params.bright_share * sky_energy);
    return sky_energy;
}

// Counts the lanes that gave a verdict: those in `among`, and all. With the earlier lanes as `among`,
// that is an exclusive prefix sum and its total.
fn count_votes(verdict: u32, among: vec2u) -> vec2u {
    var bits = vec2(atomicLoad(&votes[2u * verdict]), 0u);
    if LANES > 32u {
        bits.y = atomicLoad(&votes[2u * verdict + 1u]);
    }
    let counts = countOneBits(vec4(bits & among, bits));
    return counts.xz + counts.yw;
}

fn share_light(line: Line, lane: u32) {
    let colours = transpose(line);
    light_parts[4u * lane] = colours[0];
    light_parts[4u * lane + 1u] = colours[1];
    light_parts[4u * lane + 2u] = colours[2];
    light_parts[4u * lane + 3u] = colours[3];
}

// The sum of all the lanes' parts of the light at one of so many places.
fn shared_light(place: u32, places: u32) -> vec3f {
    var sum = vec3(0.0);
    for (var part = place; part < 4u * LANES; part += places) {
        sum += light_parts[part];
    }
    return sum;
}

@compute @workgroup_size(LANES)
fn gather(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    // This shuffles the groups, since a software driver gives each thread one run of them and their costs
    // differ. 65537 is a prime above any count of groups, so each patch comes up once.
    let id = params.first + group.x * 65537u % groups.x;
    // Patches are in Z order within their trunk, so that a quarter of an index is the parent's.
    let trunk = trunks[id >> (2u * params.depth)];
    let within_trunk = id & ((1u << (2u * params.depth)) - 1u);
    let edge = trunk.edge >> params.depth;
    let offset = vec2(even_bits(within_trunk), even_bits(within_trunk >> 1u)) * edge;
    let own = place_patch(trunk, vec2(trunk.x, trunk.y) + offset, edge);
    let is_final = edge <= FINAL_EDGE;
    let parent = select(id / 4u, 0u, params.depth == 0u);

    let sky_energy = inherit(own, parent, id % 4u, lane);
    let limits = workgroupUniformLoad(&shared_limits);

    // This lane's line of the patch's points and, if the patch is final, its line of the texels.
    let point_normals = normals_at(trunk.face, own, params.points, vec4(params.points[lane % 4u]));
    let edge_bits = firstTrailingBit(min(edge, FINAL_EDGE));
    // The logarithm of the number of lines: a quarter of the texels, and at least one.
    let line_bits = max(2u * edge_bits, 2u) - 2u;
    let own_texels = 4u * (lane & ((1u << line_bits) - 1u)) + vec4(0u, 1u, 2u, 3u);
    let texel_normals = normals_at(
        trunk.face,
        own,
        texel_centres(own_texels & vec4(edge - 1u), edge),
        texel_centres((own_texels >> vec4(edge_bits)) & vec4(edge - 1u), edge),
    );
    var point_light = Line();
    var texel_light = Line();

    // Every lane keeps the same counts.
    var inherited_count = parents[parent].deferred_count;
    var next_inherited = parent * params.room.deferred;
    var opened_count = 0u;
    var deferred_count = 0u;
    let own_bit = 1u << (lane % 32u);
    let earlier_lanes = select(vec2(own_bit - 1u, 0u), vec2(~0u, own_bit - 1u), lane >= 32u);
    for (var round = 0u; ; round++) {
        // Whatever waits may yet be deferred, so there has to be room for it all.
        let may_be_deferred = deferred_count + inherited_count + MOST_CHILDREN * (opened_count + LANES);
        let may_open = (is_final | (may_be_deferred <= params.room.deferred))
            & (opened_count + LANES <= params.room.opened)
            & (round < params.room.rounds);

        // The first lanes take children, four lanes to a list. The rest take what the parent deferred.
        let lists = min(opened_count, LANES / MOST_CHILDREN);
        let singles = min(inherited_count, LANES - lists * MOST_CHILDREN);
        opened_count -= lists;
        var index = 0u;
        var has_node = false;
        if lane / MOST_CHILDREN < lists {
            let children = child_indices(opened[opened_count + lane / MOST_CHILDREN]);
            index = children.x + lane % MOST_CHILDREN;
            has_node = index < children.y;
        } else if lane - lists * MOST_CHILDREN < singles {
            index = parents_deferred[next_inherited + lane - lists * MOST_CHILDREN];
            has_node = true;
        }
        inherited_count -= singles;
        next_inherited += singles;

        var verdict = SKIP;
        if has_node {
            verdict = judge(index, own, limits, may_open);
        }
        if verdict != SKIP {
            atomicOr(&votes[2u * verdict + lane / 32u], own_bit);
        }
        workgroupBarrier();

        let adding = count_votes(ADD, earlier_lanes);
        let opening = count_votes(OPEN, earlier_lanes);
        let deferring = count_votes(DEFER, earlier_lanes);
        if verdict == ADD {
            at_points[adding.x] = index;
        } else if verdict == OPEN {
            opened[opened_count + opening.x] = nodes[index].children;
        } else if (verdict == DEFER) & is_final {
            at_texels[deferring.x] = index;
        } else if verdict == DEFER {
            deferred[id * params.room.deferred + deferred_count + deferring.x] = index;
        }
        opened_count += opening.y;
        deferred_count += deferring.y;
        if lane == 0u {
            has_waiting = opened_count + inherited_count > 0u;
        }
        workgroupBarrier();

        if lane < VOTE_WORDS {
            atomicStore(&votes[lane], 0u);
        }
        for (var slot = lane / 4u; slot < adding.y; slot += LANES / 4u) {
            point_light += light(nodes[at_points[slot]], own.lobe, point_normals);
        }
        for (var slot = lane >> line_bits; slot < select(0u, deferring.y, is_final); slot += LANES >> line_bits) {
            texel_light += light(nodes[at_texels[slot]], own.lobe, texel_normals);
        }
        if !workgroupUniformLoad(&has_waiting) {
            break;
        }
    }

    share_light(point_light, lane);
    workgroupBarrier();
    if lane < POINTS {
        sums[lane] += shared_light(lane, POINTS);
    }
    workgroupBarrier();
    if is_final {
        share_light(texel_light, lane);
    }
    workgroupBarrier();

    if is_final {
        let floor_light = params.floor * own.lobe.integral;
        for (var texel = lane; texel < edge * edge; texel += LANES) {
            let at = vec2(texel & (edge - 1u), texel >> edge_bits);
            let sum = interpolate(sums, texel_centres(at.xyxy, edge).xy) + shared_light(texel, 4u << line_bits);
            let in_trunk = offset + at;
            texels[trunk.first_texel + in_trunk.y * trunk.size + in_trunk.x] = vec4((max(sum, vec3(0.0)) + floor_light) * own.lobe.gain, 1.0);
        }
    } else if lane == 0u {
        handovers[id] = Handover(sums, sky_energy, deferred_count, 0u, 0u);
    }
}
