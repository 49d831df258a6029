extends "suite.gd"

const ENDLESS = {"size": 1024, "method": "sampled", "samples": 32768}


func test_the_back_end_is_the_one_asked_for():
	check(BakeService.get_adapter().begins_with(BakeService.backend), BakeService.get_adapter())
	check(ProjectSettings.get_setting("ovenbird/backend") == "auto", "the project setting")


func test_a_cubes_bake_equals_the_librarys():
	var expected = FileAccess.get_file_as_bytes(OS.get_environment("OVENBIRD_CUBE_BAKE"))
	var baked = await bake(mip0_faces(expected), {"size": 64})
	check(baked.mip_count == 4 and baked.data.size() == expected.size(), "sizes")
	if BakeService.backend == "cpu":
		check(baked.data == expected, "the bytes")
	var got = baked.data.slice(24).to_float32_array()
	var wanted = expected.slice(24).to_float32_array()
	var worst = 0.0
	for i in got.size():
		worst = maxf(worst, absf(got[i] - wanted[i]) / wanted[i])
	check(worst < 0.002, "off by %f" % worst)


func test_a_job_is_awaited_before_and_after_its_end():
	var job = BakeService.bake_environment("sky")
	var heard = []
	job.finished.connect(func(result): heard.append(result))
	check(not job.is_finished() and job.progress < 1.0, "it has only begun")
	var baked = await job.result()
	check(baked is BakedEnvironment and job.error == "" and job.progress == 1.0, "it succeeded")
	await frames(2)
	check(await job.result() == baked and heard == [baked], "it ended once")
	check(baked.radiance.get_width() == 512 and baked.radiance.has_mipmaps(), "radiance")
	check(baked.irradiance.get_width() == 32 and baked.mip_count == 7, "irradiance")


func test_a_panorama_is_in_godots_orientation_and_irradiance_is_over_pi():
	var baked = await bake(panorama(128, axes))
	for direction in [Vector3.RIGHT, Vector3.UP, Vector3.BACK, Vector3(-0.6, 0, -0.8)]:
		check_color(baked.sample_radiance(direction), axes(direction), 0.005, "radiance")
		check_color(baked.sample_irradiance(direction), axes(direction / 1.5), 0.005, "irradiance")
	var turned = await bake(panorama(128, axes), {"size": 32.0, "rotation_degrees": 90})
	check_color(turned.sample_radiance(Vector3.FORWARD), axes(Vector3.RIGHT), 0.005, "turned")


func test_every_format_gives_linear_light():
	var color = Color(0.5, 0.25, 0.75)
	var high = [Image.FORMAT_RGBAF, Image.FORMAT_RGBH, Image.FORMAT_RGBE9995, Image.FORMAT_RGB16]
	for format in high + [Image.FORMAT_RGB8, Image.FORMAT_RGBA8, Image.FORMAT_RGB565]:
		var image = Image.create_empty(16, 8, true, format)
		image.fill(color)
		var expected = color if format in high else image.get_pixel(0, 0).srgb_to_linear()
		check_color((await bake(image)).sample_irradiance(Vector3.UP), expected, 0.04, format)
	for format in [Image.FORMAT_RGB8, Image.FORMAT_RGBH]:
		var image = Image.create_empty(16, 8, false, format)
		image.fill(color)
		image.compress(Image.COMPRESS_S3TC if format == Image.FORMAT_RGB8 else Image.COMPRESS_BPTC)
		var baked = await bake(ImageTexture.create_from_image(image))
		var expected = color.srgb_to_linear() if format == Image.FORMAT_RGB8 else color
		check(image.is_compressed(), "the source is left as it was")
		check_color(baked.sample_irradiance(Vector3.UP), expected, 0.05, "compressed")


func test_a_path_is_read():
	panorama(64, axes).save_exr("user://axes é.exr")
	var baked = await bake("user://axes é.exr")
	check_color(baked.sample_radiance(Vector3.LEFT), axes(Vector3.LEFT), 0.01, "exr")
	var file = FileAccess.open("user://bright.HDR", FileAccess.WRITE)
	file.store_string("#?RADIANCE\n\n-Y 1 +X 2\n")
	file.store_buffer([128, 128, 128, 148, 128, 128, 128, 148])
	file.close()
	baked = await bake("user://bright.HDR")
	check_color(baked.sample_radiance(Vector3.UP), Color.WHITE * 524288, 0.001, "beyond a half")


