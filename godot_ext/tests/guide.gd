extends "planet_suite.gd"
## Runs the snippets of the Godot guide, and the demo's builder.


func snippets():
	var docs = ProjectSettings.globalize_path("res://").path_join("../docs")
	var guide = ""
	for page in ["godot-scripts.md", "godot-planets.md", "godot-builders.md"]:
		guide += FileAccess.get_file_as_string(docs.path_join(page))
	var blocks = RegEx.create_from_string("(?s)```gdscript\n(.*?)```")
	return blocks.search_all(guide).map(func(found): return found.get_string(1))


func test_every_snippet_runs():
	check(snippets().size() >= 12, "they were found")
	for snippet in snippets():
		if "WgslBuilder" in snippet and BakeService.backend == "cpu":
			continue
		var script = GDScript.new()
		script.source_code = snippet
		if not "extends " in snippet:
			script.source_code = "func run(planet: BakedPlanet, mesh):\n" + snippet.indent("\t")
		check(script.reload() == OK, snippet)
		var planet = planet_of(null)
		var mesh = MeshInstance3D.new()
		add_child(mesh)
		var made = script.new()
		if made is ChunkBuilder:
			planet.builder = made
		elif made is Node:
			made.planet = planet
			add_child(made)
			await frames(5)
			made.queue_free()
		else:
			await made.run(planet, mesh)
		await settled(planet)
		if planet.builder:
			check(planet.ground_radius_at(ABOVE) != 1000.0, "it has relief: " + snippet)
		if is_instance_valid(made) and made.has_method("finish"):
			made.finish()
		planet.queue_free()


func test_the_demos_builder_answers_coarse_and_then_fine():
	var builder = load("res://demo/refining_builder.gd").new()
	var planet = planet_of(builder, 5.0)
	await settled(planet)
	builder.finish()
	await frames(30)
	await settled(planet)
	var noise = FastNoiseLite.new()
	noise.frequency = 1.5
	noise.fractal_octaves = builder.octaves
	check_ground(planet, 1000.0 * (1.0 + builder.height_scale * noise.get_noise_3dv(ABOVE)))


func test_the_demo_relights_its_spheres():
	var demo = load("res://demo/lighting.tscn").instantiate()
	add_child(demo)
	var material = demo.get_child(-1).material_override
	await until(func(): return material.environment != null, "the first sky")
	var by_day = material.environment.sample_irradiance(Vector3.UP).g
	await demo.relight("stars")
	check(material.environment.sample_irradiance(Vector3.UP).g < by_day / 50.0, "night fell")


func test_the_demo_lands_and_its_crater_is_there_after_a_restart():
	var picks = []
	for start in 2:
		var demo = load("res://demo/flight.tscn").instantiate()
		demo.progress = 1.0
		demo.craters_path = "user://craters_on_%s.res" % BakeService.backend
		demo.get_node("Planet").tile_res = 16
		demo.get_node("Planet").screen_error = 0.2
		add_child(demo)
		var planet = demo.get_node("Planet")
		await until(func(): return planet.environment and demo.walker.is_on_floor(), "it stands")
		await until(func(): return planet.get_scattered(0, Vector3.ZERO, 99.0).size() > 9, "trees")
		var camera = demo.get_node("Camera")
		picks.append(planet.intersect_ray(camera.position, camera.basis.z * -999.0).position)
		demo.dig()
		demo.free()
	check(picks[1].distance_to(picks[0]) > 1.0, picks)
	DirAccess.remove_absolute("user://craters_on_%s.res" % BakeService.backend)
