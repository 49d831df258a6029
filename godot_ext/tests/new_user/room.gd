@tool
extends Node3D
## In the editor, with `-- bake`, it presses both Bake buttons, saves the scene and quits.


func _ready():
	if not (Engine.is_editor_hint() and "bake" in OS.get_cmdline_user_args()):
		return
	var editor = Engine.get_singleton("EditorInterface")
	while editor.get_edited_scene_root() != self:
		await get_tree().process_frame
	$Volume.bake_button.call()
	$Probe.bake_button.call()
	while $Probe.environment == null:
		await get_tree().process_frame
	editor.inspect_object($Lighting.environment)
	for i in 5:
		await get_tree().process_frame
	editor.save_scene()
	get_tree().quit()
