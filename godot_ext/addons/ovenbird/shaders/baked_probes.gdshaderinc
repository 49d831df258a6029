// All baked light at a pixel: from the BakedProbeVolumes and BakedProbes round it, and else from the
// environment. End fragment() with BAKED_LIGHT(NORMAL, ROUGHNESS); and the add-on sets the uniforms.

#include "baked_layers.gdshaderinc"
#include "baked_lighting.gdshaderinc"

// A row of counts and constants, then a row for each box. Its layout is in godot_ext/src/stage/table.rs.
uniform sampler2D baked_table : hint_default_black, filter_nearest, repeat_disable;
// The volumes, as the library's probes::Tiles.
uniform sampler2D baked_tiles : hint_default_black, filter_linear, repeat_disable;
// A layer for each probe, as the library's probes::Strips.
uniform sampler2DArray baked_strips : hint_default_black, filter_linear, repeat_disable;

// A surface is judged this many metres off itself, so that a wall belongs to the room that it faces.
const float BAKED_OFF_SURFACE = 0.05;

// In world space.
struct BakedSurface {
	vec3 position;
	vec3 normal;
	vec3 reflection;
	vec3 eye;
	float roughness;
};

// The alphas are shares, or weights while light is being summed.
struct BakedLight {
	vec4 radiance;
	vec4 irradiance;
};

vec4 baked_cell(int row, int column) {
	return texelFetch(baked_table, ivec2(column, row), 0);
}

// Where a direction meets a cube: across its face and down it, from 0 to 1, and the face's number.
vec3 baked_cube_place(vec3 d) {
	vec3 size = abs(d);
	vec4 place;
	if (size.x >= size.y && size.x >= size.z) {
		place = d.x > 0.0 ? vec4(-d.z, -d.y, size.x, 0.0) : vec4(d.z, -d.y, size.x, 1.0);
	} else if (size.y >= size.z) {
		place = d.y > 0.0 ? vec4(d.x, d.z, size.y, 2.0) : vec4(d.x, -d.z, size.y, 3.0);
	} else {
		place = d.z > 0.0 ? vec4(d.x, -d.y, size.z, 4.0) : vec4(-d.x, -d.y, size.z, 5.0);
	}
	return vec3(place.xy / max(place.z, 1e-9) * 0.5 + 0.5, place.w);
}

// Moves the surface into the space of a row's box, and returns how much the box covers it, from 0 to 1.
float baked_enter_box(int row, inout BakedSurface surface, out vec3 half_size) {
	vec4 bounds = baked_cell(row, 0);
	half_size = vec3(0.0);
	if (distance(surface.position, bounds.xyz) > bounds.w + BAKED_OFF_SURFACE) {
		return 0.0;
	}
	vec4 x = baked_cell(row, 1);
	vec4 y = baked_cell(row, 2);
	vec4 z = baked_cell(row, 3);
	mat3 axes = mat3(x.xyz, y.xyz, z.xyz);
	half_size = vec3(x.w, y.w, z.w);
	surface.position = (surface.position - bounds.xyz) * axes;
	surface.eye = (surface.eye - bounds.xyz) * axes;
	surface.normal = surface.normal * axes;
	surface.reflection = surface.reflection * axes;
	vec3 beyond = max(abs(surface.position + surface.normal * BAKED_OFF_SURFACE) - half_size, 0.0);
	return 1.0 - smoothstep(0.0, baked_cell(row, 4).x, length(beyond));
}

// One texel of a volume's tile, which begins at this texel of the texture.
vec4 baked_tile_texel(vec2 tile, vec3 place, float edge) {
	vec2 texel = tile + vec2(place.z * edge, 0.0) + place.xy * (edge - 1.0) + 0.5;
	return textureLod(baked_tiles, texel / vec2(textureSize(baked_tiles, 0)), 0.0);
}

