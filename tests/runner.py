# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the gst-check programs in each mode, and the system tests, over all cores."""
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Callable, Iterator
from xml.etree import ElementTree

SYSTEM_TESTS = Path(__file__).resolve().parent / "system"
CHECK_SUMMARY = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
# gst-check has no skips, so a program prints this line for a test that it leaves out or gives up.
CHECK_SKIP = re.compile(r"^Skipped (while running )?(.+)", re.MULTILINE)
OCLGRIND = [
    "oclgrind", "--data-races", "--check-api", "--global-mem-size", str(1 << 30),
    "--max-errors", "10",
]
# Work-items in a group and bytes of local memory: a modest GPU's, and the least that we run on.
OCLGRIND_LIMITS = {
    "oclgrind-gpu": (256, 32768),
    "oclgrind-small": (64, 16384),
    "oclgrind-cpu": (64, 16384),
}
# Oclgrind writes these past its log.
OCLGRIND_COMPLAINT = re.compile(r"Oclgrind - |Oclgrind: |OCLGRIND FATAL")
# The leak tracer, and a sanitizer in a child process, report without changing the exit status.
SANITIZER_COMPLAINT = re.compile(
    r":0:: object-alive|Leaks detected|(?:ERROR|WARNING): \w+Sanitizer|runtime error: ")
# PoCL then launches the code that it made for our cache, and does not compile each kernel a second
# time for its group size.
COMPILE_ONCE = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}
CHECK_MODES: dict[str, dict[str, str]] = {
    "default": {},
    "staged-gpu": {"GST_CLVISION_TRANSFER": "staged", "GST_CLVISION_KERNELS": "gpu",
                   **COMPILE_ONCE},
    "staged-cpu": {"GST_CLVISION_TRANSFER": "staged", "GST_CLVISION_KERNELS": "cpu"},
    "oclgrind-gpu": {"CLV_TEST_SIMULATED": "1", "GST_CLVISION_KERNELS": "gpu"},
    "oclgrind-small": {"CLV_TEST_SIMULATED": "1", "GST_CLVISION_KERNELS": "gpu"},
    "oclgrind-cpu": {"CLV_TEST_SIMULATED": "1", "GST_CLVISION_KERNELS": "cpu"},
}
# These put every element through hundreds of streams. The quick run leaves them out.
LONG_PROGRAMS = {"test-faults-driver", "test-faults-events", "test-faults-sharing"}


@dataclass
class Outcome:
    passed: int = 0
    failed: int = 0
    skips: list[str] = field(default_factory=list)
    output: str = ""

    def __str__(self) -> str:
        skipped = f", {len(self.skips)} skipped" if self.skips else ""
        return f"{self.passed} passed, {self.failed} failed{skipped}"


@dataclass
class Job:
    name: str
    mode: str
    run: Callable[[], Outcome]


def capture(command: list[str], env: dict[str, str]) -> tuple[int, str]:
    result = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, errors="replace")
    return result.returncode, result.stdout


def simulate(program: Path, mode: str, env: dict[str, str]) -> tuple[int, str]:
    """As capture(), but whatever Oclgrind reports makes the status a failure."""
    env = {name: value for name, value in env.items() if name != "GST_CLVISION_DEVICE"}
    items, local_bytes = map(str, OCLGRIND_LIMITS[mode])
    command = [*OCLGRIND, "--max-wgsize", items, "--local-mem-size", local_bytes]
    # Every context opens the log anew, which would empty a file, so it is a pipe.
    reader, writer = os.pipe()
    with tempfile.TemporaryFile("w+", errors="replace") as printed, open(reader) as log:
        with subprocess.Popen([*command, "--log", f"/dev/fd/{writer}", str(program)], env=env,
                              stdout=printed, stderr=printed, pass_fds=[writer]) as process:
            os.close(writer)
            reports = log.read().strip()
        printed.seek(0)
        output = printed.read()
    complained = bool(reports or OCLGRIND_COMPLAINT.search(output))
    return process.returncode or complained, output + reports


def run_check_program(program: Path, mode: str, keyword: str | None) -> Outcome:
    env = {**os.environ, **CHECK_MODES[mode]}
    if keyword:
        env["GST_CHECKS"] = f"*{keyword}*"
    if not mode.startswith("oclgrind"):
        status, output = capture([str(program)], env)
    elif shutil.which("oclgrind"):
        status, output = simulate(program, mode, env)
    else:
        return Outcome(skips=["Oclgrind is not installed"])

    summary = CHECK_SUMMARY.search(output)
    if not summary:
        return Outcome(failed=1, output=f"{output}\nEnded with status {status} and no summary.")
    checks, failures, errors = map(int, summary.groups())
    complained = status != 0 or SANITIZER_COMPLAINT.search(output) is not None
    skips = CHECK_SKIP.findall(output)
    given_up = sum(1 for was_running, _ in skips if was_running)
    return Outcome(checks - failures - errors - given_up, failures + errors or int(complained),
                   [text for _, text in skips], output)


