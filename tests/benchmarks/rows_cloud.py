# SPDX-License-Identifier: LGPL-2.1-or-later
"""From depth frames of 640x480 to a map: the depth filter, the voxel grid, and both in one line."""
import functools
import itertools
from typing import Callable, Iterator

import numpy as np

from bench import Call, Pipeline, Row, array, faster, video, within

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 525
CAMERA = f"cldepthtocloud fx={FOCAL_LENGTH} fy={FOCAL_LENGTH} cx=319.5 cy=239.5"
GATHER = "clcloudfilter voxel-size=0.01 accumulate=true"
MAP = f"cldepthfilter ! {CAMERA} ! {GATHER}"
CLOUD = (f"application/x-pointcloud,format=XYZ,layout=organized,width={WIDTH},height={HEIGHT},"
         "framerate=30/1")


@functools.cache
def depth_frames() -> np.ndarray:
    """One wavy surface with noise and holes, in millimetres."""
    generator = np.random.default_rng(0)
    v, u = np.ogrid[:HEIGHT, :WIDTH]
    depth = 2000 + 500 * np.sin(u / 120) * np.cos(v / 100)
    depth = depth + generator.normal(0, 3, (4, HEIGHT, WIDTH))
    depth[generator.random(depth.shape) < 0.05] = 0
    return depth.astype("<u2")


def clouds() -> np.ndarray:
    v, u = np.ogrid[:HEIGHT, :WIDTH]
    z = np.where(depth_frames() > 0, depth_frames() / 1000, np.nan)
    return np.stack([z * (u - 319.5) / FOCAL_LENGTH, z * (v - 239.5) / FOCAL_LENGTH, z],
                    axis=-1).astype("<f4")


def smooth_with_opencv() -> Callable[[], object]:
    """OpenCV's filter takes no 16-bit frames, so the frames become floats before the timing."""
    import cv2
    frames = itertools.cycle(depth_frames().astype("f4"))
    smooth = np.empty((HEIGHT, WIDTH), "f4")
    return lambda: cv2.bilateralFilter(next(frames), 5, 60, 2, smooth)


def thin_with_open3d(size: float) -> Callable[[], object]:
    import open3d
    ready = itertools.cycle(
        open3d.geometry.PointCloud(open3d.utility.Vector3dVector(cloud[cloud[..., 2] > 0]))
        for cloud in clouds().astype(float))
    return lambda: next(ready).voxel_down_sample(size)


def of_depth(elements: str) -> Pipeline:
    return Pipeline(elements, video("GRAY16_LE", WIDTH, HEIGHT), content=depth_frames().tobytes())


def of_clouds(properties: str) -> Pipeline:
    return Pipeline(f"clcloudfilter {properties}", CLOUD, content=clouds().tobytes())


def rows() -> Iterator[Row]:
    name = f"depth filter {WIDTH}x{HEIGHT}"
    opencv = [Call("cv::bilateralFilter 5x5", smooth_with_opencv)]
    floats = Pipeline("cldepthfilter", array(1, WIDTH, HEIGHT),
                      content=depth_frames().astype("<f4").tobytes())
    yield Row(name, of_depth("cldepthfilter"), opencv, faster(3), device="cpu")
    yield Row(f"{name}, F32", floats, opencv, faster(3), device="cpu")
    yield Row(f"{name}, all steps", of_depth("cldepthfilter min-neighbors=4 temporal=0.5 fill=4"))

    name = f"voxel grid {WIDTH}x{HEIGHT}"
    for size in 0.01, 0.02, 0.05:
        peer = Call("Open3D voxel_down_sample", functools.partial(thin_with_open3d, size))
        yield Row(f"{name}, {size * 100:g} cm", of_clouds(f"voxel-size={size}"), [peer], faster(8),
                  device="cpu")
    yield Row(f"{name}, 1 cm, box, min-points",
              of_clouds("box=<-1,-1,0,1,1,3> voxel-size=0.01 min-points=2"))

    name = f"depth to map {WIDTH}x{HEIGHT}"
    yield Row(name, of_depth(MAP), target=within(0.5), device="gpu")
    yield Row(name, of_depth(MAP), device="cpu")
    # Seven rounds leave over 10,000 frames between the first figure and the last.
    yield Row("map of one scene, memory gained", of_depth(f"{CAMERA} decimation=4 ! {GATHER}"),
              target=within(1), figure="growth", frames=1700)
