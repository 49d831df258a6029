extends "suite.gd"

const Builders = preload("builders.gd")
const ABOVE = Vector3(0.36, 0.8, 0.48)


func planet_of(builder, altitude = 300.0):
	var planet = BakedPlanet.new()
	planet.builder = builder
	planet.tile_res = 16
	planet.screen_error = 0.05
	planet.frame_budget_ms = 10.0
	planet.viewer = Node3D.new()
	planet.viewer.position = ABOVE * (1000.0 + altitude)
	planet.add_child(planet.viewer)
	add_child(planet)
	return planet


func settled(planet):
	await frames(1)
	await until(planet.is_ground_ready, "the ground is ready")


func check_ground(planet, expected, direction = ABOVE):
	var got = planet.ground_radius_at(direction)
	check(absf(got - expected) < 0.05, "the ground is at %f, not %f" % [got, expected])


func request_around(direction, size, tile_res = 16):
	var side = direction.cross(Vector3.RIGHT).normalized() * size
	var corners = [direction, direction + side, direction + side.cross(direction)]
	return {"corners": PackedVector3Array(corners), "tile_res": tile_res}
