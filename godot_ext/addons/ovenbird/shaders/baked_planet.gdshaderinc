// For the material of a BakedPlanet. It has the vertex function, so a shader needs only:
//
//     void fragment() {
//         BakedGround ground = baked_ground(UV);
//         ALBEDO = baked_output(ground.color);
//         BAKED_GROUND_LIGHT(ground.normal, 1.0);
//     }
//
// For a vertex function of your own, define BAKED_OWN_VERTEX before the include, and begin that function
// with BAKED_GROUND_VERTEX;

#include "baked_probes.gdshaderinc"

// The planet sets these. A layer's layout is explained in godot_ext/src/planet/drawing/layer.rs.
uniform highp sampler2DArray baked_chunks : filter_nearest, repeat_disable;
// The tile's edge, the index of its first texel, and the exponent of two that is the layer's width.
uniform ivec3 baked_chunk_layout;
// The point of the planet that vertices are measured from, in steps.
uniform ivec3 baked_origin;
uniform float baked_radius;
uniform float baked_roughness = 1.0;

const float BAKED_ORIGIN_STEP = 256.0;
// BakedGround.position jumps by multiples of this between chunks: four of those steps.
const float BAKED_TILING_PERIOD = 1024.0;

varying flat int baked_layer;
varying flat float baked_morph;
varying vec2 baked_parent_uv;
// The position for tiling, and the height.
varying vec4 baked_place;
varying vec3 baked_up;

// Vectors are in the planet's own space.
struct BakedGround {
	// Linear.
	vec3 color;
	vec3 normal;
	// Away from the planet's centre.
	vec3 up;
	// In metres, for textures whose size is a power of two up to 1024 m. It is steady at any radius.
	vec3 position;
	// In metres above the planet's radius.
	float height;
	// In radians from level.
	float slope;
};

vec4 baked_chunk_texel(int texel_index, int layer) {
	int width_bits = baked_chunk_layout.z;
	return texelFetch(baked_chunks, ivec3(texel_index & ((1 << width_bits) - 1), texel_index >> width_bits, layer), 0);
}

// Twin: ChunkId::uv_in_parent
vec2 baked_uv_in_parent(vec2 uv, int child) {
	if (child == 3) {
		return 0.5 * vec2(1.0 - uv.y, uv.x + uv.y);
	}
	return 0.5 * (uv + vec2(float(child == 1), float(child == 2)));
}

#define BAKED_GROUND_VERTEX \
	baked_layer = int(INSTANCE_CUSTOM.x + 0.5); \
	baked_morph = INSTANCE_CUSTOM.y; \
	baked_parent_uv = baked_uv_in_parent(UV, int(INSTANCE_CUSTOM.z + 0.5)); \
	int baked_index = 1 + 2 * int(VERTEX.x + 0.5); \
	ivec3 baked_steps = ivec3(baked_chunk_texel(0, baked_layer).xyz); \
	vec4 baked_vertex = baked_chunk_texel(baked_index, baked_layer); \
	baked_vertex += (baked_chunk_texel(baked_index + 1, baked_layer) - baked_vertex) * (1.0 - baked_morph); \
	baked_place = baked_vertex + vec4(vec3(baked_steps & ivec3(3)) * BAKED_ORIGIN_STEP, 0.0); \
	baked_up = normalize(vec3(baked_steps) + baked_vertex.xyz / BAKED_ORIGIN_STEP); \
	VERTEX = vec3(baked_steps - baked_origin) * BAKED_ORIGIN_STEP + baked_vertex.xyz; \
	NORMAL = baked_up

#ifndef BAKED_OWN_VERTEX
void vertex() {
	BAKED_GROUND_VERTEX;
}
#endif

// Three bytes from one whole number.
vec3 baked_bytes(float number) {
	return vec3((ivec3(int(number)) >> ivec3(0, 8, 16)) & ivec3(255)) / 255.0;
}

// A texel's colour in the first column, and its normal in the second.
mat3 baked_ground_texel(ivec2 at, int layer, bool is_parent) {
	int n = baked_chunk_layout.x;
	// Row y has n - y texels.
	vec4 numbers = baked_chunk_texel(baked_chunk_layout.y + at.y * (2 * n + 1 - at.y) / 2 + at.x, layer);
	vec2 chosen = is_parent ? numbers.zw : numbers.xy;
	return mat3(baked_from_srgb(baked_bytes(chosen.x)), baked_bytes(chosen.y) * 2.0 - 1.0, vec3(0.0));
}

// Interpolates over the triangle's own texels and extrapolates to its edges, as Surface::blend_at
// does. A sampler would clamp there, and outline every chunk.
mat3 baked_tile_at(vec2 uv, int layer, bool is_parent) {
	int n = baked_chunk_layout.x;
	vec2 point = uv * float(n) - 0.5;
	int y = clamp(int(point.y), 0, n - 2);
	int x = clamp(int(point.x), 0, n - 2 - y);
	vec2 f = point - vec2(float(x), float(y));
	// The cell between four texels is two triangles. On the diagonal only the near one is inside.
	bool is_far = f.x + f.y > 1.0 && x + y < n - 2;
	mat3 corner = baked_ground_texel(ivec2(x, y) + ivec2(int(is_far)), layer, is_parent);
	mat3 across = baked_ground_texel(ivec2(x + 1, y), layer, is_parent);
	mat3 down = baked_ground_texel(ivec2(x, y + 1), layer, is_parent);
	f = is_far ? 1.0 - f.yx : f;
	return corner * (1.0 - f.x - f.y) + across * f.x + down * f.y;
}

BakedGround baked_ground_from(vec2 uv, vec2 parent_uv, int layer, float morph, vec4 place, vec3 radial) {
	mat3 tile = baked_tile_at(uv, layer, false);
	if (morph < 1.0) {
		tile = tile * morph + baked_tile_at(parent_uv, layer, true) * (1.0 - morph);
	}
	vec3 normal = normalize(tile[1]);
	vec3 up = normalize(radial);
	return BakedGround(clamp(tile[0], 0.0, 1.0), normal, up, place.xyz, place.w, acos(clamp(dot(normal, up), -1.0, 1.0)));
}

#define baked_ground(uv) baked_ground_from(uv, baked_parent_uv, baked_layer, baked_morph, baked_place, baked_up)

// Sets NORMAL from one in the planet's own space, ROUGHNESS, and the baked light.
#define BAKED_GROUND_LIGHT(ground_normal, ground_roughness) \
	NORMAL = normalize(mat3(VIEW_MATRIX) * (MODEL_NORMAL_MATRIX * (ground_normal))); \
	ROUGHNESS = ground_roughness; \
	BAKED_LIGHT(NORMAL, ROUGHNESS)
