extends RefCounted
## A descent from orbit to a spot on the ground.

const LANDING: Vector3 = Vector3(0.6, 0.48, 0.64)
const HEADING: Vector3 = Vector3(0.8, -0.36, -0.48)


## Puts the camera at `progress`, from 0 in orbit to 1 on the ground. `site` turns the whole path.
static func place(
	camera: Camera3D, planet: BakedPlanet, progress: float, site: Basis = Basis.IDENTITY
) -> void:
	var altitude: float = 1500.0 * pow(0.002, progress)
	var behind: float = 0.9 * pow(altitude / 1500.0, 0.75)
	var up: Vector3 = site * (LANDING * cos(behind) - HEADING * sin(behind))
	var forward: Vector3 = site * (HEADING * cos(behind) + LANDING * sin(behind))
	var radius: float = planet.ground_radius_at(up) + altitude
	var dip: float = acos(planet.radius / (planet.radius + altitude))
	var pitch: float = minf(0.06 + dip * (1.0 + 0.3 * dip), 1.55)
	var gaze: Vector3 = forward * cos(pitch) - up * sin(pitch)
	camera.global_transform = (
		planet.global_transform * Transform3D(Basis.looking_at(gaze, up), up * radius)
	)
	camera.near = altitude * 0.1
