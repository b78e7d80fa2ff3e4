# SPDX-License-Identifier: LGPL-2.1-or-later
"""Writes the manual's pictures."""
from pathlib import Path

import cv2
import numpy as np


def halve(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def save(name: str, *panels: np.ndarray) -> None:
    """Puts BGR or grey panels of one height side by side, in NAME.png beside this script."""
    gap = np.full((len(panels[0]), 8, 3), 255)
    parts = [part for panel in panels
             for part in (gap, panel if panel.ndim == 3 else np.dstack([panel] * 3))]
    # Steps of 4 levels are hard to see, and make the file much smaller.
    picture = (np.rint(np.hstack(parts[1:]) / 4) * 4).clip(0, 255).astype("u1")
    cv2.imwrite(str(Path(__file__).with_name(f"{name}.png")), picture,
                [cv2.IMWRITE_PNG_COMPRESSION, 9])
