# SPDX-License-Identifier: LGPL-2.1-or-later
"""Covariance and the estimator. Ours has every frame's result on the host before the next."""
from typing import Callable, Iterator

import numpy as np

from bench import Call, Limit, Pipeline, Row, at_most, faster, random_picture, video

WIDTH, HEIGHT = 1920, 1080
Work = Callable[[], object]


def colors() -> np.ndarray:
    """A row for each pixel. Peers get the three variables that we sum, and no alpha."""
    return random_picture(WIDTH, HEIGHT, 3).reshape(-1, 3)


def grays(gamma: float = 1) -> np.ndarray:
    return np.rint((colors() @ [0.299, 0.587, 0.114] / 255) ** (1 / gamma) * 255).astype("u1")


def covariance_with_opencv() -> Work:
    import cv2
    samples = colors()
    return lambda: cv2.calcCovarMatrix(samples, None, cv2.COVAR_ROWS | cv2.COVAR_NORMAL)


def products_with_cupy() -> Work:
    import cupy
    samples = cupy.asarray(colors())

    def work() -> object:
        doubles = samples.astype(cupy.float64)
        return (doubles.T @ doubles).get()
    return work


def weights_with_numpy() -> Work:
    color, gray = colors(), grays()
    return lambda: np.linalg.lstsq(color.astype("f8"), gray.astype("f8"), rcond=None)


def weights_with_cupy() -> Work:
    import cupy
    color, gray = cupy.asarray(colors()), cupy.asarray(grays())
    return lambda: cupy.linalg.lstsq(color.astype("f8"), gray.astype("f8"), rcond=None)[0].get()


def gray_with_opencv() -> Work:
    import cv2
    color, gray = random_picture(WIDTH, HEIGHT, 4), random_picture(WIDTH, HEIGHT)
    return lambda: cv2.cvtColor(color, cv2.COLOR_RGBA2GRAY, gray)


def estimator(resident: bool, properties: str = "", gamma: float = 1) -> Pipeline:
    return Pipeline(f"cldesatestimator {properties}", video("RGB", WIDTH, HEIGHT), resident,
                    colors().tobytes(), video("GRAY8", WIDTH, HEIGHT), grays(gamma).tobytes())


def rows() -> Iterator[Row]:
    rgba = video("RGBA", WIDTH, HEIGHT)
    yield Row("covariance RGBA 1080p", Pipeline("clcovariance", rgba),
              [Call("cv::calcCovarMatrix", covariance_with_opencv)], faster(20), device="cpu")
    yield Row("covariance RGBA 1080p, resident", Pipeline("clcovariance", rgba, resident=True),
              [Call("CuPy float64 X'X", products_with_cupy)], device="gpu")
    yield Row("covariance RGBA 1080p, resident, beside its limit",
              Pipeline("clcovariance", rgba, resident=True),
              [Limit("round-trip", download_bytes=80)], at_most(2), device="gpu")
    yield Row("estimator RGB 1080p", estimator(resident=False),
              [Call("numpy.linalg.lstsq", weights_with_numpy)], faster(20), device="cpu")
    yield Row("estimator RGB 1080p, fit-gamma", estimator(False, "fit-gamma=true", gamma=1.6),
              [Call("numpy.linalg.lstsq", weights_with_numpy)], faster(10), device="cpu")
    yield Row("estimator RGB 1080p, resident", estimator(resident=True),
              [Call("cupy.linalg.lstsq", weights_with_cupy)], device="gpu")
    yield Row("desaturate RGBA 1080p", Pipeline("cldesaturate formula=bt601", rgba),
              [Call("cv::cvtColor", gray_with_opencv)], faster(1), device="cpu")
