# SPDX-License-Identifier: LGPL-2.1-or-later
"""The statistics elements and their examples, on real pictures and against NumPy."""
import json
import re
import shlex
import shutil

import numpy as np
import pytest

BT601 = [0.299, 0.587, 0.114, 0]
BT709 = [0.2126, 0.7152, 0.0722, 0]
LOSSLESS = """ffmpeg-gray ffmpeg-709-limited ffmpeg-mixer-clipped opencv opencv-red-blue-swapped
    magick-average magick-luma magick-luminance magick-linear-light magick-lightness
    magick-brightness pillow-subtitled""".split()
OTHERS = "pillow-jpeg h264 magick-tone-curve magick-mirrored tinted-monochrome".split()
FIELD = re.compile(r'([\w-]+)=\((\w+)\)("(?:\\.|[^"])*"|<[^>]*>|[^,;]*)')


def final_message(launched, name):
    """The fields of the last message that `gst-launch-1.0 -m` printed."""
    line = [line for line in launched.stdout.splitlines() if f"(element): {name}," in line][-1]
    fields = {}
    for field, kind, text in FIELD.findall(line):
        if text.startswith("<"):
            fields[field] = np.array(text.strip("<>").split(","), float)
        else:
            fields[field] = float(text) if kind in ("double", "guint64", "int") else text
    assert fields["final"] == "true"
    return fields


def weights(result):
    return np.array([result[field] for field in ("i", "j", "k", "offset")])


def decoded(path):
    location = f"location={shlex.quote(str(path))}"
    if path.suffix == ".mp4":
        return f"filesrc {location} ! decodebin ! videoconvert"
    kind = "jpeg" if path.suffix == ".jpg" else "png"
    return f"multifilesrc {location} caps=image/{kind},framerate=1/1 ! {kind}dec ! videoconvert"


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


@pytest.fixture
def case(data, name):
    folder = data / "desaturation"
    expected = json.loads((folder / "expected.json").read_text())[name]
    return {**expected, "color": folder / expected["color"], "gray": folder / expected["gray"]}


@pytest.fixture(params=["fit-gamma=true", thorough("fit-gamma=false")])
def result(request, case, launch, need):
    if case["gray"].suffix == ".mp4":
        need(elements="avdec_h264")
    return final_message(launch(
        f"-m clpair name=p ! cldesatestimator {request.param} ! fakesink "
        f"{decoded(case['color'])} ! p.sink {decoded(case['gray'])} ! p.companion"),
        "cldesatestimator")


@pytest.mark.parametrize("name", LOSSLESS + OTHERS)
def test_real_grey_copies(name, case, result, launch, tmp_path):
    assert result["frames"] == 4
    assert (result["gamma"], result["shift-x"], result["shift-y"]) == (1, 0, 0)
    for field in {"verdict", "formula", "linearize"} & case.keys():
        assert result[field] == case[field]
    if "weights" in case:
        expected = [*case["weights"], case["offset"]]
        assert weights(result) == pytest.approx(expected, abs=case["tolerance"])
    if name in LOSSLESS:
        check_result_reproduces_the_grey_copy(name, case, result, launch, tmp_path)


def check_result_reproduces_the_grey_copy(name, case, result, launch, tmp_path):
    fields = ["i", "j", "k"] if result["verdict"] == "determined" else ["formula"]
    look = " ".join(f"{field}={result[field]}" for field in fields + ["offset", "linearize"])
    launch(f"{decoded(case['color'])} ! cldesaturate {look} ! filesink location=ours "
           f"{decoded(case['gray'])} ! video/x-raw,format=GRAY8 ! filesink location=theirs")
    ours, theirs = (np.fromfile(tmp_path / file, "u1").astype(float) for file in ("ours", "theirs"))
    errors = np.sort((ours - theirs) ** 2)
    if name == "pillow-subtitled":
        errors = errors[:int(len(errors) * 0.9)]
    assert np.sqrt(errors.mean()) < 1


