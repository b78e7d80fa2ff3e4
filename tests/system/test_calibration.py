# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calibration files as cameras and data sets give them, through whole pipelines."""
import json

import numpy as np
import pytest

from test_depth import POINT, assert_same_points, valid, worst_miss, write_png

MATRIX = "K: [40, 0, 15.5, 0, 40, 11.5, 0, 0, 1]\n"


@pytest.fixture
def flat(launch, tmp_path):
    """flat(PROPERTIES) gives the cloud of a wall at a raw 1000, and what was printed. With a
    color_size it is coloured from a picture whose red is x and whose green is y."""
    def unproject(properties, size=(32, 24), color_size=None, fails=False):
        write_png(tmp_path / "flat.png", np.full(size[::-1], 1000))
        line = f"cldepthtocloud {properties} ! filesink location=cloud"
        if color_size:
            v, u = np.mgrid[:color_size[1], :color_size[0]]
            write_png(tmp_path / "color.png", np.dstack([u % 256, v % 256, 0 * u + 200]))
            line = f"clpair name=p ! {line} filesrc location=color.png ! pngdec ! p.companion"
        result = launch(f"filesrc location=flat.png ! pngdec ! {line}", fails=fails)
        cloud = np.fromfile(tmp_path / "cloud", POINT if color_size else ("<f4", 3))
        printed = result.stdout + result.stderr
        return None if fails else cloud.reshape(size[::-1] + cloud.shape[1:]), printed
    return unproject


@pytest.mark.parametrize(
    "folder", ["cameras", pytest.param("more-cameras", marks=pytest.mark.thorough)])
def test_published_files(folder, outside, flat, launch, need, tmp_path):
    need(modules="cv2")
    for name, case in json.loads((outside / folder / "expected.json").read_text()).items():
        if case.get("may_refuse"):
            continue
        properties = f"calibration={folder}/{case['file']} {case['properties']}"
        if case.get("refused"):
            assert "divided by the size" in flat(properties, case["size"], fails=True)[1]
        else:
            miss = worst_miss(launch, tmp_path, properties, case, case.get("least_valid", 0.8))
            assert miss < 0.002, name


def test_recording_brings_its_calibration(outside, launch, need, tmp_path):
    need(elements="matroskademux capssetter")
    case = json.loads((outside / "depth/expected.json").read_text())["azure"]
    result = launch(f"{case['source']} ! cldepthtocloud ! multifilesink location=cloud-%d")
    assert "WARNING" not in result.stdout + result.stderr
    cloud = np.fromfile(tmp_path / "cloud-0", "<f4").reshape(576, 640, 3)
    assert abs(valid(cloud).sum() - case["valid"]) <= case["valid_tolerance"]
    for u, v, *point in case["u_v_x_y_z"]:
        assert np.linalg.norm(cloud[v, u] - point) <= 1e-5 * np.linalg.norm(point)

    # If the properties give a whole camera, the attached calibration adds no lens.
    launch(f"{case['source']} ! cldepthtocloud fx=500 fy=500 cx=0 cy=0 ! filesink location=cloud")
    x, y, z = np.fromfile(tmp_path / "cloud", "<f4").reshape(576, 640, 3)[248, 608]
    assert_same_points([x / z, y / z], [608 / 500, 248 / 500])


def test_azure_colour_camera(outside, flat, need):
    need(modules="cv2")
    import cv2
    cloud, printed = flat("calibration=cameras/azure-factory.json", (320, 288), (1280, 720))
    factory = json.loads((outside / "cameras/azure-factory.json").read_text())
    camera = factory["CalibrationInformation"]["Cameras"][1]
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"]
    matrix = np.array([[1280 * fx, 0, 1280 * cx - 0.5], [0, 960 * fy, 960 * cy - 120.5], [0, 0, 1]])
    middle = cloud[120:220:9, 60:260:9].ravel()
    points = middle["xyz"] @ np.reshape(camera["Rt"]["Rotation"], (3, 3)).T
    pixels, _ = cv2.projectPoints(points, np.zeros(3), np.array(camera["Rt"]["Translation"]),
                                  matrix, np.array([k1, k2, p1, p2, k3, k4, k5, k6]))
    miss = (middle["bgra"][:, [2, 1]] - pixels[:, 0] + 128) % 256 - 128
    assert np.abs(miss).max() < 0.501 and "WARNING" not in printed


