# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the scripts share that run the manual's recipes and draw their pictures."""
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parents[3]
PICTURES = ROOT / "docs" / "pictures"
WIDTH, HEIGHT = 192, 128
X, Y = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))


@dataclass
class Outcome:
    before: np.ndarray  # The input, or its last frame.
    after: np.ndarray
    ideal: np.ndarray
    pictures: tuple[np.ndarray, np.ndarray]


def code_of(heading: str, language: str) -> str:
    pages = "".join(page.read_text("utf-8") for page in PICTURES.parent.glob("recipes-*.md"))
    section = pages.split(f"## {heading}\n")[1]
    return re.findall(f"```{language}\n(.*?)```", section, re.DOTALL)[0]


def shell(command: str, folder: Path, given: bytes = b"") -> bytes:
    return subprocess.run(["sh", "-c", command], cwd=folder, input=given, stdout=subprocess.PIPE,
                          check=True, timeout=300).stdout


def write_film(folder: Path, frames: Iterable[np.ndarray]) -> None:
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -i - "
          "-pix_fmt yuv420p -crf 4 in.mp4", folder,
          b"".join(frame.clip(0, 255).round().astype("u1").tobytes() for frame in frames))


def read_film(folder: Path, name: str) -> np.ndarray:
    pixels = shell(f"ffmpeg -v error -i {name} -f rawvideo -pix_fmt bgr24 -", folder)
    return np.frombuffer(pixels, "u1").reshape(-1, HEIGHT, WIDTH, 3)


def skyline() -> np.ndarray:
    picture = np.dstack([150 - Y * 0.5, 80 + Y * 0.3, 50 + Y * 0.9])
    for left, top in (4, 70), (42, 46), (80, 82), (118, 58), (156, 76):
        cv2.rectangle(picture, (left, top), (left + 31, HEIGHT), (60, 50, 48), -1)
        lit = (X > left + 2) & (X < left + 29) & (Y > top + 3) & ((X - left) % 8 > 4) & (Y % 9 > 5)
        picture[lit] = 110, 170, 190
    return picture


def draw(*recipes: Callable[[Path], Outcome]) -> None:
    for recipe in recipes:
        with tempfile.TemporaryDirectory() as folder:
            before, after = recipe(Path(folder)).pictures
        picture = np.hstack([before, np.full_like(before[:, :4], 255), after])
        path = PICTURES / f"{recipe.__name__.replace('_', '-')}.png"
        cv2.imwrite(str(path), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])
