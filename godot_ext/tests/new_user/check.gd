extends Node


func _ready():
	var planet = BakedPlanet.new()
	add_child(planet)
	await planet.ground_ready
	while $Readme.material_override == null:
		await get_tree().process_frame
	var from_texture = await BakeService.bake_environment(load("res://park.hdr")).result()
	var checks = [
		BakeService.backend == "cpu",
		$Readme.material_override.environment.sample_irradiance(Vector3.UP).is_equal_approx(
			Color.WHITE
		),
		from_texture.sample_radiance(Vector3.UP).is_equal_approx(Color.WHITE),
		load("res://cube.envm").mip_count == 5,
	]
	print("Godot: %d passed, %d failed" % [checks.count(true), checks.count(false)])
	get_tree().quit()
