# SPDX-License-Identifier: LGPL-2.1-or-later
"""Depth frames of a Kinect v2's size to clouds, with a new transform each frame, and alignment."""
import functools
import itertools
import math
import tempfile
from pathlib import Path
from typing import Callable, Iterator

import numpy as np

from bench import Absent, Call, Limit, Pipeline, Row, at_most, faster, video

WIDTH, HEIGHT = 512, 424
CAMERA = "cldepthtocloud fx=365 fy=365 cx=256 cy=212"
LENS = "distortion=<0.09,-0.27,0,0,0.09>"
COLOR_CAMERA = "{K: [1060, 0, 960, 0, 1060, 540, 0, 0, 1], D: [0.02, 0.03, 0, 0, -0.02]}"
ALIGN_POSE = [0.9999, -0.01, 0.01, -0.025, 0.01, 0.9999, 0, 0.001, -0.01, 0, 0.9999, 0.002]
# Rows run after rows() has returned, so their files last as long as the process.
FOLDER = tempfile.TemporaryDirectory()


def depth_frames(width: int = WIDTH, height: int = HEIGHT) -> np.ndarray:
    """Waves with noise and holes, in millimetres."""
    generator = np.random.default_rng(0)
    frame, v, u = np.ogrid[:4, :height, :width]
    depth = 2500 + 1000 * np.sin(u / 60 + frame) * np.cos(v / 50)
    depth += generator.normal(0, 4, depth.shape)
    depth[generator.random(depth.shape) < 0.05] = 0
    return depth.astype("<u2")


def ours(elements: str, color_caps: str | None = None) -> Pipeline:
    return Pipeline(elements, video("GRAY16_LE", WIDTH, HEIGHT), content=depth_frames().tobytes(),
                    companion_caps=color_caps, transform_meta=True)


def unproject_with_opencv() -> Callable[[], object]:
    import cv2
    if not hasattr(cv2, "rgbd"):
        raise Absent("no module cv2.rgbd")
    frames, numbers = depth_frames(), itertools.count()
    camera = np.array([[365, 0, 256], [0, 365, 212], [0, 0, 1]], "f4")
    points, moved = np.empty((2, HEIGHT, WIDTH, 3), "f4")

    def work() -> object:
        number = next(numbers)
        cos, sin = math.cos(0.01 * number), math.sin(0.01 * number)
        transform = np.array([[cos, -sin, 0, 0.1], [sin, cos, 0, 0.2], [0, 0, 1, 0.3]], "f4")
        cloud = cv2.rgbd.depthTo3d(frames[number % len(frames)], camera, points)
        return cv2.transform(cloud, transform, moved)
    return work


def align_with_opencv(lens: list[float]) -> Callable[[], object]:
    import cv2
    if not hasattr(cv2, "rgbd"):
        raise Absent("no module cv2.rgbd")
    frames = itertools.cycle(depth_frames(640, 480))
    camera = np.array([[580, 0, 320], [0, 580, 240], [0, 0, 1]], "f4")
    color = np.array([[525, 0, 320], [0, 525, 240], [0, 0, 1]], "f4")
    pose = np.vstack([np.reshape(ALIGN_POSE, (3, 4)), (0, 0, 0, 1)]).astype("f4")
    aligned = np.empty((480, 640), "<u2")
    return lambda: cv2.rgbd.registerDepth(
        camera, color, np.array(lens, "f4"), pose, next(frames), (640, 480), aligned)


def align_rows() -> Iterator[Row]:
    for title, lens in ("", [0.0] * 5), (", lens", [0.2, -0.5, 0.001, 0.001, 0.4]):
        color_file = Path(FOLDER.name, f"align{len(title)}.yaml")
        color_file.write_text(f"K: [525, 0, 320, 0, 525, 240, 0, 0, 1]\nD: {lens}")
        element = (f'cldepthalign fx=580 fy=580 cx=320 cy=240 color-calibration="{color_file}" '
                   f"color-transform=<{','.join(map(str, ALIGN_POSE))}>")
        pipeline = Pipeline(element, video("GRAY16_LE", 640, 480),
                            content=depth_frames(640, 480).tobytes())
        opencv = Call("cv::rgbd::registerDepth", functools.partial(align_with_opencv, lens))
        yield Row(f"align 640x480{title}", pipeline, [opencv], faster(3), device="cpu")
        yield Row(f"align 640x480{title}, beside its limit", pipeline,
                  [Limit("in-turn", 640 * 480 * 2, 640 * 480 * 2)], device="gpu")


def rows() -> Iterator[Row]:
    opencv = [Call("cv::rgbd::depthTo3d + cv::transform", unproject_with_opencv)]
    download = [Limit("download", download_bytes=WIDTH * HEIGHT * 12)]
    name = f"depth {WIDTH}x{HEIGHT}"

    yield Row(name, ours(CAMERA), opencv, faster(3), device="cpu")
    yield Row(f"{name}, lens", ours(f"{CAMERA} {LENS}"), opencv, device="cpu")
    yield Row(f"{name}, queue", ours(f"{CAMERA} ! queue"), download, at_most(1.5), device="gpu")
    yield Row(f"{name}, lens, queue", ours(f"{CAMERA} {LENS} ! queue"), download, device="gpu")
    yield Row(f"{name}, no queue", ours(CAMERA), download, device="gpu")
    yield Row(f"{name}, no queue, beside its limit", ours(CAMERA),
              [Limit("in-turn", WIDTH * HEIGHT * 2, WIDTH * HEIGHT * 12)], faster(0.8),
              device="gpu")

    compact = "application/x-pointcloud,layout=compact"
    yield Row(f"{name}, edges, compact", ours(f"{CAMERA} edge-threshold=0.05 ! {compact}"))
    yield Row(f"{name}, normals", ours(f"{CAMERA} ! application/x-pointcloud,format=XYZN"))
    yield Row(f"{name}, aligned colour", ours(CAMERA, video("RGBA", WIDTH, HEIGHT)))
    yield Row(f"{name}, drawn at 640x480", ours(f"{CAMERA} ! clcloudview"))

    color_file = Path(FOLDER.name, "color.yaml")
    color_file.write_text(COLOR_CAMERA)
    second_camera = (f'{CAMERA} {LENS} color-calibration="{color_file}" '
                     "color-transform=<1,0,0,-0.05,0,1,0,0,0,0,1,0>")
    yield Row(f"{name}, 1080p colour camera", ours(second_camera, video("RGBA", 1920, 1080)))
    yield from align_rows()
