# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the three main jobs on the plugin that is installed under a folder: installed.py PREFIX"""
import json
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTH, HEIGHT = 64, 48
PIXELS = [(u, v) for v in range(HEIGHT) for u in range(WIDTH)]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def launch(line: str) -> None:
    run("gst-launch-1.0", "--quiet", "--no-fault", *line.split())


def write_png(name: str, video_format: str, samples: bytes) -> None:
    Path("raw").write_bytes(samples)
    launch(f"filesrc location=raw ! rawvideoparse format={video_format} width={WIDTH} "
           f"height={HEIGHT} ! pngenc ! filesink location={name}")


def check_blur() -> None:
    write_png("edge.png", "gray8", bytes(255 * (u >= WIDTH // 2) for u, _ in PIXELS))
    launch("filesrc location=edge.png ! pngdec ! clconvolve sigma=2 ! filesink location=blurred")
    taps = {offset: math.exp(-offset ** 2 / 8) for offset in range(-6, 7)}
    for (u, _), value in zip(PIXELS, Path("blurred").read_bytes(), strict=True):
        lit = sum(tap for offset, tap in taps.items() if u + offset >= WIDTH // 2)
        assert abs(value - 255 * lit / sum(taps.values())) <= 1, (u, value)


def check_depth_to_ply() -> None:
    millimetres = [1000 + 10 * u + v for u, v in PIXELS]
    write_png("depth.png", "gray16-be", struct.pack(f">{len(PIXELS)}H", *millimetres))
    Path("camera.yaml").write_text(
        f"image_width: {WIDTH}\nimage_height: {HEIGHT}\n"
        "camera_matrix: {rows: 3, cols: 3, data: [50, 0, 32, 0, 60, 24, 0, 0, 1]}\n")
    launch("filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! "
           "plyenc ! filesink location=cloud.ply")
    points = struct.iter_unpack("<3f", Path("cloud.ply").read_bytes().split(b"end_header\n")[1])
    for (u, v), depth, point in zip(PIXELS, millimetres, points, strict=True):
        z = depth / 1000
        assert math.dist(point, (z * (u - 32) / 50, z * (v - 24) / 60, z)) < 1e-4, (u, v, point)


def check_find_weights(program: Path) -> None:
    weights = {"i": 0.5, "j": 0.3, "k": 0.2}
    generator = random.Random(1)
    colors = [generator.randbytes(3) for _ in PIXELS]
    write_png("color.png", "rgb", b"".join(colors))
    write_png("gray.png", "gray8", bytes(
        round(sum(weight * value for weight, value in zip(weights.values(), color)))
        for color in colors))
    result = json.loads(run(program, "--json", "color.png", "gray.png"))
    assert all(abs(result[name] - weight) < 0.005 for name, weight in weights.items()), result


def main() -> None:
    prefix = Path(sys.argv[1]).resolve()
    [plugin] = prefix.glob("**/gstreamer-1.0/libgstclvision.so")
    [find_weights] = prefix.glob("**/bin/find-weights")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["GST_PLUGIN_PATH_1_0"] = str(plugin.parent)
        os.environ["GST_REGISTRY_1_0"] = f"{scratch}/registry.bin"
        assert str(plugin) in run("gst-inspect-1.0", "clvision"), "another copy is loaded"
        check_blur()
        check_depth_to_ply()
        check_find_weights(find_weights)


if __name__ == "__main__":
    main()
