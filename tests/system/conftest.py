# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fixtures for tests that run whole pipelines and programs, as a user does."""
import functools
import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 300


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: runs only under `tests/run --all`")


def pytest_runtest_setup(item):
    if item.get_closest_marker("thorough") and "CLV_TEST_THOROUGH" not in os.environ:
        pytest.skip("only with --all")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def data():
    """The folder of recordings and pictures that are not ours to distribute."""
    folder = Path(os.environ.get("CLVISION_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no outside data: set CLVISION_DATA to its folder")
    return folder.resolve()


@pytest.fixture
def outside(data, tmp_path):
    """`data`, with some of its folders linked into tmp_path under their own names."""
    for name in "depth", "calibration", "cameras", "more-cameras", "sequence":
        (tmp_path / name).symlink_to(data / name)
    return data


def is_idle(process):
    """Whether every thread sleeps, which tells a wait from slow progress on a busy machine."""
    try:
        return all(stat.read_text().rpartition(")")[2].split()[0] == "S"
                   for stat in Path(f"/proc/{process.pid}/task").glob("*/stat"))
    except OSError:
        return False


def finish(process, timeout):
    """Waits for the process, and gives its output.

    gst-launch-1.0 waits for ever after an error that came before its main loop started. SIGINT ends
    that wait, while a hang in our elements still runs into the timeout. SIGINT would also kill a
    process that is about to exit, so a process gets the signal only if it stays idle."""
    deadline = time.monotonic() + timeout
    idle_checks = 0
    interrupted = False
    while time.monotonic() < deadline:
        try:
            return process.communicate(timeout=0.25)
        except subprocess.TimeoutExpired as so_far:
            is_stuck = (b"ERROR: from element" in (so_far.stderr or b"")
                        and b"Setting pipeline to NULL" not in (so_far.stdout or b"")
                        and is_idle(process))
            idle_checks = idle_checks + 1 if is_stuck else 0
            if idle_checks == 8 and not interrupted:
                process.send_signal(signal.SIGINT)
                interrupted = True
    process.kill()
    raise subprocess.TimeoutExpired(process.args, timeout)


@pytest.fixture
def run(tmp_path):
    """run(PROGRAM, ARGUMENT...) runs in tmp_path, and gives a CompletedProcess with text output.

    The test fails unless the program succeeds or, with fails=True, exits with an error of its own.
    """
    def run_program(*command, fails=False, env=None, timeout=TIMEOUT_SECONDS):
        words = [str(word) for word in command]
        if words[0].endswith(".py"):
            words.insert(0, sys.executable)
        with subprocess.Popen(
                words, cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                stderr=subprocess.PIPE, text=True, errors="replace",
                env={**os.environ, "LC_ALL": "C.UTF-8", **(env or {})}) as process:
            output = finish(process, timeout)
        result = subprocess.CompletedProcess(words, process.returncode, *output)
        story = f"{shlex.join(words)}\n{result.stdout[-4000:]}{result.stderr[-4000:]}"
        assert result.returncode > 0 if fails else result.returncode == 0, story
        assert "CRITICAL" not in result.stderr, story
        return result
    return run_program


@pytest.fixture
def launch(run):
    """launch(LINE) is run() for gst-launch-1.0. LINE is split as by a shell; -m or -v may lead."""
    def launch_line(line, **options):
        return run("gst-launch-1.0", "--no-fault", *shlex.split(line), **options)
    return launch_line


@pytest.fixture(scope="session")
def example():
    """example(NAME) is the path of a built example or of a script in examples/, for run()."""
    def find(name):
        prebuilt = os.environ.get("CLVISION_PROGRAMS")
        built = prebuilt or Path(os.environ.get("CLVISION_BUILD", ROOT / "build"), "examples")
        for path in Path(built, name), ROOT / "examples" / name:
            if path.is_file():
                return path.resolve()
        return (pytest.skip if prebuilt else pytest.fail)(f"no example {name} in {built}")
    return find


@functools.cache
def has_element(name):
    return subprocess.run(["gst-inspect-1.0", "--exists", name]).returncode == 0


def has_ffmpeg_filter(name):
    return shutil.which("ffmpeg") and name in subprocess.check_output(
        ["ffmpeg", "-v", "error", "-filters"], text=True).split()


@pytest.fixture(scope="session")
def need():
    """need(elements="x264enc mp4mux", modules="cv2", programs="ffmpeg", ffmpeg_filters="zscale")
    skips if one is absent."""
    def skip_unless_present(elements="", modules="", programs="", ffmpeg_filters=""):
        missing = [name for name in elements.split() if not has_element(name)]
        missing += [name for name in modules.split() if not importlib.util.find_spec(name)]
        missing += [name for name in programs.split() if not shutil.which(name)]
        missing += [name for name in ffmpeg_filters.split() if not has_ffmpeg_filter(name)]
        if missing:
            pytest.skip(f"not installed: {', '.join(missing)}")
    return skip_unless_present


@pytest.fixture
def recipes(need, monkeypatch):
    """recipes(NAME) imports a module of recipes/."""
    need(elements="decodebin x264enc avdec_h264 mp4mux pngdec pngenc", modules="cv2",
         programs="ffmpeg")
    monkeypatch.syspath_prepend(ROOT / "tests" / "system" / "recipes")
    return importlib.import_module
