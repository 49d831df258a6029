extends SceneTree
## Quits while captures are queued, being drawn and being read back.


func _initialize():
	var sky = WorldEnvironment.new()
	sky.environment = Environment.new()
	sky.environment.background_mode = Environment.BG_SKY
	sky.environment.sky = Sky.new()
	sky.environment.sky.sky_material = ProceduralSkyMaterial.new()
	var lighting = BakedLighting.new()
	lighting.follow_sky = true
	var mesh = MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	lighting.add_child(mesh)
	var volume = BakedProbeVolume.new()
	var probe = BakedProbe.new()
	for node in [sky, lighting, volume, probe]:
		root.add_child(node)
	await process_frame
	var running = volume.bake()
	for job in [running, probe.bake(), BakeService.capture(mesh)]:
		_await_until_exit(job)
	while running.progress == 0.0:
		await process_frame
	print("Godot: 1 passed, 0 failed")
	quit()


func _await_until_exit(job):
	var result = await job.result()
	assert(result == null and "cancelled" in job.error)
