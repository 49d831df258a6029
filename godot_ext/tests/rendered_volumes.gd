extends "scene_suite.gd"

const ROOM = Vector3(4, 4, 4)
## The form factor of a cube's face from its centre.
const FACING_WALL = 0.554


func black():
	return glowing(Color.BLACK)


func add_glowing_room(parent = level):
	var walls = add_room(Vector3.ZERO, ROOM, black(), parent)
	walls[0].material_override = glowing(Color.WHITE)
	return walls


## The light on the side of a ball at the origin that faces `side`.
func on_ball(side, title = ""):
	return await seen_from(side, Vector3.ZERO, title)


func test_a_stock_sphere_shows_the_form_factor_of_a_glowing_wall():
	# None of the sky may get in.
	show_sky("vec3(5.0)")
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	add_glowing_room()
	add_ball(Vector3.ZERO, matte())
	var volume = add_volume(ROOM, 2.0, 2)
	var job = volume.bake()
	var progress = []
	while not job.is_finished():
		progress.append(job.progress)
		await frames(1)
	check(await job.result() == volume.data and volume.data != null, job.error)
	check(progress.size() > 20 and progress[0] < 0.1 and progress[-1] > 0.9, progress)
	var wall = await seen_from(Vector3(1, 0, 0), Vector3(2, 0, 0))
	check_color(wall, Color.WHITE, 0.01, "the wall")
	check_color(await on_ball(Vector3.RIGHT, "glowing-wall"), wall * FACING_WALL, 0.05, "facing")
	check((await on_ball(Vector3.LEFT)).g < 0.02, "facing away")


func test_our_materials_get_each_pixels_light_once():
	add_glowing_room()
	var lighting = add_lighting()
	var volume = add_volume(ROOM, 1.0)
	await volume.bake().result()
	var custom = ShaderMaterial.new()
	custom.shader = load("res://addons/ovenbird/shaders/baked_surface.gdshader")
	for case in [[matte(), lighting], [BakedMaterial.new(), level], [custom, level]]:
		var beam = add_box(Vector3(0, -0.5, 0), Vector3(3.6, 0.2, 0.2), case[0], case[1])
		beam.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
		var shown = []
		for x in [-1.5, 1.2]:
			var point = Vector3(x, -0.4, 0)
			shown.append(await seen_from(point + Vector3.UP, point))
			check_color(shown[-1], volume.sample_irradiance(point, Vector3.UP), 0.06, case[0])
		check(shown[1].g > 2.0 * shown[0].g, "it is brighter near the wall: %s" % [shown])
		beam.free()


func test_a_dark_room_beside_a_lit_one_stays_dark():
	show_sky("vec3(1.0)")
	var lighting = add_lighting()
	var grey = matte(Color(0.7, 0.7, 0.7))
	var lit_at = Vector3(2.1, 0, 0)
	add_room(lit_at, ROOM, grey, lighting)[2].material_override = glowing(Color.WHITE)
	add_room(-lit_at, ROOM, grey, lighting)
	# Its middle probes are inside the wall between the rooms, and its outer ones are outdoors.
	await add_volume(Vector3(12, 6, 6), 2.0, 2).bake().result()

	var ball = add_ball(Vector3(3.8, 0, 0), matte())
	var light = {}
	for side in [1.0, -1.0]:
		var eye = Vector3(side * 2.0, 1, 1)
		light[side] = []
		for x in [0.15, 0.5, 2.0, 4.05]:
			light[side].append((await seen_from(eye, Vector3(side * x, -2, 0))).g)
		light[side].append((await seen_from(eye, Vector3(side * 0.1, 0, 0), "room%d" % side)).g)
		for x in [0.4, 2.0, 3.8]:
			ball.position = Vector3(side * x, 0, 0)
			light[side].append((await seen_from(ball.position + Vector3.UP, ball.position)).g)
	for place in light[1.0].size():
		check(light[-1.0][place] < 0.02 * light[1.0][place], light)
	var on_floor = light[1.0].slice(0, 4)
	check(on_floor.min() > 0.6 * on_floor.max(), "no darkness leaks from the walls: %s" % [light])


func test_bounces_add_the_terms_of_the_series_with_stock_walls():
	var wall = glowing(Color(0.25, 0.25, 0.25))
	wall.albedo_color = Color(0.5, 0.5, 0.5).linear_to_srgb()
	add_room(Vector3.ZERO, ROOM, wall)
	var volume = add_volume(ROOM, 4.0)
	# Compatibility cannot draw a surface without its glow, which is then taken for its colour.
	var albedo = 0.75 if renderer == "gl_compatibility" else 0.5
	for bounces in [0, 1, 4]:
		volume.bounces = bounces
		await volume.bake().result()
		var got = volume.sample_irradiance(Vector3.ZERO, Vector3.UP)
		var series = (1.0 - albedo ** (bounces + 1)) / (1.0 - albedo)
		check_color(got, Color.WHITE * 0.25 * series, 0.04, "%d bounces" % bounces)


