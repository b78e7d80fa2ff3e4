# SPDX-License-Identifier: LGPL-2.1-or-later
"""Times our elements beside their peers, in interleaved rounds, and prints the medians."""
import argparse
import contextlib
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from bench import Absent, Figures, Round, Row, SelfTimed, Subject, device

WARM_UP_FRAMES = 12
POOL_BUFFERS = 3
# A SelfTimed peer starts afresh in each round and warms up by itself, so its rounds are not sized.
SELF_TIMED_FRAMES = 10
UNITS = {"ms": "ms", "cpu_percent": "%", "megabytes": "MB", "growth": "MB"}
LINE = "{:46} {:>11}  {:34} {:>11} {:>7}  {}"


def all_rows() -> Iterator[Row]:
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        yield from importlib.import_module(path.stem).rows()


def warm_up(run_round: Round, seconds: float) -> int:
    """Gets builds and allocations done, and returns how many frames fill `seconds`."""
    frames = 1
    run_round(WARM_UP_FRAMES)
    # A resident round maps only its last frame, and a buffer's first map allocates.
    for _ in range(POOL_BUFFERS):
        run_round(1)
    while True:
        start = time.monotonic()
        ms = run_round(frames)["ms"]
        if frames * ms >= seconds * 500 or time.monotonic() - start >= seconds:
            return max(1, round(seconds * 1e3 / max(ms, 1e-3)))
        frames = max(frames * 3, WARM_UP_FRAMES)


def summarize(subject: Subject, figure: str, rounds: list[Figures]) -> Figures:
    if figure == "growth":
        value = rounds[-1]["megabytes"] - rounds[0]["megabytes"]
    else:
        value = statistics.median(figures[figure] for figures in rounds)
    return {"name": subject.name, "value": value, "rounds": rounds}


def measure(row: Row, n_rounds: int, seconds: float) -> tuple[list[Figures], list[Figures]]:
    """Gives two lists: the results, with ours first, and the absent peers."""
    running: list[tuple[Subject, Round, int, list[Figures]]] = []
    absent = []
    with contextlib.ExitStack() as stack:
        for subject in row.ours, *row.peers:
            try:
                run_round = stack.enter_context(subject.start())
                if isinstance(subject, SelfTimed):
                    frames = SELF_TIMED_FRAMES
                else:
                    frames = warm_up(run_round, seconds) if row.warms_up else 0
            except (Absent, ImportError) as reason:
                if subject is row.ours:
                    raise RuntimeError(reason) from reason
                absent.append({"name": subject.name, "reason": str(reason)})
            else:
                running.append((subject, run_round, row.frames or frames, []))

        for _ in range(n_rounds):
            for _, run_round, frames, rounds in running:
                rounds.append({**run_round(frames), "frames": frames})
                # Lets a peer's spinning worker threads go to sleep.
                time.sleep(seconds / 10)
    return [summarize(subject, row.figure, rounds) for subject, _, _, rounds in running], absent


def run_row(row: Row, options: argparse.Namespace) -> Figures:
    (ours, *peers), absent = measure(row, options.rounds, options.seconds)
    for result in peers if row.peers else [ours]:
        against = result["value"] if row.peers else 0
        if row.peers and ours["value"] > 0:
            result["ratio"] = against / ours["value"]
        if row.target:
            result["met"] = row.target.holds(ours["value"], against)
    return {"name": row.name, "unit": UNITS[row.figure], "target": row.target and row.target.text,
            "group": row.group, "ours": ours, "peers": peers, "absent": absent}


def format_row(result: Figures) -> Iterator[str]:
    def figure(subject: Figures) -> str:
        return f"{subject['value']:.4g} {result['unit']}"

    def verdict(subject: Figures) -> str:
        if "met" not in subject:
            return ""
        return f"{result['target']}: {'met' if subject['met'] else 'MISSED'}"

    columns = [(peer["name"], figure(peer), f"{peer['ratio']:.2f}x" if "ratio" in peer else "",
                verdict(peer)) for peer in result["peers"]]
    columns += [(peer["name"], "", "", f"skipped: {peer['reason']}") for peer in result["absent"]]
    head = result["name"], figure(result["ours"])
    for rest in columns or [("", "", "", verdict(result["ours"]))]:
        yield LINE.format(*head, *rest).rstrip()
        head = "", ""


def summarize_groups(results: list[Figures]) -> Iterator[str]:
    """Each row counts by its ratio to its fastest peer."""
    groups: dict[str, list[tuple[float, str]]] = {}
    for result in results:
        if result.get("group") and result["peers"]:
            groups.setdefault(result["group"], []).append(
                (min(peer["ratio"] for peer in result["peers"]), result["name"]))
    for name, ratios in groups.items():
        mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
        yield "{}: {:.2f}x in the geometric mean of {} rows; the worst is {:.2f}x, {}".format(
            name, mean, len(ratios), *min(ratios))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/benchmarks/run", description=__doc__, allow_abbrev=False,
        epilog="The ratio is the peer's time over ours. GST_CLVISION_DEVICE chooses the device.")
    parser.add_argument("patterns", nargs="*", metavar="PATTERN",
                        help="only the rows whose names match this regular expression")
    parser.add_argument("--json", action="store_true",
                        help="print every round's figures as JSON; the table goes to stderr")
    parser.add_argument("--rounds", type=int, default=7, help="for each row (default: 7)")
    parser.add_argument("--seconds", type=float, default=0.2, help="of a round (default: 0.2)")
    parser.add_argument("--programs", type=Path, metavar="FOLDER",
                        help="install and build nothing: use FOLDER's time-pipeline and "
                        "device-limits, and the plugin that GStreamer finds")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    programs = options.programs or Path(os.environ["CLVISION_BUILD"], "tests", "benchmarks")
    os.environ["CLVISION_PROGRAMS"] = str(programs)
    table = sys.stderr if options.json else sys.stdout
    kind = "gpu" if device()["gpu"] else "cpu"
    print(f"{device()['name']}, with {os.cpu_count()} host cores", file=table)
    print(LINE.format("", "ours", "peer or limit", "", "ratio", "target"), file=table, flush=True)

    results = []
    for row in all_rows():
        chosen = not options.patterns or any(re.search(p, row.name) for p in options.patterns)
        if chosen and row.device in (kind, "any"):
            try:
                results.append(run_row(row, options))
                print(*format_row(results[-1]), sep="\n", file=table, flush=True)
            except (RuntimeError, BrokenPipeError, subprocess.CalledProcessError) as error:
                results.append({"name": row.name, "error": str(error)})
                print(f"{row.name:46} FAILED: {error}", file=table, flush=True)

    for line in summarize_groups(results):
        print(line, file=table)
    if options.json:
        print(json.dumps({"device": device(), "cores": os.cpu_count(), "rows": results}, indent=1))
    return int(any("error" in result for result in results))


if __name__ == "__main__":
    sys.exit(main())
