extends SceneTree
## What the benchmarks share: the extension's main-thread time, frame by frame.

var frame_ms: Array[float] = []

var _last_usec: int = 0


## Waits for the next frame, and records what the extension took of this one.
func next_frame() -> void:
	await process_frame
	var now: int = BakeService.get_main_thread_usec()
	frame_ms.append((now - _last_usec) / 1000.0)
	_last_usec = now


func start_recording() -> void:
	frame_ms.clear()
	_last_usec = BakeService.get_main_thread_usec()


static func quantile(values: Array[float], share: float) -> float:
	var ordered: Array[float] = values.duplicate()
	ordered.sort()
	return ordered[ceili(share * ordered.size()) - 1]


func setting() -> String:
	var is_headless: bool = DisplayServer.get_name() == "headless"
	return "headless" if is_headless else RenderingServer.get_current_rendering_method()
