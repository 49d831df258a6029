extends "planet_suite.gd"
## A planet as a game uses it. These run once in each physics engine.

const MOON = 1737400.0
const EARTH = 6371000.0


class Waves:
	extends ChunkBuilder
	var height_scale = 1.0 / EARTH

	static func metres(x):
		return 2.0 * sin(x * EARTH / 8.0)

	func precise_height(dirs):
		var heights = PackedFloat32Array()
		for index in range(0, dirs.size(), 3):
			heights.append(metres(dirs[index]))
		return heights


class LateWaves:
	extends ChunkBuilder
	var height_scale = 1.0 / EARTH
	var waves = Waves.new()

	func _bake_requested(requests):
		for request in requests:
			var heights = waves.precise_height(precise_dirs(request.handle, request.tile_res))
			var colors = PackedColorArray()
			colors.resize(heights.size())
			colors.fill(Color.GREEN)
			submit_chunk(request.handle, heights, colors)


func hills(height_scale = 0.004):
	var noise = NoiseBuilder.new()
	noise.sea_level = -1.0
	noise.height_scale = height_scale
	return noise


## A turned planet whose ground is at the world's origin, with +Y up there.
func landed(builder, radius):
	var planet = planet_of(builder)
	planet.radius = radius
	planet.screen_error = 0.2
	planet.viewer.reparent(self)
	planet.viewer.position = Vector3.UP
	planet.basis = Basis(Quaternion(ABOVE, Vector3.UP))
	await frames(1)
	for again in 2:
		var top = Vector3.UP * (10.0 if again else 2.0 * radius)
		planet.move_origin(planet.intersect_ray(top, planet.position).position, [])
		await settled(planet)
	return planet


func leave(planet):
	planet.viewer.free()
	planet.free()


func physics_ray(from, to):
	var query = PhysicsRayQueryParameters3D.create(from, to)
	return get_viewport().world_3d.direct_space_state.intersect_ray(query)


func physics_frames(count):
	for i in count:
		await get_tree().physics_frame


func with_shape(body, shape):
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = shape
	add_child(body)
	return body


func test_a_smooth_planet_has_no_step_and_no_ray_passes_through_any():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for radius in [1000.0, MOON, EARTH]:
		for is_smooth in [true, false]:
			var builder = HeightMapBuilder.new() if is_smooth else hills(0.035)
			var planet = await landed(builder, radius)
			await physics_frames(2)
			var misses = 0
			var worst = 0.0
			for ray in 10000:
				var flat = Vector2(random.randf_range(-20, 20), random.randf_range(-20, 20))
				var spot = Vector3(flat.x, 0, flat.y)
				var hit = physics_ray(spot + Vector3(1, 90, 2), spot - Vector3(1, 90, 2))
				misses += int(hit.is_empty())
				if hit and is_smooth:
					var p = planet.to_planet(hit.position)
					worst = maxf(worst, absf(sqrt(p[0] ** 2 + p[1] ** 2 + p[2] ** 2) - radius))
			check(misses == 0 and worst < 0.0025, "%d, %f m at %d" % [misses, worst, radius])
			leave(planet)


func test_a_character_walks_500_metres_through_moves_of_the_origin():
	for radius in [1000.0, MOON, EARTH]:
		var planet = await landed(hills(), radius)
		var walker = with_shape(CharacterBody3D.new(), CapsuleShape3D.new())
		walker.position = Vector3.UP * 1.1
		planet.add_anchor(walker, 12.0)
		planet.collision_distance = 0.0
		var walked = 0.0
		var faults = {"stuck": 0, "not solid": 0}
		for tick in 3000:
			await physics_frames(1)
			var up = (walker.position - planet.position).normalized()
			var ahead = Vector3.BACK.cross(up).normalized()
			var before = walker.position
			walker.basis = Basis.looking_at(ahead, up)
			walker.up_direction = up
			walker.velocity = ahead * 12.0 - up * 2.0
			walker.move_and_slide()
			var step = (walker.position - before).dot(ahead)
			walked += step
			faults["stuck"] += int(step < 0.1)
			faults["not solid"] += int(not planet.is_solid_at(walker.position))
			if walker.position.length() > 100.0:
				planet.move_origin(walker.position, [walker, planet.viewer])
				check(
					physics_ray(-up * 0.95, -up * 2.0) or physics_ray(ahead, ahead - up * 2.0),
					"kept"
				)
			# A real frame leaves the workers time that these rushed ones do not.
			OS.delay_usec(300)
		var hit = planet.intersect_ray(walker.position, planet.position)
		check(walked > 500.0 and faults.values() == [0, 0], [radius, walked, faults])
		check(hit and absf(hit.position.distance_to(walker.position) - 1.0) < 0.1, hit)
		walker.free()
		leave(planet)


