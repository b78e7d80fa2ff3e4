# SPDX-License-Identifier: LGPL-2.1-or-later
"""libyuv as a peer, on one core. It takes the nearest chroma, and shrinks with a box."""
import ctypes
import itertools
from typing import Callable

from bench import Absent, Call, random_picture

NAMES = {"I420": "I420", "NV12": "NV12", "YUY2": "YUY2", "P010_10LE": "P010", "I420_10LE": "I010",
         "RGB": "RAW", "RGBA": "ABGR", "BGRA": "ARGB", "BGRx": "ARGB"}
# For each plane, its samples in a row over the width, and its rows over the height.
PLANES: dict[str, list[tuple[float, float]]] = {
    "I420": [(1, 1), (0.5, 0.5), (0.5, 0.5)], "NV12": [(1, 1), (1, 0.5)], "YUY2": [(2, 1)],
    "RAW": [(3, 1)], "ABGR": [(4, 1)], "ARGB": [(4, 1)]}
PLANES |= {"P010": PLANES["NV12"], "I010": PLANES["I420"]}
CONVERSIONS = """
    ABGRToARGB ABGRToI420 ABGRToNV12 ARGBToABGR ARGBToI420 ARGBToNV12 ARGBToRAW ARGBToYUY2
    I010ToABGR I010ToARGB I010ToI420 I010ToP010 I420ToABGR I420ToARGB I420ToI010 I420ToNV12
    I420ToRAW I420ToYUY2 NV12ToABGR NV12ToARGB NV12ToI420 NV12ToRAW P010ToI010 RAWToARGB RAWToI420
    YUY2ToARGB YUY2ToI420 YUY2ToNV12""".split()
MOVES = {
    "resize": {"I420": "I420Scale", "NV12": "NV12Scale", "I010": "I420Scale_16",
               "ARGB": "ARGBScale", "ABGR": "ARGBScale"},
    "flip": {"I420": "I420Mirror", "NV12": "NV12Mirror", "RAW": "RGB24Mirror",
             "ARGB": "ARGBMirror", "ABGR": "ARGBMirror"},
    "turn": {"I420": "I420Rotate", "I010": "I010Rotate", "ARGB": "ARGBRotate",
             "ABGR": "ARGBRotate"},
}
FILTER_BOX = 3

Size = tuple[int, int]


def make_planes(name: str, size: Size) -> list[object]:
    """Each plane's address and stride. The addresses keep their arrays alive."""
    arguments: list[object] = []
    for across, down in PLANES[name]:
        plane = random_picture(int(size[0] * across), int(size[1] * down),
                               dtype="u2" if "010" in name else "u1")
        plane >>= 6 if name == "I010" else 0
        arguments += [plane.ctypes.data_as(ctypes.c_void_p), plane.shape[1]]
    return arguments


def peer(source: str, target: str, work: str, size: Size, new_size: Size) -> Call | None:
    """`work` is convert, resize, flip or turn. None if libyuv has no such function."""
    names = NAMES[source], NAMES[target]
    conversion = "To".join(names)
    function = conversion if conversion in CONVERSIONS else MOVES.get(work, {}).get(names[0], "")
    if not function:
        return None

    def prepare() -> Callable[[], object]:
        try:
            call = getattr(ctypes.CDLL("libyuv.so.0"), function)
        except (OSError, AttributeError) as error:
            raise Absent(f"no libyuv with {function}") from error
        frames = [(make_planes(names[0], size), make_planes(names[1], new_size)) for _ in range(2)]
        arguments = itertools.cycle(
            [*before, *size, *after, *new_size, FILTER_BOX] if work == "resize"
            else [*before, *after, *size, *[90] * (work == "turn")] for before, after in frames)
        return lambda: call(*next(arguments))
    return Call("libyuv, one core", prepare)
