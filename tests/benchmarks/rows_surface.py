# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fusing depth frames of a generated room, from a still camera, into a surface."""
import functools
import itertools
from typing import Callable, Iterator

import numpy as np

from bench import Call, Pipeline, Row, faster, video, within
from rows_track import CENTRE, FOCAL_LENGTH, HEIGHT, WIDTH, render

FUSE = f"cldepthfuse fx={FOCAL_LENGTH} fy={FOCAL_LENGTH} cx={CENTRE[0]} cy={CENTRE[1]}"


@functools.cache
def frames() -> list[tuple[np.ndarray, np.ndarray]]:
    """Four pairs of depth and RGB, which differ only in the noise of the depth."""
    generator = np.random.default_rng(0)
    return [(depth, np.dstack([gray] * 3))
            for depth, gray in (render(0, generator) for _ in range(4))]


def ours(properties: str, colored: bool = True) -> Pipeline:
    pipeline = Pipeline(f"{FUSE} {properties}", video("GRAY16_LE", WIDTH, HEIGHT),
                        content=b"".join(depth.tobytes() for depth, _ in frames()))
    if colored:
        pipeline.companion_caps = video("RGB", WIDTH, HEIGHT)
        pipeline.companion_content = b"".join(color.tobytes() for _, color in frames())
    return pipeline


def fuse_with_open3d(size: float, colored: bool) -> Callable[[], object]:
    """Open3D gets our settings: bricks of 8 voxels a side, and a truncation of 4 voxels."""
    import open3d
    count = 3 if colored else 2
    grid = open3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight", "color")[:count], (open3d.core.float32,) * count, (1, 1, 3)[:count],
        size, 8, 10000, open3d.core.Device("CPU:0"))
    camera = open3d.core.Tensor(
        np.array([[FOCAL_LENGTH, 0, CENTRE[0]], [0, FOCAL_LENGTH, CENTRE[1]], [0, 0, 1]]))
    view = open3d.core.Tensor(np.eye(4)), 1000.0, 4.0, 4.0
    ready = itertools.cycle([[open3d.t.geometry.Image(picture) for picture in pair]
                             for pair in frames()])

    def fuse() -> None:
        depth, color = next(ready)
        blocks = grid.compute_unique_block_coordinates(depth, camera, *view)
        grid.integrate(blocks, depth, *([color, camera] if colored else []), camera, *view)
    return fuse


def rows() -> Iterator[Row]:
    name = f"fuse {WIDTH}x{HEIGHT}"
    for size, colored in (0.02, True), (0.02, False), (0.01, True):
        title = f"{name}, {size * 100:g} cm{', colour' * colored}"
        peer = Call("Open3D VoxelBlockGrid", functools.partial(fuse_with_open3d, size, colored))
        yield Row(title, ours(f"voxel-size={size}", colored), [peer], faster(2), device="cpu")
        yield Row(title, ours(f"voxel-size={size}", colored), device="gpu")
    yield Row(f"{name}, 1 cm, colour, a mesh each frame", ours("interval=1"))
    # Seven rounds leave over 10,000 frames between the first figure and the last.
    yield Row("surface of one scene, memory gained", ours("voxel-size=0.04", False),
              target=within(1), figure="growth", frames=1700)
