// Shows a BakedProbe's result on a small box round its origin, for Godot's own ReflectionProbe to capture.
shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled;

#include "baked_lighting.gdshaderinc"

varying vec3 direction;

void vertex() {
	direction = VERTEX;
	// A game's camera might have every layer, but only the probe's is at the very centre.
	VERTEX *= float(distance(CAMERA_POSITION_WORLD, NODE_POSITION_WORLD) < 0.01);
}

void fragment() {
	ALBEDO = baked_output(baked_specular(direction, 0.0).rgb);
}