def test_pose_of_a_chain(outside, flat):
    chain = "cameras/kinect2-camchain.yaml"
    both = f"calibration={chain} camera=cam0 color-calibration=./{chain} color-camera=cam1"
    expected, *others = (
        flat(f"{both} {pose}", (128, 106), (480, 270))[0].tobytes()
        for pose in ("color-pose=calibration/kinect2-pose.yaml", "", f"color-pose={chain}"))
    assert others == [expected] * 2


def test_pose_is_between_unrectified_cameras(flat, tmp_path):
    cos, sin = np.cos(np.radians(3)), np.sin(np.radians(3))
    turn = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    (tmp_path / "turned.yaml").write_text(
        f"{MATRIX}R: {turn.tolist()}\nP: [40, 0, 15.5, 0, 0, 40, 11.5, 0, 0, 0, 1, 0]")
    (tmp_path / "color.yaml").write_text("K: [150, 0, 99.5, 0, 150, 74.5, 0, 0, 1]")
    (tmp_path / "pose.yaml").write_text("R: [0, 0, 0]\nT: [0.05, 0, 0]")
    cloud, _ = flat("calibration=turned.yaml rectified=true color-calibration=color.yaml "
                    "color-pose=pose.yaml", color_size=(200, 150))
    seen = cloud["xyz"] @ turn + (0.05, 0, 0)
    pixels = 150 * seen[..., :2] / seen[..., 2:] + (99.5, 74.5)
    assert np.abs(cloud["bgra"][..., [2, 1]] - pixels).max() < 0.501


def test_crop_origin(flat, tmp_path):
    (tmp_path / "camera.json").write_text(
        '{"width": 640, "height": 480, "intrinsic_matrix": [525,0,0, 0,525,0, 319.5,239.5,1]}')
    for camera in "calibration=camera.json", "fx=525 fy=525 cx=319.5 cy=239.5":
        cloud, printed = flat(f"{camera} crop-origin=<160,120>", (320, 240))
        assert_same_points(cloud[200, 300], (0.267619, 0.153333, 1))
        assert "WARNING" not in printed
    for origin, cause in ("<610,0>", "no crop of 32x24 from (610, 0)"), ("<1>", "Give <x,y>"):
        assert cause in flat(f"calibration=camera.json crop-origin={origin}", fails=True)[1]


def test_negative_fy_mirrors(flat, tmp_path):
    (tmp_path / "camera.txt").write_text("40 0 15.5\n0 -50 11.5\n0 0 1")
    for camera in "calibration=camera.txt", "fx=40 fy=-50 cx=15.5 cy=11.5":
        assert_same_points(flat(camera)[0][0, 0], (-15.5 / 40, 11.5 / 50, 1))


@pytest.mark.parametrize("text, cause", [
    ("K: [0.58, 0, 0.5, 0, 0.77, 0.5, 0, 0, 1]", "divided by the size"),
    ("K: [1.8, 0, 15.5, 0, 1.8, 11.5, 0, 0, 1]", "not in millimetres"),
    ("Focal length = long\n(see above)", "Write these three lines"),
])
def test_refusals(text, cause, flat, tmp_path):
    (tmp_path / "camera").write_text(text)
    assert cause in flat("calibration=camera", fails=True)[1]


@pytest.mark.parametrize("text, properties, cause", [
    ("K: [80, 0, 31.5, 0, 80, 23.5, 0, 0, 1]", "calibration=camera", "for another size"),
    ("K: [80, 0, 31.5, 0, 80, 23.5, 0, 0, 1]", "color-calibration=camera", "for another size"),
    (MATRIX + "depth_scale: 0.1", "calibration=camera", "probably 0.0001"),
    ('{"camera": {"fx": 40, "fy": 40, "cx": 15.5, "cy": 11.5, "scale": 6553.5}}',
     "calibration=camera", "depth-scale"),
    ('{"camera": {"fx": 40, "fy": 40, "cx": 15.5, "cy": 11.5, "scale": 0.5}}',
     "calibration=camera", None),
    (MATRIX + "depth_scale: 0.1", "calibration=camera depth-scale=0.001", None),
    (MATRIX + "R: [0, 0, 0]\nT: [3.48, 0, 0]", "color-calibration=camera color-pose=camera",
     "sees none"),
    (MATRIX + "R: [0, 0, 0]\nT: [0.0348, 0, 0]", "color-calibration=camera color-pose=camera",
     None),
    (MATRIX.replace("40", "45"), "color-calibration=camera", "No pose"),
    (f"depth_{MATRIX}rgb_{MATRIX}",
     "calibration=camera camera=depth color-calibration=camera color-camera=rgb", "No pose"),
])
def test_mistakes_with_colour(text, properties, cause, flat, tmp_path):
    (tmp_path / "camera").write_text(text)
    (tmp_path / "plain").write_text(MATRIX)
    cloud, printed = flat(f"calibration=plain {properties}", color_size=(32, 24), fails=bool(cause))
    assert cause in printed if cause else (cloud["xyz"][..., 2] == 1).all()
    assert "WARNING" not in printed


