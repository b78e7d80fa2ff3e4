# SPDX-License-Identifier: LGPL-2.1-or-later
"""The hiding guide's recipes."""
import math
import shlex
import sys
from pathlib import Path

import cv2
import numpy as np

from recipe import Outcome, code_of, gaussian, read_film, shell, to_bytes, write_film
from scene import HEIGHT, PLATE, WIDTH, X, Y, car, face_at, person, town

FRAMES = 12


def street(frame: int) -> np.ndarray:
    return person(frame).over(car().over(town()))


def keep_means(picture: np.ndarray, box: tuple[int, int, int, int], growth: int = 0) -> np.ndarray:
    """Hides a box as clredact does by default in 4:2:0. The box and its margin must lie inside the
    picture. `growth` widens it on both sides, as happens to a held box that was moving."""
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
    write_film(folder, [street(frame) for frame in range(FRAMES)])
    lines = [(frame, "plate", *PLATE) for frame in range(FRAMES)]
    lines += [(frame, "face", *face_at(frame)) for frame in range(FRAMES) if frame % 3 < 2]
    (folder / "boxes.txt").write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))
    (folder / "hide.py").write_text(code_of("Hide faces and plates", "python"))
    shell(shlex.join([sys.executable, "hide.py"]), folder)
    before, after = read_film(folder, "in.mp4"), read_film(folder, "hidden.mp4")
    missed = [number % 3 == 2 for number in range(FRAMES)]
    ideal = np.array([keep_means(keep_means(frame, PLATE), face_at(n - missed[n]), 4 * missed[n])
                      for n, frame in enumerate(before)])
    return Outcome(before, after, ideal)


def pixelate_regions(folder: Path) -> Outcome:
    write_film(folder, [street(0)] * 2)
    shell(code_of("Pixelate faces and plates"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "pixelated.mp4")[-1]
    return Outcome(before, after, before[Y // 20 * 20, X // 20 * 20])


def blur_a_background(folder: Path) -> Outcome:
    """The ideal blurs the town alone, and then puts the person in front of it."""
    figure = person(24)
    write_film(folder, [figure.over(town())] * 2)
    outline = cv2.dilate(to_bytes(255 * figure.alpha()), np.ones((3, 3)))
    cv2.imwrite(str(folder / "matte.png"),
                cv2.resize(outline, (WIDTH // 4, HEIGHT // 4), interpolation=cv2.INTER_AREA))
    shell(code_of("Blur a background"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "portrait.mp4")[-1]
    return Outcome(before, after, figure.over(gaussian(town(), 4)))
