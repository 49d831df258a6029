extends SceneTree
## Draws the pictures of the docs: `-s bench/pictures.gd -- FOLDER PANORAMA.hdr [NAME...]`.

var _folder: String = OS.get_cmdline_user_args()[0]


func _initialize() -> void:
	await process_frame
	var drawings: Dictionary[String, Callable] = {
		"filters": _filters.bind(OS.get_cmdline_user_args()[1]), "rooms": _rooms, "planet": _flight
	}
	var names: Array = Array(OS.get_cmdline_user_args().slice(2))
	for title: String in names if names else drawings.keys():
		await drawings[title].call()
	quit()


func _grab() -> Image:
	for i: int in 3:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## Metal spheres from smooth to rough: Godot's filter above, ours below.
func _filters(panorama: String) -> void:
	var sky: PanoramaSkyMaterial = PanoramaSkyMaterial.new()
	sky.panorama = ImageTexture.create_from_image(Image.load_from_file(panorama))
	var camera: Camera3D = Camera3D.new()
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.sky = Sky.new()
	camera.environment.sky.sky_material = sky
	camera.environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	camera.environment.tonemap_mode = Environment.TONE_MAPPER_FILMIC
	camera.environment.tonemap_exposure = 0.5
	camera.fov = 12.0
	camera.rotation.y = -PI * 0.45
	root.add_child(camera)
	var lighting: BakedEnvironment = await BakeService.bake_environment(panorama).result()
	for column: int in 6:
		var ours: BakedMaterial = BakedMaterial.new()
		ours.environment = lighting
		for material: Material in [StandardMaterial3D.new(), ours]:
			material.set("metallic", 1.0)
			material.set("roughness", column / 5.0)
			var sphere: MeshInstance3D = MeshInstance3D.new()
			sphere.mesh = SphereMesh.new()
			sphere.material_override = material
			sphere.position = Vector3(
				1.08 * (column - 2.5), -0.55 if material == ours else 0.55, -18
			)
			camera.add_child(sphere)
	(await _grab()).get_region(Rect2i(0, 130, 1280, 460)).save_jpg(_folder + "/filters.jpg", 0.92)
	camera.free()


## The morning large, and below it the same without probes, and the night.
func _rooms() -> void:
	root.msaa_3d = Viewport.MSAA_4X
	RenderingServer.lightmap_set_probe_capture_update_speed(1e6)
	var stills: Array[Image] = []
	for hour: float in [8.0, 22.0]:
		var demo: Node3D = load("res://demo/rooms.tscn").instantiate()
		demo.level_seed = 3
		demo.hour = hour
		demo.walked = 14.4
		root.add_child(demo)
		demo.set_process(false)
		demo.get_node("Status").hide()
		# A software renderer bakes sooner with the player's view off, and small shadows.
		root.disable_3d = true
		RenderingServer.directional_shadow_atlas_set_size(1024, true)
		await demo.relit
		await process_frame
		demo.stop_baking()
		root.disable_3d = false
		root.scaling_3d_scale = 0.25
		for frame: int in 60:
			await process_frame
		root.scaling_3d_scale = 1.0
		RenderingServer.directional_shadow_atlas_set_size(4096, true)
		stills.append(await _grab())
		if stills.size() == 1:
			demo.show_probes(false)
			stills.append(await _grab())
		demo.free()
	_sheet(stills[0], stills[1], stills[2]).save_jpg(_folder + "/rooms.jpg", 0.9)
	root.msaa_3d = Viewport.MSAA_DISABLED


func _sheet(large: Image, left: Image, right: Image) -> Image:
	var sheet: Image = Image.create_empty(1280, 1080, false, large.get_format())
	sheet.blit_rect(large, Rect2i(0, 0, 1280, 720), Vector2i.ZERO)
	for side: int in 2:
		var small: Image = [left, right][side]
		small.resize(640, 360, Image.INTERPOLATE_LANCZOS)
		sheet.blit_rect(small, Rect2i(0, 0, 640, 360), Vector2i(640 * side, 720))
	return sheet


## The ground with a crater large, and below it the planet from orbit and from the air.
func _flight() -> void:
	var demo: Node3D = load("res://demo/flight.tscn").instantiate()
	demo.craters_path = "user://picture_craters.res"
	DirAccess.remove_absolute(demo.craters_path)
	root.add_child(demo)
	demo.get_node("Status").hide()
	demo.set_process(false)
	var planet: BakedPlanet = demo.get_node("Planet")
	planet.frame_budget_ms = 50.0
	root.msaa_3d = Viewport.MSAA_4X
	var stills: Array[Image] = []
	for progress: float in [0.0, 0.17, 1.0]:
		root.disable_3d = true
		demo.progress = progress
		for attempt: int in 2:
			demo.call("_process", 0.0)
			if progress == 1.0 and attempt == 1:
				demo.dig()
			await create_timer(1.0).timeout
			while not planet.is_ground_ready() or planet.environment == null:
				await process_frame
		root.disable_3d = false
		stills.append(await _grab())
	_sheet(stills[2], stills[0], stills[1]).save_jpg(_folder + "/planet.jpg", 0.9)
