# SPDX-License-Identifier: LGPL-2.1-or-later
"""cldewarp beside OpenCV, and between real neighbours."""
import json

import numpy as np
import pytest
from pipelines import Gst, play

SIZE = 320, 240
K = np.array([[250, 0, 162.3], [0, 246, 117.8], [0, 0, 1]])
LENS = np.array([-0.28, 0.09, 0.002, -0.001, -0.01])
SOURCE = "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=64,height=48"


@pytest.fixture
def cv2():
    return pytest.importorskip("cv2")


@pytest.fixture
def dewarp(tmp_path):
    """dewarp(PICTURE, PROPERTIES, KEY=MATRIX...) writes the matrices to a calibration."""
    def run_element(picture, properties="", **calibration):
        height, width, _ = picture.shape
        picture.tofile(tmp_path / "in")
        (tmp_path / "camera.json").write_text(json.dumps(
            {"image_size": SIZE, **{key: np.ravel(m).tolist() for key, m in calibration.items()}}))
        assert not play(
            f"filesrc location={tmp_path}/in blocksize={picture.size} ! video/x-raw,format=RGB,"
            f"width={width},height={height},framerate=0/1 ! "
            f"cldewarp calibration={tmp_path}/camera.json {properties} ! "
            f"filesink location={tmp_path}/out")
        return np.fromfile(tmp_path / "out", "u1").reshape(picture.shape)
    return run_element


def make_noise(size=SIZE):
    return np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), "u1")


def assert_agrees(ours, theirs):
    """OpenCV rounds places to 1/32 of a pixel, which on noise is up to 4 levels an axis."""
    difference = np.abs(ours.astype(int) - theirs)
    assert difference.max() <= 8 and difference.mean() < 1


@pytest.mark.parametrize("lens", [
    LENS, [0.2, 0.1, 0, 0],
    [0.3, 0.1, 0.002, 0.001, 0, 0.5, 0.1, 0.01, 0.01, -0.004, 0.02, 0.003, 0.05, -0.08]])
def test_it_agrees_with_undistort(lens, cv2, dewarp):
    noise = make_noise()
    assert_agrees(dewarp(noise, K=K, D=lens), cv2.undistort(noise, K, np.array(lens)))


def test_it_agrees_with_opencvs_fisheye(cv2, dewarp):
    noise, lens = make_noise(), np.array([-0.03, 0.02, -0.01, 0.002])
    assert_agrees(dewarp(noise, "distortion-model=equidistant", K=K, D=lens),
                  cv2.fisheye.undistortImage(noise, K, lens, Knew=K))


@pytest.mark.parametrize("scale", [1, 0.5])
def test_it_rectifies_as_opencv_does(scale, cv2, dewarp):
    size = int(SIZE[0] * scale), int(SIZE[1] * scale)
    noise = make_noise(size)
    resize = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
    r1, r2, p1, p2, *_ = cv2.stereoRectify(
        K, LENS, K, LENS, SIZE, cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0],
        np.array([[-0.1], [0.004], [0.002]]))
    for camera, rotation, projection in (1, r1, p1), (2, r2, p2):
        maps = cv2.initUndistortRectifyMap(
            resize @ K, LENS, rotation, resize @ projection, size, cv2.CV_32FC1)
        assert_agrees(dewarp(noise, f"camera={camera} rectify=true", M1=K, D1=LENS, M2=K, D2=LENS,
                             R1=r1, R2=r2, P1=p1, P2=p2),
                      cv2.remap(noise, *maps, cv2.INTER_LINEAR))


@pytest.mark.parametrize("fy", [200, -200])
@pytest.mark.parametrize("turn, source", [
    ("yaw=20", (232, 120)), ("pitch=20", (160, 47)), ("yaw=20 roll=90", (232, 120))])
def test_the_view_turns_right_and_up(turn, source, fy, dewarp):
    picture = np.zeros((240, 320, 3), "u1")
    picture[source[1] - 3:source[1] + 4, source[0] - 3:source[0] + 4] = 255
    assert dewarp(picture, f"fov=70 {turn}", K=[200, 0, 159.5, 0, fy, 119.5, 0, 0, 1])[120, 160, 0]


def test_a_clockwise_view_has_the_pictures_right_at_its_top(dewarp):
    noise = make_noise()
    turned = dewarp(noise, "roll=90", K=[200, 0, 159.5, 0, 200, 119.5, 0, 0, 1])
    np.testing.assert_array_equal(turned[:, 40:280], np.rot90(noise[:, 40:280]))


@pytest.mark.parametrize("properties, message", [
    ("", "lens-fov"),
    ("fx=50", "fy, cx, cy"),
    ("calibration=absent.yaml", "absent.yaml"),
    ("lens-fov=180 fov=180", "equirectangular"),
    ("lens-fov=180 fx=50", "in place of a calibration"),
    ("fx=50 fy=50 cx=32 cy=24 rectify=true", "R and P"),
    ("fx=50 fy=50 cx=32 cy=24 distortion=<0.1,0.2>", "coefficients")])
def test_wrong_settings_are_errors(properties, message):
    assert message in play(f"{SOURCE} ! cldewarp {properties} ! fakesink")


@pytest.mark.parametrize("asked, size", [
    ("", (64, 48)), (",width=30", (30, 24)), (",height=24", (32, 24)),
    (",width=20,height=40", (20, 40))])
def test_downstream_chooses_the_size(asked, size):
    pipeline = Gst.parse_launch(f"{SOURCE.replace('GRAY8', 'NV12')} ! cldewarp lens-fov=180 ! "
                                f"video/x-raw{asked} ! appsink name=sink wait-on-eos=false")
    pipeline.set_state(Gst.State.PAUSED)
    caps = pipeline.get_by_name("sink").emit("pull-preroll").get_caps()
    pipeline.set_state(Gst.State.NULL)
    assert f"width=(int){size[0]}," in str(caps.to_string()) + ","
    assert f"height=(int){size[1]}," in str(caps.to_string()) + ","


def test_a_jpeg_gets_the_colours_that_its_readers_assume(need, tmp_path):
    need(elements="jpegenc", modules="PIL")
    from PIL import Image
    assert not play("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xffc8283c ! "
                    "video/x-raw,format=NV12,width=64,height=48,colorimetry=bt709 ! "
                    "cldewarp fx=60 fy=60 cx=32 cy=24 fov=120 ! jpegenc quality=100 ! "
                    f"filesink location={tmp_path}/out.jpg")
    picture = np.asarray(Image.open(tmp_path / "out.jpg"), int)
    np.testing.assert_allclose([picture[24, 32], picture[0, 0]], [(200, 40, 60), (0, 0, 0)], atol=3)
