# SPDX-License-Identifier: LGPL-2.1-or-later
"""The plugin as a whole."""


def test_plugin_is_listed_without_a_driver(run, tmp_path):
    env = {"OCL_ICD_VENDORS": str(tmp_path), "GST_REGISTRY_1_0": str(tmp_path / "registry.bin")}
    assert "libgstclvision" in run("gst-inspect-1.0", "clvision", env=env).stdout
