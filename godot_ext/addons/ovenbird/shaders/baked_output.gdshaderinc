// Between linear colours and sRGB.

// By the formula of IEC 61966-2-1.
vec3 baked_from_srgb(vec3 srgb_stored) {
	return mix(pow((srgb_stored + 0.055) / 1.055, vec3(2.4)), srgb_stored / 12.92, step(srgb_stored, vec3(0.04045)));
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