func test_moving_the_origin_bakes_nothing_and_loses_no_digit():
	var planet = await landed(hills(), EARTH)
	var marker = planet.to_planet(Vector3(1, 2, 3))
	var received = planet.received_count()
	for again in 100:
		planet.move_origin(Vector3(0.13, 0.07, -0.11), [planet.viewer])
	await settled(planet)
	check(planet.from_planet(marker).distance_to(Vector3(-12, -5, 14)) < 1e-4, "the marker")
	check(planet.received_count() == received, "it baked again")

	var scene = PackedScene.new()
	planet.viewer = null
	scene.pack(planet)
	ResourceSaver.save(scene, "user://planet.tscn")
	var loaded = load("user://planet.tscn").instantiate()
	add_child(loaded)
	check(loaded.from_planet(marker).distance_to(Vector3(-12, -5, 14)) < 1e-4, "saved and loaded")


func test_a_change_counts_at_once_and_is_followed_by_ground_ready():
	var planet = planet_of(HeightMapBuilder.new())
	planet.edits = TerrainEdits.new()
	var signals = []
	planet.ground_ready.connect(func(): signals.append(true))
	await settled(planet)
	for change in [
		func(): planet.edits.dig(-ABOVE, 0.01, 1.0),
		func(): planet.scatter = [ScatterLayer.new()],
		func(): planet.radius = 900.0,
	]:
		signals.clear()
		change.call()
		check(planet.ground_radius_at(ABOVE) == planet.radius, "the radius")
		check(not planet.is_ground_ready(), "not yet")
		await until(func(): return not signals.is_empty(), "the signal")


func test_scattered_things_are_solid_for_an_anchor_that_comes_straight_down():
	var planet = await landed(HeightMapBuilder.new(), MOON)
	var rocks = ScatterLayer.new()
	rocks.density = 0.05
	rocks.shape = CylinderShape3D.new()
	planet.scatter = [rocks]
	for height in [90.0, 31.0, 1.0]:
		planet.viewer.position = Vector3.UP * height
		await frames(1)
		await settled(planet)
	await physics_frames(2)
	var foot = planet.get_scattered(0, Vector3.ZERO, 25.0)[0].origin
	check(physics_ray(foot + Vector3.UP * 9.0, foot - Vector3.UP).position.y > 0.7, foot)


func test_a_sleeping_body_falls_into_a_new_crater():
	var planet = await landed(HeightMapBuilder.new(), MOON)
	var body = with_shape(RigidBody3D.new(), BoxShape3D.new())
	body.position = Vector3.UP * 0.6
	await until(func(): return body.sleeping, "it sleeps")
	planet.edits = TerrainEdits.new()
	planet.edits.dig(planet.to_planet(body.position), 6.0, 2.0, 0.5)
	await settled(planet)
	await physics_frames(120)
	check(absf(body.position.y + 1.5) < 0.1, body.position)


