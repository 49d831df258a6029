// What kind of camera is drawing. The add-on's own cameras have layers beyond the twenty that a game uses.
// Twin: godot_ext/src/stage/layers.rs

const uint BAKED_CAPTURE_LAYER = 0x100000u;
const uint BAKED_VOLUME_LAYER = 0x200000u;
const uint BAKED_PROXY_LAYER = 0x400000u;
const uint BAKED_INTERIOR_LAYER = 0x80000000u;

// No capture has the proxy's layer, so a camera that has every layer is not taken for one.
bool baked_is_capture(uint layers) {
	return (layers & (BAKED_CAPTURE_LAYER | BAKED_PROXY_LAYER)) == BAKED_CAPTURE_LAYER;
}
