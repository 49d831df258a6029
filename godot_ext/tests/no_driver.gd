extends "suite.gd"


func test_auto_takes_the_cpu_and_gpu_is_an_error():
	check(BakeService.backend == "auto", "the default")
	check(await bake("sky") != null and BakeService.get_adapter().begins_with("cpu"), "auto")
	var job = BakeService.bake_chunks(WgslBuilder.new(), [])
	check(await job.result() == null, "WGSL")
	expect_error("needs a GPU adapter")
	BakeService.backend = "gpu"
	check(await bake("sky") == null, "gpu")
	expect_error("no GPU adapter")
