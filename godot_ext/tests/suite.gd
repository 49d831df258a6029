extends Node
## What every test may use. An error that a test does not claim with `expect_error` fails it.

var errors
var failures = []
var checks = 0


class ErrorLog:
	extends Logger
	var _mutex = Mutex.new()
	var _messages = []
	var _warnings = []

	func _log_error(_function, _file, _line, code, rationale, _notify, error_type, _backtraces):
		_mutex.lock()
		(_warnings if error_type == ERROR_TYPE_WARNING else _messages).append(code + rationale)
		_mutex.unlock()

	func take_warnings(words):
		_mutex.lock()
		var taken = _warnings.filter(func(warning): return words in warning)
		_warnings = []
		_mutex.unlock()
		return taken

	func take():
		_mutex.lock()
		var taken = _messages
		_messages = []
		_mutex.unlock()
		return taken


func check(holds, what):
	checks += 1
	if not holds:
		failures.append(str(what))


func check_color(got, expected, share, what):
	var off = Vector3(got.r - expected.r, got.g - expected.g, got.b - expected.b).length()
	var size = Vector3(expected.r, expected.g, expected.b).length()
	check(off <= share * size, "%s: %s, not %s" % [what, got, expected])


func expect_error(words):
	var messages = errors.take()
	check(
		messages.size() == 1 and words in messages[0],
		"expected one error with '%s': %s" % [words, messages]
	)


func expect_warning(words):
	var warnings = errors.take_warnings(words)
	check(warnings.size() == 1, "expected one warning with '%s': %s" % [words, warnings])


func frames(count):
	for i in count:
		await get_tree().process_frame


func until(holds, what):
	var deadline = Time.get_ticks_msec() + 120000
	while not holds.call() and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	check(holds.call(), "never: " + what)


## A panorama in Godot's convention, from a function of the direction.
func panorama(width, radiance):
	var image = Image.create_empty(width, width / 2, false, Image.FORMAT_RGBF)
	for y in width / 2:
		for x in width:
			var around = TAU * (x + 0.5) / width
			var down = TAU * (y + 0.5) / width
			var direction = Vector3(sin(around) * sin(down), cos(down), -cos(around) * sin(down))
			image.set_pixel(x, y, radiance.call(direction))
	return image


## Red, green and blue rise along x, y and z, which labels every direction.
func axes(direction):
	return Color(0.4 + 0.3 * direction.x, 0.4 + 0.3 * direction.y, 0.4 + 0.3 * direction.z)


func bake(source, settings = {"size": 32}):
	return await BakeService.bake_environment(source, settings).result()


## The six faces of mip 0 in the bytes of an ENVM file.
func mip0_faces(payload):
	var size = payload.decode_u32(12)
	var face_bytes = 16 * size * size
	var start = 24 + 96 * payload.decode_u32(8) ** 2
	var faces = []
	for face in 6:
		var bytes = payload.slice(start + face * face_bytes, start + (face + 1) * face_bytes)
		faces.append(Image.create_from_data(size, size, false, Image.FORMAT_RGBAF, bytes))
	return faces
