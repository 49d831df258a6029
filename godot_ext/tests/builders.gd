## Script builders for the tests.

## Keeps its requests for the test to answer.
class Manual:
	extends ChunkBuilder
	@export var lift = 0.01
	var requests = []
	var is_ready = true
	var on_request = func(): pass

	func _init():
		device = 1

	func _base_ready():
		return is_ready

	func _bake_requested(batch):
		assert(not batch.is_empty())
		requests.append_array(batch)
		on_request.call()

	func answer(request, level):
		var heights = PackedFloat32Array()
		var colors = PackedColorArray()
		heights.resize(request.tile_res ** 2)
		colors.resize(request.tile_res ** 2)
		heights.fill(level)
		return submit_chunk(request.handle, heights, colors)


## Answers inside the request.
class Prompt:
	extends Manual

	func _bake_requested(batch):
		super(batch)
		for request in batch:
			answer(request, lift)


class Pooled:
	extends ChunkBuilder
	var height_scale = 0.5
	var tasks = []

	func _bake_requested(batch):
		tasks.append(WorkerThreadPool.add_group_task(_bake.bind(batch), batch.size()))

	func _bake(index, batch):
		var heights = PackedFloat32Array()
		var colors = PackedColorArray()
		for dir in chunk_dirs(batch[index].corners, batch[index].tile_res):
			heights.append(0.1 * dir.y)
			colors.append(Color.RED)
		submit_chunk(batch[index].handle, heights, colors)


class Synchronous:
	extends ChunkBuilder
	var missing = 0

	func height(dirs):
		var heights = PackedFloat32Array()
		for dir in dirs.slice(missing):
			heights.append(0.02 * dir.y)
		return heights


class WrongType:
	extends ChunkBuilder

	func color(_dirs, _heights):
		return "green"


class NeverReady:
	extends ChunkBuilder

	func _base_ready(_unexpected):
		return true


class Typed:
	extends ChunkBuilder
	@export var layers: Array[Resource] = [Resource.new()]
	var asked = 0

	func _bake_requested(requests: Array[Dictionary]) -> void:
		asked += requests.size()
