# SPDX-License-Identifier: LGPL-2.1-or-later
"""clconvertscale between ordinary, wide, linear and HDR video."""
import itertools
import subprocess

import numpy as np
import pytest

import light_reference

WIDTH, HEIGHT = 70, 60
# Primaries, curve, GStreamer's transfer and primaries, and zscale's.
KINDS = {
    "ordinary": ("bt709", "gamma", "5:1", "t=709:p=709"),
    "srgb": ("bt709", "srgb", "7:1", "t=iec61966-2-1:p=709"),
    "wide": ("bt2020", "gamma", "13:7", "t=2020_10:p=2020"),
    "p3": ("p3", "srgb", "7:11", "t=iec61966-2-1:p=smpte432"),
    "linear": ("bt709", "linear", "1:1", "t=linear:p=709"),
    "pq": ("bt2020", "pq", "14:7", "t=smpte2084:p=2020"),
    "hlg": ("bt2020", "hlg", "15:7", "t=arib-std-b67:p=2020"),
}
QUICK = {("pq", "ordinary"), ("ordinary", "hlg")}
MASTERING = "mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:{}:50"
LEVEL = "content-light-level=(string){}:100"


def directions(pairs):
    return [pytest.param(*pair, marks=[] if pair in QUICK else pytest.mark.thorough)
            for pair in pairs]


@pytest.fixture
def convert(run, tmp_path):
    """convert(SIGNAL, SOURCE, TARGET) takes rows of R'G'B' through 16 bits, to `bits`."""
    def through_element(signal, source, target, *properties, fields="", bits=16):
        pixels = np.concatenate([signal, np.ones_like(signal[..., :1])], -1)
        np.round(pixels * 65535).astype("<u2").tofile(tmp_path / "in")
        height, width = signal.shape[:2]
        caps = f"video/x-raw,width={width},height={height},framerate=0/1"
        run("gst-launch-1.0", "filesrc", "location=in", f"blocksize={width * height * 8}", "!",
            f"{caps},format=RGBA64_LE,colorimetry=(string)1:1:{KINDS[source][2]}{fields}", "!",
            "clconvertscale", *properties, "!",
            f"{caps},format={'RGBA' if bits == 8 else 'RGBA64_LE'},"
            f"colorimetry=(string)1:1:{KINDS[target][2]}", "!", "filesink", "location=out")
        result = np.fromfile(tmp_path / "out", f"<u{bits // 8}").reshape(pixels.shape)
        return result[..., :3] / (2 ** bits - 1)
    return through_element


def seeded_colors():
    """A ramp of greys, the corners of the cube, and random colours."""
    signal = np.random.default_rng(7).random((HEIGHT, WIDTH, 3))
    signal[:4] = np.linspace(0, 1, 4 * WIDTH).reshape(4, WIDTH, 1)
    signal[4, :8] = list(itertools.product((0, 1), repeat=3))
    return np.round(signal * 65535) / 65535


def expect_near(result, exact):
    errors = 255 * np.abs(result - exact)
    assert errors.max() < 1.5 and errors.mean() < 0.05


@pytest.mark.parametrize("source, target", directions([
    *itertools.permutations(["ordinary", "wide", "linear", "pq", "hlg"], 2),
    ("p3", "srgb"), ("srgb", "p3")]))
def test_every_direction_agrees_with_the_reference(source, target, convert):
    signal = seeded_colors()
    result = convert(signal, source, target)
    expect_near(result, light_reference.convert(signal, KINDS[source][:2], KINDS[target][:2]))

    greys = 65535 * result[:4].reshape(-1, 3)
    assert np.ptp(greys, axis=1).max() <= 2.5
    assert np.diff(greys, axis=0).min() >= -1.5


