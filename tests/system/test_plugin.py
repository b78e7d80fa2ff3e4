# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin as a whole."""
import re

import numpy as np
import pytest


def test_plugin_is_listed_without_a_driver(run, tmp_path):
    env = {"OCL_ICD_VENDORS": str(tmp_path), "GST_REGISTRY_1_0": str(tmp_path / "registry.bin")}
    assert "libgstclvision" in run("gst-inspect-1.0", "clvision", env=env).stdout


def test_only_opening_a_device_loads_a_driver(run, tmp_path):
    """The dynamic linker tells whether anything looked for the one registered driver."""
    driver = "libabsent-driver.so"
    (tmp_path / "absent.icd").write_text(f"{driver}\n")
    plugin = re.search(r"Filename +(.+)", run("gst-inspect-1.0", "clvision").stdout)[1]
    env = {"OCL_ICD_VENDORS": str(tmp_path), "LD_DEBUG": "files"}

    for subject in plugin, "clconvolve", "cldepthtocloud", "cldesatestimator":
        assert driver not in run("gst-inspect-1.0", subject, env=env).stderr
    opened = run("gst-launch-1.0", "fakesrc", "!", "clconvolve", "!", "fakesink", env=env,
                 fails=True)
    assert driver in opened.stderr


def test_device_monitor_lists_devices_or_none(run, need, tmp_path):
    need(programs="gst-device-monitor-1.0")
    listing = "gst-device-monitor-1.0", "Compute/OpenCL"
    assert re.search(r"index = (\(guint\) )?0", run(*listing).stdout)
    assert "index" not in run(*listing, env={"OCL_ICD_VENDORS": str(tmp_path)}).stdout


@pytest.mark.parametrize("between", ["", "queue !"])
def test_a_decoder_whose_format_does_not_fit_is_named(launch, between):
    launch("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! jpegenc ! "
           "filesink location=in.jpg")
    line = f"filesrc location=in.jpg ! jpegdec ! {between} {{}} cldesaturate ! fakesink"
    first_error = launch(line.format(""), fails=True).stderr.partition("Additional")[0]
    assert "Cannot take the caps" in first_error and "I420" in first_error
    assert "multiview" not in first_error
    launch(line.format("videoconvert !"))


def test_device_monitor_lists_no_opencl_device_for_audio(run, need):
    need(programs="gst-device-monitor-1.0")
    assert "Compute/OpenCL" not in run("gst-device-monitor-1.0", ":audio/x-raw").stdout


@pytest.fixture
def pocl(run, need):
    """The name of PoCL's device."""
    need(programs="clinfo")
    listed = re.search(r"Portable Computing Language\n.*#0: (.+)", run("clinfo", "--list").stdout)
    return listed[1] if listed else pytest.skip("not installed: PoCL")


@pytest.mark.parametrize("is_chosen", [False, True])
def test_pocl_without_a_cache_folder_names_the_remedy(run, launch, monkeypatch, pocl, is_chosen):
    for name in "XDG_CACHE_HOME", "POCL_CACHE_DIR", "GST_CLVISION_DEVICE":
        monkeypatch.delenv(name, raising=False)
    home = {"HOME": "/dev/null/home"}
    if not is_chosen and "Device #" in run("clinfo", "--list", env=home).stdout:
        pytest.skip("another driver has a device")

    home["GST_CLVISION_DEVICE"] = pocl if is_chosen else "auto"
    error = launch("fakesrc ! clconvolve ! fakesink", env=home, fails=True).stderr
    assert "POCL_CACHE_DIR" in error and "Install" not in error


def test_pocl_with_a_read_only_cache_names_the_remedy(launch, tmp_path, pocl):
    """Not even root can write to /proc."""
    env = {"POCL_CACHE_DIR": "/proc", "XDG_CACHE_HOME": str(tmp_path), "GST_CLVISION_DEVICE": pocl}
    error = launch("videotestsrc num-buffers=1 ! cldesaturate ! fakesink", env=env, fails=True)
    assert "POCL_CACHE_DIR" in error.stderr


@pytest.mark.parametrize("reader", [
    "blocksize=1536 ! video/x-array,type=F32,channels=1,width=24,height=16,framerate=0/1",
    "! rawvideoparse format=gray16-le width=48 height=16"])
@pytest.mark.parametrize("kind", ["npy", "pfm"])
def test_a_file_with_a_header_is_not_read_as_raw_frames(launch, tmp_path, reader, kind):
    depth = np.ones((16, 24), "<f4")
    np.save(tmp_path / "in.npy", depth)
    (tmp_path / "in.pfm").write_bytes(b"Pf\n24 16\n-1.0\n" + depth.tobytes())
    error = launch(f"filesrc location=in.{kind} {reader} ! clconvolve ! filesink location=out",
                   fails=True).stderr
    assert f"(.{kind}) file" in error and "npydec" in error
    assert (tmp_path / "out").read_bytes() == b""


def test_rawvideoparse_can_step_over_a_header(launch, tmp_path):
    picture = np.arange(384, dtype="<u2").reshape(16, 24)
    np.save(tmp_path / "in.npy", picture)
    launch("filesrc location=in.npy ! rawvideoparse format=gray16-le width=24 height=16 "
           "plane-strides=<48> plane-offsets=<128> frame-size=896 ! clconvolve sigma=0 ! "
           "filesink location=out")
    assert (tmp_path / "out").read_bytes() == picture.tobytes()


def test_no_kernel_finds_nan_by_arithmetic(root):
    """Mesa's compiler may fold x * 0, x - x and x != x. No test on other drivers shows that."""
    folded = re.compile(r"\* 0(\.0*f?)?(?![\w.])|(?<![\w.])0(\.0*f?)? \* |"
                        r"(?<![\w.>])([a-z_][\w.]*) (-|[!=]=) \3(?![\w.\[]|->| [(*/])")
    for idiom in "p.x * 0 + p.y", "(0.0f * z)", "z - z == 0", "(point.x != point.x)":
        assert folded.search(idiom)
    kernels = [*root.glob("kernels/**/*.cl"), *root.glob("examples/*/*.cl")]
    assert kernels
    for path in kernels:
        code = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", path.read_text())
        assert not [line for line in code.splitlines() if folded.search(line)], path
