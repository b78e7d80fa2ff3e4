# SPDX-License-Identifier: LGPL-2.1-or-later
"""The examples that use the library: an element, and applications with OpenCL code of their own."""
import re

import numpy as np
import pytest

from test_convolve import gst  # noqa: F401
from test_stats import thorough

WIDTH, HEIGHT = 37, 11


@pytest.mark.parametrize("shape", ["cpu", thorough("gpu")])
@pytest.mark.parametrize("name, sample, channels, amount", [
    ("RGB", "u1", "RGB", 1),
    ("RGBA", "u1", "RGBA", 1),
    ("ABGR", "u1", "ABGR", 0.3),
    ("RGBA", "u1", "RGBA", 0),
    thorough("BGRx", "u1", "BGRx", 1),
    thorough("ARGB64", "<u2", "ARGB", 1),
    thorough("GRAY8", "u1", "Y", 0.75),
    thorough("GRAY16_BE", ">u2", "Y", 1),
])
def test_clinvert(name, sample, channels, amount, shape, example, launch, tmp_path):
    full_scale, size = np.iinfo(sample).max, np.dtype(sample).itemsize
    length = WIDTH * len(channels)
    stride = -(-length * size // 4) * 4 // size
    rows = np.random.default_rng(1).integers(0, full_scale + 1, (2 * HEIGHT, stride)).astype(sample)
    rows.tofile(tmp_path / "in")
    launch(f"--gst-plugin-load={example('libgstclinvert.so')} "
           f"filesrc location=in blocksize={rows.nbytes // 2} ! "
           f"video/x-raw,format={name},width={WIDTH},height={HEIGHT},framerate=0/1 ! "
           f"clinvert amount={amount} ! filesink location=out", env={"GST_CLVISION_KERNELS": shape})

    result = np.fromfile(tmp_path / "out", sample).reshape(rows.shape)
    for index, channel in enumerate(channels):
        before, after = (each[:, index:length:len(channels)].astype(int) for each in (rows, result))
        ideal = (1 - amount) * before + amount * (full_scale - before)
        if channel != "x":
            assert np.abs(after - (before if channel == "A" else ideal)).max() <= 0.501


def test_clinvert_keeps_a_chain_on_the_device(gst, example, monkeypatch):  # noqa: F811
    monkeypatch.setenv("GST_CLVISION_TRANSFER", "staged")
    gst.Plugin.load_file(str(example("libgstclinvert.so")))
    pipeline = gst.parse_launch(
        "videotestsrc num-buffers=5 ! video/x-raw,format=RGBA,width=64,height=48 ! "
        "clconvolve name=a ! clinvert name=b ! clconvolve name=c ! filesink location=/dev/null")
    pipeline.set_state(gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        gst.CLOCK_TIME_NONE, gst.MessageType.EOS | gst.MessageType.ERROR)
    stats = [pipeline.get_by_name(name).get_property("stats") for name in "abc"]
    pipeline.set_state(gst.State.NULL)

    assert message.type == gst.MessageType.EOS
    assert [each.get_value("uploads") for each in stats] == [5, 0, 0]
    assert [each.get_value("downloads") for each in stats] == [0, 0, 5]


def test_clinvert_is_short(root):
    sources = [*root.glob("examples/element/*.c"), *root.glob("examples/element/*.cl")]
    assert 0 < sum(len(path.read_text().splitlines()) for path in sources) <= 150


def blurred_disc(radius):
    y, x = np.mgrid[-120:120, -160:160]
    taps = np.exp(-np.arange(-9, 10) ** 2 / 18)
    picture = 255.0 * (x * x + y * y <= radius * radius)
    for axis in 0, 1:
        picture = np.apply_along_axis(np.convolve, axis, picture, taps / taps.sum(), "same")
    return picture


@pytest.mark.parametrize("transfer", ["staged", "auto"])
@pytest.mark.parametrize("name, modules", [("own-opencl", ""), ("own-opencl.py", "gi pyopencl")])
def test_own_opencl(name, modules, transfer, example, need, run):
    need(modules=modules)
    env = {"GST_CLVISION_TRANSFER": transfer, "GST_CLVISION_DEVICE": "auto"}
    said = run(example(name), env=env).stdout

    counts = re.findall(r"radius (\d+): (\d+) pixels", said)
    assert [int(radius) for radius, _ in counts] == list(range(10, 101, 10))
    for radius, count in counts:
        # The edge is from 32 to 223, and the blur is within 1 of the exact one.
        distance = np.abs(blurred_disc(int(radius)) - 127.5)
        assert (distance <= 95.5).sum() <= int(count) <= (distance <= 96.5).sum()
    assert said.endswith("0 uploads, 0 downloads\n")
