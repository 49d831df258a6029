extends SceneTree
## Makes the textures of the add-on's ground material: `-s tools/ground_textures.gd`.
## They are stored, since making them takes most of a second. Their look is an artistic choice.

const FOLDER: String = "res://addons/ovenbird/shaders"


func _initialize() -> void:
	var fbm: FastNoiseLite.FractalType = FastNoiseLite.FRACTAL_FBM
	_save("flat", _noise(1, 0.014, fbm, 0.85), {0.15: "545452", 0.5: "8c8f87", 0.85: "ccbdad"})
	var ridged: FastNoiseLite = _noise(2, 0.008, FastNoiseLite.FRACTAL_RIDGED, 0.62)
	_save("steep", ridged, {0.1: "b3ada8", 0.7: "858585", 1.0: "45454a"})
	_save("high", _noise(3, 0.008, fbm, 0.65), {0.0: "c7ccd6", 1.0: "ffffff"})
	quit()


func _noise(
	noise_seed: int, frequency: float, fractal: FastNoiseLite.FractalType, gain: float
) -> FastNoiseLite:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.seed = noise_seed
	noise.frequency = frequency
	noise.fractal_type = fractal
	noise.fractal_octaves = 6
	noise.fractal_gain = gain
	return noise


func _save(title: String, noise: FastNoiseLite, colors: Dictionary[float, String]) -> void:
	var ramp: Gradient = Gradient.new()
	ramp.offsets = colors.keys()
	ramp.colors = PackedColorArray(colors.values())
	var image: Image = noise.get_seamless_image(512, 512, false, false, 0.2)
	image.convert(Image.FORMAT_RGB8)
	for y: int in image.get_height():
		for x: int in image.get_width():
			image.set_pixel(x, y, ramp.sample(image.get_pixel(x, y).r))
	image.generate_mipmaps()
	var texture: PortableCompressedTexture2D = PortableCompressedTexture2D.new()
	texture.keep_compressed_buffer = true
	texture.create_from_image(image, PortableCompressedTexture2D.COMPRESSION_MODE_LOSSY, false, 0.9)
	ResourceSaver.save(texture, "%s/ground_%s.res" % [FOLDER, title])
