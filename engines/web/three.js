// Draws the scene of engines/scene.py, lit by a snippet. It returns the milliseconds from fetch to frame.
import * as THREE from "three";
import { KTX2Loader } from "./three/examples/jsm/loaders/KTX2Loader.js";

const loaderName = parseInt(THREE.REVISION) < 180 ? "RGBELoader" : "HDRLoader";
const HDRLoader = (await import(`./three/examples/jsm/loaders/${loaderName}.js`))[loaderName];

export async function draw(canvas, runSnippet) {
  const renderer = new THREE.WebGLRenderer({ canvas, preserveDrawingBuffer: true });
  const scene = new THREE.Scene();
  const started = performance.now();
  await runSnippet({ THREE, HDRLoader, KTX2Loader, renderer, scene });
  for (const [x, metalness, roughness] of [[-2.2, 1, 0.5], [0, 1, 0], [2.2, 0, 1]]) {
    const material = new THREE.MeshPhysicalMaterial({ metalness, roughness, specularIntensity: 0 });
    scene.add(new THREE.Mesh(new THREE.SphereGeometry(1, 128, 64), material).translateX(x));
  }
  renderer.render(scene, new THREE.PerspectiveCamera(30, canvas.width / canvas.height).translateZ(6));
  // Reading a pixel waits for the frame.
  const gl = renderer.getContext();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  return performance.now() - started;
}
