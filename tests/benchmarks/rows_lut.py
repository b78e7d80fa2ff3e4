# SPDX-License-Identifier: LGPL-2.1-or-later
"""cllut beside FFmpeg's lut3d, and beside a copy on the device."""
import contextlib
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

import numpy as np

from bench import Limit, Pipeline, Round, Row, at_most, faster, find_program, video
from peers import ffmpeg_filter
from rows_start import ColdStart, live

FOLDER = tempfile.TemporaryDirectory()


def write_table(size: int) -> Path:
    blue, green, red = np.indices((size,) * 3) / (size - 1)
    graded = [0.9 * red ** 0.8 + 0.1 * green, (green + green ** 2) / 2, 0.8 * blue + 0.2 * red]
    path = Path(FOLDER.name, f"{size}.cube")
    np.savetxt(path, np.stack(graded, -1).reshape(-1, 3), "%.6f", header=f"LUT_3D_SIZE {size}",
               comments="")
    return path


@dataclass
class OnTestPicture:
    """`elements` on the picture that FFmpeg gets, since a table's speed depends on the colours."""
    elements: str
    name: str = "ours"

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        frames = subprocess.run(
            [find_program("ffmpeg"), *"-nostdin -v error -f lavfi -i testsrc2=s=1920x1080 "
             "-frames:v 4 -pix_fmt yuv420p -f rawvideo -".split()],
            stdout=subprocess.PIPE, check=True).stdout
        with Pipeline(self.elements, video("I420", 1920, 1080), content=frames).start() as rounds:
            yield rounds


def rows() -> Iterator[Row]:
    table = write_table(33)
    grade = f'cllut location="{table}"'

    yield Row("table of 33 points I420 1080p", OnTestPicture(grade),
              [ffmpeg_filter("FFmpeg lut3d", f"lut3d={table}", "yuv420p", "1920x1080")], faster(3),
              device="cpu")
    yield Row("table of 33 points I420 1080p, random colours",
              Pipeline(grade, video("I420", 1920, 1080)), device="cpu")
    frame_bytes = 3840 * 2160 * 3 // 2
    yield Row("table of 33 points NV12 4K, random colours, resident",
              Pipeline(grade, video("NV12", 3840, 2160), resident=True),
              [Limit("copy", frame_bytes, frame_bytes)], device="gpu")
    yield Row("cold first frame, live table NV12 1080p", ColdStart(live(grade, "NV12")),
              [ColdStart()], at_most(2), frames=1, warms_up=False)
