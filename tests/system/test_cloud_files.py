# SPDX-License-Identifier: LGPL-2.1-or-later
"""plydec and pcddec on what other tools write, and their long rows through our other elements."""
import re

import numpy as np
import pytest

POINT = np.dtype([("xyz", "<f4", 3), ("bgra", "u1", 4), ("normal", "<f4", 3)])
WIDTH, HEIGHT = 200, 90
CAPS = f"application/x-pointcloud,format=XYZRGBN,width={WIDTH},height={HEIGHT},framerate=0/1"


@pytest.fixture(scope="module")
def cloud():
    """More points than a picture's row may have, with runs that compress."""
    generator = np.random.default_rng(0)
    points = np.zeros(WIDTH * HEIGHT, POINT)
    points["xyz"] = generator.uniform(-2, 2, (len(points), 3))
    points["xyz"][:5000, 2] = 1
    points["bgra"] = generator.integers(0, 256, (len(points), 4)) | [0, 0, 0, 255]
    normals = generator.normal(size=(len(points), 3))
    points["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return points


@pytest.fixture
def read(launch, tmp_path):
    def read_file(name, decoder=None):
        output = launch(f"-v filesrc location={name} ! {decoder or name[-3:] + 'dec'} ! "
                        "filesink location=read.raw")
        return np.fromfile(tmp_path / "read.raw", POINT), output.stdout + output.stderr
    return read_file


@pytest.fixture
def write(launch, tmp_path):
    def write_file(points, name, sink="filesink"):
        points.tofile(tmp_path / "given.raw")
        launch(f"filesrc location=given.raw blocksize={points.nbytes} ! {CAPS},layout=organized ! "
               f"{name[-3:]}enc ! {sink} location={name}")
    return write_file


def with_holes(cloud):
    holed = cloud.copy()
    holed["xyz"][::17] = np.nan
    return holed


def assert_same(found, expected, tolerance=0):
    assert np.array_equal(found["bgra"], expected["bgra"])
    for field in "xyz", "normal":
        np.testing.assert_allclose(found[field], expected[field], rtol=0, atol=tolerance)


@pytest.mark.parametrize("kind", ["ply", "pcd"])
def test_our_files_come_back(kind, cloud, write, read, tmp_path):
    """A file may hold several clouds: versions 0.1 and 0.2 wrote a stream that way."""
    holed = with_holes(cloud)
    write(holed, f"a.{kind}")
    (tmp_path / "three").write_bytes((tmp_path / f"a.{kind}").read_bytes() * 3)
    expected = holed if kind == "pcd" else holed[np.isfinite(holed["xyz"][:, 0])]

    found, output = read("three", "decodebin caps=application/x-pointcloud")
    assert found.tobytes() == expected.tobytes() * 3
    assert ("layout=(string)organized" in output) == (kind == "pcd")
    assert "WARNING" not in output


@pytest.mark.thorough
def test_what_open3d_writes(need, cloud, read, tmp_path):
    need(modules="open3d")
    import open3d
    vectors = open3d.utility.Vector3dVector
    legacy = open3d.geometry.PointCloud(vectors(cloud["xyz"]))
    legacy.colors = vectors(cloud["bgra"][:, 2::-1] / 255)
    legacy.normals = vectors(cloud["normal"])
    tensor = open3d.t.geometry.PointCloud.from_legacy(legacy)

    for name, options in [("a.ply", {}), ("a.ply", {"write_ascii": True}), ("a.pcd", {}),
                          ("a.pcd", {"write_ascii": True}), ("a.pcd", {"compressed": True})]:
        for module, points in (open3d.io, legacy), (open3d.t.io, tensor):
            assert module.write_point_cloud(str(tmp_path / name), points, **options)
            found, output = read(name)
            assert_same(found, cloud, 1e-5 if "write_ascii" in options else 0)
            assert "WARNING" not in output

    mesh = open3d.geometry.TriangleMesh(legacy.points, open3d.utility.Vector3iVector([[0, 1, 2]]))
    mesh.vertex_colors, mesh.vertex_normals = legacy.colors, legacy.normals
    for text in False, True:
        assert open3d.io.write_triangle_mesh(str(tmp_path / "mesh.ply"), mesh, write_ascii=text)
        found, output = read("mesh.ply")
        assert_same(found, cloud, 1e-5)
        assert "Not read from the file: each face" in output


@pytest.mark.thorough
def test_what_pcl_writes(need, cloud, run, write, read):
    need(programs="pcl_convert_pcd_ascii_binary pcl_pcd2ply pcl_ply2ply")
    holed = with_holes(cloud)
    write(holed, "ours.pcd")
    for encoding in 0, 1, 2:
        run("pcl_convert_pcd_ascii_binary", "ours.pcd", "a.pcd", encoding)
        assert_same(read("a.pcd")[0], holed, 0 if encoding else 1e-6)

    valid = holed[np.isfinite(holed["xyz"][:, 0])]
    for is_binary in 0, 1:
        run("pcl_pcd2ply", "-format", is_binary, "ours.pcd", "a.ply")
        assert_same(read("a.ply")[0], valid, 0 if is_binary else 1e-6)
    # pcl_ply2ply exits with 1 when it succeeds.
    run("sh", "-c", "pcl_ply2ply --format=binary_big_endian a.ply big.ply; grep -q big_e big.ply")
    assert_same(read("big.ply")[0], valid)


@pytest.mark.parametrize("kind", ["ply", "pcd"])
def test_a_count_that_the_file_cannot_hold(kind, cloud, write, launch, tmp_path):
    """The decoder refuses a cut file after its first block, by the file's size."""
    write(cloud, f"a.{kind}")
    (tmp_path / "cut").write_bytes((tmp_path / f"a.{kind}").read_bytes()[:-1])
    result = launch(f"filesrc location=cut num-buffers=1 ! {kind}dec ! fakesink", fails=True)
    assert re.search(r"cut off.* 18000 points need at least (\d+) bytes", result.stderr)

    (tmp_path / "empty").touch()
    assert "is empty" in launch(f"filesrc location=empty ! {kind}dec ! fakesink", fails=True).stderr


def test_long_rows_pass_our_elements(cloud, write, launch, tmp_path):
    write(cloud, "a.ply")
    output = launch(
        "-m filesrc location=a.ply ! plydec ! clcovariance ! clcloudfilter box=<0,-9,-9,9,9,9> ! "
        "tee name=t ! queue ! pcdenc ! pcddec ! filesink location=half.raw "
        "t. ! queue ! clcloudview ! filesink location=view.rgba").stdout

    assert f"count=(guint64){len(cloud)}" in output
    assert_same(np.fromfile(tmp_path / "half.raw", POINT), cloud[cloud["xyz"][:, 0] >= 0])
    assert (np.fromfile(tmp_path / "view.rgba", "<u4") != 0xff000000).sum() > 5000


def test_millions_of_points_reach_their_voxels(launch, tmp_path):
    """The grid takes the points in several slices, and each cell has points from every slice."""
    count, cells = 2_200_000, 1000
    points = np.zeros((count, 3), "<f4")
    points[:, 0] = np.arange(count) % cells + 0.5
    points[:, 1] = np.arange(count) / count
    (tmp_path / "a.pcd").write_bytes(
        f"FIELDS x y z\nPOINTS {count}\nDATA binary\n".encode() + points.tobytes())
    launch("filesrc location=a.pcd ! pcddec ! clcloudfilter voxel-size=1 ! filesink location=a.raw")
    np.testing.assert_allclose(np.fromfile(tmp_path / "a.raw", "<f4").reshape(-1, 3),
                               points.reshape(-1, cells, 3).mean(axis=0, dtype=float), atol=1e-6)
