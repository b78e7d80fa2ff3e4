#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes the README's picture: one generated scene, and what two pipelines make of it.

    meson devenv -C build "$PWD/docs/pictures/overview.py"
"""
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from panels import halve, save

# Twice the size that is shown, which smooths the edges.
WIDTH, HEIGHT, FOCAL_LENGTH = 800, 600, 760
FLOOR, WALL = 0.75, 4.2
LIGHT = np.array([-0.5, -0.75, -0.43])
# Centres and radii in metres, and colours as BGR. The first is the subject.
BALLS = [((-0.12, 0.25, 2.2), 0.5, (50, 70, 235)), ((0.95, 0.47, 2.9), 0.28, (40, 190, 250)),
         ((-1.25, 0.4, 3.3), 0.35, (210, 140, 40))]
SOURCE = "filesrc location={}.png ! pngdec"
SINK = "pngenc ! filesink location=out.png"


def shell(command: str, folder: Path) -> None:
    subprocess.run(["sh", "-c", command], cwd=folder, check=True)


def hit(origins: np.ndarray, rays: np.ndarray, centre: tuple[float, ...],
        radius: float) -> np.ndarray:
    """The distance to a ball, in lengths of each ray; infinity if the ray misses."""
    offset = centre - origins
    along, length = (rays * offset).sum(axis=-1), (rays * rays).sum(axis=-1)
    room = along**2 - length * ((offset * offset).sum(axis=-1) - radius**2)
    return np.where((room > 0) & (along > 0), (along - np.sqrt(abs(room))) / length, np.inf)


def paint_room(points: np.ndarray, is_floor: np.ndarray) -> np.ndarray:
    x, y, z = points.transpose(2, 0, 1)
    tiles = (np.floor(x * 2.5) + np.floor(z * 2.5)) % 2
    floor = np.where(tiles[..., None], (228, 236, 240), (130, 125, 105))
    row = np.floor(y * 6)
    along = x * 2.5 + row / 2
    shade = 0.9 + 0.1 * np.sin(np.floor(along) * 12.9 + row * 78.2)
    is_mortar = (y * 6 % 1 < 0.12) | (along % 1 < 0.05)
    wall = np.where(is_mortar[..., None], (225, 232, 235), shade[..., None] * (150, 160, 70))
    color = np.where(is_floor[..., None], floor, wall)
    shadow = np.any([np.isfinite(hit(points, LIGHT, *ball[:2])) for ball in BALLS], axis=0)
    return color * (1 - 0.4 * cv2.GaussianBlur(shadow.astype(float), (0, 0), 4))[..., None]


def scene() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The depth in metres, the colours, and where the subject is."""
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([u - WIDTH / 2, v - HEIGHT * 0.35, np.full(u.shape, FOCAL_LENGTH)])
    rays = rays / FOCAL_LENGTH
    depth = np.minimum(FLOOR / np.maximum(rays[..., 1], 1e-6), WALL)
    color = paint_room(rays * depth[..., None], depth < WALL)

    for centre, radius, paint in reversed(BALLS):
        distance = hit(np.zeros(3), rays, centre, radius)
        covers = distance < depth
        depth = np.where(covers, distance, depth)
        normals = (rays * depth[..., None] - centre) / radius
        diffuse = 0.4 + 0.6 * (normals @ LIGHT).clip(0, 1)
        gloss = 170 * (normals @ (-0.3, -0.44, -0.846)).clip(0, 1) ** 80
        color = np.where(covers[..., None], diffuse[..., None] * paint + gloss[..., None], color)
    return depth, color.clip(0, 255), covers


def run(folder: Path, elements: str, sink: str, companion: str) -> np.ndarray:
    shell(f"gst-launch-1.0 -q clpair name=p ! {elements} ! {SINK} {SOURCE.format(sink)} ! p.sink "
          f"{SOURCE.format(companion)} ! p.companion", folder)
    return cv2.imread(str(folder / "out.png"))


def main() -> None:
    depth, color, subject = scene()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cv2.imwrite(f"{name}/depth.png", np.rint(depth * 1000).astype("u2"))
        cv2.imwrite(f"{name}/color.png", color.astype("u1"))
        cv2.imwrite(f"{name}/matte.png", subject.astype("u1") * 255)
        blurred = run(folder, "clconvolve sigma=12 matte=isolate invert=true", "color", "matte")
        cloud = run(folder,
                    f"cldepthtocloud fx={FOCAL_LENGTH} fy={FOCAL_LENGTH} cx={WIDTH / 2} "
                    f"cy={HEIGHT * 0.35} ! clcloudview yaw=20 pitch=14 zoom=0.95 point-size=4 ! "
                    f"video/x-raw,width={WIDTH},height={HEIGHT}", "depth", "color")

    save("overview", *map(halve, (color, blurred, cloud)))


if __name__ == "__main__":
    main()