@pytest.mark.parametrize("fields, properties, peak", [
    ("", [], 1000),
    (f",{LEVEL.format(4000)},{MASTERING.format(20000000)}", [], 4000),
    (f",{LEVEL.format(0)},{MASTERING.format(20000000)}", [], 2000),
    (f",{LEVEL.format(65535)},{MASTERING.format(1000)}", [], 1000),
    (f",{LEVEL.format(4000)}", ["peak=10000"], 10000),
    ("", ["peak=220"], 220),
])
def test_the_peak_is_the_first_plausible_figure(fields, properties, peak, convert):
    signal = seeded_colors()
    expect_near(convert(signal, "pq", "ordinary", *properties, fields=fields),
                light_reference.convert(signal, KINDS["pq"][:2], KINDS["ordinary"][:2], peak))


@pytest.mark.parametrize("source, target", directions([
    ("pq", "ordinary"), ("hlg", "srgb"), ("wide", "ordinary")]))
def test_bytes_are_within_two_levels(source, target, convert):
    signal = np.round(np.random.default_rng(8).random((300, 400, 3)) ** 2 * 65535) / 65535
    signal[:HEIGHT, :WIDTH] = seeded_colors()
    result = 255 * convert(signal, source, target, bits=8)
    errors = np.abs(
        result - 255 * light_reference.convert(signal, KINDS[source][:2], KINDS[target][:2]))
    assert errors.max() <= 2 and errors.mean() < 0.3

    greys = np.round(result[:4, :WIDTH].reshape(-1, 3))
    assert np.ptp(greys, axis=1).max() == 0 and np.diff(greys, axis=0).min() >= 0


def test_none_leaves_the_samples(convert):
    signal = seeded_colors()
    assert np.array_equal(convert(signal, "pq", "ordinary", "tone-mapping=none"), signal)


@pytest.mark.thorough
@pytest.mark.parametrize("hdr", ["pq", "hlg"])
def test_greys_come_back_from_hdr(hdr, convert):
    greys = np.linspace(0, 1, 256).repeat(3).reshape(1, 256, 3)
    ten_bits = np.round(convert(greys, "ordinary", hdr) * 876) / 876
    assert 255 * np.abs(convert(ten_bits, hdr, "ordinary", "tone-mapping=clip") - greys).max() <= 2


@pytest.mark.thorough
@pytest.mark.parametrize("source, target", [
    ("ordinary", "wide"), ("wide", "ordinary"), ("ordinary", "linear"), ("ordinary", "pq"),
    ("pq", "ordinary"), ("srgb", "p3")])
def test_without_tone_mapping_zscale_agrees(source, target, convert, need):
    """zscale takes HLG's gamma for each channel apart, so HLG is not among these."""
    need(ffmpeg_filters="zscale")
    inside = 0.1 + 0.8 * seeded_colors()
    signal = light_reference.convert(inside, KINDS["ordinary"][:2], KINDS[source][:2])
    graph = "zscale={}:{}:npl=203:agamma=0".format(
        KINDS[source][3].replace("t=", "tin=").replace("p=", "pin="), KINDS[target][3])
    raw = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le"]
    planes = subprocess.run(
        ["ffmpeg", "-v", "error", *raw, "-s", f"{WIDTH}x{HEIGHT}", "-i", "-", "-vf", graph, *raw,
         "-"], input=signal[..., [1, 2, 0]].transpose(2, 0, 1).astype("<f4").tobytes(),
        stdout=subprocess.PIPE, check=True).stdout
    theirs = np.frombuffer(planes, "<f4").reshape(3, HEIGHT, WIDTH).transpose(1, 2, 0)
    result = convert(signal, source, target, "tone-mapping=clip")
    assert 255 * np.abs(result - theirs[..., [2, 0, 1]]).max() <= 1


