#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the recipes of recipes-for-pictures.md on generated input, and draws their pictures.

    meson devenv -C build "$PWD/tests/system/recipes/filters.py"

The tests judge the same runs.
"""
import shutil
from pathlib import Path

import cv2
import numpy as np

from recipe import HEIGHT, ROOT, Outcome, code_of, draw, read_film, shell, skyline, write_film


def gaussian(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def resize(picture: np.ndarray, height: int) -> np.ndarray:
    size = round(picture.shape[1] * height / picture.shape[0]), height
    method = cv2.INTER_AREA if height < picture.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=method)


def first_frame(folder: Path, name: str) -> np.ndarray:
    """As a player shows it, of any size."""
    png = shell(f"ffmpeg -v error -i {name} -sws_flags accurate_rnd+full_chroma_int+bicubic "
                "-frames:v 1 -c:v png -f image2pipe -", folder)
    return cv2.imdecode(np.frombuffer(png, "u1"), cv2.IMREAD_COLOR)


def blur(folder: Path, has_sound: bool = True) -> Outcome:
    # Longer than an encoder's look-ahead, so that the sound has to wait for it.
    write_film(folder, [skyline()] * 150)
    if has_sound:
        shell("mv in.mp4 mute.mp4 && "
              "ffmpeg -v error -i mute.mp4 -f lavfi -i sine=d=6 -c:v copy in.mp4", folder)
    shell(code_of("Blur", "sh"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "blurred.mp4")[-1]
    return Outcome(before, after, gaussian(before, 3), (before, after))


def sharpen(folder: Path) -> Outcome:
    write_film(folder, [gaussian(skyline(), 1.2)] * 2)
    shell(code_of("Sharpen", "sh"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "sharpened.mp4")[-1]
    return Outcome(before, after, skyline(), (before, after))


def sobel_edges(folder: Path) -> Outcome:
    before = skyline().round().astype("u1")
    cv2.imwrite(str(folder / "color.png"), before)
    shell(code_of("Sobel edges", "sh"), folder)
    after = cv2.imread(str(folder / "edges.png"))
    luma = before @ [0.0722, 0.7152, 0.2126]
    slope = cv2.Sobel(luma, -1, 1, 0, borderType=cv2.BORDER_REPLICATE) / 4
    return Outcome(before, after[..., 0], (slope + 127.5).clip(0, 255), (before, after))


def upright_to_wide(folder: Path) -> Outcome:
    write_film(folder, [np.rot90(resize(skyline(), 192)[:, 80:208])] * 2)
    (folder / "in.mp4").rename(folder / "flat.mp4")
    # The second form is for FFmpeg 5, which lacks the first one's option.
    shell("ffmpeg -v quiet -display_rotation 270 -i flat.mp4 -c copy in.mp4 || "
          "ffmpeg -v error -i flat.mp4 -c copy -metadata:s:v rotate=270 in.mp4", folder)
    shutil.copy(ROOT / "examples" / "effects" / "pillarbox.cl", folder)
    shell(code_of("Make an upright phone video wide", "sh"), folder)
    before, after = first_frame(folder, "in.mp4"), first_frame(folder, "wide.mp4")
    ideal = 0.6 * resize(gaussian(resize(before, 180), 4), 1920)[600:1320]
    ideal[:, 400:880] = resize(before, 720)
    return Outcome(before, after, ideal, (resize(before, HEIGHT), resize(after, HEIGHT)))


def two_sizes(folder: Path) -> Outcome:
    """`before` is the larger copy."""
    write_film(folder, [skyline()] * 2)
    shell(code_of("Make two sizes from one decode", "sh"), folder)
    large, small = first_frame(folder, "720p.mp4"), first_frame(folder, "360p.mp4")
    beside = np.pad(resize(small, HEIGHT // 2), ((HEIGHT // 2, 0), (0, 0), (0, 0)),
                    constant_values=255)
    return Outcome(large, small, resize(first_frame(folder, "in.mp4"), 360),
                   (resize(large, HEIGHT), beside))


if __name__ == "__main__":
    draw(blur, sharpen, sobel_edges, upright_to_wide, two_sizes)
