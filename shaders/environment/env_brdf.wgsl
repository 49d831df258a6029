// Shading from a baked environment. Paste this into a fragment shader.
// Twin: src/environment/output/shading.rs

// Karis's analytic fit of the split sum's second factor: the scale and the bias of F0.
fn env_brdf_approx(roughness: f32, n_dot_v: f32) -> vec2f {
    let r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let grazing = min(r.x * r.x, exp2(-9.28 * n_dot_v)) * r.x + r.y;
    return vec2(-1.04, 1.04) * grazing + r.zw;
}

// `irradiance` is the irradiance cube at the normal.
fn diffuse_ambient(irradiance: vec3f, albedo: vec3f, metallic: f32, fresnel: vec3f) -> vec3f {
    return (1.0 - fresnel) * (1.0 - metallic) * irradiance * albedo / radians(180.0);
}

// `prefiltered` is the mip chain at the reflection vector, at level roughness * (mips - 1).
fn specular_ambient(prefiltered: vec3f, f0: vec3f, roughness: f32, n_dot_v: f32) -> vec3f {
    let brdf = env_brdf_approx(roughness, n_dot_v);
    return prefiltered * (f0 * brdf.x + brdf.y);
}
