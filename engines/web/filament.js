// Draws the scene of engines/scene.py, lit by a snippet. Without post-processing the picture is linear.
import { SphereGeometry } from "three";

// The npm package has no material compiler, so the spheres come as glTF.
function spheres() {
  const { index, attributes: { position } } = new SphereGeometry(1, 128, 64);
  const arrays = [position.array, index.array];
  const base64 = (array) => new Uint8Array(array.buffer).toBase64();
  const kinds = [[-2.2, 1, 0.5], [0, 1, 0], [2.2, 0, 1]];
  return new TextEncoder().encode(JSON.stringify({
    asset: { version: "2.0" },
    buffers: arrays.map((array) => ({ byteLength: array.byteLength, uri: `data:application/octet-stream;base64,${base64(array)}` })),
    bufferViews: arrays.map(({ byteLength }, buffer) => ({ buffer, byteLength })),
    accessors: [
      { bufferView: 0, componentType: 5126, count: position.count, type: "VEC3", min: [-1, -1, -1], max: [1, 1, 1] },
      { bufferView: 1, componentType: 5123, count: index.count, type: "SCALAR" },
    ],
    materials: kinds.map(([, metallicFactor, roughnessFactor]) => ({ pbrMetallicRoughness: { metallicFactor, roughnessFactor } })),
    meshes: kinds.map((_, material) => ({ primitives: [{ attributes: { POSITION: 0, NORMAL: 0 }, indices: 1, material }] })),
    nodes: kinds.map(([x], mesh) => ({ mesh, translation: [x, 0, 0] })),
    scenes: [{ nodes: [0, 1, 2] }],
  }));
}

export async function draw(canvas, runSnippet) {
  await new Promise((ready) => Filament.init([], ready));
  const engine = Filament.Engine.create(canvas, { preserveDrawingBuffer: true });
  const scene = engine.createScene();
  await runSnippet({ Filament, engine, scene });
  const asset = engine.createAssetLoader().createAsset(spheres());
  await new Promise((loaded) => asset.loadResources(loaded));
  scene.addEntities(asset.getEntities());

  const camera = engine.createCamera(Filament.EntityManager.get().create());
  camera.setProjectionFov(30, canvas.width / canvas.height, 0.1, 100, Filament.Camera$Fov.VERTICAL);
  camera.lookAt([0, 0, 6], [0, 0, 0], [0, 1, 0]);
  // This undoes an IndirectLight's default intensity, 30,000.
  camera.setExposure(16, 1 / 125, 128);
  const view = engine.createView();
  view.setCamera(camera);
  view.setScene(scene);
  view.setViewport([0, 0, canvas.width, canvas.height]);
  view.setPostProcessingEnabled(false);
  const [renderer, swapChain] = [engine.createRenderer(), engine.createSwapChain()];
  for (let frame = 0; frame < 5; frame++) {
    await new Promise(requestAnimationFrame);
    renderer.render(swapChain, view);
  }
}
