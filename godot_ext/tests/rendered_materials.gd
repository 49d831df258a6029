extends "scene_suite.gd"

const SURFACE = preload("res://addons/ovenbird/shaders/baked_surface.gdshader")
const SKY = Color(0.5, 0.6, 0.7)


## Smooth in each channel, and different from any other with another `phase`.
func picture_texture(phase):
	var image = Image.create_empty(16, 16, false, Image.FORMAT_RGBA8)
	for y in 16:
		for x in 16:
			var wave = func(across, down): return 0.5 + 0.4 * sin(across * x + down * y + phase)
			var waves = [[0.8, 0.0], [0.0, 0.8], [0.4, 0.4], [0.4, -0.8]].map(wave.callv)
			image.set_pixel(x, y, Color(waves[0], waves[1], waves[2], waves[3]))
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


## A sphere with vertex colours and a second set of texture coordinates.
func painted_sphere():
	var sphere = SphereMesh.new()
	sphere.radial_segments = 24
	sphere.rings = 12
	var arrays = sphere.get_mesh_arrays()
	var normals = Array(arrays[Mesh.ARRAY_NORMAL])
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(normals.map(axes))
	arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(normals.map(func(n): return Vector2(n.y, n.x)))
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


## The properties of each case, on top of an albedo texture.
func features():
	var map = picture_texture(2.0)
	var normal_map = {"normal_enabled": true, "normal_texture": map, "normal_scale": 0.7}
	var emission = {"emission_enabled": true, "emission_texture": map, "emission": Color.PERU}
	var occlusion = {"ao_enabled": true, "ao_texture": map, "ao_light_affect": 0.5}
	var triplanar = {"uv1_triplanar": true, "uv1_triplanar_sharpness": 3.0}
	var see_through = {"transparency": 1, "albedo_color": Color(1, 1, 1, 0.8)}
	return {
		"albedo": {"albedo_color": Color(0.9, 0.5, 0.3)},
		"metal": {"metallic": 0.9, "metallic_texture": map, "metallic_texture_channel": 2},
		"roughness": {"roughness_texture": map, "roughness_texture_channel": 4, "metallic": 1.0},
		"specular": {"metallic_specular": 1.0, "roughness": 0.3},
		"orm": {"orm_texture": map, "ao_enabled": true},
		"normal": normal_map,
		"emission": emission.merged({"emission_energy_multiplier": 0.6}),
		"emission multiplied on uv2":
		emission.merged({"emission_operator": 1, "emission_on_uv2": true}),
		"occlusion": occlusion.merged({"ao_texture_channel": 1}),
		"occlusion on uv2": occlusion.merged({"ao_on_uv2": true}),
		"vertex colour": {"vertex_color_use_as_albedo": true, "vertex_color_is_srgb": true},
		"uv transform": {"uv1_scale": Vector3(2, 3, 1), "uv1_offset": Vector3(0.3, 0.1, 0)},
		"sampling": {"texture_filter": 0, "texture_repeat": false, "uv1_scale": Vector3.ONE * 1.5},
		"triplanar": triplanar.merged(normal_map),
		"world triplanar": triplanar.merged(normal_map).merged({"uv1_world_triplanar": true}),
		"alpha": see_through,
		"added": see_through.merged({"blend_mode": 1}),
		"scissor, two-sided": {"transparency": 2, "cull_mode": 2}.merged(normal_map),
		"hash": {"transparency": 3},
		"culled front": {"cull_mode": 1},
		"grown, rim, backlight":
		{"grow": true, "grow_amount": 0.05, "rim_enabled": true, "backlight_enabled": true},
	}


## A software driver takes seconds to compile each shader in Forward+ and in Mobile. They get the
## same shader code, so each takes half of the features. Compatibility takes them all.
func features_for_this_renderer():
	var cases = features()
	var titles = cases.keys()
	for index in titles.size():
		if renderer == ["forward_plus", "mobile"][index % 2]:
			cases.erase(titles[index])
	return cases


## The sum of the differences over the sum of the light, where either picture differs from the sky.
func difference(a, b):
	var off = 0.0
	var total = 0.0
	for y in range(0, SIZE, 2):
		for x in range(0, SIZE, 2):
			var pair = [a.get_pixel(x, y), b.get_pixel(x, y)]
			if not (
				pair[0].is_equal_approx(a.get_pixel(0, 0)) and pair[0].is_equal_approx(pair[1])
			):
				for channel in 3:
					off += absf(pair[0][channel] - pair[1][channel])
					total += pair[0][channel]
	return off / total


func steady_shot(title = ""):
	await frames(2)
	return await shot(title)


