// What a BakedLighting node draws in place of a StandardMaterial3D or an ORMMaterial3D. The uniforms are
// named after that material's properties. The render modes, SAMPLING and the HAS_ switches come before
// this file, from godot_ext/src/stage/standard.rs.

#include "baked_probes.gdshaderinc"

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, hint_default_white, SAMPLING;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform float uv1_triplanar_sharpness;
uniform float grow_amount;
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
uniform float alpha_antialiasing_edge;

#ifdef HAS_ORM
uniform sampler2D orm_texture : hint_default_white, SAMPLING;
#else
uniform float metallic;
uniform float metallic_specular;
uniform sampler2D metallic_texture : hint_default_white, SAMPLING;
uniform int metallic_texture_channel;
uniform float roughness;
uniform sampler2D roughness_texture : hint_default_white, SAMPLING;
uniform int roughness_texture_channel;
#endif

#ifdef HAS_NORMAL_MAP
uniform sampler2D normal_texture : hint_normal, SAMPLING;
uniform float normal_scale;
#endif

#ifdef HAS_EMISSION
uniform vec4 emission : source_color;
uniform float emission_energy_multiplier;
uniform sampler2D emission_texture : source_color, hint_default_black, SAMPLING;
#endif

#ifdef HAS_OCCLUSION
uniform sampler2D ao_texture : hint_default_white, SAMPLING;
uniform int ao_texture_channel;
uniform float ao_light_affect;
#endif

#ifdef HAS_RIM
uniform float rim;
uniform float rim_tint;
uniform sampler2D rim_texture : hint_default_white, SAMPLING;
#endif

#ifdef HAS_BACKLIGHT
uniform vec4 backlight : source_color;
uniform sampler2D backlight_texture : hint_default_black, SAMPLING;
#endif

#ifdef HAS_TRIPLANAR
varying vec3 projected;
varying vec3 plane_weights;
// Each plane's picture is upright and reads the right way round from the positive side.
#define TEXEL(map) (texture(map, vec2(-projected.z, -projected.y)) * plane_weights.x + texture(map, projected.xz) * plane_weights.y + texture(map, vec2(projected.x, -projected.y)) * plane_weights.z)
#else
#define TEXEL(map) texture(map, UV)
#endif

// A BaseMaterial3D.TextureChannel: red, green, blue, alpha or grey.
float channel_of(vec4 texel, int channel) {
	return channel < 4 ? texel[channel & 3] : (texel.r + texel.g + texel.b) / 3.0;
}

void vertex() {
#if defined(HAS_SRGB_VERTEX_COLOR) && CURRENT_RENDERER != RENDERER_COMPATIBILITY
	COLOR.rgb = baked_from_srgb(COLOR.rgb);
#endif
#ifdef HAS_VERTEX_LIGHTING
#ifndef HAS_ORM
	ROUGHNESS = roughness;
#endif
#endif
#ifdef HAS_TRIPLANAR
#ifdef HAS_WORLD_TRIPLANAR
	mat3 to_planes = MODEL_NORMAL_MATRIX;
	projected = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz * uv1_scale + uv1_offset;
#else
	mat3 to_planes = mat3(1.0);
	projected = VERTEX * uv1_scale + uv1_offset;
#endif
	vec3 facing = abs(to_planes * NORMAL);
	plane_weights = pow(facing, vec3(uv1_triplanar_sharpness));
	plane_weights /= plane_weights.x + plane_weights.y + plane_weights.z;
	// The directions in which the three pictures run right and up, by how much the surface faces each.
	mat3 from_planes = inverse(to_planes);
	TANGENT = from_planes * normalize(vec3(facing.y + facing.z, 0.0, -facing.x));
	BINORMAL = from_planes * normalize(vec3(0.0, facing.x + facing.z, -facing.y));
#else
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#endif
#ifdef HAS_GROW
	VERTEX += NORMAL * grow_amount;
#endif
}

void fragment() {
	vec4 color = TEXEL(albedo_texture);
#ifdef HAS_FORCED_SRGB
	color.rgb = baked_from_srgb(color.rgb);
#endif
#ifdef HAS_VERTEX_COLOR
	color *= COLOR;
#endif
	color *= albedo_color;
	ALBEDO = color.rgb;
#ifdef HAS_ALPHA
	ALPHA *= color.a;
#endif
#ifdef HAS_ALPHA_SCISSOR
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef HAS_ALPHA_HASH
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif
#ifdef HAS_ALPHA_ANTIALIASING
	ALPHA_ANTIALIASING_EDGE = alpha_antialiasing_edge;
	ALPHA_TEXTURE_COORDINATE = UV * vec2(textureSize(albedo_texture, 0));
#endif

#ifdef HAS_ORM
	vec4 orm = TEXEL(orm_texture);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	ROUGHNESS = roughness * channel_of(TEXEL(roughness_texture), roughness_texture_channel);
	METALLIC = metallic * channel_of(TEXEL(metallic_texture), metallic_texture_channel);
	SPECULAR = metallic_specular;
#endif

#ifdef HAS_OCCLUSION
#if defined(HAS_ORM)
	AO = orm.r;
#elif defined(HAS_OCCLUSION_ON_UV2)
	AO = channel_of(texture(ao_texture, UV2), ao_texture_channel);
#else
	AO = channel_of(TEXEL(ao_texture), ao_texture_channel);
#endif
	AO_LIGHT_AFFECT = ao_light_affect;
#endif

#ifdef HAS_EMISSION
#ifdef HAS_EMISSION_ON_UV2
	vec3 glow = texture(emission_texture, UV2).rgb;
#else
	vec3 glow = TEXEL(emission_texture).rgb;
#endif
#ifdef HAS_MULTIPLIED_EMISSION
	EMISSION = glow * emission.rgb * emission_energy_multiplier;
#else
	EMISSION = (glow + emission.rgb) * emission_energy_multiplier;
#endif
#endif

#ifdef HAS_RIM
	vec4 rim_texel = TEXEL(rim_texture);
	RIM = rim * rim_texel.r;
	RIM_TINT = rim_tint * rim_texel.g;
#endif
#ifdef HAS_BACKLIGHT
	BACKLIGHT = backlight.rgb + TEXEL(backlight_texture).rgb;
#endif

	vec3 shading_normal = normalize(NORMAL);
#ifdef HAS_NORMAL_MAP
	NORMAL_MAP = TEXEL(normal_texture).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
	shading_normal = baked_mapped_normal(NORMAL, TANGENT, BINORMAL, NORMAL_MAP, normal_scale);
#endif
	BAKED_LIGHT(shading_normal, ROUGHNESS);
}
