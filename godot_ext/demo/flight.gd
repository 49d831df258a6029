extends Node3D
## A flight from orbit to the ground of a baked planet, under a baked sky.

const FlightPath: GDScript = preload("flight_path.gd")
const RefiningBuilder: GDScript = preload("refining_builder.gd")
const SECONDS: float = 30.0
## Where the built-in sky has its sun.
const SUN: Vector3 = Vector3(-0.687, 0.454, 0.568)

## From 0 in orbit to 1 on the ground.
var progress: float = 0.0

var _script_builder: RefiningBuilder = RefiningBuilder.new()

@onready var _planet: BakedPlanet = $Planet
@onready var _camera: Camera3D = $Camera
@onready var _status: Label = $Status
@onready var _noise_builder: Resource = _planet.builder


func _ready() -> void:
	# The landing site is turned to the top, where the baked sky is the right way up.
	_planet.basis = Basis(Vector3.UP, 1.2) * FlightPath.landing_frame().inverse()
	($Sun as Node3D).basis = Basis.looking_at(-SUN)
	var sky: ShaderMaterial = _camera.environment.sky.sky_material
	var night: BakedEnvironment = await BakeService.bake_environment("stars", {"mips": 1}).result()
	if night == null:
		return
	sky.set_shader_parameter("stars", night.radiance)
	_planet.environment = await BakeService.bake_environment("sky").result()
	if _planet.environment != null:
		_planet.environment.apply_to(sky)


func _process(delta: float) -> void:
	progress = minf(progress + delta / SECONDS, 1.0)
	FlightPath.place(_camera, _planet, progress)
	var altitude: float = _camera.position.length() - _planet.radius
	_camera.environment.fog_density = 0.0011 * exp(-altitude / 110.0)
	_status.text = (
		"%d chunks, %d to come\nSpace: switch to a GDScript builder and back. Left: the spheres."
		% [_planet.resident_count(), _planet.chunks_in_queue()]
	)


func _exit_tree() -> void:
	_script_builder.finish()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		var is_native: bool = _planet.builder == _noise_builder
		_planet.builder = _script_builder if is_native else _noise_builder
		_planet.tile_res = 32 if is_native else 128
		progress = 0.0
	elif event.is_action_pressed("ui_left"):
		get_tree().change_scene_to_file("res://demo/lighting.tscn")
