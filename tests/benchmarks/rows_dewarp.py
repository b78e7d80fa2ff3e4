# SPDX-License-Identifier: LGPL-2.1-or-later
"""cldewarp beside OpenCV's and NVIDIA's remap, whose maps are made beforehand, and FFmpeg."""
import functools
from typing import Callable, Iterator

import numpy as np
from bench import Call, Pipeline, Row, faster, random_picture, video
from peers import Cuda, ffmpeg_filter

CHANNELS = {"GRAY8": 1, "BGR": 3, "BGRA": 4}
# A wide lens. npp-remap.cu has the same.
FOCAL_LENGTH_IN_WIDTHS = 0.6
K1, K2 = -0.3, 0.1


def undistort(format_name: str, width: int, height: int, resident: bool = False) -> Pipeline:
    focal_length = FOCAL_LENGTH_IN_WIDTHS * width
    return Pipeline(f"cldewarp fx={focal_length} fy={focal_length} cx={(width - 1) / 2} "
                    f"cy={(height - 1) / 2} distortion=<{K1},{K2},0.0,0.0>",
                    video(format_name, width, height), resident)


def remap_with_opencv(format_name: str) -> Callable[[], object]:
    import cv2

    def prepare_plane(width: int, height: int, channels: int) -> Callable[[], object]:
        focal_length = FOCAL_LENGTH_IN_WIDTHS * width
        matrix = np.array([[focal_length, 0, (width - 1) / 2], [0, focal_length, (height - 1) / 2],
                           [0, 0, 1]])
        maps = cv2.initUndistortRectifyMap(
            matrix, np.array([K1, K2, 0, 0]), None, matrix, (width, height), cv2.CV_16SC2)
        picture = random_picture(width, height, channels)
        return functools.partial(cv2.remap, picture, *maps, cv2.INTER_LINEAR, picture.copy())

    planes = [prepare_plane(1920, 1080, CHANNELS.get(format_name, 1))]
    if format_name == "NV12":
        planes.append(prepare_plane(960, 540, 2))
    return lambda: [remap() for remap in planes]


def rows() -> Iterator[Row]:
    for name in *CHANNELS, "NV12":
        yield Row(f"dewarp {name} 1080p", undistort(name, 1920, 1080),
                  [Call("cv::remap, fixed-point maps", functools.partial(remap_with_opencv, name))],
                  faster(2), device="cpu")

    v360 = ("v360=fisheye:flat:ih_fov=320:iv_fov=180:h_fov=90:v_fov=58.7:yaw=30:pitch=20:"
            "w=1920:h=1080:interp=line")
    yield Row("dewarp a view in a fisheye, I420 1080p",
              Pipeline("cldewarp lens-fov=180 fov=90 yaw=30 pitch=20", video("I420", 1920, 1080)),
              [ffmpeg_filter("FFmpeg v360", v360, "yuv420p", "1920x1080")], faster(3),
              device="cpu", frames=30)

    # v360 does not filter the parts that shrink.
    yield Row("dewarp a fisheye to a panorama, I420 1080p",
              Pipeline("cldewarp lens-fov=180 projection=equirectangular fov=360 pitch=90 ! "
                       + video("I420", 1920, 960), video("I420", 1080, 1080)),
              [ffmpeg_filter("FFmpeg v360", "v360=fisheye:e:ih_fov=180:iv_fov=180:pitch=90:w=1920:"
                             "h=960:interp=line", "yuv420p", "1080x1080")], device="cpu", frames=30)

    for name, channels in CHANNELS.items():
        yield Row(f"dewarp {name} 4K, resident", undistort(name, 3840, 2160, True),
                  [Cuda("NPP remap", "npp-remap", "nppig", [channels, 3840, 2160])], faster(1),
                  device="gpu")
