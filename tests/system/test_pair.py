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


def masked(launch, between, **options):
    return launch(
        f"-m clpair name=p ! {between} ! clcovariance ! fakesink "
        f"videotestsrc num-buffers=2 ! video/x-raw,format=RGB,{SIZE} ! p.sink "
        f"videotestsrc num-buffers=2 pattern=black ! video/x-raw,format=RGB,{SIZE} ! p.companion",
        **options)


@pytest.mark.parametrize("between, mover", [
    ("videoflip video-direction=horiz", "videoflip"),
    ("videoflip video-direction=180 ! queue ! videoconvert", "videoflip"),
    (f"videocrop left=8 ! videoscale add-borders=false ! video/x-raw,{SIZE}", "videocrop"),
    ("videoscale ! video/x-raw,width=64,height=64,pixel-aspect-ratio=1/1", "videoscale"),
    ("clconvertscale video-direction=vert", "convertscale")])
def test_a_frame_that_has_moved_is_an_error(launch, between, mover):
    errors = masked(launch, between, fails=True).stderr
    assert re.search(f"{mover}0 has flipped, cropped or otherwise moved", errors)


@pytest.mark.parametrize("scaler", ["videoscale method=0", "clconvertscale"])
def test_a_scaled_frame_still_gets_its_colours(launch, scaler):
    output = launch(
        f"clpair name=p ! {scaler} ! video/x-raw,width=32,height=24 ! "
        "cldepthtocloud depth-scale=0.001 fx=30 fy=30 cx=16 cy=12 ! fakesink "
        f"videotestsrc num-buffers=1 ! video/x-raw,format=GRAY16_LE,{SIZE} ! p.sink "
        f"videotestsrc num-buffers=1 ! video/x-raw,format=RGB,{SIZE} ! p.companion").stdout
    assert "WARNING" not in output


@pytest.mark.parametrize("between", [
    "videoconvert ! videomedian ! videoconvert", "videoconvert ! gaussianblur ! videoconvert",
    "alpha ! videoconvert", "videoflip", "videocrop",
    "videoflip video-direction=vert ! videoflip video-direction=vert"])
def test_elements_that_move_no_pixel_pass_the_mask(launch, between):
    output = masked(launch, f"{between} ! video/x-raw,format=RGB").stdout
    assert counts_of(output)[:2] == [0, 0]
    assert "WARNING" not in output


def test_the_reader_says_that_its_companion_was_dropped(launch):
    errors = masked(launch, "compositor ! video/x-raw,format=RGB", fails=True).stderr
    assert "has dropped the companion" in errors


@pytest.mark.parametrize("companion", ["num-buffers=1 ! video/x-raw,framerate=30/1",
                                       "num-buffers=10 ! video/x-raw,framerate=10/1"])
def test_a_still_or_slow_mask_loses_no_frame(launch, companion):
    output = launch(
        "-m clpair name=p ! queue ! clcovariance ! fakesink "
        f"videotestsrc num-buffers=30 ! video/x-raw,format=RGB,{SIZE},framerate=30/1 ! p.sink "
        f"videotestsrc pattern=white {companion},format=RGB,{SIZE} ! p.companion").stdout
    assert output.count("final=(boolean)false") == 30 and "WARNING" not in output


def test_frames_after_the_companions_end_are_counted(launch):
    output = launch(
        "clpair name=p match=timestamp ! clcovariance ! fakesink "
        f"videotestsrc num-buffers=30 ! video/x-raw,format=RGB,{SIZE} ! p.sink "
        f"videotestsrc num-buffers=1 ! video/x-raw,format=RGB,{SIZE} ! p.companion").stdout
    assert ": 29 frames of the sink pad had no companion" in output


@pytest.mark.parametrize("after", ["identity", "clconvolve"])
def test_a_companion_that_nothing_reads_is_reported(launch, after):
    output = launch(f"clpair name=p ! {after} ! fakesink videotestsrc num-buffers=1 ! p.sink "
                    "videotestsrc num-buffers=1 ! p.companion").stdout
    assert "No element downstream reads the companion" in output
    assert "roi-source=companion, matte or use-companion" in output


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
    assert counts_of("\n".join(frames)) == [64 * 48] * 30


@pytest.mark.parametrize("options, name", [
    ("-output_ts_offset 2", "late.mp4"),
    ("-f lavfi -i sine=d=5 -vf setpts=PTS+gte(N\\,30)*2.5/TB -fps_mode passthrough", "hole.mkv"),
])
def test_a_demuxers_gaps_pass_through_a_tee(options, name, need, run, launch, tmp_path):
    """qtdemux sends its gap before the decoder has negotiated, and matroskademux's overtakes the
    frames in the decoder."""
    need(elements="decodebin qtdemux matroskademux avdec_h264 videorate", programs="ffmpeg")
    run("ffmpeg", "-f", "lavfi", "-i", "testsrc=d=2:r=30:s=64x48", *options.split(),
        "-pix_fmt", "yuv420p", name)
    line = f"filesrc location={name} ! decodebin ! video/x-raw ! tee name=t "
    result = launch(
        f"{line} t. ! queue ! videorate ! video/x-raw,framerate=10/1 ! p.companion "
        "t. ! queue ! clpair name=p ! clredact roi-source=companion ! filesink location=out.yuv",
        timeout=60)
    launch(f"{line} ! filesink location=in.yuv")
    frames = (tmp_path / "out.yuv").read_bytes()
    assert "WARNING" not in result.stdout + result.stderr
    assert len(frames) == 60 * 64 * 48 * 3 // 2
    assert frames == (tmp_path / "in.yuv").read_bytes()
