extends "scene_suite.gd"


func test_a_sky_is_baked_the_right_way_round():
	var material = show_sky("0.4 + 0.3 * EYEDIR")
	environment.sky_rotation = Vector3(0.3, 1.1, -0.2)
	var turn = Basis.from_euler(environment.sky_rotation)
	var picture = PanoramaSkyMaterial.new()
	picture.panorama = ImageTexture.create_from_image(panorama(128, axes))
	var pictured = environment.duplicate()
	pictured.sky = Sky.new()
	pictured.sky.sky_material = picture
	for source in [material, environment.sky, picture, environment, pictured]:
		var baked = await bake(source)
		for direction in AXES + [Vector3(0.6, 0.0, -0.8)]:
			var expected = axes(direction * turn if source is Environment else direction)
			check_color(baked.sample_radiance(direction), expected, 0.02, source)
	check_color(
		await seen_from(Vector3.ZERO, Vector3.BACK), axes(Vector3.BACK * turn), 0.02, "shown"
	)


func test_a_sky_keeps_a_sun_beyond_half_floats():
	var material = show_sky("vec3(EYEDIR.y > 0.99 ? 600000.0 : 0.01)")
	var baked = await bake(material, {"size": 64})
	check_color(baked.sample_radiance(Vector3.UP), Color.WHITE * 600000.0, 0.02, "the sun")
	check_color(baked.sample_radiance(Vector3.DOWN), Color.WHITE * 0.01, 0.02, "the dark side")
	var disc = 600000.0 * (1.0 - 0.99 ** 2)
	check_color(baked.sample_irradiance(Vector3.UP), Color.WHITE * disc, 0.02, "its light")


func test_a_computed_sky_sees_the_scenes_sun():
	var material = ProceduralSkyMaterial.new()
	var without = await bake(material, {"size": 128})
	var sun = DirectionalLight3D.new()
	sun.rotation.x = -PI / 4
	sun.light_energy = 4.0
	sun.light_angular_distance = 5.0
	add_child(sun)
	var with = await bake(material, {"size": 128})
	var towards = sun.basis.z
	check(with.sample_radiance(towards).r > 4.0 * without.sample_radiance(towards).r, "its disc")
	check_color(with.sample_radiance(Vector3.LEFT), without.sample_radiance(Vector3.LEFT), 0.02, "")


func test_the_lighting_follows_a_changing_sky_and_fades():
	var sky = show_sky("vec3(value, 0.5, 0.5)")
	# Only the bake can light the ball.
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var lighting = add_lighting()
	lighting.follow_sky = true
	lighting.sky_size = 32
	lighting.sky_interval = 1.0
	add_ball(Vector3.ZERO, matte(), 0.25, lighting)
	await until(func(): return lighting.get_current_environment() != null, "the first bake")
	var first = await seen_from(Vector3.BACK, Vector3.ZERO)
	check_color(first, Color(1.0, 0.5, 0.5), 0.04, "at first")

	sky.set_shader_parameter("value", 0.0)
	var reds = [first.r]
	while reds[-1] > 0.01 and reds.size() < 2000:
		reds.append((await shot()).get_pixelv(CENTER).r)
	# A frame counts as at most 8 physics ticks, however slow it is.
	var jumps = range(1, reds.size()).map(func(i): return reds[i - 1] - reds[i])
	check(reds[-1] <= 0.01 and jumps.min() > -0.001 and jumps.max() < 0.3, reds)
	check(lighting.environment == null, "nothing is left to be saved")


func test_the_shaders_show_all_the_light_of_a_sun_beyond_half_floats():
	var sun = func(d): return Color.WHITE * (6e5 if d.z > 0.9998 else 0.0)
	var baked = await bake(panorama(512, sun), {"size": 128})
	var expected = baked.sample_radiance(Vector3.BACK, 1.0).g * PI
	check(expected > 700.0, "the bake has the sun")
	# The other renderers cannot draw so bright a picture.
	if renderer != "forward_plus":
		return
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = BakedSkyMaterial.new()
	environment.sky.sky_material.environment = baked
	camera.fov = 16.0
	await seen_from(Vector3.ZERO, Vector3.BACK)
	var light = 0.0
	for value in (await shot()).get_data().to_float32_array():
		light += value / 3.0 * (2.0 * tan(deg_to_rad(8.0)) / SIZE) ** 2
	check(absf(light / expected - 1.0) < 0.05, "%s of %s" % [light, expected])
