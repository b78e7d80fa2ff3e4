# SPDX-License-Identifier: LGPL-2.1-or-later
"""Recordings and calibration files to clouds, checked against NumPy, OpenCV, Open3D and PCL."""
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

POINT = np.dtype([("xyz", "<f4", 3), ("bgra", "u1", 4)])
CAMERA = "fx=50 fy=40 cx=15.5 cy=12"
WIDTH, HEIGHT = 32, 24


def write_png(path, picture):
    """16-bit grey or 8-bit RGB."""
    def chunk(kind, body):
        return (struct.pack(">I", len(body)) + kind + body
                + struct.pack(">I", zlib.crc32(kind + body)))
    grey = picture.ndim == 2
    rows = b"".join(b"\0" + row.astype(">u2" if grey else "u1").tobytes() for row in picture)
    header = struct.pack(">IIBBxxx", *picture.shape[1::-1], *((16, 0) if grey else (8, 2)))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header)
                     + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def unproject(depth):
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    z = np.where(depth > 0, depth / 1000, np.nan)
    return np.stack([z * (u - 15.5) / 50, z * (v - 12) / 40, z], axis=-1)


def valid(points):
    return ~np.isnan(points[..., 2])


def read_ply(path):
    return np.frombuffer(path.read_bytes().split(b"end_header\n", 1)[1], "<f4").reshape(-1, 3)


def assert_same_points(points, expected):
    np.testing.assert_allclose(points, expected, rtol=1e-5, atol=2e-6)


@pytest.fixture
def depths(tmp_path):
    """Three frames with holes, also as depth-0000N.png, with camera.txt."""
    generator = np.random.default_rng(0)
    frames = generator.integers(300, 9000, (3, HEIGHT, WIDTH)).astype("<u2")
    frames[generator.random(frames.shape) < 0.2] = 0
    for number, frame in enumerate(frames):
        write_png(tmp_path / f"depth-{number:05d}.png", frame)
    (tmp_path / "camera.txt").write_text("50 0 15.5\n0 40 12\n0 0 1\n")
    return frames


@pytest.mark.parametrize(
    "name", ["redwood", "redwood-moved", "tum", "kinect2-pinhole", "kinect2", "azure"])
def test_real_frames(name, outside, launch, need, tmp_path):
    need(elements="matroskademux capssetter" if name == "azure" else "pngdec")
    case = json.loads((outside / "depth/expected.json").read_text())[name]
    width, height = case["size"]
    line = f"{case['source']} ! cldepthtocloud {case['properties']} ! "
    launch(line + "multifilesink location=organized-%d")
    launch(line + "application/x-pointcloud,layout=compact ! multifilesink location=compact-%d")

    cloud = np.fromfile(tmp_path / "organized-0", "<f4").reshape(height, width, 3)
    assert abs(valid(cloud).sum() - case["valid"]) <= case["valid_tolerance"]
    for u, v, *point in case["u_v_x_y_z"]:
        assert np.linalg.norm(cloud[v, u] - point) <= 1e-5 * np.linalg.norm(point)
    assert (tmp_path / "compact-0").read_bytes() == cloud[valid(cloud)].tobytes()


def test_real_sequence(outside, launch, need, tmp_path):
    need(elements="pngparse")
    frames = "multifilesrc location=sequence/depth%d.png caps=image/png,framerate=30/7"
    times = "frame-times=sequence/depth.txt"
    for source, poses in [
            (frames, "poses-kitti.txt"), (frames, "poses-matrices.txt"), (frames, "poses.log"),
            (frames, "poses-tum.txt"), (frames.replace("30/7", "1/1"), f"poses-tum.txt {times}"),
            ("splitfilesrc location=sequence/depth*.png ! pngparse", f"poses-tum.txt {times}"),
            ("splitfilesrc location=sequence/depth*.png ! pngparse", "poses.log")]:
        launch(f"{source} ! pngdec ! cldepthtocloud fx=585 fy=585 cx=320 cy=240 "
               f"trajectory=sequence/{poses} ! application/x-pointcloud,layout=compact ! "
               "filesink location=points")
        points = np.fromfile(tmp_path / "points", "<f4").reshape(-1, 3).astype(float)
        assert len(points) == 1653863, poses
        np.testing.assert_allclose(points.mean(axis=0), (-1.771396, -0.499993, 2.500932), atol=2e-6)
    assert abs(len(np.unique(np.floor(points / 0.02) @ (1, 1e4, 1e8))) - 46415) <= 10


