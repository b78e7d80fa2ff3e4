#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the recipes of recipes-over-time.md on generated input, and draws their pictures.

    meson devenv -C build "$PWD/tests/system/recipes/over_time.py"

The tests judge the same runs.
"""
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from recipe import (HEIGHT, WIDTH, Outcome, X, Y, code_of, draw, read_film, shell, skyline,
                    write_film)

FOCAL_LENGTH = 180


def write_stack(folder: Path, name: str, frames: np.ndarray) -> None:
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{name}-{number:03}.png"), frame)


def denoise(folder: Path, pan: float = 1, noise: float = 18) -> Outcome:
    """The camera turns by `pan` pixels a frame, and ends on the skyline."""
    def view(shift: float) -> np.ndarray:
        return cv2.warpAffine(skyline(), np.array([[1, 0, shift], [0, 1, 0]]), (WIDTH, HEIGHT),
                              borderMode=cv2.BORDER_WRAP)

    clean = np.array([view(shift) for shift in np.arange(15.0, -1, -1) * pan])
    write_film(folder, clean + np.random.default_rng(1).normal(0, noise, (16, HEIGHT, WIDTH, 1)))
    (folder / "keep-motion.cl").write_text(code_of("Denoise", "c"))
    shell(code_of("Denoise", "sh"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "denoised.mp4")[-1]
    return Outcome(before, after, skyline(), (before, after))


def long_exposure(folder: Path) -> Outcome:
    def frame(turn: float) -> np.ndarray:
        picture = skyline() * 0.25
        for radius, start, color in (30, 0, (255, 255, 255)), (52, 2, (90, 220, 255)):
            angle = start + turn * 40 / radius
            center = round(96 + radius * np.cos(angle)), round(64 + radius * np.sin(angle))
            cv2.circle(picture, center, 9, color, -1)
        return picture

    write_film(folder, map(frame, np.linspace(0, 2, 48)))
    shell(code_of("Long exposure", "sh"), folder)
    film, after = read_film(folder, "in.mp4"), cv2.imread(str(folder / "exposure.png"))
    return Outcome(film[-1], after, film.mean(axis=0), (film[-1], after))


def read_points(path: Path) -> np.ndarray:
    return np.frombuffer(path.read_bytes().split(b"end_header\n", 1)[1], "<f4").reshape(-1, 3)


def draw_cloud(folder: Path, points: np.ndarray) -> np.ndarray:
    points.astype("<f4").tofile(folder / "points.f32")
    shell("gst-launch-1.0 filesrc location=points.f32 blocksize=1000000 ! "
          f"application/x-pointcloud,format=XYZ,layout=compact,width={WIDTH},height={HEIGHT},"
          "framerate=0/1 ! clcloudview yaw=40 pitch=15 zoom=1.5 point-size=1 ! "
          f"video/x-raw,width={WIDTH},height={HEIGHT} ! pngenc ! filesink location=view.png",
          folder)
    return cv2.imread(str(folder / "view.png"))


def steadier_depth(folder: Path) -> Outcome:
    def unproject(millimetres: np.ndarray) -> np.ndarray:
        rays = np.dstack([X - WIDTH / 2, Y - HEIGHT / 2, np.full_like(X, FOCAL_LENGTH)])
        return (rays / FOCAL_LENGTH * millimetres[..., None] / 1000)[millimetres > 0]

    generator = np.random.default_rng(2)
    dome = 1500 - 9 * np.sqrt(np.maximum(40**2 - (X - WIDTH / 2)**2 - (Y - HEIGHT / 2)**2, 0))
    shape = 20, HEIGHT, WIDTH
    frames = (generator.normal(dome, 30, shape) * (generator.random(shape) > 0.3)).astype("u2")
    write_stack(folder, "depth", frames)
    matrix = [FOCAL_LENGTH, 0, WIDTH / 2, 0, FOCAL_LENGTH, HEIGHT / 2, 0, 0, 1]
    (folder / "camera.yaml").write_text(f"camera_matrix: {{rows: 3, cols: 3, data: {matrix}}}\n")

    shell(code_of("Steadier depth", "sh"), folder)
    before, after = unproject(frames[-1]), read_points(folder / "cloud.ply")
    pictures = draw_cloud(folder, before), draw_cloud(folder, after)
    return Outcome(before, after, unproject(dome), pictures)


def sums_into_numpy(folder: Path) -> Outcome:
    def stretch(counts: np.ndarray) -> np.ndarray:
        return (counts * 255.0 / counts.max()).astype("u1")

    radius, angle = np.hypot(X - 96, (Y - 64) * 1.5), np.arctan2((Y - 64) * 1.5, X - 96)
    spiral = 0.1 + 0.4 * np.exp(-radius / 45) * (1.2 + np.cos(2 * angle - radius / 7))
    frames = np.random.default_rng(3).poisson(spiral, (100, HEIGHT, WIDTH)).astype("u2")
    write_stack(folder, "frame", frames)

    shell(code_of("Sums into NumPy", "sh"), folder)
    names: dict[str, Any] = {}
    exec(code_of("Sums into NumPy", "python").replace("sum.npy", str(folder / "sum.npy")), names)
    total = names["total"][..., 0]
    return Outcome(frames[-1], total, frames.sum(axis=0), (stretch(frames[-1]), stretch(total)))


if __name__ == "__main__":
    draw(denoise, long_exposure, steadier_depth, sums_into_numpy)
