#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes camera-to-cloud.png: a generated depth frame, and two views of its cloud.

    meson devenv -C build "$PWD/docs/pictures/camera-to-cloud.py"
"""
import subprocess
import tempfile

import cv2
import numpy as np

from panels import halve, save

# Twice the size that is shown, which smooths the edges.
WIDTH, HEIGHT, FOCAL_LENGTH = 800, 600, 656
CX, CY = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
BALLS = [((-0.6, 0.35, 2.3), 0.45, (60, 80, 230)), ((0.55, 0.5, 2.0), 0.3, (220, 150, 50))]


def scene() -> tuple[np.ndarray, np.ndarray]:
    """Balls on a chequered floor before a wall, as metres and BGR."""
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([(u - CX) / FOCAL_LENGTH, (v - CY) / FOCAL_LENGTH, np.ones(u.shape)])
    depth = np.minimum(0.8 / np.maximum(rays[..., 1], 1e-6), 3.3)
    squares = np.floor(rays * depth[..., None] * 2.5 + 0.01).sum(axis=2) % 2
    color = np.where(squares[..., None], (225, 230, 235), (120, 150, 130))

    for centre, radius, paint in BALLS:
        along, length = rays @ centre, (rays * rays).sum(axis=2)
        room = along**2 - length * (np.dot(centre, centre) - radius**2)
        depth = np.where(room > 0, (along - np.sqrt(abs(room))) / length, depth)
        light = (rays * depth[..., None] - centre) @ (-0.3, -0.6, -0.74) / radius
        color = np.where(room[..., None] > 0, (0.6 + 0.4 * light[..., None]) * paint, color)
    return depth, color


def view(folder: str, properties: str) -> np.ndarray:
    line = (f"clpair name=p ! cldepthtocloud fx={FOCAL_LENGTH} fy={FOCAL_LENGTH} cx={CX} cy={CY} "
            f"! clcloudview yaw=25 pitch=15 zoom=0.92 point-size=3 {properties} ! "
            f"video/x-raw,width={WIDTH},height={HEIGHT} ! pngenc ! "
            "filesink location=view.png filesrc location=depth.png ! pngdec ! p.sink "
            "filesrc location=color.png ! pngdec ! p.companion")
    subprocess.run(["gst-launch-1.0", "-q", *line.split()], cwd=folder, check=True)
    return cv2.imread(f"{folder}/view.png")


def main() -> None:
    depth, color = scene()
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/depth.png", np.rint(depth * 1000).astype("u2"))
        cv2.imwrite(f"{folder}/color.png", color.astype("u1"))
        panels = (np.interp(depth, (1.5, 3.5), (255, 30)), view(folder, "color-by-depth=true"),
                  view(folder, ""))
    save("camera-to-cloud", *map(halve, panels))


if __name__ == "__main__":
    main()