def test_poses_between_frames(depths, launch, need, tmp_path):
    need(modules="cv2")
    import cv2
    generator = np.random.default_rng(2)
    times = 1305031102 + np.cumsum(generator.uniform(0.01, 0.2, 9))
    positions, quaternions = generator.normal(size=(9, 3)), generator.normal(size=(9, 4))
    quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    frame_times = np.sort(generator.uniform(times[0], times[-1], len(depths)))
    np.savetxt(tmp_path / "poses.csv", np.column_stack([times, positions, quaternions]), "%.9f",
               delimiter=",", newline="\r\n", header="t,x,y,z,qx,qy,qz,qw", comments="")
    np.savetxt(tmp_path / "times.txt", frame_times, "%.9f")
    launch("multifilesrc location=depth-%05d.png caps=image/png,framerate=30/1 ! pngdec ! "
           f"cldepthtocloud {CAMERA} trajectory=poses.csv frame-times=times.txt ! plyenc ! "
           "multifilesink location=%d.ply")

    def rotation(quaternion):
        cross = np.cross(np.eye(3), quaternion[:3])
        return np.eye(3) + 2 * quaternion[3] * cross + 2 * cross @ cross

    for number, (depth, time) in enumerate(zip(depths, frame_times)):
        i = np.searchsorted(times, time) - 1
        share = (time - times[i]) / (times[i + 1] - times[i])
        start, end = rotation(quaternions[i]), rotation(quaternions[i + 1])
        turn = start @ cv2.Rodrigues(share * cv2.Rodrigues(start.T @ end)[0])[0]
        position = positions[i] + share * (positions[i + 1] - positions[i])
        np.testing.assert_allclose(read_ply(tmp_path / f"{number}.ply"),
                                   unproject(depth)[depth > 0] @ turn.T + position, atol=1e-5)


def test_random_disparities_and_their_normals(depths, launch, tmp_path):
    launch(f"filesrc location=depth-00000.png ! pngdec ! cldepthtocloud {CAMERA} input=disparity "
           "depth-scale=0.00390625 baseline=0.5 disparity-offset=40 ! "
           "application/x-pointcloud,format=XYZN ! filesink location=cloud")
    cloud = np.fromfile(tmp_path / "cloud", "<f4").reshape(HEIGHT, WIDTH, 6)
    matched = (depths[0] > 0) & (depths[0] / 256 <= WIDTH)
    points = unproject(np.where(matched, 1000 * 50 * 0.5 / (depths[0] / 256 + 40), 0))
    assert_same_points(cloud[..., :3], points)

    padded = np.pad(points, [(1, 1), (1, 1), (0, 0)], constant_values=np.nan)
    left, right, up, down = (np.where(np.isnan(beside), points, beside) for beside in (
        padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]))
    normals = np.cross(right - left, down - up)
    normals *= -np.sign((normals * points).sum(axis=-1, keepdims=True))
    with np.errstate(invalid="ignore"):
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    np.testing.assert_allclose(cloud[..., 3:], np.nan_to_num(normals), atol=1e-4)


