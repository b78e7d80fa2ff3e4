# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every pipeline and program that the README and the docs print, and their links."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
EMBEDDING = ROOT / "docs" / "guides" / "embedding.md"


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def pipelines():
    for page in PAGES:
        lines = [line for block in blocks(page, "sh")
                 for line in block.replace("\\\n", " ").splitlines() if "gst-launch-1.0" in line]
        for number, line in enumerate(lines, 1):
            yield pytest.param(line, id=f"{page.stem}-{number}")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, need):
    """The files that the pages name."""
    need(programs="ffmpeg", elements="avdec_h264 x264enc capssetter")
    folder = tmp_path_factory.mktemp("inputs")
    depth = np.add.outer(np.arange(480), np.arange(640)) + 1000
    bumps_to_track = np.outer(np.sin(np.arange(480) / 12), 18 * np.sin(np.arange(640) / 12))
    depth += bumps_to_track.astype(int)
    np.tile(depth, (2, 1)).astype("<u2").tofile(folder / "depth.raw")
    (depth / 1000).astype("<f4").tofile(folder / "depth.f32")
    for name in "camera", "color-camera", "azure":
        (folder / f"{name}.yaml").write_text("K: [525, 0, 319.5, 0, 525, 239.5, 0, 0, 1]\n")
    (folder / "stereo.yaml").write_text("R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\nT: [0.05, 0, 0]\n")
    (folder / "groundtruth.txt").write_text("100 0 0 0 0 0 0 1\n100.1 0.1 0 0 0 0 0 1\n")
    (folder / "depth.txt").write_text("100.02 depth-00000.png\n100.05 depth-00001.png\n")
    (folder / "rgb.txt").write_text("100.025 color.png\n100.055 color.png\n")
    (folder / "scan.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 100\n"
        + "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n"
        + "".join(f"{i % 10 / 100} {i // 10 / 100} 1\n" for i in range(100)))
    for block in (block for page in PAGES for block in blocks(page, "c")):
        if named := re.match(r"/\* ([\w-]+\.cl)\b", block):
            (folder / named[1]).write_text(block)
    (folder / "look.cube").write_text("LUT_1D_SIZE 2\n0 0 0.1\n1 0.9 1\n")

    raw = "-f rawvideo -pix_fmt gray16le -s 640x480 -i depth.raw"
    for arguments in [
            "-f lavfi -i testsrc2=s=320x240:d=0.5 -f lavfi -i sine=d=0.5 in.mp4",
            "-f lavfi -i mandelbrot=s=640x480 -frames:v 1 -pix_fmt rgb24 color.png",
            "-i color.png -pix_fmt gray gray.png",
            "-i gray.png -s 64x48 matte.png",
            "-i color.png -s 64x48 -pix_fmt rgba logo.png",
            f"{raw} -frames:v 1 depth.png",
            f"{raw} -start_number 0 depth-%05d.png",
            f"{raw} -c:v ffv1 depth.mkv",
            f"{raw} -map 0 -map 0 -s 640x576 -c:v rawvideo -pix_fmt gray16be -allow_raw_vfw 1 "
            "-attach azure.yaml -metadata:s:t mimetype=text/plain azure.mkv"]:
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *arguments.split()], cwd=folder,
                       check=True)

    (folder / "wide.yaml").write_text("K: [260, 0, 159.5, 0, 260, 119.5, 0, 0, 1]\n"
                                      "D: [-0.3, 0.1, 0, 0, 0]\nimage_size: [320, 240]\n")
    for side, shift in ("left", 0), ("right", -50):
        shutil.copy(folder / "color.png", folder / f"{side}.png")
        (folder / f"{side}.yaml").write_text(
            "K: [525, 0, 319.5, 0, 525, 239.5, 0, 0, 1]\nD: [-0.1, 0, 0, 0]\n"
            "R: [1, 0, 0, 0, 1, 0, 0, 0, 1]\n"
            f"P: [500, 0, 320, {shift}, 0, 500, 240, 0, 0, 0, 1, 0]\n")
    return folder


@pytest.mark.parametrize("line", list(pipelines()))
def test_pipeline(line, inputs, run, need, tmp_path):
    need(elements="facedetect" * ("facedetect" in line))
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    result = run("sh", "-c", line)

    outputs = re.findall(r"filesink location=(\S+)", line)
    for name in outputs:
        assert (tmp_path / (name % 0 if "%" in name else name)).stat().st_size > 0
    assert outputs or "final=(boolean)true" in result.stdout
    assert "WARNING" not in result.stdout + result.stderr


def test_embedding_in_c(run, need, tmp_path):
    need(programs="cc pkg-config")
    if subprocess.run(["pkg-config", "--exists", "gstreamer-1.0"]).returncode:
        pytest.skip("no GStreamer headers")
    (tmp_path / "covariance.c").write_text(blocks(EMBEDDING, "c")[0])
    run("sh", "-c", "cc -Wall -Werror covariance.c $(pkg-config --cflags --libs gstreamer-1.0)")
    assert set(run("./a.out").stdout.splitlines()) == {"mean red: 255"}
    assert "No OpenCL device matches" in run("./a.out", "absent", fails=True).stderr


def test_embedding_in_python(run, need, tmp_path):
    need(modules="gi")
    (tmp_path / "cloud.py").write_text(blocks(EMBEDDING, "python")[0])
    assert run("cloud.py").stdout == "first point: [5.0, 0.0, 2.0]\n"


def test_feeding_a_network(run, need, tmp_path):
    need(modules="gi")
    (tmp_path / "feed.py").write_text(blocks(EMBEDDING, "python")[1])
    assert run("feed.py").stdout == "(1, 3, 224, 224)\n" * 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = Path(os.path.normpath(page.parent / path)) if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
                              for text in headings]
