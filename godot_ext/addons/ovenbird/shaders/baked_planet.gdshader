// The shader of BakedPlanet.
shader_type spatial;
render_mode specular_occlusion_disabled;

#include "baked_lighting.gdshaderinc"

// A layer for each chunk, chosen by UV2.x: its sRGB colours above its normals.
uniform sampler2DArray tiles : filter_nearest, repeat_disable;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;

// The colours are decoded here, so that they blend as light and the normals beside them stay as they are.
vec3 fetch(ivec3 texel, bool is_srgb) {
	vec3 stored = texelFetch(tiles, texel, 0).rgb;
	vec3 curve = pow((stored + 0.055) / 1.055, vec3(2.4));
	return is_srgb ? mix(curve, stored / 12.92, step(stored, vec3(0.04045))) : stored;
}

// Interpolates over the triangle's own texels and extrapolates to its edges, as Surface::blend_at
// does. A sampler would clamp there, and outline every chunk.
vec3 blend_at(vec2 uv, int layer, int top) {
	int n = textureSize(tiles, 0).x;
	vec2 point = uv * float(n) - 0.5;
	int y = clamp(int(point.y), 0, n - 2);
	int x = clamp(int(point.x), 0, n - 2 - y);
	vec2 f = point - vec2(float(x), float(y));
	bool is_far = f.x + f.y > 1.0 && x + y < n - 2;
	ivec3 first = ivec3(x, y + top * n, layer);
	vec3 corner = fetch(is_far ? first + ivec3(1, 1, 0) : first, top == 0);
	vec3 across = fetch(first + ivec3(1, 0, 0), top == 0);
	vec3 down = fetch(first + ivec3(0, 1, 0), top == 0);
	f = is_far ? 1.0 - f.yx : f;
	return corner + (across - corner) * f.x + (down - corner) * f.y;
}

void fragment() {
	int layer = int(UV2.x + 0.5);
	vec3 normal = normalize(MODEL_NORMAL_MATRIX * (blend_at(UV, layer, 1) * 2.0 - 1.0));
	ALBEDO = baked_output(clamp(blend_at(UV, layer, 0), 0.0, 1.0));
	ROUGHNESS = roughness;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	RADIANCE = baked_specular(mat3(INV_VIEW_MATRIX) * baked_reflection(VIEW, NORMAL, roughness), roughness);
	IRRADIANCE = baked_diffuse(normal);
}
