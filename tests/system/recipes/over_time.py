# SPDX-License-Identifier: LGPL-2.1-or-later
"""Recipes for clcumsum. Only the long exposure is in a guide; the other commands are here."""
import shutil
from pathlib import Path

import cv2
import numpy as np

from recipe import Outcome, code_of, read_film, shell, write_film
from scene import Layer, night, skyline

FOCAL_LENGTH = 180
# Each pixel's place from the middle of a small frame.
DOWN, ACROSS = np.mgrid[-64:64, -96:96]


def write_stack(folder: Path, name: str, frames: np.ndarray) -> None:
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{name}-{number:03}.png"), frame)


def long_exposure(folder: Path) -> Outcome:
    """A fairground wheel turns until each of its lamps has reached the next one's place."""
    background = night()

    def frame(progress: float) -> np.ndarray:
        wheel = Layer()
        wheel.line((120, 105, 105), 3, (150, 240), (192, 116), (234, 240))
        for angle in (np.arange(16) + progress) * np.pi / 8:
            spoke = np.array([np.cos(angle), np.sin(angle)])
            wheel.line((150, 135, 135), 1, (192, 116), (192, 116) + 100 * spoke)
            for radius, size, color in ((100, 8, (170, 235, 255)), (74, 6, (225, 170, 255)),
                                        (50, 5, (255, 235, 160)), (28, 3, (255, 255, 255))):
                wheel.ellipse(color, *((192, 116) + radius * spoke), size, size)
        return wheel.over(background)

    write_film(folder, [frame(number / 48) for number in range(48)])
    shell(code_of("Long exposure"), folder)
    film, after = read_film(folder, "in.mp4"), cv2.imread(str(folder / "exposure.png"))
    return Outcome(film[-1], after, film.mean(axis=0))


def keep_motion(folder: Path, pan: float, noise: float) -> Outcome:
    """Denoises a film whose camera turns by `pan` pixels a frame, and ends on the skyline."""
    still = skyline()

    def view(shift: float) -> np.ndarray:
        return cv2.warpAffine(still, np.array([[1, 0, shift], [0, 1, 0]]), still.shape[1::-1],
                              borderMode=cv2.BORDER_WRAP)

    clean = np.array([view(shift) for shift in np.arange(15.0, -1, -1) * pan])
    grain = np.random.default_rng(1).normal(0, noise, (*clean.shape[:3], 1))
    write_film(folder, list(clean + grain))
    shutil.copy(Path(__file__).with_name("keep-motion.cl"), folder)
    shell("gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! tee name=t ! queue ! "
          "clpair name=p match=order ! "
          'clprogram location=keep-motion.cl params="noise=0.04" use-companion=true ! '
          "x264enc pass=qual quantizer=18 ! mp4mux ! filesink location=denoised.mp4 "
          "t. ! queue ! clcumsum mode=mean window=8 ! p.companion", folder)
    before, after = (read_film(folder, name, still.shape) for name in ("in.mp4", "denoised.mp4"))
    return Outcome(before[-1], after[-1], still)


def read_points(path: Path) -> np.ndarray:
    return np.frombuffer(path.read_bytes().split(b"end_header\n", 1)[1], "<f4").reshape(-1, 3)


def steadier_depth(folder: Path) -> Outcome:
    """The frames show a dome, with noise and holes. The outcome is points."""
    def unproject(millimetres: np.ndarray) -> np.ndarray:
        rays = np.dstack([ACROSS, DOWN, np.full_like(DOWN, FOCAL_LENGTH)])
        return (rays / FOCAL_LENGTH * millimetres[..., None] / 1000)[millimetres > 0]

    generator = np.random.default_rng(2)
    dome = 1500 - 9 * np.sqrt(np.maximum(40**2 - ACROSS**2 - DOWN**2, 0))
    shape = 20, *dome.shape
    frames = (generator.normal(dome, 30, shape) * (generator.random(shape) > 0.3)).astype("u2")
    write_stack(folder, "depth", frames)
    matrix = [FOCAL_LENGTH, 0, 96, 0, FOCAL_LENGTH, 64, 0, 0, 1]
    (folder / "camera.yaml").write_text(f"camera_matrix: {{rows: 3, cols: 3, data: {matrix}}}\n")

    shell("gst-launch-1.0 multifilesrc location=depth-%03d.png caps=image/png,framerate=30/1 ! "
          "pngdec ! clcumsum mode=mean window=16 ignore-zero=true ! "
          "cldepthtocloud calibration=camera.yaml ! plyenc ! multifilesink location=cloud.ply",
          folder)
    return Outcome(unproject(frames[-1]), read_points(folder / "cloud.ply"), unproject(dome))


def sums_into_numpy(folder: Path) -> Outcome:
    """The frames count the few photons of a faint spiral."""
    radius, angle = np.hypot(ACROSS, DOWN * 1.5), np.arctan2(DOWN * 1.5, ACROSS)
    spiral = 0.1 + 0.4 * np.exp(-radius / 45) * (1.2 + np.cos(2 * angle - radius / 7))
    frames = np.random.default_rng(3).poisson(spiral, (100, *spiral.shape)).astype("u2")
    write_stack(folder, "frame", frames)

    shell("gst-launch-1.0 multifilesrc location=frame-%03d.png caps=image/png,framerate=30/1 ! "
          "pngdec ! clcumsum ! npyenc ! multifilesink location=sum.npy", folder)
    return Outcome(frames[-1], np.load(folder / "sum.npy")[0, ..., 0], frames.sum(axis=0))
