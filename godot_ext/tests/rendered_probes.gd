extends "scene_suite.gd"

const ROOM = Vector3(6, 4, 6)
const LABELS = [Color.RED, Color.CYAN, Color.GREEN, Color.MAGENTA, Color.BLUE, Color.YELLOW]
## On the +X wall, and off both of its axes, so that no flip or turn maps it onto itself.
const MARK = Vector3(3, 1, 1.8)


func add_labelled_room():
	var walls = add_room(Vector3.ZERO, ROOM, null)
	for face in 6:
		walls[face].material_override = glowing(LABELS[face] * 0.8)
	add_box(MARK, Vector3(0.02, 1.2, 1.2), glowing(Color.WHITE * 0.8))
	return walls


## The engine filters its own probe over several frames.
func bake_probes(probes):
	for job in probes.map(func(probe): return probe.bake()):
		check(await job.result() != null, job.error)
	await frames(12 * probes.size())


func both_kinds():
	return {"ours": BakedMaterial.new(), "stock": StandardMaterial3D.new()}


func test_a_labelled_room_reads_the_right_way_round_in_a_mirror():
	add_labelled_room()
	var ball = add_ball(Vector3.ZERO, null, 0.1)
	var probe = add_probe(Vector3.ZERO, ROOM, 64)
	probe.rotation.y = PI / 2
	await bake_probes([probe])
	var kinds = both_kinds()
	for kind in kinds:
		ball.material_override = mirror(kinds[kind])
		for face in 6:
			var got = await seen_from(AXES[face] * 0.3, Vector3.ZERO)
			check_color(got, LABELS[face] * 0.8, 0.08, "%s, face %d" % [kind, face])
		var marked = await seen_from(MARK.normalized() * 0.25, Vector3.ZERO, "mirror-" + kind)
		check_color(marked, Color.WHITE * 0.8, 0.08, kind + ", the mark")
		for flip in [Vector3(1, -1, 1), Vector3(1, 1, -1)]:
			var got = await seen_from(MARK.normalized() * flip * 0.3, Vector3.ZERO)
			check_color(got, Color.RED * 0.8, 0.08, kind + ", beside the mark")


func test_a_capture_is_six_faces_in_world_space():
	add_labelled_room()
	environment.tonemap_mode = Environment.TONE_MAPPER_ACES
	environment.glow_enabled = true
	camera.attributes = CameraAttributesPractical.new()
	viewport.find_world_3d().camera_attributes = CameraAttributesPractical.new()
	viewport.find_world_3d().camera_attributes.exposure_multiplier = 3.0
	camera.rotation = Vector3(1, 2, 3)
	var faces = await BakeService.capture(camera, {"size": 32}).result()
	check(faces.size() == 6 and faces[0].get_size() == Vector2i(32, 32), faces)
	var baked = await bake(faces)
	for face in 6:
		check_color(baked.sample_radiance(AXES[face]), LABELS[face] * 0.8, 0.02, face)
	check_color(baked.sample_radiance(MARK), Color.WHITE * 0.8, 0.02, "the mark")
	var moved = await BakeService.capture(camera, {"position": MARK - Vector3.RIGHT}).result()
	check_color(moved[0].get_pixel(64, 64), Color.WHITE * 0.8, 0.02, "from before the mark")


## The place along a line of pixels at which green passes half of its range.
func edge_along(image, from, step):
	var values = range(24).map(func(i): return image.get_pixelv(from + step * i).g)
	var half = (values[0] + values[-1]) / 2.0
	check(absf(values[0] - values[-1]) > 0.3, "there is an edge: %s" % [values])
	return values.filter(func(value): return (value > half) == (values[0] > half)).size()


func test_a_box_projected_floor_puts_a_reflection_where_it_belongs():
	var walls = add_room(Vector3.ZERO, ROOM, glowing(Color.BLACK))
	# Godot removes a stock material's reflections where its ambient light is dark.
	walls[2].material_override = glowing(Color.RED)
	# Its upper left corner is at `corner`.
	add_box(Vector3(1, -1, -3), Vector3(2, 2, 0.002), glowing(Color.GREEN))
	var corner = Vector3(0, 0, -3)
	var probe = add_probe(Vector3.ZERO, ROOM, 128)
	probe.origin_offset = Vector3(1, 0.5, -0.5)
	await bake_probes([probe])
	var mirrored = Vector3(corner.x, -4.0 - corner.y, corner.z)
	camera.look_at_from_position(Vector3(-1, -0.5, 2), Vector3(-1, -0.5, -3))
	camera.fov = 90.0
	var at = camera.unproject_position(mirrored)
	var pixel = Vector2i(at.round())
	var kinds = both_kinds()
	for kind in kinds:
		walls[3].material_override = mirror(kinds[kind])
		await frames(3)
		var image = await shot("floor-" + kind)
		var x = pixel.x - 12 + edge_along(image, pixel + Vector2i(-12, -8), Vector2i.RIGHT)
		var y = pixel.y - 12 + edge_along(image, pixel + Vector2i(8, -12), Vector2i.DOWN)
		check(Vector2(x, y).distance_to(at) <= 2.0, "%s: %s, not %s" % [kind, Vector2(x, y), at])


func test_a_dark_room_beside_a_lit_one_stays_dark():
	show_sky("vec3(1.0)")
	var lit_at = Vector3(3.1, 0, 0)
	add_room(lit_at, ROOM, glowing(Color.WHITE * 0.8))
	add_room(-lit_at, ROOM, matte())
	var probes = [add_probe(lit_at, ROOM), add_probe(-lit_at, ROOM, 16)]
	for probe in probes:
		probe.interior = true
	await bake_probes(probes)
	var kinds = both_kinds()
	for kind in kinds:
		var ball = add_ball(Vector3.ZERO, kinds[kind])
		var light = []
		for x in [0.4, -0.4]:
			ball.position.x = x
			light.append((await seen_from(ball.position + Vector3.UP, ball.position)).g)
		check(absf(light[0] - 0.8) < 0.06 and light[1] < 0.02 * light[0], "%s: %s" % [kind, light])
		ball.free()


