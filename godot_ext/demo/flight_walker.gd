extends CharacterBody3D
## A person on a planet, steered by the arrow keys.

## In metres and radians a second.
const SPEED: float = 6.0
const TURN: float = 1.6
const GRAVITY: float = 9.8
const EYE_HEIGHT: float = 1.7

var planet: BakedPlanet
var is_steered: bool = false
## Where the eyes look, in radians above level.
var pitch: float = -0.17


func _ready() -> void:
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.position = Vector3.UP
	add_child(shape)


func _physics_process(delta: float) -> void:
	if not planet.is_solid_at(global_position):
		return
	var keys: Vector2 = Input.get_vector("ui_left", "ui_right", "ui_down", "ui_up")
	keys *= float(is_steered)
	up_direction = (global_position - planet.global_position).normalized()
	var ahead: Vector3 = (-basis.z).slide(up_direction).rotated(
		up_direction, -keys.x * TURN * delta
	)
	basis = Basis.looking_at(ahead, up_direction)
	var falling: Vector3 = velocity.project(up_direction) - up_direction * GRAVITY * delta
	velocity = -basis.z * keys.y * SPEED + (Vector3.ZERO if is_on_floor() else falling)
	move_and_slide()


func eyes() -> Transform3D:
	return transform.translated_local(Vector3.UP * EYE_HEIGHT)
