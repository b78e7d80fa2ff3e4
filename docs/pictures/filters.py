#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the recipes of recipes-for-pictures.md on generated input, and draws their pictures.

    meson devenv -C build "$PWD/docs/pictures/filters.py"

The tests judge the same runs.
"""
from pathlib import Path

import cv2
import numpy as np

from recipe import Outcome, code_of, draw, read_film, shell, skyline, write_film


def gaussian(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def blur(folder: Path) -> Outcome:
    # Longer than an encoder's look-ahead, so that the sound has to wait for it.
    write_film(folder, [skyline()] * 150)
    shell("mv in.mp4 mute.mp4 && ffmpeg -v error -i mute.mp4 -f lavfi -i sine=d=6 -c:v copy in.mp4",
          folder)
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


if __name__ == "__main__":
    draw(blur, sharpen, sobel_edges)
