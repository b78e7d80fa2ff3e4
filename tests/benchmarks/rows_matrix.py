# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale between each pair of everyday formats, and each of them resized, flipped and
turned. A CPU gets 1080p and a GPU 4K. An enlargement starts at half that size."""
import itertools
import os
from dataclasses import dataclass
from typing import Iterator

import libyuv
from bench import Limit, Pipeline, Row, Subject, at_most, faster, video
from peers import Cuda, ffmpeg_filter

# FFmpeg's name of each format, and its bytes a pixel.
FORMATS = {
    "I420": ("yuv420p", 1.5), "NV12": ("nv12", 1.5), "YUY2": ("yuyv422", 2),
    "P010_10LE": ("p010le", 3), "I420_10LE": ("yuv420p10le", 3), "RGB": ("rgb24", 3),
    "RGBA": ("rgba", 4), "BGRA": ("bgra", 4), "BGRx": ("bgr0", 4),
}
DIRECTIONS = {"flip": "horiz", "turn": "90r"}
NPP_CONVERTS = {
    "NV12": "RGB I420 YUY2", "I420": "NV12 RGB RGBA BGRA", "YUY2": "I420 NV12 RGB",
    "RGB": "I420 YUY2 BGRA", "BGRA": "I420 RGB", "RGBA": "BGRA",
}
NPP_MOVES = "I420", "I420_10LE", "RGB", "RGBA", "BGRx"


@dataclass
class Case:
    name: str
    source: str
    target: str
    work: str  # convert, resize, flip or turn
    size: tuple[int, int]
    new_size: tuple[int, int]

    def through(self, element: str, name: str = "ours", resident: bool = False) -> Pipeline:
        if self.work in DIRECTIONS:
            element += f" video-direction={DIRECTIONS[self.work]}"
        return Pipeline(f"{element} ! {video(self.target, *self.new_size)}",
                        video(self.source, *self.size), resident, name=name)


def cases(width: int, height: int) -> Iterator[Case]:
    size = width, height
    for source, target in itertools.permutations(FORMATS, 2):
        yield Case(f"{source} to {target}", source, target, "convert", size, size)
    for name in FORMATS:
        for ratio in 2, 1.5, 6:
            yield Case(f"{name} shrunk by {ratio}", name, name, "resize", size,
                       (int(width / ratio), int(height / ratio)))
        yield Case(f"{name} enlarged by 2", name, name, "resize", (width // 2, height // 2), size)
        yield Case(f"{name} flipped", name, name, "flip", size, size)
        yield Case(f"{name} turned", name, name, "turn", size, (height, width))


def stock_peers(case: Case) -> list[Subject]:
    if case.work in DIRECTIONS:
        # GStreamer 1.22's videoflip has no P010.
        return [] if case.source == "P010_10LE" else [case.through("videoflip", "videoflip")]
    return [case.through(f"videoconvertscale method=catrom n-threads={os.cpu_count()}",
                         "videoconvertscale"),
            ffmpeg_filter("swscale", "scale={}:{}:flags=bicubic".format(*case.new_size),
                          FORMATS[case.source][0], "{}x{}".format(*case.size),
                          new_format=FORMATS[case.target][0])]


def cpu_rows(case: Case) -> Iterator[Row]:
    ours = case.through("clconvertscale")
    yield Row(f"matrix {case.name}", ours, stock_peers(case), faster(1), device="cpu",
              group="The matrix beside GStreamer and swscale")
    if peer := libyuv.peer(case.source, case.target, case.work, case.size, case.new_size):
        yield Row(f"matrix {case.name}, libyuv", ours, [peer], device="cpu",
                  group="The matrix beside libyuv")


def gpu_rows(case: Case) -> Iterator[Row]:
    ours = case.through("clconvertscale", resident=True)
    # A copy reads and writes each of its bytes.
    copied = int(sum(FORMATS[name][1] * width * height for name, (width, height) in (
        (case.source, case.size), (case.target, case.new_size))) / 2)
    yield Row(f"matrix {case.name}", ours, [Limit("copy", copied, copied)], at_most(4),
              device="gpu", group="The matrix beside a copy")

    converts = case.work == "convert"
    if (case.target in NPP_CONVERTS.get(case.source, "").split() if converts
            else case.source in NPP_MOVES):
        npp = Cuda("NPP", "npp-pictures", "nppicc nppidei nppig",
                   [case.source, case.target if converts else case.work, *case.size,
                    *case.new_size])
        yield Row(f"matrix {case.name}, NPP", ours, [npp], faster(0.8), device="gpu",
                  group="The matrix beside NPP")


def rows() -> Iterator[Row]:
    for case in cases(1920, 1080):
        yield from cpu_rows(case)
    for case in cases(3840, 2160):
        yield from gpu_rows(case)
