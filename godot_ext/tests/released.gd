extends "suite.gd"
## Opens the files in released/, which the Godot classes of version 0.1.0 saved.


func test_its_scene_loads_whole():
	var scene = load("res://tests/released/scene.tscn").instantiate()
	add_child(scene)
	var material = scene.get_node("Mesh").material_override
	var sky = scene.get_node("World").environment.sky.sky_material
	var planet = scene.get_node("Planet")
	check([material.metallic, material.roughness, material.rotation.y] == [0.75, 0.25, 1.5], "mesh")
	check([sky.blur, sky.rotation.x] == [0.5, 0.5], "sky")
	check([planet.radius, planet.builder.seed, planet.environment_rotation.y] == [50.0, 7, 0.5], "")
	check([material.energy, sky.energy, planet.environment_energy] == [1.0, 1.0, 1.0], "energies")
	var bytes = FileAccess.get_file_as_bytes("res://tests/released/lighting.envm")
	for user in [material, sky, planet]:
		check(user.environment.data == bytes and user.environment.mip_count == 3, user)
	check_color(sky.environment.sample_radiance(Vector3.UP), Color(100000, 2, 1), 1e-5, "its light")
	await planet.ground_ready


func test_saving_its_resource_again_loses_nothing():
	var baked = load("res://tests/released/lighting.res")
	ResourceSaver.save(baked, "user://again.tres")
	check(load("user://again.tres").data == baked.data, "the same bytes")
