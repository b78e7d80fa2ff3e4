# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale beside Pillow, behind real decoders, and in a chain of our elements."""
import subprocess

import numpy as np
import pytest

METHODS = "nearest", "bilinear", "bicubic", "lanczos"


@pytest.fixture
def resize(need):
    """resize(PLANE, SIZE, METHOD) is Pillow's, in floats."""
    need(modules="PIL")
    from PIL import Image

    def resize_plane(plane, size, method, box=None):
        picture = Image.fromarray(plane.astype("f4"))
        return np.asarray(picture.resize(size, Image.Resampling[method.upper()], box), "f8")
    return resize_plane


@pytest.fixture
def convert(launch, tmp_path):
    """convert(FRAME, CAPS, [(PROPERTIES, CAPS), ...]) gives the bytes of each conversion."""
    def convert_frame(frame, caps, conversions):
        frame.tofile(tmp_path / "in.raw")
        launch(" ".join(
            f"filesrc location=in.raw blocksize={frame.nbytes} ! {caps},framerate=30/1 ! "
            f"clconvertscale {properties} ! {target} ! filesink location={number}.raw"
            for number, (properties, target) in enumerate(conversions)))
        return [np.fromfile(tmp_path / f"{number}.raw", "u1") for number in range(len(conversions))]
    return convert_frame


def test_floats_are_resampled_as_by_pillow(convert, resize):
    frame = np.random.default_rng(1).random((61, 83), "f4")
    cases = [(size, method) for size in [(32, 17), (200, 96), (100, 8)] for method in METHODS]
    results = convert(frame, "video/x-array,type=F32,channels=1,width=83,height=61", [
        (f"method={method} add-borders=false", f"video/x-array,width={width},height={height}")
        for (width, height), method in cases])
    for (size, method), result in zip(cases, results):
        assert np.abs(result.view("f4") - resize(frame, size, method).ravel()).max() < 1e-5


def test_crop_and_turn_come_before_the_scale(convert, resize):
    frame = np.random.default_rng(2).integers(0, 65536, (48, 64), "u2")
    result, = convert(frame, "video/x-raw,format=GRAY16_LE,width=64,height=48", [
        ("crop=<5,7,40,21> video-direction=90r", "video/x-raw,width=30,height=26")])
    ideal = resize(np.rot90(frame[7:28, 5:45], -1), (30, 26), "bicubic").clip(0, 65535)
    assert np.abs(result.view("u2") - ideal.ravel()).max() < 0.55


def test_colors_are_weighted_by_alpha(convert, resize):
    frame = np.random.default_rng(3).integers(0, 256, (40, 40, 4), "u1")
    result, = convert(frame, "video/x-raw,format=RGBA,width=40,height=40",
                      [("", "video/x-raw,width=17,height=23")])
    alpha = resize(frame[..., 3], (17, 23), "bicubic")
    colors = [resize(frame[..., c] * frame[..., 3].astype("f8"), (17, 23), "bicubic") / alpha
              for c in range(3)]
    assert np.abs(result - np.dstack([*colors, alpha]).clip(0, 255).ravel()).max() < 0.501


