extends SceneTree
## Writes what an artist would bring to the project, and the choices made in the Import dock.


func _initialize():
	var sunny = Image.create_empty(256, 128, false, Image.FORMAT_RGBF)
	sunny.fill(Color(0.2, 0.3, 0.5))
	sunny.fill_rect(Rect2i(140, 30, 1, 1), Color(40000, 30000, 20000))
	sunny.save_exr("res://sunny.exr")
	sunny.save_exr("res://compressed.exr")
	choose("sunny.exr", "ovenbird.environment", "size=64\nextract_sun=true\nexposure=-2.0")
	choose("imported.hdr", "ovenbird.environment", "")
	choose("compressed.exr", "texture", "compress/mode=2")

	var model = MeshInstance3D.new()
	model.mesh = TorusMesh.new()
	model.mesh.material = StandardMaterial3D.new()
	model.mesh.material.albedo_color = Color.ORANGE
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_scene(model, state)
	document.write_to_filesystem(state, "res://model.glb")
	model.free()
	quit()


func choose(file, importer, settings):
	var text = '[remap]\n\nimporter="%s"\n\n[params]\n\n%s\n' % [importer, settings]
	FileAccess.open("res://%s.import" % file, FileAccess.WRITE).store_string(text)
