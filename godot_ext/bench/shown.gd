extends SceneTree
## Saves what a white metal reflects straight back, in each direction and at each roughness:
## `-s bench/shown.gd -- PANORAMA.hdr FOLDER`. engines/shown.py compares that with the integral.

const EDGE: int = 50
const SHADER: String = """shader_type spatial;
render_mode cull_disabled, specular_occlusion_disabled;
#include "res://addons/ovenbird/shaders/baked_lighting.gdshaderinc"
uniform float roughness;
void fragment() {
	ALBEDO = vec3(1.0);
	METALLIC = 1.0;
	ROUGHNESS = roughness;
	NORMAL = VIEW;
	RADIANCE = baked_specular(mat3(INV_VIEW_MATRIX) * VIEW, roughness);
}"""
## Where each camera looks, from the middle of a box.
const VIEWS: Array[Vector3] = [
	Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD
]

var _material: ShaderMaterial = ShaderMaterial.new()
var _sky: PanoramaSkyMaterial = PanoramaSkyMaterial.new()
var _viewports: Array[SubViewport] = []


func _initialize() -> void:
	await process_frame
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	_set_the_scene()
	var white: Image = Image.create_empty(64, 32, false, Image.FORMAT_RGBF)
	white.fill(Color.WHITE)
	# Under a white sky the picture is the material's own share, which the others are divided by.
	_sky.panorama = ImageTexture.create_from_image(white)
	await _save(arguments[1].path_join("white.bin"))
	_sky.panorama = ImageTexture.create_from_image(Image.load_from_file(arguments[0]))
	await _save(arguments[1].path_join("godot.bin"))
	var lighting: BakedEnvironment = await BakeService.bake_environment(arguments[0]).result()
	lighting.apply_to(_material)
	await _save(arguments[1].path_join("ours.bin"))
	quit()


func _set_the_scene() -> void:
	var world: WorldEnvironment = WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_SKY
	world.environment.sky = Sky.new()
	world.environment.sky.sky_material = _sky
	world.environment.sky.process_mode = Sky.PROCESS_MODE_QUALITY
	root.add_child(world)
	RenderingServer.screen_space_roughness_limiter_set_active(false, 0.0, 0.0)
	_material.shader = Shader.new()
	_material.shader.code = SHADER
	var box: MeshInstance3D = MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.material_override = _material
	root.add_child(box)
	for ahead: Vector3 in VIEWS:
		var viewport: SubViewport = SubViewport.new()
		viewport.size = Vector2i(EDGE, EDGE)
		viewport.use_hdr_2d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		var camera: Camera3D = Camera3D.new()
		camera.fov = 90.0
		camera.basis = Basis.looking_at(ahead, Vector3.UP if ahead.y == 0.0 else Vector3.BACK)
		viewport.add_child(camera)
		root.add_child(viewport)
		_viewports.append(viewport)


func _save(path: String) -> void:
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	for step: int in range(2, 21):
		_material.set_shader_parameter("roughness", step / 20.0)
		for frame: int in 3:
			await RenderingServer.frame_post_draw
		for viewport: SubViewport in _viewports:
			var picture: Image = viewport.get_texture().get_image()
			picture.convert(Image.FORMAT_RGBF)
			file.store_buffer(picture.get_data())