func test_twenty_anchored_bodies_come_to_rest_all_over_a_planet_with_no_viewer():
	var planet = BakedPlanet.new()
	planet.builder = hills()
	planet.collision_distance = 8.0
	add_child(planet)
	var bodies = []
	for index in 20:
		var up = Vector3.UP.rotated(Vector3.RIGHT, acos(0.95 - 0.1 * index))
		up = up.rotated(Vector3.UP, 2.4 * index)
		var body = with_shape(RigidBody3D.new(), BoxShape3D.new())
		body.position = up * (planet.ground_radius_at(up) + 5.0)
		body.gravity_scale = 0.0
		planet.add_anchor(body)
		check(not planet.is_solid_at(body.position), "not yet")
		bodies.append(body)
	for body in bodies:
		await until(func(): return planet.is_solid_at(body.position), "solid")
		body.constant_force = -9.8 * body.position.normalized()
		body.sleeping = false
	await physics_frames(500)
	for body in bodies:
		var clearance = body.position.length() - planet.ground_radius_at(body.position)
		check(absf(clearance - 0.5) < 0.1 and body.linear_velocity.length() < 0.1, clearance)


func test_the_collision_distance_is_honoured_or_the_node_says_why_not():
	var planet = await landed(hills(), MOON)
	planet.collision_distance = 500.0
	await settled(planet)
	await physics_frames(2)
	var far = Vector3(340, 0, -340)
	check(
		planet.is_solid_at(far) and physics_ray(far + Vector3.UP * 400, far - Vector3.UP * 400),
		"far"
	)
	check(not planet.is_solid_at(far * 2.0), "beyond")
	planet.memory_budget_mb = 8.0
	planet.collision_distance = 1e6
	await frames(1)
	await settled(planet)
	expect_warning("memory_budget_mb has room")


func test_picks_and_queries_agree_with_every_kind_of_builder_and_with_the_collision():
	for builder in [Waves.new(), LateWaves.new(), hills()]:
		var planet = await landed(builder, EARTH)
		await physics_frames(2)
		var dirs = PackedFloat64Array()
		var picked = []
		for index in 40:
			var from = Vector3(index - 20.0, 30.0, 7.0)
			var pick = planet.intersect_ray(from, from * Vector3(0.5, -1, 1))
			var solid = physics_ray(from, from * Vector3(0.5, -1, 1))
			check(pick.position.distance_to(solid.position) < 0.03, [pick, solid])
			check(pick.normal.dot(solid.normal) > 0.99 and pick.collider == planet, [pick, solid])
			dirs.append_array(pick.point)
			picked.append(planet.ground_radius_at(pick.point) - EARTH)
		dirs.append_array([-0.6, 0.0, -0.8])
		var found = await planet.query_ground(dirs).result()
		for index in 40:
			check(absf(found.heights[index] - picked[index]) < 0.01, found.heights[index])
		if builder is ChunkBuilder:
			check(absf(found.heights[40] - Waves.metres(-0.6)) < 0.01, "the far side")
			check(found.colors[40].g == 1.0 and found.normals[40].z < -0.6, found.normals[40])
		check(planet.intersect_ray(Vector3.UP * 9.0, Vector3.UP * 1e7).is_empty(), "the sky")
		leave(planet)


func test_an_edit_changes_the_collision_of_any_builder_and_is_saved():
	for builder in [hills(), Waves.new(), LateWaves.new()]:
		var planet = await landed(builder, EARTH)
		await physics_frames(2)
		var before = physics_ray(Vector3.UP * 5.0, Vector3.DOWN * 5.0).position.y
		var received = planet.received_count()
		planet.edits = TerrainEdits.new()
		planet.edits.dig(planet.to_planet(Vector3.ZERO), 3.0, 2.0, 0.5)
		planet.edits.paint(planet.to_planet(Vector3.ZERO), 3.0, Color.RED)
		check(not planet.is_ground_ready() and planet.is_solid_at(Vector3.ZERO), "meanwhile")
		await settled(planet)
		await physics_frames(2)
		var after = physics_ray(Vector3.UP * 5.0, Vector3.DOWN * 5.0).position.y
		check(absf(before - after - 2.0) < 0.01, [before, after])
		check(planet.received_count() - received < 50, planet.received_count() - received)
		var found = await planet.query_ground(planet.to_planet(Vector3.ZERO)).result()
		check(found.colors[0] == Color.RED, found)

		for path in ["user://edits.tres", "user://edits.res"]:
			ResourceSaver.save(planet.edits, path)
			var loaded = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
			check(loaded.data == planet.edits.data and loaded.get_count() == 2, path)
		planet.edits.undo()
		planet.edits.undo()
		await settled(planet)
		check(absf(planet.intersect_ray(Vector3.UP, Vector3.DOWN).position.y) < 0.02, "undone")
		leave(planet)


