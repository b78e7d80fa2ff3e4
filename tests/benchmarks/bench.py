# SPDX-License-Identifier: LGPL-2.1-or-later
"""The parts of a benchmark's row. Each rows_FAMILY.py has `def rows() -> Iterator[Row]`:

    def blur_with_opencv() -> Callable[[], object]:
        import cv2
        picture = random_picture(1920, 1080, 4)
        return lambda: cv2.blur(picture, (3, 3))

    yield Row("box RGBA 1080p", Pipeline("clconvolve kernel=box", video("RGBA", 1920, 1080)),
              [Call("cv::blur", blur_with_opencv)], faster(1.5), device="cpu")

Import peers' modules inside their functions: a missing one then skips that peer by name.
"""
import contextlib
import functools
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from typing import Any, Callable, ContextManager, Iterator, Literal, Protocol, Sequence

import numpy as np

# The results of one round. "ms" is the time a frame; see time-pipeline.c for the others.
Figures = dict[str, Any]
# Runs a round of the given count of frames.
Round = Callable[[int], Figures]


class Absent(Exception):
    """A peer that this machine does not have. The text says what is missing."""


class Subject(Protocol):
    """Something to time: ours, a peer, or a limit of the device."""

    @property
    def name(self) -> str: ...

    def start(self) -> ContextManager[Round]: ...


def video(format_name: str, width: int, height: int) -> str:
    return f"video/x-raw,format={format_name},width={width},height={height},framerate=30/1"


def array(channels: int, width: int, height: int) -> str:
    return (f"video/x-array,type=F32,channels={channels},width={width},height={height},"
            "framerate=30/1")


def random_picture(width: int, height: int, channels: int = 1, dtype: str = "u1") -> np.ndarray:
    """Full-scale integers or floats of 0 to 1, as our source makes."""
    shape = (height, width, channels) if channels > 1 else (height, width)
    generator = np.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return generator.random(shape).astype(dtype)
    return generator.integers(0, np.iinfo(dtype).max, shape, endpoint=True).astype(dtype)


def find_program(name: str) -> str:
    """The path of a program: in the folder of our built programs, or else on PATH."""
    path = shutil.which(name, path=os.environ["CLVISION_PROGRAMS"]) or shutil.which(name)
    if not path:
        raise Absent(f"no program {name}")
    return path


