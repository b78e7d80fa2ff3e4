# SPDX-License-Identifier: LGPL-2.1-or-later
"""Planes and outliers in a room of 640x480 points, and reading that cloud from files."""
import functools
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np

from bench import Call, Pipeline, Row, faster

WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 525
CLOUD = (f"application/x-pointcloud,format=XYZ,layout=organized,width={WIDTH},height={HEIGHT},"
         "framerate=30/1")
RADIUS, NEIGHBORS = 0.02, 5


@functools.cache
def room() -> np.ndarray:
    """A floor, two walls and a heap, with noise, holes and stray points."""
    generator = np.random.default_rng(0)
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([(u - 319.5) / FOCAL_LENGTH, (v - 239.5) / FOCAL_LENGTH, np.ones(u.shape)])
    planes = np.array([[0, 0.9, 0.44], [0.6, -0.35, 0.72], [-0.8, -0.26, 0.54]])
    depth = 1 / (rays @ (planes / [[1.3], [2.4], [2.2]]).T).max(axis=-1)
    depth -= 0.6 * np.exp(-((u - 300) ** 2 + (v - 330) ** 2) / 8000)
    depth += generator.normal(0, 0.001, u.shape) * depth ** 2
    chance = generator.random(u.shape)
    depth = np.where(chance < 0.01, depth * generator.uniform(0.3, 1, u.shape), depth)
    return (rays * np.where(chance > 0.95, np.nan, depth)[..., None]).astype("<f4")


def valid_points() -> np.ndarray:
    return room()[np.isfinite(room()[..., 0])].astype(float)


def open3d_cloud() -> Any:
    import open3d
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(valid_points()))


def segment_with_open3d() -> Callable[[], object]:
    cloud = open3d_cloud()
    return lambda: cloud.segment_plane(0.02, 3, 500)


def search_with_scipy() -> Callable[[], object]:
    """Asking for the nearest few is faster than counting all within the radius."""
    from scipy.spatial import cKDTree
    points = valid_points()
    return lambda: cKDTree(points, balanced_tree=False).query(
        points, [NEIGHBORS + 1], distance_upper_bound=RADIUS, workers=-1)


@functools.cache
def file_of(kind: str, encoding: str) -> bytes:
    points = valid_points().astype("<f4")
    header = {
        "ply": f"ply\nformat {encoding.replace('binary', 'binary_little_endian')} 1.0\n"
               f"element vertex {len(points)}\nproperty float x\nproperty float y\n"
               "property float z\nend_header\n",
        "pcd": "# .PCD v0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
               f"WIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}\nDATA {encoding}\n"}[kind]
    if encoding == "binary":
        return header.encode() + points.tobytes()
    return (header + "%g %g %g\n" * len(points) % tuple(points.ravel().tolist())).encode()


def read(kind: str, encoding: str, is_ours: bool) -> Callable[[], object]:
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, f"cloud.{kind}").write_bytes(file_of(kind, encoding))
    if not is_ours:
        import open3d
        return lambda: open3d.io.read_point_cloud(f"{folder.name}/cloud.{kind}")

    import gi
    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
    Gst.init(None)
    pipeline = Gst.parse_launch(f"filesrc name=source ! {kind}dec ! fakesink")

    def decode() -> None:
        pipeline.get_by_name("source").props.location = f"{folder.name}/cloud.{kind}"
        pipeline.set_state(Gst.State.PLAYING)
        message = pipeline.get_bus().timed_pop_filtered(
            Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        pipeline.set_state(Gst.State.NULL)
        assert message.type == Gst.MessageType.EOS
    return decode


def rows() -> Iterator[Row]:
    def of_room(elements: str) -> Pipeline:
        return Pipeline(elements, CLOUD, content=room().tobytes())

    name = f"plane {WIDTH}x{HEIGHT}"
    open3d = [Call("Open3D segment_plane", segment_with_open3d)]
    yield Row(name, of_room("clcloudplane"), open3d, faster(10), device="cpu")
    yield Row(name, of_room("clcloudplane"), device="gpu")
    yield Row(f"{name}, levelled floor",
              of_room("clcloudplane normal=<0,-1,0> level=true keep=rest"))
    yield Row(f"outliers {WIDTH}x{HEIGHT}",
              of_room(f"clcloudfilter radius={RADIUS} min-neighbors={NEIGHBORS}"),
              [Call("SciPy cKDTree", search_with_scipy)], faster(10))

    for kind, encoding in ("ply", "binary"), ("ply", "ascii"), ("pcd", "binary"):
        yield Row(f"read {encoding} {kind.upper()} {WIDTH}x{HEIGHT}",
                  Call("ours", functools.partial(read, kind, encoding, True)),
                  [Call("Open3D read_point_cloud", functools.partial(read, kind, encoding, False))],
                  device="cpu")