// The light from the eight probes round a point. Both alphas are the best visibility among them.
// Twin, which explains it: ProbeVolume::interpolate in src/probes/volume.rs
BakedLight baked_interpolate(int row, vec3 point, BakedSurface surface) {
	vec4 constants = baked_cell(0, 1);
	vec2 tiling = baked_cell(0, 2).xy;
	vec4 counts = baked_cell(row, 5);
	vec4 steps = baked_cell(row, 6);
	vec3 first = baked_cell(row, 7).xyz;
	vec3 in_steps = clamp((point - first) / steps.xyz, vec3(0.0), counts.xyz - 1.0);
	vec3 cell = min(floor(in_steps), counts.xyz - 2.0);
	vec3 diffuse_place = baked_cube_place(surface.normal);
	vec3 specular_place = baked_cube_place(surface.reflection);

	BakedLight sum = BakedLight(vec4(0.0), vec4(0.0));
	float seen = 0.0;
	for (int corner = 0; corner < 8; corner++) {
		vec3 offset = vec3(ivec3(corner, corner >> 1, corner >> 2) & ivec3(1));
		vec3 at = cell + offset;
		int probe = int(at.x + counts.x * (at.y + counts.y * at.z));
		int across = int(tiling.y);
		vec2 tile = vec2(float(probe % across * 6), float(probe / across) + counts.w) * tiling.x;

		vec3 way = point - (first + at * steps.xyz);
		float nearness = baked_tile_texel(tile, baked_cube_place(way), tiling.x).a;
		float depth = max(abs(way.x), max(abs(way.y), abs(way.z)));
		float behind = length(way) * (1.0 - 1.0 / max(nearness * depth, 1.0));
		float hidden = min(behind / steps.w, 2.0) / constants.z;
		hidden *= hidden;
		hidden *= hidden;
		float visibility = nearness < 0.0 ? constants.w : 1.0 / (1.0 + hidden * hidden);

		vec3 share = 1.0 - abs(in_steps - at) + 1e-3;
		float weight = share.x * share.y * share.z * visibility;
		sum.irradiance += vec4(baked_tile_texel(tile, diffuse_place, tiling.x).rgb, 1.0) * weight;
		sum.radiance += vec4(baked_tile_texel(tile, specular_place, tiling.x).rgb, 1.0) * weight;
		seen = max(seen, visibility);
	}
	return BakedLight(vec4(sum.radiance.rgb / sum.radiance.a, seen), vec4(sum.irradiance.rgb / sum.irradiance.a, seen));
}

// A volume's diffuse light at the normal, and in the direction of the reflection.
// Twin: ProbeVolume::diffuse in src/probes/volume.rs
BakedLight baked_volume_light(int row, BakedSurface surface) {
	vec4 constants = baked_cell(0, 1);
	float longest_step = baked_cell(row, 6).w;
	vec3 lifted = surface.position + surface.normal * (constants.x * longest_step);
	BakedLight light = baked_interpolate(row, lifted, surface);
	float seen = light.irradiance.a;
	if (seen < 0.5) {
		vec3 to_eye = surface.eye - surface.position;
		vec3 retreat = to_eye * min(constants.y * longest_step / length(to_eye), 1.0);
		BakedLight other = baked_interpolate(row, lifted + retreat, surface);
		float other_weight = other.irradiance.a * (1.0 - 2.0 * seen);
		light.radiance = mix(light.radiance, other.radiance, other_weight / (seen + other_weight));
		light.irradiance = mix(light.irradiance, other.irradiance, other_weight / (seen + other_weight));
	}
	return light;
}

// One bilinear fetch from a probe's cube of this edge, whose strip is below those of `mip` larger ones.
vec3 baked_strip_texel(vec4 probe, int mip, float edge, vec3 place) {
	float top = 2.0 * (probe.y - float(int(probe.y) >> mip) + float(mip));
	vec2 texel = vec2(place.z * (edge + 2.0), top) + place.xy * edge + 1.0;
	return textureLod(baked_strips, vec3(texel / vec2(textureSize(baked_strips, 0).xy), probe.x), 0.0).rgb;
}

BakedLight baked_probe_light(int row, BakedSurface surface, vec3 half_size) {
	// Its layer, the edge of its mip 0, its number of mips, and the edge of its irradiance.
	vec4 probe = baked_cell(row, 5);
	vec4 origin = baked_cell(row, 6);
	vec3 direction = surface.reflection;
	if (origin.w > 0.0) {
		vec3 from = clamp(surface.position, -half_size, half_size);
		vec3 ahead = mix(-from, from, lessThan(direction, vec3(0.0))) + half_size;
		vec3 exits = ahead / max(abs(direction), 1e-6);
		direction = from + direction * min(exits.x, min(exits.y, exits.z)) - origin.xyz;
		// A rough lobe takes in much of the box, and would be misplaced by the point at its centre.
		float lobe_width = surface.roughness * surface.roughness;
		direction = mix(normalize(direction + surface.normal * 1e-6), normalize(surface.reflection), lobe_width);
	}
	vec3 place = baked_cube_place(direction);
	float level = surface.roughness * (probe.z - 1.0);
	int sharper = int(level);
	int rougher = min(sharper + 1, int(probe.z) - 1);
	vec3 specular = mix(
			baked_strip_texel(probe, sharper, float(int(probe.y) >> sharper), place),
			baked_strip_texel(probe, rougher, float(int(probe.y) >> rougher), place),
			fract(level));
	vec3 diffuse = baked_strip_texel(probe, int(probe.z), probe.w, baked_cube_place(surface.normal)) / PI;
	return BakedLight(vec4(specular, 1.0), vec4(diffuse, 1.0));
}

