extends Node3D
## A figure in stock materials. Its meshes are dynamic, which is all that the probes need.

## In radians for each metre walked.
const PACE: float = 4.5

var _limbs: Array[Node3D] = []


func _ready() -> void:
	var shell: StandardMaterial3D = StandardMaterial3D.new()
	shell.albedo_color = Color("f0f0f0")
	shell.roughness = 0.6
	var chrome: StandardMaterial3D = StandardMaterial3D.new()
	chrome.metallic = 1.0
	chrome.roughness = 0.15
	_add_capsule(self, Vector3(0, 1.1, 0), 0.22, 0.75, shell)
	_add_capsule(self, Vector3(0, 1.66, 0), 0.17, 0.36, chrome)
	# The hips and the shoulders, in an order in which each swings against the one before.
	for joint: Vector2 in [
		Vector2(-0.11, 0.85), Vector2(0.11, 0.85), Vector2(0.3, 1.4), Vector2(-0.3, 1.4)
	]:
		var limb: Node3D = Node3D.new()
		limb.position = Vector3(joint.x, joint.y, 0.0)
		add_child(limb)
		var is_leg: bool = _limbs.size() < 2
		var length: float = 0.85 if is_leg else 0.65
		_add_capsule(limb, Vector3.DOWN * length / 2.0, 0.09 if is_leg else 0.065, length, shell)
		_limbs.append(limb)


func swing(metres_walked: float) -> void:
	for index: int in _limbs.size():
		_limbs[index].rotation.x = 0.5 * sin(PACE * metres_walked + PI * index)


func _add_capsule(
	parent: Node3D, at: Vector3, radius: float, height: float, material: Material
) -> void:
	var mesh: CapsuleMesh = CapsuleMesh.new()
	mesh.radius = radius
	mesh.height = height
	mesh.material = material
	var part: MeshInstance3D = MeshInstance3D.new()
	part.mesh = mesh
	part.position = at
	part.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	parent.add_child(part)
