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


def grade(folder: Path) -> Outcome:
    before = to_bytes(skyline())
    (folder / "look.cube").write_text("LUT_1D_SIZE 3\n0.1 0 0\n0.7 0.5 0.3\n1 1 0.8\n")
    after = run("A grade", folder, "color.png", before)
    graded = np.dstack([255 * np.interp(before[..., c] / 255, [0, 0.5, 1], curve)
                        for c, curve in enumerate([[0, 0.3, 0.8], [0, 0.5, 1], [0.1, 0.7, 1]])])
    return Outcome(before, after, 0.2 * before + 0.8 * graded, (before, after))


def logo(folder: Path) -> Outcome:
    """The logo's transparent pixels are green, which must not show."""
    alpha = (16 - np.abs(np.hypot(X - 47.5, Y - 47.5) - 30))[:96, :96, None].clip(0, 1)
    write_film(folder, [skyline()] * 3)
    ring = np.dstack([np.where(alpha > 0, [240, 250, 250], [0, 255, 0]), 255 * alpha])
    run("A logo", folder, "logo.png", to_bytes(ring))
    before, after = read_film(folder, "in.mp4")[2], read_film(folder, "out.mp4")[2]
    cover = np.zeros((HEIGHT, WIDTH, 1))
    cover[8:56, -56:-8] = alpha.reshape(48, 2, 48, 2, 1).mean(axis=(1, 3))
    return Outcome(before, after, (1 - cover) * before + cover * [240, 250, 250], (before, after))


def green_screen(folder: Path) -> Outcome:
    head = (np.hypot(X - 96, Y - 44) < 20)[..., None]
    figure = head | (np.hypot(X - 96, (Y - 128) / 1.5) < 44)[..., None]
    front = np.where(head, [130, 160, 215], [40, 190, 220])
    screen = (0.5 + X[..., None] / 300) * [70, 185, 45]
    write_film(folder, [np.where(figure, front, screen)] * 3)
    run("A green screen", folder, "color.png", to_bytes(skyline()))
    before, after = read_film(folder, "in.mp4")[2], read_film(folder, "out.mp4")[2]
    return Outcome(before, after, np.where(figure, front, skyline()), (before, after))


def deinterlace(folder: Path) -> Outcome:
    def scene(time: float) -> np.ndarray:
        ball = (24 - np.hypot(X - 40 - 24 * time, Y - 40)).clip(0, 1)[..., None]
        return (1 - ball) * skyline() + ball * 235

    woven = [np.where(Y[..., None] % 2, scene(i + 0.5), scene(i)) for i in range(3)]
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -i - -flags +ildct+ilme "
          "-vf setfield=tff,scale=interl=1,format=yuv420p -crf 4 in.mp4", folder,
          to_bytes(np.array(woven)).tobytes())
    shell(code_of("Interlaced SD to progressive HD", "sh"), folder)
    shown = shell("ffprobe -v error -show_entries stream=width,height,field_order -of csv out.mp4",
                  folder)
    assert shown.split() == [b"stream,1280,720,progressive"]
    shell(f"ffmpeg -v error -i out.mp4 -vf crop=1080:720,scale={WIDTH}:{HEIGHT}:"
          "flags=lanczos+accurate_rnd+full_chroma_int,format=bgr24 -c:v rawvideo small.nut", folder)
    before, after = to_bytes(woven[2]), read_film(folder, "small.nut")[2]
    return Outcome(before, after, scene(2), (before, after))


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
    draw(grade, logo, green_screen, deinterlace, pixelate, bilateral, median, crossfade,
         pillarbox, depth_colors)
