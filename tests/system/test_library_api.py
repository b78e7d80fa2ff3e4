# SPDX-License-Identifier: LGPL-2.1-or-later
"""The library's released symbols, headers and structures stay as they are."""
import re
import shlex
import subprocess
from pathlib import Path

import pytest

HEADERS = sorted(Path(__file__).resolve().parents[2].glob("gst/clvision/*.h"))
# A release may add to these, and never takes one away.
RELEASED = {
    "GST_CLVISION_0.2": """
        block_free block_map block_reserve block_unmap
        context_from_gst_context context_get_default context_get_device context_get_handle
        context_get_type context_new_wrapped context_to_gst_context
        filter_class_add_setting filter_get_engine filter_get_setting filter_get_settings
        filter_get_type filter_set_setting
        kernel_cover kernel_ensure kernel_free kernel_run kernel_run_over
        layout_define
        memory_begin_read memory_end_read memory_new_wrapped""",
    "GST_CLVISION_0.3": """
        kernel_run_over_picture picture_define picture_for_reading picture_for_writing""",
}
PUBLIC = {(f"gst_clv_{name}", node) for node, names in RELEASED.items() for name in names.split()}
# With 64-bit pointers, and without the structures of GStreamer's that they embed.
SIZES = {
    "sizeof (GstClvArg)": 48,
    "sizeof (GstClvComponent)": 24,
    "sizeof (GstClvFilter) - sizeof (GstBaseTransform)": 40,
    "sizeof (GstClvFilterClass) - sizeof (GstBaseTransformClass)": 280,
    "sizeof (GstClvFrame) - sizeof (GstClvLayout)": 48,
    "sizeof (GstClvGrid)": 64,
    "sizeof (GstClvLayout) - sizeof (GstVideoInfo)": 248,
    "sizeof (GstClvPictureLayout)": 152,
}
LANGUAGES = {"c": ["cc", "-xc", "-std=c99"], "c++": ["c++", "-xc++", "-std=c++11"]}


@pytest.fixture
def binaries(run, need):
    """The paths of the plugin that GStreamer finds, and of the library that it loads."""
    need(programs="ldd nm")
    plugin = re.search(r"Filename +(.+)", run("gst-inspect-1.0", "clvision").stdout)[1]
    return plugin, re.search(r"libgstclvision-1\.0\.so\.0 => (.+) \(", run("ldd", plugin).stdout)[1]


@pytest.fixture
def compile_text(run, need, root, tmp_path):
    """compile_text(LANGUAGE, TEXT) fails for any message, with no option but the include paths."""
    def check(language, text):
        need(programs=f"pkg-config {LANGUAGES[language][0]}")
        found = subprocess.run(["pkg-config", "--cflags", "gstreamer-video-1.0", "OpenCL"],
                               capture_output=True, text=True).stdout
        if not found:
            pytest.skip("not installed: the headers of GStreamer and OpenCL")
        others = [re.sub("^-I", "-isystem", word) for word in shlex.split(found)]
        (tmp_path / "user").write_text(text)
        assert not run(*LANGUAGES[language], "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic",
                       f"-I{root}", *others, "user").stderr
    return check


def defined_symbols(run, path):
    """Each name that the binary exports, with its version."""
    lines = run("nm", "--dynamic", "--defined-only", path).stdout.splitlines()
    return {line.split()[2].partition("@@")[::2] for line in lines if line.split()[1] != "A"}


def test_the_library_exports_what_was_released_and_marks_the_rest_private(run, binaries):
    version = re.search(r"Version +(.+)", run("gst-inspect-1.0", "clvision").stdout)[1]
    exported = defined_symbols(run, binaries[1])
    private = {symbol for symbol in exported if symbol[1] == f"GST_CLVISION_PRIVATE_{version}"}
    assert exported - private == PUBLIC
    assert all(name.startswith("gst_clv_") for name, _ in private)


def test_the_plugin_exports_only_its_entry_points(run, binaries):
    assert {name for name, _ in defined_symbols(run, binaries[0])} == {
        "gst_plugin_clvision_get_desc", "gst_plugin_clvision_register"}


def test_the_headers_declare_and_document_the_public_functions():
    text = "".join(header.read_text() for header in HEADERS)
    comments = dict(re.findall(r"(?s)/\*\*\n +\* ([\w:]+):\n(.*?)\*/", text))
    declared = set(re.findall(r"\b(gst_clv_\w+) \(", re.sub(r"(?s)/\*.*?\*/", "", text)))
    inline = {"gst_clv_flow"}
    assert declared - inline == {name for name, _ in PUBLIC}

    methods = {f"GstClvFilterClass::{name}"
               for name in re.findall(r"(?m)^  \w+ \*?\(\*(\w+)\)", text)}
    assert methods
    for name in {name for name in declared if not name.endswith("_get_type")} | methods:
        assert "Since: " in comments[name], name
        assert re.search("thread|class_init|stream lock", comments[name]), name


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("header", [header.name for header in HEADERS])
def test_a_header_compiles_alone(compile_text, header, language):
    compile_text(language, f"#include <gst/clvision/{header}>\n" * 2)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_macros_compile_and_the_structures_keep_their_sizes(compile_text, language):
    sizes = "".join(f"typedef char size{i}[sizeof (void *) != 8 || {size} == {count} ? 1 : -1];\n"
                    for i, (size, count) in enumerate(SIZES.items()))
    compile_text(language, "#include <gst/clvision/clvision.h>\n" + sizes + """
        const char *caps = GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS) "; "
            GST_CLV_ARRAY_CAPS ("F32", "1");
        GParamFlags flags = GST_CLV_PARAM_SETTING;

        GstFlowReturn run (GstElement *element, GstClvKernel *kernel, const GstClvFrame *frame)
        {
          const GstClvArg args[] = { GST_CLV_READ (frame->block), GST_CLV_WRITE (NULL),
            GST_CLV_UPDATE (NULL), GST_CLV_VALUE (frame->layout.components) };

          if (!GST_CLV_IS_FILTER (element) || GST_CLV_FILTER_GET_CLASS (element)->analyzes)
            return GST_CLV_FLOW_HELD_BACK;
          return gst_clv_flow (gst_clv_kernel_run_over (kernel, 1, 1, args, 4, NULL));
        }
        """)
