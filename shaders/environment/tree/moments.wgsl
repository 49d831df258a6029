// Running sums of light about an origin.
// Twin: src/environment/kernels/tree/moments.rs

struct Cell {
    columns: u32,
    rows: u32,
    children: u32,
    height: u32,
}

struct Moments {
    origin: vec3f,
    radius: f32,
    energy: vec3f,
    red: vec3f,
    blue: vec3f,
    first: vec3f,
    squares: vec3f,
    products: vec3f,
}

var<private> moments: Moments;

fn add_point(offset: vec3f, energy: vec3f) {
    let weighted = offset * element_sum(energy);
    moments.energy += energy;
    moments.red += offset * energy.r;
    moments.blue += offset * energy.b;
    moments.first += weighted;
    moments.squares += weighted * offset;
    moments.products += weighted * offset.yzx;
}

fn add_node(node: Node) {
    let offset = node.centroid - moments.origin;
    let weight = element_sum(node.energy);
    if weight > NO_ENERGY {
        add_point(offset, node.energy);
        moments.red += node.red_dipole;
        moments.blue += node.blue_dipole;
        moments.squares += node.variance * weight;
        moments.products += vec3(node.covariance_xy, node.covariance_yz, node.covariance_zx) * weight;
        moments.radius = max(moments.radius, length(offset) + node.reach);
    }
}

fn finish(children: u32) -> Node {
    let per_weight = 1.0 / max(element_sum(moments.energy), NO_ENERGY);
    let mean = moments.first * per_weight;
    let covariance = moments.products * per_weight - mean * mean.yzx;
    return Node(
        moments.origin + mean,
        moments.radius + length(mean),
        moments.energy,
        children,
        max(moments.squares * per_weight - mean * mean, vec3(0.0)),
        covariance.x,
        moments.red - mean * moments.energy.r,
        covariance.y,
        moments.blue - mean * moments.energy.b,
        covariance.z,
    );
}
