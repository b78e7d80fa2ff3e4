# SPDX-License-Identifier: LGPL-2.1-or-later
"""Blurs a video, hides a moving region of it, makes a cloud from a depth frame and a map from a
moving camera, scans a room to a mesh without its poses, and finds the weights behind a grey copy.

Without files it does all that on generated input. With files it does only the jobs that use them.
"""
import argparse
import array
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Sequence

import moving_camera

GENERATED_WEIGHTS = "i=0.5 j=0.3 k=0.2"
ENCODE = "videoconvert ! x264enc speed-preset=veryfast pass=qual quantizer=20 ! mp4mux !"
WIDTH, HEIGHT, FOCAL_LENGTH = 640, 480, 525


class Failure(Exception):
    """What went wrong, for the user."""


def quote(path: Path) -> str:
    """A path as one value of a launch line, whatever characters it has."""
    return '"' + re.sub(r'(["\\])', r"\\\1", str(path)) + '"'


def launch(*parts: str) -> str:
    """Runs a pipeline, and returns what gst-launch printed. Each part is one word of it."""
    command = ["gst-launch-1.0", "--no-fault", "--no-position", "-v", *parts]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", env={**os.environ, "LANGUAGE": "en"}) as process:
        log = ""
        for line in process.stdout or []:
            log += line
            if cause := re.match(r"(?:ERROR: from element \S+|WARNING: erroneous pipeline:) (.*)",
                                 line):
                # gst-launch can wait for ever after an error that comes very early.
                process.kill()
                raise Failure(cause[1])
    if process.returncode != 0:
        raise Failure(log)
    return log


def read(path: Path) -> list[str]:
    return ["filesrc", f"location={quote(path)}"]


def write(path: Path, sink: str = "filesink") -> list[str]:
    # multifilesink takes its location for a printf format.
    location = quote(path).replace("%", "%%") if sink == "multifilesink" else quote(path)
    return [sink, f"location={location}"]


def words(text: str) -> list[str]:
    return text.split()


def generate_depth(path: Path) -> None:
    """A ball on a floor before a wall, in millimetres."""
    def metres(u: int, v: int) -> float:
        x, y = (u - WIDTH / 2) / FOCAL_LENGTH, (v - HEIGHT / 2) / FOCAL_LENGTH
        along, squared = 0.2 * y + 2, x * x + y * y + 1
        inside = along * along - squared * (0.2**2 + 2**2 - 0.4**2)
        return (along - math.sqrt(inside)) / squared if inside > 0 else 0.6 / max(y, 0.2)

    raw = path.with_suffix(".raw")
    frame = array.array("H", (round(1000 * metres(u, v))
                              for v in range(HEIGHT) for u in range(WIDTH)))
    raw.write_bytes(frame.tobytes())
    launch(*read(raw), *words(
        f"blocksize={2 * len(frame)} ! video/x-raw,format=GRAY16_LE,width={WIDTH},height={HEIGHT},"
        "framerate=0/1 ! videoconvert dither=none ! video/x-raw,format=GRAY16_BE ! pngenc !"),
        *write(path))
    raw.unlink()


def generate_input(options: argparse.Namespace) -> None:
    folder = options.output / "input"
    folder.mkdir(exist_ok=True)
    options.video, options.depth = folder / "video.mp4", folder / "depth.png"
    options.color, options.gray = folder / "color.png", folder / "gray.png"
    options.region = options.map = options.scan = True
    options.intrinsics = [FOCAL_LENGTH, FOCAL_LENGTH, WIDTH / 2, HEIGHT / 2]

    launch(*words("videotestsrc num-buffers=60 horizontal-speed=2 ! "
                  "video/x-raw,format=I420,width=640,height=360 ! x264enc ! mp4mux !"),
           *write(options.video))
    generate_depth(options.depth)
    launch(*words("videotestsrc num-buffers=1 pattern=colors ! video/x-raw,format=RGB ! pngenc !"),
           *write(options.color))
    launch(*read(options.color),
           *words(f"! pngdec ! cldesaturate {GENERATED_WEIGHTS} ! pngenc !"), *write(options.gray))
    print(f"Generated input in {folder}. Its grey copy was made with {GENERATED_WEIGHTS}.")


