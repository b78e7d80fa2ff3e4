#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the recipes of recipes-for-regions.md on generated input, and draws their pictures.

    meson devenv -C build "$PWD/tests/system/recipes/regions.py"

The tests judge the same runs.
"""
import math
import shlex
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np

from recipe import (HEIGHT, ROOT, WIDTH, Outcome, X, Y, code_of, draw, read_film, shell,
                    skyline, write_film)

FRAMES = 12
PLATE = 120, 100, 60, 20


def face_at(frame: int) -> tuple[int, int, int, int]:
    return 24 + 2 * frame, 30, 40, 48


def draw_person(picture: np.ndarray, frame: int) -> np.ndarray:
    left, top, width, height = face_at(frame)
    x, y = left + width // 2, top + height // 2
    cv2.ellipse(picture, (x, HEIGHT), (36, 52), 0, 0, 360, (40, 40, 220), -1)
    cv2.ellipse(picture, (x, y), (width // 2 - 1, height // 2 - 1), 0, 0, 360, (150, 190, 240), -1)
    for eye in x - 8, x + 8:
        cv2.circle(picture, (eye, y - 5), 3, (40, 30, 30), -1)
    cv2.ellipse(picture, (x, y + 6), (10, 7), 0, 20, 160, (40, 30, 130), 2)
    return picture


def street(frame: int) -> np.ndarray:
    # OpenCV 5 writes text only on bytes.
    picture = draw_person(skyline(), frame).clip(0, 255).round().astype("u1")
    cv2.rectangle(picture, PLATE, (240, 240, 240), -1)
    cv2.putText(picture, "AB 123", (123, 115), cv2.FONT_HERSHEY_PLAIN, 0.9, (20, 20, 20))
    return picture


def keep_means(picture: np.ndarray, box: tuple[int, int, int, int], growth: int = 0) -> np.ndarray:
    """What clredact's defaults make of a box in 4:2:0 that stays inside the picture."""
    x, y, width, height = box
    across, down = 2 * math.ceil(width / 10) + growth, 2 * math.ceil(height / 10)
    result = picture.copy()
    part = result[y - down:y + height + down, x - across:x + width + across]
    size = part.shape[1::-1]
    cells = [round(4 * side / max(size)) for side in size]
    part[:] = cv2.resize(cv2.resize(part, cells, interpolation=cv2.INTER_AREA), size)
    return result


def hide_faces_and_plates(folder: Path) -> Outcome:
    """The detector misses the face in every third frame."""
    write_film(folder, map(street, range(FRAMES)))
    lines = [(frame, "plate", *PLATE) for frame in range(FRAMES)]
    lines += [(frame, "face", *face_at(frame)) for frame in range(FRAMES) if frame % 3 < 2]
    (folder / "boxes.txt").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    (folder / "hide.py").write_text(code_of("Hide faces and plates", "python"))
    shell(shlex.join([sys.executable, "hide.py"]), folder)
    before, after = read_film(folder, "in.mp4"), read_film(folder, "hidden.mp4")
    missed = [number % 3 == 2 for number in range(FRAMES)]
    ideal = np.array([keep_means(keep_means(frame, PLATE), face_at(n - missed[n]), 2 * missed[n])
                      for n, frame in enumerate(before)])
    return Outcome(before, after, ideal, (before[-2], after[-2]))


def pixelate_regions(folder: Path) -> Outcome:
    write_film(folder, [street(0)] * 2)
    shutil.copy(ROOT / "examples" / "effects" / "pixelate.cl", folder)
    shell(code_of("Pixelate faces and plates", "sh"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "pixelated.mp4")[-1]
    return Outcome(before, after, before[Y // 16 * 16, X // 16 * 16], (before, after))


def blur_a_background(folder: Path) -> Outcome:
    """The ideal is the person before the blurred houses, had those been filmed alone."""
    write_film(folder, [draw_person(skyline(), 24)] * 2)
    outline = draw_person(np.zeros((HEIGHT, WIDTH, 3)), 24).any(axis=2).astype("u1") * 255
    matte = cv2.resize(cv2.dilate(outline, np.ones((3, 3))), (WIDTH // 4, HEIGHT // 4),
                       interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(folder / "matte.png"), matte)
    shell(code_of("Blur a background", "sh"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "portrait.mp4")[-1]
    houses = cv2.GaussianBlur(skyline(), (0, 0), 4, borderType=cv2.BORDER_REPLICATE)
    return Outcome(before, after, draw_person(houses, 24), (before, after))


if __name__ == "__main__":
    draw(hide_faces_and_plates, pixelate_regions, blur_a_background)
