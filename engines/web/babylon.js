// Draws the scene of engines/scene.py, lit by a snippet. Babylon's world is left-handed, so z is negated.
const script = Object.assign(document.createElement("script"), { src: "node_modules/babylonjs/babylon.js" });
await new Promise((onload) => document.head.append(Object.assign(script, { onload })));

export async function draw(canvas, runSnippet) {
  const engine = new BABYLON.Engine(canvas, false, { preserveDrawingBuffer: true, useExactSrgbConversions: true });
  const scene = new BABYLON.Scene(engine);
  const camera = new BABYLON.FreeCamera("camera", new BABYLON.Vector3(0, 0, -6), scene);
  camera.fov = Math.PI / 6;
  await runSnippet({ BABYLON, scene });
  for (const [x, metallic, roughness] of [[-2.2, 1, 0.5], [0, 1, 0], [2.2, 0, 1]]) {
    const sphere = BABYLON.MeshBuilder.CreateSphere("sphere", { diameter: 2, segments: 64 }, scene);
    sphere.position.x = x;
    sphere.material = Object.assign(new BABYLON.PBRMaterial("white", scene), { metallic, roughness, metallicF0Factor: 0 });
  }
  await scene.whenReadyAsync();
  scene.render();
}
