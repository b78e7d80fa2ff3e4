# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale makes a network's input."""
import numpy as np
import pytest

WIDTH, HEIGHT, SIDE = 160, 88, 80
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
SOURCE = f"videotestsrc num-buffers=1 ! video/x-raw,format=RGB,width={WIDTH},height={HEIGHT}"


def resize(plane, size):
    from PIL import Image
    return np.asarray(Image.fromarray(plane.astype("f4")).resize(size, Image.BICUBIC))


def test_a_letterboxed_planar_tensor_agrees_with_pillow(launch, need, tmp_path):
    need(modules="PIL")
    random = np.random.default_rng(1)
    luma = random.integers(16, 236, (HEIGHT, WIDTH), "u1")
    chroma = random.integers(16, 241, (HEIGHT // 2, WIDTH // 2, 2), "u1")
    (tmp_path / "in").write_bytes(luma.tobytes() + chroma.tobytes())
    launch(f"filesrc location=in blocksize={WIDTH * HEIGHT * 3 // 2} ! video/x-raw,format=NV12,"
           f"width={WIDTH},height={HEIGHT},framerate=0/1,colorimetry=bt709,chroma-site=jpeg ! "
           "clconvertscale mean=<0.485,0.456,0.406> std=<0.229,0.224,0.225> "
           f"border-color=0xff727374 ! video/x-array,type=F32_PLANAR,width={SIDE},height={SIDE} ! "
           "npyenc ! filesink location=out.npy")

    size = SIDE, SIDE * HEIGHT // WIDTH
    y = (resize(luma, size) - 16) / 219
    u, v = ((resize(chroma[..., c], size) - 128) / 224 for c in range(2))
    red, blue = y + 1.5748 * v, y + 1.8556 * u
    picture = np.full((SIDE, SIDE, 3), np.array([0x72, 0x73, 0x74]) / 255)
    top = (SIDE - size[1]) // 2
    picture[top:-top] = np.dstack([red, (y - 0.2126 * red - 0.0722 * blue) / 0.7152, blue])
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"),
                               ((picture - MEAN) / STD).transpose(2, 0, 1)[None], atol=1e-4)


@pytest.mark.parametrize("caps, order", [
    ("video/x-raw,format=RGBP", [0, 1, 2]), ("video/x-raw,format=BGRP", [2, 1, 0]),
    ("video/x-array,type=F32_PLANAR", [0, 1, 2])])
def test_planes_lie_one_after_the_other(caps, order, launch, tmp_path):
    pixels = np.random.default_rng(2).integers(0, 256, (6, 8, 3), "u1")
    pixels.tofile(tmp_path / "in")
    launch("filesrc location=in ! video/x-raw,format=RGB,width=8,height=6,framerate=0/1 ! "
           f"clconvertscale max=255 mean=<1> std=<0.5> ! {caps} ! filesink location=out")
    is_array = "array" in caps
    planes = pixels.transpose(2, 0, 1)[order]
    np.testing.assert_allclose(np.fromfile(tmp_path / "out", "<f4" if is_array else "u1"),
                               ((planes - 1.0) * 2 if is_array else planes).ravel(), atol=1e-4)


@pytest.mark.parametrize("properties, message", [
    ("std=<0>", "std"), ("std=<1.0,0.0,1.0>", "std"), ("mean=<1.0,2.0>", "3 channels")])
def test_wrong_numbers_are_errors(properties, message, launch):
    result = launch(f"{SOURCE} ! clconvertscale {properties} ! video/x-array ! fakesink",
                    fails=True)
    assert message in result.stderr