// Blends the boxes in some rows of the table. Both alphas are how much they cover the surface together.
BakedLight baked_boxes(int first_row, int rows, bool are_volumes, BakedSurface surface) {
	vec3 specular = vec3(0.0);
	vec3 diffuse = vec3(0.0);
	float weights = 0.0;
	float covered = 0.0;
	for (int row = first_row; row < first_row + rows; row++) {
		BakedSurface local = surface;
		vec3 half_size;
		float coverage = baked_enter_box(row, local, half_size);
		if (coverage <= 0.0) {
			continue;
		}
		// Its fade distance, its share during a fade, its energy and its blend distance.
		vec4 settings = baked_cell(row, 4);
		// Where boxes overlap, each counts by how deep inside it the surface is, and a small one the more.
		vec3 depths = clamp((half_size - abs(local.position)) / settings.w, 0.0, 1.0) + 0.002;
		float weight = coverage * settings.y * depths.x * depths.y * depths.z * baked_cell(row, 7).w;
		BakedLight light;
		if (are_volumes) {
			light = baked_volume_light(row, local);
		} else {
			light = baked_probe_light(row, local, half_size);
		}
		specular += light.radiance.rgb * (settings.z * weight);
		diffuse += light.irradiance.rgb * (settings.z * weight);
		weights += weight;
		covered = min(covered + coverage * settings.y, 1.0);
	}
	if (weights <= 0.0) {
		return BakedLight(vec4(0.0), vec4(0.0));
	}
	return BakedLight(vec4(specular / weights, covered), vec4(diffuse / weights, covered));
}

vec4 baked_over(vec4 front, vec4 back) {
	return baked_unweighted(vec4(front.rgb, 1.0) * front.a + vec4(back.rgb, 1.0) * (back.a * (1.0 - front.a)));
}

// `layers` are those of the camera.
BakedLight baked_light(BakedSurface surface, uint layers) {
	// A capture never sees the light that it is about to replace.
	bool is_capture = baked_is_capture(layers);
	BakedLight light = BakedLight(vec4(0.0), vec4(0.0));
	if (is_capture && (layers & BAKED_VOLUME_LAYER) != 0u) {
		return light;
	}
	if (!is_capture || (layers & BAKED_INTERIOR_LAYER) == 0u) {
		light = BakedLight(baked_specular(surface.reflection, surface.roughness), baked_diffuse(surface.normal));
	}
	ivec2 counts = ivec2(baked_cell(0, 0).xy);
	BakedLight volume = baked_boxes(1, counts.x, true, surface);
	BakedLight probe = baked_boxes(1 + counts.x, is_capture ? 0 : counts.y, false, surface);

	if (volume.radiance.a > 0.0 && light.radiance.a > 0.0) {
		// A volume has no sharp reflections. It dims the environment's by as much of it as is hidden, and
		// adds the rest of its light.
		vec3 open = max(baked_diffuse(surface.reflection).rgb, 1e-6);
		vec3 kept = min(volume.radiance.rgb, open);
		volume.radiance.rgb += light.radiance.rgb * (kept / open) - kept;
	}
	return BakedLight(
			baked_over(probe.radiance, baked_over(volume.radiance, light.radiance)),
			baked_over(volume.irradiance, baked_over(probe.irradiance, light.irradiance)));
}

// The same from fragment()'s own values, which are in view space.
BakedLight baked_light_in_view(vec3 vertex, vec3 normal, vec3 view, float lobe_roughness, mat4 to_world, uint layers) {
	mat3 turn = mat3(to_world);
	vec3 position = (to_world * vec4(vertex, 1.0)).xyz;
	vec3 reflection = turn * baked_reflection(view, normal, lobe_roughness);
	vec3 eye = position + turn * view * length(vertex);
	return baked_light(BakedSurface(position, turn * normal, reflection, eye, clamp(lobe_roughness, 0.0, 1.0)), layers);
}

// The normal that Godot makes of NORMAL_MAP, after fragment() has ended.
vec3 baked_mapped_normal(vec3 normal, vec3 tangent, vec3 binormal, vec3 normal_map, float depth) {
	vec2 lean = normal_map.xy * 2.0 - 1.0;
	vec3 mapped = mat3(tangent, binormal, normal) * vec3(lean, sqrt(max(1.0 - dot(lean, lean), 0.0)));
	return normalize(mix(normal, mapped, depth));
}

// Sets RADIANCE and IRRADIANCE, for a unit normal in view space.
#define BAKED_LIGHT(surface_normal, surface_roughness) \
	BakedLight baked_result = baked_light_in_view(VERTEX, surface_normal, VIEW, surface_roughness, INV_VIEW_MATRIX, CAMERA_VISIBLE_LAYERS); \
	RADIANCE = baked_result.radiance; \
	IRRADIANCE = baked_result.irradiance
