extends Node3D
## Changing the sky relights two rows of spheres, without a hitch.

const SKIES: Array[String] = ["sky", "stars"]
const COLUMNS: int = 7

var _sky: BakedSkyMaterial = BakedSkyMaterial.new()
var _materials: Array[BakedMaterial] = []
var _job: BakeJob
var _next_sky: int = 0

@onready var _status: Label = $Status
@onready var _camera: Camera3D = $Camera


func _ready() -> void:
	_camera.environment.sky.sky_material = _sky
	for metallic: float in [1.0, 0.0]:
		for column: int in COLUMNS:
			_add_sphere(
				Vector2(column - (COLUMNS - 1) / 2.0, metallic - 0.5) * 1.1, column, metallic
			)
	get_window().files_dropped.connect(func(files: PackedStringArray) -> void: relight(files[0]))
	relight(SKIES[0])


func _process(delta: float) -> void:
	_sky.rotation.y += 0.05 * delta
	for material: BakedMaterial in _materials:
		material.rotation = _sky.rotation


func _exit_tree() -> void:
	_job.cancel()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_next_sky += 1
		relight(SKIES[_next_sky % SKIES.size()])
	elif event.is_action_pressed("ui_right"):
		get_tree().change_scene_to_file("res://demo/flight.tscn")
	elif event.is_action_pressed("ui_left"):
		get_tree().change_scene_to_file("res://demo/rooms.tscn")


func relight(source: String) -> void:
	if _job != null:
		_job.cancel()
	var job: BakeJob = BakeService.bake_environment(source)
	var started: int = Time.get_ticks_msec()
	_job = job
	var lighting: BakedEnvironment = await job.result()
	if job != _job:
		return
	if lighting == null:
		_status.text = job.error
		return
	_sky.environment = lighting
	for material: BakedMaterial in _materials:
		material.environment = lighting
	_status.text = (
		"Baked in %d ms on %s\nSpace: next sky. Left: rooms. Right: a planet. Or drop a panorama."
		% [Time.get_ticks_msec() - started, BakeService.get_adapter()]
	)


func _add_sphere(at: Vector2, column: int, metallic: float) -> void:
	var material: BakedMaterial = BakedMaterial.new()
	material.albedo_color = Color(0.95, 0.93, 0.88) if metallic > 0.0 else Color(0.75, 0.2, 0.15)
	material.metallic = metallic
	material.roughness = column / (COLUMNS - 1.0)
	_materials.append(material)
	var sphere: MeshInstance3D = MeshInstance3D.new()
	sphere.mesh = SphereMesh.new()
	sphere.material_override = material
	sphere.position = Vector3(at.x, at.y, 0.0)
	add_child(sphere)
