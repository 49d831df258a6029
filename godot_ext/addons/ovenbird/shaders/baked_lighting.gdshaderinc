// Lighting from a BakedEnvironment, whose apply_to() sets these uniforms.

uniform samplerCube baked_radiance : filter_linear_mipmap, repeat_disable;
uniform samplerCube baked_irradiance : filter_linear, repeat_disable;
// 0 while there is no environment.
uniform int baked_mip_count = 0;
uniform mat3 baked_rotation;

// For RADIANCE. Directions here are in world space. An alpha of 0 leaves the scene's sky in place.
vec4 baked_specular(vec3 direction, float lobe_roughness) {
	float mip = lobe_roughness * float(max(baked_mip_count - 1, 0));
	vec3 light = textureLod(baked_radiance, direction * baked_rotation, mip).rgb;
	// The renderers hold light in half floats, where a real sun is infinite.
	return baked_mip_count > 0 ? vec4(min(light, 30000.0), 1.0) : vec4(0.0);
}

// The reflection vector, bent towards the normal on a rough surface as Godot's own is.
vec3 baked_reflection(vec3 view, vec3 normal, float lobe_roughness) {
	return mix(reflect(-view, normal), normal, lobe_roughness * lobe_roughness);
}

// For IRRADIANCE.
vec4 baked_diffuse(vec3 normal) {
	vec3 light = textureLod(baked_irradiance, normal * baked_rotation, 0.0).rgb;
	return baked_mip_count > 0 ? vec4(light, 1.0) : vec4(0.0);
}

// A linear colour for ALBEDO or a sky's COLOR, which Compatibility takes to be sRGB. This inverts
// the cubic that it decodes them with.
vec3 baked_output(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	vec3 c = min(sqrt(linear / 0.682171111), pow(linear / 0.305306011, vec3(1.0 / 3.0)));
	for (int i = 0; i < 3; i++) {
		vec3 decoded = c * (c * (c * 0.305306011 + 0.682171111) + 0.012522878);
		c -= (decoded - linear) / (c * (c * 0.915918033 + 1.364342222) + 0.012522878);
	}
	return c;
#else
	return linear;
#endif
}
