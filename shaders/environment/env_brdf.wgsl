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

// `prefiltered` is the mip chain at the reflection vector: see read_prefiltered.
fn specular_ambient(prefiltered: vec3f, f0: vec3f, roughness: f32, n_dot_v: f32) -> vec3f {
    let brdf = env_brdf_approx(roughness, n_dot_v);
    return prefiltered * (f0 * brdf.x + brdf.y);
}

// The light between three lobes that are one mip apart. `along` runs from -1 at the first to 1 at the
// last. A parabola through their logarithms follows a sun's glow far better than a straight blend.
fn blend_lobes(sharper: vec3f, middle: vec3f, rougher: vec3f, along: f32) -> vec3f {
    let most = max(max(sharper, middle), rougher);
    // Keeps black out of the logarithms.
    let least = max(most * 1e-6, vec3(1e-30));
    let logarithm = log2(max(sharper, least)) * (along * (along - 1.0) / 2.0)
        + log2(max(middle, least)) * (1.0 - along * along)
        + log2(max(rougher, least)) * (along * (along + 1.0) / 2.0);
    return min(exp2(logarithm), 1.25 * most);
}

// The chain of an ENVM bake at any roughness, with about half the error of one trilinear fetch.
// `roughest` stands in for the small last mip: give the irradiance cube in `direction`, over π.
fn read_prefiltered(chain: texture_cube<f32>, trilinear: sampler, last_mip: f32, direction: vec3f, roughness: f32, roughest: vec3f) -> vec3f {
    let level = saturate(roughness) * last_mip;
    // Mip 0 is no lobe, so it is only ever blended straight.
    if level <= 1.0 || last_mip < 3.0 {
        return textureSampleLevel(chain, trilinear, direction, level).rgb;
    }
    let middle = min(floor(level) + 1.0, last_mip - 1.0);
    var rougher = roughest;
    if middle + 1.0 < last_mip {
        rougher = textureSampleLevel(chain, trilinear, direction, middle + 1.0).rgb;
    }
    let sharper = textureSampleLevel(chain, trilinear, direction, middle - 1.0).rgb;
    return blend_lobes(sharper, textureSampleLevel(chain, trilinear, direction, middle).rgb, rougher, level - middle);
}
