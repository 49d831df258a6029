// Draws the scene of engines/scene.py, lit by a snippet.
import * as THREE from "three";
import { HDRLoader } from "./node_modules/three/examples/jsm/loaders/HDRLoader.js";
import { KTX2Loader } from "./node_modules/three/examples/jsm/loaders/KTX2Loader.js";

export async function draw(canvas, runSnippet) {
  const renderer = new THREE.WebGLRenderer({ canvas, preserveDrawingBuffer: true });
  const scene = new THREE.Scene();
  await runSnippet({ THREE, HDRLoader, KTX2Loader, renderer, scene });
  for (const [x, metalness, roughness] of [[-2.2, 1, 0.5], [0, 1, 0], [2.2, 0, 1]]) {
    const material = new THREE.MeshPhysicalMaterial({ metalness, roughness, specularIntensity: 0 });
    scene.add(new THREE.Mesh(new THREE.SphereGeometry(1, 128, 64), material).translateX(x));
  }
  renderer.render(scene, new THREE.PerspectiveCamera(30, canvas.width / canvas.height).translateZ(6));
}
