# SPDX-License-Identifier: LGPL-2.1-or-later
"""From numpy.save to numpy.load."""
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.lib import format as npy

SAVE = "npyenc ! filesink location=out.npy"


def save(path, array, version=None):
    with open(path, "wb") as file:
        npy.write_array(file, array, version)


def random_array(shape, dtype):
    generator, dtype = np.random.default_rng(0), np.dtype(dtype)
    if dtype.kind == "f":
        return generator.normal(size=shape).astype(dtype)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    numbers = generator.integers(max(low, -2**24), min(high, 2**24), shape, endpoint=True)
    return numbers.astype(dtype)


@pytest.fixture
def through(launch, tmp_path):
    def save_run_and_load(array, elements="npydec", version=None):
        save(tmp_path / "in.npy", array, version)
        result = launch(f"filesrc location=in.npy ! {elements} ! {SAVE}")
        assert "WARNING" not in result.stdout + result.stderr
        return np.load(tmp_path / "out.npy")
    return save_run_and_load


@pytest.mark.parametrize("dtype, channels, result_type", [
    ("u1", 1, "u1"), ("u1", 3, "u1"), ("u1", 4, "u1"), ("u1", 2, "f4"), ("u1", 5, "f4"),
    ("<u2", 1, "u2"), (">u2", 1, "u2"), ("<u2", 3, "f4"), (">u2", 4, "u2"),
    ("<u4", 2, "u4"), (">u4", 64, "u4"),
    *((dtype, 2, "f4") for dtype in "? i1 <i2 >i4 <i8 >u8 >f2 <f4 >f4 <f8 >f8 g".split())])
def test_every_type_of_number(through, dtype, channels, result_type):
    array = random_array((2, 3, 301, channels), dtype)
    result = through(array, "npydec axes=nhwc")
    assert result.dtype == result_type
    assert np.array_equal(result, array.astype(result_type))


def test_every_half_float(through):
    array = np.arange(2**16, dtype="u2").view("f2").reshape(256, 256)
    assert np.array_equal(through(array)[0, ..., 0], array.astype("f4"), equal_nan=True)


@pytest.mark.parametrize("shape, axes, result_shape", [
    ((5, 3), "auto", (1, 5, 3, 1)), ((5, 7, 4), "auto", (1, 5, 7, 4)),
    ((2, 3, 65), "auto", (2, 3, 65, 1)), ((2, 3, 5, 4), "auto", (2, 3, 5, 4)),
    ((5, 7, 3), "nhw", (5, 7, 3, 1)), ((5, 7, 64), "hwc", (1, 5, 7, 64)),
    ((0, 7, 99), "auto", (0, 7, 99, 1)), ((2, 1, 3, 65), "auto", (2, 3, 65, 1))])
def test_axes(through, shape, axes, result_shape):
    array = random_array(shape, "f4")
    assert np.array_equal(through(array, f"npydec axes={axes}"), array.reshape(result_shape))


@pytest.mark.parametrize("rows, columns", [(1, 1), (4097, 3), (70_001, 64)])
def test_a_table_ends_in_nan(through, rows, columns):
    table = random_array((rows, columns), "u1")
    result = through(table, "npydec axes=nc")
    assert result.dtype == "f4" and not np.isnan(result[-1, 0, 0, 0])
    assert np.array_equal(result.reshape(-1, columns)[:rows], table)
    assert np.isnan(result.reshape(-1, columns)[rows:]).all()


@pytest.mark.parametrize("dtype, channels, version", [
    ("u1", 3, (1, 0)), ("<u2", 1, (2, 0)), (">u2", 1, (3, 0)), ("<f4", 2, (3, 0)),
    (">f4", 1, (2, 0)), (">u4", 1, (1, 0))])
