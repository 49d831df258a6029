extends Node3D
## A floor of rooms, made at random from boxes in stock materials.

const COLUMNS: int = 3
const ROWS: int = 2
## From the middle of one wall to the middle of the next, and from floor to ceiling.
const CELL: Vector3 = Vector3(6.0, 3.4, 6.0)
const THICKNESS: float = 0.36
const DOOR: Rect2 = Rect2(-0.9, 0.0, 1.8, 2.5)
const WINDOW: Rect2 = Rect2(-1.9, 0.5, 3.8, 2.4)
const PAINTS: Array[Color] = [
	Color("d9482b"),
	Color("1f8a8c"),
	Color("e8a91c"),
	Color("3f6fc4"),
	Color("5d9e3a"),
	Color("c2457f")
]
const METALS: Array[Color] = [Color("f5f5f5"), Color("ffd27a"), Color("fab898")]

var centers: Array[Vector3] = []
var lamps: Array[OmniLight3D] = []
var lamp_glass: StandardMaterial3D = _plain(Color.WHITE, 0.4)

var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _plaster: StandardMaterial3D = _plain(Color("e6e1d8"), 0.9)
var _wood: StandardMaterial3D = _plain(Color("6b4226"), 0.45)


func generate(level_seed: int) -> void:
	_random.seed = level_seed
	lamp_glass.emission_enabled = true
	lamp_glass.emission = Color("ffd9a8")
	var whole: Vector3 = size() + Vector3(THICKNESS, 0.0, THICKNESS)
	_box(Vector3(0, -0.11, 0), Vector3(200, 0.2, 200), _plain(Color("7d8f52"), 1.0))
	_box(Vector3(0, -0.1, 0), Vector3(whole.x, 0.2, whole.z), _tiles())
	_box(Vector3(0, CELL.y + 0.1, 0), Vector3(whole.x, 0.2, whole.z), _plaster)
	var first_paint: int = _random.randi() % PAINTS.size()
	for row: int in ROWS:
		for column: int in COLUMNS:
			var paint: Color = PAINTS[(first_paint + centers.size()) % PAINTS.size()]
			_room(Vector2i(column, row), _plain(paint, 0.85))


func size() -> Vector3:
	return CELL * Vector3(COLUMNS, 1.0, ROWS)


func _room(cell: Vector2i, paint: StandardMaterial3D) -> void:
	var center: Vector3 = (Vector3(cell.x + 0.5, 0.0, cell.y + 0.5) * CELL) - size() / 2.0
	center.y = 0.0
	centers.append(center)
	var painted_side: int = _random.randi() % 4
	for side: int in 4:
		var turn: Basis = Basis(Vector3.UP, side * PI / 2.0)
		var next: Vector2i = cell + Vector2i(Vector2(turn.z.x, turn.z.z).round())
		var is_outer: bool = not Rect2i(0, 0, COLUMNS, ROWS).has_point(next)
		# Each room has its own half of a wall, so that the two sides can differ.
		var place: Transform3D = Transform3D(
			turn, center + turn.z * (CELL.z - THICKNESS / 2.0) / 2.0
		)
		_wall(place, WINDOW if is_outer else DOOR, paint if side == painted_side else _plaster)
		if is_outer:
			for across: float in [-1.0, 1.0]:
				var bar: Vector3 = Vector3(across * WINDOW.size.x / 6.0, WINDOW.get_center().y, 0.0)
				_box(place * bar, Vector3(0.07, WINDOW.size.y, 0.07), _wood)
	_furnish(center, paint)


