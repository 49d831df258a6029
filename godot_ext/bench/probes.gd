extends "timing.gd"
## Times 200 probes in the demo's level, beside the same views drawn with nothing read back.

const Level: GDScript = preload("../demo/rooms_level.gd")

var _level: Level = Level.new()


func _initialize() -> void:
	RenderingServer.directional_shadow_atlas_set_size(1024, true)
	root.disable_3d = true
	var sun: DirectionalLight3D = DirectionalLight3D.new()
	sun.rotation = Vector3(-0.5, 0.6, 0.0)
	sun.shadow_enabled = true
	var lighting: BakedLighting = BakedLighting.new()
	for node: Node in [sun, lighting, Camera3D.new()]:
		root.add_child(node)
	lighting.add_child(_level)
	_level.generate(1)
	for lamp: OmniLight3D in _level.lamps:
		lamp.hide()
	await process_frame

	var volume: BakedProbeVolume = BakedProbeVolume.new()
	volume.size = Vector3(18.0, 5.0, 8.0)
	volume.position.y = 1.7
	root.add_child(volume)
	assert(volume.get_probe_count() == 200)
	# The first bake compiles the engine's shaders.
	await _warm_up()
	for bounces: int in [0, 2]:
		volume.bounces = bounces
		var alone: float = await _views_alone(64, 2 if bounces > 0 else 1)
		await _report("A volume, %d bounces" % bounces, alone, [volume])
	volume.free()

	var probes: Array[Node] = []
	for index: int in 200:
		var probe: BakedProbe = BakedProbe.new()
		probe.position = _place(index)
		probe.size = Vector3.ONE * 2.0
		root.add_child(probe)
		probes.append(probe)
	await _report("Each a `BakedProbe` of 128", await _views_alone(128, 1), probes)
	quit()


func _warm_up() -> void:
	var small: BakedProbeVolume = BakedProbeVolume.new()
	small.spacing = 5.0
	root.add_child(small)
	await small.bake().result()
	small.free()


func _place(index: int) -> Vector3:
	@warning_ignore("integer_division")
	var cell: Vector3 = Vector3(index % 10, index / 10 % 4, index / 40)
	return (cell - Vector3(4.5, 1.5, 2.0)) * Vector3(1.9, 1.43, 1.78) + Vector3.UP * 1.7


## The seconds that plain viewports take for so many cubes at each place. A second cube is unshaded.
func _views_alone(size: int, cubes: int) -> float:
	var cameras: Array[Camera3D] = []
	for view: int in BakeService.views_per_frame:
		var viewport: SubViewport = SubViewport.new()
		viewport.size = Vector2i(size, size)
		viewport.use_hdr_2d = true
		viewport.mesh_lod_threshold = 0.1
		viewport.positional_shadow_atlas_size = 1024
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		if cubes == 2 and view >= 6:
			viewport.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
		var camera: Camera3D = Camera3D.new()
		camera.fov = 90.0
		var turns: Array = [[0, 0], [0, 1], [0, 2], [0, 3], [1, 0], [-1, 0]]
		camera.rotation = Vector3(turns[view % 6][0], turns[view % 6][1], 0.0) * PI / 2.0
		viewport.add_child(camera)
		root.add_child(viewport)
		cameras.append(camera)
	for frame: int in 5:
		await process_frame
	var started: int = Time.get_ticks_usec()
	for first_view: int in range(0, 1200 * cubes, cameras.size()):
		for view: int in cameras.size():
			@warning_ignore("integer_division")
			cameras[view].position = _place((first_view + view) / (6 * cubes))
		await process_frame
	var seconds: float = (Time.get_ticks_usec() - started) / 1e6
	for camera: Camera3D in cameras:
		camera.get_parent().free()
	return seconds


func _report(title: String, alone: float, nodes: Array[Node]) -> void:
	var started: int = Time.get_ticks_usec()
	start_recording()
	var jobs: Array = nodes.map(func(node: Node) -> BakeJob: return node.call("bake"))
	while not jobs.back().is_finished():
		await next_frame()
	await next_frame()
	var seconds: float = (Time.get_ticks_usec() - started) / 1e6
	var times: Array = [
		alone, seconds, seconds / alone, quantile(frame_ms, 0.5), quantile(frame_ms, 0.99)
	]
	print(
		"| %s | %s | %.1f s | %.1f s | %.2fx | %.2f ms | %.2f ms |" % ([title, setting()] + times)
	)
