extends "suite.gd"
## A world of its own to build in, and pictures of it in linear light. These need a display.
## With OVENBIRD_STILLS naming a folder, pictures that have a title are left there.

const SIZE = 128
const CENTER = Vector2i(SIZE / 2, SIZE / 2)
const AXES = [Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD]

var renderer = RenderingServer.get_current_rendering_method()
var camera = Camera3D.new()
var environment = Environment.new()
var viewport = SubViewport.new()
var level = Node3D.new()


func _ready():
	viewport.size = Vector2i(SIZE, SIZE)
	viewport.own_world_3d = true
	viewport.use_hdr_2d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.BLACK
	camera.environment = environment
	viewport.add_child(camera)
	viewport.add_child(level)
	add_child(viewport)
	get_viewport().disable_3d = true
	RenderingServer.directional_shadow_atlas_set_size(512, true)
	RenderingServer.lightmap_set_probe_capture_update_speed(1e6)


func shot(title = ""):
	await RenderingServer.frame_post_draw
	var image = viewport.get_texture().get_image()
	image.convert(Image.FORMAT_RGBF)
	if renderer == "gl_compatibility":
		var values = image.get_data().to_float32_array()
		for i in values.size():
			values[i] = ((values[i] + 0.055) / 1.055) ** 2.4 if values[i] > 0.0 else 0.0
		image.set_data(SIZE, SIZE, false, Image.FORMAT_RGBF, values.to_byte_array())
	if title and OS.has_environment("OVENBIRD_STILLS"):
		var still = image.duplicate()
		for y in SIZE:
			for x in SIZE:
				still.set_pixel(x, y, image.get_pixel(x, y).linear_to_srgb())
		still.save_png("%s/%s-%s.png" % [OS.get_environment("OVENBIRD_STILLS"), renderer, title])
	return image


## What the camera shows of a point when it looks at it from `eye`.
func seen_from(eye, point, title = ""):
	var up = Vector3.UP if absf((point - eye).normalized().y) < 0.99 else Vector3.BACK
	camera.look_at_from_position(eye, point, up)
	await frames(2)
	return (await shot(title)).get_pixelv(CENTER)


func matte(color = Color.WHITE):
	var material = StandardMaterial3D.new()
	material.albedo_color = color
	return material


func glowing(color):
	var material = matte(Color.BLACK)
	material.metallic_specular = 0.0
	material.emission_enabled = true
	material.emission = color.linear_to_srgb()
	return material


func mirror(material):
	material.metallic = 1.0
	material.roughness = 0.0
	return material


func add_mesh(mesh, at, material, parent = level):
	var instance = MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = material
	instance.position = at
	parent.add_child(instance)
	return instance


func add_box(at, size, material, parent = level):
	var mesh = BoxMesh.new()
	mesh.size = size
	return add_mesh(mesh, at, material, parent)


## It is dynamic, so that no capture sees it.
func add_ball(at, material, radius = 0.25, parent = level):
	var mesh = SphereMesh.new()
	mesh.radius = radius
	mesh.height = 2.0 * radius
	var ball = add_mesh(mesh, at, material, parent)
	ball.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	return ball


## A closed room of this inner size. It returns the walls, in the order of AXES.
func add_room(at, size, material, parent = level):
	return AXES.map(
		func(axis):
			var across = Vector3.ONE - axis.abs()
			var wall_size = (size + Vector3.ONE * 0.2) * across + axis.abs() * 0.1
			return add_box(
				at + axis * (size / 2.0 + Vector3.ONE * 0.05), wall_size, material, parent
			)
	)


func add_lighting(baked = null):
	var lighting = BakedLighting.new()
	lighting.environment = baked
	level.add_child(lighting)
	return lighting


func add_volume(size, spacing = 2.0, bounces = 0, parent = level):
	var volume = BakedProbeVolume.new()
	volume.size = size
	volume.spacing = spacing
	volume.bounces = bounces
	parent.add_child(volume)
	return volume


func add_probe(at, size, resolution = 32):
	var probe = BakedProbe.new()
	probe.position = at
	probe.size = size
	probe.resolution = resolution
	level.add_child(probe)
	return probe


func uniform(color):
	return await bake(panorama(8, func(_direction): return color))


## A sky whose shader gives this linear colour, from EYEDIR.
func show_sky(expression):
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = (
		"""shader_type sky;
		#include "res://addons/ovenbird/shaders/baked_output.gdshaderinc"
		uniform float value = 1.0;
		void sky() { COLOR = baked_output(%s); }"""
		% expression
	)
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
	environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	environment.sky.sky_material = material
	return material


## A copy of a node and its children, by way of a scene file.
func saved_and_loaded(node):
	var children = node.get_children()
	while children:
		var child = children.pop_back()
		child.owner = node
		children += child.get_children()
	var scene = PackedScene.new()
	check(scene.pack(node) == OK, "it packs")
	check(ResourceSaver.save(scene, "user://saved.tscn") == OK, "it saves")
	return (
		ResourceLoader.load("user://saved.tscn", "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	)
