# SPDX-License-Identifier: LGPL-2.1-or-later
"""The effects that ship with clprogram, compared with FFmpeg's filters and NumPy."""
import re

import numpy as np
import pytest

from test_convolve import gst  # noqa: F401

WIDTH, HEIGHT, FRAMES = 160, 96, 24
RAW = f"-f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT}"
PARSE = f"rawvideoparse format=i420 width={WIDTH} height={HEIGHT}"


def texture(x, y, seed):
    """Y, U and V with waves of every size, as in nature, and sharp edges."""
    random = np.random.default_rng(seed)

    def waves(finest):
        pairs = zip(np.geomspace(0.05, finest, 12), random.uniform(0, 7, 12))
        return sum(np.sin(pace * (x * np.cos(angle) + y * np.sin(angle)) + 7 * angle) / pace ** 0.4
                   for pace, angle in pairs)
    return np.stack([125 + 5 * waves(2) + 30 * np.tanh(2 * waves(0.3)), 128 + 2 * waves(0.6),
                     128 + 2 * waves(0.6)])


def scene(time, pan):
    """A disc crosses a background that moves by `pan` pixels a frame."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    across, down = x - 25 - 4.3 * time, y - 30 - 1.4 * time
    disc = (22 - np.hypot(across, down)).clip(0, 1)
    background = texture(x + pan * time, y + pan * time / 3, 2)
    return disc * texture(across, down, 1) + (1 - disc) * background


def to_i420(picture):
    chroma = picture[1:].reshape(2, HEIGHT // 2, 2, WIDTH // 2, 2).mean(axis=(2, 4))
    return np.concatenate([picture[0].ravel(), chroma.ravel()])


def save(frames, path):
    frames.round().clip(0, 255).astype("u1").tofile(path)


def psnr(path, ideal):
    error = np.fromfile(path, "u1").reshape(-1, *ideal.shape) - ideal
    return 10 * np.log10(255 ** 2 / (error ** 2).mean(axis=(1, 2)))


@pytest.mark.parametrize("pan, top_first", [(0, True), (0.7, False), (5, True)])
def test_deinterlacer_is_near_yadif(pan, top_first, need, launch, run, tmp_path):
    need(programs="ffmpeg")
    ideal, later = (np.array([to_i420(scene(i + lag, pan)) for i in range(FRAMES // 2)])
                    for lag in (0, 0.5))
    rows = np.concatenate([np.arange(WIDTH * HEIGHT) // WIDTH,
                           np.arange(WIDTH * HEIGHT // 2) // (WIDTH // 2)])
    save(np.where(rows % 2 == top_first, later, ideal), tmp_path / "in")

    launch(f"filesrc location=in ! {PARSE} interlaced=true top-field-first={top_first} ! "
           "clprogram location=deinterlace.cl ! video/x-raw,interlace-mode=progressive ! "
           "filesink location=ours")
    run(*f"ffmpeg {RAW} -i in -vf yadif=parity={int(not top_first)} -f rawvideo yadif".split())
    woven, ours, yadif = (psnr(tmp_path / name, ideal)[0] for name in ("in", "ours", "yadif"))
    print(f"woven {woven:.2f}, ours {ours:.2f}, yadif {yadif:.2f} dB")
    assert ours > yadif - 1 > woven


@pytest.mark.parametrize("pan, noise", [(0, 4), (0, 8), (0, 16), (1, 8), ("testsrc2", 8)])
def test_denoiser_beats_hqdn3d(pan, noise, need, launch, run, tmp_path):
    need(programs="ffmpeg")
    if pan == "testsrc2":
        run(*f"ffmpeg -f lavfi -i {pan}=s={WIDTH}x{HEIGHT} -frames:v {FRAMES} {RAW} clean".split())
        ideal = np.fromfile(tmp_path / "clean", "u1").reshape(FRAMES, -1).astype("f8")
    else:
        ideal = np.array([to_i420(scene(i, pan)) for i in range(FRAMES)])
    save(ideal + np.random.default_rng(0).normal(0, noise, ideal.shape), tmp_path / "in")

    launch(f"filesrc location=in ! {PARSE} ! clprogram location=denoise.cl "
           f"params=noise={noise / 255:.4f} ! filesink location=ours")
    strengths = [f"{space * noise}:{space * noise}:{time * noise}:{time * noise}"
                 for space in (0.01, 0.5, 1, 1.5, 2, 3) for time in (0.5, 1, 2, 3, 4, 6)]
    numbers = range(len(strengths))
    graph = (f"split={len(strengths)}" + "".join(f"[a{i}]" for i in numbers) + ";"
             + "".join(f"[a{i}]hqdn3d={strengths[i]}[b{i}];" for i in numbers)
             + "".join(f"[b{i}]" for i in numbers) + f"concat={len(strengths)}")
    run(*f"ffmpeg {RAW} -i in -filter_complex {graph} -vsync passthrough -f rawvideo all".split())
    ours, theirs = psnr(tmp_path / "ours", ideal)[0], psnr(tmp_path / "all", ideal)
    print(f"ours {ours:.2f}, hqdn3d {theirs.max():.2f} dB at {strengths[theirs.argmax()]}")
    assert len(theirs) == len(strengths) and ours > theirs.max()


def test_denoiser_does_not_bleed_strong_colours(launch, tmp_path):
    time, y, x = np.mgrid[:FRAMES, :HEIGHT, :WIDTH][..., None]
    ground = np.where(x < WIDTH / 2, [40, 120, 230], [40, 170, 60])
    ideal = np.where(np.hypot(x - 25 - 4.3 * time, y - 30 - 1.4 * time) < 22, [230, 30, 40], ground)
    save(ideal, tmp_path / "in")

    launch(f"filesrc location=in ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT} ! "
           "clprogram location=denoise.cl ! filesink location=out")
    error = np.fromfile(tmp_path / "out", "u1").reshape(ideal.shape) - ideal
    assert np.sqrt((error ** 2).mean()) < 0.5


@pytest.mark.parametrize("x, y, scale", [(3, 2, 1), (-2, 5, 2), (1, 1, 0.25)])
def test_overlay_agrees_with_numpy(x, y, scale, launch, tmp_path):
    below, above = np.random.default_rng(0).integers(0, 256, (2, 12, 12, 4), "u1")
    below.tofile(tmp_path / "a")
    above.tofile(tmp_path / "b")
    parse = "rawvideoparse format=rgba width=12 height=12"
    launch(f"filesrc location=a ! {parse} ! p.sink filesrc location=b ! {parse} ! p.companion "
           "clpair name=p ! clprogram location=overlay.cl use-companion=true "
           f"params=x={x},y={y},scale={scale},opacity=0.9 ! filesink location=out")

    def weights(start):
        centres = (np.arange(12)[:, None] - start + 0.5) / scale - 0.5
        tents = (max(1, 1 / scale) - np.abs(centres.clip(0, 11) - np.arange(12))).clip(0)
        return tents / tents.sum(axis=1, keepdims=True) * (np.abs(centres - 5.5) < 6)

    def premultiply(picture):
        return np.dstack([picture[..., :3], np.full((12, 12), 255)]) * (picture[..., 3:] / 255)

    placed = 0.9 * np.einsum("yv,vuc,xu->yxc", weights(y), premultiply(above), weights(x))
    ideal = placed + (1 - placed[..., 3:] / 255) * premultiply(below)
    result = np.fromfile(tmp_path / "out", "u1").reshape(12, 12, 4)
    assert np.abs(premultiply(result) - ideal).max() <= 1


def test_a_file_in_the_folder_goes_before_a_shipped_effect(launch, root, tmp_path):
    line = "videotestsrc num-buffers=1 ! clprogram location={} ! fakesink"
    (tmp_path / "median.cl").write_text("mine")
    assert "median.cl has no effect" in launch(line.format("median.cl"), fails=True).stderr
    assert "these effects" not in launch(line.format("./pixelate.cl"), fails=True).stderr
    listed = re.search("these effects: (.*)", launch(line.format("no.cl"), fails=True).stderr)[1]
    assert listed.split(", ") == sorted(path.name for path in root.glob("examples/effects/*.cl"))


# These names are reserved since version 0.2.0. An effect may define any other name that our kernels
# use, unless the name starts with "clv".
TAKEN = """
    AFFINE_ROW Affine CLAMPED COLUMN CONVERT CONVERT_LANES Component Components FETCH_FOR_LATER
    FETCH_FOR_WRITING FOR_EACH_RUN FloatLanes Frame INLINE INLINES_ALL IntLanes KEEP_ORDER LANES
    LANES_OF LANE_NUMBERS LARGER LOAD LOAD_LANES MAGNITUDE NATIVE_VECTORS NO_UNROLL OUT_OF_LINE
    PASTE PASTE_EXPANDED PICTURE Picture PictureLayout SAMPLE_F32 SAMPLE_SIZE SAMPLE_U16
    SAMPLE_U16_BE SAMPLE_U32 SAMPLE_U8 SMALLER STORE STRIP_START SWAP_BYTES UNALIGNED UNROLL VECTOR
    apply_affine decode_samples effect floatn interpolate_samples intn load_component load_float
    load_integer load_samples pixel_at round_sample run_effect sample_address sample_at
    sample_offset sample_step store_float store_integer uintn