func test_a_converted_material_matches_its_original_feature_by_feature():
	show_sky("value * vec3(%f, %f, %f)" % [SKY.r, SKY.g, SKY.b])
	var sun = DirectionalLight3D.new()
	sun.rotation = Vector3(-0.6, 0.9, 0)
	sun.light_energy = 0.6
	level.add_child(sun)
	var lighting = add_lighting(await uniform(SKY))
	camera.look_at_from_position(Vector3(0.3, 0.4, 0.9), Vector3.ZERO)
	var sphere = add_mesh(painted_sphere(), Vector3.ZERO, null)
	sphere.rotation = Vector3(0.3, 0.5, 0.2)
	var albedo = picture_texture(0.0)
	var cases = {"plain": {}}.merged(features_for_this_renderer()).merged({"no material": null})
	var plain = null
	for title in cases:
		var material = null
		if cases[title] != null:
			material = ORMMaterial3D.new() if title == "orm" else StandardMaterial3D.new()
			material.albedo_texture = albedo
			for property in cases[title]:
				material.set(property, cases[title][property])
		sphere.mesh.surface_set_material(0, material)
		sphere.reparent(level)
		var original = await steady_shot()
		sphere.reparent(lighting)
		lighting.energy = 1.0
		var off = difference(original, await steady_shot("converted-" + title))
		check(off < 0.02, "%s: off by %f" % [title, off])
		lighting.energy = 0.0
		check(difference(original, await steady_shot()) > 0.06, title + " was converted")
		var may_be_plain = plain == null or (title == "hash" and renderer == "gl_compatibility")
		check(may_be_plain or difference(plain, original) > 0.025, title + " shows")
		plain = plain if plain else original
	check(lighting.get_warnings().is_empty(), lighting.get_warnings())


func test_a_normal_map_turns_the_baked_light_as_it_turns_the_skys():
	show_sky("0.4 + 0.3 * EYEDIR")
	var lighting = add_lighting(await bake(panorama(64, axes)))
	var material = mirror(matte())
	material.normal_enabled = true
	material.normal_texture = picture_texture(1.0)
	camera.look_at_from_position(Vector3(0.3, 0.4, 0.9), Vector3.ZERO)
	var sphere = add_mesh(SphereMesh.new(), Vector3.ZERO, material)
	var original = await steady_shot()
	sphere.reparent(lighting)
	var off = difference(original, await steady_shot("normal-mapped"))
	check(off < 0.04, "off by %f" % off)
	material.normal_scale = -1.0
	check(difference(original, await steady_shot()) > 0.2, "a wrong turn would show")


func test_a_gltf_is_lit_and_nothing_of_it_is_changed():
	var source = MeshInstance3D.new()
	source.mesh = BoxMesh.new()
	source.mesh.material = matte(Color(1.0, 0.5, 0.25).linear_to_srgb())
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_scene(source, state)
	document.write_to_filesystem(state, "user://box.glb")
	source.free()
	state = GLTFState.new()
	document.append_from_file("user://box.glb", state)
	var lighting = add_lighting(await uniform(Color.WHITE))
	lighting.add_child(document.generate_scene(state))
	var expected = Color(1.0, 0.5, 0.25)
	check_color(await seen_from(Vector3.BACK, Vector3.ZERO), expected, 0.06, "lit")

	var loaded = saved_and_loaded(lighting)
	var text = FileAccess.get_file_as_string("user://saved.tscn")
	check("StandardMaterial3D" in text and not "Shader" in text and not "override" in text, "saved")
	lighting.get_child(0).reparent(level)
	check((await seen_from(Vector3.BACK, Vector3.ZERO)).r < 0.01, "unlit once it has left")
	lighting.free()
	level.get_child(0).free()
	level.add_child(loaded)
	check_color((await shot()).get_pixelv(CENTER), expected, 0.06, "in the first frame")


func test_edits_swaps_and_every_kind_of_mesh_are_followed():
	var lighting = add_lighting(await uniform(Color.WHITE))
	var material = matte(Color.RED)
	var box = add_box(Vector3.ZERO, Vector3.ONE, null, lighting)
	box.mesh.material = material
	check_color(await seen_from(Vector3.BACK, Vector3.ZERO), Color.RED, 0.06, "the mesh's")
	material.albedo_color = Color.GREEN
	check_color((await shot()).get_pixelv(CENTER), Color.GREEN, 0.06, "an edit")
	box.set_surface_override_material(0, matte(Color.BLUE))
	check_color((await shot()).get_pixelv(CENTER), Color.BLUE, 0.06, "a surface's")
	box.material_override = matte(Color.YELLOW)
	check_color((await shot()).get_pixelv(CENTER), Color.YELLOW, 0.06, "an override")
	box.material_override = null
	box.set_surface_override_material(0, null)
	check_color((await shot()).get_pixelv(CENTER), Color.GREEN, 0.06, "the mesh's again")

	var many = MultiMeshInstance3D.new()
	many.multimesh = MultiMesh.new()
	many.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	many.multimesh.mesh = box.mesh
	many.multimesh.instance_count = 1
	many.multimesh.set_instance_transform(0, Transform3D.IDENTITY)
	var solid = CSGBox3D.new()
	solid.material = material
	box.free()
	for node in [many, solid]:
		lighting.add_child(node)
		check_color(await seen_from(Vector3.BACK, Vector3.ZERO), Color.GREEN, 0.06, node)
		node.free()


