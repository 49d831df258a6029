extends "planet_suite.gd"
## These need a display. With OVENBIRD_STILLS naming a folder, they leave their pictures there.

var camera = Camera3D.new()
var environment = Environment.new()
var viewport = SubViewport.new()


func _ready():
	viewport.size = Vector2i(192, 192)
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	camera.environment = environment
	viewport.add_child(camera)
	add_child(viewport)
	get_viewport().disable_3d = true


func picture(title = ""):
	await RenderingServer.frame_post_draw
	var image = viewport.get_texture().get_image()
	if title and OS.has_environment("OVENBIRD_STILLS"):
		var renderer = RenderingServer.get_current_rendering_method()
		image.save_png("%s/%s-%s.png" % [OS.get_environment("OVENBIRD_STILLS"), renderer, title])
	return image