def output_path(options: argparse.Namespace, name: str) -> Path:
    path: Path = options.output / name
    inputs = options.video, options.depth, options.calibration, options.color, options.gray
    if path.exists() and any(given and path.samefile(given) for given in inputs):
        raise Failure(f"{path} is an input, and would be overwritten. Give another --output.")
    return path


def blur(options: argparse.Namespace) -> None:
    blurred = output_path(options, "blurred.mp4")
    log = launch(*read(options.video), *words(
        f"! decodebin ! videoconvert ! clconvolve sigma={options.sigma} ! {ENCODE}"),
        *write(blurred))
    size = re.search(r"ClvConvolve.*caps = .*width=\(int\)(\d+), height=\(int\)(\d+)", log)
    frames = f"{size[1]}x{size[2]} frames" if size else "frames"
    print(f"  Blurred the {frames} of {options.video} with sigma {options.sigma:g}.")
    print(f"  Wrote {blurred}, without sound.")


def hide_region(options: argparse.Namespace) -> None:
    hidden = output_path(options, "region.mp4")
    try:
        import moving_region
    except (ImportError, ValueError) as error:
        raise Failure(f"{error}. Install GStreamer's bindings for Python.") from error
    if cause := moving_region.hide(options.video, ENCODE, hidden):
        raise Failure(cause)
    print(f"  Made a moving region of {options.video} unrecognisable.")
    print(f"  Wrote {hidden}, without sound.")


def read_depths(cloud: Path) -> Sequence[float]:
    """The z of each point in a PLY file of ours."""
    return array.array("f", cloud.read_bytes().split(b"end_header\n", 1)[1])[2::3]


def make_cloud(options: argparse.Namespace) -> None:
    cloud, picture = output_path(options, "cloud.ply"), output_path(options, "cloud.png")
    camera = [f"depth-scale={options.depth_scale}"]
    if options.calibration:
        camera.append(f"calibration={quote(options.calibration)}")
    camera += [f"{name}={value}"
               for name, value in zip(["fx", "fy", "cx", "cy"], options.intrinsics or [])]

    # Each frame of a video overwrites the files, which leaves the last.
    launch(*read(options.depth), *words("! decodebin ! cldepthtocloud"), *camera,
           *words("! tee name=t ! queue ! plyenc !"), *write(cloud, "multifilesink"),
           *words("t. ! queue ! clcloudview yaw=25 pitch=15 ! pngenc !"),
           *write(picture, "multifilesink"))
    depths = read_depths(cloud)
    reach = f", {min(depths):.2f} to {max(depths):.2f} m away," if depths else ""
    print(f"  Found {len(depths)} points{reach} in {options.depth}.")
    print(f"  Wrote {cloud}, and a picture of it, {picture}.")


def make_map(options: argparse.Namespace) -> None:
    cloud, picture = output_path(options, "map.ply"), output_path(options, "map.png")
    folder = options.output / "input"
    folder.mkdir(exist_ok=True)
    frames, trajectory = folder / "room.raw", folder / "trajectory.txt"
    moving_camera.record(frames, trajectory)

    width, height, focal = moving_camera.WIDTH, moving_camera.HEIGHT, moving_camera.FOCAL_LENGTH
    # The box cuts off the two walls that would hide the room from the viewer.
    launch(*read(frames), *words(
        f"blocksize={2 * width * height} ! video/x-raw,format=GRAY16_LE,width={width},"
        f"height={height},framerate=30/1 ! cldepthfilter ! "
        f"cldepthtocloud fx={focal} fy={focal} cx={width / 2} cy={height / 2}"),
        f"trajectory={quote(trajectory)}",
        *words("! clcloudfilter box=<-1.9,-3,-1,3,1.4,3> voxel-size=0.04 accumulate=true ! "
               "tee name=t ! queue ! plyenc !"), *write(cloud),
        *words("t. ! queue ! clcloudview up=z yaw=-35 pitch=35 zoom=0.75 ! pngenc !"),
        *write(picture))
    print(f"  Gathered {moving_camera.N_FRAMES} generated frames of a room into "
          f"{len(read_depths(cloud))} cells of 4 cm, by the poses in {trajectory}.")
    print(f"  Wrote {cloud}, and a picture of it, {picture}.")


