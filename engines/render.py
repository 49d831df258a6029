"""python render.py OUT [ENGINE...]: bakes with each preset, and has the real engine run the printed lines."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

import scene

HERE = Path(__file__).resolve().parent
OUT = Path(sys.argv[1]).resolve()
THREE_LOADER = """const sky = await new HDRLoader().loadAsync("source.hdr");
sky.mapping = THREE.EquirectangularReflectionMapping;
scene.environment = scene.background = sky;"""
BABYLON_LOADER = """scene.environmentTexture = new BABYLON.HDRCubeTexture("source.hdr", scene, 256, false, true, false, true);
scene.createDefaultSkybox(scene.environmentTexture, true);"""
# Releases before 8 know only the harmonics.
WITHOUT_DIFFUSE_CUBE = """
await new Promise((loaded) => scene.environmentTexture.onLoadObservable.addOnce(loaded));
scene.environmentTexture.getInternalTexture()._irradianceTexture = null;"""
# The npm loader leaves the harmonics aside, where the C++ one uses them.
WITH_HARMONICS = """
scene.setIndirectLight(Filament.IndirectLight.Builder()
  .reflections(light.getReflectionsTexture()).irradianceSh(3, light.shfloats).build(engine));"""
TARGETS = {"three160": "three-cubeuv", "three186": "three-cubeuv"}
failures = []


def run(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=1800, **options)
    if done.returncode or "ERROR" in done.stderr:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def in_browser(page, three="three"):
    return lambda folder: run("node", HERE / "web/draw.js", shutil.which("chromium"), page, folder, three)


def with_snippet(lines):
    return lambda folder: (folder / "snippet.txt").write_text(lines)


def in_godot(folder):
    shutil.copytree(HERE / "godot", folder, dirs_exist_ok=True)
    run("xvfb-run", "-a", HERE.parent / "scripts/godot", "--path", folder, "-s", "draw.gd")


def in_bevy(folder):
    block, lines = OUT / "snippet.rs", "{\n%s\n}" % (folder / "snippet.txt").read_text()
    if not block.exists() or block.read_text() != lines:
        block.write_text(lines)
    cargo = ["cargo", "run", "--locked", "--quiet", "--package", "ovenbird_bevy_check", folder]
    # Debian's validation layer is too old for the debug information in Bevy's shaders.
    run(*cargo, cwd=HERE, env=os.environ | {"OVENBIRD_SNIPPET": str(block), "WGPU_DEBUG": "0"})


def with_cmgen(folder):
    run("cmgen", "--quiet", "--format=ktx", "--size=256", "--sh-window=no", "--deploy=env", "source.hdr", cwd=folder)
    for file in (folder / "env").glob("*.ktx"):
        file.replace(folder / file.name)


# How to draw, where its panorama's centre is, the formats to try, and what makes a folder use its own loader.
ENGINES = {
    "three": (in_browser("three"), 0, ["rgba16f", "rgba32f", "uastc"], with_snippet(THREE_LOADER)),
    "three160": (in_browser("three", "three160"), 0, ["rgba16f", "rgba32f"], with_snippet(THREE_LOADER)),
    "three186": (in_browser("three", "three186"), 0, ["rgba16f", "uastc"], with_snippet(THREE_LOADER)),
    "babylon": (in_browser("babylon"), 90, ["rgbd"], with_snippet(BABYLON_LOADER)),
    "filament": (in_browser("filament"), -90, ["rgba16f"], with_cmgen),
    "godot": (in_godot, -90, ["rgba16f", "rgba32f", "rgb9e5", "bc6h"], lambda folder: (folder / "snippet.txt").unlink()),
    "bevy": (in_bevy, 0, ["rgb9e5", "rgba16f", "rgba32f", "bc6h"], None),
}


def picture(engine, title, panorama, texels, change=None):
    """The engine's picture, in linear light. It is also kept as OUT/ENGINE-TITLE.png."""
    folder = OUT / f"{engine}-{title}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in ["source.hdr", "env.hdr"]:
        cv2.imwrite(str(folder / name), panorama[..., ::-1])
    options = ["--target", TARGETS.get(engine, engine), "--format", texels, "--size", 256, "--json"]
    record = json.loads(run(os.environ["OVENBIRD"], "env", folder / "env.hdr", "-o", folder, *options))
    (folder / "snippet.txt").write_text(record["load"])
    if change:
        change(folder)
    ENGINES[engine][0](folder)
    codes = np.fromfile(folder / "picture.rgba", np.uint8).reshape(scene.HEIGHT, scene.WIDTH, 4)[..., :3] / 255
    decoded = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    linear = codes if engine == "filament" else decoded
    cv2.imwrite(f"{folder}.png", np.round(255 * linear[..., ::-1] ** (1 / 2.2)).astype(np.uint8))
    return linear


