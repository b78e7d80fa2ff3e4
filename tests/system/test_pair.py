# SPDX-License-Identifier: LGPL-2.1-or-later
"""clpair between real sources and real readers."""
import re

import pytest

SIZE = "width=64,height=48"


def counts_of(output):
    return [int(count) for count in re.findall(r"clcovariance, .*?count=\(guint64\)(\d+)", output)]


@pytest.mark.parametrize("given, expected", [("GRAY16_BE", "GRAY16_BE"), ("BGRx", "BGRx"),
                                             ("I420", "(RGB|BGR|x|A)")])
def test_videoconvert_gives_the_companion_a_readable_format(launch, given, expected):
    # Not -v, which loses a pad's caps when another thread announces some at that moment.
    result = launch(
        "-m clpair name=p ! queue ! clcovariance ! fakesink "
        f"videotestsrc num-buffers=2 ! video/x-raw,format=RGB,{SIZE} ! p.sink "
        f"videotestsrc num-buffers=2 pattern=white ! video/x-raw,format={given},{SIZE} ! "
        "videoconvert ! p.companion", env={"GST_DEBUG": "GST_EVENT:5"})
    log = result.stderr.replace("\\", "")
    assert re.search(rf"<p:companion>.* caps event.* format=\(string\){expected}", log)
    assert counts_of(result.stdout)[:2] == [64 * 48] * 2


@pytest.mark.parametrize(
    "between", ["identity", "clconvolve", "videoconvert ! video/x-raw,format=BGR"])
def test_a_mask_serves_the_first_reader_only(launch, between):
    output = launch(
        f"-m clpair name=p match=latest ! {between} ! clcovariance name=first ! "
        "clcovariance name=second ! fakesink "
        f"videotestsrc num-buffers=3 ! video/x-raw,format=RGB,{SIZE} ! p.sink "
        "videotestsrc num-buffers=1 pattern=black ! "
        f"video/x-raw,format=RGB,{SIZE} ! p.companion").stdout
    first, second = ("\n".join(line for line in output.splitlines() if f'"{name}"' in line)
                     for name in ("first", "second"))
    assert counts_of(first)[:3] == [0] * 3
    assert counts_of(second)[:3] == [64 * 48] * 3


def test_two_tracks_of_one_file(launch, need):
    need(elements="matroskamux matroskademux")
    launch("matroskamux name=m ! filesink location=two.mkv "
           "videotestsrc num-buffers=30 ! "
           f"video/x-raw,format=RGB,{SIZE},framerate=30/1 ! m.video_0 "
           "videotestsrc num-buffers=15 pattern=white ! "
           f"video/x-raw,format=GRAY8,{SIZE},framerate=15/1 ! m.video_1")
    output = launch("-m filesrc location=two.mkv ! matroskademux name=d "
                    "clpair name=p ! clcovariance ! fakesink "
                    "d.video_0 ! queue ! p.sink d.video_1 ! queue ! p.companion").stdout
    frames = [line for line in output.splitlines() if "final=(boolean)false" in line]
    assert counts_of("\n".join(frames)) == [64 * 48] * 15
