# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale beside FFmpeg and GStreamer's own converters, outside the matrix."""
import os
from typing import Iterator

from bench import Pipeline, Row, faster, video
from peers import ffmpeg_filter

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
THREADS = f"n-threads={os.cpu_count()}"


def convert(element: str, source: tuple[str, str], target: tuple[str, str], name: str = "ours",
            resident: bool = False) -> Pipeline:
    """`source` and `target` are each a format and a size."""
    return Pipeline(f"{element} ! {video(target[0], *SIZES[target[1]])}",
                    video(source[0], *SIZES[source[1]]), resident, name=name)


def beside_stock(source: tuple[str, str], target: tuple[str, str]) -> Row:
    stock = f"videoconvertscale method=catrom {THREADS}"
    return Row(f"scale {' '.join(source)} to {' '.join(target)}",
               convert("clconvertscale", source, target),
               [convert(stock, source, target, "videoconvertscale, all cores")], device="cpu")


def rows() -> Iterator[Row]:
    halving = ("I420", "4K"), ("I420", "1080p")
    ours = convert("clconvertscale", *halving)
    swscale = "scale=1920:1080:flags=bicubic"
    zscale = "zscale=1920:1080:filter=bicubic:param_a=0:param_b=0.5"

    yield Row("scale I420 4K to 1080p, swscale", ours,
              [ffmpeg_filter("FFmpeg swscale", swscale, "yuv420p", "3840x2160")], faster(2),
              device="cpu", frames=30)
    yield Row("scale I420 4K to 1080p", ours,
              [ffmpeg_filter("FFmpeg zscale", zscale, "yuv420p", "3840x2160"),
               ffmpeg_filter("FFmpeg swscale, Catmull-Rom", f"{swscale}:param0=0:param1=0.5",
                             "yuv420p", "3840x2160"),
               *beside_stock(*halving).peers], faster(1), device="cpu", frames=30)

    to_rgba = ("NV12", "1080p"), ("RGBA", "1080p")
    yield Row("convert NV12 to RGBA 1080p", convert("clconvertscale", *to_rgba),
              [convert("videoconvert", *to_rgba, "videoconvert")], faster(2), device="cpu")
