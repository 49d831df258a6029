extends Node3D
## A flight from orbit to a walk on a planet of the Moon's radius, among trees and rocks.
## The craters that are dug there are saved, and are there again the next time.

const Props: GDScript = preload("flight_props.gd")
const Walker: GDScript = preload("flight_walker.gd")
const SECONDS: float = 30.0
## In the planet's own space.
const LANDING: Vector3 = Vector3(0.6, 0.48, 0.64)
## The origin is moved to the walker when it is this many metres away.
const ORIGIN_REACH: float = 200.0

## From 0 in orbit to 1 on the ground.
var progress: float = 0.0
var craters_path: String = "user://craters.res"
var walker: Walker = Walker.new()

@onready var _planet: BakedPlanet = $Planet
@onready var _camera: Camera3D = $Camera
@onready var _sky: ShaderMaterial = _camera.environment.sky.sky_material


func _ready() -> void:
	var has_craters: bool = ResourceLoader.exists(craters_path)
	_planet.edits = load(craters_path) if has_craters else TerrainEdits.new()
	_planet.scatter = Props.layers()
	# The landing site is turned to the top, where the sky is upright, and made the origin.
	_planet.basis = Basis(Vector3.UP, 1.2) * Basis(Quaternion(LANDING, Vector3.UP))
	_planet.move_origin(Vector3.UP * _planet.ground_radius_at(LANDING), [])
	walker.planet = _planet
	walker.position = Vector3.UP * 0.5
	add_child(walker)
	_planet.add_anchor(walker)
	_light()


func _light() -> void:
	var night: BakedEnvironment = await BakeService.bake_environment("stars", {"mips": 1}).result()
	if night == null:
		return
	_sky.set_shader_parameter("stars", night.radiance)
	var day: BakedEnvironment = await (
		BakeService.bake_environment("sky", {"extract_sun": true}).result()
	)
	if day == null:
		return
	_planet.environment = day
	day.apply_to(_sky)
	day.apply_sun($Sun)
	# The trees have stock materials, which take the scene's ambient light.
	_camera.environment.ambient_light_color = day.sample_irradiance(Vector3.UP).linear_to_srgb()


func _process(delta: float) -> void:
	progress = minf(progress + delta / SECONDS, 1.0)
	walker.is_steered = progress == 1.0
	if walker.position.length() > ORIGIN_REACH:
		_planet.move_origin(walker.position, [walker])

	# The camera comes down to the walker's eyes, from above and behind.
	var altitude: float = 1.5 * _planet.radius * pow(1e-7, progress) * (1.0 - progress)
	var pitch: float = lerpf(walker.pitch, -1.5, smoothstep(0.55, -0.15, progress))
	_camera.transform = walker.eyes().translated_local(Vector3(0.0, 1.0, 0.25) * altitude)
	_camera.rotate_object_local(Vector3.RIGHT, pitch)
	# Godot's frustum fails where the far plane is more than about a million times the near one.
	_camera.near = 0.3 + 0.05 * altitude
	_camera.far = 3e5 + 3.0 * altitude
	_camera.environment.fog_density = 6e-6 * exp(-altitude / 6e4)
	_sky.set_shader_parameter("eye", (_camera.position - _planet.position) / _planet.radius)
	($Status as Label).text = (
		"%d chunks, %d to come\n" % [_planet.resident_count(), _planet.chunks_in_queue()]
		+ "Enter: land. Arrows: walk. Space: dig a crater. Backspace: fill it. Tab: the spheres."
	)


func _unhandled_key_input(event: InputEvent) -> void:
	match (event as InputEventKey).keycode if event.is_pressed() else KEY_NONE:
		KEY_ENTER:
			progress = 1.0
		KEY_SPACE:
			dig()
		KEY_BACKSPACE:
			for edit: int in 3:
				_planet.edits.undo()
			ResourceSaver.save(_planet.edits, craters_path)
		KEY_TAB:
			get_tree().change_scene_to_file("res://demo/lighting.tscn")


## Makes a crater where the camera looks: a rim, a bowl within it, and bare soil.
func dig() -> void:
	var ahead: Vector3 = _camera.position - _camera.basis.z * _camera.far
	var hit: Dictionary = _planet.intersect_ray(_camera.position, ahead)
	if hit.is_empty():
		return
	var size: float = maxf(3.0, 0.4 * _camera.position.distance_to(hit.position))
	_planet.edits.raise(hit.point, 1.5 * size, 0.15 * size, 0.6)
	_planet.edits.dig(hit.point, size, 0.55 * size, 0.1)
	_planet.edits.paint(hit.point, 1.4 * size, Color(0.4, 0.3, 0.22))
	ResourceSaver.save(_planet.edits, craters_path)
