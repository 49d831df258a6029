extends "planet_suite.gd"


func test_a_builder_on_the_worker_thread_pool():
	var planet = planet_of(Builders.Pooled.new())
	await settled(planet)
	check_ground(planet, 1040.0)
	check_ground(planet, 950.0 + 50.0 * (1.0 - ABOVE.y), -ABOVE * 7.0)
	for task in planet.builder.tasks:
		WorkerThreadPool.wait_for_group_task_completion(task)


func test_a_synchronous_builder_and_an_empty_one():
	var planets = [planet_of(Builders.Synchronous.new()), planet_of(ChunkBuilder.new())]
	for planet in planets:
		await settled(planet)
	check_ground(planets[0], 1016.0)
	check_ground(planets[1], 1000.0)


func test_the_base_leaves_a_scripts_names_free():
	for member in ["height_scale", "height", "color", "normal"]:
		check(not member in ChunkBuilder.new(), member)


func test_requests_wait_for_the_base_and_have_the_documented_shape():
	var builder = Builders.Manual.new()
	builder.is_ready = false
	var planet = planet_of(builder)
	planet.collision_distance = 0.0
	await frames(5)
	check(builder.requests.is_empty(), "held")
	builder.is_ready = true
	await frames(5)
	var request = builder.requests[0]
	check(request.keys() == ["handle", "corners", "tile_res", "depth"], request.keys())
	check(is_equal_approx(request.corners[2].length(), 1000.0) and request.depth == 0, request)
	check(builder.requests.size() == 20 and planet.chunks_in_queue() == 20, "unanswered ones count")


func test_a_resubmission_refines_a_resident_chunk():
	var builder = Builders.Prompt.new()
	var planet = planet_of(builder)
	await settled(planet)
	check_ground(planet, 1010.0)
	var asked = builder.requests.size()
	for request in builder.requests:
		builder.answer(request, 0.5)
		builder.answer(request, 0.005)
	await until(func(): return planet.ground_radius_at(ABOVE) < 1006.0, "it is refined")
	await settled(planet)
	check_ground(planet, 1005.0)
	check(builder.requests.size() == asked, "nothing was asked again")


func test_two_planets_share_one_builder():
	var builder = Builders.Prompt.new()
	var planets = [planet_of(builder), planet_of(builder)]
	planets[1].radius = 500.0
	planets[1].tile_res = 9
	for planet in planets:
		await settled(planet)
		check_ground(planet, planet.radius * 1.01)


func test_an_edit_drops_the_answers_in_flight():
	var builder = Builders.Manual.new()
	var planet = planet_of(builder)
	planet.max_depth = 0
	await frames(3)
	var stale = builder.requests.duplicate()
	builder.requests.clear()
	builder.lift = 0.02
	await frames(3)
	for request in builder.requests:
		check(builder.answer(request, 0.02) == OK, "a new answer")
	for request in stale:
		check(builder.answer(request, 0.01) == ERR_DOES_NOT_EXIST, "a late answer")
	await settled(planet)
	check_ground(planet, 1020.0)
	builder.requests.clear()
	builder.emit_changed()
	await frames(3)
	check(builder.requests.size() == 20, "`changed` is an edit too")


func test_a_region_is_baked_again_and_the_script_may_call_the_planet():
	var builder = Builders.Prompt.new()
	var planet = planet_of(builder)
	var seen = []
	builder.on_request = func(): seen.append(planet.chunks_in_queue())
	await settled(planet)
	var asked = builder.requests.size()
	planet.rebake_region(ABOVE, 5.0)
	await planet.ground_ready
	check(builder.requests.size() - asked in range(1, asked / 4), builder.requests.size())
	check(seen.min() > 0, seen)

	builder.on_request = func(): remove_child(planet)
	planet.rebake_region(ABOVE, 5.0)
	await frames(3)
	check(planet.resident_count() == 0, "it may even take the planet out of the tree")
	builder.on_request = func(): pass
	planet.free()


func test_wrong_lengths_are_one_error():
	var builder = Builders.Manual.new()
	var planet = planet_of(builder)
	await frames(3)
	for request in builder.requests:
		var result = builder.submit_chunk(request.handle, [0.0], [Color.RED])
		check(result == ERR_INVALID_DATA, "it is refused")
		await frames(1)
	expect_error("heights has 1 entries where tile_res needs 256")
	for i in 3:
		builder.submit_chunk(-5, [], [])
	expect_error("-5")
	for i in 3:
		check(builder.chunk_dirs([], 16).is_empty(), "no directions")
	expect_error("corners")
	check(planet.resident_count() == 0, "nothing was taken")


func test_a_faulty_synchronous_builder_is_one_error():
	var short = Builders.Synchronous.new()
	short.missing = 1
	for case in [
		[short, "255 entries"],
		[Builders.WrongType.new(), "color()"],
		[Builders.NeverReady.new(), "_base_ready"],
		[Sky.new(), "a Sky"]
	]:
		planet_of(case[0])
		await frames(20)
		expect_error(case[1])


func test_a_builder_that_never_answers_is_one_error_and_is_asked_less_and_less():
	var builder = Builders.Manual.new()
	var planet = planet_of(builder)
	planet.request_timeout = 0.05
	await until(func(): return builder.requests.size() >= 80, "it is asked again")
	await frames(5)
	expect_error("no answer")
	check(
		builder.requests.size() <= 100 and planet.chunks_in_queue() == 20, builder.requests.size()
	)
	check_ground(planet, 1000.0)


func test_requests_suit_a_typed_script_and_a_listed_resource_is_watched():
	var builder = Builders.Typed.new()
	planet_of(builder).collision_distance = 0.0
	await frames(3)
	builder.layers[0].emit_changed()
	await frames(3)
	check(builder.asked == 40, builder.asked)


func test_a_script_may_free_the_planet():
	var builder = Builders.Manual.new()
	var planet = planet_of(builder)
	planet.collision_distance = 0.0
	var id = planet.get_instance_id()
	builder.on_request = func(): instance_from_id(id).free()
	await frames(3)
	check(builder.requests.size() == 20 and not is_instance_valid(planet), "it is gone")
