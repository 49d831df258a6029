// Lighting from a BakedEnvironment, whose apply_to() sets these uniforms.

uniform samplerCube baked_radiance : filter_linear_mipmap, repeat_disable;
uniform samplerCube baked_irradiance : filter_linear, repeat_disable;
// 0 while there is no environment.
uniform int baked_mip_count = 0;
uniform mat3 baked_rotation;

// The renderers hold light in half floats, which end at 65,504, so a real sun would be infinite.
// The cap is a round number safely under that.
const float BAKED_BRIGHTEST = 30000.0;

// For RADIANCE. Directions here are in world space. An alpha of 0 leaves the scene's sky in place.
vec4 baked_specular(vec3 direction, float lobe_roughness) {
	float mip = lobe_roughness * float(max(baked_mip_count - 1, 0));
	vec3 light = textureLod(baked_radiance, direction * baked_rotation, mip).rgb;
	return baked_mip_count > 0 ? vec4(min(light, BAKED_BRIGHTEST), 1.0) : vec4(0.0);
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

// Prepares a linear colour for ALBEDO or a sky's COLOR. The Compatibility renderer takes those to be
// sRGB and decodes them with a cubic, so there this applies the cubic's inverse.
vec3 baked_output(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Godot's coefficients of c, of c squared and of c cubed.
	const vec3 K = vec3(0.012522878, 0.682171111, 0.305306011);
	// Newton's method, from the smaller of the roots that the two higher terms would have alone.
	vec3 c = min(sqrt(linear / K.y), pow(linear / K.z, vec3(1.0 / 3.0)));
	for (int i = 0; i < 3; i++) {
		vec3 decoded = c * (c * (c * K.z + K.y) + K.x);
		vec3 slope = c * (c * 3.0 * K.z + 2.0 * K.y) + K.x;
		c -= (decoded - linear) / slope;
	}
	return c;
#else
	return linear;
#endif
}
