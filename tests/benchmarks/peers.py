# SPDX-License-Identifier: LGPL-2.1-or-later
"""Peers that run as other programs: FFmpeg's filters, and NVIDIA's NPP."""
import functools
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ContextManager, Sequence

from bench import Program, Round, SelfTimed, find_program

WARM_UP_FRAMES = 2
FOLDER = tempfile.TemporaryDirectory()


def ffmpeg_filter(name: str, graph: str, pixel_format: str, size: str,
                  options: Sequence[str] = (), new_format: str | None = None) -> SelfTimed:
    """FFmpeg's bench filter times only what stands between its two instances."""
    def measure(frames: int) -> float:
        chain = (f"format={pixel_format},bench=start,{graph},"
                 f"format={new_format or pixel_format},bench=stop")
        log = subprocess.run(
            [find_program("ffmpeg"), "-nostdin", *options, "-f", "lavfi", "-i",
             f"testsrc2=s={size}", "-vf", chain,
             "-frames:v", str(frames + WARM_UP_FRAMES), "-f", "null", "-"],
            capture_output=True, text=True, check=True).stderr
        seconds = re.findall(r" t:([\d.]+)", log)[WARM_UP_FRAMES:]
        return 1e3 * statistics.fmean(map(float, seconds))
    return SelfTimed(name, measure)


@functools.cache
def compile_cuda(source: str, libraries: str) -> str:
    program = f"{FOLDER.name}/{source}"
    subprocess.run([find_program("nvcc"), "-O2", Path(__file__).with_name(f"{source}.cu"),
                    *(f"-l{name}" for name in libraries.split()), "-lnppc", "-o", program],
                   check=True)
    return program


@dataclass
class Cuda:
    """The program `source`.cu of this folder, linked with some `libraries` of NPP."""
    name: str
    source: str
    libraries: str
    arguments: Sequence[object]

    def start(self) -> ContextManager[Round]:
        program = compile_cuda(self.source, self.libraries)
        return Program(self.name, [program, *map(str, self.arguments)]).start()
