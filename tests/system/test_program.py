# SPDX-License-Identifier: LGPL-2.1-or-later
"""clprogram beside FFmpeg, between a decoder and an encoder, and with the example effects."""
import numpy as np
import pytest

from test_convolve import gst, play  # noqa: F401

WIDTH, HEIGHT, FRAMES = 72, 46, 3
KERNELS = """
__kernel void swirl(__write_only image2d_t dst, unsigned int index, __read_only image2d_t src)
{
    const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT |
                             CLK_FILTER_LINEAR;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 place = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(dst));
    place += 0.1f * sin(7 * place.yx + index);
    write_imagef(dst, at, read_imagef(src, smooth, place));
}

__kernel void wipe(__write_only image2d_t dst, unsigned int index, __read_only image2d_t first,
                   __read_only image2d_t second)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float share = (at.x + index) / (float)get_global_size(0);
    write_imagef(dst, at, mix(read_imagef(first, at), read_imagef(second, at), share));
}
"""


@pytest.mark.parametrize("kernel", ["swirl", "wipe"])
@pytest.mark.parametrize("ours, theirs, depth", [("rgba", "rgba", 4), ("i420", "yuv420p", 1.5)])
def test_ffmpegs_kernels_give_ffmpegs_bytes(kernel, ours, theirs, depth, need, run, launch,
                                            tmp_path):
    need(ffmpeg_filters="program_opencl")
    (tmp_path / "kernels.cl").write_text(KERNELS)
    inputs = ["a", "b"] if kernel == "wipe" else ["a"]
    for seed, name in enumerate(inputs):
        size = int(WIDTH * HEIGHT * depth) * FRAMES
        np.random.default_rng(seed).integers(0, 256, size, "u1").tofile(tmp_path / name)

    raw = f"-f rawvideo -pix_fmt {theirs} -s {WIDTH}x{HEIGHT}"
    graph = "".join(f"[{i}]hwupload[{name}];" for i, name in enumerate(inputs))
    graph += "".join(f"[{name}]" for name in inputs)
    graph += f"program_opencl=kernels.cl:{kernel}:inputs={len(inputs)},hwdownload,format={theirs}"
    run(*f"""ffmpeg -init_hw_device opencl=cl:0.0 -filter_hw_device cl
        {" ".join(f"{raw} -i {name}" for name in inputs)} -filter_complex {graph}
        -f rawvideo theirs""".split())

    parse = f"rawvideoparse format={ours} width={WIDTH} height={HEIGHT}"
    pair = f"filesrc location=b ! {parse} ! p.companion clpair name=p match=order"
    head = f"filesrc location=a ! {parse}" + (f" ! p.sink {pair}" if "b" in inputs else "")
    launch(f"{head} ! clprogram device=0 location=kernels.cl kernel={kernel} "
           f"use-companion={'b' in inputs} ! filesink location=ours")

    expected = (tmp_path / "theirs").read_bytes()
    assert len(expected) == (tmp_path / "a").stat().st_size
    assert (tmp_path / "ours").read_bytes() == expected != (tmp_path / "a").read_bytes()


@pytest.mark.parametrize("program", ["location={root}/examples/effects/pixelate.cl",
                                     "location={folder}/kernels.cl kernel=swirl"])
def test_one_upload_and_one_download_a_frame(program, gst, root, run, tmp_path,  # noqa: F811
                                             monkeypatch):
    monkeypatch.setenv("GST_CLVISION_TRANSFER", "staged")
    (tmp_path / "kernels.cl").write_text(KERNELS)
    run(*"ffmpeg -f lavfi -i testsrc2=s=160x120 -frames:v 30 -pix_fmt yuv420p in.mp4".split())
    seen, stats = play(
        gst, f"filesrc location={tmp_path}/in.mp4 ! decodebin ! clconvolve name=a sigma=2 ! "
        f"clprogram name=b {program.format(root=root, folder=tmp_path)} ! "
        "clconvolve name=c sigma=1 amount=0.8 ! x264enc tune=zerolatency ! fakesink", ["c.src"])

    assert len(seen["c.src"]) == stats["uploads"] == stats["downloads"] == 30
    for count in "allocations", "builds":
        assert stats[count] == seen["c.src"][9]["stats"][count]


def test_error_names_the_users_file_and_line(launch, tmp_path):
    name = 'my "effect" é.cl'
    (tmp_path / "shared.h").write_bytes(b"\xef\xbb\xbf/* Caf\xe9 */\r\n\r\nfloat half;\r\n")
    for text, place in [("\n\nnot C;", f"{name}:3:"), ('#include "shared.h"', "shared.h:3:")]:
        (tmp_path / name).write_text(f"{text}\nfloat4 effect (Frame f, int2 at) {{ return 0; }}")
        line = f"videotestsrc num-buffers=1 ! clprogram 'location={name}' ! fakesink"
        errors = [row for row in launch(line, fails=True).stderr.splitlines() if "ERROR" in row]
        assert place in errors[0]


@pytest.mark.parametrize("effect, tolerance", [
    ("pixelate", 0), ("median", 0), ("bilateral", 0.501), ("depth_colors", 0.51),
    ("pillarbox", 1.1), ("grade", 0.501)])
def test_example_agrees_with_numpy(effect, tolerance, effects, tmp_path):
    outcome = getattr(effects, effect)(tmp_path)
    assert np.abs(outcome.after.astype("f8") - outcome.ideal).max() <= tolerance


def test_crossfade_agrees_with_numpy(launch, root, tmp_path):
    first, second = np.random.default_rng(0).integers(0, 256, (2, 6, 4, 8, 4), "u1")
    first.tofile(tmp_path / "a")
    second.tofile(tmp_path / "b")
    parse = "rawvideoparse format=rgba width=8 height=4 framerate=2/1"
    launch(f"filesrc location=a ! {parse} ! p.sink filesrc location=b ! {parse} ! p.companion "
           f"clpair name=p ! clprogram location={root}/examples/effects/crossfade.cl "
           "use-companion=true params=start=0.5,duration=1.5 ! filesink location=out")

    share = np.array([0, 0, 1 / 3, 2 / 3, 1, 1]).reshape(-1, 1, 1, 1)
    result = np.fromfile(tmp_path / "out", "u1").reshape(first.shape)
    assert np.abs(result - ((1 - share) * first + share * second)).max() <= 0.501


def test_crossfade_recipe(effects, tmp_path):
    """Through two codecs and subsampled chroma, so only the mean error is small."""
    outcome = effects.crossfade(tmp_path)
    assert np.abs(outcome.after - outcome.ideal).mean() < 3
    assert np.abs(outcome.before - outcome.ideal).mean() > 15


@pytest.mark.parametrize("recipe", ["logo", "green_screen", "deinterlace"])
def test_film_recipe(recipe, effects, tmp_path):
    """The pixels that had to change much come near the ideal, and so does the whole."""
    outcome = getattr(effects, recipe)(tmp_path)
    error, change = np.abs(outcome.after - outcome.ideal), np.abs(outcome.before - outcome.ideal)
    assert error.mean() < 4
    assert error[change > 50].mean() < 0.15 * change[change > 50].mean()


@pytest.fixture
def effects(recipes):
    return recipes("effects")
