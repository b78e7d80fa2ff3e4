#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the recipes of recipes-with-effects.md on generated input, and draws their pictures.

    meson devenv -C build "$PWD/tests/system/recipes/effects.py"

Each outcome's ideal is the same effect in NumPy, and the tests compare with it.
"""
import shutil
from pathlib import Path

import cv2
import numpy as np

from recipe import (HEIGHT, ROOT, WIDTH, X, Y, Outcome, code_of, draw, read_film, shell,
                    skyline, write_film)

EFFECTS = ROOT / "examples" / "effects"


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return picture.clip(0, 255).round().astype("u1")


def run(heading: str, folder: Path, name: str, picture: np.ndarray) -> np.ndarray:
    shutil.copytree(EFFECTS, folder, dirs_exist_ok=True)
    cv2.imwrite(str(folder / name), picture)
    shell(code_of(heading, "sh"), folder)
    return cv2.imread(str(folder / "out.png")) if (folder / "out.png").exists() else picture


def neighbours(picture: np.ndarray, radius: int) -> np.ndarray:
    """Indexed by row, column, channel, and the neighbour's row and column."""
    padded = np.pad(picture.astype("f8"), [(radius, radius), (radius, radius), (0, 0)], "edge")
    side = 2 * radius + 1
    return np.lib.stride_tricks.sliding_window_view(padded, (side, side, 3))[:, :, 0].transpose(
        0, 1, 4, 2, 3)


def bilinear(picture: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    def shares(places: np.ndarray, size: int) -> np.ndarray:
        return (1 - np.abs(places.clip(0, size - 1)[:, None] - np.arange(size))).clip(0)
    return np.einsum("yv,vuc,xu->yxc", shares(rows, picture.shape[0]), picture.astype("f8"),
                     shares(columns, picture.shape[1]), optimize=True)


def pixelate(folder: Path) -> Outcome:
    before = to_bytes(skyline())
    after = run("Pixelate", folder, "color.png", before)
    return Outcome(before, after, before[Y // 5 * 5, X // 5 * 5], (before, after))


def bilateral(folder: Path) -> Outcome:
    before = to_bytes(skyline() + np.random.default_rng(0).normal(0, 10, (HEIGHT, WIDTH, 3)))
    after = run("Denoise and keep edges", folder, "color.png", before)
    around = neighbours(before, 3)
    change = ((around - before[..., None, None]) / (0.1 * 255)) ** 2
    distance = np.add.outer(np.arange(-3, 4) ** 2, np.arange(-3, 4) ** 2) / 1.5 ** 2
    weights = np.exp(-0.5 * (distance + change.mean(axis=2, keepdims=True)))
    ideal = (weights * around).sum(axis=(3, 4)) / weights.sum(axis=(3, 4))
    return Outcome(before, after, ideal, (before, after))


def median(folder: Path) -> Outcome:
    random = np.random.default_rng(0)
    specks = random.random((HEIGHT, WIDTH, 1)) < 0.08
    before = to_bytes(np.where(specks, random.integers(0, 256, (HEIGHT, WIDTH, 3)), skyline()))
    after = run("Remove specks", folder, "color.png", before)
    return Outcome(before, after, np.median(neighbours(before, 1), axis=(3, 4)), (before, after))


def crossfade(folder: Path) -> Outcome:
    glow = np.exp(-((X - 130) ** 2 + (Y - 50) ** 2) / 1800)[::2, ::2, None]
    sun = to_bytes((1 - glow) * [160, 110, 60] + glow * [120, 230, 250])
    write_film(folder, [skyline()] * 11)
    run("Cross-fade", folder, "color.png", sun)
    before, after = read_film(folder, "in.mp4")[5], read_film(folder, "out.mp4")[5]
    other = bilinear(sun, np.arange(WIDTH) / 2 - 0.25, np.arange(HEIGHT) / 2 - 0.25)
    return Outcome(before, after, (before + other) / 2, (before, after))


def pillarbox(folder: Path) -> Outcome:
    before = to_bytes(skyline()[:, 40:112])
    after = run("Blurred pillarbox", folder, "color.png", before)
    taps = np.exp(-np.arange(-9, 10) ** 2 / 18)
    blurred = neighbours(before, 9) @ taps @ taps / taps.sum() ** 2
    zoom = 228 / 72
    ideal = 0.6 * bilinear(blurred.round(), (np.arange(228) - 113.5) / zoom + 35.5,
                           (np.arange(HEIGHT) - 63.5) / zoom + 63.5)
    ideal[:, 78:150] = before
    return Outcome(before, after, ideal, (before, after))


def depth_colors(folder: Path) -> Outcome:
    ball = 1600 - ((X - 70) ** 2 + (Y - 70) ** 2)
    before = np.where(ball > 0, 1700 - 15 * np.sqrt(ball.clip(0)), 4400 - 22 * Y).astype("u2")
    before[20:40, 140:170] = 0
    after = run("Depth in colours", folder, "depth.png", before)
    blue_green_red = [[0, 0, 0, 255, 255], [0, 255, 255, 255, 0], [255, 255, 0, 0, 0]]
    ideal = np.dstack([np.interp(before, np.linspace(1000, 4000, 5), stops) * (before > 0)
                       for stops in blue_green_red])
    return Outcome(before, after, ideal, (np.dstack([to_bytes(before / 18)] * 3), after))


if __name__ == "__main__":
    draw(pixelate, bilateral, median, crossfade, pillarbox, depth_colors)
