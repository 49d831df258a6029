// The shader of ground_material.tres, which a BakedPlanet has by default: the baked colour, with detail
// from three textures that are blended by slope and height.
shader_type spatial;
render_mode specular_occlusion_disabled;

#include "baked_planet.gdshaderinc"

group_uniforms textures;
uniform sampler2D flat_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D steep_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D high_texture : source_color, hint_default_white, filter_linear_mipmap_anisotropic, repeat_enable;
// The metres that a texture spans, which is rounded to a power of two.
uniform float texture_size : hint_range(0.25, 16.0, 0.25) = 4.0;
// At 0 the textures only add their pattern to the baked colour. At 1 their own colours replace it.
uniform float texture_color : hint_range(0.0, 1.0) = 0.0;
uniform float strength : hint_range(0.0, 1.0) = 1.0;
// How far a texture's light parts seem to stand out, as a share of its size.
uniform float bump : hint_range(0.0, 0.05, 0.001) = 0.006;

group_uniforms blending;
// The slopes between which steep_texture takes over, in degrees.
uniform vec2 steep_slopes = vec2(28.0, 42.0);
// The heights between which high_texture does, as shares of the planet's radius.
uniform vec2 high_heights = vec2(0.016, 0.022);

// A planet under the first of these radii is a globe to look at, and gets no detail.
const vec2 DETAIL_RADII = vec2(20.0, 100.0);
// The pattern is laid on again at these sizes and strengths, so that no repeat shows and far ground has some.
const vec2 LARGER_SIZES = vec2(8.0, 64.0);
const vec2 LARGER_STRENGTHS = vec2(0.55, 0.4);
// A texture or a projection with less weight than this is not read.
const float LEAST_WEIGHT = 0.01;
// Any texture's last mip is no later than this. It holds the mean.
const float LAST_MIP = 16.0;

// Projects a texture along the three axes. The derivatives are given, since it is read under a branch.
vec3 project(sampler2D pattern, vec3 weights, mat3 place) {
	vec3 sum = vec3(0.0);
	if (weights.x > 0.0) {
		sum += textureGrad(pattern, place[0].zy, place[1].zy, place[2].zy).rgb * weights.x;
	}
	if (weights.y > 0.0) {
		sum += textureGrad(pattern, place[0].xz, place[1].xz, place[2].xz).rgb * weights.y;
	}
	if (weights.z > 0.0) {
		sum += textureGrad(pattern, place[0].xy, place[1].xy, place[2].xy).rgb * weights.z;
	}
	return sum;
}

// Times `share`: a texture's colour in the first column. The second has its brightness over its mean, here
// and one pixel along each of the screen's axes.
mat3 detail(sampler2D pattern, float share, vec3 baked_color, vec3 weights, mat3 place) {
	if (share < LEAST_WEIGHT) {
		return mat3(baked_color, vec3(1.0), vec3(0.0)) * share;
	}
	vec3 mean = max(textureLod(pattern, vec2(0.5), LAST_MIP).rgb, vec3(1e-3));
	vec3 fine = project(pattern, weights, place) / mean;
	vec3 middle = mix(vec3(1.0), project(pattern, weights, place * (1.0 / LARGER_SIZES.x)) / mean, LARGER_STRENGTHS.x);
	vec3 large = mix(vec3(1.0), project(pattern, weights, place * (1.0 / LARGER_SIZES.y)) / mean, LARGER_STRENGTHS.y);
	float across = project(pattern, weights, mat3(place[0] + place[1], place[1], place[2])).g / mean.g;
	float down = project(pattern, weights, mat3(place[0] + place[2], place[1], place[2])).g / mean.g;
	return mat3(mix(baked_color, mean, texture_color) * fine * middle * large, vec3(fine.g, across, down), vec3(0.0)) * share;
}

void fragment() {
	BakedGround ground = baked_ground(UV);
	// In textures: the position, and its change from one pixel to the next.
	vec3 position = ground.position / exp2(round(log2(texture_size)));
	mat3 place = mat3(position, dFdx(position), dFdy(position));
	vec3 weights = pow(abs(ground.normal), vec3(16.0));
	weights = max(weights / dot(weights, vec3(1.0)) - LEAST_WEIGHT, 0.0);
	weights /= dot(weights, vec3(1.0));

	float steep = smoothstep(steep_slopes.x, steep_slopes.y, degrees(ground.slope));
	float high = (1.0 - steep) * smoothstep(high_heights.x, high_heights.y, ground.height / baked_radius);
	mat3 blended = detail(flat_texture, 1.0 - steep - high, ground.color, weights, place)
			+ detail(steep_texture, steep, ground.color, weights, place)
			+ detail(high_texture, high, ground.color, weights, place);
	float amount = strength * smoothstep(DETAIL_RADII.x, DETAIL_RADII.y, baked_radius);

	// The brightness is taken as a height, whose gradient along the ground tilts the normal.
	vec2 rise = (blended[1].yz - blended[1].x) * bump * amount;
	vec3 across = cross(place[2], ground.normal);
	vec3 down = cross(ground.normal, place[1]);
	float area = dot(place[1], across);
	vec3 gradient = (across * rise.x + down * rise.y) * sign(area) / max(abs(area), 1e-12);

	ALBEDO = baked_output(clamp(mix(ground.color, blended[0], amount), 0.0, 1.0));
	BAKED_GROUND_LIGHT(ground.normal - gradient / max(length(gradient), 1.0), baked_roughness);
}