@pytest.mark.parametrize("size, focal", [((160, 120), 130), ((480, 270), 330)])
def test_alignment_agrees_with_opencv(size, focal, launch, need, tmp_path):
    need(modules="cv2")
    import cv2
    generator = np.random.default_rng(3)
    v, u = np.mgrid[:120, :160]
    depth = 2000 + 100 * np.sin(u / 30) + v + generator.integers(0, 3, u.shape)
    for x, y, z in generator.integers((0, 0, 700), (140, 100, 1500), (4, 3)):
        depth[y:y + 30, x:x + 30] = z
    depth = depth.astype("<u2")
    write_png(tmp_path / "depth.png", depth)
    camera = np.array([[140, 0, 79.5], [0, 140, 59.5], [0, 0, 1]])
    color = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    lens = np.array([0.05, -0.02, 0.001, 0.002, 0])
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.array([0.05, -0.02, 0.03]))[0]
    pose[:3, 3] = -0.05, 0.01, 0.02
    (tmp_path / "color.json").write_text(json.dumps({
        "K": color.tolist(), "D": lens.tolist(), "image_size": size,
        "R": pose[:3, :3].tolist(), "T": pose[:3, 3].tolist()}))
    launch("filesrc location=depth.png ! pngdec ! cldepthalign fx=140 fy=140 cx=79.5 cy=59.5 "
           "color-calibration=color.json color-pose=color.json ! filesink location=aligned")
    ours = np.fromfile(tmp_path / "aligned", ">u2").reshape(size[::-1])
    # OpenCV 5 has registerDepth outside the module rgbd.
    theirs = getattr(cv2, "rgbd", cv2).registerDepth(camera, color, lens, pose, depth, size)

    # OpenCV draws one dot for each depth pixel. Away from edges, the dots around a pixel agree.
    square = np.ones((2 * int(focal / 140) + 5,) * 2, "u1")
    farthest = cv2.dilate(theirs, square).astype(int)
    nearest = cv2.erode(np.where(theirs > 0, theirs, 65535).astype("u2"), square)
    gaps = theirs == 0
    enclosed = cv2.erode(cv2.dilate((~gaps).astype("u1"), square[:3, :3]), square, borderValue=0)
    smooth = (farthest - nearest < 60) & (enclosed > 0)
    assert smooth.mean() > 0.4
    assert (ours[smooth] >= nearest[smooth]).all() and (ours[smooth] <= farthest[smooth]).all()
    differences = np.abs(ours.astype(int) - theirs)[smooth & ~gaps]
    assert differences.max() <= 15 and np.median(differences) <= 2
    assert not (ours * (farthest == 0))[2:-2, 2:-2].any()


def worst_miss(launch, tmp_path, properties, camera, least_valid=0.9):
    """How far, in pixels, OpenCV projects any of our rays from its pixel."""
    import cv2
    width, height = camera["size"]
    np.full((height, width), 1000, "<u2").tofile(tmp_path / "flat.raw")
    launch(f"filesrc location=flat.raw blocksize={2 * width * height} ! video/x-raw,"
           f"format=GRAY16_LE,width={width},height={height},framerate=0/1 ! "
           f"cldepthtocloud {properties} ! filesink location=rays")
    rays = np.fromfile(tmp_path / "rays", "<f4").reshape(height, width, 3).astype(float)
    assert valid(rays).mean() > least_valid

    # Every seventh ray is enough, and spares OpenCV's Jacobian of them all.
    fx, fy, cx, cy = (camera[name] for name in ("fx", "fy", "cx", "cy"))
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)
    project = cv2.fisheye.projectPoints if camera["model"] == "equidistant" else cv2.projectPoints
    pixels, _ = project(rays[valid(rays)][None, ::7].copy(), np.zeros(3), np.zeros(3), matrix,
                        np.array(camera["distortion"] or [0] * 4, float))
    return np.linalg.norm(pixels.reshape(-1, 2) - np.argwhere(valid(rays))[::7, ::-1], axis=1).max()


def test_real_calibrations(outside, launch, need, tmp_path):
    need(modules="cv2")
    for name, camera in json.loads((outside / "calibration/expected.json").read_text()).items():
        camera["size"] = camera["size"] or ((1920, 1080) if "color" in name else (512, 424))
        properties = f"calibration=calibration/{camera['file']}"
        if "camera" in camera:
            properties += f" camera={camera['camera']}"
        assert worst_miss(launch, tmp_path, properties, camera) < 0.001, name


def test_fourteen_coefficients(launch, need, tmp_path):
    need(modules="cv2")
    lens = [0.5, -0.02, 2e-3, -1e-3, -3e-3, 0.9, 0.08, -0.01, 4e-3, -1e-3, 2e-3, 1e-3, 0.03, -0.05]
    camera = {"size": (160, 144), "fx": 126, "fy": 127, "cx": 83, "cy": 87, "model": "plumb-bob",
              "distortion": lens}
    properties = f"fx=126 fy=127 cx=83 cy=87 distortion=<{','.join(map(str, lens))}>"
    assert worst_miss(launch, tmp_path, properties, camera) < 0.001


@pytest.mark.parametrize("properties, size, expected", [
    ("calibration=calibration/open3d.json", (320, 240), (-0.607619, -119.5 / 262.5, 1)),
    ("calibration=calibration/ros.yaml rectified=true", (640, 480), (-0.820005, -0.612444, 1)),
])
def test_corner_by_real_files(properties, size, expected, outside, launch, tmp_path):
    write_png(tmp_path / "flat.png", np.full(size[::-1], 1000))
    launch(f"filesrc location=flat.png ! pngdec ! cldepthtocloud {properties} ! "
           "filesink location=cloud")
    assert_same_points(np.fromfile(tmp_path / "cloud", "<f4", 3), expected)


