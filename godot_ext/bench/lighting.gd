extends "timing.gd"
## Times a 512 bake: `-s bench/lighting.gd -- PANORAMA.hdr BACKEND LIBRARY_SECONDS`.


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var image: Image = Image.load_from_file(arguments[0])
	BakeService.backend = arguments[1]
	await BakeService.bake_environment(image).result()

	var seconds: Array[float] = []
	start_recording()
	for run: int in 41:
		var started: int = Time.get_ticks_usec()
		var job: BakeJob = BakeService.bake_environment(image)
		job.finished.connect(
			func(_result: Variant) -> void: seconds.append((Time.get_ticks_usec() - started) / 1e6)
		)
		while not job.is_finished():
			await next_frame()
	var median: float = quantile(seconds, 0.5)
	var ratio: float = median / arguments[2].to_float()
	print(
		(
			"| %s | %s | %.3f s | %.2fx | %.3f ms |"
			% [arguments[1], setting(), median, ratio, quantile(frame_ms, 0.99)]
		)
	)
	quit()
