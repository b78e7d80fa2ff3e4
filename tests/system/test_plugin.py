# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin as a whole."""
import re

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
    launch(line.format("videoconvert !"))