def check(what, figure, most):
    print(f"{what}: {figure:.3f} (at most {most})", flush=True)
    if not figure <= most:
        failures.append(what)


def difference(a, b, sphere):
    inside = scene.sphere(sphere)[0]
    return np.abs(a - b)[inside].mean() / b[inside].mean()


def check_engine(engine):
    _, turn, formats, use_own_loader = ENGINES[engine]
    sky = scene.labelled()
    if turn == 90:
        # The sun would be behind the mirror.
        sky = np.roll(sky, sky.shape[1] // 2, axis=1)
    expected = scene.in_mirror(sky, turn)
    for texels in reversed(formats):
        ours = picture(engine, texels, sky, texels)
        check(f"{engine}, {texels}: the mirror against a traced one", difference(ours, expected, scene.MIRROR), 0.1)
        distance = np.linalg.norm(scene.sun_in_mirror(ours) - scene.sun_in_mirror(expected))
        check(f"{engine}, {texels}: pixels from the traced sun", distance, 1.5)
    grey = picture(engine, "uniform", scene.uniform(), formats[0])
    check(f"{engine}: matte under a uniform sky", difference(grey, np.full_like(grey, scene.GREY), scene.MATTE), 0.03)
    if not use_own_loader:
        return
    own = picture(engine, "own", sky, formats[0], use_own_loader)
    # cmgen 1.9 itself moves the sun by half a degree, which is two pixels here.
    apart = np.linalg.norm(scene.sun_in_mirror(ours) - scene.sun_in_mirror(own))
    check(f"{engine}: pixels from its own loader's sun", apart, 2.5 if engine == "filament" else 1)
    for name, sphere in [("rough metal", scene.ROUGH), ("matte", scene.MATTE)]:
        # The engines' own filters are rough estimates, so this only catches a wrong scale or curve.
        check(f"{engine}: {name} against its own filter", difference(ours, own, sphere), 0.15)
    if lines := {"filament": WITH_HARMONICS, "babylon": WITHOUT_DIFFUSE_CUBE}.get(engine):
        add_harmonics = lambda folder: (folder / "snippet.txt").write_text((folder / "snippet.txt").read_text() + lines)
        from_harmonics = picture(engine, "harmonics", sky, formats[0], add_harmonics)
        check(f"{engine}: matte from the harmonics against the cube", difference(from_harmonics, ours, scene.MATTE), 0.05)


def check_refusal(engine, other):
    """The lines that were printed for one release of three.js must stop on another."""
    command = ["node", HERE / "web/draw.js", shutil.which("chromium"), "three", OUT / f"{engine}-rgba16f", other]
    said = subprocess.run(command, capture_output=True, text=True, timeout=300).stderr
    check(f"{engine}: its lines run on in {other}", "This file needs three.js" not in said, 0)


for name in sys.argv[2:] or ENGINES:
    check_engine(name)
    if other := {"three": "three186", "three186": "three"}.get(name):
        check_refusal(name, other)
sys.exit(f"Failed: {failures}" if failures else 0)