@contextlib.contextmanager
def converse(command: Sequence[str]) -> Iterator[tuple[Figures, Round]]:
    """Starts a program that follows rounds.h. Gives its first line, and a way to run rounds."""
    with subprocess.Popen([find_program(command[0]), *command[1:]], text=True, bufsize=1,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        def read() -> Figures:
            assert process.stdout
            line = process.stdout.readline()
            if not line:
                raise RuntimeError(f"{command[0]} ended with status {process.wait()}")
            return json.loads(line)

        def run_round(frames: int) -> Figures:
            print(frames, file=process.stdin)
            return read()

        yield read(), run_round


@dataclass
class Program:
    """A program that prints one line of JSON when it is ready, and then follows rounds.h."""
    name: str
    command: Sequence[str]

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        with converse(self.command) as (_, run_round):
            yield run_round


@dataclass
class Pipeline:
    """`elements` between our source and sink, host to host unless `resident`."""
    elements: str
    caps: str
    resident: bool = False
    content: bytes | None = None  # Raw frames, in place of random ones.
    companion_caps: str | None = None  # A second stream, through a clpair before `elements`.
    companion_content: bytes | None = None
    transform_meta: bool = False  # A new GstClvTransformMeta on every frame.
    in_order: bool = False  # Play the content as a film. The time includes copying each frame.
    live_rate: float = 0
    pipelines: int = 1  # Copies at once. "ms" is then for a frame of any of them.
    name: str = "ours"

    @contextlib.contextmanager
    def command(self) -> Iterator[list[str]]:
        with contextlib.ExitStack() as files:
            def source(caps: str, content: bytes | None) -> str:
                if content is None:
                    return f"timedsrc ! {caps}"
                file = files.enter_context(tempfile.NamedTemporaryFile())
                file.write(content)
                file.flush()
                return f'timedsrc location="{file.name}" ! {caps}'

            head = source(self.caps, self.content)
            if self.companion_caps:
                head = (f"{head} ! p.sink {source(self.companion_caps, self.companion_content)} ! "
                        "p.companion clpair name=p")
            yield ["time-pipeline", f"--live={self.live_rate}", f"--pipelines={self.pipelines}",
                   *["--resident"] * self.resident, *["--transform-meta"] * self.transform_meta,
                   *["--in-order"] * self.in_order,
                   f"{head} ! {self.elements} ! timedsink"]

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        with self.command() as command, converse(command) as (_, run_round):
            yield run_round


@functools.cache
def device() -> Figures:
    """The "name" of the device that our elements choose, and whether it is a "gpu"."""
    with Pipeline("clcumsum", video("GRAY8", 64, 64)).command() as command:
        with converse(command) as (ours, _):
            name = ours["device"]
    with converse(["device-limits", name, "context"]) as (plain, _):
        return {"name": name, "gpu": plain["gpu"]}


@dataclass
class Limit:
    """Pinned transfers of so many bytes a frame.

    "round-trip" is a trivial kernel and then a download; "in-turn" has an upload before those.
    "copy" stays on the device.
    """
    kind: Literal["upload", "download", "both-ways", "round-trip", "in-turn", "copy"]
    upload_bytes: int = 0
    download_bytes: int = 0

    @property
    def name(self) -> str:
        return "device copy" if self.kind == "copy" else f"pinned {self.kind}"

    def start(self) -> ContextManager[Round]:
        sizes = str(self.upload_bytes), str(self.download_bytes)
        return Program(self.name, ["device-limits", device()["name"], self.kind, *sizes]).start()


@dataclass
class Startup:
    """A new process's time to the first frame of `pipeline` or, without one, to a bare context."""
    pipeline: Pipeline | None = None

    @property
    def name(self) -> str:
        return self.pipeline.name if self.pipeline else "a bare OpenCL context"

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        bare = contextlib.nullcontext(["device-limits", device()["name"], "context"])
        with self.pipeline.command() if self.pipeline else bare as command:
            def run_round(_frames: int) -> Figures:
                with converse(command) as (first_line, _):
                    return {"ms": first_line["start_ms"]}
            yield run_round


@dataclass
class Call:
    """A peer in Python. `prepare` returns one frame's work; `finish` waits for a round's."""
    name: str
    prepare: Callable[[], Callable[[], object]]
    finish: Callable[[], object] = lambda: None

    @contextlib.contextmanager
    def start(self) -> Iterator[Round]:
        work = self.prepare()

        def run_round(frames: int) -> Figures:
            start = time.perf_counter()
            for _ in range(frames):
                work()
            self.finish()
            return {"ms": (time.perf_counter() - start) * 1e3 / frames}
        yield run_round


@dataclass
class SelfTimed:
    """A peer that times itself: `measure` runs so many frames and returns milliseconds a frame."""
    name: str
    measure: Callable[[int], float]

    def start(self) -> ContextManager[Round]:
        return contextlib.nullcontext(lambda frames: {"ms": self.measure(frames)})


@dataclass
class Target:
    text: str
    holds: Callable[[float, float], bool]  # Given our figure and the peer's.


def faster(times: float) -> Target:
    """Ours runs at `times` the peer's rate or more."""
    return Target(f">= {times:g}x", lambda ours, peer: peer >= times * ours)


def at_most(times: float) -> Target:
    """Ours takes no more than `times` the peer's time."""
    return Target(f"<= {times:g}x its time", lambda ours, peer: ours <= times * peer)


def within(margin: float) -> Target:
    """Our figure is no more than `margin` above the peer's or, in a row without peers, above 0."""
    return Target(f"<= +{margin:g}", lambda ours, peer: ours <= peer + margin)


@dataclass
class Row:
    name: str
    ours: Subject
    peers: Sequence[Subject] = field(default_factory=list)  # The target must hold against each.
    target: Target | None = None
    device: Literal["cpu", "gpu", "any"] = "any"
    # "growth" is the resident megabytes gained from the end of the first round to the last.
    figure: Literal["ms", "cpu_percent", "megabytes", "growth"] = "ms"
    frames: int | None = None  # In each round. By default, as many as fill --seconds.
    warms_up: bool = True  # False where each round is a new process; then set `frames`.
    group: str | None = None  # Rows of one group are summed up by their mean and their worst.
