# SPDX-License-Identifier: LGPL-2.1-or-later
"""The manual's recipes for regions and mattes do what their pictures show."""
import numpy as np
import pytest


@pytest.fixture
def regions(recipes):
    return recipes("regions")


def distance(picture, other, box=(0, 0, 9999, 9999)):
    x, y, width, height = box
    return np.abs(picture.astype("f8") - other)[..., y:y + height, x:x + width, :].mean()


def test_hide_faces_and_plates(regions, need, tmp_path):
    need(modules="gi")
    outcome = regions.hide_faces_and_plates(tmp_path)
    assert len(outcome.after) == regions.FRAMES
    for number, (before, after, ideal) in enumerate(
            zip(outcome.before, outcome.after, outcome.ideal)):
        for box in regions.face_at(number), regions.PLATE:
            assert distance(after, ideal, box) < 4 and distance(before, ideal, box) > 25
        assert distance(after, before, (220, 0, 164, 180)) < 3


def test_pixelate_faces_and_plates(regions, tmp_path):
    outcome = regions.pixelate_regions(tmp_path)
    for box in regions.face_at(0), regions.PLATE:
        assert distance(outcome.after, outcome.ideal, box) < 6
        assert distance(outcome.before, outcome.ideal, box) > 25
    assert distance(outcome.after, outcome.before, (140, 0, 244, 180)) < 3


def test_blur_a_background(regions, tmp_path):
    outcome = regions.blur_a_background(tmp_path)
    face, houses = (160, 84, 48, 52), (280, 140, 104, 116)
    assert distance(outcome.after, outcome.before, face) < 5
    assert distance(outcome.after, outcome.ideal, houses) < 3
    assert distance(outcome.before, outcome.ideal, houses) > 10
    beside_the_face = 138, 96, 3, 24
    assert distance(outcome.after, outcome.ideal, beside_the_face) < 8


def test_painted_region_keeps_nothing(launch, tmp_path):
    launch("videotestsrc num-buffers=1 ! video/x-raw,format=Y444,width=32,height=8 ! clconvolve "
           'taps-x="<0>" chroma=filter offset=0.5 region="<4,0,20,8>" ! filesink location=out')
    planes = np.fromfile(tmp_path / "out", "u1").reshape(3, 8, 32)
    assert (planes[..., 4:24] == 128).all() and (planes[0, :, :4] != 128).all()
