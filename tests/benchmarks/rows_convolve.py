# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvolve beside NPP, OpenCV and FFmpeg, and beside itself as the work grows."""
import itertools
from typing import Callable, Iterator

import numpy as np

from bench import Call, Pipeline, Row, SelfTimed, array, at_most, faster, random_picture, video
from peers import Cuda, ffmpeg_filter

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
    pixels = {"I420": "yuv420p", "NV12": "nv12", "RGBA": "rgba"}[format_name]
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
    def beside_gblur(format_name: str, sigma: float) -> Row:
        return Row(f"blur {format_name} 1080p, sigma {sigma}",
                   Pipeline(f"clconvolve sigma={sigma}", caps(format_name, "1080p")),
                   [gblur(format_name, sigma)], faster(3 if sigma >= 20 else 2), device="cpu",
                   frames=20)

    for format_name in "I420", "NV12":
        # Luma's direct sums are at their longest at 7, and chroma's at 14.
        for sigma in 1, 4, 7, 7.1, 10, 14, 14.1, 20, 40, 85:
            yield beside_gblur(format_name, sigma)
    for sigma in 20, 40, 85:
        yield beside_gblur("RGBA", sigma)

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


def region_rows() -> Iterator[Row]:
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
