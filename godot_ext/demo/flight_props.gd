extends RefCounted
## The demo's trees and rocks. Their sizes and colours are artistic choices.


static func layers() -> Array[ScatterLayer]:
	var trees: ScatterLayer = ScatterLayer.new()
	trees.mesh = _fir()
	trees.density = 0.004
	trees.distance = 900.0
	trees.min_height = 2.0
	trees.max_slope_degrees = 24.0
	trees.min_scale = 0.6
	trees.max_scale = 1.5
	trees.shape = CylinderShape3D.new()
	trees.shape_offset = Vector3.UP

	var rocks: ScatterLayer = ScatterLayer.new()
	rocks.mesh = _rock()
	rocks.density = 0.02
	rocks.distance = 150.0
	rocks.min_height = 0.1
	rocks.max_slope_degrees = 50.0
	rocks.min_scale = 0.2
	rocks.max_scale = 1.4
	rocks.lean = 1.0
	rocks.shape = SphereShape3D.new()
	return [trees, rocks]


static func _fir() -> Mesh:
	var trunk: SurfaceTool = _surface(Color("4a3524"))
	trunk.append_from(_cone(0.28, 0.14, 4.0), 0, Transform3D(Basis.IDENTITY, Vector3.UP * 1.4))
	var crown: SurfaceTool = _surface(Color("24452a"))
	for tier: int in 5:
		var place: Transform3D = Transform3D(
			Basis(Vector3.UP, tier), Vector3.UP * (3.2 + 1.3 * tier)
		)
		crown.append_from(_cone(2.2 - 0.36 * tier, 0.0, 2.8), 0, place)
	return crown.commit(trunk.commit())


static func _rock() -> Mesh:
	var ball: SphereMesh = SphereMesh.new()
	ball.radial_segments = 7
	ball.rings = 4
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.frequency = 1.1
	var rock: SurfaceTool = _surface(Color("77726b"))
	rock.set_smooth_group(-1)
	for corner: Vector3 in ball.get_faces():
		rock.add_vertex(corner * Vector3(1.3, 0.8, 1.0) * (1.0 + 0.7 * noise.get_noise_3dv(corner)))
	rock.generate_normals()
	return rock.commit()


static func _cone(bottom: float, top: float, height: float) -> Mesh:
	var cone: CylinderMesh = CylinderMesh.new()
	cone.bottom_radius = bottom
	cone.top_radius = top
	cone.height = height
	cone.radial_segments = 7
	cone.rings = 0
	return cone


static func _surface(color: Color) -> SurfaceTool:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_material(material)
	return surface