func test_energy_rotation_and_a_cross_fade_reach_every_user():
	var first = await bake(panorama(64, axes))
	var second = await uniform(Color(0.9, 0.1, 0.0))
	var turn = Vector3(0.0, PI / 2, 0.0)
	var expected = axes(Vector3.LEFT / 1.5).lerp(Color(0.9, 0.1, 0.0), 0.25) * 0.5
	var settings = {"environment": first, "next_environment": second, "blend": 0.25, "energy": 0.5}
	var lighting = add_lighting()
	var material = BakedMaterial.new()
	var sky = BakedSkyMaterial.new()
	for user in [lighting, material, sky]:
		user.set("environment_rotation" if user == lighting else "rotation", turn)
		for property in settings:
			user.set(property, settings[property])
	var custom = ShaderMaterial.new()
	custom.shader = SURFACE
	for case in [
		[matte(), lighting], [BakedMaterial.new(), lighting], [custom, lighting], [material, level]
	]:
		var ball = add_ball(Vector3.ZERO, case[0], 0.25, case[1])
		check_color(await seen_from(Vector3.BACK, Vector3.ZERO), expected, 0.05, case[0])
		ball.free()

	for parent in [lighting, level]:
		var planet = BakedPlanet.new()
		planet.radius = 0.3
		planet.max_depth = 0
		planet.builder = HeightMapBuilder.new()
		planet.builder.color_map = Image.create_empty(8, 4, false, Image.FORMAT_RGB8)
		planet.builder.color_map.fill(Color.WHITE)
		if parent == level:
			planet.environment = first
			planet.next_environment = second
			planet.environment_blend = 0.25
			planet.environment_energy = 0.5
			planet.environment_rotation = turn
		parent.add_child(planet)
		await planet.ground_ready
		check_color(await seen_from(Vector3.BACK, Vector3.ZERO), expected, 0.05, "a planet")
		planet.free()

	show_sky("vec3(0.0)")
	environment.sky.sky_material = sky
	expected = axes(Vector3.LEFT).lerp(Color(0.9, 0.1, 0.0), 0.25) * 0.5
	check_color(await seen_from(Vector3.ZERO, Vector3.BACK), expected, 0.03, "the sky")


func test_a_users_shader_keeps_its_bake_through_saving_and_loading():
	var material = ShaderMaterial.new()
	material.shader = SURFACE
	(await bake(panorama(64, axes))).apply_to(material, Vector3(0, PI, 0), 0.5)
	var ball = add_ball(Vector3.ZERO, material)
	var loaded = saved_and_loaded(ball)
	ball.free()
	material = null
	# Its own bake comes before the node's.
	add_lighting(await uniform(Color.RED)).add_child(loaded)
	var expected = axes(Vector3.FORWARD / 1.5) * 0.5
	check_color(await seen_from(Vector3.BACK, Vector3.ZERO), expected, 0.05, "loaded")
	var link = loaded.material_override.get_shader_parameter("baked_radiance")
	link.environment.data = (await bake(panorama(8, func(_d): return Color.BLUE * 1e6))).data
	loaded.material_override.set_shader_parameter("baked_energy", 1e-6)
	check_color(await seen_from(Vector3.BACK, Vector3.ZERO), Color.BLUE, 0.05, "with new data")


func test_an_extracted_sun_lights_as_it_did_in_the_panorama():
	var image = Image.create_empty(512, 256, false, Image.FORMAT_RGBF)
	image.fill(Color(0.05, 0.05, 0.05))
	image.fill_rect(Rect2i(200, 70, 2, 2), Color(4000, 3000, 2000))
	var settings = {"size": 32, "rotation_degrees": 30.0}
	var whole = await bake(image, settings)
	var split = await bake(image, settings.merged({"extract_sun": true}))
	var lighting = add_lighting()
	lighting.environment_rotation = Vector3(0.2, 0.7, 0.0)
	lighting.energy = 1.5
	lighting.rotation.x = 1.0
	var material = matte()
	material.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	material.metallic_specular = 0.0
	add_ball(Vector3.ZERO, material, 0.25, lighting).cast_shadow = 0
	# Compatibility adds a light that has shadows to the picture after its curve.
	lighting.sun = DirectionalLight3D.new() if renderer == "gl_compatibility" else null
	if lighting.sun:
		level.add_child(lighting.sun)
	var towards = Basis.from_euler(lighting.environment_rotation) * split.sun_direction
	for eye in [towards, towards.rotated(Vector3.UP, 1.0), towards.rotated(Vector3.UP, -1.0)]:
		var shown = []
		for baked in [whole, split]:
			lighting.environment = baked
			shown.append(await seen_from(eye.normalized(), Vector3.ZERO))
		check_color(shown[1], shown[0], 0.03, eye)
