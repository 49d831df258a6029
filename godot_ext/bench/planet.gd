extends "timing.gd"
## Flies the demo's path down and up for 10,000 frames: `-s bench/planet.gd -- BACKEND [FRAMES]`.

const FlightPath: GDScript = preload("../demo/flight_path.gd")
const FRAMES_A_DESCENT: int = 500


## The fastest that GDScript gets: every core, and the noise in the engine's own code.
class ScriptNoise:
	extends ChunkBuilder
	var noise: FastNoiseLite = FastNoiseLite.new()
	var asked: Array = []

	func _bake_requested(requests: Array) -> void:
		asked.append_array(requests)
		WorkerThreadPool.wait_for_group_task_completion(start(requests))

	func start(requests: Array) -> int:
		return WorkerThreadPool.add_group_task(_bake.bind(requests), requests.size(), -1, true)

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
	print("| %s | %s | %s | %s |" % [arguments[0], setting(), flown, await _race()])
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


## Chunks a second on the requests of one descent. A planet would throttle both builders alike.
func _race() -> String:
	var native: NoiseBuilder = NoiseBuilder.new()
	var scripted: ScriptNoise = ScriptNoise.new()
	scripted.noise.fractal_octaves = native.octaves
	scripted.noise.frequency = native.frequency
	_planet.builder = scripted
	for frame: int in FRAMES_A_DESCENT:
		FlightPath.place(_camera, _planet, frame / float(FRAMES_A_DESCENT))
		await process_frame
	_planet.set_process_internal(false)

	var started: int = Time.get_ticks_usec()
	WorkerThreadPool.wait_for_group_task_completion(scripted.start(scripted.asked))
	var script_rate: float = scripted.asked.size() * 1e6 / (Time.get_ticks_usec() - started)

	started = Time.get_ticks_usec()
	var jobs: Array[BakeJob] = []
	for first: int in range(0, scripted.asked.size(), 48):
		jobs.append(BakeService.bake_chunks(native, scripted.asked.slice(first, first + 48)))
	while not jobs.is_empty():
		await jobs.pop_front().result()
	var native_rate: float = scripted.asked.size() * 1e6 / (Time.get_ticks_usec() - started)
	return "%d | %d | %.1fx" % [script_rate, native_rate, native_rate / script_rate]


## The whole process, on Linux; Godot's own counter misses the extension's memory.
func _resident_megabytes() -> float:
	var status: FileAccess = FileAccess.open("/proc/self/statm", FileAccess.READ)
	return status.get_line().split(" ")[1].to_int() * 4096.0 / 1e6 if status else 0.0
