# SPDX-License-Identifier: LGPL-2.1-or-later
"""Our filters between real decoders and encoders, with no caps filter to help them."""
import struct
import subprocess

import numpy as np
import pytest
from pipelines import play

Image = pytest.importorskip("PIL.Image")

# No flip or turn leaves these bars as they are.
BARS = np.array([[(0, 0, 0), (200, 40, 60), (40, 190, 70), (50, 60, 210)],
                 [(255, 255, 255), (16, 16, 16), (220, 200, 30), (128, 128, 128)]], "u1")
H264 = "-c:v libx264 -qp 1 -bf 0"


def tagged(matrix, name, pixels="yuv420p", levels="tv", more=""):
    return (f"-vf scale=out_color_matrix={matrix}:out_range={levels},format={pixels}{more} "
            f"-colorspace {name} -color_primaries {name} -color_trc {name} -color_range {levels}")


# FFmpeg's options for each clip, and its width over its height.
CLIPS = {
    "bt601.mp4": (f"{tagged('bt601', 'smpte170m')} {H264}", 2),
    "bt709.mp4": (f"{tagged('bt709', 'bt709')} {H264}", 2),
    "full-range.mkv": (f"{tagged('bt709', 'bt709', levels='pc')} {H264}", 2),
    "only-a-range.mkv": (f"-vf scale=out_range=pc,format=yuv420p -color_range pc {H264}", 2),
    "untagged.mp4": (f"-pix_fmt yuv420p {H264}", 2),
    "10-bit.mkv": (f"{tagged('bt709', 'bt709', 'yuv420p10le')} {H264}", 2),
    "anamorphic.mp4": (f"{tagged('bt709', 'bt709', more=',setsar=3/2')} {H264}", 3),
    "turned.mp4": (f"{tagged('bt709', 'bt709', more=',transpose=cclock')} {H264}", 2),
    "odd.webm": ("-vf scale=127:63 -pix_fmt yuv420p -c:v libvpx-vp9 -lossless 1", 127 / 63),
    "still.png": ("-frames:v 1", 2),
    "still.jpg": ("-frames:v 1 -pix_fmt yuvj420p -q:v 1", 2),
}
ENCODERS = {
    "png": "pngenc snapshot=true",
    "jpg": "jpegenc snapshot=true",
    "mkv": "x264enc speed-preset=ultrafast threads=1 pass=quant quantizer=4 ! matroskamux",
    "webm": "vp9enc deadline=1 cpu-used=8 threads=1 max-quantizer=4 ! webmmux",
}
EFFECT = 'clprogram source="float4 effect (Frame f, int2 at) { return pixel_at (f.input, at); }"'
# The filters that take only RGB get it from another clconvertscale.
FILTERS = ["clconvolve sigma=1", EFFECT, "clcumsum mode=mean", "clconvertscale ! clcovariance",
           "clconvertscale ! cldesaturate"]


def turn_right(path):
    """Writes the matrix that a phone gives a film which it has recorded upright."""
    film = bytearray(path.read_bytes())
    start = film.index(b"tkhd") + 44
    film[start:start + 36] = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(film)


def ffmpeg(folder, arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments.split()], cwd=folder,
                   check=True)


@pytest.fixture(scope="module")
def clips(need, tmp_path_factory):
    need(programs="ffmpeg", elements="avdec_h264 x264enc vp9enc jpegenc pngenc")
    folder = tmp_path_factory.mktemp("clips")
    Image.fromarray(BARS.repeat(32, 0).repeat(32, 1)).save(folder / "bars.png")
    ffmpeg(folder, "-loop 1 -t 0.08 -i bars.png " + " ".join(
        f"-sws_flags accurate_rnd+full_chroma_int {options} {name}"
        for name, (options, _) in CLIPS.items()))
    turn_right(folder / "turned.mp4")
    return folder


