# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the main jobs on the installation under PREFIX, and builds an element against it.

    installed.py PREFIX COPY-OF-EXAMPLES/ELEMENT
"""
import json
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import gi

WIDTH, HEIGHT = 64, 48
PIXELS = [(u, v) for v in range(HEIGHT) for u in range(WIDTH)]
N_FRAMES = 5
BINDINGS_PROGRAM = """
import gi
gi.require_versions({"Gst": "1.0", "GstClvision": "1.0"})
from gi.repository import Gst, GstClvision
Gst.init([])
assert GstClvision.Context.get_default(None).get_handle()
"""


def run(*command: str | Path) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}"
    return result.stdout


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


def check_effect(pixelate: Path) -> None:
    write_png("ramp.png", "gray8", bytes(4 * u for u, _ in PIXELS))
    launch(f"filesrc location=ramp.png ! pngdec ! clprogram location={pixelate} params=size=8 ! "
           "filesink location=squares")
    row = Path("squares").read_bytes()[:WIDTH]
    assert len(set(row)) == WIDTH // 8 and all(row[u] == row[u // 8 * 8] for u in range(WIDTH)), row


def install_element(source: Path, pkgconfig_file: Path) -> Path:
    """Installs the example element into a prefix of its own, and returns the plugin's path."""
    run("meson", "setup", "build", source, "--werror", f"--prefix={Path.cwd()}/element",
        f"--pkg-config-path={pkgconfig_file.parent}")
    run("meson", "install", "-C", "build")
    run("rm", "-r", "build")
    [plugin] = Path.cwd().glob("element/**/libgstclinvert.so")
    assert "clinvert" in run("gst-inspect-1.0", plugin), "the element cannot find the library"
    return plugin


def check_chain(element: Path) -> None:
    gi.require_version("Gst", "1.0")
    from gi.repository import Gst

    os.environ["GST_CLVISION_TRANSFER"] = "staged"
    Gst.init([])
    Gst.Plugin.load_file(str(element))
    pipeline = Gst.parse_launch(
        f"videotestsrc num-buffers={N_FRAMES} pattern=solid-color foreground-color=0xff0000ff ! "
        f"video/x-raw,format=RGB,width={WIDTH},height={HEIGHT} ! "
        "clconvolve name=a ! clinvert name=b ! clconvolve name=c ! filesink location=inverted")
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    assert message.type == Gst.MessageType.EOS, message.parse_error()
    stats = [pipeline.get_by_name(name).get_property("stats") for name in "abc"]
    pipeline.set_state(Gst.State.NULL)

    transfers = [(each.get_value("uploads"), each.get_value("downloads")) for each in stats]
    assert transfers == [(N_FRAMES, 0), (0, 0), (0, N_FRAMES)], transfers
    assert Path("inverted").read_bytes() == b"\xff\xff\0" * len(PIXELS) * N_FRAMES


def check_bindings(typelib: Path, library: Path) -> None:
    run("env", f"GI_TYPELIB_PATH={typelib.parent}", f"LD_LIBRARY_PATH={library.parent}",
        sys.executable, "-c", BINDINGS_PROGRAM)


def main() -> None:
    prefix, element_source = (Path(argument).resolve() for argument in sys.argv[1:])

    def find(pattern: str) -> Path:
        paths = list(prefix.glob(f"**/{pattern}"))
        assert len(paths) == 1, f"{pattern} is installed {len(paths)} times"
        return paths[0]

    plugin = find("gstreamer-1.0/libgstclvision.so")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["GST_PLUGIN_PATH_1_0"] = str(plugin.parent)
        os.environ["GST_REGISTRY_1_0"] = f"{scratch}/registry.bin"
        assert str(plugin) in run("gst-inspect-1.0", "clvision"), "another copy is loaded"
        check_blur()
        check_depth_to_ply()
        check_find_weights(find("bin/find-weights"))
        check_effect(find("share/clvision/effects/pixelate.cl"))
        find("gstreamer-clvision-1.0/gst-clvision-compiler")
        find("share/gir-1.0/GstClvision-1.0.gir")
        check_bindings(find("GstClvision-1.0.typelib"), find("libgstclvision-1.0.so.0"))
        check_chain(install_element(element_source, find("gstreamer-clvision-1.0.pc")))


if __name__ == "__main__":
    main()
