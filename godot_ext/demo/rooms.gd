extends Node3D
## A level that is made at run time, and lit by probes that are baked again as the day goes by.

## Emitted each time that the volume and every probe have been baked.
signal relit

const Level: GDScript = preload("rooms_level.gd")
const Walker: GDScript = preload("rooms_walker.gd")

const DAY_SECONDS: float = 150.0
## In metres a second, and metres.
const WALK_SPEED: float = 1.1
const CAMERA_LAG: float = 3.0
const LAMP_ENERGY: float = 1.1

## A random level if it is 0.
@export var level_seed: int = 0
## From 0 to 24.
@export var hour: float = 7.5
@export var walked: float = 0.0

var _level: Level = Level.new()
var _walker: Walker = Walker.new()
var _route: Curve3D = Curve3D.new()
var _probes: Array[BakedProbe] = []
## The volume's, and then each probe's.
var _jobs: Array[BakeJob] = []

@onready var _lighting: BakedLighting = $Lighting
@onready var _volume: BakedProbeVolume = $Volume
@onready var _sun: DirectionalLight3D = $Sun
@onready var _camera: Camera3D = $Camera
@onready var _status: Label = $Status
@onready var _sky: ProceduralSkyMaterial = ($World as WorldEnvironment).environment.sky.sky_material


func _ready() -> void:
	_lighting.add_child(_level)
	_level.generate(level_seed if level_seed != 0 else randi())
	add_child(_walker)
	_volume.size = _level.size()
	_volume.position.y = Level.CELL.y / 2.0
	for center: Vector3 in _level.centers:
		var probe: BakedProbe = BakedProbe.new()
		probe.position = center + _volume.position
		probe.size = Level.CELL
		probe.interior = true
		probe.fade_time = _volume.fade_time
		add_child(probe)
		_probes.append(probe)
	_lay_route()
	show_moment()
	_relight()


func _process(delta: float) -> void:
	hour = fmod(hour + delta * 24.0 / DAY_SECONDS, 24.0)
	walked += delta * WALK_SPEED
	show_moment()
	var first_bake: String = "" if _volume.data else "Baking: %d%%\n" % (100.0 * _jobs[0].progress)
	_status.text = (
		"%s%02d:00. Space: a new level. Down: probes on or off. Right: the next demo."
		% [first_bake, hour]
	)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		get_tree().reload_current_scene()
	elif event.is_action_pressed("ui_down"):
		show_probes(not _volume.visible)
	elif event.is_action_pressed("ui_right"):
		get_tree().change_scene_to_file("res://demo/lighting.tscn")


func show_probes(is_on: bool) -> void:
	_volume.visible = is_on
	for probe: BakedProbe in _probes:
		probe.visible = is_on


func stop_baking() -> void:
	for job: BakeJob in _jobs:
		job.cancel()


## Puts the sun, the lamps, the walker and the camera where `hour` and `walked` say.
func show_moment() -> void:
	var angle: float = (hour - 6.0) * TAU / 24.0
	# The sun of a northern spring, which stays low enough to come in at the windows.
	var towards_sun: Vector3 = Vector3(cos(angle), 0.6 * sin(angle), 0.8 * sin(angle))
	var day: float = smoothstep(-0.08, 0.2, towards_sun.y)
	var dusk: float = 1.0 - smoothstep(0.0, 0.3, absf(towards_sun.y))
	_sun.basis = Basis.looking_at(-towards_sun)
	_sun.light_energy = 5.0 * smoothstep(0.0, 0.15, towards_sun.y)
	_sun.light_color = Color("fff4e0").lerp(Color("ff9a50"), dusk)
	_sun.visible = _sun.light_energy > 0.0
	_sky.sky_top_color = Color("0a1230").lerp(Color("5c96e8"), day)
	_sky.sky_horizon_color = Color("18203a").lerp(Color("d2e2f2"), day).lerp(
		Color("f08a4c"), dusk * day
	)
	_sky.ground_horizon_color = _sky.sky_horizon_color
	for lamp: OmniLight3D in _level.lamps:
		lamp.light_energy = LAMP_ENERGY * (1.0 - day)
		lamp.visible = day < 1.0
	_level.lamp_glass.emission_energy_multiplier = 4.0 * (1.0 - day)

	_walker.look_at_from_position(_along_route(walked), _along_route(walked + 0.3))
	_walker.swing(walked)
	var eye: Vector3 = _along_route(walked - CAMERA_LAG) + Vector3.UP * 1.7
	_camera.look_at_from_position(eye, _walker.position + Vector3.UP * 1.3)


## The probes wait for the volume, so that their reflections show its light.
func _relight() -> void:
	_jobs = [_volume.bake()]
	for probe: BakedProbe in _probes:
		_jobs.append(probe.bake())
	_jobs[-1].finished.connect(_on_relit)


func _on_relit(result: BakedEnvironment) -> void:
	if result != null:
		relit.emit()
		_relight()


## A loop through the outer rooms, by the doors in the middle of their walls.
func _lay_route() -> void:
	var rooms: Array[Vector3] = _level.centers.slice(Level.COLUMNS)
	var other_row: Array[Vector3] = _level.centers.slice(0, Level.COLUMNS)
	other_row.reverse()
	rooms += other_row
	for index: int in rooms.size() + 1:
		var from: Vector3 = rooms[index % rooms.size()]
		var to: Vector3 = rooms[(index + 1) % rooms.size()]
		var handle: Vector3 = (to - from) * 0.4
		_route.add_point((from + to) / 2.0, -handle, handle)


func _along_route(distance: float) -> Vector3:
	return _route.sample_baked(fposmod(distance, _route.get_baked_length()), true)
