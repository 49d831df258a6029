extends "planet_suite.gd"


func test_a_new_node_streams_a_planet():
	var planet = BakedPlanet.new()
	add_child(planet)
	await planet.ground_ready
	check(planet.resident_count() > 20 and planet.chunks_in_queue() == 0, planet.resident_count())


func test_wgsl_reaches_the_planet_only_through_gpu_readback():
	var builder = WgslBuilder.new()
	builder.code = "override lift: f32; fn height(dir: vec3f) -> f32 { return lift * dir.y; }"
	var typed: Dictionary[String, float] = {"lift": 0.05}
	builder.parameters = typed
	var planet = planet_of(builder)
	if BakeService.backend == "cpu":
		await get_tree().create_timer(0.5).timeout
		expect_error("needs a GPU adapter")
		check(planet.resident_count() == 0, "it has no other way in")
		return
	await settled(planet)
	check(BakeService.get_adapter().begins_with("gpu"), "the adapter")
	check_ground(planet, 1040.0)
	builder.parameters.lift = -0.05
	await settled(planet)
	check_ground(planet, 960.0)
	builder.code += "\nfn color("
	await get_tree().create_timer(0.5).timeout
	expect_error("line 2")
	check_ground(planet, 960.0)


func test_wgsl_heights_that_are_not_finite_are_counted_once():
	var backend = BakeService.backend
	BakeService.backend = "gpu"
	var builder = WgslBuilder.new()
	builder.code = "fn height(dir: vec3f) -> f32 { return 1.0 / max(dir.x - 2.0, 0.0); }"
	await BakeService.bake_chunks(builder, [request_around(ABOVE, 0.1)]).result()
	expect_warning("256 heights are not finite")
	await settled(planet_of(builder))
	expect_warning("not finite")
	BakeService.backend = backend


func test_noise_follows_its_properties_and_matches_bake_chunks():
	var builder = NoiseBuilder.new()
	builder.sea_level = -1.0
	builder.octaves = 3
	var planet = planet_of(builder, 50.0)
	for planet_seed in [1, 2]:
		builder.seed = planet_seed
		await settled(planet)
		var request = request_around(ABOVE, 0.0001).merged({"handle": 7})
		var baked = (await BakeService.bake_chunks(builder, [request]).result())[0]
		check_ground(planet, 1000.0 * (1.0 + baked.heights[0] * builder.height_scale))
		check(baked.heights[0] > 0.0 and baked.handle == 7 and not "heights" in request, "a copy")
		check(baked.colors.size() == 256 and baked.normals[0].dot(ABOVE) > 0.7, "the arrays")


func test_a_height_map_has_north_at_the_top():
	var builder = HeightMapBuilder.new()
	var planet = planet_of(builder)
	await settled(planet)
	check_ground(planet, 1000.0)
	builder.height_map = panorama(128, func(direction): return Color(direction.y, 0, 0))
	await settled(planet)
	check_ground(planet, 1024.0)
	builder.height_map.fill(Color.RED)
	builder.height_map = builder.height_map
	await settled(planet)
	check_ground(planet, 1030.0)


func test_a_map_in_metres_is_refused_until_it_has_a_scale():
	var builder = HeightMapBuilder.new()
	builder.height_map = panorama(64, func(direction): return Color(4000.0 + direction.y, 0, 0))
	builder.height_map.set_pixel(3, 3, Color(NAN, 0, 0))
	var requests = [request_around(ABOVE, 0.1)]
	check(await BakeService.bake_chunks(builder, requests).result() == null, "no planet")
	expect_error("set height_scale")
	builder.height_scale = 1e-6
	check(await BakeService.bake_chunks(builder, requests).result() != null, "a planet")
	expect_warning("1 voids")


func test_a_height_file_keeps_sixteen_bits_and_follows_its_settings():
	var file = FileAccess.open("user://ground.r16", FileAccess.WRITE)
	for pixel in 32:
		file.store_16(7 if pixel == 12 else 12345)
	file.close()
	var builder = HeightMapBuilder.new()
	builder.height_file = "user://ground.r16"
	builder.has_no_data = true
	builder.no_data = 7
	builder.height_scale = 1.0
	var planet = planet_of(builder)
	await settled(planet)
	check_ground(planet, 1000.0 * (1.0 + 12345.0 / 65535.0))
	expect_warning("1 voids")
	builder.map_radius = 1e6
	await settled(planet)
	check_ground(planet, 1012.345)

	var encoded = Image.create_empty(8, 4, false, Image.FORMAT_RGB8)
	encoded.fill(Color.from_rgba8(140, 10, 0))
	encoded.save_png("user://terrarium.png")
	for case in [["user://gone.tif", "gone.tif"], ["user://terrarium.png", "height_encoding"]]:
		builder.height_file = case[0]
		await get_tree().create_timer(0.5).timeout
		expect_error(case[1])
	builder.height_encoding = "terrarium"
	await settled(planet)
	check_ground(planet, 1003.082)


