// The shader of BakedSkyMaterial.
shader_type sky;

#include "baked_lighting.gdshaderinc"

uniform float blur : hint_range(0.0, 1.0) = 0.0;

void sky() {
	COLOR = baked_output(baked_specular(EYEDIR, blur).rgb);
}
