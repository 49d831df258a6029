@tool
extends ChunkBuilder
## Answers each batch from a worker thread: first with two octaves, then again with all of them.

@export var height_scale: float = 0.04
@export_range(3, 12) var octaves: int = 9

var _tasks: Array[int] = []


func _bake_requested(requests: Array) -> void:
	# The pool keeps a task until it is waited for.
	for task: int in _tasks.filter(WorkerThreadPool.is_task_completed):
		WorkerThreadPool.wait_for_task_completion(task)
		_tasks.erase(task)
	_tasks.append(WorkerThreadPool.add_task(_answer.bind(requests)))


## Call this before quitting, so that no task outlives the script.
func finish() -> void:
	while not _tasks.is_empty():
		WorkerThreadPool.wait_for_task_completion(_tasks.pop_back())


func _answer(requests: Array) -> void:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 1.5
	for detail: int in [2, octaves]:
		noise.fractal_octaves = detail
		for request: Dictionary in requests:
			var heights: PackedFloat32Array = []
			var colors: PackedColorArray = []
			for dir: Vector3 in chunk_dirs(request.corners, request.tile_res):
				var level: float = noise.get_noise_3dv(dir)
				heights.append(level)
				colors.append(Color(0.2, 0.07, 0.03).lerp(Color(0.6, 0.36, 0.2), level + 0.5))
			submit_chunk(request.handle, heights, colors)