func test_a_cross_a_strip_and_a_folder_equal_their_faces():
	var faces = mip0_faces((await bake(panorama(128, axes))).data)
	var cross = Image.create_empty(128, 96, false, Image.FORMAT_RGBAF)
	var strip = Image.create_empty(192, 32, false, Image.FORMAT_RGBAF)
	var cells = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]]
	DirAccess.make_dir_absolute("user://faces")
	for face in 6:
		var whole = Rect2i(0, 0, 32, 32)
		cross.blit_rect(faces[face], whole, Vector2i(cells[face][0], cells[face][1]) * 32)
		strip.blit_rect(faces[face], whole, Vector2i(face * 32, 0))
		faces[face].save_exr("user://faces/%s.exr" % ["px", "nx", "py", "ny", "pz", "nz"][face])
	cross.save_exr("user://cross.exr")
	save_radiance(strip, "user://strip.hdr")
	for source in [faces, "user://strip.hdr", "user://cross.exr", "user://faces"]:
		var baked = await bake(source)
		for direction in [Vector3.RIGHT, Vector3.UP, Vector3(-0.6, 0, -0.8)]:
			check_color(baked.sample_radiance(direction), axes(direction), 0.02, source)


func save_radiance(image, path):
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_string("#?RADIANCE\n\n-Y %d +X %d\n" % [image.get_height(), image.get_width()])
	for y in image.get_height():
		for x in image.get_width():
			var color = image.get_pixel(x, y) * 256
			file.store_buffer([color.r, color.g, color.b, 128])


func test_a_format_that_only_the_engine_reads_is_left_to_it():
	# An uncompressed TGA of 4 x 2 white pixels.
	var file = FileAccess.open("user://white.tga", FileAccess.WRITE)
	file.store_buffer([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 2, 0, 24, 0])
	file.store_buffer(range(50).map(func(_index): return 255))
	file.close()
	var baked = await bake("user://white.tga")
	check_color(baked.sample_radiance(Vector3.UP), Color.WHITE, 0.001, "TGA")
	# A KTX file of two white ETC1 blocks.
	file = FileAccess.open("user://white.ktx", FileAccess.WRITE)
	file.store_buffer("ab4b5458203131bb0d0a1a0a".hex_decode())
	for word in [0x04030201, 0, 1, 0, 0x8D64, 0x1907, 8, 4, 0, 0, 1, 1, 0, 16]:
		file.store_32(word)
	file.store_buffer("ffffff0000000000".repeat(2).hex_decode())
	file.close()
	baked = await bake("user://white.ktx")
	check_color(baked.sample_radiance(Vector3.UP), Color.WHITE, 0.001, "ETC1")


func test_it_saves_and_loads_again():
	var typed: Dictionary[String, int] = {"size": 32}
	var baked = await BakeService.bake_environment("stars", typed).result()
	for path in ["user://a.envm", "user://a.res", "user://a.tres"]:
		check(ResourceSaver.save(baked, path) == OK, path)
		var loaded = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		check(loaded != baked and loaded.data == baked.data and loaded.mip_count == 3, path)
		check(loaded.radiance.get_width() == 32 and loaded.irradiance != null, path)
	check(FileAccess.get_file_as_bytes("user://a.envm") == baked.data, "it is plain ENVM")

	var material = BakedMaterial.new()
	material.environment = baked
	material.roughness = 0.25
	ResourceSaver.save(material, "user://material.res")
	ResourceLoader.load_threaded_request("user://material.res")
	await until(
		func():
			return (
				ResourceLoader.load_threaded_get_status("user://material.res")
				!= ResourceLoader.THREAD_LOAD_IN_PROGRESS
			),
		"it loads on a thread"
	)
	var again = ResourceLoader.load_threaded_get("user://material.res")
	check(again.environment.data == baked.data and again.roughness == 0.25, "a material")
	baked.data = baked.data.slice(0, 100)
	expect_error("100 bytes")
	check(baked.mip_count == 3, "damaged data changes nothing")


func test_cancelling_ends_a_job_quietly():
	var job = BakeService.bake_environment("stars", ENDLESS)
	await until(func(): return job.progress > 0.0, "progress")
	job.cancel()
	check(await job.result() == null and "cancelled" in job.error, job.error)
	check(await bake("stars") != null, "the next job")


func test_each_bad_argument_is_one_error_and_a_failed_job():
	var square = Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	FileAccess.open("user://empty.hdr", FileAccess.WRITE).close()
	var cases = [
		[null, {}, "the source is null"],
		[Resource.new(), {}, "a Resource"],
		[Image.new(), {}, "no pixels"],
		[square, {}, "8 x 8"],
		[[square, square], {}, "all six"],
		["res://gone.hdr", {}, "gone.hdr"],
		["user://empty.hdr", {}, "empty"],
		["sky", {"size": 500}, "16 to 2048"],
		["sky", {"size": -1}, "size is -1"],
		["sky", {"mips": "all"}, "whole number"],
		["sky", {"method": "best"}, "tree"],
		["sky", {"clamp": NAN}, "clamp"],
		["sky", {"sise": 64}, "sise"],
	]
	for case in cases:
		var job = BakeService.bake_environment(case[0], case[1])
		check(await job.result() == null and case[2] in job.error, job.error)
		expect_error(case[2])
	var before = BakeService.backend
	BakeService.backend = "quantum"
	expect_error("quantum")
	check(BakeService.backend == before, "the back end stays")
	BakedEnvironment.new().apply_to(null)
	expect_error("Material")