def test_real_colour_camera(outside, launch, tmp_path):
    v, u = np.mgrid[:1080, :1920]
    write_png(tmp_path / "places.png", np.dstack([u % 256, v % 256, 128 + u // 256 * 8 + v // 256]))
    launch("clpair name=p ! cldepthtocloud calibration=calibration/kinect2-ir.yaml "
           "depth-offset=0.0255 color-calibration=calibration/kinect2-color.yaml "
           "color-pose=calibration/kinect2-pose.yaml ! filesink location=cloud "
           "filesrc location=depth/kinect2.png ! pngdec ! p.sink "
           "filesrc location=places.png ! pngdec ! p.companion")
    cloud = np.fromfile(tmp_path / "cloud", POINT).reshape(424, 512)
    blue, green, red, _ = cloud["bgra"][158, 311].tolist()
    assert np.hypot(red + (blue - 128) // 8 * 256 - 1123, green + blue % 8 * 256 - 386) <= 8

    # The colour camera sees most of the middle rows, but not what lies behind the board's edge.
    middle = cloud[80:300]
    assert 0.001 < (middle["bgra"][valid(middle["xyz"])][:, 0] == 0).mean() < 0.1


@pytest.fixture
def coloured(depths, launch, tmp_path):
    """coloured(ELEMENTS) runs them after cldepthtocloud, and gives the right points and colours."""
    colours = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3))
    write_png(tmp_path / "color.png", colours)

    def write(elements):
        launch(f"clpair name=p ! cldepthtocloud {CAMERA} {elements} "
               "filesrc location=depth-00000.png ! pngdec ! p.sink "
               "filesrc location=color.png ! pngdec ! videoconvert ! p.companion")
        return unproject(depths[0])[depths[0] > 0], colours[depths[0] > 0]
    return write


@pytest.mark.parametrize("layout", ["organized", "compact"])
@pytest.mark.parametrize("kind", ["ply", "pcd"])
def test_open3d_agrees(kind, layout, coloured, need, tmp_path):
    need(modules="open3d")
    import open3d
    points, colours = coloured(f"! application/x-pointcloud,layout={layout} ! {kind}enc ! "
                               f"filesink location=cloud.{kind}")
    cloud = open3d.io.read_point_cloud(str(tmp_path / f"cloud.{kind}"), remove_nan_points=True)
    assert_same_points(np.asarray(cloud.points), points)
    np.testing.assert_array_equal(np.rint(np.asarray(cloud.colors) * 255), colours)


@pytest.mark.parametrize("kind", ["ply", "pcd"])
def test_pcl_agrees(kind, coloured, need, run, tmp_path):
    need(programs="pcl_ply2pcd pcl_pcd2ply pcl_convert_pcd_ascii_binary")
    points, colours = coloured(f"! {kind}enc ! filesink location=cloud.{kind}")
    if kind == "ply":
        run("pcl_ply2pcd", "cloud.ply", "cloud.pcd")
    else:
        run("pcl_convert_pcd_ascii_binary", "cloud.pcd", "text.pcd", "0")
        assert f"WIDTH {WIDTH}\nHEIGHT {HEIGHT}\n" in (tmp_path / "text.pcd").read_text()
    run("pcl_pcd2ply", "-format", "0", "-use_camera", "0", "cloud.pcd", "text.ply")

    lines = (tmp_path / "text.ply").read_text().split("end_header\n")[1].splitlines()
    table = np.array([line.split() for line in lines if len(line.split()) == 6], float)
    assert_same_points(table[valid(table), :3], points)
    np.testing.assert_array_equal(table[valid(table), 3:], colours)


@pytest.mark.parametrize("kind", ["ply", "pcd"])
def test_pcl_opens_an_empty_cloud(kind, coloured, need, run):
    need(programs="pcl_ply2pcd pcl_pcd2ply")
    coloured(f"min-depth=50 ! application/x-pointcloud,layout=compact ! {kind}enc ! "
             f"filesink location=cloud.{kind}")
    other = "pcd" if kind == "ply" else "ply"
    assert ": 0 points]" in run(f"pcl_{kind}2{other}", f"cloud.{kind}", f"out.{other}").stdout


@pytest.mark.parametrize("recording", ["png", "raw", "floats", "ffv1"])
def test_recording_formats(recording, depths, launch, need, run, tmp_path):
    shape = f"width={WIDTH},height={HEIGHT},framerate=30/1"
    depths.tofile(tmp_path / "depth.raw")
    (depths / 1000).astype("<f4").tofile(tmp_path / "depth.f32")
    if recording == "ffv1":
        need(programs="ffmpeg", elements="matroskademux avdec_ffv1")
        run("ffmpeg", "-i", "depth-%05d.png", "-c:v", "ffv1", "-pix_fmt", "gray16le", "depth.mkv")
    source = {
        "png": "multifilesrc location=depth-%05d.png caps=image/png,framerate=30/1 ! pngdec",
        "raw": f"filesrc location=depth.raw blocksize={2 * WIDTH * HEIGHT} ! "
               f"video/x-raw,format=GRAY16_LE,{shape}",
        "floats": f"filesrc location=depth.f32 blocksize={4 * WIDTH * HEIGHT} ! "
                  f"video/x-array,type=F32,channels=1,{shape}",
        "ffv1": "filesrc location=depth.mkv ! decodebin",
    }[recording]
    launch(f"{source} ! cldepthtocloud {CAMERA} ! plyenc ! multifilesink location=%05d.ply")

    assert len(list(tmp_path.glob("*.ply"))) == len(depths)
    for number, depth in enumerate(depths):
        assert_same_points(read_ply(tmp_path / f"{number:05d}.ply"), unproject(depth)[depth > 0])


def test_writers_need_no_device(launch, tmp_path):
    np.array([1, 2, 3], "<f4").tofile(tmp_path / "points")
    launch("filesrc location=points ! application/x-pointcloud,format=XYZ,layout=compact,width=4,"
           "height=4,framerate=0/1 ! tee name=t ! queue ! plyenc ! filesink location=a.ply "
           "t. ! queue ! pcdenc ! filesink location=a.pcd", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert read_ply(tmp_path / "a.ply").tolist() == [[1, 2, 3]]
    assert (tmp_path / "a.pcd").read_bytes().endswith((tmp_path / "points").read_bytes())


def test_error_names_file_place_and_cause(depths, launch, tmp_path):
    (tmp_path / "my 100%s camera.yaml").write_text("width: 32\nK: [50, 0, 15.5, 0, forty]\n")
    result = launch("filesrc location=depth-00000.png ! pngdec ! "
                    "cldepthtocloud calibration='my 100%s camera.yaml' ! fakesink", fails=True)
    assert "calibration=my 100%s camera.yaml: line 2, K: 'forty' is not a" in result.stderr


def test_locale_with_decimal_comma(depths, launch, need, run, tmp_path):
    need(programs="localedef")
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("not installed: locales")
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert run("locale", "decimal_point", env=german).stdout == ",\n"

    launch("filesrc location=depth-00000.png ! pngdec ! cldepthtocloud calibration=camera.txt ! "
           "plyenc ! filesink location=cloud.ply", env=german)
    assert_same_points(read_ply(tmp_path / "cloud.ply"), unproject(depths[0])[depths[0] > 0])


def test_panning_camera_example(depths, example, run, tmp_path):
    pictures = sorted(tmp_path.glob("*.png"))
    assert "Wrote 3 clouds" in run(example("panning-camera"), "camera.txt", 30, *pictures).stdout
    for number, depth in enumerate(depths):
        cos, sin = np.cos(np.radians(30 * number)), np.sin(np.radians(30 * number))
        rotation = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        turned = unproject(depth)[depth > 0] @ rotation.T
        assert_same_points(read_ply(tmp_path / f"cloud-{number:05d}.ply"), turned)
    assert "absent" in run(example("panning-camera"), "absent", 30, *pictures, fails=True).stderr


def test_numpy_example(depths, example, need, run):
    need(elements="audiotestsrc wavenc", modules="gi")
    points = unproject(depths[0])[depths[0] > 0]
    x, y, z = points.mean(axis=0)
    script = example("clouds-to-numpy.py")
    assert run(script, "depth-00000.png", "camera.txt").stdout == (
        f"cloud 0: {len(points)} points, centred on ({x:.3f}, {y:.3f}, {z:.3f}) m\n")
    assert "calibration=absent" in run(script, "depth-00000.png", "absent", fails=True).stderr
    run(*"gst-launch-1.0 audiotestsrc num-buffers=1 ! wavenc ! filesink location=sound.wav".split())
    assert "has no depth" in run(script, "sound.wav", "camera.txt", fails=True).stderr
