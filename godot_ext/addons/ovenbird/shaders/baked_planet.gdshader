// The shader of BakedPlanet.
shader_type spatial;
render_mode specular_occlusion_disabled;

#include "baked_probes.gdshaderinc"

// A layer for each chunk, chosen by UV2.x: its sRGB colours above its normals.
uniform sampler2DArray tiles : filter_nearest, repeat_disable;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;

// The two halves of a layer, from the top.
const int COLORS = 0;
const int NORMALS = 1;

// Colours are decoded from sRGB here. An sRGB texture would decode the normals too.
vec3 fetch(ivec3 texel, bool is_srgb) {
	vec3 stored = texelFetch(tiles, texel, 0).rgb;
	return is_srgb ? baked_from_srgb(stored) : stored;
}

// Interpolates over the triangle's own texels and extrapolates to its edges, as Surface::blend_at
// does. A sampler would clamp there, and outline every chunk.
vec3 blend_at(vec2 uv, int layer, int part) {
	int n = textureSize(tiles, 0).x;
	vec2 point = uv * float(n) - 0.5;
	int y = clamp(int(point.y), 0, n - 2);
	int x = clamp(int(point.x), 0, n - 2 - y);
	vec2 f = point - vec2(float(x), float(y));
	// The cell between four texels is two triangles. On the diagonal only the near one is inside.
	bool is_far = f.x + f.y > 1.0 && x + y < n - 2;
	ivec3 first = ivec3(x, y + part * n, layer);
	vec3 corner = fetch(is_far ? first + ivec3(1, 1, 0) : first, part == COLORS);
	vec3 across = fetch(first + ivec3(1, 0, 0), part == COLORS);
	vec3 down = fetch(first + ivec3(0, 1, 0), part == COLORS);
	f = is_far ? 1.0 - f.yx : f;
	return corner + (across - corner) * f.x + (down - corner) * f.y;
}

void fragment() {
	int layer = int(UV2.x + 0.5);
	vec3 normal = normalize(MODEL_NORMAL_MATRIX * (blend_at(UV, layer, NORMALS) * 2.0 - 1.0));
	ALBEDO = baked_output(clamp(blend_at(UV, layer, COLORS), 0.0, 1.0));
	ROUGHNESS = roughness;
	NORMAL = mat3(VIEW_MATRIX) * normal;
	BAKED_LIGHT(NORMAL, roughness);
}
