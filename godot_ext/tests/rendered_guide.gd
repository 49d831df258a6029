extends "scene_suite.gd"
## Runs the snippets of the guide to lighting a scene, and the demo that it describes.


func blocks(language):
	var docs = ProjectSettings.globalize_path("res://").path_join("../docs")
	var guide = ""
	for page in ["godot-scenes.md", "godot-probes.md"]:
		guide += FileAccess.get_file_as_string(docs.path_join(page))
	var pattern = RegEx.create_from_string("(?s)```%s\n(.*?)```" % language)
	return pattern.search_all(guide).map(func(found): return found.get_string(1))


func test_every_snippet_runs():
	show_sky("vec3(0.5)")
	check(blocks("gdscript").size() >= 3, "they were found")
	for snippet in blocks("gdscript"):
		var script = GDScript.new()
		var head = "extends Node3D\nfunc run(level, lighting, night, sky):\n"
		script.source_code = head + snippet.indent("\t") + "\n\treturn true"
		check(script.reload() == OK, snippet)
		var user = script.new()
		level.add_child(user)
		var room = Node3D.new()
		add_room(Vector3(0, 1.5, 0), Vector3(6, 3, 6), glowing(Color.GRAY), room)
		var night = await uniform(Color.BLUE)
		check(await user.run(room, add_lighting(night), night, environment.sky), snippet)
		room.free()
		user.free()


func test_its_shader_takes_the_light_of_a_node_above_it():
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = blocks("glsl")[0]
	add_ball(Vector3.ZERO, material, 0.25, add_lighting(await uniform(Color.RED)))
	var got = await seen_from(Vector3.BACK, Vector3.ZERO)
	check(got.r > 0.3 and got.g < 0.001, got)


func test_the_demos_rooms_are_lit_by_day_and_by_night():
	var demo = load("res://demo/rooms.tscn").instantiate()
	demo.level_seed = 1
	demo.get_node("Volume").spacing = 6.0
	demo.get_node("Lighting").sky_interval = 1e3
	level.add_child(demo)
	demo.set_process(false)
	var light = []
	for hour in [9.0, 23.0]:
		demo.hour = hour
		demo.show_moment()
		await demo.relit
		light.append(demo.get_node("Volume").sample_irradiance(Vector3(0, 1.5, 3), Vector3.DOWN))
	check(light[0].b > 0.05 and light[1].r > 0.02, light)
	check(light[1].r / light[1].b > 1.5 * light[0].r / light[0].b, "lamps are warmer: %s" % [light])
