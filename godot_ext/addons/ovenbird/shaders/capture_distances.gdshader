// Covers each view of a BakedProbeVolume's capture, and writes one over the depth into its odd rows.
// The library's probes::Capture reads them.
shader_type spatial;
render_mode unshaded, fog_disabled, cull_disabled, depth_test_disabled, depth_draw_never;

#include "baked_layers.gdshaderinc"
#include "baked_output.gdshaderinc"

uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;

// From 0 at the top of the view to 1 at its bottom, whichever way up the renderer draws.
varying float down;

void vertex() {
	down = 0.5 - 0.5 * VERTEX.y * sign(PROJECTION_MATRIX[1][1]);
	POSITION = baked_is_capture(CAMERA_VISIBLE_LAYERS) ? vec4(VERTEX.xy, 0.5, 1.0) : vec4(0.0);
}

void fragment() {
	float depth = textureLod(depths, SCREEN_UV, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	vec4 in_view = INV_PROJECTION_MATRIX * vec4(0.0, 0.0, depth * 2.0 - 1.0, 1.0);
#else
	vec4 in_view = INV_PROJECTION_MATRIX * vec4(0.0, 0.0, depth, 1.0);
#endif
	if (int(down * VIEWPORT_SIZE.y) % 2 == 0) {
		discard;
	}
	// Godot's depth runs backwards, so the sky is at 0.
	ALBEDO = baked_output(vec3(depth > 0.0 ? abs(in_view.w / in_view.z) : 0.0));
	ALPHA = 1.0;
}
