"""python shown.py OUT PANORAMA.hdr: the error on screen in the real three.js and Godot, of our bakes and of their own filters.

three.js is also measured on the other panoramas in that folder. The tables of docs/performance.md are printed, and the
picture of the difference is saved in OUT.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).resolve().parent
OUT = Path(sys.argv[1]).resolve() / "shown"
PANORAMA = Path(sys.argv[2]).resolve()
ROUGHNESSES = np.arange(2, 21) / 20
DIRECTIONS = 400
OWN_FILTER = """const sky = await new HDRLoader().loadAsync("source.hdr");
sky.mapping = THREE.EquirectangularReflectionMapping;
scene.environment = scene.background = sky;"""


def run(*command):
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, text=True, timeout=900).stdout


def panorama_directions(width, height):
    turn, down = np.meshgrid((np.arange(width) + 0.5) / width * 2 * np.pi - np.pi, (np.arange(height) + 0.5) / height * np.pi)
    return np.dstack([np.sin(down) * np.cos(turn), np.cos(down), np.sin(down) * np.sin(turn)]).reshape(-1, 3)


def emitters(sky, block):
    """Directions, and light and area times solid angle. Dim pixels are joined in squares of `block`."""
    height, width, _ = sky.shape
    directions = panorama_directions(width, height).reshape(sky.shape)
    light = np.dstack([sky, np.ones((height, width))]) * np.sqrt(1 - directions[..., 1:2] ** 2)
    is_bright = sky.sum(2) > 4 * sky.sum(2).mean()
    joined = (light * ~is_bright[..., None]).reshape(height // block, block, width // block, block, 4).sum((1, 3))
    directions = np.vstack([directions[is_bright], panorama_directions(width // block, height // block)])
    return directions.astype(np.float32), np.vstack([light[is_bright], joined.reshape(-1, 4)]).astype(np.float32)


def integral(path, directions, roughnesses):
    """The mean of the panorama under each GGX lobe, as [roughness, direction, colour]."""
    sky = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., ::-1]
    sums = np.zeros((len(roughnesses), len(directions), 4))
    for total, roughness in zip(sums, roughnesses):
        # A square is kept to a quarter of the lobe's radius.
        pixels, light = emitters(sky, 1 if roughness < 0.18 else 2 if roughness < 0.25 else 4)
        # Small pieces stay in the cache.
        for start in range(0, len(pixels), 128):
            cosines = directions.astype(np.float32) @ pixels[start : start + 128].T
            spread = cosines * np.float32((roughness**4 - 1) / 2) + np.float32((1 + roughness**4) / 2)
            total += (np.maximum(cosines, 0) / (spread * spread)) @ light[start : start + 128]
    return sums[..., :3] / sums[..., 3:]


def errors(got, true):
    return np.abs(got - true).sum(-1) / true.sum(-1)


def even_directions(count):
    height = 1 - (2 * np.arange(count) + 1) / count
    turn = np.arange(count) * np.pi * (3 - 5**0.5)
    return np.c_[np.sqrt(1 - height**2) * np.cos(turn), height, np.sqrt(1 - height**2) * np.sin(turn)]


def three_folder(name, path, options):
    """A folder with the lines that light a page: ours if there are options, and else three.js's own."""
    folder = OUT / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    shutil.copy(path, folder / "source.hdr")
    record = {"load": OWN_FILTER, "bytes": [path.stat().st_size]}
    if options:
        record = json.loads(run(os.environ["OVENBIRD"], "env", path, "-o", folder, "--target", "three", "--json", *options))
    (folder / "snippet.txt").write_text(record["load"])
    return folder, record


def in_browser(page, folder):
    return json.loads(run("node", HERE / "web/draw.js", shutil.which("chromium"), page, folder))


