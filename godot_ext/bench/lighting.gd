extends "timing.gd"
## Times a bake: `-s bench/lighting.gd -- PANORAMA.hdr BACKEND SIZE LIBRARY_SECONDS`.


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var image: Image = Image.load_from_file(arguments[0])
	BakeService.backend = arguments[1]
	var settings: Dictionary = {"size": arguments[2].to_int()}
	await BakeService.bake_environment(image, settings).result()

	var seconds: Array[float] = []
	start_recording()
	for run: int in 41 if settings["size"] <= 512 else 7:
		var started: int = Time.get_ticks_usec()
		var job: BakeJob = BakeService.bake_environment(image, settings)
		job.finished.connect(
			func(_result: Variant) -> void: seconds.append((Time.get_ticks_usec() - started) / 1e6)
		)
		while not job.is_finished():
			await next_frame()
	var median: float = quantile(seconds, 0.5)
	var ratio: float = median / arguments[3].to_float()
	print(
		(
			"| %s | %s | %s | %.3f s | %.2fx | %.3f ms |"
			% [arguments[2], arguments[1], setting(), median, ratio, quantile(frame_ms, 0.99)]
		)
	)
	quit()
