extends SceneTree
## Draws the scene of engines/scene.py to picture.rgba: lit by the printed snippet, or without
## one, by source.hdr as the engine's own sky.


func _initialize():
	var viewport = SubViewport.new()
	viewport.size = Vector2i(1024, 384)
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.disable_3d = true
	root.add_child(viewport)
	var camera = Camera3D.new()
	camera.fov = 30.0
	camera.position.z = 6.0
	camera.environment = Environment.new()
	viewport.add_child(camera)
	var is_ours = FileAccess.file_exists("res://snippet.txt")
	if not is_ours:
		show_own_sky(camera.environment)
	for sphere in [[-2.2, 1.0, 0.5], [0.0, 1.0, 0.0], [2.2, 0.0, 1.0]]:
		var instance = MeshInstance3D.new()
		instance.mesh = SphereMesh.new()
		instance.scale *= 2.0
		instance.position.x = sphere[0]
		instance.material_override = from_snippet() if is_ours else StandardMaterial3D.new()
		var prefix = "shader_parameter/" if is_ours else ""
		instance.material_override.set(prefix + "metallic", sphere[1])
		instance.material_override.set(prefix + "roughness", sphere[2])
		viewport.add_child(instance)
	for _frame in 10:
		await RenderingServer.frame_post_draw
	var picture = viewport.get_texture().get_image()
	picture.convert(Image.FORMAT_RGBA8)
	FileAccess.open("res://picture.rgba", FileAccess.WRITE).store_buffer(picture.get_data())
	quit()


func from_snippet():
	var lines = FileAccess.get_file_as_string("res://snippet.txt")
	var script = GDScript.new()
	script.source_code = "static func make():\n%s\n\treturn material\n" % lines.indent("\t")
	script.reload()
	return script.make()


func show_own_sky(environment):
	var image = Image.load_from_file(ProjectSettings.globalize_path("res://source.hdr"))
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	environment.sky.sky_material = PanoramaSkyMaterial.new()
	environment.sky.sky_material.panorama = ImageTexture.create_from_image(image)
