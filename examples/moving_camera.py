# SPDX-License-Identifier: LGPL-2.1-or-later
"""For the demo: what a depth camera records as it turns around in a room with three balls."""
import array
import itertools
import math
import random
import struct
import zlib
from pathlib import Path
from typing import Iterator, Sequence

WIDTH, HEIGHT, FOCAL_LENGTH = 160, 120, 110
N_FRAMES = 12
# In metres, with z up. The room is a box around the origin, and the balls lie on its floor.
ROOM = (-2.0, 2.0), (-1.5, 1.5), (0.0, 2.5)
BALLS = (1.3, 0.7, 0.4), (0.9, -0.9, 0.3), (-1.1, 0.3, 0.35)
BALL_COLORS = (230, 80, 60), (50, 150, 220), (240, 200, 60)
# The turns of a scan, which moves little enough between two frames to be tracked.
SCAN_TURNS = [math.radians(degrees) for degrees in range(-30, 31, 2)]
CAMERA_HEIGHT, TILT = 1.3, math.radians(40)

Vector = Sequence[float]


def pose(turn: float) -> list[list[float]]:
    """The rows of [R | t], from the camera's right, down and ahead to the room. The camera stands
    behind the middle of the room and looks across it, so that it sees all of the floor."""
    x, y, down, level = math.cos(turn), math.sin(turn), math.sin(TILT), math.cos(TILT)
    return [[y, -down * x, level * x, -0.7 * x],
            [-x, -down * y, level * y, -0.7 * y],
            [0, -level, -down, CAMERA_HEIGHT]]


def cast(eye: Vector, ray: Vector) -> float:
    """How many times `ray` fits between `eye` and the nearest surface."""
    nearest = min((walls[step > 0] - start) / step
                  for walls, start, step in zip(ROOM, eye, ray) if step)
    squared = ray[0]**2 + ray[1]**2 + ray[2]**2
    for x, y, radius in BALLS:
        dx, dy, dz = x - eye[0], y - eye[1], radius - eye[2]
        along = ray[0] * dx + ray[1] * dy + ray[2] * dz
        inside = along**2 - squared * (dx**2 + dy**2 + dz**2 - radius**2)
        if along > 0 and inside > 0:
            nearest = min(nearest, (along - math.sqrt(inside)) / squared)
    return nearest


def paint(x: float, y: float, z: float) -> Vector:
    """The colour of a point: balls that are lit from above, a tiled floor and striped walls."""
    for (ball_x, ball_y, radius), color in zip(BALLS, BALL_COLORS):
        if math.dist((x, y, z), (ball_x, ball_y, radius)) < radius + 1e-6:
            return [level * (0.4 + 0.3 * z / radius) for level in color]
    if z < 1e-6:
        return (235, 225, 205) if (x // 0.4 + y // 0.4) % 2 else (150, 120, 95)
    return (170, 200, 185) if (x + y) // 0.25 % 2 else (215, 230, 220)


def look(rows: list[list[float]], scale: int = 1) -> Iterator[tuple[float, Vector]]:
    """Each pixel's depth and ray from the pose `rows`, in a picture `scale` times the usual."""
    eye = [row[3] for row in rows]
    for v, u in itertools.product(range(scale * HEIGHT), range(scale * WIDTH)):
        x, y = (u / scale - WIDTH / 2) / FOCAL_LENGTH, (v / scale - HEIGHT / 2) / FOCAL_LENGTH
        ray = [row[0] * x + row[1] * y + row[2] for row in rows]
        yield cast(eye, ray), ray


def record(frames: Path, trajectory: Path) -> None:
    """Writes raw 16-bit frames in millimetres, and a line of 12 numbers for each."""
    poses = [pose(2 * math.pi * number / N_FRAMES) for number in range(N_FRAMES)]
    frames.write_bytes(array.array(
        "H", (round(1000 * depth) for rows in poses for depth, _ in look(rows))).tobytes())
    trajectory.write_text("".join(" ".join(str(number) for row in rows for number in row) + "\n"
                                  for rows in poses))


def write_png(path: Path, pixels: bytes, width: int, height: int) -> None:
    """`pixels` are 16-bit grey with the high byte first, or 8-bit RGB."""
    stride = len(pixels) // height
    header = struct.pack(">IIBB3x", width, height, *((16, 0) if stride == 2 * width else (8, 2)))
    rows = b"".join(b"\0" + pixels[start:start + stride] for start in range(0, len(pixels), stride))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")))


def record_scan(folder: Path, scale: int = 1) -> None:
    """Writes noisy frames and their colours, without poses, as the TUM RGB-D data set has them:
    PNG files that depth.txt and rgb.txt list, with 5,000 units a metre. Adds camera.yaml."""
    width, height, focal = scale * WIDTH, scale * HEIGHT, scale * FOCAL_LENGTH
    times = [f"{1_300_000_000 + number / 30:.6f}" for number in range(len(SCAN_TURNS))]
    noise = random.Random(0)
    for kind in "depth", "rgb":
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / f"{kind}.txt").write_text("".join(f"{t} {kind}/{t}.png\n" for t in times))
    (folder / "camera.yaml").write_text(
        f"K: [{focal}, 0, {width / 2}, 0, {focal}, {height / 2}, 0, 0, 1]\n")

    for time, rows in zip(times, map(pose, SCAN_TURNS)):
        x, y, z = (row[3] for row in rows)
        depths, colors = bytearray(), bytearray()
        for depth, (dx, dy, dz) in look(rows, scale):
            depths += round(5000 * noise.gauss(depth, 0.001 * depth**2)).to_bytes(2, "big")
            colors.extend(map(int, paint(x + depth * dx, y + depth * dy, z + depth * dz)))
        write_png(folder / "depth" / f"{time}.png", depths, width, height)
        write_png(folder / "rgb" / f"{time}.png", colors, width, height)
