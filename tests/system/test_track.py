# SPDX-License-Identifier: LGPL-2.1-or-later
"""cldepthtrack between real neighbours, and on recordings against their reference poses."""
import numpy as np
import pytest

SCALES = {"tum": 0.0002, "kitchen": 0.001}
# The mean over both of cv::rgbd::RgbdICPOdometry's errors in OpenCV 4.6, from frame to frame.
OPENCV_ERROR = (0.063 + 0.045) / 2


@pytest.fixture
def track(data, launch, need, tmp_path):
    """track(NAME, COLORED, FRAMES) gives the RMS distance from the reference, with only the first
    poses made equal, and the share of tracked frames."""
    need(elements="pngdec jpegdec")
    if not (data / "recordings").is_dir():
        pytest.skip("no recordings")

    def track_frames(name, colored, frames=np.s_[:]):
        folder = data / "recordings" / name
        for kind in "depth", "color":
            paths = sorted(folder.glob(f"{kind}-*"))[frames]
            (tmp_path / f"{kind}.txt").write_text(
                "".join(f"{100 + number / 30:.6f} {path}\n" for number, path in enumerate(paths)))
        color = "imagelistsrc location=color.txt ! jpegdec ! p.companion"
        launch(f"{color * colored} imagelistsrc location=depth.txt ! pngdec ! "
               f"{'clpair name=p !' * colored} cldepthtrack calibration={folder}/camera.yaml "
               f"depth-scale={SCALES[name]} trajectory-location=poses.txt ! fakesink")

        found = np.loadtxt(tmp_path / "poses.txt")
        true = np.loadtxt(folder / "poses.txt").reshape(-1, 3, 4)[frames]
        assert np.allclose(found[:, 0], 100 + np.arange(len(true)) / 30, rtol=0, atol=1e-6)
        places = found[:, 1:4] @ true[0, :, :3].T + true[0, :, 3]
        distances = np.linalg.norm(places - true[:, :, 3], axis=1)
        return np.sqrt(np.nanmean(distances ** 2)), np.isfinite(distances).mean()
    return track_frames


@pytest.mark.parametrize("colored", [pytest.param(False, marks=pytest.mark.thorough), True])
def test_recordings(track, colored):
    errors, shares = zip(*(track(name, colored) for name in SCALES))
    assert np.mean(errors) < OPENCV_ERROR and max(errors) < 0.1 and min(shares) >= 0.95


@pytest.mark.thorough
@pytest.mark.parametrize("name", SCALES)
@pytest.mark.parametrize("frames, colored", [
    (np.s_[::-1], False), (np.s_[45:], True), (np.s_[1::2], False), (np.s_[100::-3], True),
], ids=["backwards", "later", "every second", "every third, backwards"])
def test_other_stretches(track, name, frames, colored):
    error, share = track(name, colored, frames)
    assert error < 0.1 and share >= 0.95


def test_camera_and_colour_pass_through_queues_and_clpair(launch, tmp_path):
    np.full((12, 16), 1000, "<u2").tofile(tmp_path / "depth.raw")
    (tmp_path / "color.yaml").write_text("K: [30, 0, 8, 0, 32, 6, 0, 0, 1]\nimage_size: [16, 12]\n")
    launch("filesrc location=depth.raw ! rawvideoparse format=gray16-le width=16 height=12 ! "
           "cldepthalign fx=20 fy=25 cx=7 cy=5 depth-scale=0.002 color-calibration=color.yaml "
           "color-transform=<1,0,0,0,0,1,0,0,0,0,1,0.25> ! queue ! clpair name=p ! cldepthtrack ! "
           "queue ! cldepthtocloud ! filesink location=cloud.raw "
           "videotestsrc pattern=red num-buffers=1 ! video/x-raw,format=RGB,width=16,height=12 ! "
           "p.companion")

    cloud = np.fromfile(tmp_path / "cloud.raw", [("xyz", "<f4", 3), ("bgra", "u1", 4)])
    point = cloud[2 * 16 + 5]
    assert np.allclose(point["xyz"], np.multiply([(5 - 8) / 30, (2 - 6) / 32, 1], 2.25))
    assert list(point["bgra"]) == [0, 0, 255, 255]


def test_companion_gets_a_format_that_the_next_reader_takes(launch, tmp_path):
    np.full((12, 16), 1000, "<u2").tofile(tmp_path / "depth.raw")
    launch("filesrc location=depth.raw ! rawvideoparse format=gray16-le width=16 height=12 ! "
           "clpair name=p ! cldepthtrack fx=20 fy=20 cx=7 cy=5 ! cldepthtocloud ! "
           "filesink location=cloud.raw videotestsrc pattern=red num-buffers=1 ! "
           "video/x-raw,format=I420,width=16,height=12 ! videoconvert ! p.companion")
    cloud = np.fromfile(tmp_path / "cloud.raw", [("xyz", "<f4", 3), ("bgra", "u1", 4)])
    assert np.abs(cloud["bgra"] - np.array([0, 0, 255, 255])).max() <= 3


@pytest.mark.parametrize("name", ["i420", *(pytest.param(name, marks=pytest.mark.thorough)
                                            for name in ("uyvy", "p010-10le"))])
def test_luma_follows_a_painted_wall(name, launch, tmp_path):
    """The wall is 1 m away and moves by a pixel a frame, which only its paint can show."""
    time, y, x = np.mgrid[:4, :120, :160]
    np.full(x.shape, 1000, "<u2").tofile(tmp_path / "depth.raw")
    luma = (120 + 30 * np.sin((x + time) / 6 + np.sin(y / 9)) + 30 * np.sin(y / 5)).reshape(4, -1)
    chroma = np.random.default_rng(1).integers(16, 240, luma.shape)
    planar = np.hstack([luma, chroma[:, :160 * 60]])
    {"i420": planar.astype("u1"), "uyvy": np.dstack([chroma, luma]).astype("u1"),
     "p010-10le": (4 * planar).astype("<u2") << 6}[name].tofile(tmp_path / "color.raw")
    parse = "rawvideoparse width=160 height=120"
    launch(f"filesrc location=depth.raw ! {parse} format=gray16-le ! clpair name=p ! "
           "cldepthtrack fx=125 fy=125 cx=79.5 cy=59.5 trajectory-location=poses.txt ! fakesink "
           f"filesrc location=color.raw ! {parse} format={name} ! p.companion")
    places = np.loadtxt(tmp_path / "poses.txt")[:, 1:4]
    np.testing.assert_allclose(places, np.outer(range(4), [1 / 125, 0, 0]), atol=0.002)