@pytest.mark.parametrize("site, shift", [("jpeg", 0), ("mpeg2", 0.25)])
def test_i420_becomes_rgba_by_the_matrix(site, shift, convert, resize):
    frame = np.random.default_rng(4).integers(16, 236, 64 * 48 * 3 // 2, "u1")
    result, = convert(
        frame, f"video/x-raw,format=I420,width=64,height=48,colorimetry=bt709,chroma-site={site}",
        [("", "video/x-raw,format=RGBA,width=44,height=30")])

    y = (resize(frame[:64 * 48].reshape(48, 64), (44, 30), "bicubic") - 16) / 219
    # A sample that lies further left moves the picture right on its plane, past Pillow's edge.
    u, v = ((resize(np.pad(plane, ((0, 0), (0, 1))), (44, 30), "bicubic",
                    (shift, 0, 32 + shift, 24)) - 128) / 224
            for plane in frame[64 * 48:].reshape(2, 24, 32))
    ideal = np.dstack([y + 1.5748 * v, y - 0.187324 * u - 0.468124 * v, y + 1.8556 * u, y * 0 + 1])
    assert np.abs(result.reshape(30, 44, 4) - 255 * ideal.clip(0, 1))[:, :-4].max() < 0.9


# Each is an encoder's options, FFmpeg's format, ours, and another of ours that holds as much.
CLIPS = {
    "hevc-12-bits.mkv": ("libx265 -x265-params log-level=none", "yuv420p12le", "I420_12LE",
                         "P016_LE"),
    "vp9-12-bits.webm": ("libvpx-vp9", "yuv444p12le", "Y444_12LE", "Y444_16LE"),
    "alpha.webm": ("libvpx-vp9", "yuva420p", "A420", "A420_10LE"),
    "rgb.mp4": ("libx264rgb", "gbrp", "GBR", "BGRx"),
}


@pytest.fixture(params=CLIPS)
def clip(request, need, run, tmp_path):
    """A launch line that decodes a noisy clip, its frames from FFmpeg, and its two formats."""
    name = request.param
    encoder, pixels, own, other = CLIPS[name]
    need(programs="ffmpeg", elements="avdec_h265 avdec_h264 vp9dec vp9alphadecodebin h265parse")
    np.random.default_rng(5).integers(0, 65536, (4, 48, 64, 4), "u2").tofile(tmp_path / "noise")
    run(*f"ffmpeg -f rawvideo -pix_fmt rgba64le -s 64x48 -i noise -c:v {encoder} -pix_fmt {pixels} "
        f"{name}".split())
    # Only libvpx's own decoder reads the alpha.
    decoder = "-c:v libvpx-vp9" if own == "A420" else ""
    # The last frame is a spare: GStreamer 1.28.1 drops the last frame of a clip with alpha.
    run(*f"ffmpeg {decoder} -i {name} -frames:v 3 -f rawvideo -pix_fmt {pixels} in.raw".split())
    source = f"filesrc location={name} ! decodebin ! identity eos-after=4"
    return source, (tmp_path / "in.raw").read_bytes(), own, other


def test_decoded_frames_lose_no_bit(clip, launch, tmp_path):
    source, decoded, own, other = clip
    launch(f"{source} ! clconvertscale video-direction=vert ! "
           f"video/x-raw,format={other} ! clconvertscale video-direction=vert ! "
           f"video/x-raw,format={own} ! filesink location=out.raw")
    assert (tmp_path / "out.raw").read_bytes() == decoded


@pytest.mark.thorough
def test_decoded_frames_lose_no_bit_in_a_chain(clip, launch, tmp_path):
    """Every element runs a kernel, and the chain as a whole changes nothing."""
    source, decoded, own, _ = clip
    flip = "clconvertscale video-direction=vert"
    invert = 'clconvolve taps-x="<-1>" normalize=false offset=1 alpha-mode=keep'
    copy = 'clprogram source="float4 effect (Frame f, int2 at) { return pixel_at (f.input, at); }"'
    launch(f"{source} ! {flip} ! {invert} ! {invert} ! {copy} ! "
           f"clcumsum mode=mean window=1 ! {flip} ! video/x-raw,format={own} ! "
           "filesink location=out.raw")
    assert (tmp_path / "out.raw").read_bytes() == decoded


def test_a_source_is_not_asked_for_the_size_of_a_crop(launch):
    result = launch("-v videotestsrc name=source num-buffers=1 ! clconvertscale "
                    "crop=<100,50,160,120> ! video/x-raw,width=160,height=120 ! fakesink")
    [caps] = [line for line in result.stdout.splitlines() if ":source.GstPad:src" in line]
    assert "width=(int)320" in caps


def test_vp9_gets_the_limited_range(launch, need):
    need(elements="vp9enc")
    result = launch("-v videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=32,height=32,"
                    "colorimetry=1:3:5:1 ! clconvertscale ! vp9enc name=encoder ! fakesink")
    [caps] = [line for line in result.stdout.splitlines() if ":encoder.GstPad:sink" in line]
    assert "colorimetry=(string)bt709" in caps


@pytest.mark.parametrize("encoder", ["vp8enc", "theoraenc"])
def test_codecs_that_know_only_bt601_keep_their_colours(encoder, launch, need, tmp_path):
    need(elements=f"{encoder} matroskamux", programs="ffmpeg")
    launch("videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff28b450 ! "
           "video/x-raw,format=RGB,width=32,height=32 ! clconvertscale ! "
           "video/x-raw,format=I420,colorimetry=bt709 ! clconvertscale ! "
           f"{encoder} ! matroskamux ! filesink location=out.mkv")
    pixels = subprocess.check_output(
        "ffmpeg -v error -i out.mkv -vf scale=in_color_matrix=bt601:in_range=limited "
        "-f rawvideo -pix_fmt rgb24 -".split(), cwd=tmp_path)
    assert np.abs(np.frombuffer(pixels, "u1").reshape(-1, 3) - [40, 180, 80]).max() <= 4
