# SPDX-License-Identifier: LGPL-2.1-or-later
"""Recipes for cllut and for clprogram's effects. Most ideals are the same effect in NumPy.

The recipes from pixelate() on are not in the guides, so their commands are here.
"""
from pathlib import Path

import cv2
import numpy as np

from recipe import Outcome, code_of, gaussian, read_film, shell, to_bytes, write_film
from scene import HEIGHT, WIDTH, X, Y, balloon, glow, person, skyline, town


def run_on_still(command: str, folder: Path, picture: np.ndarray) -> np.ndarray:
    cv2.imwrite(str(folder / "color.png"), picture)
    shell(command, folder)
    return cv2.imread(str(folder / "out.png"))


def run_effect(effect: str, folder: Path, picture: np.ndarray) -> np.ndarray:
    return run_on_still("gst-launch-1.0 filesrc location=color.png ! decodebin ! "
                        f"clprogram location={effect} ! pngenc ! filesink location=out.png",
                        folder, picture)


def neighbours(picture: np.ndarray, radius: int) -> np.ndarray:
    """The square around each pixel. The axes are y, x, channel, and y and x in the square."""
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
    before = to_bytes(town())
    (folder / "look.cube").write_text("LUT_1D_SIZE 3\n0.1 0 0\n0.7 0.5 0.3\n1 1 0.8\n")
    after = run_on_still(code_of("A grade"), folder, before)
    graded = np.dstack([255 * np.interp(before[..., c] / 255, [0, 0.5, 1], curve)
                        for c, curve in enumerate([[0, 0.3, 0.8], [0, 0.5, 1], [0.1, 0.7, 1]])])
    return Outcome(before, after, 0.2 * before + 0.8 * graded)


def logo(folder: Path) -> Outcome:
    """The logo's transparent pixels are green, which must not show."""
    y, x = np.mgrid[:144, :144] - 71.5
    ring = 8 - np.abs(np.hypot(x, y) - 62)
    arrow = np.minimum(x + 20, 19 - x / 2 - 0.87 * np.abs(y))
    alpha, white = np.maximum(ring, arrow).clip(0, 1)[..., None], [240, 250, 250]
    cv2.imwrite(str(folder / "logo.png"),
                to_bytes(np.dstack([np.where(alpha > 0, white, [0, 255, 0]), 255 * alpha])))
    write_film(folder, [town()] * 3)
    shell(code_of("A logo"), folder)
    before, after = read_film(folder, "in.mp4")[2], read_film(folder, "out.mp4")[2]
    cover = np.zeros((HEIGHT, WIDTH, 1))
    cover[8:80, -80:-8] = alpha.reshape(72, 2, 72, 2, 1).mean(axis=(1, 3))
    return Outcome(before, after, (1 - cover) * before + cover * white)


def green_screen(folder: Path) -> Outcome:
    """The screen is unevenly lit."""
    figure, screen = person(12), (0.5 + X[..., None] / 600) * [70, 185, 45]
    write_film(folder, [figure.over(screen)] * 3)
    cv2.imwrite(str(folder / "color.png"), to_bytes(town()))
    shell(code_of("A green screen"), folder)
    before, after = read_film(folder, "in.mp4")[2], read_film(folder, "out.mp4")[2]
    return Outcome(before, after, figure.over(town()))


def deinterlace(folder: Path) -> Outcome:
    """The town is a little soft, since the recipe's scaling would cost its finest lines."""
    def scene(time: float) -> np.ndarray:
        return balloon(230 + 16 * time, 52).over(gaussian(town(), 0.7))

    woven = [np.where(Y[..., None] % 2, scene(i + 0.5), scene(i)) for i in range(3)]
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -i - -flags +ildct+ilme "
          "-vf setfield=tff,scale=interl=1,format=yuv420p -crf 4 in.mp4", folder,
          to_bytes(np.array(woven)).tobytes())
    shell(code_of("Interlaced SD to progressive HD"), folder)
    shown = shell("ffprobe -v error -show_entries stream=width,height,field_order -of csv out.mp4",
                  folder)
    assert shown.split() == [b"stream,1280,720,progressive"]
    shell(f"ffmpeg -v error -i out.mp4 -vf crop=1080:720,scale={WIDTH}:{HEIGHT}:"
          "flags=lanczos+accurate_rnd+full_chroma_int,format=bgr24 -c:v rawvideo small.nut", folder)
    before, after = to_bytes(woven[2]), read_film(folder, "small.nut")[2]
    return Outcome(before, after, scene(2))


