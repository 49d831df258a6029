"""python readers.py OUT: opens our KTX, KTX2 and OpenEXR files with other people's readers."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import OpenEXR

HERE = Path(__file__).resolve().parent
OUT = Path(sys.argv[1]).resolve() / "readers"
SIZE, IRRADIANCE = 64, 32


def output(*command, **options):
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE, **options).stdout


def bake(name, *options):
    OUT.mkdir(parents=True, exist_ok=True)
    output(os.environ["OVENBIRD"], "env", "sky", "-o", OUT / name, "--size", SIZE, "--backend", "cpu", *options)
    return OUT / name


def with_libktx(file):
    return output("cargo", "run", "--locked", "--quiet", "--package", "ovenbird_libktx_check", file, cwd=HERE)


def colours(raw, texels):
    if texels != "rgb9e5":
        return np.frombuffer(raw, {"rgba32f": "<f4", "rgba16f": "<f2"}[texels]).reshape(-1, 4)[:, :3]
    words = np.frombuffer(raw, "<u4")[:, None]
    return (words >> [0, 9, 18] & 511) * 2.0 ** ((words >> 27).astype(int) - 24)


def check(what, got, expected, texels):
    error = (np.abs(got - expected).max(1) / expected.max(1)).max()
    print(f"{what}: off by at most {error:.5f}")
    assert error <= {"rgba32f": 2e-7, "rgba16f": 2**-11, "rgb9e5": 2**-9 * 1.01}[texels], what


payload = colours(bake("sky.envm").read_bytes()[24:], "rgba32f")
diffuse, chain = payload[: 6 * IRRADIANCE**2] / np.pi, payload[6 * IRRADIANCE**2 :]
for texels in ["rgba32f", "rgba16f", "rgb9e5", "bc6h"]:
    bake("sky.dds", "--format", texels)
    bake("plain.ktx2", "--format", texels)
    bake("packed.ktx2", "--format", texels, "--zstd")
    for ending, expected in [("", chain), ("_diffuse", diffuse)]:
        raw = output("node", HERE / "web/levels.js", OUT / f"plain{ending}.ktx2")
        assert raw == with_libktx(OUT / f"plain{ending}.ktx2") == with_libktx(OUT / f"packed{ending}.ktx2")
        if texels == "bc6h":
            # The quick tests decode the DDS file's blocks.
            blocks = lambda data: sorted(data[at : at + 16] for at in range(0, len(data), 16))
            assert blocks(raw) == blocks((OUT / f"sky{ending}.dds").read_bytes()[148:])
            print(f"ktx-parse and libktx, bc6h{ending}: the DDS file's blocks")
        else:
            check(f"ktx-parse and libktx, {texels}{ending}", colours(raw, texels), expected, texels)

for texels in ["rgba32f", "rgba16f"]:
    bake("sky.exr", "--format", texels)
    for ending, expected in [("", chain), ("_diffuse", diffuse)]:
        with OpenEXR.File(str(OUT / f"sky{ending}.exr")) as file:
            got = np.concatenate([part.channels["RGBA"].pixels.reshape(-1, 4)[:, :3] for part in file.parts])
        check(f"OpenEXR, {texels}{ending}", got, expected, texels)

bake("filament", "--target", "filament", "--rotate", 90)
check("libktx, Filament's skybox", colours(with_libktx(OUT / "filament/sky_skybox.ktx"), "rgba16f"), chain[: 6 * SIZE**2], "rgba16f")
