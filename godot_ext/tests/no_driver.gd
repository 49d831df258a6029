extends "planet_suite.gd"


func test_auto_takes_the_cpu_and_gpu_is_an_error():
	check(BakeService.backend == "auto", "the default")
	check(await bake("sky") != null and BakeService.get_adapter().begins_with("cpu"), "auto")
	var job = BakeService.bake_chunks(WgslBuilder.new(), [])
	check(await job.result() == null, "WGSL")
	expect_error("needs a GPU adapter")
	BakeService.backend = "gpu"
	check(await bake("sky") == null, "gpu")
	expect_error("no GPU adapter")


func test_a_planet_goes_on_once_its_back_end_works():
	BakeService.backend = "gpu"
	var planet = planet_of(null)
	await get_tree().create_timer(2.0).timeout
	expect_error("no GPU adapter")
	BakeService.backend = "cpu"
	await get_tree().create_timer(1.0).timeout
	check(planet.resident_count() >= 20, "it streams without an edit")
