# SPDX-License-Identifier: LGPL-2.1-or-later
"""Helpers for running the guides' recipes on generated input.

A recipe is a function that works in an empty folder and returns an Outcome. The tests judge it,
and docs/pictures/recipes.py draws it.
"""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from scene import HEIGHT, WIDTH

GUIDES = Path(__file__).resolve().parents[3] / "docs" / "guides"
ACCURATELY = "-sws_flags accurate_rnd+full_chroma_int+bicubic"


@dataclass
class Outcome:
    before: np.ndarray  # The input, or one of its frames.
    after: np.ndarray
    ideal: np.ndarray  # What `after` should be, found without the plugin.


def code_of(heading: str, language: str = "sh") -> str:
    """The first block of code under a guide's heading."""
    pages = "".join(page.read_text("utf-8") for page in GUIDES.glob("*.md"))
    _, section = pages.split(f"\n## {heading}\n")
    return re.findall(f"```{language}\n(.*?)```", section.split("\n## ")[0], re.DOTALL)[0]


def shell(command: str, folder: Path, given: bytes = b"") -> bytes:
    return subprocess.run(["sh", "-ec", command], cwd=folder, input=given, stdout=subprocess.PIPE,
                          check=True, timeout=300).stdout


def to_bytes(picture: np.ndarray) -> np.ndarray:
    return picture.clip(0, 255).round().astype("u1")


def gaussian(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def resize(picture: np.ndarray, height: int) -> np.ndarray:
    size = round(picture.shape[1] * height / picture.shape[0]), height
    method = cv2.INTER_AREA if height < picture.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(picture, size, interpolation=method)


def write_film(folder: Path, frames: list[np.ndarray]) -> None:
    height, width, _ = frames[0].shape
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt bgr24 -s {width}x{height} -i - {ACCURATELY} "
          "-pix_fmt yuv420p -preset veryfast -crf 4 in.mp4", folder,
          b"".join(to_bytes(frame).tobytes() for frame in frames))


def read_film(folder: Path, name: str, shape: tuple[int, ...] = (HEIGHT, WIDTH, 3)) -> np.ndarray:
    pixels = shell(f"ffmpeg -v error -i {name} {ACCURATELY} -f rawvideo -pix_fmt bgr24 -", folder)
    return np.frombuffer(pixels, "u1").reshape(-1, *shape)
