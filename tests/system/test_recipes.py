# SPDX-License-Identifier: LGPL-2.1-or-later
"""The video guide's recipes, other uses of clcumsum, and the manual's pictures."""
import re
import struct

import numpy as np
import pytest


@pytest.fixture
def over_time(recipes):
    return recipes("over_time")


@pytest.fixture
def filters(recipes):
    return recipes("filters")


def rms(picture, ideal):
    return np.sqrt(np.mean((picture.astype("f8") - ideal) ** 2))


@pytest.mark.parametrize("pan, noise, share", [(0, 18, 0.6), (1, 18, 0.6), (0.5, 6, 0.9)])
def test_denoise_and_keep_motion(over_time, tmp_path, pan, noise, share):
    outcome = over_time.keep_motion(tmp_path, pan, noise)
    assert rms(outcome.after, outcome.ideal) < share * rms(outcome.before, outcome.ideal)


def test_long_exposure(over_time, tmp_path):
    outcome = over_time.long_exposure(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 3 < 15 < rms(outcome.before, outcome.ideal)


def test_steadier_depth(over_time, tmp_path):
    outcome = over_time.steadier_depth(tmp_path)
    assert len(outcome.before) < len(outcome.after) == len(outcome.ideal)
    # About 11 of a pixel's 16 depths are not holes, so 30 mm of noise falls to 30 / √11.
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
    assert outcome.before.shape == (384, 256, 3) and outcome.after.shape == (720, 1280, 3)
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


def test_hdr_to_the_web(filters, need, run, tmp_path):
    import cv2
    need(elements="jpegenc")
    outcome = filters.hdr(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 6 < 30 < rms(outcome.before, outcome.ideal)
    # Most of that error is the codec's and 4:2:0's, at edges. A blur leaves the error in tone.
    assert rms(filters.gaussian(outcome.after - outcome.ideal, 3), 0) < 2
    tags = run(*"ffprobe -v error -show_entries stream=pix_fmt,color_primaries,color_transfer "
               "-of csv web.mp4".split()).stdout
    assert tags.split() == ["stream,yuv420p,bt709,bt709"]
    thumbnail = filters.first_frame(tmp_path, "thumbnail.jpg")
    assert thumbnail.shape == (106, 160, 3)
    small = cv2.resize(outcome.ideal, (160, 106), interpolation=cv2.INTER_AREA)
    assert rms(thumbnail, small) < 10


def test_denoise_a_film(recipes, tmp_path):
    outcome = recipes("effects").denoise(tmp_path)
    assert rms(outcome.after, outcome.ideal) < rms(outcome.before, outcome.ideal)
    # The noise is in luma. In colour, the error of 4:2:0 at edges would hide the gain.
    lumas = np.array([outcome.before, outcome.after, outcome.ideal]) @ [0.114, 0.587, 0.299]
    sky, balloon = np.s_[:50, 70:170], np.s_[8:96, 210:290]
    for part, share in (np.s_[:], 0.7), (sky, 0.3), (balloon, 0.7):
        before, after, ideal = (luma[part] for luma in lumas)
        assert rms(after, ideal) < share * rms(before, ideal)


def test_straighten_a_lens(filters, tmp_path):
    outcome = filters.undistort(tmp_path)
    assert rms(outcome.after, outcome.ideal) < 4 < 30 < rms(outcome.before, outcome.ideal)
    assert rms(outcome.after, filters.town()) < 0.3 * rms(outcome.before, filters.town())


def test_every_picture_is_shown_and_large_enough(root):
    shown = {(page.parent / link).resolve()
             for page in [root / "README.md", *root.glob("docs/**/*.md")]
             for link in re.findall(r"!\[[^]]*]\(([^)]+\.png)\)", page.read_text("utf-8"))}
    assert shown and shown == set(root.glob("docs/pictures/*.png"))
    for path in shown:
        width, height = struct.unpack_from(">II", path.read_bytes(), 16)
        assert width >= 640 and height >= 240, path.name