def denoise(folder: Path) -> Outcome:
    """A balloon drifts over the town. The ideal is the last frame without its noise."""
    clean = np.array([balloon(220 + 2 * number, 52).over(town()) for number in range(16)])
    noise = np.random.default_rng(0).normal(0, 0.03 * 255, (16, HEIGHT, WIDTH, 1))
    write_film(folder, list(clean + noise))
    shell(code_of("Denoise a film"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "denoised.mp4")[-1]
    return Outcome(before, after, clean[-1])


def pixelate(folder: Path) -> Outcome:
    before = to_bytes(town())
    after = run_effect('pixelate.cl params="size=5"', folder, before)
    return Outcome(before, after, before[Y // 5 * 5, X // 5 * 5])


def bilateral(folder: Path) -> Outcome:
    before = to_bytes(np.random.default_rng(0).normal(skyline(), 10))
    after = run_effect('bilateral.cl params="sigma=1.5, range=0.1"', folder, before)
    around = neighbours(before, 3)
    change = ((around - before[..., None, None]) / (0.1 * 255)) ** 2
    distance = np.add.outer(np.arange(-3, 4) ** 2, np.arange(-3, 4) ** 2) / 1.5 ** 2
    weights = np.exp(-0.5 * (distance + change.mean(axis=2, keepdims=True)))
    ideal = (weights * around).sum(axis=(3, 4)) / weights.sum(axis=(3, 4))
    return Outcome(before, after, ideal)


def median(folder: Path) -> Outcome:
    random, shape = np.random.default_rng(0), skyline().shape
    specks = random.random((*shape[:2], 1)) < 0.08
    before = to_bytes(np.where(specks, random.integers(0, 256, shape), skyline()))
    after = run_effect("median.cl", folder, before)
    return Outcome(before, after, np.median(neighbours(before, 1), axis=(3, 4)))


def crossfade(folder: Path) -> Outcome:
    """Fades to a still of half the size. The outcome is the frame halfway through."""
    light = glow(260, 100, 85, 85)[::2, ::2]
    sun = to_bytes((1 - light) * [160, 110, 60] + light * [120, 230, 250])
    cv2.imwrite(str(folder / "color.png"), sun)
    write_film(folder, [town()] * 11)
    shell("gst-launch-1.0 clpair name=p ! "
          'clprogram location=crossfade.cl use-companion=true params="start=0, duration=0.4" ! '
          "x264enc pass=qual quantizer=10 ! mp4mux ! filesink location=out.mp4 "
          "filesrc location=in.mp4 ! decodebin ! p.sink "
          "filesrc location=color.png ! decodebin ! p.companion", folder)
    before, after = read_film(folder, "in.mp4")[5], read_film(folder, "out.mp4")[5]
    other = bilinear(sun, np.arange(WIDTH) / 2 - 0.25, np.arange(HEIGHT) / 2 - 0.25)
    return Outcome(before, after, (before + other) / 2)


def pillarbox(folder: Path) -> Outcome:
    before = to_bytes(skyline()[:, 40:112])
    after = run_on_still(
        "gst-launch-1.0 filesrc location=color.png ! decodebin ! tee name=t "
        "clpair name=p match=order ! clprogram location=pillarbox.cl use-companion=true "
        "resize=true ! video/x-raw,width=228,height=128 ! pngenc ! filesink location=out.png "
        "t. ! queue ! p.sink  t. ! queue ! clconvolve sigma=3 ! p.companion", folder, before)
    taps = np.exp(-np.arange(-9, 10) ** 2 / 18)
    blurred = neighbours(before, 9) @ taps @ taps / taps.sum() ** 2
    zoom = 228 / 72
    ideal = 0.6 * bilinear(blurred.round(), (np.arange(228) - 113.5) / zoom + 35.5,
                           (np.arange(128) - 63.5) / zoom + 63.5)
    ideal[:, 78:150] = before
    return Outcome(before, after, ideal)


def depth_colors(folder: Path) -> Outcome:
    ball = 1600 - ((X - 70) ** 2 + (Y - 70) ** 2)
    before = np.where(ball > 0, 1700 - 15 * np.sqrt(ball.clip(0)), 4400 - 11 * Y).astype("u2")
    before[20:40, 140:170] = 0
    cv2.imwrite(str(folder / "depth.png"), before)
    shell("gst-launch-1.0 filesrc location=depth.png ! pngdec ! "
          'clprogram location=depth-colors.cl params="near=1, far=4" ! '
          "video/x-raw,format=RGB ! pngenc ! filesink location=out.png", folder)
    blue_green_red = [[0, 0, 0, 255, 255], [0, 255, 255, 255, 0], [255, 255, 0, 0, 0]]
    ideal = np.dstack([np.interp(before, np.linspace(1000, 4000, 5), stops) * (before > 0)
                       for stops in blue_green_red])
    return Outcome(before, cv2.imread(str(folder / "out.png")), ideal)
