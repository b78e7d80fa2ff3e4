# SPDX-License-Identifier: LGPL-2.1-or-later
"""How a live stream starts when our cache and the driver's are empty, as in a fresh container."""
import contextlib
import os
import tempfile
import time
from dataclasses import dataclass
from typing import Iterator, Literal

from bench import Figures, Pipeline, Round, Row, at_most, converse, device, find_program, video

CAMERA_FORMATS = "NV12", "I420", "YUY2", "RGBA"
INVERT = "float4 effect (Frame f, int2 at) { return 1 - pixel_at (f.input, at); }"
CACHE_VARIABLES = "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"


@contextlib.contextmanager
def converse_cold(command: list[str], registry: str) -> Iterator[tuple[Figures, Round]]:
    """GStreamer's `registry` is kept apart from the caches, so that it is made only once."""
    with tempfile.TemporaryDirectory() as folder:
        settings = [f"{name}={folder}" for name in CACHE_VARIABLES]
        with converse(["env", *settings, f"GST_REGISTRY_1_0={registry}",
                       find_program(command[0]), *command[1:]]) as conversation:
            yield conversation


@dataclass
class ColdStart:
    """A new process's time to the first frame of `pipeline` or, without one, to a first result.

    The other figures follow the stream from its first frame until the tuned kernels run.
    """
    pipeline: Pipeline | None = None
    figure: Literal["first frame", "longest pause", "time to tuned"] = "first frame"

    @property
    def name(self) -> str:
        return self.pipeline.name if self.pipeline else "a one-line kernel's first result"

    def follow(self, first_line: Figures, run_round: Round) -> float:
        if not self.pipeline:
            return first_line["start_ms"] + run_round(1)["ms"]
        if self.figure == "first frame":
            return first_line["start_ms"]

        began = time.monotonic()
        frames = [run_round(1)]
        while frames[-1]["plain"]:
            frames.append(run_round(1))
        # The element changes kernels after a frame, so this one is the first on the tuned ones.
        frames.append(run_round(1))
        if self.figure == "longest pause":
            return max(frame["ms"] for frame in frames)
        return first_line["start_ms"] + (time.monotonic() - began) * 1e3

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        bare = contextlib.nullcontext(["device-limits", device()["name"], "round-trip", "1", "1"])
        with (self.pipeline.command() if self.pipeline else bare as command,
              tempfile.TemporaryDirectory() as folder):
            registry = os.environ.get("GST_REGISTRY_1_0", os.path.join(folder, "registry.bin"))

            def run_round(_frames: int) -> Figures:
                with converse_cold(command, registry) as conversation:
                    return {"ms": self.follow(*conversation)}
            yield run_round


def live(elements: str, format_name: str) -> Pipeline:
    return Pipeline(elements, video(format_name, 1920, 1080), live_rate=30)


def rows() -> Iterator[Row]:
    work = {"blur": "clconvolve sigma=2.6",
            "region": "clconvolve sigma=20 region=<600,300,300,300>",
            "effect": f'clprogram source="{INVERT}"',
            "scale": "clconvertscale ! video/x-raw,format=BGRx,width=1280,height=720"}

    for name, elements in work.items():
        for format_name in CAMERA_FORMATS:
            yield Row(f"cold first frame, live {name} {format_name} 1080p",
                      ColdStart(live(elements, format_name)), [ColdStart()], at_most(2), frames=1,
                      warms_up=False)
        yield Row(f"cold longest pause, live {name} NV12 1080p",
                  ColdStart(live(elements, "NV12"), "longest pause"), frames=1, warms_up=False)
        yield Row(f"cold time to tuned, live {name} NV12 1080p",
                  ColdStart(live(elements, "NV12"), "time to tuned"), frames=1, warms_up=False)
