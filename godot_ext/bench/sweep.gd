extends "timing.gd"
## Times each feature at a tenth of its usual work, at the usual and at ten times that.


func _initialize() -> void:
	BakeService.backend = "cpu"
	root.disable_3d = true
	root.add_child(Camera3D.new())
	await create_timer(1.0).timeout
	await _row("Lighting a scene's materials", "meshes", 100, _materials)
	await _row("A volume in an empty scene", "probes", 20, _volume)
	await _row("Probes of 32 in an empty scene", "probes", 2, _probes)
	await _row("Ground queries", "places", 1000, _queries)
	await _row("Edits, saved and loaded", "edits", 1000, _edits)
	await _row("Picks", "rays", 100, _picks)
	await _row("Collision round new anchors", "anchors", 1, _anchors)
	await _row("Scatter", "in sight", 2000, _scatter)
	quit()


## `time` takes an amount, and gives the milliseconds for it. Its first call compiles shaders.
func _row(title: String, unit: String, least: int, time: Callable) -> void:
	await time.call(least)
	var amounts: Array[int] = [least, 10 * least, 100 * least]
	var times: Array[float] = []
	for amount: int in amounts:
		times.append(await time.call(amount))
	var growth: float = times[2] / times[1] / 10.0
	var columns: Array = [title] + amounts + [unit] + times + [growth]
	print("| %s | Godot | %d, %d, %d %s | %.1f | %.1f | %.1f | %.2fx |" % columns)


func _since(started: int) -> float:
	return (Time.get_ticks_usec() - started) / 1000.0


func _materials(count: int) -> float:
	var sky: Image = Image.create_empty(64, 32, false, Image.FORMAT_RGBF)
	var lighting: BakedLighting = BakedLighting.new()
	lighting.environment = await BakeService.bake_environment(sky, {"size": 32}).result()
	var box: BoxMesh = BoxMesh.new()
	var material: StandardMaterial3D
	for index: int in count:
		if index % 10 == 0:
			material = StandardMaterial3D.new()
			material.albedo_color = Color(randf(), randf(), randf())
		var instance: MeshInstance3D = MeshInstance3D.new()
		instance.mesh = box
		instance.material_override = material
		instance.position = Vector3(randf(), randf(), randf()) * 100.0
		lighting.add_child(instance)
	var started: int = Time.get_ticks_usec()
	root.add_child(lighting)
	lighting.refresh()
	await process_frame
	var milliseconds: float = _since(started)
	lighting.free()
	return milliseconds


func _volume(count: int) -> float:
	var volume: BakedProbeVolume = BakedProbeVolume.new()
	volume.spacing = 2.0
	volume.bounces = 0
	volume.size = Vector3(count / 5.0 - 2.0, 2.0, 8.0)
	root.add_child(volume)
	assert(volume.get_probe_count() == count)
	return await _bake([volume])


func _probes(count: int) -> float:
	var probes: Array[Node] = []
	for index: int in count:
		var probe: BakedProbe = BakedProbe.new()
		probe.resolution = 32
		probe.position.x = 30.0 * index
		root.add_child(probe)
		probes.append(probe)
	return await _bake(probes)


func _bake(nodes: Array[Node]) -> float:
	var started: int = Time.get_ticks_usec()
	for job: BakeJob in nodes.map(func(node: Node) -> BakeJob: return node.call("bake")):
		await job.result()
	await process_frame
	var milliseconds: float = _since(started)
	for node: Node in nodes:
		node.free()
	return milliseconds


func _settled_planet() -> BakedPlanet:
	var planet: BakedPlanet = BakedPlanet.new()
	planet.builder = NoiseBuilder.new()
	planet.builder.sea_level = -1.0
	planet.frame_budget_ms = 50.0
	planet.screen_error = 0.2
	root.add_child(planet)
	planet.position.y = -planet.ground_radius_at(Vector3.UP) - 2.0
	await planet.ground_ready
	return planet


func _anywhere() -> Vector3:
	return Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1))


func _queries(count: int) -> float:
	var planet: BakedPlanet = await _settled_planet()
	var directions: PackedVector3Array = []
	for index: int in count:
		directions.append(_anywhere())
	var started: int = Time.get_ticks_usec()
	await planet.query_ground(directions).result()
	var milliseconds: float = _since(started)
	planet.free()
	return milliseconds


func _edits(count: int) -> float:
	var planet: BakedPlanet = await _settled_planet()
	var path: String = "user://sweep_edits.res"
	var started: int = Time.get_ticks_usec()
	var edits: TerrainEdits = TerrainEdits.new()
	for index: int in count:
		edits.dig(_anywhere(), 1.0, 0.2)
	ResourceSaver.save(edits, path)
	planet.edits = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	await _until_ready(planet)
	var milliseconds: float = _since(started)
	DirAccess.remove_absolute(path)
	planet.free()
	return milliseconds


func _picks(count: int) -> float:
	var planet: BakedPlanet = await _settled_planet()
	# Until then the planet is still emitting its signal, and cannot be freed.
	await process_frame
	var started: int = Time.get_ticks_usec()
	for index: int in count:
		planet.intersect_ray(Vector3.ZERO, _anywhere().normalized() * 1e4)
	var milliseconds: float = _since(started)
	planet.free()
	return milliseconds


func _anchors(count: int) -> float:
	var planet: BakedPlanet = await _settled_planet()
	var started: int = Time.get_ticks_usec()
	for index: int in count:
		var up: Vector3 = _anywhere().normalized()
		var anchor: Node3D = Node3D.new()
		anchor.position = up * planet.ground_radius_at(up)
		planet.add_child(anchor)
		planet.add_anchor(anchor, 8.0)
	await _until_ready(planet)
	var milliseconds: float = _since(started)
	planet.free()
	return milliseconds


func _scatter(count: int) -> float:
	var planet: BakedPlanet = await _settled_planet()
	var trees: ScatterLayer = ScatterLayer.new()
	trees.mesh = BoxMesh.new()
	trees.max_slope_degrees = 90.0
	trees.density = count / (PI * trees.distance ** 2)
	var started: int = Time.get_ticks_usec()
	planet.scatter = [trees]
	await _until_ready(planet)
	var milliseconds: float = _since(started)
	assert(planet.get_scattered(0, Vector3.ZERO, trees.distance).size() > 0.8 * count)
	planet.free()
	return milliseconds


func _until_ready(planet: BakedPlanet) -> void:
	await process_frame
	await process_frame
	while not planet.is_ground_ready():
		await process_frame