func test_what_moves_is_left_out_of_the_capture_but_stays_on_screen():
	add_room(Vector3.ZERO, ROOM, black())
	var ball = add_ball(Vector3.ZERO, glowing(Color.RED), 0.5)
	ball.layers = 0b10
	camera.cull_mask = 0b11
	var torch = OmniLight3D.new()
	torch.light_bake_mode = Light3D.BAKE_DISABLED
	level.add_child(torch)
	add_box(Vector3(0, -1.9, 0), Vector3(4, 0.1, 4), matte())
	var volume = add_volume(ROOM)
	var job = volume.bake()
	check_color(await on_ball(Vector3.BACK), Color.RED, 0.02, "during the capture")
	var late = add_ball(Vector3(0, 1, 0), glowing(Color.GREEN), 0.4)
	check_color(await seen_from(Vector3(0, 1, 1), late.position), Color.GREEN, 0.02, "one added")
	camera.cull_mask = 0b01
	check((await on_ball(Vector3.BACK)).r < 0.01, "a camera without its layer")
	check(not job.is_finished(), "all that was during the capture")
	await job.result()
	for normal in AXES:
		var got = volume.sample_irradiance(-normal, normal)
		check(got.r + got.g < 0.001, "%s at %s" % [got, normal])
	camera.cull_mask = 0b10
	check_color(await on_ball(Vector3.BACK), Color.RED, 0.02, "afterwards")
	check(ball.layers == 0b10 and camera.cull_mask == 0b10, "the nodes were not changed")


func test_a_region_is_baked_again_and_fades_in():
	var far = Vector3(6, 0, 0)
	var walls = [-far, far].map(func(at): return add_room(at, ROOM, glowing(Color.RED)))
	var ball = add_ball(far, BakedMaterial.new())
	var volume = add_volume(Vector3(16, 4, 4), 4.0)
	volume.bake_region(AABB())
	await frames(2)
	expect_error("call bake() first")
	await volume.bake().result()
	for wall in walls[0] + walls[1]:
		wall.material_override = glowing(Color.BLUE)
	volume.fade_time = 1e6
	await volume.bake_region(AABB(far - ROOM / 2.0, ROOM)).result()
	check_color(volume.sample_irradiance(far, Vector3.UP), Color.BLUE, 0.02, "in the region")
	check_color(volume.sample_irradiance(-far, Vector3.UP), Color.RED, 0.02, "outside it")
	check_color(await seen_from(far + Vector3.UP, ball.position), Color.RED, 0.05, "not yet")
	volume.fade_time = 0.0
	check_color(await seen_from(far + Vector3.UP, ball.position), Color.BLUE, 0.05, "faded in")


func test_a_saved_room_has_its_light_at_once_wherever_it_is_put():
	var room = Node3D.new()
	room.rotation.y = 0.4
	level.add_child(room)
	add_glowing_room(room)
	await add_volume(ROOM, 2.0, 0, room).bake().result()
	var loaded = saved_and_loaded(room)
	room.free()
	loaded.transform = Transform3D(Basis.from_euler(Vector3(0.5, 1.9, -0.3)), Vector3(30, 5, -9))
	level.add_child(loaded)
	var side = loaded.basis.x
	camera.look_at_from_position(loaded.position + side, loaded.position)
	var ball = add_ball(loaded.position, matte(), 0.1)
	check_color((await shot()).get_pixelv(CENTER), Color.WHITE * FACING_WALL, 0.05, "stock")
	ball.material_override = BakedMaterial.new()
	var expected = loaded.get_child(-1).sample_irradiance(ball.position + side * 0.1, side)
	check_color(await seen_from(camera.position, ball.position), expected, 0.05, "ours")


func test_a_mesh_that_only_touches_the_box_keeps_the_skys_light():
	environment.background_color = Color.WHITE
	await add_volume(Vector3.ONE).bake().result()
	var ball = add_ball(Vector3(0.9, 0, 0), matte(), 0.5)
	check((await seen_from(Vector3(3, 0, 0), ball.position)).g > 0.9, "it is not black")


func test_a_panoramas_small_sun_gives_its_own_light_and_no_more():
	var image = Image.create_empty(1024, 512, false, Image.FORMAT_RGBF)
	image.fill(Color(0.1, 0.1, 0.1))
	image.fill_rect(Rect2i(300, 140, 2, 2), Color(20000, 20000, 20000))
	show_sky("vec3(0.0)")
	environment.sky.sky_material = PanoramaSkyMaterial.new()
	environment.sky.sky_material.panorama = ImageTexture.create_from_image(image)
	var volume = add_volume(Vector3.ONE)
	await volume.bake().result()
	var expected = (await bake(image)).sample_irradiance(Vector3.UP)
	check_color(volume.sample_irradiance(Vector3.ZERO, Vector3.UP), expected, 0.08, "from above")


func test_bakes_end_cleanly_when_cancelled_or_freed():
	add_glowing_room()
	var volume = add_volume(ROOM, 0.5)
	var probe = add_probe(Vector3.ZERO, ROOM)
	var replaced = volume.bake()
	var cancelled = volume.bake()
	await until(func(): return cancelled.progress > 0.0, "progress")
	cancelled.cancel()
	await frames(1)
	var jobs = [replaced, cancelled, volume.bake(), probe.bake()]
	await frames(4)
	check(volume.data == null and probe.environment == null, "nothing was stored")
	volume.free()
	probe.free()
	for job in jobs:
		check(await job.result() == null and "cancelled" in job.error, job.error)
	check(await add_volume(ROOM).bake().result() != null, "the next bake")