def find_fault(path, bars=BARS, aspect=2):
    image = Image.open(path)
    # Pillow would clip 16-bit grey instead of scaling it.
    picture = (np.asarray(image)[..., None] / 257 if image.mode.startswith("I")
               else np.asarray(image.convert("RGB"), "f8"))
    height, width, _ = picture.shape
    if abs(width / height / aspect - 1) > 0.02:
        return f"{width}x{height}"
    # The mean of each bar's middle, since JPEG rings near edges.
    centres = np.array([[picture[y * height // 8:(y + 2) * height // 8,
                                 x * width // 16:(x + 2) * width // 16].mean((0, 1))
                         for x in (1, 5, 9, 13)] for y in (1, 5)])
    return centres.astype(int).tolist() if np.abs(centres - bars).max() > 4 else None


def transcode(clip, between, encoder, output):
    return play(f"filesrc location={clip} ! decodebin ! {between} ! {encoder} ! "
                f"filesink location={output}")


def find_faults(clips, folder, cases):
    """Each case is a clip, a filter and a kind of file. Gives the fault of each that fails."""
    faults, films = {}, []
    for number, case in enumerate(cases):
        clip, before, kind = case
        faults[case] = transcode(clips / clip, f"{before} ! clconvertscale", ENCODERS[kind],
                                 folder / f"{number}.{kind}")
        if not faults[case] and kind in ("mkv", "webm"):
            films.append(f"{number}.{kind}")
    # FFmpeg follows a film's tags, as players do.
    if films:
        ffmpeg(folder, " ".join(f"-threads 1 -i {film}" for film in films) + "".join(
            f" -map {index} -frames:v 1 -vf scale=iw*sar:ih:flags=accurate_rnd+full_chroma_int "
            f"-pix_fmt rgb24 -threads 1 {film}.png" for index, film in enumerate(films)))
    for number, case in enumerate(cases):
        clip, before, kind = case
        name = f"{number}.{kind}" + ".png" * (f"{number}.{kind}" in films)
        grey = (BARS @ [0.2126, 0.7152, 0.0722])[..., None]
        faults[case] = faults[case] or find_fault(
            folder / name, grey if "cldesaturate" in before else BARS, CLIPS[clip][1])
    return {case: fault for case, fault in faults.items() if fault}


def test_bars_keep_their_colours_and_shape(clips, tmp_path):
    assert not find_faults(clips, tmp_path, [
        (clip, "identity", kind) for clip, kind in [
            ("bt709.mp4", "png"), ("bt709.mp4", "jpg"), ("only-a-range.mkv", "png"),
            ("anamorphic.mp4", "jpg"), ("turned.mp4", "mkv"), ("odd.webm", "mkv"),
            ("still.jpg", "webm")]])


@pytest.mark.thorough
@pytest.mark.parametrize("before", ["identity", *FILTERS], ids=lambda line: line.split(" s")[0])
def test_bars_survive_every_clip_filter_and_encoder(before, clips, tmp_path):
    assert not find_faults(
        clips, tmp_path, [(clip, before, kind) for clip in CLIPS for kind in ENCODERS])


@pytest.mark.parametrize("kind", ["png", "jpg"])
def test_an_effect_gives_a_still_its_colours(kind, clips, tmp_path):
    assert not transcode(clips / "bt709.mp4", "clprogram", ENCODERS[kind], tmp_path / "out")
    assert not find_fault(tmp_path / "out")


def test_a_still_of_a_given_size_gets_borders(clips, tmp_path):
    assert not transcode(clips / "bt709.mp4", "clconvertscale ! video/x-raw,width=64,height=64",
                         ENCODERS["png"], tmp_path / "out.png")
    picture = Image.open(tmp_path / "out.png").convert("RGB")
    assert not np.asarray(picture)[48:].any()
    picture.crop((0, 16, 64, 48)).save(tmp_path / "inside.png")
    assert not find_fault(tmp_path / "inside.png")


@pytest.mark.parametrize("before", [
    "videoflip video-direction=auto ! queue", "videoflip video-direction=90r",
    "clconvertscale video-direction=90r", "clconvertscale", "videoflip"])
def test_a_film_is_turned_once(before, clips, tmp_path):
    assert not transcode(clips / "turned.mp4", f"{before} ! clconvertscale", ENCODERS["png"],
                         tmp_path / "out.png")
    assert not find_fault(tmp_path / "out.png")


@pytest.mark.parametrize("source", [
    "multifilesrc location=%d.jpg caps=image/jpeg,framerate=1/1 ! jpegparse ! jpegdec",
    " ".join(f"filesrc location={number}.jpg ! jpegparse ! jpegdec ! c." for number in range(4))
    + " concat name=c"], ids=["series", "concat"])
def test_only_the_tagged_pictures_turn(source, clips, need, tmp_path, monkeypatch):
    need(elements="jpegparse")
    monkeypatch.chdir(tmp_path)
    bars, exif = Image.open(clips / "bars.png"), Image.Exif()
    exif[0x0112] = 6
    for number in 0, 1:
        bars.rotate(90, expand=True).save(f"{number}.jpg", quality=98, exif=exif)
        bars.save(f"{number + 2}.jpg", quality=98)
    assert not play(f"{source} ! clconvertscale ! pngenc ! multifilesink location=%d.png")
    assert [find_fault(f"{number}.png") for number in range(4)] == [None] * 4


@pytest.mark.parametrize("name, colour", [("bt709.mp4", (200, 40, 60)),
                                          ("full-range.mp4", (16, 16, 16))])
def test_recorded_clips_keep_their_colours(name, colour, data, need, tmp_path):
    need(elements="avdec_h264")
    assert not transcode(data / "faults" / name, "clconvertscale", ENCODERS["png"],
                         tmp_path / "out")
    pixels = np.asarray(Image.open(tmp_path / "out").convert("RGB"), "f8").reshape(-1, 3)
    assert (np.abs(pixels - colour).max(1) <= 2).mean() > 0.1


@pytest.mark.parametrize("colorimetry", ["", ",colorimetry=2:0:0:0"])
def test_depth_is_scaled_without_new_depths(colorimetry, tmp_path):
    np.repeat(np.array([1000, 3000], "<u2"), 13)[None].repeat(20, 0).tofile(tmp_path / "depth")
    assert not play(
        f"filesrc location={tmp_path}/depth ! video/x-raw,format=GRAY16_LE,width=26,height=20,"
        f"framerate=1/1{colorimetry} ! clconvertscale ! video/x-raw,width=39 ! queue ! "
        "cldepthtocloud fx=30 fy=30 cx=19 cy=15 ! application/x-pointcloud,format=XYZ ! "
        f"filesink location={tmp_path}/cloud")
    assert set(np.fromfile(tmp_path / "cloud", "f4")[2::3].round(4)) == {1, 3}