def check_covariance(launch, path, samples, caps, digits):
    height, width, channels = samples.shape
    samples.tofile(path)
    result = final_message(launch(
        f"-m filesrc location={path.name} blocksize={samples.nbytes} ! {caps},width={width},"
        f"height={height},framerate=0/1 ! clcovariance ! fakesink"), "clcovariance")
    path.unlink()

    expected = np.atleast_2d(np.cov(samples.reshape(-1, channels), rowvar=False))
    tolerance = digits * expected.max()
    vectors = result["eigenvectors"].reshape(channels, channels)
    assert result["count"] == width * height
    assert result["covariance"] == pytest.approx(expected.ravel(), rel=0, abs=tolerance)
    assert np.all(np.diff(result["eigenvalues"]) <= 0)
    assert vectors.T * result["eigenvalues"] @ vectors == pytest.approx(
        expected, rel=0, abs=channels * tolerance)


@pytest.mark.parametrize("channels", [
    count if count in (1, 3, 4, 5, 8, 15, 64) else thorough(count) for count in range(1, 65)])
def test_covariance_of_every_channel_count(channels, launch, tmp_path):
    random = np.random.default_rng(channels)
    shape = (1, 2) if channels % 5 == 0 else random.integers(2, 200, 2)
    mixed = random.normal(size=(*shape, channels)) @ random.normal(size=(channels, channels))
    check_covariance(launch, tmp_path / "frame", (mixed + 1e4).astype("f4"),
                     f"video/x-array,type=F32,channels={channels}", 1e-6)


@pytest.mark.thorough
@pytest.mark.parametrize("caps, dtype, channels, digits", [
    ("video/x-raw,format=RGB", "u1", 3, 1e-9),
    ("video/x-raw,format=GRAY16_LE", "u2", 1, 1e-9),
    ("video/x-array,type=U32,channels=3", "u4", 3, 1e-9),
    ("video/x-array,type=F32,channels=5", "f4", 5, 1e-6),
    ("application/x-pointcloud,format=XYZ,layout=organized", "f4", 3, 1e-6),
])
def test_covariance_of_4k_frames(caps, dtype, channels, digits, launch, tmp_path):
    samples = np.random.default_rng(0).random((2160, 3840, channels), "f4")
    samples = samples + np.float32(2900) if dtype == "f4" else samples * 0.99 * np.iinfo(dtype).max
    check_covariance(launch, tmp_path / "frame", samples.astype(dtype), caps, digits)


@pytest.fixture
def find_weights(run, example):
    return lambda *arguments, **options: run(example("find-weights"), *arguments, **options)


@pytest.fixture
def plasma(run, need):
    """plasma(SIZE) makes color.png, a fractal whose colours wander as a photo's do."""
    need(programs="convert")
    return lambda size: run("convert", "-seed", "5", "-size", size, "plasma:fractal", "-depth", "8",
                            "-strip", "color.png")


@pytest.mark.parametrize("size", ["16x16", "97x61", thorough("1283x721")])
@pytest.mark.parametrize("command, expected, linearize", [
    ("convert color.png -grayscale Rec601Luma gray.png", BT601, "none"),
    ("convert color.png -grayscale Rec709Luminance gray.png", BT709, "color"),
    ("convert color.png -grayscale Rec709Luma -define png:bit-depth=16 gray.png", BT709, "none"),
    ("ffmpeg -i color.png -vf colorchannelmixer=.6:.9:-.5:0:.6:.9:-.5:0:.6:.9:-.5 gray.png",
     [0.6, 0.9, -0.5, 0], "none"),
], ids=["luma", "luminance", "16-bit", "mixer"])
def test_other_tools_and_sizes(size, command, expected, linearize, plasma, find_weights, run, need):
    need(programs=command.split()[0])
    plasma(size)
    run(*command.split())
    result = json.loads(find_weights("--json", "color.png", "gray.png").stdout)
    assert (result["verdict"], result["linearize"]) == ("determined", linearize)
    assert weights(result) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("scaler", ["Lanczos", "Triangle", "Catrom", "Mitchell"])
