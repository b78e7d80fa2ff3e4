# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvolve beside NPP, OpenCV and FFmpeg, and beside itself as the work grows."""
import itertools
import time
from typing import Callable, Iterator

import numpy as np

from bench import Call, Pipeline, Row, SelfTimed, array, at_most, faster, random_picture, video
from peers import Cuda, ffmpeg_filter
from rows_start import ColdStart, live

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160), "8K": (7680, 4320), "3072²": (3072, 3072),
         "4096x2160": (4096, 2160)}
# As many frames as our source and our pool rotate through on a CPU.
ROTATION = 2


def sigma_for(taps: int) -> float:
    return min(taps // 2 / 3, 85)


def blur(taps: int, alpha_mode: str = "independent") -> str:
    return f"clconvolve sigma={sigma_for(taps):.4f} radius={taps // 2} alpha-mode={alpha_mode}"


def caps(format_name: str, size: str) -> str:
    return array(1, *SIZES[size]) if format_name == "F32" else video(format_name, *SIZES[size])


def opencv(function: str, format_name: str, size: str, taps: int) -> Call:
    def prepare() -> Callable[[], object]:
        import cv2
        picture = random_picture(*SIZES[size], 4 if format_name == "RGBA" else 1,
                                 "f4" if format_name == "F32" else "u1")
        frames = itertools.cycle([(picture.copy(), picture.copy()) for _ in range(ROTATION)])
        sigma = sigma_for(taps)
        kernel = cv2.getGaussianKernel(taps, sigma).astype(np.float32)

        def work() -> object:
            source, target = next(frames)
            if function == "GaussianBlur":
                return cv2.GaussianBlur(source, (taps, taps), sigma, target,
                                        borderType=cv2.BORDER_REPLICATE)
            return cv2.sepFilter2D(source, -1, kernel, kernel, target,
                                   borderType=cv2.BORDER_REPLICATE)
        return work
    return Call(f"cv::{function}", prepare)


def box_with_opencv() -> Callable[[], object]:
    import cv2
    source, target = random_picture(*SIZES["1080p"], 4), random_picture(*SIZES["1080p"], 4)
    return lambda: cv2.blur(source, (3, 3), target, borderType=cv2.BORDER_REPLICATE)


def gblur(format_name: str, sigma: float) -> SelfTimed:
    """gblur takes neither NV12 nor RGBA, so FFmpeg converts around it, as it does for its users."""
    pixels = {"I420": "yuv420p", "NV12": "nv12", "RGBA": "rgba", "I420_10LE": "yuv420p10le",
              "P010_10LE": "p010le", "GRAY16_LE": "gray16le"}[format_name]
    return ffmpeg_filter("FFmpeg gblur", f"gblur=sigma={sigma}", pixels, "1920x1080")


def npp(format_name: str, size: str, taps: int) -> Cuda:
    return Cuda("NPP row and column filters", "npp-convolve", "nppif",
                [format_name, *SIZES[size], taps])


def gpu_rows() -> Iterator[Row]:
    for format_name, size, taps, times in [
            ("RGBA", "4K", 17, 4), ("RGBA", "4K", 5, 1.5), ("RGBA", "4K", 65, 4),
            ("GRAY8", "4K", 17, 1.5), ("NV12", "4K", 17, 1.5), ("F32", "3072²", 17, 1.5)]:
        yield Row(f"blur {format_name} {size}, {taps} taps, resident",
                  Pipeline(blur(taps), caps(format_name, size), resident=True),
                  [npp(format_name, size, taps)], faster(times), device="gpu")
    for sigma in 20, 40:
        yield Row(f"blur RGBA 4K, sigma {sigma}, resident", resident(blur(6 * sigma + 1), "4K"),
                  [npp("RGBA", "4K", 6 * sigma + 1)], faster(10), device="gpu")


def cpu_rows() -> Iterator[Row]:
    for size in "1080p", "4K":
        yield Row(f"blur RGBA {size}, 17 taps", Pipeline(blur(17), caps("RGBA", size)),
                  [opencv("GaussianBlur", "RGBA", size, 17)], faster(3), device="cpu")
    for format_name, size, taps in [("RGBA", "1080p", 5), ("RGBA", "1080p", 65),
                                    ("RGBA", "1080p", 257), ("GRAY8", "1080p", 17),
                                    ("F32", "3072²", 17)]:
        yield Row(f"blur {format_name} {size}, {taps} taps",
                  Pipeline(blur(taps), caps(format_name, size)),
                  [opencv(function, format_name, size, taps)
                   for function in ("GaussianBlur", "sepFilter2D")], faster(1.5), device="cpu")
    yield Row("box RGBA 1080p, 3 taps",
              Pipeline("clconvolve kernel=box alpha-mode=independent", caps("RGBA", "1080p")),
              [Call("cv::blur", box_with_opencv)], device="cpu")
    for format_name in "I420", "NV12":
        yield Row(f"blur {format_name} 1080p, 17 taps",
                  Pipeline(blur(17), caps(format_name, "1080p")),
                  [gblur(format_name, sigma_for(17))], faster(3), device="cpu", frames=20)


def wide_rows() -> Iterator[Row]:
    def beside_gblur(format_name: str, sigma: float, times: float) -> Row:
        return Row(f"blur {format_name} 1080p, sigma {sigma}",
                   Pipeline(f"clconvolve sigma={sigma}", caps(format_name, "1080p")),
                   [gblur(format_name, sigma)], faster(times), device="cpu", frames=20)

    for format_name in "I420", "NV12":
        # Luma's direct sums are at their longest at 7, and chroma's at 14.
        for sigma in 1, 4, 7, 7.1, 10, 14, 14.1, 20, 40, 85, 200:
            yield beside_gblur(format_name, sigma, 3 if 20 <= sigma <= 85 else 2)
    for sigma in 20, 40, 85:
        yield beside_gblur("RGBA", sigma, 3)
    for format_name in "I420_10LE", "P010_10LE", "GRAY16_LE":
        for sigma in 1, 2.3, 4, 20, 200:
            yield beside_gblur(format_name, sigma, 2)
    for format_name in "NV12", "RGBA", "I420_10LE", "F32":
        frames = caps(format_name, "1080p")
        yield Row(f"growth from sigma 100 to 1000, {format_name} 1080p, resident",
                  Pipeline("clconvolve sigma=1000", frames, True),
                  [Pipeline("clconvolve sigma=100", frames, True, name="sigma 100")], at_most(1.5))

    yield Row("blur, scale and sharpen I420 4K",
              Pipeline(f"clconvolve sigma=20 ! clconvertscale ! {caps('I420', '1080p')} ! "
                       "clconvolve sigma=1 radius=2 amount=1", caps("I420", "4K")),
              [ffmpeg_filter("FFmpeg gblur, scale and unsharp",
                             "gblur=sigma=20,scale=1920:1080:flags=bicubic,unsharp", "yuv420p",
                             "3840x2160")], faster(3), device="cpu", frames=20)


def resident(elements: str, size: str, name: str = "ours") -> Pipeline:
    return Pipeline(elements, caps("RGBA", size), resident=True, name=name)


def own_rows() -> Iterator[Row]:
    for size, taps in ("4K", 5), ("4K", 17), ("4K", 65):
        yield Row(f"default alpha-mode {size}, {taps} taps, resident",
                  resident(blur(taps, "auto"), size),
                  [resident(blur(taps), size, "alpha-mode=independent")], at_most(1.5))

    opaque = random_picture(*SIZES["1080p"], 4)
    opaque[..., 3] = 255
    yield Row("default alpha-mode 1080p, 17 taps, opaque",
              Pipeline(blur(17, "auto"), caps("RGBA", "1080p"), True, opaque.tobytes()),
              [resident(blur(17), "1080p", "alpha-mode=independent")], at_most(1.5), device="cpu")

    yield Row("growth to 8K, 17 taps, resident", resident(blur(17), "8K"),
              [resident(blur(17), "1080p", "1080p: 1/16 of the pixels")], at_most(16))
    yield Row("growth to a width of 4096, 17 taps, resident", resident(blur(17), "4096x2160"),
              [resident(blur(17), "4K", "3840 wide: 15/16 of the pixels")], device="cpu")
    yield Row("growth from 129 to 513 taps, 1080p, resident", resident(blur(513), "1080p"),
              [resident(blur(129), "1080p", "129 taps")], at_most(4))

    box = "clconvolve kernel=box alpha-mode=independent radius="
    yield Row("box radius 256, 1080p, resident", resident(f"{box}256", "1080p"),
              [resident(f"{box}8", "1080p", "radius 8")], at_most(3))
    yield Row("box radius 256, 1080p, host to host", Pipeline(f"{box}256", caps("RGBA", "1080p")),
              [Pipeline(f"{box}8", caps("RGBA", "1080p"), name="radius 8")], at_most(3),
              device="gpu")


def tenth_of_4k(side: int) -> str:
    """`side` times `side` squares, spread over the frame, that cover a tenth of it."""
    size = round((3840 * 2160 / 10) ** 0.5 / side)
    corners = itertools.product(range(101, 3840, 3840 // side), range(75, 2160, 2160 // side))
    return 'region="<' + ",".join(f"{x},{y},{size},{size}" for x, y in corners) + '>"'


def holding(name: str, earlier_frames: int, element: str = "clconvolve sigma=20") -> SelfTimed:
    """500 moving detections a frame, which are all held."""
    def measure(frames: int) -> float:
        import gi
        gi.require_versions({"Gst": "1.0", "GstVideo": "1.0"})
        from gi.repository import Gst, GstVideo
        Gst.init(None)
        pipeline = Gst.parse_launch(
            f"appsrc name=in caps={caps('I420', '1080p')} ! "
            f"{element} roi-type=face roi-hold=10000 ! appsink name=out sync=false")
        pipeline.set_state(Gst.State.PLAYING)
        seconds = []
        for number in range(earlier_frames + frames):
            frame = Gst.Buffer.new_wrapped(bytes(1920 * 1080 * 3 // 2))
            for n in range(500):
                GstVideo.buffer_add_video_region_of_interest_meta(
                    frame, "face", (n * 137 + number) % 1900, (n * 71 + number) % 1060, 20, 20)
            began = time.perf_counter()
            pipeline.get_by_name("in").emit("push-buffer", frame)
            pipeline.get_by_name("out").emit("pull-sample").get_buffer().extract_dup(0, 1)
            seconds.append(time.perf_counter() - began)
        pipeline.set_state(Gst.State.NULL)
        return 1e3 * sum(seconds[earlier_frames:]) / frames
    return SelfTimed(name, measure)


def region_rows() -> Iterator[Row]:
    for format_name, side in itertools.product(("NV12", "I420", "RGBA"), (1, 2, 4)):
        whole, frames = "clconvolve sigma=20", caps(format_name, "4K")
        yield Row(f"a tenth in {side * side} regions, {format_name} 4K, sigma 20, resident",
                  Pipeline(f"{whole} {tenth_of_4k(side)}", frames, True),
                  [Pipeline(whole, frames, True, name="the whole frame")], at_most(0.6))
    yield Row("roi-hold=10000, I420 1080p, from frame 100", holding("ours", 100),
              [holding("from frame 3", 3)], at_most(1.5), frames=10, warms_up=False)
    yield Row("cold first frame, live regions NV12 1080p",
              ColdStart(live('clconvolve sigma=20 region="<200,150,300,300>"', "NV12")),
              [ColdStart()], at_most(2), frames=1, warms_up=False)

    four = 'region="<200,150,200,200,1300,200,200,200,700,500,200,200,1500,750,200,200>"'
    for format_name, sigma in ("I420", 20), ("I420", 2.6), ("RGBA", 20), ("RGBA", 2.6):
        whole, frames = f"clconvolve sigma={sigma}", caps(format_name, "1080p")
        yield Row(f"four regions of 200x200, {format_name} 1080p, sigma {sigma}",
                  Pipeline(f"{whole} {four}", frames),
                  [Pipeline(whole, frames, name="the whole frame")], at_most(0.5), device="cpu")

    whole, frames = "clconvolve sigma=10", caps("I420", "1080p")
    for name, options, matte in [
            ("four feathered ellipses", f"{four} region-shape=ellipse feather=20", None),
            ("matte=blend", "matte=blend", video("GRAY8", 256, 144)),
            ("matte=isolate", "matte=isolate", video("GRAY8", 256, 144))]:
        yield Row(f"{name}, I420 1080p, sigma 10, resident",
                  Pipeline(f"{whole} {options}", frames, True, companion_caps=matte),
                  [Pipeline(whole, frames, True, name="no mask")])


def rows() -> Iterator[Row]:
    yield from gpu_rows()
    yield from cpu_rows()
    yield from wide_rows()
    yield from own_rows()
    yield from region_rows()