def decode(path, matrix, size):
    """The first frame as R'G'B' signals, as it is stored."""
    planes = subprocess.run(
        ["ffmpeg", "-v", "error", "-noautorotate", "-i", path, "-frames:v", "1", "-vf",
         f"zscale=min={matrix}:rin=limited:f=bicubic,format=gbrpf32le", "-f", "rawvideo", "-"],
        stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(planes, "<f4").reshape(3, *size)[[2, 0, 1]].transpose(1, 2, 0)


def probe(path, entries):
    return subprocess.check_output(["ffprobe", "-v", "error", "-read_intervals", "%+#1",
                                    "-show_entries", entries, "-of", "flat", path], text=True)


@pytest.fixture
def film(need, run, tmp_path):
    """A smooth PQ picture with its metadata, in a file."""
    need(programs="ffmpeg", elements="avdec_h265 x264enc")
    run("ffmpeg", "-v", "error", "-f", "lavfi", "-i",
        "gradients=s=160x96:c0=0x20403a:c1=0xc0a890:x0=0:y0=0:x1=159:y1=95", "-frames:v", "2",
        # Newer FFmpegs take the tags from the frames, and ignore options such as -color_trc.
        "-vf", "scale=out_color_matrix=bt2020,format=yuv420p10le,setparams=color_primaries=bt2020"
        ":color_trc=smpte2084:colorspace=bt2020nc", "-c:v", "libx265",
        "-x265-params", "log-level=error:max-cll=2000,300:master-display="
        "G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(40000000,50)", "film.mkv")
    return tmp_path / "film.mkv"


def check_for_the_web(path, curve, peak, size, turns, launch, tmp_path):
    from PIL import Image

    launch(f"filesrc location={path} ! decodebin ! clconvertscale ! pngenc snapshot=true ! "
           "filesink location=out.png")
    result = launch(
        f"-v filesrc location={path} ! decodebin ! identity eos-after=3 ! clconvertscale ! "
        "video/x-raw,format=I420 ! x264enc name=e pass=quant quantizer=4 speed-preset=ultrafast ! "
        "mp4mux ! filesink location=out.mp4")
    [caps] = [line for line in result.stdout.splitlines() if ":e.GstPad:sink: caps" in line]
    assert "colorimetry=(string)bt709" in caps and "mastering" not in caps and "light" not in caps
    assert "rotation" not in probe(tmp_path / "out.mp4", "stream_side_data")

    exact = np.rot90(light_reference.convert(
        decode(path, "2020_ncl", size), ("bt2020", curve), KINDS["ordinary"][:2], peak), turns)
    still = np.asarray(Image.open(tmp_path / "out.png").convert("RGB"))
    video = np.clip(decode(tmp_path / "out.mp4", "709", exact.shape[:2]), 0, 1)
    assert np.abs(still - 255 * exact).mean() < 0.6
    assert 255 * np.abs(video - exact).mean() < 1.5


def test_a_generated_film_goes_to_the_web(film, launch, need, tmp_path):
    need(ffmpeg_filters="zscale")
    check_for_the_web(film, "pq", 2000, (96, 160), 0, launch, tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("name, curve", [("hlg-chart.mp4", "hlg"), ("pq-roof.mp4", "pq")])
def test_real_films_go_to_the_web(name, curve, data, need, launch, tmp_path):
    need(ffmpeg_filters="zscale", elements="avdec_h265 x264enc")
    path = data / "hdr" / name
    rotation = probe(path, "stream_side_data=rotation").rpartition("rotation=")[2].strip()
    check_for_the_web(path, curve, 1000, (1080, 1920), int(rotation or 0) // 90, launch, tmp_path)


@pytest.mark.thorough
def test_a_deep_encoder_still_gets_hdr(film, launch, monkeypatch, need, tmp_path):
    need(elements="x265enc")
    # GStreamer 1.22's x265enc leaves part of an HDR header unwritten. Filling new memory keeps a
    # stray start code out of that part.
    monkeypatch.setenv("MALLOC_PERTURB_", "1")
    launch(f"filesrc location={film} ! decodebin ! clconvertscale ! video/x-raw,height=64 ! "
           "x265enc speed-preset=ultrafast ! h265parse ! matroskamux ! filesink location=out.mkv")
    found = probe(tmp_path / "out.mkv", "frame=color_transfer,pix_fmt:side_data")
    for text in "smpte2084", "yuv420p10le", "max_content=2000", "max_luminance=\"40000000/10000":
        assert text in found