## Four boxes round an opening.
func _wall(place: Transform3D, opening: Rect2, material: StandardMaterial3D) -> void:
	var half: float = CELL.x / 2.0
	var parts: Array[Rect2] = [
		Rect2(-half, 0.0, half + opening.position.x, CELL.y),
		Rect2(opening.end.x, 0.0, half - opening.end.x, CELL.y),
		Rect2(opening.position.x, 0.0, opening.size.x, opening.position.y),
		Rect2(opening.position.x, opening.end.y, opening.size.x, CELL.y - opening.end.y),
	]
	for part: Rect2 in parts.filter(func(rect: Rect2) -> bool: return rect.has_area()):
		var middle: Vector3 = place * Vector3(part.get_center().x, part.get_center().y, 0.0)
		var extent: Vector3 = Vector3(part.size.x, part.size.y, THICKNESS / 2.0)
		_box(middle, extent, material).basis = place.basis


func _furnish(center: Vector3, paint: StandardMaterial3D) -> void:
	var turn: Basis = Basis(Vector3.UP, (_random.randi() % 4) * PI / 2.0)
	var corner: Vector3 = center + turn * Vector3(1.8, 0.0, 1.8)
	var metal: StandardMaterial3D = _plain(METALS[_random.randi() % 3], _random.randf() * 0.3)
	metal.metallic = 1.0
	_box(corner + Vector3.UP * 0.45, Vector3(0.7, 0.9, 0.7), _plaster)
	_ball(corner + Vector3.UP * 1.35, 0.45, metal)

	var sofa: Transform3D = Transform3D(turn, center + turn * Vector3(-1.9, 0.0, -1.9))
	_box(sofa * Vector3(0, 0.22, 0), Vector3(1.6, 0.44, 0.9), paint).basis = turn
	_box(sofa * Vector3(0, 0.62, -0.35), Vector3(1.6, 0.5, 0.2), paint).basis = turn
	_box(center + turn * Vector3(-1.9, 0.2, 1.7), Vector3(1.1, 0.4, 1.1), _wood)
	_ball(center + turn * Vector3(-1.9, 0.62, 1.7), 0.22, _plain(paint.albedo_color, 0.1))

	var lamp: OmniLight3D = OmniLight3D.new()
	lamp.position = center + turn * Vector3(1.7, 2.3, -1.7)
	lamp.light_color = lamp_glass.emission
	lamp.omni_range = 7.0
	lamp.shadow_enabled = true
	add_child(lamp)
	lamps.append(lamp)
	var globe: MeshInstance3D = _ball(lamp.position, 0.16, lamp_glass)
	var cord: MeshInstance3D = _box(
		lamp.position + Vector3.UP * 0.6, Vector3(0.02, 1.0, 0.02), _wood
	)
	for part: MeshInstance3D in [globe, cord]:
		part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF


func _tiles() -> StandardMaterial3D:
	var image: Image = Image.create_empty(64, 64, false, Image.FORMAT_RGB8)
	image.fill(Color("ddd3c2"))
	for corner: int in [0, 32]:
		image.fill_rect(Rect2i(corner, corner, 32, 32), Color("a8937a"))
	image.generate_mipmaps()
	var material: StandardMaterial3D = _plain(Color.WHITE, 0.15)
	material.albedo_texture = ImageTexture.create_from_image(image)
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC
	material.uv1_triplanar = true
	material.uv1_scale = Vector3.ONE / 1.5
	return material


func _plain(color: Color, roughness: float) -> StandardMaterial3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = roughness
	return material


func _box(at: Vector3, extent: Vector3, material: Material) -> MeshInstance3D:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = extent
	return _place(mesh, at, material)


func _ball(at: Vector3, radius: float, material: Material) -> MeshInstance3D:
	var mesh: SphereMesh = SphereMesh.new()
	mesh.radius = radius
	mesh.height = 2.0 * radius
	mesh.radial_segments = 32
	mesh.rings = 16
	return _place(mesh, at, material)


func _place(mesh: PrimitiveMesh, at: Vector3, material: Material) -> MeshInstance3D:
	var instance: MeshInstance3D = MeshInstance3D.new()
	mesh.material = material
	instance.mesh = mesh
	instance.position = at
	add_child(instance)
	return instance