def test_known_scalers_leave_only_rounding(scaler, find_weights, run, need):
    need(programs="convert")
    run(*"convert -seed 1 -size 90x70 xc: +noise Random +level 25% -depth 8 color.png".split())
    run(*f"convert color.png -grayscale Rec601Luma -filter {scaler} -resize 70% gray.png".split())
    result = json.loads(find_weights("--json", "color.png", "gray.png").stdout)
    assert result["verdict"] == "determined" and result["rms"] < 0.2 / 255
    assert weights(result) == pytest.approx(BT601, abs=0.005)


def test_printed_line_reproduces_the_look(plasma, find_weights, run, launch, tmp_path):
    plasma("320x200")
    odd_name = "grey ! 'copy\" #1 %d é.jpg"
    run("convert", "color.png", "-grayscale", "Rec709Luma", "-quality", "95", "gray.jpg")
    shutil.copy(tmp_path / "gray.jpg", tmp_path / odd_name)
    summary, line = find_weights("color.png", odd_name).stdout.splitlines()
    assert "BT.709" in summary

    launch(f"filesrc location=color.png ! pngdec ! {line} ! pngenc ! filesink location=again.png")
    result = json.loads(find_weights("--json", "color.png", "again.png").stdout)
    assert weights(result) == pytest.approx(BT709, abs=0.003)


@pytest.fixture
def edited(data, run, need, find_weights):
    """edited(PHOTO, EDITS) is the result for BT.601 of a photo after ImageMagick's edits."""
    need(programs="convert")

    def find(photo, edits):
        color = data / "desaturation" / "color" / f"{photo}.png"
        run("convert", color, "-grayscale", "Rec601Luma", *edits.split(), "-depth", "8", "gray.png")
        return json.loads(find_weights("--json", color, "gray.png").stdout)
    return find


# The third photo, a rocket against the sky, has the weakest colours.
PHOTOS = [thorough(0), thorough(1), 2, thorough(3)]


@pytest.mark.parametrize("photo", PHOTOS)
@pytest.mark.parametrize("edits, gamma, shift", [
    ("-gamma 0.8", 0.8, (0, 0)), ("-gamma 1.1", 1.1, (0, 0)), ("-gamma 1.6", 1.6, (0, 0)),
    ("-roll +3+2", 1, (3, 2)), ("-chop 1x0", 1, (-1, 0)), ("-scale 50%", 1, (0, 0)),
    ("-resize 50%", 1, (0, 0)), ("-resize 33%", 1, (0, 0)), ("-resize 200%", 1, (0, 0))])
def test_edits_that_are_seen_through(photo, edits, gamma, shift, edited):
    result = edited(photo, edits)
    assert (result["verdict"], result["formula"]) == ("determined", "bt601")
    assert weights(result) == pytest.approx(BT601, abs=0.01)
    assert result["gamma"] == pytest.approx(gamma, abs=0.03 if gamma != 1 else 0)
    assert (result["shift-x"], result["shift-y"]) == shift


@pytest.mark.parametrize("photo", PHOTOS)
@pytest.mark.parametrize("edits, cause", [
    ("-sigmoidal-contrast 2x50%", "tone-curve"),
    ("( -size 320x240 radial-gradient:white-gray90 ) -compose multiply -composite", "uneven")])
def test_edits_that_could_pass_for_other_weights(photo, edits, cause, edited):
    result = edited(photo, edits)
    shares = weights(result)[:3] / weights(result)[:3].sum()
    assert result["cause"] == cause or (
        result["verdict"] == "determined" and shares == pytest.approx(BT601[:3], abs=0.02))


@pytest.mark.parametrize("edits, ending", [
    ("-grayscale Rec601Luma -gamma 1.6 +level 6.275%,92.157%", "limited-range=true"),
    ("-colorspace Lab -channel R -separate", "formula=cie-lightness")])
