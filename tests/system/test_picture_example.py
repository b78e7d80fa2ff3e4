# SPDX-License-Identifier: LGPL-2.1-or-later
"""The example element on YUV, through the installed picture path."""
import numpy as np
import pytest

WIDTH, HEIGHT = 40, 6


@pytest.mark.parametrize("name, sample, level", [
    ("NV12", "u1", 1), pytest.param("I420_10LE", "<u2", 4, marks=pytest.mark.thorough)])
def test_clinvert_mirrors_luma_and_chroma(name, sample, level, example, launch, tmp_path):
    n_pixels = WIDTH * HEIGHT
    samples = np.random.default_rng(1).integers(16 * level, 236 * level, n_pixels * 3 // 2)
    samples.astype(sample).tofile(tmp_path / "in")
    launch(f"--gst-plugin-load={example('libgstclinvert.so')} filesrc location=in ! "
           f"video/x-raw,format={name},width={WIDTH},height={HEIGHT},framerate=0/1 ! "
           "clinvert ! filesink location=out")

    result = np.fromfile(tmp_path / "out", sample)
    assert np.array_equal(result[:n_pixels], (16 + 235) * level - samples[:n_pixels])
    assert np.array_equal(result[n_pixels:], 256 * level - samples[n_pixels:])
