extends SceneTree
## Quits with jobs running, queued and awaited, and with planets waiting for answers.

const Builders = preload("builders.gd")


func _initialize():
	BakeService.backend = OS.get_environment("OVENBIRD_BACKEND")
	for builder in [NoiseBuilder.new(), Builders.Manual.new()]:
		var planet = BakedPlanet.new()
		planet.builder = builder
		planet.tile_res = 512
		root.add_child(planet)
	var settings = {"size": 1024, "method": "sampled", "samples": 32768}
	var running = BakeService.bake_environment("sky", settings)
	for i in 3:
		_await_until_exit(BakeService.bake_environment("stars"))
	while running.progress == 0.0:
		await process_frame
	print("Godot: 1 passed, 0 failed")
	quit()


func _await_until_exit(job):
	var result = await job.result()
	assert(result == null and "cancelled" in job.error)