def test_printed_line_reproduces_a_curve(edits, ending, plasma, find_weights, run, launch,
                                         tmp_path):
    plasma("320x200")
    run("convert", "color.png", *edits.split(), "-depth", "8", "-write", "gray:theirs", "gray.png")
    line = find_weights("color.png", "gray.png").stdout.splitlines()[1]
    assert line.endswith(ending)
    launch(f"filesrc location=color.png ! pngdec ! {line} ! filesink location=ours")
    ours, theirs = (np.fromfile(tmp_path / file, "u1").astype(int) for file in ("ours", "theirs"))
    assert np.abs(ours - theirs).max() <= 1


@pytest.mark.parametrize("tag, note", [("", "so BT.709 was assumed"), ("-colorspace bt709", None)])
def test_summary_names_a_guessed_matrix(tag, note, plasma, find_weights, run, need):
    need(programs="ffmpeg", elements="avdec_h264")
    plasma("320x180")
    run(*f"ffmpeg -i color.png -s hd720 -pix_fmt yuv420p -preset ultrafast {tag} color.mp4".split())
    run(*"ffmpeg -i color.mp4 -vf format=rgb24,format=gray gray.png".split())
    summary = find_weights("color.mp4", "gray.png").stdout
    assert note in summary if note else "assumed" not in summary


def test_y_plane_of_a_colour_picture(plasma, find_weights, run):
    plasma("320x200")
    run("convert", "color.png", "-quality", "95", "-sampling-factor", "2x2", "color.jpg")
    result = json.loads(find_weights("--json", "color.png", "color.jpg").stdout)
    assert result["formula"] == "bt601"
    assert "in colour, and its Y plane" in result["summary"]


@pytest.mark.parametrize("kind", ["PNG48", thorough("PNG64")])
def test_colour_png_of_16_bits(kind, plasma, find_weights, run):
    plasma("97x61")
    run("convert", "color.png", f"{kind}:deep.png")
    run("convert", "color.png", "-grayscale", "Rec601Luma", "gray.png")
    result = json.loads(find_weights("--json", "deep.png", "gray.png").stdout)
    assert result["verdict"] == "determined"
    assert weights(result) == pytest.approx(BT601, abs=0.01)


@pytest.mark.thorough
def test_the_manuals_way_to_read_a_48_bit_png(run, launch, need):
    need(programs="convert")
    run("convert", "-size", "4x2", "xc:rgb(10%,50%,90%)", "PNG48:deep.png")
    run("convert", "deep.png", "PNG64:color.png")
    result = final_message(launch("-m filesrc location=color.png ! decodebin ! videoconvert ! "
                                  "clcovariance ! fakesink"), "clcovariance")
    assert list(result["mean"]) == [6554, 32768, 58982]


def test_videos_with_sound(find_weights, run, need):
    need(programs="ffmpeg", elements="avdec_h264")
    run(*"ffmpeg -f lavfi -i mandelbrot=size=320x240 -f lavfi -i sine -t 2 -pix_fmt yuv420p "
        "-colorspace smpte170m color.mkv".split())
    run(*"ffmpeg -i color.mkv -vf hue=s=0 gray.mp4".split())
    result = json.loads(find_weights("--json", "--interval=5", "color.mkv", "gray.mp4").stdout)
    assert (result["formula"], result["frames"]) == ("bt601", 10)


@pytest.mark.parametrize("gray, complaint", [
    ("missing.png", "missing.png"), ("text.png", "text.png"), ("empty.png", "empty.png"),
    ("sound.wav", "sound.wav"), ("small.png", "64x48, but its grey copy is 32x48")])
def test_find_weights_names_what_is_wrong(gray, complaint, plasma, find_weights, run, launch,
                                          tmp_path):
    plasma("64x48")
    run("convert", "color.png", "-resize", "50%x100%", "small.png")
    launch("audiotestsrc num-buffers=9 ! wavenc ! filesink location=sound.wav")
    (tmp_path / "text.png").write_text("This is not a picture.\n" * 9)
    (tmp_path / "empty.png").touch()
    assert complaint in find_weights("color.png", gray, fails=True, timeout=60).stderr