""".split()


def test_an_effect_may_define_any_name_that_was_free(launch, root, tmp_path):
    def read(path):
        text = path.read_text("utf-8")
        included = (folder / name for name in re.findall(r'#include [<"](.+)[>"]', text)
                    for folder in {path.parent, root / "kernels" / "clvision"})
        return text + "".join(read(other) for other in included if other.exists())

    text = read(root / "kernels" / "program" / "effect.cl")
    defined = re.findall(r"^(?:#define (\w+)|(\w+) \(|(?:\}|typedef .*) (\w+);)", text, re.M)
    names = {"".join(groups) for groups in defined} - set(TAKEN)
    names = {name for name in names if not name.lower().startswith("clv")}
    names |= {"IN_PLACES", "OUT_PLACES", "previous", "interlaced", "mod", "cl_int"}
    assert "find_place" in names
    (tmp_path / "old.cl").write_text(
        "".join(f"int {name} (void) {{ return 1; }}\n" for name in sorted(names))
        + "float4 effect (Frame f, int2 at) { return mod (); }")
    launch("videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=4,height=1 ! "
           "clprogram location=old.cl ! filesink location=out")
    assert (tmp_path / "out").read_bytes() == b"\xff" * 4


def test_a_whole_chain_has_one_upload_and_one_download(gst, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("GST_CLVISION_TRANSFER", "staged")
    (tmp_path / "look.cube").write_text("LUT_1D_SIZE 2\n0 0 0.1\n1 0.9 1\n")
    pipeline = gst.parse_launch(
        "videotestsrc num-buffers=20 ! video/x-raw,format=P010_10LE,width=96,height=64,"
        "colorimetry=bt2100-pq,interlace-mode=interleaved ! "
        "clprogram name=a location=deinterlace.cl ! video/x-raw,interlace-mode=progressive ! "
        "clconvertscale name=b ! video/x-raw,format=I420,width=48,height=32 ! "
        f"cllut name=c location={tmp_path}/look.cube ! clpair name=p ! "
        "clprogram name=d location=overlay.cl use-companion=true ! "
        f"filesink location={tmp_path}/out "
        "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=8,height=8 ! p.companion")
    pipeline.set_state(gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        300 * gst.SECOND, gst.MessageType.EOS | gst.MessageType.ERROR)
    stats = [pipeline.get_by_name(name).get_property("stats") for name in "abcd"]
    caps = pipeline.get_by_name("d").get_static_pad("src").get_current_caps()
    pipeline.set_state(gst.State.NULL)

    assert message.type == gst.MessageType.EOS, message.parse_error()
    assert (tmp_path / "out").stat().st_size == 20 * 48 * 32 * 3 // 2
    assert "bt2100" not in caps.to_string()
    # The logo is uploaded once.
    assert [one.get_value("uploads") for one in stats] == [20, 0, 0, 1]
    assert sum(one.get_value("downloads") for one in stats) == 20


def test_a_keyed_screen_is_transparent_in_a_png(need, launch, tmp_path):
    need(elements="pngenc pngdec")
    launch("videotestsrc num-buffers=1 pattern=green ! video/x-raw,format=RGB,width=8,height=8 ! "
           "clprogram location=chroma-key.cl ! pngenc ! pngdec ! filesink location=out")
    assert list((tmp_path / "out").read_bytes()[3::4]) == [0] * 64


@pytest.mark.parametrize("given, program, allowed, chosen", [
    ("format=I420", "location=chroma-key.cl", "", "A420"),
    ("format=BGRA", "location=chroma-key.cl", "", "BGRA"),
    ("format=P010_10LE", "location=chroma-key.cl", "", "A420_10LE"),
    ("format=I420", "location=chroma-key.cl", ",format={NV12,I420}", "I420"),
    ("format=I420", "location=chroma-key.cl use-companion=true", "", "I420"),
    ("format=I420", "location=chroma-key.cl region=<0,0,4,4>", "", "I420"),
    ("interlace-mode=interleaved", "location=deinterlace.cl", "", "progressive"),
    ("interlace-mode=interleaved", "location=deinterlace.cl", ",interlace-mode=interleaved",
     "interleaved"),
])
def test_a_program_chooses_among_what_downstream_allows(gst, given, program, allowed,  # noqa: F811
                                                        chosen):
    chain = gst.parse_bin_from_description(
        f'clprogram name=p {program} ! capsfilter caps="video/x-raw{allowed}" ! '
        "fakesink async=false", False)
    element = chain.get_by_name("p")
    chain.set_state(gst.State.PAUSED)
    caps = gst.Caps.from_string(f"video/x-raw,format=I420,width=8,height=8,framerate=1/1,{given}")
    for event in gst.Event.new_stream_start("s"), gst.Event.new_caps(caps):
        element.get_static_pad("sink").send_event(event)
    result = element.get_static_pad("src").get_current_caps()
    chain.set_state(gst.State.NULL)
    assert re.search(rf"{given.split('=')[0]}=\(string\){chosen}\b", result.to_string())
