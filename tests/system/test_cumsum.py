# SPDX-License-Identifier: LGPL-2.1-or-later
"""clcumsum in whole pipelines, on long streams, and in its recipes."""
import re

import numpy as np
import pytest

# PoCL's single-threaded device starts tiny kernels many times faster than its usual one.
# That device compiles every program again, so it pays only for long streams.
TINY_FRAMES = {"POCL_DEVICES": "basic"}
LONG_STREAM = 10_000
GRAY16 = "video/x-raw,format=GRAY16_LE,width={},height=1,framerate=0/1"
FLOATS = "video/x-array,type=F32,channels=1,width={},height=1,framerate=0/1"


@pytest.fixture
def accumulate(launch, tmp_path):
    def through_clcumsum(frames, caps, properties, result_type, **options):
        frames.tofile(tmp_path / "in.raw")
        result = launch(f"filesrc location=in.raw blocksize={frames[0].nbytes} ! "
                        f"{caps.format(frames.shape[1])} ! clcumsum {properties} ! "
                        "filesink location=out.raw buffer-mode=unbuffered",
                        env=TINY_FRAMES if len(frames) > LONG_STREAM else {}, **options)
        return np.fromfile(tmp_path / "out.raw", result_type).reshape(-1, frames.shape[1]), result
    return through_clcumsum


def test_65537_white_frames_sum_exactly_and_the_next_is_an_error(accumulate):
    frames = np.full((65538, 2), 65535, "<u2")
    sums, result = accumulate(frames, GRAY16, "", "<u4", fails=True)
    assert np.array_equal(sums, np.cumsum(frames[:-1], axis=0, dtype="u8"))
    assert "Frame 65537, counted from 0, would take a sum of 65538 frames" in result.stderr


@pytest.mark.thorough
@pytest.mark.parametrize("window, ignore_zero", [(0, False), (0, True), (68000, False)])
def test_means_outgrow_32_bits(accumulate, window, ignore_zero):
    frames = np.random.default_rng(0).integers(64000, 65536, (72000, 4)).astype("<u2")
    frames[::3, 1] = frames[68000:, 2] = 0
    means, _ = accumulate(
        frames, GRAY16, f"mode=mean window={window} ignore-zero={ignore_zero}", "<u2")

    counted = (frames > 0) & (frames < 65535) | (not ignore_zero)
    sums = np.cumsum(frames * counted, axis=0, dtype="i8")
    counts = np.cumsum(counted, axis=0)
    if window:
        sums[window:] -= sums[:-window].copy()
        counts = np.minimum(counts, window)
    assert sums.max() > 2**32
    assert np.array_equal(means, np.rint(sums / np.maximum(counts, 1)))


@pytest.mark.parametrize("name, dtype, count", [("GRAY8", "u1", 4300), ("GRAY16_LE", "<u2", 60)])
def test_means_at_and_beside_a_tie(accumulate, name, dtype, count):
    """Two neighbouring levels in turn, past the count of frames at which the division changes."""
    levels = np.repeat(np.iinfo(dtype).max - 1 - np.arange(0, 254), 2)
    frames = (levels + (np.arange(count)[:, None] + np.arange(len(levels))) % 2).astype(dtype)
    means, _ = accumulate(frames, GRAY16.replace("GRAY16_LE", name), "mode=mean", dtype)
    exact = np.cumsum(frames, axis=0, dtype="i8") / np.arange(1, count + 1)[:, None]
    assert np.array_equal(means, np.rint(exact))


@pytest.mark.thorough
@pytest.mark.parametrize("mode, count", [("sum", 1_000_000), ("mean", 140_000)])
def test_floats_do_not_drift(accumulate, mode, count):
    generator = np.random.default_rng(0)
    frames = np.stack([np.full(count, 0.1), generator.random(count), generator.normal(size=count),
                       np.r_[1e7, np.full(count - 1, 0.3)]], axis=1).astype("<f4")
    results, _ = accumulate(frames, FLOATS, f"mode={mode}", "<f4", timeout=900)

    divisors = np.arange(1, count + 1)[:, None] if mode == "mean" else 1
    errors = results.astype("f8") * divisors - np.cumsum(frames, axis=0, dtype="f8")
    assert np.abs(errors / np.cumsum(np.abs(frames), axis=0, dtype="f8")).max() < 1e-6


