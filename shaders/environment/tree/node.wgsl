// The light in one cell of the tree. The fields are explained in src/environment/tree/moments.rs.
struct Node {
    centroid: vec3f,
    reach: f32,
    energy: vec3f,
    end: u32,
    variance: vec3f,
    covariance_xy: f32,
    red_dipole: vec3f,
    covariance_yz: f32,
    blue_dipole: vec3f,
    covariance_zx: f32,
}

override NO_ENERGY: f32;

fn element_sum(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}