def test_picture_through_videoconvert(launch, tmp_path):
    np.arange(256, dtype="u1").tofile(tmp_path / "picture")
    result = launch("filesrc location=picture ! video/x-raw,format=GRAY8,width=16,height=16,"
                    "framerate=0/1 ! videoconvert ! video/x-raw,format=GRAY16_BE ! cldepthfilter ! "
                    "queue ! cldepthtocloud fx=9 fy=9 cx=8 cy=8 ! fakesink", fails=True)
    assert "8-bit picture" in result.stderr


def test_real_infrared_track(outside, launch, need):
    need(elements="matroskademux capssetter")
    source = json.loads((outside / "depth/expected.json").read_text())["azure"]["source"]
    source = source.replace("video_1", "video_2")
    result = launch(f"{source} ! cldepthtocloud ! fakesink", fails=True)
    assert "infrared" in result.stderr


@pytest.mark.parametrize("name, z", [
    ("faults/factor-in-other-section.yaml", 0.2), ("cameras/orbslam2-TUM1.yaml", 0.2),
    ("cameras/bop.json", 0.1), ("more-cameras/realsense-intrinsics.json", 0.25)])
def test_real_depth_scales(name, z, data, flat):
    size = (4, 4) if "faults" in name else (32, 18) if "more" in name else (640, 480)
    cloud, _ = flat(f"calibration={data / name}", size)
    assert_same_points(cloud[size[1] // 2, size[0] // 2, 2], z)


def assert_colours_are_from(cloud, pixels):
    miss = (cloud["bgra"][..., [2, 1]] - pixels + 128) % 256 - 128
    assert (cloud["bgra"][..., 0] == 200).all() and np.abs(miss).max() < 0.501


def test_real_realsense_extrinsics(data, flat):
    path = data / "faults/rs-enumerate.txt"
    rotation, translation = (
        np.array(text.split(), float)
        for text in path.read_text().split("Rotation Matrix:")[1].split("Translation Vector:"))
    cloud = flat(f"calibration={path} camera=Depth color-calibration={path} color-camera=Color",
                 (64, 48), (640, 480))[0][15:33, 20:44]
    seen = cloud["xyz"] @ rotation.reshape(3, 3).T + translation
    rays = seen[..., :2] / seen[..., 2:]
    assert_colours_are_from(cloud, rays * (616.8848, 616.4879) + (320, 240))


@pytest.mark.parametrize("side, socket", [("Left", 1), ("Right", 2)])
def test_real_oak_rectification(side, socket, data, flat):
    path = data / "cameras/depthai_calib.json"
    oak = json.loads(path.read_text())
    cameras = dict(oak["cameraData"])
    cloud = flat(f"calibration={path} camera={socket} rectified=true color-calibration={path} "
                 "color-camera=rgb color-rectified=true", (128, 72), (480, 270))[0][28:48, 45:85]
    rays = cloud["xyz"] @ np.transpose(cameras[2]["intrinsicMatrix"])
    np.testing.assert_allclose(rays[0, 0], (10 * 45 + 4.5, 10 * 28 + 4.5, 1), atol=0.01)

    seen = cloud["xyz"] @ oak["stereoRectificationData"][f"rectifiedRotation{side}"]
    while socket != 0:
        pose = cameras[socket]["extrinsics"]
        seen = seen @ np.transpose(pose["rotationMatrix"]) + [
            pose["translation"][axis] / 100 for axis in "xyz"]
        socket = pose["toCameraSocket"]
    pixels = (seen / seen[..., 2:] @ np.transpose(cameras[0]["intrinsicMatrix"]))[..., :2]
    assert_colours_are_from(cloud, (pixels + 0.5) / 4 - 0.5)


@pytest.mark.parametrize("picture", ["GRAY8", "RGB"])
def test_pictures_are_not_depth(picture, launch):
    result = launch(f"videotestsrc num-buffers=1 ! video/x-raw,format={picture} ! pngenc ! "
                    "pngdec ! cldepthtocloud fx=1 fy=1 cx=0 cy=0 ! fakesink", fails=True)
    assert "16-bit or float" in result.stderr and "videoconvert before" not in result.stderr
