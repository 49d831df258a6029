extends Node

@export var builder: HeightMapBuilder
@export var stored: HeightMapBuilder
@export_file var sky: String


func _ready():
	report(await call("look" if "look" in OS.get_cmdline_user_args() else "use_files"))


func report(checks):
	if false in checks:
		print(checks)
	print("Godot: %d passed, %d failed" % [checks.count(true), checks.count(false)])
	get_tree().quit()


## The project leaves its picture of the saved room, for the exported game to compare.
func look():
	RenderingServer.directional_shadow_atlas_set_size(512, true)
	# Godot leaks the locals of a coroutine whose node is freed while it waits.
	while $Readme.material_override == null:
		await get_tree().process_frame
	$Readme.free()
	var room = load("res://room.tscn").instantiate()
	add_child(room)
	var volume = room.get_node("Volume")
	var probe = room.get_node("Probe")
	var checks = [volume.data != null, probe.environment != null]
	for i in 15:
		await RenderingServer.frame_post_draw
	var picture = get_viewport().get_texture().get_image()
	if OS.has_feature("template"):
		var expected = Image.load_from_file(OS.get_environment("OVENBIRD_STILL"))
		checks.append(picture.compute_image_metrics(expected, false).mean < 0.5)
	else:
		picture.save_png(OS.get_environment("OVENBIRD_STILL"))
	var saved = volume.sample_irradiance(Vector3.ZERO, Vector3.UP)
	checks.append(await volume.bake().result() != null and await probe.bake().result() != null)
	# The editor drew in another renderer, and must not have baked its preview sun in.
	checks.append(absf(volume.sample_irradiance(Vector3.ZERO, Vector3.UP).b / saved.b - 1.0) < 0.1)
	return checks


## The light from above, which is mostly that of the sun in prepare.gd's panorama.
func has_whole_sun(source):
	var baked = await BakeService.bake_environment(source, {"size": 32}).result()
	return absf(baked.sample_irradiance(Vector3.UP).r / 4.03 - 1.0) < 0.01


func use_files():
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
	var unnamed = await BakeService.bake_environment(load("res://un" + "named.hdr")).result()
	var as_resource = load("res://imported.hdr")
	return [
		unnamed.sample_radiance(Vector3.UP).r > 500000.0,
		await has_whole_sun("res://com" + "pressed.exr"),
		await has_whole_sun(load("res://com" + "pressed.exr")),
		as_resource is BakedEnvironment and as_resource.compact and as_resource.mip_count == 7,
		absf(as_resource.sample_irradiance(Vector3.UP).r - 1.0) < 0.002,
		absf(load("res://sunny.exr").sun_energy / 1.306 - 1.0) < 0.01,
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
		load("res://cube.envm").mip_count == 4,
	]


func has_sixteen_bits(map):
	var corners = PackedVector3Array([Vector3.UP, Vector3.BACK, Vector3.RIGHT])
	var baked = await BakeService.bake_chunks(map, [{"corners": corners, "tile_res": 8}]).result()
	return baked != null and absf(baked[0].heights[0] * 65535.0 - 0x3039) < 0.1