def test_sums_means_and_variances(through, dtype, channels, version):
    stack = random_array((6, 5, 37, channels), dtype)
    if "f" in dtype:
        stack += 10_000
    is_video = dtype[-2:] in ("u1", "u2")

    for mode, function in ("sum", np.sum), ("mean", np.mean), ("variance", np.var), \
            ("stddev", np.std):
        result = through(stack, f"npydec ! clcumsum mode={mode}", version)
        expected = np.array([function(stack[:n + 1].astype("f8"), axis=0) for n in range(6)])
        if is_video and mode in ("sum", "mean"):
            assert np.array_equal(result, np.rint(expected))
        else:
            np.testing.assert_allclose(result, expected, rtol=2e-6)


def test_floats_can_be_asked_for(through):
    stack = random_array((3, 2, 5, 4), "u1")
    sums = through(stack, "npydec ! video/x-array ! clcumsum")
    assert sums.dtype == "f4" and np.array_equal(sums, np.cumsum(stack, axis=0))


def test_a_table_gives_numpy_cov(launch, tmp_path):
    generator = np.random.default_rng(0)
    table = generator.normal(size=(100_003, 12)) @ generator.normal(size=(12, 12)) + 50
    save(tmp_path / "in.npy", table)
    printed = launch("-m filesrc location=in.npy ! npydec axes=nc ! "
                     "clcovariance window=0 post-messages=false ! fakesink").stdout

    assert "count=(guint64)100003" in printed
    numbers = re.search(r"covariance=\(double\)< (.*?) >", printed)[1].split(", ")
    expected = np.cov(table, rowvar=False)
    np.testing.assert_allclose(np.array(numbers, float).reshape(12, 12), expected,
                               atol=1e-6 * expected.max())


def test_any_order_of_the_axes(launch, tmp_path):
    cases = [(axes, order, dtype) for axes in ("hw", "hwc", "chw", "nhw", "nhwc", "nchw")
             for order in "CF" for dtype in ("u1", ">f8", "<f4")]
    expected = []
    for number, (axes, order, dtype) in enumerate(cases):
        array = random_array([dict(n=2, h=5, w=7, c=3)[axis] for axis in axes], dtype)
        save(tmp_path / f"{number}.npy", np.asarray(array, order=order))
        letters = axes + "".join(axis for axis in "nc" if axis not in axes)
        full = array.reshape(array.shape + (1,) * (4 - len(axes)))
        expected.append(np.einsum(f"{letters}->nhwc", full).astype("f4"))
    launch(" ".join(f"filesrc location={number}.npy blocksize=50 ! npydec axes={axes} ! npyenc ! "
                    f"filesink location=out{number}.npy"
                    for number, (axes, *_) in enumerate(cases)))
    for number, case in enumerate(cases):
        assert np.array_equal(np.load(tmp_path / f"out{number}.npy"), expected[number]), case


@pytest.mark.parametrize("shape, axes", [((9,), "auto"), ((4097, 3), "nc"), ((70_001, 64), "nc")])
def test_a_column_and_tables_in_fortran_order(through, shape, axes):
    table = np.asfortranarray(random_array(shape, "<i2"))
    result = through(table, f"npydec axes={axes}").ravel()
    assert np.array_equal(result[:table.size], table.ravel())
    assert np.isnan(result[table.size:]).all()


@pytest.mark.parametrize("channels, elements, white", [
    (3, "npydec ! clconvertscale", 65535), (4, "npydec ! queue ! clconvertscale", 65535),
    (3, "decodebin ! videoconvert", 65535),
    pytest.param(3, "npydec ! clconvertscale max=255", 255, marks=pytest.mark.thorough)])
def test_16_bit_colour_is_a_picture(through, channels, elements, white):
    picture = random_array((6, 8, channels), "<u2") // (65535 // white)
    result = through(picture, f"{elements} ! video/x-raw,format=RGBA")[0]
    np.testing.assert_allclose(result[..., :channels], picture * (255 / white), atol=1)
    assert channels == 4 or (result[..., 3] == 255).all()


SHADES = np.arange(0, 240, 5).reshape(6, 8)
TO_GRAY = "video/x-raw,format=GRAY8"