func test_our_filter_is_used_though_the_engine_has_a_probe_there():
	var probe = add_probe(Vector3.ZERO, ROOM)
	probe.box_projection = false
	probe.environment = await bake(panorama(64, func(d): return Color.WHITE * maxf(d.x, 0.0) ** 8))
	var lighting = add_lighting(probe.environment)
	for roughness in [0.3, 0.7]:
		var material = mirror(matte())
		material.roughness = roughness
		var ball = add_ball(Vector3.ZERO, material, 0.25, lighting)
		var shown = []
		for is_on in [false, true]:
			probe.visible = is_on
			lighting.energy = 0.0 if is_on else 1.0
			await frames(12)
			shown.append(await seen_from(Vector3(0.8, 0.4, 0.2), Vector3.ZERO))
		check_color(shown[1], shown[0], 0.01, "at roughness %s" % roughness)
		ball.free()


func test_neighbours_blend_and_the_sky_takes_over_outside():
	var left = add_probe(Vector3(-2, 0, 0), ROOM)
	var right = add_probe(Vector3(2, 0, 0), ROOM)
	left.environment = await uniform(Color.RED)
	right.environment = await uniform(Color.BLUE * 1e6)
	right.energy = 1e-6
	right.fade_distance = 2.0
	var material = BakedMaterial.new()
	material.environment = await uniform(Color.GREEN)
	add_box(Vector3.ZERO, Vector3(20, 0.1, 1), material)
	var expected = {
		-6.0: Color.GREEN,
		-1.5: Color.RED,
		-0.5: Color(2 / 3.0, 0, 1 / 3.0),
		0.0: Color(0.5, 0, 0.5),
		1.5: Color.BLUE,
		6.0: Color(0, 0.5, 0.5),
	}
	for x in expected:
		check_color(await seen_from(Vector3(x, 0.3, 0), Vector3(x, 0, 0)), expected[x], 0.05, x)


func test_the_nearest_of_many_probes_are_the_ones_in_use():
	var colors = [await uniform(Color.RED), await uniform(Color.GREEN), await uniform(Color.BLUE)]
	for index in 50:
		add_probe(Vector3(index, 0, 0), Vector3.ONE).environment = colors[index % 3]
	add_box(Vector3(25, 0, 0), Vector3(52, 0.1, 0.5), BakedMaterial.new())
	for index in [0, 49, 20]:
		var got = await seen_from(Vector3(index, 0.3, 0), Vector3(index, 0, 0))
		check_color(got, colors[index % 3].sample_irradiance(Vector3.UP), 0.05, index)


func test_a_saved_probe_lights_the_first_frame_and_a_rebake_does_not_feed_on_it():
	var walls = add_room(Vector3.ZERO, ROOM, BakedMaterial.new())
	walls[2].material_override = glowing(Color.WHITE)
	var probe = add_probe(Vector3.ZERO, ROOM)
	await bake_probes([probe])
	var first = probe.environment
	await bake_probes([probe])
	check(probe.environment != first and probe.environment.data == first.data, "the same again")

	var loaded = saved_and_loaded(probe)
	check(loaded.get_child_count(true) == 0, "its helpers are not saved")
	probe.free()
	walls[2].material_override = glowing(Color.BLACK)
	await frames(2)
	level.add_child(loaded)
	camera.look_at_from_position(Vector3.ZERO, Vector3.DOWN, Vector3.BACK)
	var expected = first.sample_irradiance(Vector3.UP)
	check_color((await shot()).get_pixelv(CENTER), expected, 0.05, "the floor")


func test_a_probe_waits_for_a_volume_and_shows_its_light():
	var walls = add_room(Vector3.ZERO, ROOM, BakedMaterial.new())
	walls[2].material_override = glowing(Color.WHITE)
	var volume = add_volume(ROOM, 3.0)
	volume.bake()
	var baked = await add_probe(Vector3.ZERO, ROOM).bake().result()
	var expected = volume.sample_irradiance(Vector3(0, -2, 0), Vector3.UP)
	check(expected.g > 0.2, expected)
	check_color(baked.sample_radiance(Vector3.DOWN), expected, 0.06, "the floor")


## Mobile and Compatibility give a mesh its lights once a frame, however many views there are.
func test_each_face_of_a_capture_has_each_lamp_once():
	add_box(Vector3(0, -1, 0), Vector3(30, 0.1, 30), matte())
	var places = [Vector3(6, 0, 0), Vector3(-6, 0, 0), Vector3(0, 0, 6), Vector3(0, 0, -6)]
	for index in 4:
		var lamp = OmniLight3D.new()
		lamp.position = places[index]
		lamp.omni_range = 2.0
		lamp.light_color = LABELS[index]
		level.add_child(lamp)
	var expected = []
	camera.fov = 5.0
	for place in places:
		expected.append(await seen_from(Vector3.ZERO, place + Vector3.DOWN * 0.95))
	var job = BakeService.capture(camera, {"size": 512})
	while not job.is_finished():
		check_color((await shot()).get_pixelv(CENTER), expected[-1], 0.01, "the player's view")
	var baked = await bake(await job.result(), {"size": 512, "mips": 1})
	for index in 4:
		var got = baked.sample_radiance(places[index] + Vector3.DOWN * 0.95)
		check_color(got, expected[index], 0.1, index)
