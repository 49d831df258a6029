// Baked stars in orbit, fading into a baked daytime sky near the ground.
// Its colours, heights and blends are artistic choices for the demo's planet.
shader_type sky;

#include "../addons/ovenbird/shaders/baked_lighting.gdshaderinc"

uniform samplerCube stars : filter_linear, repeat_disable;
// The camera, from the planet's centre. Lengths here are in the planet's radii.
uniform vec3 eye = vec3(0.0, 3.0, 0.0);

// Heights above the ground: the air thins by a factor of e over the first, and the night gives way to
// the day between the other two.
const float SCALE_HEIGHT = 0.022;
const float NIGHT_ABOVE = 0.07;
const float DAY_BELOW = 0.03;

void sky() {
	float from_centre = length(eye);
	vec3 up = eye / from_centre;
	// How far above the ground the ray passes.
	float along = min(dot(eye, EYEDIR), 0.0);
	float clearance = sqrt(max(from_centre * from_centre - along * along, 0.0)) - 1.0;
	float air = exp(-max(clearance, 0.0) / SCALE_HEIGHT);
	float daylight = smoothstep(-0.25, 0.2, dot(normalize(eye - EYEDIR * along), LIGHT0_DIRECTION));
	vec3 haze = mix(vec3(0.05, 0.2, 0.75), vec3(0.5, 0.68, 0.95), air * air) * air * daylight;

	// The panorama's horizon is brought down to the planet's, and its own ground is lost in haze.
	vec3 lifted = normalize(EYEDIR + up * (0.05 + sqrt(max(1.0 - pow(1.0 / from_centre, 2.0), 0.0))));
	vec3 day = mix(vec3(0.5, 0.64, 0.85), baked_specular(lifted, 0.0).rgb, smoothstep(0.1, 0.25, dot(lifted, up)));
	// Upside down, since from orbit the camera looks down.
	vec3 night = textureLod(stars, -EYEDIR, 0.0).rgb * 3.0 * (1.0 - air);
	COLOR = baked_output(mix(night + haze, day, smoothstep(NIGHT_ABOVE, DAY_BELOW, from_centre - 1.0)));
}
