"""The scene that every engine draws, its skies, and what it should look like.

Three white unit spheres stand at x = -2.2, 0 and 2.2: rough metal, a mirror and matte. The camera is at
z = 6, with a vertical field of 30 degrees.
"""

import cv2
import numpy as np

WIDTH, HEIGHT = 1024, 384
ROUGH, MIRROR, MATTE = -2.2, 0.0, 2.2
GREY = 0.5


def uniform():
    return np.full((128, 256, 3), GREY, np.float32)


def labelled():
    """Named bands of colour, with a small magenta sun."""
    sky = np.zeros((512, 1024, 3), np.uint8)
    colours = [(150, 40, 40), (40, 130, 40), (40, 60, 170), (130, 110, 20)]
    for quarter, (colour, word) in enumerate(zip(colours, ["Back", "Left", "Front", "Right"])):
        sky[:, 256 * quarter : 256 * (quarter + 1)] = colour
        cv2.putText(sky, word, (256 * quarter + 45, 276), cv2.FONT_HERSHEY_SIMPLEX, 2.0, (220, 220, 220), 6)
    sky[340:] //= 4
    sun = cv2.circle(np.zeros(sky.shape[:2], np.uint8), (670, 170), 5, 1, -1)
    radiance = np.where(sun[..., None], [400.0, 0.0, 400.0], sky / 255.0)
    return np.roll(radiance, -128, axis=1).astype(np.float32)


def rays():
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    focal = HEIGHT / 2 / np.tan(np.radians(15))
    rays = np.dstack([x - WIDTH / 2, HEIGHT / 2 - y, np.full(x.shape, -focal)])
    return rays / np.linalg.norm(rays, axis=2, keepdims=True)


def sphere(x):
    """The pixels well inside the sphere at x, and the normals there."""
    offset = np.array([x, 0.0, -6.0])
    along = rays() @ offset
    facing_squared = 1 - (offset @ offset - along**2)
    distance = along - np.sqrt(np.maximum(facing_squared, 0))
    return facing_squared > 0.3, rays() * distance[..., None] - offset


def in_mirror(panorama, turn_degrees):
    """The mirror's picture of a panorama whose centre is +X turned about +Y."""
    _, normals = sphere(MIRROR)
    x, y, z = np.moveaxis(rays() - 2 * np.sum(rays() * normals, 2, keepdims=True) * normals, 2, 0)
    across = (0.5 + np.arctan2(z, x) / (2 * np.pi) + turn_degrees / 360) % 1
    down = np.arccos(np.clip(y, -1, 1)) / np.pi
    rows, columns, _ = panorama.shape
    return np.minimum(panorama[(down * (rows - 1)).astype(int), (across * (columns - 1)).astype(int)], 1)


def sun_in_mirror(picture):
    """The pixel at the middle of the sun's reflection."""
    red, green, blue = np.moveaxis(picture, 2, 0)
    return np.argwhere(sphere(MIRROR)[0] & (red > 0.9) & (blue > 0.9) & (green < 0.5)).mean(0)
