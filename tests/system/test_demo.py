# SPDX-License-Identifier: LGPL-2.1-or-later
"""examples/demo, as a newcomer runs it."""
import os
import shutil

import numpy as np
import pytest

from test_fuse import read_mesh


@pytest.fixture
def demo(root, run, need):
    if "CLVISION_BUILD" not in os.environ:
        pytest.skip("the demo needs a build folder")
    need(elements="avdec_h264 x264enc", modules="gi")
    # This skips the wrapper examples/demo, which would build while other tests run.
    return lambda *arguments, **options: run(root / "examples" / "demo.py", *arguments, **options)


def find_blurred_spots(launch, folder):
    """In two frames, the share of pixels that differ much from the input's, and their centre."""
    for name, path in ("before", "input/video.mp4"), ("after", "region.mp4"):
        launch(f"filesrc location=demo-output/{path} ! decodebin ! filesink location={name}")
    before, after = (np.fromfile(folder / name, "u1").reshape(60, 540, 640)[[5, 25], :360]
                     for name in ("before", "after"))
    return [(changed.mean(), np.argwhere(changed).mean(axis=0))
            for changed in np.abs(after.astype(int) - before) > 12]


def check_scan(path):
    """The mesh, whose origin is the first camera, lies on the room's surfaces in their colours."""
    vertices, triangles = read_mesh(path)
    turn, tilt = np.radians([-30, 40])
    level = np.array([np.cos(turn), np.sin(turn), 0])
    ahead = np.cos(tilt) * level - [0, 0, np.sin(tilt)]
    right = [np.sin(turn), -np.cos(turn), 0]
    points = vertices["xyz"] @ [right, np.cross(ahead, right), ahead] - 0.7 * level + [0, 0, 1.3]

    to_walls = abs(([2, 1.5, 1.25] - abs(points - [0, 0, 1.25])).min(axis=1))
    to_red, to_blue = (abs(np.linalg.norm(points - ball, axis=1) - ball[2])
                       for ball in ([1.3, 0.7, 0.4], [0.9, -0.9, 0.3]))
    assert len(triangles) > 40000
    assert np.quantile(np.min([to_walls, to_red, to_blue], axis=0), 0.99) < 0.02
    assert np.median(vertices["rgb"][to_red < 0.01], axis=0).argmax() == 0
    assert np.median(vertices["rgb"][to_blue < 0.01], axis=0).argmax() == 2


def test_generated_input(demo, launch, tmp_path):
    said = demo().stdout
    assert "640x360 frames" in said
    assert "307200 points, 1.32 to 3.00 m away" in said
    assert "0.500 R + 0.300 G + 0.200 B" in said
    for name in ("blurred.mp4", "region.mp4", "cloud.ply", "cloud.png", "map.ply", "map.png",
                 "scan.ply", "scan.png"):
        assert f"demo-output/{name}" in said
        assert (tmp_path / "demo-output" / name).stat().st_size > 1000

    (first_share, first), (second_share, second) = find_blurred_spots(launch, tmp_path)
    assert 0.005 < first_share < 0.15 and 0.005 < second_share < 0.15
    assert np.linalg.norm(first - second) > 40

    # The frames meet: beside the balls, the floor is whole and one cell thick.
    points = (tmp_path / "demo-output/map.ply").read_bytes().split(b"end_header\n", 1)[1]
    x, y, z = np.frombuffer(points, "<f4").reshape(-1, 3).T
    floor = (abs(x) < 0.4) & (abs(y) < 1.2)
    assert abs(z[floor]).max() < 0.02
    assert len(set(zip(x[floor] // 0.2, y[floor] // 0.2))) == 4 * 12

    check_scan(tmp_path / "demo-output/scan.ply")

    before = (tmp_path / "demo-output/blurred.mp4").read_bytes()
    assert "overwritten" in demo("--video", "demo-output/blurred.mp4", fails=True).stderr
    assert (tmp_path / "demo-output/blurred.mp4").read_bytes() == before


def test_named_files(demo, data, tmp_path):
    odd = "a \"b\" ! 'c' \\d %s $(é)"
    shutil.copy(data / "desaturation/h264.mp4", tmp_path / f"{odd}.mp4")
    said = demo("--video", f"{odd}.mp4", "--output", odd, "--depth", data / "depth/redwood.png",
                "--calibration", data / "calibration/open3d.json",
                "--color", data / "desaturation/color/0.png",
                "--gray", data / "desaturation/opencv/0.png").stdout
    assert "320x240 frames" in said and "267129 points" in said and "BT.601" in said
    assert sorted(os.listdir(tmp_path / odd)) == ["blurred.mp4", "cloud.ply", "cloud.png"]


def test_says_what_is_missing(demo, tmp_path):
    (tmp_path / "depth.png").touch()
    assert "--calibration or --intrinsics" in demo("--depth", "depth.png", fails=True).stderr
    assert "no file absent.mp4" in demo("--video", "absent.mp4", fails=True).stderr
