# SPDX-License-Identifier: LGPL-2.1-or-later
"""Tracking a hand-held depth camera in a generated room, alone and with fusion."""
import functools
import itertools
from dataclasses import dataclass
from typing import Callable, ContextManager, Iterator

import numpy as np

from bench import Absent, Call, Pipeline, Round, Row, faster, video, within

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 525
CENTRE = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
TRACK = f"cldepthtrack fx={FOCAL_LENGTH} fy={FOCAL_LENGTH} cx={CENTRE[0]} cy={CENTRE[1]}"
HALF_SIDES = np.array([1.6, 0.9, 2.6], "f4")
BALLS = [(-0.9, 0.5, 1.8, 0.35), (0.0, 0.6, 1.5, 0.25), (0.5, -0.2, 2.1, 0.3), (1.0, 0.4, 1.6, 0.3)]
FRAMES = 40


def render(phase: float, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Millimetres with a Kinect's noise, and the brightness of painted surfaces."""
    yaw, pitch = 0.17 * np.sin(phase), 0.04 * np.cos(2 * phase)
    about_y = [[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]]
    about_x = [[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]]
    eye = np.array([0.1 * np.cos(phase), 0.02 * np.sin(2 * phase), 0.08 * np.sin(phase)], "f4")
    v, u = np.mgrid[:HEIGHT, :WIDTH].astype("f4")
    rays = np.stack([u - CENTRE[0], v - CENTRE[1], np.full_like(u, FOCAL_LENGTH)]) / FOCAL_LENGTH
    rays = np.tensordot(np.dot(about_y, about_x).astype("f4"), rays, 1)

    with np.errstate(divide="ignore", invalid="ignore"):
        z = ((np.copysign(HALF_SIDES[:, None, None], rays) - eye[:, None, None]) / rays).min(0)
        squares = (rays * rays).sum(0)
        for *centre, radius in BALLS:
            way = np.array(centre, "f4") - eye
            along = np.tensordot(way, rays, 1)
            root = np.sqrt(along * along - squares * (way @ way - radius * radius))
            z = np.fmin(z, (along - root) / squares)
    x, y, ahead = eye[:, None, None] + z * rays
    gray = 120 + 30 * (np.sin(11 * x + 3 * np.sin(4 * y)) + np.sin(13 * y + 7 * ahead + x))
    noise = generator.standard_normal(z.shape, np.float32)
    return (1000 * z + 1.5 * z * z * noise).astype("<u2"), gray.astype("u1")


@functools.cache
def walk() -> list[tuple[np.ndarray, np.ndarray]]:
    """A closed path, with about 1.5 cm and 1.2 degrees between frames."""
    generator = np.random.default_rng(0)
    return [render(2 * np.pi * number / FRAMES, generator) for number in range(FRAMES)]


@dataclass
class Walk:
    """`elements` on the frames of walk(), which are drawn only for a row that runs."""
    elements: str
    colored: bool = True
    name: str = "ours"

    def start(self) -> ContextManager[Round]:
        pipeline = Pipeline(self.elements, video("GRAY16_LE", WIDTH, HEIGHT), in_order=True,
                            content=b"".join(depth.tobytes() for depth, _ in walk()))
        if self.colored:
            pipeline.companion_caps = video("RGB", WIDTH, HEIGHT)
            pipeline.companion_content = b"".join(gray.repeat(3).tobytes() for _, gray in walk())
        return pipeline.start()


def track_with_opencv(name: str) -> Callable[[], object]:
    import cv2
    if not hasattr(cv2, "rgbd"):
        raise Absent("no module cv2.rgbd")
    camera = np.array([[FOCAL_LENGTH, 0, CENTRE[0]], [0, FOCAL_LENGTH, CENTRE[1]], [0, 0, 1]], "f4")
    odometry = getattr(cv2.rgbd, f"{name}_create")(camera)
    everywhere = np.full((HEIGHT, WIDTH), 255, "u1")
    frames = [(gray, depth.astype("f4") / 1000, everywhere) for depth, gray in walk()]
    pairs = itertools.cycle([(*frames[number], *frames[number - 1]) for number in range(FRAMES)])
    return lambda: odometry.compute(*next(pairs))


def rows() -> Iterator[Row]:
    size = f"{WIDTH}x{HEIGHT}"
    for title, name in (", colour", "RgbdICPOdometry"), ("", "ICPOdometry"):
        opencv = Call(f"cv::rgbd::{name}", functools.partial(track_with_opencv, name))
        yield Row(f"track {size}{title}", Walk(TRACK, bool(title)), [opencv], faster(3),
                  device="cpu")
    yield Row(f"track {size}, colour, from the host", Walk(TRACK), device="gpu")

    both = Walk(f"{TRACK} ! cldepthfuse")
    yield Row(f"track and fuse {size}, colour", both, target=within(33.3), device="cpu")
    yield Row(f"track and fuse {size}, colour, from the host", both, target=within(2), device="gpu")
