# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's recipes do what their pictures show."""
import importlib

import numpy as np
import pytest


@pytest.fixture
def script(need, root, monkeypatch):
    need(elements="decodebin x264enc avdec_h264 mp4mux pngenc", modules="cv2", programs="ffmpeg")
    monkeypatch.syspath_prepend(root / "tests" / "system" / "recipes")
    return importlib.import_module


@pytest.fixture
def over_time(script):
    return script("over_time")


@pytest.fixture
def filters(script):
    return script("filters")


def rms(picture, ideal):
    return np.sqrt(np.mean((picture.astype("f8") - ideal) ** 2))


@pytest.mark.parametrize("pan, noise, share", [(0, 18, 0.6), (1, 18, 0.6), (0.5, 6, 0.9)])
def test_denoise(over_time, tmp_path, pan, noise, share):
    outcome = over_time.denoise(tmp_path, pan, noise)
    assert rms(outcome.after, outcome.ideal) < share * rms(outcome.before, outcome.ideal)


def test_long_exposure(over_time, tmp_path):
    outcome = over_time.long_exposure(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 3 < 15 < rms(outcome.before, outcome.ideal)


def test_steadier_depth(over_time, tmp_path):
    outcome = over_time.steadier_depth(tmp_path)
    assert len(outcome.before) < len(outcome.after) == len(outcome.ideal)
    # 30 mm of noise, over the eleven frames in sixteen that have no hole.
    assert rms(outcome.after[:, 2], outcome.ideal[:, 2]) == pytest.approx(0.009, rel=0.1)


def test_sums_into_numpy(over_time, tmp_path):
    outcome = over_time.sums_into_numpy(tmp_path)
    assert np.array_equal(outcome.after, outcome.ideal)


def test_blur_keeps_the_sound(filters, run, tmp_path):
    outcome = filters.blur(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 3 < 10 < rms(outcome.before, outcome.ideal)
    given, kept = ([line.split()[-1] for line in
                    run(*f"ffmpeg -i {name} -map 0:a -c copy -f framemd5 -".split())
                    .stdout.splitlines() if not line.startswith("#")]
                   for name in ("in.mp4", "blurred.mp4"))
    # Edit lists may leave out the encoder's priming and padding, a packet at each end.
    assert len(given) > 250 and " ".join(given[1:-1]) in " ".join(kept)


def test_blur_ends_without_sound(filters, tmp_path):
    outcome = filters.blur(tmp_path, has_sound=False)
    assert rms(outcome.after, outcome.ideal) < 3


def test_upright_to_wide(filters, tmp_path):
    outcome = filters.upright_to_wide(tmp_path)
    assert outcome.before.shape == (192, 128, 3) and outcome.after.shape == (720, 1280, 3)
    assert rms(outcome.after, outcome.ideal) < 3


def test_two_sizes(filters, tmp_path):
    outcome = filters.two_sizes(tmp_path)
    assert outcome.before.shape == (720, 1080, 3) and outcome.after.shape == (360, 540, 3)
    assert rms(outcome.after, outcome.ideal) < 4


def test_sharpen(filters, tmp_path):
    outcome = filters.sharpen(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 0.9 * rms(outcome.before, outcome.ideal)


def test_sobel_edges(filters, tmp_path):
    outcome = filters.sobel_edges(tmp_path)
    assert np.abs(outcome.after - outcome.ideal).max() < 2