def running_variance(frames):
    """Exact sums of the distances from the first frame, in Python's integers."""
    distances = (frames.astype("f8") - frames[0]) * 2.0**40
    whole = np.vectorize(int, [object])(distances)
    assert np.array_equal(whole, distances)
    counts = np.arange(1, len(frames) + 1, dtype=object)[:, None]
    scaled = counts * np.cumsum(whole**2, axis=0) - np.cumsum(whole, axis=0)**2
    return (scaled / counts**2).astype("f8") / 2.0**80


@pytest.mark.thorough
@pytest.mark.parametrize("name, dtype", [("GRAY8", "u1"), ("GRAY16_LE", "<u2")])
def test_variances_outgrow_32_bits(accumulate, name, dtype):
    """Sums of squared bytes pass 32 bits after 66,051 white frames; sums of words after 65,537."""
    white = np.iinfo(dtype).max
    frames = white - np.random.default_rng(0).integers(0, [2, 2, 3, white + 1], (68000, 4))
    frames[1:, 0] = white
    frames[0, 0] = white - 1
    variances, _ = accumulate(
        frames.astype(dtype), GRAY16.replace("GRAY16_LE", name), "mode=variance", "<f4")
    np.testing.assert_allclose(variances, running_variance(frames), rtol=2e-6)


@pytest.mark.parametrize("count", [3000, pytest.param(300_000, marks=pytest.mark.thorough)])
def test_variances_of_floats_do_not_drift(accumulate, count):
    """The mean is 10,000 times the spread: with noise, two levels, a trend, and one outlier."""
    noise, numbers = np.random.default_rng(0).normal(size=count), np.arange(count)
    spreads = [noise, numbers % 2 * 2.1, numbers / count * 3, np.r_[900, noise[1:]]]
    frames = (10_000 + np.stack(spreads, axis=1)).astype("<f4")
    variances, _ = accumulate(frames, FLOATS, "mode=variance", "<f4")
    np.testing.assert_allclose(variances, running_variance(frames), rtol=2e-6)


def test_every_decoded_frame_is_summed_for_a_late_sink(launch, need, tmp_path):
    need(elements="x264enc avdec_h264 mp4mux qtdemux")
    launch("videotestsrc num-buffers=60 pattern=white ! "
           "video/x-raw,format=I420,width=64,height=48,framerate=500/1 ! x264enc ! mp4mux ! "
           "filesink location=white.mp4")
    line = ("filesrc location=white.mp4 ! qtdemux ! avdec_h264 ! videoconvert ! "
            "video/x-raw,format=RGB ! {} ! identity sleep-time=20000 ! "
            "filesink location={} sync=true qos=true")

    launch(line.format("identity", "plain.rgb"))
    plain = np.fromfile(tmp_path / "plain.rgb", "u1").reshape(-1, 48 * 64 * 3)
    assert len(plain) < 60, "the sink is not late enough for frames to be dropped"

    launch(line.format("clcumsum", "sums.u32"))
    sums = np.fromfile(tmp_path / "sums.u32", "<u4").reshape(-1, 48 * 64 * 3)
    assert np.array_equal(sums, np.arange(1, 61)[:, None] * plain[0])


def test_yuv_is_converted_for_a_sum_but_not_for_a_mean(launch):
    line = ("-v videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! videoconvert ! "
            "clcumsum name=c mode={} ! fakesink")
    assert re.search(r":c\.GstPad:src: .*U32.*channels=\(int\)3", launch(line.format("sum")).stdout)
    assert re.search(r":c\.GstPad:src: .*I420", launch(line.format("mean")).stdout)


def test_a_decoders_yuv_is_refused_for_a_sum_with_the_remedy(launch, need):
    need(elements="x264enc decodebin avdec_h264")
    result = launch("videotestsrc num-buffers=2 ! video/x-raw,format=I420 ! x264enc ! decodebin ! "
                    "clcumsum ! fakesink", fails=True)
    assert result.stderr.count("Put videoconvert before clcumsum, or set mode=mean") == 1
