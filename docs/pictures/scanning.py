#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes scanning.png: a depth frame of a generated room, and the room's mesh.

    meson devenv -C build "$PWD/docs/pictures/scanning.py"
"""
import re
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from panels import halve, save

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 800, 600


def scan(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles that the guide's "Scan a room" makes."""
    sys.path += [str(ROOT / "examples"), str(ROOT / "tests" / "system" / "recipes")]
    import moving_camera
    import recipe
    moving_camera.record_scan(folder, scale=2)
    recipe.shell(recipe.code_of("Scan a room"), folder)

    header, body = (folder / "room.ply").read_bytes().split(b"end_header\n", 1)
    vertices = np.frombuffer(body, [("xyz", "<f4", 3), ("normal", "<f4", 3), ("rgb", "u1", 3)],
                             int(re.findall(rb"vertex (\d+)", header)[0]))
    faces = np.frombuffer(body, [("count", "u1"), ("corners", "<i4", 3)], offset=vertices.nbytes)
    return vertices, faces["corners"]


def draw(points: np.ndarray, triangles: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """The mesh, seen from behind the camera's path. Far triangles are painted first."""
    turn = cv2.Rodrigues(np.radians(30) * np.array([0, np.cos(0.7), np.sin(0.7)]))[0]
    seen = points @ turn.T + [-0.35, 0, 1.3]
    pixels = (16 * (seen[:, :2] / seen[:, 2:] * 700 + [WIDTH / 2, HEIGHT / 2])).astype("i4")
    ordered = triangles[np.argsort(-seen[triangles[:, 0], 2])]
    picture = np.full((HEIGHT, WIDTH, 3), 255, "u1")
    for corners, color in zip(pixels[ordered], colors[ordered].mean(axis=1).tolist()):
        cv2.fillConvexPoly(picture, corners, color, shift=4)
    return halve(picture)


def shade(normals: np.ndarray) -> np.ndarray:
    return np.repeat(140 + 110 * normals @ [[-0.45], [-0.65], [-0.6]], 3, axis=-1)


def shade_frame(path: Path) -> np.ndarray:
    depth = cv2.imread(str(path), cv2.IMREAD_UNCHANGED).astype(float)
    v, u = np.indices(depth.shape)
    points = np.dstack([(u - 160) / 220, (v - 120) / 220, np.ones(u.shape)]) * depth[..., None]
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    picture = shade(normals / np.linalg.norm(normals, axis=2, keepdims=True))
    return cv2.resize(picture.astype("u1"), (WIDTH // 2, HEIGHT // 2))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        vertices, triangles = scan(Path(folder))
        frame = shade_frame(sorted(Path(folder).glob("depth/*"))[15])
    meshes = [draw(vertices["xyz"], triangles, colors)
              for colors in (shade(vertices["normal"]), vertices["rgb"][:, ::-1])]
    save("scanning", frame, *meshes)


if __name__ == "__main__":
    main()
