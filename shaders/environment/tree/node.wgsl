// The light in one cell of the tree. The fields are explained in src/environment/kernels/tree/moments.rs.
struct Node {
    centroid: vec3f,
    reach: f32,
    energy: vec3f,
    children: u32,
    variance: vec3f,
    covariance_xy: f32,
    red_dipole: vec3f,
    covariance_yz: f32,
    blue_dipole: vec3f,
    covariance_zx: f32,
}

override NO_ENERGY: f32;
override COUNT_BITS: u32;

// The index of the first child, and the one after the last.
fn child_indices(children: u32) -> vec2u {
    let first = children >> COUNT_BITS;
    return vec2(first, first + (children & ((1u << COUNT_BITS) - 1u)));
}

fn element_sum(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}
