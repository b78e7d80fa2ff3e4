# SPDX-License-Identifier: LGPL-2.1-or-later
"""clredact against a copy of the frame, and against itself with other counts of boxes."""
from typing import Iterator

from bench import Limit, Pipeline, Row, at_most, video
from rows_convolve import holding


def boxes(columns: int, rows: int, side: int) -> str:
    corners = [(1920 // columns * x + 6, 1080 // rows * y + 6)
               for x in range(columns) for y in range(rows)]
    return 'clredact region="<' + ",".join(f"{x},{y},{side},{side}" for x, y in corners) + '>"'


def rows() -> Iterator[Row]:
    for format_name, bits in ("I420", 12), ("NV12", 12), ("RGB", 24), ("RGBA", 32):
        frames, size = video(format_name, 1920, 1080), 1920 * 1080 * bits // 8
        name = f"redact 32 boxes of 100x100, {format_name} 1080p"
        yield Row(name, Pipeline(boxes(8, 4, 100), frames), [Limit("copy", size, size)], at_most(2),
                  device="cpu")
        yield Row(f"{name}, resident", Pipeline(boxes(8, 4, 100), frames, True),
                  [Limit("copy", size, size)], device="gpu")

    frames = video("I420", 1920, 1080)
    yield Row("redact 512 boxes of 24x24, I420 1080p", Pipeline(boxes(32, 16, 24), frames),
              [Pipeline(boxes(8, 4, 96), frames, name="32 of the same area")])
    yield Row("redact with roi-hold=10000, from frame 100", holding("ours", 100, "clredact"),
              [holding("from frame 3", 3, "clredact")], at_most(1.5), frames=10, warms_up=False)
