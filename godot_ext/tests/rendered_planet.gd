extends "picture_suite.gd"
## A planet on screen.

const INCLUDE = '#include "res://addons/ovenbird/shaders/baked_planet.gdshaderinc"'


func test_a_planet_keeps_dark_colours():
	var light = 16.0
	var planet = BakedPlanet.new()
	planet.builder = HeightMapBuilder.new()
	planet.environment = await bake(panorama(8, func(_direction): return Color.WHITE * light))
	planet.radius = 1.0
	planet.max_depth = 1
	viewport.add_child(planet)
	camera.look_at_from_position(Vector3(0, 0, 1.8), Vector3.ZERO)
	# Black shows the sheen alone, which the others have too.
	var sheen = null
	for color in [Color.BLACK, Color.from_rgba8(2, 5, 20), Color.from_rgba8(9, 17, 30)]:
		var colors = Image.create_empty(8, 4, false, Image.FORMAT_RGB8)
		colors.fill(color)
		planet.builder.color_map = colors
		await settled(planet)
		await frames(3)
		var seen = (await picture()).get_pixel(96, 96).srgb_to_linear() / light
		sheen = seen if sheen == null else sheen
		var albedo = (seen - sheen).linear_to_srgb()
		var off = albedo - color
		check(maxf(absf(off.r), maxf(absf(off.g), absf(off.b))) < 1.2 / 255, albedo * 255)


func test_no_background_shows_through_a_planet_during_a_descent():
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.MAGENTA
	var planet = BakedPlanet.new()
	planet.builder = NoiseBuilder.new()
	planet.builder.sea_level = -0.5
	planet.environment = await bake(panorama(8, func(_direction): return Color.WHITE))
	planet.transform = Transform3D(Basis.from_euler(Vector3(1, 2, 3)), Vector3(500, -200, 90))
	planet.frame_budget_ms = 8.0
	planet.screen_error = 0.05
	viewport.add_child(planet)
	camera.position = planet.to_global(ABOVE * 3000.0)
	await until(func(): return planet.resident_count() >= 20, "the roots")

	var holes = 0
	var looked = 0
	for step in 46:
		var up = ABOVE.rotated(Vector3.RIGHT, 0.2 * (1.0 - step / 45.0) ** 3)
		var altitude = 2000.0 * 0.001 ** (step / 45.0)
		var eye = planet.to_global(up * (planet.ground_radius_at(up) + altitude))
		var ahead = up.rotated(Vector3.RIGHT, -minf(altitude, 100.0) * 0.0012) * 1000.0
		camera.look_at_from_position(eye, planet.to_global(ahead), planet.basis * up)
		camera.near = altitude * 0.1
		camera.far = 4000.0
		var image = await picture("descent-%d" % step if step % 15 == 0 else "")
		# Wherever a ray meets this sphere, there must be ground in front of it.
		var core = planet.position - eye
		for y in range(0, 192):
			for x in range(step % 2, 192, 2):
				var ray = camera.project_ray_normal(Vector2(x + 0.5, y + 0.5))
				if ray.dot(core) > 0.0 and ray.cross(core).length() < 997.0:
					var seen = image.get_pixel(x, y)
					looked += 1
					holes += int(seen.r > 0.9 and seen.b > 0.9 and seen.g < 0.1)
	check(looked > 250000 and holes == 0, "%d of %d pixels show the background" % [holes, looked])
	planet.hide()
	await frames(1)
	check((await picture()).get_pixel(96, 150).is_equal_approx(Color.MAGENTA), "a hole would show")


func material_of(fragment):
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = (
		"shader_type spatial; render_mode unshaded;\n%s\nuniform float gain = 1.0;\n" % INCLUDE
		+ (
			"void fragment() { BakedGround ground = baked_ground(UV); ALBEDO = baked_output(%s); }"
			% fragment
		)
	)
	return material


## A planet whose ground is at the world's origin, with +Y up there.
func landed(radius):
	var planet = BakedPlanet.new()
	planet.builder = NoiseBuilder.new()
	planet.builder.sea_level = -0.3
	planet.radius = radius
	planet.frame_budget_ms = 20.0
	planet.collision_distance = 0.0
	planet.screen_error = 0.06
	planet.basis = Basis(Quaternion(ABOVE, Vector3.UP))
	viewport.add_child(planet)
	planet.move_origin(Vector3.UP * planet.ground_radius_at(ABOVE), [])
	planet.move_origin(planet.intersect_ray(Vector3.UP * 9.0, Vector3.DOWN * 9.0).position, [])
	return planet


func settled_picture(planet, title = ""):
	viewport.disable_3d = true
	await settled(planet)
	viewport.disable_3d = false
	await frames(2)
	return await picture(title)


func mean_change(a, b):
	return a.compute_image_metrics(b, false).mean


