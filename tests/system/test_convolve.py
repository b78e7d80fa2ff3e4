# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvolve between real decoders and encoders."""
import json
import re

import numpy as np
import pytest

CHAIN = ("clconvolve name=a sigma=2 ! clconvolve name=b sigma=1 amount=0.8 ! "
         "clcumsum name=c mode=mean window=4")


@pytest.fixture
def gst(need):
    need(modules="gi", elements="avdec_h264 x264enc", programs="ffmpeg")
    import gi
    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
    Gst.init([])
    return Gst


def play(gst, description, watched):
    """Runs a pipeline. For each frame that passes a watched "element.pad", gives its timing and
    flags, its caps, its timestamp meta, and the stats of the elements a, b and c at that moment."""
    pipeline = gst.parse_launch(description)
    clock = gst.Caps.from_string("timestamp/x-test")
    seen = {name: [] for name in watched}

    def stats():
        structures = [element.get_property("stats") for name in "abc"
                      if (element := pipeline.get_by_name(name))]
        return {field: sum(structure.get_value(field) for structure in structures)
                for field in ("uploads", "downloads", "allocations", "builds")}

    def note(pad, info, name):
        buffer = info.get_buffer()
        meta = buffer.get_reference_timestamp_meta(clock)
        seen[name].append({
            "buffer": (buffer.pts, buffer.duration, buffer.mini_object.flags & ~(1 << 14),
                       buffer.get_n_meta(gst.reference_timestamp_meta_api_get_type()),
                       meta and meta.timestamp, pad.get_current_caps().to_string()),
            "stats": stats()})
        return gst.PadProbeReturn.OK

    for name in watched:
        element, pad = name.split(".")
        pipeline.get_by_name(element).get_static_pad(pad).add_probe(
            gst.PadProbeType.BUFFER, note, name)
    pipeline.set_state(gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        300 * gst.SECOND, gst.MessageType.EOS | gst.MessageType.ERROR)
    pipeline.set_state(gst.State.NULL)
    assert message.type == gst.MessageType.EOS, message.parse_error()
    return seen, stats()


def probe(run, name):
    return json.loads(run(
        "ffprobe", "-v", "error", "-count_frames", "-of", "json", "-show_entries",
        "stream=pix_fmt,width,height,nb_read_frames,color_space,color_transfer,color_primaries",
        name).stdout)["streams"][0]


@pytest.mark.parametrize("size, pixels, codec, encoder", [
    ("321x241", "yuv444p", "libx264", "x264enc speed-preset=ultrafast"),
    ("1920x1080", "yuv420p", "libx264 -preset veryfast", "x264enc speed-preset=ultrafast"),
    ("320x240", "yuv420p10le", "libx264", "x264enc speed-preset=ultrafast"),
    ("320x240", "yuva444p10le", "prores_ks -profile:v 4444", "avenc_prores_ks"),
])
def test_chain_between_codecs(size, pixels, codec, encoder, gst, run, tmp_path):
    run(*f"ffmpeg -f lavfi -i testsrc=s={size} -frames:v 20 -pix_fmt {pixels} -c:v {codec} "
        "-colorspace bt709 -color_trc bt709 -color_primaries bt709 in.mov".split())
    seen, stats = play(
        gst, f"filesrc location={tmp_path}/in.mov ! decodebin ! {CHAIN} ! {encoder} ! qtmux ! "
        f"filesink location={tmp_path}/out.mov", ["a.sink", "c.src"])

    assert (stats["uploads"], stats["downloads"]) == (20, 20)
    assert [frame["buffer"] for frame in seen["c.src"]] == [
        frame["buffer"] for frame in seen["a.sink"]]
    assert probe(run, "out.mov") == probe(run, "in.mov")