def read_in_three(folder, directions, roughnesses):
    """`directions` are the same for each roughness, or have a row for each."""
    shape = (len(roughnesses), directions.shape[-2])
    probes = np.dstack([np.broadcast_to(directions, (*shape, 3)), np.broadcast_to(np.reshape(roughnesses, (-1, 1)), shape)])
    width = 100 if probes[..., 0].size % 100 == 0 else 1
    (folder / "probes.json").write_text(json.dumps({"width": width, "height": probes[..., 0].size // width, "probes": probes.ravel().tolist()}))
    return np.reshape(in_browser("three_levels", folder), (*shape, 4))[..., :3]


def within_a_budget():
    print("\n| Panorama | Source, kB | three.js's own filter | `--budget 500k`: kB | Size | Format | On screen |\n|---|---|---|---|---|---|---|")
    directions, means = even_directions(DIRECTIONS), []
    for path in sorted(PANORAMA.parent.glob("*.hdr")):
        true = integral(path, directions, ROUGHNESSES)
        (own, source), (ours, record) = three_folder("own", path, []), three_folder("ours", path, ["--budget", "500k"])
        means.append([errors(read_in_three(folder, directions, ROUGHNESSES), true).mean() for folder in (own, ours)])
        print(f"| {path.stem} | {source['bytes'][0] // 1000} | {means[-1][0]:.1%} | {record['bytes'][0] // 1000} | {record['size']} | {record['format']} | {means[-1][1]:.1%} |", flush=True)
    print("| Mean | | {:.1%} | | | | {:.1%} |".format(*np.mean(means, 0)))


def texel_centres(size, count):
    """Of a cube, at random. A cube's centres are the same set however its faces lie."""
    random = np.random.default_rng(size)
    points = np.c_[(2 * random.integers(size, size=(count, 2)) + 1) / size - 1, random.choice([-1, 1], count)]
    points = np.array([np.roll(point, random.integers(3)) for point in points])
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def in_three():
    print("\n| In three.js | kB | At texels, worst mip | On screen | At roughness 1 | Fetch to first frame |\n|---|---|---|---|---|---|")
    directions = even_directions(DIRECTIONS)
    true = integral(PANORAMA, directions, ROUGHNESSES)
    # The five rough mips of a cube of 256.
    levels = 1 - np.sqrt(1 - np.arange(1, 6) / 5)
    centres = np.array([texel_centres(256 >> mip, 200) for mip in range(1, 6)])
    at_centres = np.array([integral(PANORAMA, points, [roughness])[0] for points, roughness in zip(centres, levels)])
    grid = panorama_directions(100, 50)
    at_grid = integral(PANORAMA, grid, [0.3, 0.7])
    columns = []
    for name, options in [("Its own filter", []), ("`--exact`", ["--exact"]), ("Fitted", ["--size", 256]), ("`--budget 500k`", ["--budget", "500k"])]:
        folder, record = three_folder("one", PANORAMA, options)
        shown = errors(read_in_three(folder, directions, ROUGHNESSES), true)
        texels = errors(read_in_three(folder, centres, levels), at_centres).mean(1).max()
        wait = np.median([in_browser("three", folder) for _ in range(3)])
        print(f"| {name} | {record['bytes'][0] // 1000} | {texels:.2%} | {shown.mean():.1%} | {shown[-1].mean():.1%} | {wait:.0f} ms |", flush=True)
        ratio = read_in_three(folder, grid, [0.3, 0.7]).sum(-1) / at_grid.sum(-1)
        columns.append(difference_picture(name.replace("`", "").replace("Its", "three.js's"), ratio.reshape(100, 100)))
    cv2.imwrite(str(OUT / "difference.jpg"), np.hstack(columns[:3]))


def difference_picture(title, ratio):
    """White is right. Full red is 30% too bright, and full blue 30% too dark."""
    halves = [cv2.resize(half, (392, 196), interpolation=cv2.INTER_LINEAR) for half in np.split(ratio - 1, 2)]
    off = np.clip(np.vstack([halves[0], np.zeros((8, 392)), halves[1]]) / 0.3, -1, 1)
    picture = np.dstack([1 - np.maximum(off, 0), 1 - np.abs(off), 1 - np.maximum(-off, 0)])
    picture = np.pad(np.round(255 * picture).astype(np.uint8), ((32, 4), (4, 4), (0, 0)), constant_values=255)
    return cv2.putText(picture, title, (6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (0, 0, 0), 1, cv2.LINE_AA)


def in_godot():
    print("\n| In Godot | On screen | At roughness 1 | p99 there |\n|---|---|---|---|")
    OUT.mkdir(parents=True, exist_ok=True)
    run("xvfb-run", "-a", HERE.parent / "scripts/godot", "--path", HERE.parent / "godot_ext", "--resolution", "64x64", "-s", "bench/shown.gd", "--", PANORAMA, OUT)
    edge = 50
    across, down = (axis.ravel() for axis in np.meshgrid(*[(2 * np.arange(edge) + 1) / edge - 1] * 2))
    faces = []
    for ahead in np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]]):
        up = np.array([0, 0, 1] if ahead[1] else [0, 1, 0])
        faces.append(ahead + np.outer(across, np.cross(ahead, up)) - np.outer(down, up))
    rays = np.vstack(faces)
    lengths = np.linalg.norm(rays, axis=1)
    shares = lengths**-3 / (lengths**-3).sum()
    picked = np.random.default_rng(0).choice(len(rays), 1500, p=shares)
    # The light comes from behind the camera, and Godot's panorama has +Z where ours has +X.
    x, y, z = -(rays / lengths[:, None]).T
    directions = np.c_[z, y, -x]
    true = integral(PANORAMA, directions[picked], ROUGHNESSES)
    # A percentile needs more directions than a mean, so roughness 1 is judged in every pixel.
    roughest = integral(PANORAMA, directions, [1.0])[0]
    read = lambda name: np.fromfile(OUT / f"{name}.bin", np.float32).reshape(len(ROUGHNESSES), -1, 3)
    for title, name in [("Its own filter", "godot"), ("The add-on", "ours")]:
        got = read(name) / read("white")
        last = errors(got[-1], roughest)
        p99 = np.percentile(last, 99, weights=shares, method="inverted_cdf")
        print(f"| {title} | {errors(got[:, picked], true).mean():.2%} | {last @ shares:.1%} | {p99:.1%} |", flush=True)


in_godot()
in_three()
within_a_budget()
