extends SceneTree
## What a game waits for: `-s bench/game.gd`, at 60 frames a second on the CPU back end.

const RADII: Dictionary[String, float] = {"1 km": 1000.0, "Moon": 1737400.0, "Earth": 6371000.0}
const TRIES: int = 5

var _viewer: Node3D = Node3D.new()
var _planet: BakedPlanet


func _initialize() -> void:
	BakeService.backend = "cpu"
	Engine.max_fps = 60
	root.disable_3d = true
	root.add_child(_viewer)
	# The engine's own first frames are not the planet's start.
	await create_timer(1.0).timeout
	for title: String in RADII:
		_planet = BakedPlanet.new()
		_planet.builder = NoiseBuilder.new()
		_planet.builder.sea_level = -1.0
		_planet.radius = RADII[title]
		_planet.viewer = _viewer
		# An edit may call for more detail, whose morph is not a wait for the edit.
		_planet.morph_time = 0.0
		_planet.edits = TerrainEdits.new()
		root.add_child(_planet)
		var cold: float = await _land(Vector3.UP)
		var teleport: float = 0.0
		for index: int in TRIES:
			teleport = maxf(teleport, await _land(Vector3(1, 2, 3).rotated(Vector3.RIGHT, index)))
		var few: float = await _dig()
		for index: int in 10_000:
			_planet.edits.dig(Vector3(randf() - 0.5, randf() - 0.5, -1.0), 3.0, 1.0)
		var row: Array = [title, cold, teleport, few, await _dig(), await _query(), _pick()]
		print("| %s | %d ms | %d ms | %d ms | %d ms | %.1f ms | %.2f ms |" % row)
		_planet.free()
	quit()


func _milliseconds_until(holds: Callable) -> float:
	var started: int = Time.get_ticks_usec()
	await process_frame
	while not holds.call():
		await process_frame
	return (Time.get_ticks_usec() - started) / 1000.0


func _land(direction: Vector3) -> float:
	var up: Vector3 = direction.normalized()
	_planet.move_origin(_planet.from_planet(up * _planet.ground_radius_at(up)), [])
	_viewer.position = up * 1.7
	return await _milliseconds_until(_planet.is_solid_at.bind(_viewer.position))


## The longest wait for a crater 2 m across to be drawn and solid, at every depth.
func _dig() -> float:
	var budget: float = _planet.frame_budget_ms
	_planet.frame_budget_ms = 50.0
	await _milliseconds_until(_planet.is_ground_ready)
	_planet.frame_budget_ms = budget
	var longest: float = 0.0
	for index: int in TRIES:
		await create_timer(0.2).timeout
		_planet.edits.dig(_planet.to_planet(Vector3(randf(), randf(), randf()) * 3.0), 1.0, 0.2)
		longest = maxf(longest, await _milliseconds_until(_planet.is_ground_ready))
	return longest


func _query() -> float:
	var directions: PackedVector3Array = []
	for index: int in 10_000:
		directions.append(Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1)))
	return await _milliseconds_until(_planet.query_ground(directions).is_finished)


## The mean of rays in all directions from eye height, to 100 km.
func _pick() -> float:
	var started: int = Time.get_ticks_usec()
	for index: int in 1000:
		var heading: Vector3 = Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1)).normalized()
		_planet.intersect_ray(_viewer.position, _viewer.position + heading * 1e5)
	return (Time.get_ticks_usec() - started) / 1e6