@pytest.mark.parametrize("name, codec, pixels, format_name", [
    pytest.param("in.mkv", "libx265", "yuv420p12le", "I420_12LE", marks=pytest.mark.thorough),
    pytest.param("in.webm", "libvpx-vp9", "yuv444p12le", "Y444_12LE", marks=pytest.mark.thorough),
    ("in.webm", "libvpx-vp9", "yuva420p", "A420"),
    ("in.mp4", "libx264rgb", "rgb24", "GBR"),
])
def test_decoders_formats_lose_no_bit(name, codec, pixels, format_name, launch, need, run,
                                      tmp_path):
    need(elements="avdec_h264 avdec_h265 vp9alphadecodebin", programs="ffmpeg")
    run(*f"ffmpeg -f lavfi -i mandelbrot=s=64x48,format=rgba64,scale=96x64,geq=r='r(X,Y)':"
        f"g='g(X,Y)':b='b(X,Y)':a=X*600 -frames:v 4 -pix_fmt {pixels} -c:v {codec} {name}".split())
    decoder = "-c:v libvpx-vp9" * name.endswith("webm")
    # The last frame is a spare: GStreamer 1.28.1 drops the last frame of a clip with alpha.
    run(*f"ffmpeg {decoder} -i {name} -frames:v 3 -f rawvideo before".split())
    # A shift there and back leaves all but the last columns as they were.
    said = launch(
        f"-v filesrc location={name} ! decodebin ! identity eos-after=4 ! "
        "clconvolve taps-x=<0,0,0,0,1> chroma=filter alpha-mode=independent ! "
        "clconvolve name=z taps-x=<1,0,0,0,0> chroma=filter alpha-mode=independent border=zero ! "
        "filesink location=after").stdout
    assert re.search(f":z.GstPad:src: caps = .*format=.string.{format_name},", said)

    sample = "<u2" if "12" in pixels else "u1"
    before, after = (np.fromfile(tmp_path / file, sample).reshape(-1, 48)
                     for file in ("before", "after"))
    assert np.array_equal(before[:, :46], after[:, :46]) and (before != after).any()
    assert (before & 1).any()


# libav takes our pool only for sizes that are not whole macroblocks.
@pytest.mark.parametrize("size", ["320x240", "320x180"])
@pytest.mark.parametrize("threads", [1, 16])
@pytest.mark.parametrize("references", [3, 16])
def test_nothing_is_created_behind_a_decoder(size, threads, references, gst, run, tmp_path):
    run(*f"ffmpeg -f lavfi -i testsrc2=s={size} -frames:v 90 -refs {references} in.mp4".split())
    seen, stats = play(
        gst, f"filesrc location={tmp_path}/in.mp4 ! qtdemux ! avdec_h264 max-threads={threads} ! "
        "videoconvert name=v ! video/x-raw,format=I420 ! clconvolve name=a ! clconvolve name=b ! "
        f"filesink location={tmp_path}/out.yuv", ["b.src"])

    tenth = seen["b.src"][9]["stats"]
    assert stats == {**tenth, "uploads": 90, "downloads": 90}


def test_chain_into_the_estimator_downloads_nothing(gst):
    _, stats = play(gst, "videotestsrc num-buffers=30 ! video/x-raw,format=RGBA ! "
                    "clconvolve name=a ! clconvolve name=b ! "
                    "cldesatestimator name=c layout=alpha ! fakesink", [])
    assert (stats["uploads"], stats["downloads"]) == (30, 0)


def blur(planes, sigma):
    radius = int(np.ceil(3 * sigma))
    taps = np.exp(-np.arange(-radius, radius + 1) ** 2 / (2 * sigma**2))
    for axis in 1, 2:
        planes = np.apply_along_axis(
            lambda line: np.convolve(np.pad(line, radius, "edge"), taps / taps.sum(), "valid"),
            axis, planes)
    return planes


def test_real_video_is_blurred_and_encoded_again(data, launch, run, need, tmp_path):
    need(elements="avdec_h264 x264enc", programs="ffmpeg")
    source = data / "desaturation" / "h264.mp4"
    launch(f"filesrc location={source} ! decodebin ! clconvolve sigma=2 ! "
           "x264enc pass=quant quantizer=0 ! mp4mux ! filesink location=out.mp4")

    def luma(path):
        run("ffmpeg", "-y", "-i", path, "-f", "rawvideo", "frames.yuv")
        return np.fromfile(tmp_path / "frames.yuv", "u1").reshape(4, 360, 320)[:, :240].astype("f8")

    assert np.abs(luma("out.mp4") - blur(luma(source), 2)).max() < 1


def test_animate_blur(example, run, need, tmp_path):
    need(modules="gi", elements="avdec_h264 x264enc", programs="ffmpeg")
    run(*"ffmpeg -f lavfi -i smptebars=s=320x240:r=10 -frames:v 21 in.mp4".split())
    assert run(example("animate-blur.py"), "in.mp4", "out.mp4").stdout.startswith("21 frames on")

    run(*"ffmpeg -i out.mp4 -pix_fmt gray -f rawvideo out.gray".split())
    frames = np.fromfile(tmp_path / "out.gray", "u1").reshape(21, 240, 320).astype("f8")
    steepest = np.abs(np.diff(frames, axis=2)).max(axis=(1, 2))
    assert min(steepest[0], steepest[20]) > 5 * steepest[5] > 5 * steepest[10]