func test_bake_chunks_keeps_a_dark_colour():
	var builder = HeightMapBuilder.new()
	builder.color_map = Image.create_empty(64, 32, false, Image.FORMAT_RGB8)
	builder.color_map.fill(Color.from_rgba8(2, 5, 20))
	var baked = await BakeService.bake_chunks(builder, [request_around(ABOVE, 0.1)]).result()
	check_color(baked[0].colors[0].linear_to_srgb(), Color.from_rgba8(2, 5, 20), 0.001, "sRGB")


func test_bake_chunks_packs_normals_for_a_scripts_heights():
	var requests = [request_around(Vector3.UP, 0.001), request_around(Vector3.UP, 0.001, 9)]
	for request in requests:
		request.heights = PackedFloat32Array()
		for dir in ChunkBuilder.new().chunk_dirs(request.corners, request.tile_res):
			request.heights.append(dir.x)
	for baked in await BakeService.bake_chunks(null, requests, 0.75).result():
		check(baked.normals[10].distance_to(Vector3(-0.6, 0.8, 0)) < 0.01, baked.normals[10])


func test_bake_chunks_refuses_bad_arguments():
	var good = request_around(ABOVE, 0.1)
	var noise = NoiseBuilder.new()
	var cases = [
		[ChunkBuilder.new(), [good], "NoiseBuilder"],
		[noise, good, "an Array"],
		[noise, [3], "a Dictionary"],
		[noise, [good.merged({"tile_res": 2}, true)], "8 to 1024"],
		[
			noise,
			[good.merged({"corners": PackedVector3Array([ABOVE, ABOVE, ABOVE])}, true)],
			"span"
		],
		[null, [good], "heights"],
		[null, [good.merged({"heights": PackedFloat32Array([1])})], "needs 256"],
	]
	for case in cases:
		check(await BakeService.bake_chunks(case[0], case[1]).result() == null, case[2])
		expect_error(case[2])


func test_the_memory_budget_holds_and_a_wrong_setting_is_one_error():
	var planet = planet_of(null, 40.0)
	planet.memory_budget_mb = 2.0
	for side in [1, -1]:
		planet.viewer.position *= side
		await settled(planet)
		check(planet.resident_count() in range(100, 200), planet.resident_count())
	for tile_res in range(3, 8):
		planet.tile_res = tile_res
		await frames(2)
	expect_error("tile_res is 3")
	planet.tile_res = 8
	planet.chunk_res = 4
	planet.radius = 500.0
	await settled(planet)
	check(absf(planet.ground_radius_at(ABOVE) - 510.0) < 12.0, "it recovers")


func test_a_body_comes_to_rest_on_a_moved_and_turned_planet():
	var builder = NoiseBuilder.new()
	builder.sea_level = -1.0
	builder.octaves = 4
	var planet = planet_of(builder, 40.0)
	planet.transform = Transform3D(Basis(Quaternion(ABOVE, Vector3.UP)), Vector3(30, -1000, 5))
	await settled(planet)
	planet.viewer.position = ABOVE * (planet.ground_radius_at(ABOVE) + 2.0)
	await settled(planet)

	var body = RigidBody3D.new()
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	body.add_child(shape)
	body.position = planet.viewer.global_position
	add_child(body)
	await until(func(): return body.sleeping or body.position.y < -20.0, "it stops")
	var local = planet.to_local(body.position)
	var clearance = local.length() - planet.ground_radius_at(local)
	check(body.sleeping and absf(clearance - 0.5) < 0.15, clearance)
	var ray = PhysicsRayQueryParameters3D.create(body.position + Vector3(3, 5, 0), planet.position)
	check(planet.get_world_3d().direct_space_state.intersect_ray(ray).collider == planet, "a ray")


func test_a_planet_is_freed_or_moved_with_work_pending():
	var planet = planet_of(null)
	planet.tile_res = 512
	await frames(2)
	check(planet.chunks_in_queue() > 0, "it is busy")
	planet.free()
	planet = planet_of(null)
	await frames(2)
	remove_child(planet)
	add_child(planet)
	await settled(planet)


func test_a_freed_viewer_is_forgotten():
	var planet = planet_of(null)
	await frames(2)
	planet.viewer.free()
	await settled(planet)
	check(planet.viewer == null, "it is gone")


func test_the_ground_stays_with_a_paused_planet():
	var planet = planet_of(ChunkBuilder.new(), 5.0)
	await settled(planet)
	planet.process_mode = Node.PROCESS_MODE_DISABLED
	planet.position = ABOVE * -20.0
	for step in 3:
		await get_tree().physics_frame
	var ray = PhysicsRayQueryParameters3D.create(ABOVE * 1010.0, Vector3.ZERO)
	var hit = planet.get_world_3d().direct_space_state.intersect_ray(ray)
	check(absf(hit.position.length() - 980.0) < 0.1, hit)
