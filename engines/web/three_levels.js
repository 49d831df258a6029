// Returns what three.js reads of the snippet's scene.environment, in the directions and at the roughnesses of probes.json.
import * as THREE from "three";
import { HDRLoader } from "./three/examples/jsm/loaders/HDRLoader.js";
import { KTX2Loader } from "./three/examples/jsm/loaders/KTX2Loader.js";

export async function draw(canvas, runSnippet) {
  const renderer = new THREE.WebGLRenderer({ canvas });
  const scene = new THREE.Scene();
  await runSnippet({ THREE, HDRLoader, KTX2Loader, renderer, scene });
  const { width, height, probes } = await (await fetch("probes.json")).json();
  const table = new THREE.DataTexture(new Float32Array(probes), width, height, THREE.RGBAFormat, THREE.FloatType);
  table.needsUpdate = true;

  // The engine's own function, looking straight at a surface that faces each direction.
  const material = new THREE.MeshStandardMaterial();
  material.onBeforeCompile = (shader) => {
    shader.uniforms.probes = { value: table };
    shader.fragmentShader = `uniform sampler2D probes;\n${shader.fragmentShader}`.replace(
      "#include <dithering_fragment>",
      `vec4 probe = texelFetch(probes, ivec2(gl_FragCoord.xy), 0);
      gl_FragColor = vec4(getIBLRadiance(probe.xyz, probe.xyz, probe.w), 1.0);`,
    );
  };
  scene.background = null;
  scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material).translateZ(-1));
  const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  renderer.render(scene, new THREE.OrthographicCamera());
  const pixels = new Float32Array(4 * width * height);
  renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
  return Array.from(pixels);
}