@pytest.mark.parametrize("dtype", ["i8", "f4", "u4"])
def test_a_picture_that_would_be_white_is_refused(launch, tmp_path, dtype):
    save(tmp_path / "in.npy", SHADES.astype(dtype))
    assert "max=255" in launch(f"filesrc location=in.npy ! npydec ! queue ! clconvertscale ! "
                               f"{TO_GRAY} ! fakesink", fails=True).stderr


@pytest.mark.parametrize("array, scaler, expected", [
    (SHADES, f"max=255 ! {TO_GRAY}", SHADES), (SHADES, "", SHADES),
    (SHADES / 127.5, f"! {TO_GRAY}", np.minimum(2 * SHADES, 255)),
    (SHADES % 2 * 255, f"! {TO_GRAY}", SHADES % 2 * 255)], ids=["max", "array", "bright", "mask"])
def test_pictures_that_keep_their_shades_pass(through, array, scaler, expected):
    result = through(array, f"npydec ! clconvertscale {scaler}")
    np.testing.assert_allclose(result[0, ..., 0], expected, atol=1)


def test_16_bit_bands_keep_their_fourth(through):
    stack = random_array((3, 2, 5, 4), "<u2")
    assert np.array_equal(through(stack, "npydec ! clcumsum"), np.cumsum(stack, axis=0))


NOISE = random_array((2000, 12), "f8")
COVARIANCE = "clcovariance ! fakesink"
VARIANCE = "clcumsum mode=variance ! fakesink"


@pytest.mark.parametrize("array, elements, expected", [
    (NOISE, f"! queue ! {COVARIANCE}", "looks like a table.*axes=nc"),
    (np.zeros((70_000, 64), "u1"), f"axes=nc ! {COVARIANCE}", "window=0"),
    (NOISE * 0.01 + np.eye(12)[7] * 5_400_000, f"axes=nc ! {COVARIANCE}",
     "7 .*Subtract the offset"),
    (NOISE.reshape(5, -1, 2, 2) * 0.01 + 5_400_000, f"! {VARIANCE}", "Subtract the offset"),
    (NOISE.reshape(40, -1, 2, 2) * 0.01 + np.arange(150)[:, None, None] * 1e5, f"! {VARIANCE}",
     "Subtract the offset")], ids=["picture", "window", "table", "short-stack", "stack"])
def test_statistics_that_would_be_wrong_are_refused(launch, tmp_path, array, elements, expected):
    save(tmp_path / "in.npy", array)
    assert re.search(expected, launch(f"filesrc location=in.npy ! npydec {elements}",
                                      fails=True).stderr)


def test_statistics_that_are_right_pass(launch, tmp_path):
    table = NOISE.copy()
    table[:, :4] = np.c_[np.linspace(1.7e9, 1.8e9, 2000), np.full(2000, 5_400_000.1),
                         (NOISE[:, 0] + 0.1) - NOISE[:, 0] + 1, NOISE[:, 3] * 0.05 + 300]
    cases = [(table, f"axes=nc ! {COVARIANCE}"), (NOISE[:192], f"! {COVARIANCE}"),
             (NOISE, f"axes=hw ! {COVARIANCE}"), (NOISE + 5_400_000, "! fakesink"),
             (NOISE.reshape(40, -1, 2, 2) + 300, f"! {VARIANCE}"),
             (NOISE.reshape(40, -1, 2, 2) + 5_400_000, "! clcumsum mode=mean ! fakesink")]
    for number, (array, _) in enumerate(cases):
        save(tmp_path / f"{number}.npy", array)
    said = launch(" ".join(f"filesrc location={number}.npy ! npydec {elements}"
                           for number, (_, elements) in enumerate(cases)))
    assert "WARNING" not in said.stdout + said.stderr


