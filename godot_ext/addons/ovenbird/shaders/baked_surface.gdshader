// The shader of BakedMaterial, and a start for one of your own.
shader_type spatial;
// Without this, Godot dims reflections where the ambient light is dark, and removes them where it is black.
render_mode specular_occlusion_disabled;

#include "baked_probes.gdshaderinc"

uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;

void fragment() {
	ALBEDO = albedo_color.rgb * texture(albedo_texture, UV).rgb;
	METALLIC = metallic;
	ROUGHNESS = roughness;
	BAKED_LIGHT(NORMAL, roughness);
}
