extends "picture_suite.gd"
## Baked skies and materials on screen.


func show_sky(material):
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.sky_material = material
	environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY


func add_sphere():
	var sphere = MeshInstance3D.new()
	sphere.mesh = SphereMesh.new()
	viewport.add_child(sphere)
	camera.look_at_from_position(Vector3(0.5, 0.3, 0.8), Vector3.ZERO)
	return sphere


## Colours by axis, with a bright patch that no mirroring or turn maps onto itself.
func labelled(direction):
	var is_patch = direction.distance_to(Vector3(0.8, 0.0, 0.6)) < 0.3
	return Color(0.9, 0.9, 0.1) if is_patch else axes(direction)


func mean_difference(a, b):
	var total = 0.0
	for y in range(0, 192, 3):
		for x in range(0, 192, 3):
			var off = a.get_pixel(x, y) - b.get_pixel(x, y)
			total += maxf(absf(off.r), maxf(absf(off.g), absf(off.b)))
	return total / 4096.0


func test_the_renderer_is_the_one_asked_for():
	var renderer = RenderingServer.get_current_rendering_method()
	check(renderer == OS.get_environment("OVENBIRD_RENDERER"), renderer)


func test_a_mirror_and_the_sky_match_godots_own():
	var image = panorama(256, labelled)
	var ours = BakedMaterial.new()
	var our_sky = BakedSkyMaterial.new()
	ours.environment = await bake(image, {"size": 128})
	our_sky.environment = ours.environment
	var theirs = StandardMaterial3D.new()
	var their_sky = PanoramaSkyMaterial.new()
	# Compatibility reads any panorama as sRGB.
	if RenderingServer.get_current_rendering_method() == "gl_compatibility":
		image = panorama(256, func(direction): return labelled(direction).linear_to_srgb())
	their_sky.panorama = ImageTexture.create_from_image(image)
	for material in [ours, theirs]:
		material.metallic = 1.0
		material.roughness = 0.0
	var sphere = add_sphere()

	for turn in [Vector3.ZERO, Vector3(0.3, 1.1, -0.2)]:
		show_sky(their_sky)
		environment.sky_rotation = turn
		sphere.material_override = theirs
		await frames(4)
		var expected = await picture("mirror-godot")

		show_sky(our_sky)
		environment.sky_rotation = Vector3.ZERO
		environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
		ours.rotation = turn
		our_sky.rotation = turn
		sphere.material_override = ours
		await frames(4)
		var off = mean_difference(await picture("mirror-ours"), expected)
		check(off < 0.01, "off by %f" % off)

		ours.rotation = turn + Vector3(0, PI / 2, 0)
		await frames(2)
		check(mean_difference(await picture(), expected) > 0.04, "a quarter turn would show")
		environment.reflected_light_source = Environment.REFLECTION_SOURCE_BG


func test_a_white_matte_sphere_has_the_brightness_of_a_uniform_sky():
	var grey = Color(0.3, 0.4, 0.5)
	var sphere = add_sphere()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.BLACK
	sphere.material_override = BakedMaterial.new()
	sphere.material_override.environment = await bake(panorama(8, func(_direction): return grey))
	await frames(4)
	var image = await picture("furnace")
	for x in [96, 60, 130]:
		check_color(image.get_pixel(x, 96).srgb_to_linear(), grey, 0.04, "at %d" % x)


func test_a_cubemap_is_a_source_and_the_include_lights_a_users_shader():
	var baked = await bake(panorama(128, axes))
	var again = await bake(baked.radiance)
	if RenderingServer.get_rendering_device():
		check(mip0_faces(again.data)[3].get_data() == mip0_faces(baked.data)[3].get_data(), "cube")
	else:
		expect_error("six Images")
	var sphere = add_sphere()
	sphere.material_override = ShaderMaterial.new()
	sphere.material_override.shader = load("res://addons/ovenbird/shaders/baked_surface.gdshader")
	baked.apply_to(sphere.material_override)
	await frames(4)
	var expected = axes(camera.position.normalized() / 1.5)
	check_color((await picture()).get_pixel(96, 96).srgb_to_linear(), expected, 0.04, "lit")