func test_scattered_things_are_solid_stay_put_and_follow_edits():
	for builder in [hills(), Waves.new(), LateWaves.new()]:
		var planet = await landed(builder, EARTH)
		var rocks = ScatterLayer.new()
		rocks.density = 0.05
		rocks.distance = 40.0
		rocks.min_scale = 1.0
		rocks.max_scale = 1.0
		rocks.shape = CylinderShape3D.new()
		rocks.shape_offset = Vector3.UP
		planet.scatter = [rocks]
		await settled(planet)
		await physics_frames(2)
		var before = planet.get_scattered(0, Vector3.ZERO, 20.0)
		check(before.size() in range(40, 90), before.size())
		var foot = before[0].origin
		var top = physics_ray(foot + Vector3.UP * 9.0, foot).position
		check(absf(top.y - foot.y - 2.0) < 0.2, [top, foot])

		planet.viewer.position = Vector3(9, 5, 0)
		planet.screen_error = 0.1
		await settled(planet)
		check(before.all(func(it): return it in planet.get_scattered(0, Vector3.ZERO, 20.0)), "put")
		planet.edits = TerrainEdits.new()
		planet.edits.raise(planet.to_planet(foot), 4.0, 1.5, 0.8)
		await settled(planet)
		check(planet.get_scattered(0, foot + Vector3.UP * 1.5, 0.05).size() == 1, "it rose")
		leave(planet)


func test_signals_tell_which_chunks_are_drawn():
	var planet = planet_of(null, 2000.0)
	var drawn = {}
	planet.chunk_appeared.connect(func(id, depth, _corners): drawn[id] = 0.25 ** depth)
	planet.chunk_disappeared.connect(func(id): check(drawn.erase(id), "it had appeared"))
	var other = Node3D.new()
	add_child(other)
	other.position = ABOVE * -1040.0
	var counts = []
	for change in [planet.remove_viewer, planet.add_viewer, planet.remove_viewer]:
		change.call(other)
		await settled(planet)
		check(drawn.values().reduce(func(a, b): return a + b) == 20.0, "the whole globe, once")
		counts.append(drawn.size())
	check(counts[0] == counts[2] and counts[1] > counts[0] + 50, counts)


func test_a_bad_argument_is_one_error_that_names_it():
	var planet = planet_of(null)
	var edits = TerrainEdits.new()
	var layer = ScatterLayer.new()
	layer.density = 50.0
	var cases = {
		"node is null": func(): planet.add_anchor(null),
		"to is": func(): planet.intersect_ray(Vector3.ZERO, Vector3.INF),
		"dirs is 3": func(): planet.query_ground(3),
		"a direction is": func(): planet.query_ground([Vector3.ZERO]),
		"one of nodes": func(): planet.move_origin(Vector3.ONE, [5]),
		"layer is 2": func(): planet.get_scattered(2, Vector3.ZERO, 1.0),
		"radius is -1": func(): edits.dig(ABOVE, -1.0, 1.0),
		"at is": func(): edits.raise("here", 1.0, 1.0),
		"3 numbers": func(): edits.data = PackedFloat64Array([1, 2, 3]).to_byte_array(),
		"density": func(): planet.scatter = [layer, null],
	}
	for words in cases:
		cases[words].call()
		await frames(3)
		expect_error(words)
	check(edits.get_count() == 0 and planet.position == Vector3.ZERO, "nothing changed")
