extends Node

@export var builder: HeightMapBuilder
@export var stored: HeightMapBuilder
@export_file var sky: String


func _ready():
	var planet = BakedPlanet.new()
	add_child(planet)
	await planet.ground_ready
	while $Readme.material_override == null:
		await get_tree().process_frame
	var from_texture = await BakeService.bake_environment(load("res://park.hdr")).result()
	var in_script = HeightMapBuilder.new()
	in_script.height_file = "res://in_script.r16"
	var faces = await BakeService.bake_environment("res://faces").result()
	var bright = await BakeService.bake_environment(ResourceUID.path_to_uid(sky)).result()
	var imported = await BakeService.bake_environment("res://only_" + "imported.hdr").result()
	var checks = [
		await has_sixteen_bits(builder),
		await has_sixteen_bits(stored),
		await has_sixteen_bits(in_script),
		faces.sample_radiance(Vector3.UP).is_equal_approx(Color.WHITE),
		# Godot's import cuts it to 65,408.
		bright.sample_radiance(Vector3.UP).r > 500000.0,
		imported.sample_radiance(Vector3.UP).is_equal_approx(Color.WHITE),
		# A picture that is only loaded is not exported twice.
		load("res://only_imported.hdr") != null,
		FileAccess.file_exists("res://only_" + "imported.hdr") != OS.has_feature("template"),
		BakeService.backend == "cpu",
		$Readme.material_override.environment.sample_irradiance(Vector3.UP).is_equal_approx(
			Color.WHITE
		),
		from_texture.sample_radiance(Vector3.UP).is_equal_approx(Color.WHITE),
		load("res://cube.envm").mip_count == 5,
	]
	if false in checks:
		print(checks)
	print("Godot: %d passed, %d failed" % [checks.count(true), checks.count(false)])
	get_tree().quit()


func has_sixteen_bits(map):
	var corners = PackedVector3Array([Vector3.UP, Vector3.BACK, Vector3.RIGHT])
	var baked = await BakeService.bake_chunks(map, [{"corners": corners, "tile_res": 8}]).result()
	return baked != null and absf(baked[0].heights[0] * 65535.0 - 0x3039) < 0.1