func test_a_material_gets_the_grounds_height_slope_and_steady_coordinates_on_the_earth():
	var planet = landed(6371000.0)
	camera.look_at_from_position(Vector3.UP * 4.0, Vector3.ZERO, Vector3.FORWARD)
	var ground = await planet.query_ground(planet.to_planet(Vector3.ZERO)).result()
	var slope = ground.normals[0].angle_to(ABOVE)
	planet.material = material_of("vec3(ground.height * gain, ground.slope / 2.0, 0.5)")
	for share in [0.25, 0.75]:
		planet.material.set_shader_parameter("gain", share / ground.heights[0])
		var seen = (await settled_picture(planet)).get_pixel(96, 96).srgb_to_linear()
		check(absf(seen.r - share) < 0.02 and absf(seen.g - slope / 2.0) < 0.12, [seen, slope])

	planet.material = material_of("0.5 + 0.4 * sin(ground.position * TAU)")
	var before = await settled_picture(planet, "coordinates")
	for pixel in [Vector2i(20, 30), Vector2i(96, 96), Vector2i(170, 120)]:
		var ray = camera.project_ray_normal(Vector2(pixel) + Vector2(0.5, 0.5))
		var point = planet.intersect_ray(camera.position, camera.position + ray * 99.0).point
		var waves = Array(point).map(func(metres): return 0.5 + 0.4 * sin(metres * TAU))
		var expected = Color(waves[0], waves[1], waves[2])
		check_color(before.get_pixelv(pixel).srgb_to_linear(), expected, 0.35, pixel)
	planet.move_origin(Vector3(700.3, 20.1, -900.7), [camera])
	check(mean_change(before, await picture()) < 0.5, "the origin moved, and the picture did not")

	planet.material = ShaderMaterial.new()
	await frames(3)
	expect_error("baked_planet.gdshaderinc")


func test_the_default_ground_has_detail_at_eye_height_and_is_whole_from_orbit():
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.MAGENTA
	var lighting = await bake("sky")
	for radius in [1000.0, 1737400.0, 6371000.0]:
		var planet = landed(radius)
		planet.environment = lighting
		planet.viewer = Node3D.new()
		planet.viewer.position = Vector3.UP * 1.7
		viewport.add_child(planet.viewer)
		camera.look_at_from_position(planet.viewer.position, Vector3(0, 0, -4))
		camera.near = 0.2
		camera.far = 1e5
		var near = await settled_picture(planet, "eye-%d" % radius)
		var levels = range(192).map(func(x): return near.get_pixel(x, 170).get_luminance())
		check(levels.max() > 1.15 * levels.min(), "flat at %d" % radius)

		# The viewer stays on the ground, and this camera sees the far side.
		camera.look_at_from_position(planet.position + Vector3(2, -1, 0) * radius, planet.position)
		camera.near = radius * 0.5
		camera.far = radius * 4.0
		await frames(2)
		var far = await picture("orbit-%d" % radius)
		var disc = range(40, 152).map(func(x): return far.get_pixel(x, 96))
		check(not disc.has(far.get_pixel(0, 0)), "a hole at %d" % radius)
		planet.layers = 2
		camera.cull_mask = 1
		await frames(3)
		check((await picture()).get_pixel(96, 96) == far.get_pixel(0, 0), "another layer")
		camera.cull_mask = 3
		planet.free()


## The camera stands still while a viewer comes down, so that every change is one of detail.
func test_no_switch_of_detail_stands_out_from_the_motion_of_a_descent():
	var worst = {}
	for morph_time in [0.0, 0.5]:
		var planet = landed(1000.0)
		planet.morph_time = morph_time
		planet.material = material_of("ground.color + 0.3 * ground.normal.x + 0.3")
		planet.viewer = Node3D.new()
		viewport.add_child(planet.viewer)
		worst[morph_time] = 0.0
		var before = null
		for step in 50:
			var eye = Vector3(0.0, 1.0, 0.7) * 300.0 * 0.985 ** step
			planet.viewer.position = eye
			if step == 0:
				await settled_picture(planet)
			var switched = await picture()
			camera.look_at_from_position(eye, Vector3.ZERO)
			planet.process_mode = Node.PROCESS_MODE_DISABLED
			await get_tree().process_frame
			var moved = await picture()
			if step > 1:
				var ratio = largest_change(before, switched) / largest_change(switched, moved)
				worst[morph_time] = maxf(worst[morph_time], ratio)
			before = moved
			await get_tree().process_frame
			planet.process_mode = Node.PROCESS_MODE_INHERIT
			await get_tree().process_frame
		planet.free()
	check(worst[0.5] < 1.0 and worst[0.0] > 2.0 * worst[0.5], worst)


## The mean change in the block of 24 pixels that changes most.
func largest_change(a, b):
	var largest = 0.0
	for block in 64:
		var region = Rect2i(24 * (block % 8), 24 * (block >> 3), 24, 24)
		largest = maxf(largest, mean_change(a.get_region(region), b.get_region(region)))
	return largest