def scan_room(options: argparse.Namespace) -> None:
    mesh, picture = output_path(options, "scan.ply"), output_path(options, "scan.png")
    folder = options.output / "input" / "scan"
    moving_camera.record_scan(folder)

    launch("imagelistsrc", f"location={quote(folder / 'rgb.txt')}",
           *words("! pngdec ! p.companion imagelistsrc"), f"location={quote(folder / 'depth.txt')}",
           *words("! pngdec ! clpair name=p ! cldepthtrack depth-scale=0.0002"),
           f"calibration={quote(folder / 'camera.yaml')}",
           *words("! cldepthfuse voxel-size=0.02 ! plyenc !"), *write(mesh))
    launch(*read(mesh), *words("! plydec ! clcloudview point-size=4 ! pngenc !"),
           *write(picture))
    faces = re.search(rb"element face (\d+)", mesh.read_bytes())
    print(f"  Tracked the camera through {len(moving_camera.SCAN_TURNS)} generated frames in "
          f"{folder}, and fused them into {int(faces[1]) if faces else 0} triangles.")
    print(f"  Wrote {mesh}, and a picture of its vertices, {picture}.")


def find_weights(options: argparse.Namespace) -> None:
    program = Path(os.environ["CLVISION_BUILD"], "examples", "find-weights")
    result = subprocess.run([program, options.color.resolve(), options.gray.resolve()],
                            stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        raise Failure(f"Cannot compare {options.color} with {options.gray}.")
    for line in result.stdout.splitlines():
        print(f"  {line}")


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="examples/demo", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("demo-output"), metavar="FOLDER",
                        help="where results go (default: demo-output)")
    group = parser.add_argument_group("blur")
    group.add_argument("--video", type=existing_file, metavar="FILE")
    group.add_argument("--sigma", type=float, default=4, help="in pixels, 0 to 85 (default: 4)")
    group.add_argument("--region", action="store_true", help="also hide a moving region")
    group = parser.add_argument_group("cloud")
    group.add_argument("--depth", type=existing_file, metavar="FILE", help="a 16-bit PNG")
    group.add_argument("--calibration", type=existing_file, metavar="FILE",
                       help="from ROS, OpenCV, Open3D or Kalibr")
    group.add_argument("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"))
    group.add_argument("--depth-scale", type=float, default=0.001, metavar="METRES",
                       help="of one unit (default: 0.001)")
    group.add_argument("--map", action="store_true", help="map a generated room")
    group.add_argument("--scan", action="store_true",
                       help="scan a generated room to a mesh, without its poses")
    group = parser.add_argument_group("weights")
    group.add_argument("--color", type=existing_file, metavar="FILE", help="a picture or video")
    group.add_argument("--gray", type=existing_file, metavar="FILE", help="its grey copy")

    options = parser.parse_args()
    if not 0 <= options.sigma <= 85 or not 0 < options.depth_scale < math.inf:
        parser.error("--sigma must be 0 to 85, and --depth-scale more than 0")
    if options.region and not options.video:
        parser.error("--region goes with --video")
    if bool(options.color) != bool(options.gray):
        parser.error("--color and --gray go together")
    if bool(options.depth) != bool(options.calibration or options.intrinsics):
        parser.error("--depth goes with --calibration or --intrinsics. For a Kinect v1 or an "
                     "Xtion, give --intrinsics 525 525 319.5 239.5")
    return options


def main() -> None:
    options = parse_options()
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        print("The first run on a device compiles its kernels, which takes some seconds each.")
        if not (options.video or options.depth or options.map or options.scan or options.color):
            generate_input(options)
        for title, given, job in [("Blur", options.video, blur),
                                  ("Region", options.region, hide_region),
                                  ("Cloud", options.depth, make_cloud),
                                  ("Map", options.map, make_map),
                                  ("Scan", options.scan, scan_room),
                                  ("Weights", options.color, find_weights)]:
            if given:
                print(f"\n{title}", flush=True)
                job(options)
    except (Failure, OSError) as failure:
        sys.exit(f"demo: {failure}")


if __name__ == "__main__":
    main()
