extends SceneTree
## Runs every `test_` method of the suites named after `--`, on the back end in OVENBIRD_BACKEND.
## With OVENBIRD_ONLY, it runs just those whose names hold that text.

const Suite = preload("suite.gd")


func _initialize():
	_run.call_deferred()


func _run():
	var errors = Suite.ErrorLog.new()
	OS.add_logger(errors)
	if OS.has_environment("OVENBIRD_BACKEND"):
		BakeService.backend = OS.get_environment("OVENBIRD_BACKEND")
	var passed = 0
	var failed = 0
	for suite_name in OS.get_cmdline_user_args():
		var script = load("res://tests/%s.gd" % suite_name)
		for method in script.get_script_method_list():
			if not method.name.begins_with("test_"):
				continue
			if not method.name.match("*%s*" % OS.get_environment("OVENBIRD_ONLY")):
				continue
			var started = Time.get_ticks_msec()
			var suite = script.new()
			suite.errors = errors
			root.add_child(suite)
			await suite.call(method.name)
			var faults = suite.failures + ([] if suite.checks else ["it checked nothing"])
			suite.queue_free()
			await process_frame
			faults += errors.take()
			var seconds = (Time.get_ticks_msec() - started) / 1000.0
			print(
				(
					"%s %s.%s, %.1f s"
					% ["FAILED" if faults else "ok", suite_name, method.name, seconds]
				)
			)
			for fault in faults:
				print("    ", fault)
			failed += 1 if faults else 0
			passed += 0 if faults else 1
	OS.remove_logger(errors)
	print("Godot: %d passed, %d failed" % [passed, failed])
	quit(1 if failed or not passed else 0)