def run_system_tests(path: Path, keyword: str | None) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.xml")
        status, output = capture(
            [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider",
             f"--basetemp={scratch}/files", f"--junitxml={report}", "-k", keyword or "", str(path)],
            {**os.environ, **COMPILE_ONCE})
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []

    outcome = Outcome(output=output)
    for case in cases:
        if case.find("failure") is not None or case.find("error") is not None:
            outcome.failed += 1
        elif (skip := case.find("skipped")) is not None:
            outcome.skips.append(f"{case.get('name')}: {skip.get('message')}")
        else:
            outcome.passed += 1
    nothing_selected = 5
    if status not in (0, nothing_selected):
        outcome.failed = max(outcome.failed, 1)
    return outcome


def find_programs(folder: Path | None) -> dict[Path, bool]:
    """Each gst-check program, and whether it runs in every mode."""
    if folder:
        return {path: not path.name.startswith("test-faults-")
                for path in sorted(folder.glob("test-*")) if path.is_file()}
    listing = Path(os.environ["CLVISION_BUILD"], "meson-info", "intro-tests.json")
    return {Path(test["cmd"][0]): "clvision:device" in test["suite"]
            for test in json.loads(listing.read_text())}


def usual_modes(prebuilt: bool, thorough: bool) -> list[str]:
    if prebuilt:
        return ["staged-gpu", "staged-cpu", "system"]
    if not thorough:
        return ["default", "system"]
    devices = capture(["clinfo", "--raw"], dict(os.environ))[1] if shutil.which("clinfo") else ""
    on_gpu = "CL_DEVICE_TYPE_GPU" in devices and os.environ.get("GST_CLVISION_DEVICE") != "cpu"
    other_shape = "staged-cpu" if on_gpu else "staged-gpu"
    return ["default", other_shape, *OCLGRIND_LIMITS, "system"]


def list_jobs(options: argparse.Namespace) -> Iterator[Job]:
    modes = options.mode or usual_modes(options.programs is not None, options.all)
    check_modes = [mode for mode in modes if mode in CHECK_MODES]
    programs = find_programs(options.programs)
    is_quick = not (options.all or options.mode or options.names or options.programs)
    for mode in check_modes:
        for program, in_every_mode in programs.items():
            if is_quick and program.name in LONG_PROGRAMS:
                yield Job(program.name, mode, partial(Outcome, skips=["only with --all"]))
            elif in_every_mode or (mode == check_modes[0] and not mode.startswith("oclgrind")):
                yield Job(program.name, mode, partial(run_check_program, program, mode, options.k))
    if "system" in modes:
        for path in sorted(SYSTEM_TESTS.glob("test_*.py")):
            yield Job(path.name, "system", partial(run_system_tests, path, options.k))


def run_timed(job: Job) -> tuple[Job, Outcome, float]:
    start = time.monotonic()
    return job, job.run(), time.monotonic() - start


def run_jobs(jobs: list[Job], at_once: int) -> Outcome:
    total = Outcome()
    with ThreadPoolExecutor(at_once) as pool:
        try:
            for future in as_completed([pool.submit(run_timed, job) for job in jobs]):
                job, outcome, seconds = future.result()
                verdict = "FAIL" if outcome.failed else "ok" if outcome.passed else "-"
                print(f"{verdict:5}{job.name:30}{job.mode:14}{seconds:6.1f} s  {outcome.passed} of "
                      f"{outcome.passed + outcome.failed}")
                for skip, count in Counter(outcome.skips).items():
                    print(f"     skipped {skip}" + (f" ({count} cases)" if count > 1 else ""))
                if outcome.failed:
                    print(outcome.output)
                sys.stdout.flush()
                total.passed += outcome.passed
                total.failed += outcome.failed
                total.skips += outcome.skips
        finally:
            pool.shutdown(cancel_futures=True)
    return total


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/run", description=__doc__, allow_abbrev=False)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="only the programs and files whose names contain NAME")
    parser.add_argument("-k", metavar="WORD", help="only the tests whose names contain WORD")
    parser.add_argument("-m", "--mode", action="append", choices=[*CHECK_MODES, "system"],
                        help="only this mode; may be repeated (default: default and system)")
    parser.add_argument("--all", action="store_true",
                        help="also the sweeps that take long to compile, and every mode but the "
                        "staged one whose kernel shape is the device's own")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(),
                        help="how many run at once (default: one a core)")
    parser.add_argument("--programs", type=lambda path: Path(path).resolve(), metavar="FOLDER",
                        help="install and build nothing: run FOLDER's test-* programs in both "
                        "staged modes, and the system tests, on the plugin that GStreamer finds")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.all:
        os.environ["CLV_TEST_THOROUGH"] = "1"
    else:
        os.environ.update(COMPILE_ONCE)
    if options.programs:
        os.environ["CLVISION_PROGRAMS"] = str(options.programs)
    # This also fills the registry, which the jobs would otherwise all scan for at once.
    if "CLV_TEST_SANITIZED" not in os.environ:
        status, output = capture(["gst-inspect-1.0", "clvision"], dict(os.environ))
        if status:
            print(f"{output}GStreamer cannot load the plugin.\n{Outcome(failed=1)}")
            return 1

    jobs = [job for job in list_jobs(options)
            if not options.names or any(name in job.name for name in options.names)]
    # A long job that started last would leave the other cores idle.
    jobs.sort(key=lambda job: job.name not in LONG_PROGRAMS)
    total = run_jobs(jobs, options.jobs)
    if not total.passed and not total.failed:
        print("No test ran.")
    print(total)
    return int(total.failed > 0 or total.passed == 0)


if __name__ == "__main__":
    sys.exit(main())
