// Lighting from a BakedEnvironment. Its apply_to() sets these uniforms, and so does a BakedLighting node
// above the mesh.

uniform samplerCube baked_radiance : hint_default_black, filter_linear_mipmap, repeat_disable;
// Its alpha says how to read both cubes: see baked_layout().
uniform samplerCube baked_irradiance : hint_default_black, filter_linear, repeat_disable;
// The bake that the light fades to, as baked_blend goes from 0 to 1.
uniform samplerCube baked_next_radiance : hint_default_black, filter_linear_mipmap, repeat_disable;
uniform samplerCube baked_next_irradiance : hint_default_black, filter_linear, repeat_disable;
uniform float baked_blend : hint_range(0.0, 1.0) = 0.0;
uniform float baked_energy = 1.0;
uniform mat3 baked_rotation = mat3(1.0);

// The renderers hold light in half floats, which end at 65,504, so a real sun would be infinite.
// The cap is a round number safely under that. The add-on has spread a brighter sun to fit it.
const float BAKED_BRIGHTEST = 30000.0;

// A bake's last mip, the factor that its texels were divided by, and 1; or all 0 where there is no bake.
// They travel in the texture, so that a saved material stays right when its panorama is imported again.
// Twin: layout_code() in godot_ext/src/lighting/textures.rs
vec3 baked_layout(float layout_alpha) {
	int layout_code = int(abs(layout_alpha) + 0.5);
	return layout_code < 16 ? vec3(0.0) : vec3(float(layout_code % 16 - 1), exp2(float(layout_code / 16 - 48)), 1.0);
}

// The light between three lobes that are one mip apart. `along` runs from -1 at the first to 1 at the last.
// Twin, which explains it: blend_lobes in src/environment/output/shading.rs
vec3 baked_blend_lobes(vec3 sharper, vec3 middle, vec3 rougher, float along) {
	vec3 most = max(max(sharper, middle), rougher);
	vec3 least = max(most * 1e-6, 1e-30);
	vec3 logarithm = log2(max(sharper, least)) * (along * (along - 1.0) / 2.0)
			+ log2(max(middle, least)) * (1.0 - along * along)
			+ log2(max(rougher, least)) * (along * (along + 1.0) / 2.0);
	return min(exp2(logarithm), 1.25 * most);
}

// These two give light times its share, and that share.
vec4 baked_one_specular(samplerCube radiance_cube, samplerCube irradiance_cube, vec3 direction, float lobe_roughness) {
	vec4 diffuse_texel = textureLod(irradiance_cube, direction, 0.0);
	vec3 bake_layout = baked_layout(diffuse_texel.a);
	float last_mip = bake_layout.x;
	float mip_level = clamp(lobe_roughness, 0.0, 1.0) * last_mip;
	vec3 lobe_light;
	if (mip_level <= 1.0 || last_mip < 3.0) {
		lobe_light = textureLod(radiance_cube, direction, mip_level).rgb;
	} else {
		float middle_mip = min(floor(mip_level) + 1.0, last_mip - 1.0);
		// The diffuse cube is a finer last mip, unless a negative alpha says that the mips were clamped.
		bool ends_in_diffuse = middle_mip + 1.0 == last_mip && diffuse_texel.a > 0.0;
		lobe_light = baked_blend_lobes(
				textureLod(radiance_cube, direction, middle_mip - 1.0).rgb,
				textureLod(radiance_cube, direction, middle_mip).rgb,
				ends_in_diffuse ? diffuse_texel.rgb : textureLod(radiance_cube, direction, middle_mip + 1.0).rgb,
				mip_level - middle_mip);
	}
	return vec4(lobe_light * bake_layout.y, bake_layout.z);
}

vec4 baked_one_diffuse(samplerCube irradiance_cube, vec3 direction) {
	vec4 cube_texel = textureLod(irradiance_cube, direction, 0.0);
	vec3 bake_layout = baked_layout(cube_texel.a);
	return vec4(cube_texel.rgb * bake_layout.y, bake_layout.z);
}

// From light times its share to what RADIANCE and IRRADIANCE take.
vec4 baked_unweighted(vec4 light) {
	return vec4(min(light.rgb / max(light.a, 1e-6), BAKED_BRIGHTEST), light.a);
}

// For RADIANCE. Directions here are in world space. An alpha of 0 leaves the scene's sky in place.
vec4 baked_specular(vec3 direction, float lobe_roughness) {
	vec3 turned_direction = direction * baked_rotation;
	vec4 light = baked_one_specular(baked_radiance, baked_irradiance, turned_direction, lobe_roughness);
	if (baked_blend > 0.0) {
		vec4 next_light = baked_one_specular(baked_next_radiance, baked_next_irradiance, turned_direction, lobe_roughness);
		light = mix(light, next_light, baked_blend);
	}
	return baked_unweighted(vec4(light.rgb * baked_energy, light.a));
}

// For IRRADIANCE.
vec4 baked_diffuse(vec3 normal) {
	vec3 turned_direction = normal * baked_rotation;
	vec4 light = baked_one_diffuse(baked_irradiance, turned_direction);
	if (baked_blend > 0.0) {
		light = mix(light, baked_one_diffuse(baked_next_irradiance, turned_direction), baked_blend);
	}
	return baked_unweighted(vec4(light.rgb * baked_energy, light.a));
}

// The reflection vector, bent towards the normal on a rough surface as Godot's own is.
vec3 baked_reflection(vec3 view, vec3 normal, float lobe_roughness) {
	return mix(reflect(-view, normal), normal, lobe_roughness * lobe_roughness);
}

#include "baked_output.gdshaderinc"