def test_the_manuals_program(run, root, tmp_path):
    page = (root / "docs/guides/arrays.md").read_text("utf-8")
    blocks = re.findall("```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == 6 and all("\nassert " in block for block in blocks[1:])
    (tmp_path / "manual.py").write_text("".join(blocks))
    run("manual.py")


def test_decodebin_opens_video_without_a_device(launch, need, tmp_path):
    need(elements="decodebin")
    film = random_array((3, 5, 7, 3), "u1")
    save(tmp_path / "nameless", film)
    launch(f"filesrc location=nameless ! decodebin ! {SAVE}",
           env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert np.array_equal(np.load(tmp_path / "out.npy"), film)


def test_a_file_a_frame_both_ways(launch, tmp_path):
    stack = random_array((3, 5, 7), "<u2")
    for number, frame in enumerate(stack):
        save(tmp_path / f"in-{number}.npy", frame)
    read = "multifilesrc location=in-%d.npy ! npydec"

    launch(f"{read} ! {SAVE}")
    assert np.array_equal(np.load(tmp_path / "out.npy")[..., 0], stack)
    assert "WARNING" not in launch(f"{read} ! npyenc ! multifilesink location=out-%d.npy").stdout
    for number, frame in enumerate(stack):
        assert np.array_equal(np.load(tmp_path / f"out-{number}.npy"), frame[None, ..., None])

    os.truncate(tmp_path / "in-1.npy", 130)
    assert "it has 2 of the 70 bytes" in launch(f"{read} ! {SAVE}", fails=True).stderr
    assert np.array_equal(np.load(tmp_path / "out.npy")[..., 0], stack[:1])


def test_pipes(run, tmp_path):
    stack = random_array((2, 3, 70), "<f4")
    save(tmp_path / "in.npy", stack)
    result = run("sh", "-c", "cat in.npy | gst-launch-1.0 fdsrc ! npydec ! npyenc ! fdsink fd=3 "
                 "3>&1 1>&2 | cat > out.npy")
    assert "one call of numpy.load reads only the first" in result.stderr
    with open(tmp_path / "out.npy", "rb") as file:
        assert np.array_equal(np.concatenate([np.load(file), np.load(file)])[..., 0], stack)


def damaged(change):
    def write(path):
        np.save(path, np.zeros((3, 4, 100), "u1"))
        path.write_bytes(change(path.read_bytes()))
    return write


def saved(array, version=None):
    return lambda path: save(path, array, version)


def archive(path):
    with open(path, "wb") as file:
        np.savez(file, np.zeros((2, 2)))


REFUSED = {
    "complex": (saved(np.zeros((3, 4), complex)), "complex numbers.*numpy.abs"),
    "objects": (saved(np.full((3, 4), None)), "never unpickled.*numpy.array"),
    "text": (saved(np.full((3, 4), "abc")), "'<U3'.*astype"),
    "dates": (saved(np.zeros((3, 4), "M8[s]")), r"'<M8\[s\]'.*astype"),
    "fields": (saved(np.zeros(3, [("größe", "f4"), ("长", "f4")]), (3, 0)),
               "named fields.*structured_to_unstructured"),
    "long-header": (saved(np.zeros(1, [(f"field{i}", "f4") for i in range(4000)]), (2, 0)),
                    "over the limit of 64 KiB.*structured_to_unstructured"),
    "cut-off": (damaged(lambda file: file[:-1]), "cut off: it has 1199 of the 1200.*numpy.save"),
    "cut-header": (damaged(lambda file: file[:50]), "cut off.*within its header.*numpy.save"),
    "empty": (damaged(lambda file: b""), "ends after 0 bytes"),
    "text-mode": (damaged(lambda file: file.replace(b"\n", b"\r\n")), "damaged.*binary mode"),
    "version": (damaged(lambda file: file[:6] + b"\4" + file[7:]), "version 4.0.*write_array"),
    "raw": (damaged(lambda file: file[128:]), "not a .npy file.*numpy.save"),
    "archive": (archive, r"numpy.savez.*numpy.load\(archive\)\[key\]"),
    "five-channels": (saved(np.zeros((2, 3, 5))), r"shape \(2, 3, 5\).*axes=hwc.*axes=nhw"),
    "64-channels": (saved(np.zeros((2, 3, 64))), "axes=hwc.*axes=nhw"),
    "channels-second": (saved(np.zeros((2, 3, 32, 32))), "axes=nhwc.*axes=nchw"),
    "table": (saved(np.zeros((16385, 2))), "past the limits.*axes=nc"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause_and_the_remedy(launch, tmp_path, name):
    write, expected = REFUSED[name]
    write(tmp_path / "in.npy")
    errors = launch(f"filesrc location=in.npy ! npydec ! {SAVE}", fails=True).stderr
    assert re.search(expected, errors.splitlines()[0])
    assert (tmp_path / "out.npy").stat().st_size == 0


@pytest.mark.parametrize("write, expected", [
    (saved(np.array([[2**24 + 1]])), "F32 cannot hold"),
    (saved(np.array([[1e39]])), "F32 cannot hold"),
    (damaged(lambda file: file + b"\n" * 9000), "follow the array")])
def test_warnings(launch, tmp_path, write, expected):
    write(tmp_path / "in.npy")
    result = launch(f"filesrc location=in.npy ! npydec ! {SAVE}")
    assert (result.stdout + result.stderr).count(expected) == 1
    assert np.load(tmp_path / "out.npy").size == np.load(tmp_path / "in.npy").size


def test_an_error_upstream_leaves_the_frames_so_far(launch, tmp_path):
    stack = random_array((9, 3, 71), "u1")
    save(tmp_path / "in.npy", stack)
    launch(f"filesrc location=in.npy ! npydec ! identity error-after=5 ! {SAVE}", fails=True)
    assert np.array_equal(np.load(tmp_path / "out.npy")[..., 0], stack[:4])


@pytest.mark.parametrize("between", ["", "queue !"])
@pytest.mark.parametrize("height, blocks", [(120, 2), (120, 2000), (480, 2000)])
def test_a_full_disk_leaves_the_frames_so_far(run, tmp_path, between, height, blocks):
    stack = random_array((60, height, 160), "u1")
    save(tmp_path / "in.npy", stack)
    run("sh", "-c", f"trap '' XFSZ; ulimit -f {blocks}; GST_REGISTRY_UPDATE=no exec gst-launch-1.0 "
        f"filesrc location=in.npy ! npydec ! npyenc ! {between} filesink location=out.npy",
        fails=True)
    whole = (blocks * 512 - 128) // stack[0].size
    assert np.array_equal(np.load(tmp_path / "out.npy")[..., 0], stack[:whole])


def test_a_killed_writer_leaves_the_frames_so_far(tmp_path):
    """The cut fourth frame is larger than a pipe holds, so the first three have been read."""
    stack = random_array((4, 1000, 1000), "u1")
    command = "gst-launch-1.0 -q fdsrc ! npydec ! npyenc ! filesink location=out.npy"
    save(tmp_path / "in.npy", stack)
    with subprocess.Popen(command.split(), cwd=tmp_path, stdin=subprocess.PIPE) as process:
        process.stdin.write((tmp_path / "in.npy").read_bytes()[:-1])
        process.stdin.flush()
        process.kill()
    assert np.array_equal(np.load(tmp_path / "out.npy")[..., 0], stack[:3])


MEASURE_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@pytest.mark.parametrize("count", [200, pytest.param(10_000, marks=pytest.mark.thorough)])
def test_a_large_file_streams_in_flat_memory(run, tmp_path, count):
    """Frames of a megabyte, in a sparse file."""
    def peak_kilobytes(frames):
        npy.open_memmap(tmp_path / "in.npy", "w+", "<f4", (frames, 500, 500))
        line = ("gst-launch-1.0 -v filesrc location=in.npy blocksize=1000000 ! npydec ! "
                "identity silent=false ! npyenc ! filesink location=/dev/null")
        printed = run(sys.executable, "-c", MEASURE_MEMORY, *line.split()).stdout
        (tmp_path / "in.npy").unlink()
        assert printed.count("(1000000 bytes") == frames
        return int(printed.split()[-1])

    assert peak_kilobytes(count) < peak_kilobytes(20) + 20_000
