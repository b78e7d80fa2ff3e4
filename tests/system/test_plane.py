# SPDX-License-Identifier: LGPL-2.1-or-later
"""clcloudplane on real frames, against Open3D."""
import re

import numpy as np
import pytest


def refit(points):
    """The plane of least squares, with its normal on the origin's side."""
    centre = points.mean(axis=0)
    normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    return np.append(normal, -normal @ centre) * np.sign(-normal @ centre)


@pytest.mark.thorough
@pytest.mark.parametrize("name, unit", [("kitchen", 0.001), ("tum", 0.0002)])
def test_recording(name, unit, data, need, launch, tmp_path):
    need(modules="open3d")
    import open3d
    folder = data / "recordings" / name
    if not folder.is_dir():
        pytest.skip(f"no outside data: {folder}")
    output = launch(
        f"-m filesrc location={folder}/depth-000.png ! pngdec ! "
        f"cldepthtocloud calibration={folder}/camera.yaml depth-scale={unit} ! tee name=t ! "
        "queue ! filesink location=all.raw t. ! queue ! clcloudplane keep=plane ! "
        "filesink location=plane.raw").stdout
    plane = np.array(re.search(r"plane=\(double\)<(.*?)>", output)[1].split(","), float)
    points, kept = (np.fromfile(tmp_path / file, "<f4").reshape(-1, 3).astype(float)
                    for file in ("all.raw", "plane.raw"))
    points = points[np.isfinite(points[:, 0])]

    # Single runs of Open3D differ from each other by over a centimetre.
    open3d.utility.random.seed(0)
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    expected = np.median([refit(points[cloud.segment_plane(0.02, 3, 500)[1]]) for _ in range(9)], 0)
    expected /= np.linalg.norm(expected[:3])
    assert np.degrees(np.arccos(min(plane[:3] @ expected[:3], 1))) < 1
    assert abs(plane[3] - expected[3]) < 0.01
    assert f"inliers=(guint64){np.isfinite(kept[:, 0]).sum()}," in output
