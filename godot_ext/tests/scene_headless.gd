extends "scene_suite.gd"
## What the scene nodes do where nothing is drawn.


func test_captures_fail_with_one_warning_for_all():
	var jobs = [
		add_probe(Vector3.ZERO, Vector3.ONE).bake(),
		add_volume(Vector3.ONE).bake(),
		BakeService.capture(camera),
		BakeService.bake_environment(ProceduralSkyMaterial.new()),
	]
	add_lighting().follow_sky = true
	for job in jobs:
		check(await job.result() == null and "headless" in job.error, job.error)
	await frames(5)
	expect_warning("headless")


func test_a_panorama_sky_needs_no_renderer():
	var material = PanoramaSkyMaterial.new()
	material.panorama = ImageTexture.create_from_image(panorama(128, axes))
	material.energy_multiplier = 2.0
	var baked = await bake(material, {"size": 32, "rotation_degrees": 90})
	check_color(baked.sample_radiance(Vector3.FORWARD), axes(Vector3.RIGHT) * 2.0, 0.01, "turned")


## It is the smallest volume, with a uniform light of 0.5 and nothing in sight.
func volume_bytes():
	var bytes = "OVPV".to_ascii_buffer() + PackedInt32Array([0]).to_byte_array()
	bytes += PackedFloat32Array([2, 2, 2]).to_byte_array()
	bytes += PackedInt32Array([2, 2, 2]).to_byte_array()
	var light = PackedFloat32Array([0.5, 0.5, 0.5])
	light.resize(27)
	for probe in 8:
		bytes += light.to_byte_array()
	bytes.resize(bytes.size() + 8 * 6 * 81 * 2)
	return bytes


func test_saved_results_load_and_damaged_ones_are_named():
	var volume = add_volume(Vector3.ONE * 2.0)
	volume.data = BakedVolumeData.new()
	volume.data.data = volume_bytes()
	volume.energy = 2.0
	add_probe(Vector3.ZERO, Vector3.ONE).environment = await uniform(Color.RED)
	await frames(2)
	var loaded = saved_and_loaded(level)
	viewport.add_child(loaded)
	await frames(2)
	check_color(
		loaded.get_child(0).sample_irradiance(Vector3.ZERO, Vector3.UP), Color.WHITE, 0.001, ""
	)
	check_color(loaded.get_child(1).environment.sample_radiance(Vector3.UP), Color.RED, 0.001, "")
	volume.data.data = volume_bytes().slice(0, 100)
	expect_error("not a probe volume")
	check(volume.data.data == volume_bytes(), "damaged data changes nothing")


func test_each_bad_argument_is_one_error_and_a_failed_job():
	var volume = add_volume(Vector3.ONE * 100.0, 1.0)
	check(volume.get_probe_count() == 0, "it has no count")
	var probe = add_probe(Vector3.ZERO, Vector3.ONE, 100)
	var cases = {
		"1030301 probes": volume.bake,
		"spacing is 0": add_volume(Vector3.ONE, 0.0).bake,
		"bounces is 99": add_volume(Vector3.ONE, 1.0, 99).bake,
		"resolution is 100": probe.bake,
		"a Node3D": BakeService.capture.bind(null, {}),
		"sise": BakeService.capture.bind(camera, {"sise": 1}),
		"position is 3": BakeService.capture.bind(camera, {"position": 3}),
		"exposure is 99": BakeService.bake_environment.bind("sky", {"exposure": 99}),
		"the source is a StandardMaterial3D": BakeService.bake_environment.bind(matte(), {}),
	}
	for words in cases:
		var job = cases[words].call()
		check(await job.result() == null and words in job.error, job.error)
		expect_error(words)
	BakeService.views_per_frame = 1000
	expect_error("from 6 to 48")
	check(add_volume(Vector3(8, 3, 4), 2.0).get_probe_count() == 5 * 3 * 3, "a count")


func test_what_cannot_be_carried_is_a_warning_on_the_node_while_it_lasts():
	var lighting = add_lighting()
	var glass = matte()
	glass.resource_name = "Glass"
	glass.refraction_enabled = true
	var unshaded = matte()
	unshaded.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	unshaded.billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED
	for material in [glass, glass, unshaded, matte(), BakedMaterial.new()]:
		add_box(Vector3.ZERO, Vector3.ONE, material, lighting)
	await frames(3)
	expect_warning('"Glass" is left as it is, since it uses refraction_enabled')
	check(lighting.get_warnings().size() == 1, lighting.get_warnings())
	glass.refraction_enabled = false
	await until(func(): return lighting.get_warnings().is_empty(), "it has gone")

	var custom = ShaderMaterial.new()
	custom.shader = Shader.new()
	custom.shader.code = "shader_type spatial;"
	add_box(Vector3.ZERO, Vector3.ONE, custom, lighting)
	await frames(3)
	expect_warning("does not include")
	var map = GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_mesh(0, BoxMesh.new())
	lighting.add_child(map)
	await frames(3)
	expect_warning("GridMap")


func test_exposure_and_an_extracted_sun_set_up_a_light():
	var image = Image.create_empty(512, 256, false, Image.FORMAT_RGBF)
	image.fill(Color(0.05, 0.05, 0.05))
	# At the middle of the picture, which is +Z, and 45 degrees up.
	image.fill_rect(Rect2i(255, 63, 2, 2), Color(4000, 2000, 1000))
	var settings = {"size": 32, "exposure": 1.0, "extract_sun": true, "rotation_degrees": 90}
	var baked = await bake(image, settings)
	var sun = DirectionalLight3D.new()
	add_child(sun)
	baked.apply_sun(sun)
	check(sun.global_basis.z.distance_to(Vector3(1, 1, 0).normalized()) < 0.01, sun.global_basis)
	var solid_angle = 4.0 * (TAU / 512.0) ** 2 * sqrt(0.5)
	var expected = Color(8000, 4000, 2000) * solid_angle / PI
	check_color(sun.light_color.srgb_to_linear() * sun.light_energy, expected, 0.01, "the sun")
	check_color(baked.sample_irradiance(Vector3.UP), Color(0.1, 0.1, 0.1), 0.01, "the rest")
	ResourceSaver.save(baked, "user://sunless.envm")
	expect_warning("no place for the extracted sun")


func test_a_compact_bake_is_small_and_keeps_its_light():
	var baked = await bake("sky", {"compact": true, "extract_sun": true})
	ResourceSaver.save(baked, "user://compact.res")
	check(FileAccess.get_size("user://compact.res") < 7000000, "its size")
	var loaded = ResourceLoader.load("user://compact.res", "", ResourceLoader.CACHE_MODE_IGNORE)
	check(loaded.compact and loaded.sun_energy == baked.sun_energy and baked.sun_energy > 0, "sun")
	for direction in AXES:
		check_color(loaded.sample_radiance(direction), baked.sample_radiance(direction), 0.002, "")
	check(loaded.get_preview().get_width() == 1200, "a preview")
	loaded.compact_data = loaded.compact_data.slice(0, 999)
	expect_error("cut short")
