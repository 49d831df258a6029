extends "timing.gd"
## Flies a path down and up for 10,000 frames: `-s bench/planet.gd -- BACKEND [FRAMES]`.

const FlightPath: GDScript = preload("flight_path.gd")
const FRAMES_A_DESCENT: int = 500


## The fastest that GDScript gets: every core, and the noise in the engine's own code.
class ScriptNoise:
	extends ChunkBuilder
	var noise: FastNoiseLite = FastNoiseLite.new()
	var tasks: Array[int] = []

	func _bake_requested(requests: Array) -> void:
		tasks.append(
			WorkerThreadPool.add_group_task(_bake.bind(requests), requests.size(), -1, true)
		)

	func _bake(index: int, requests: Array) -> void:
		var heights: PackedFloat32Array = []
		var colors: PackedColorArray = []
		for dir: Vector3 in chunk_dirs(requests[index].corners, requests[index].tile_res):
			var level: float = noise.get_noise_3dv(dir)
			heights.append(0.03 * level)
			colors.append(Color(level, 0.3, 0.1))
		submit_chunk(requests[index].handle, heights, colors)


var _camera: Camera3D = Camera3D.new()
var _planet: BakedPlanet = BakedPlanet.new()


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	BakeService.backend = arguments[0]
	root.disable_3d = true
	root.add_child(_camera)
	root.add_child(_planet)
	await process_frame
	var flown: String = await _fly(arguments[1].to_int() if arguments.size() > 1 else 10_000)
	var calls: String = await _draw_calls()
	print("| %s | %s | %s | %s | %s |" % [arguments[0], setting(), flown, calls, await _race()])
	quit()


func _fly(frames: int) -> String:
	_planet.memory_budget_mb = 64.0
	var megabytes: Array[String] = []
	start_recording()
	for frame: int in frames:
		# Each descent is over other ground, so that chunks never stop coming and going.
		var site: Basis = Basis(Vector3.RIGHT, floorf(frame / (2.0 * FRAMES_A_DESCENT)))
		FlightPath.place(
			_camera, _planet, pingpong(frame, FRAMES_A_DESCENT) / FRAMES_A_DESCENT, site
		)
		await next_frame()
		if (frame + 1) % floori(frames / 5.0) == 0:
			megabytes.append("%d" % _resident_megabytes())
	return (
		"%.2f ms | %.2f ms | %s"
		% [quantile(frame_ms, 0.5), quantile(frame_ms, 0.99), ", ".join(megabytes)]
	)


## The most in a frame with a sun's shadows, at five points of a descent.
func _draw_calls() -> String:
	if setting() == "headless":
		return ""
	var sun: DirectionalLight3D = DirectionalLight3D.new()
	sun.shadow_enabled = true
	sun.basis = Basis.looking_at(-FlightPath.LANDING - FlightPath.HEADING)
	root.add_child(sun)
	_planet.memory_budget_mb = 256.0
	var most: int = 0
	for point: int in range(1, 6):
		for again: int in 2:
			FlightPath.place(_camera, _planet, point / 5.0)
			await process_frame
			await process_frame
			while not _planet.is_ground_ready():
				await process_frame
		root.disable_3d = false
		for frame: int in 3:
			await RenderingServer.frame_post_draw
		most = maxi(
			most, int(Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME))
		)
		root.disable_3d = true
	sun.free()
	return str(most)


func _race() -> String:
	var native: NoiseBuilder = NoiseBuilder.new()
	var scripted: ScriptNoise = ScriptNoise.new()
	scripted.noise.fractal_octaves = native.octaves
	scripted.noise.frequency = native.frequency
	var script_rate: float = await _delivery_rate(scripted)
	scripted.tasks.map(WorkerThreadPool.wait_for_group_task_completion)
	var native_rate: float = await _delivery_rate(native)
	return "%d | %d | %.1fx" % [script_rate, native_rate, native_rate / script_rate]


## Chunks a second, from an edit until the planet has received all that it needs, at ten points of a
## descent. The planet's throttles are out of the way, since they would hold both builders alike.
func _delivery_rate(builder: Resource) -> float:
	_planet.builder = builder
	_planet.memory_budget_mb = 256.0
	_planet.max_bakes_per_frame = 4096
	_planet.collision_distance = 0.0
	# Enough chunks that the wait for the next frame is a small part of the time.
	_planet.screen_error = 0.01
	var chunks: int = 0
	var microseconds: int = 0
	for point: int in range(1, 11):
		_planet.frame_budget_ms = 1000.0
		FlightPath.place(_camera, _planet, point / 10.0)
		await process_frame
		await process_frame
		while not _planet.is_ground_ready():
			await process_frame

		_planet.frame_budget_ms = 0.0
		var before: int = _planet.received_count()
		var started: int = Time.get_ticks_usec()
		builder.emit_changed()
		await process_frame
		var needed: int = _planet.chunks_in_queue()
		while _planet.received_count() < before + needed:
			await process_frame
		chunks += needed
		microseconds += Time.get_ticks_usec() - started
	return chunks * 1e6 / microseconds


## The whole process, on Linux; Godot's own counter misses the extension's memory.
func _resident_megabytes() -> float:
	var status: FileAccess = FileAccess.open("/proc/self/statm", FileAccess.READ)
	return status.get_line().split(" ")[1].to_int() * 4096.0 / 1e6 if status else 0.0
