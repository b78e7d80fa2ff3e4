# SPDX-License-Identifier: LGPL-2.1-or-later
"""clcloudfilter's radius and min-neighbors, against SciPy's k-d tree."""
import numpy as np
import pytest


def scene(count):
    """A surface, strays, and a heap of equal points that must not slow the filter, shuffled."""
    generator = np.random.default_rng(count)
    points = generator.uniform(-1, 1, (count, 3))
    points[:count // 2, 2] = 0.3 * np.sin(3 * points[:count // 2, 0])
    points[-count // 4:] = [0.5, 0.5, 0.5]
    return generator.permutation(points).astype("<f4")


@pytest.mark.parametrize("count, radius, neighbors", [
    (40000, 0.02, 4), pytest.param(200000, 0.02, 20, marks=pytest.mark.thorough),
    pytest.param(200000, 1e-12, 1, marks=pytest.mark.thorough)])
def test_same_points_as_scipy(count, radius, neighbors, need, launch, tmp_path):
    need(modules="scipy")
    from scipy.spatial import cKDTree
    points = scene(count)
    points.tofile(tmp_path / "in.raw")
    launch(f"filesrc location=in.raw blocksize={points.nbytes} ! application/x-pointcloud,"
           f"format=XYZ,layout=compact,width={count},height=1,framerate=0/1 ! "
           f"clcloudfilter radius={radius} min-neighbors={neighbors} ! filesink location=out.raw")

    # The tree is slow on equal points, so it gets only neighbors + 1 of the heap's.
    in_heap = (points == 0.5).all(axis=1)
    few = ~in_heap | (np.cumsum(in_heap) <= neighbors + 1)
    is_kept = in_heap.copy()
    is_kept[few] = np.isfinite(cKDTree(points[few]).query(
        points[few], [neighbors + 1], distance_upper_bound=radius)[0][:, 0])
    assert 0.2 < is_kept.mean() < 0.9
    assert (tmp_path / "out.raw").read_bytes() == points[is_kept].tobytes()
