# SPDX-License-Identifier: LGPL-2.1-or-later
"""cldepthfuse between real neighbours, and its meshes against Open3D and PCL."""
import re

import numpy as np
import pytest

WIDTH, HEIGHT, FRAMES = 64, 48, 5
DEPTH = (f"filesrc location=depth.raw blocksize={2 * WIDTH * HEIGHT} ! "
         f"video/x-raw,format=GRAY16_LE,width={WIDTH},height={HEIGHT},framerate=30/1")
WITHOUT_POSES = "cldepthfuse fx=64 fy=64 cx=31.5 cy=23.5"
FUSE = f"{WITHOUT_POSES} voxel-size=0.02 trajectory=poses.txt"
TO_FILE = "plyenc ! filesink location=mesh.ply"


def read_mesh(path):
    """The vertices, with the fields xyz, normal and perhaps rgb, and the triangles."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    n_vertices, n_faces = map(int, re.findall(rb"element \w+ (\d+)", header))
    fields = [("xyz", "<f4", 3), ("normal", "<f4", 3)] + [("rgb", "u1", 3)] * (b"red" in header)
    vertices = np.frombuffer(body, fields, n_vertices)
    faces = np.frombuffer(body, [("count", "u1"), ("corners", "<i4", 3)], offset=vertices.nbytes)
    assert len(faces) == n_faces and (faces["count"] == 3).all()
    return vertices, faces["corners"]


def colors(size=f"width={WIDTH},height={HEIGHT}", pixels="I420"):
    return (f"videotestsrc num-buffers={FRAMES} pattern=solid-color foreground-color=0xffc8283c ! "
            f"video/x-raw,format={pixels},{size} ! p.companion {DEPTH} ! clpair name=p")


@pytest.fixture
def wall(tmp_path):
    """A camera backs away from a wall at z = 1, but the pose of its last frame was lost."""
    steps = np.arange(FRAMES)
    np.repeat(1000 + 100 * steps, WIDTH * HEIGHT).astype("<u2").tofile(tmp_path / "depth.raw")
    (tmp_path / "poses.txt").write_text("".join(
        f"1 0 0 0 0 1 0 0 0 0 1 {-0.1 * step if step < FRAMES - 1 else 'nan'}\n" for step in steps))


@pytest.mark.parametrize("pixels", ["I420", *(pytest.param(name, marks=pytest.mark.thorough)
                                              for name in ("RGB", "P010_10LE"))])
def test_colored_wall(pixels, wall, launch, tmp_path):
    launch(f"{colors(pixels=pixels)} ! {FUSE} ! {TO_FILE}")
    vertices, triangles = read_mesh(tmp_path / "mesh.ply")
    # The mesh covers the second frame's view, 1.1 m by 0.825 m, which three frames have seen.
    assert len(vertices) == 54 * 40 and len(triangles) == 2 * 53 * 39
    assert abs(vertices["xyz"][:, 2] - 1).max() < 1e-4
    assert abs(vertices["rgb"] - [200, 40, 60]).max() <= 2


def test_cloud_for_elements_that_take_no_mesh(wall, launch, tmp_path):
    launch(f"{DEPTH} ! {FUSE} ! pcdenc ! filesink location=wall.pcd")
    header, body = (tmp_path / "wall.pcd").read_bytes().split(b"DATA binary\n")
    assert b"FIELDS x y z normal_x" in header
    np.testing.assert_allclose(np.frombuffer(body, "<f4").reshape(54 * 40, 6)[:, 2:],
                               [[1, 0, 0, -1]] * (54 * 40), atol=1e-4)


def test_full_map_reaches_its_file(wall, launch, tmp_path):
    said = launch(f"{DEPTH} ! {FUSE} max-blocks=100 ! queue ! identity sleep-time=50000 ! "
                  f"{TO_FILE}", fails=True).stderr
    assert "max-blocks=100" in said
    assert len(read_mesh(tmp_path / "mesh.ply")[0]) >= 50 * 38


def test_mistakes_are_named(wall, launch, tmp_path):
    said = launch(f"{colors('width=64,height=36')} ! {FUSE} ! fakesink", fails=True).stderr
    assert "put cldepthalign before clpair" in said
    assert "interval=0" in launch(f"{DEPTH} ! {FUSE} interval=2 ! {TO_FILE}", fails=True).stderr

    # Without their poses, no two frames put the wall in one place.
    result = launch(f"{DEPTH} ! {WITHOUT_POSES} ! {TO_FILE}")
    assert "too few of them agree" in result.stdout + result.stderr
    assert len(read_mesh(tmp_path / "mesh.ply")[0]) == 0


@pytest.mark.thorough
def test_open3d_and_pcl_open_the_mesh(wall, launch, need, run, tmp_path):
    need(modules="open3d", programs="pcl_converter")
    import open3d
    launch(f"{colors()} ! {FUSE} ! {TO_FILE}")
    vertices, triangles = read_mesh(tmp_path / "mesh.ply")

    theirs = open3d.io.read_triangle_mesh(str(tmp_path / "mesh.ply"))
    np.testing.assert_array_equal(theirs.triangles, triangles)
    np.testing.assert_array_equal(theirs.vertices, vertices["xyz"])
    np.testing.assert_array_equal(theirs.vertex_normals, vertices["normal"])
    np.testing.assert_allclose(theirs.vertex_colors, vertices["rgb"] / 255)

    run("pcl_converter", "mesh.ply", "text.ply", "-f", "ascii")
    rows = (tmp_path / "text.ply").read_text().split("end_header\n")[1].splitlines()
    np.testing.assert_allclose(np.loadtxt(rows[:len(vertices)])[:, :3], vertices["xyz"], atol=1e-4)
    np.testing.assert_array_equal(np.loadtxt(rows[len(vertices):])[:, 1:], triangles)


@pytest.mark.thorough
def test_kitchen_agrees_with_open3d(data, launch, need, tmp_path):
    need(modules="open3d scipy")
    import open3d
    from scipy.spatial import cKDTree
    folder = data / "recordings" / "kitchen"
    if not folder.is_dir():
        pytest.skip(f"no {folder}")
    launch(f"multifilesrc location='{folder}/depth-%03d.png' caps=image/png,framerate=30/1 ! "
           f"pngdec ! cldepthfuse calibration='{folder}/camera.yaml' max-depth=4 "
           f"trajectory='{folder}/poses.txt' ! {TO_FILE}")
    vertices, triangles = read_mesh(tmp_path / "mesh.ply")

    camera = open3d.core.Tensor(np.array([[292.5, 0, 160], [0, 292.5, 120], [0, 0, 1]]))
    grid = open3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), (open3d.core.float32,) * 2, (1, 1),
                                            0.01, 8, 10000, open3d.core.Device("CPU:0"))
    for path, pose in zip(sorted(folder.glob("depth-*.png")), np.loadtxt(folder / "poses.txt")):
        depth = open3d.t.io.read_image(str(path))
        view = open3d.core.Tensor(np.linalg.inv(np.r_[pose, 0, 0, 0, 1].reshape(4, 4)))
        job = depth, camera, view, 1000.0, 4.0, 4.0
        grid.integrate(grid.compute_unique_block_coordinates(*job), *job)
    mesh = grid.extract_triangle_mesh(weight_threshold=2.5)

    ours = vertices["xyz"], triangles
    theirs = mesh.vertex.positions.numpy(), mesh.triangle.indices.numpy()
    # A surface is at least as near as its vertices and its triangles' centres are.
    for (points, _), (corners, faces) in (ours, theirs), (theirs, ours):
        surface = cKDTree(np.r_[corners, corners[faces].mean(axis=1)], balanced_tree=False)
        assert (surface.query(points, distance_upper_bound=0.01)[0] < 0.01).mean() >= 0.95
