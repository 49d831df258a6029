// What a patch does with a node.
// Twin, which explains the verdicts: src/environment/kernels/tree/verdict.rs

struct Patch {
    lobe: Lobe,
    // In texels.
    edge: u32,
    // On its face, which runs from -1 to 1.
    middle: vec2f,
    half_width: f32,
    centre: vec3f,
    radius: f32,
}

struct Limits {
    // The error that one node may add.
    error: f32,
    // A node within both of these counts as a leaf.
    leaf_reach: f32,
    leaf_energy: f32,
}

override FINAL_EDGE: u32;
override SHAPE_ERROR: f32;
override COLOUR_ERROR: f32;
override HORIZON_ERROR: f32;
override CURVE_ERROR: f32;
override COSINE_CURVE: f32;
override KINK_ERROR: f32;

const ADD = 0u;
const OPEN = 1u;
const DEFER = 2u;
const SKIP = 3u;

// A lower bound on what a node adds anywhere in the patch.
fn least_light(centroid: vec3f, energy: f32, spread: f32, own: Patch) -> f32 {
    let farthest = distance(own.centre, centroid) + own.radius;
    let r = 1.0 / (1.0 + own.lobe.sharpness * (farthest * farthest + spread) * 0.5);
    return energy * max(dot(own.centre, centroid) - own.radius, 0.0) * r * r;
}

// A coarse node that may not be opened is deferred.
fn judge(index: u32, own: Patch, limits: Limits, may_open: bool) -> u32 {
    let node = &nodes[index];
    let centroid = node.centroid;
    let reach = node.reach;
    let energy = element_sum(node.energy);
    let spread = element_sum(node.variance);
    let height = dot(own.centre, centroid);
    let margin = own.radius + reach;
    let is_visible = (height + margin > 0.0) & (energy > NO_ENERGY);

    // Where node and patch are closest, the lobe changes over a distance of 1 / sqrt(steepness).
    let gap = max(distance(own.centre, centroid) - margin, 0.0);
    let r = 1.0 / (1.0 + own.lobe.sharpness * gap * gap * 0.5);
    let peak = energy * r * r;
    let steepness = own.lobe.sharpness * r * 0.5;
    let grazing = select(0.0, energy * own.lobe.horizon_slope, height < margin);

    let beyond_second_order = SHAPE_ERROR * reach * sqrt(steepness) + COLOUR_ERROR;
    let expansion_error = peak * spread * steepness * beyond_second_order + HORIZON_ERROR * grazing * sqrt(spread);
    let is_leaf = (node.children == 0u) | ((reach < limits.leaf_reach) & (energy < limits.leaf_energy));
    let is_coarse = !is_leaf & (expansion_error > limits.error);

    let curve = own.radius * own.radius * 0.5 * (steepness + COSINE_CURVE);
    let interpolation_error = CURVE_ERROR * peak * curve * curve + KINK_ERROR * grazing * own.radius;
    let is_uneven = (own.edge < FINAL_EDGE) | (interpolation_error > limits.error);

    // An uneven node that is smaller than the patch stays shut: some quarters may never need to open it.
    let is_large = (own.edge <= FINAL_EDGE) | (reach > own.radius);
    let opens = is_coarse & may_open & (!is_uneven | is_large);
    return select(SKIP, select(select(ADD, DEFER, is_coarse | is_uneven), OPEN, opens), is_visible);
}
