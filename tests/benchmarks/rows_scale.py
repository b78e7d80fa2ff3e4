# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale beside FFmpeg and GStreamer's own converters, outside the matrix."""
import os
from typing import Callable, Iterator

from bench import Call, Limit, Pipeline, Row, at_most, faster, random_picture, video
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


def make_blob() -> Callable[[], object]:
    import cv2
    frame = random_picture(1920, 1080 * 3 // 2)
    return lambda: cv2.dnn.blobFromImage(
        cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), 1 / 255, (640, 640), (124, 116, 104))


def color_rows() -> Iterator[Row]:
    def tone_map(source: str, target: str, size: str, resident: bool = False) -> Pipeline:
        return Pipeline(f"clconvertscale ! video/x-raw,format={target}",
                        f"{video(source, *SIZES[size])},colorimetry=bt2100-pq", resident)

    graph = ("setparams=range=tv:color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,"
             "zscale=t=linear:npl=203,format=gbrpf32le,"
             "zscale=p=709,tonemap=hable,zscale=t=709:m=709:r=limited")
    yield Row("tone map 1080p PQ to I420", tone_map("I420_10LE", "I420", "1080p"),
              [ffmpeg_filter("FFmpeg zscale and tonemap", graph, "yuv420p10le", "1920x1080",
                             new_format="yuv420p")], faster(5), device="cpu", frames=10)
    copied = 3840 * 2160 * 9 // 4
    yield Row("tone map 4K P010 PQ to NV12, resident", tone_map("P010_10LE", "NV12", "4K", True),
              [Limit("copy", copied, copied)], at_most(5), device="gpu")
    yield Row("tensor of 640x640 from NV12 1080p",
              Pipeline("clconvertscale mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225> ! "
                       "video/x-array,type=F32_PLANAR,width=640,height=640",
                       video("NV12", *SIZES["1080p"])),
              [Call("cvtColor and blobFromImage", make_blob)], faster(3), device="cpu")


def rows() -> Iterator[Row]:
    yield from color_rows()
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
