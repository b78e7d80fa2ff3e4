# SPDX-License-Identifier: LGPL-2.1-or-later
"""The video guide's recipes that filter, scale, tone-map and undistort."""
from pathlib import Path

import cv2
import numpy as np

import light_reference
from recipe import (ACCURATELY, Outcome, code_of, gaussian, read_film, resize, shell, to_bytes,
                    write_film)
from scene import HEIGHT, WIDTH, X, Y, glow, skyline, town


def first_frame(folder: Path, name: str) -> np.ndarray:
    """The frame at its own size, and turned as the film's tag says."""
    png = shell(f"ffmpeg -v error -i {name} {ACCURATELY} -frames:v 1 -c:v png -f image2pipe -",
                folder)
    return cv2.imdecode(np.frombuffer(png, "u1"), cv2.IMREAD_COLOR)


def tag_as_turned(folder: Path) -> None:
    """Tells players to turn in.mp4 clockwise, as a phone does for a film stored on its side."""
    (folder / "in.mp4").rename(folder / "flat.mp4")
    # The second form is for FFmpeg 5, which lacks the first one's option.
    shell("ffmpeg -v quiet -display_rotation 270 -i flat.mp4 -c copy in.mp4 || "
          "ffmpeg -v error -i flat.mp4 -c copy -metadata:s:v rotate=270 in.mp4", folder)


def blur(folder: Path, has_sound: bool = True) -> Outcome:
    # Longer than an encoder's look-ahead, so that the sound has to wait for it.
    write_film(folder, [town()] * 150)
    if has_sound:
        shell("mv in.mp4 mute.mp4 && "
              "ffmpeg -v error -i mute.mp4 -f lavfi -i sine=d=6 -c:v copy in.mp4", folder)
    shell(code_of("Blur"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "blurred.mp4")[-1]
    return Outcome(before, after, gaussian(before, 3))


def sharpen(folder: Path) -> Outcome:
    write_film(folder, [gaussian(town(), 1.2)] * 2)
    shell(code_of("Sharpen"), folder)
    return Outcome(read_film(folder, "in.mp4")[-1], read_film(folder, "sharpened.mp4")[-1], town())


def sobel_edges(folder: Path) -> Outcome:
    before = to_bytes(town())
    cv2.imwrite(str(folder / "color.png"), before)
    shell(code_of("Sobel edges"), folder)
    after = cv2.imread(str(folder / "edges.png"))
    luma = before @ [0.0722, 0.7152, 0.2126]
    slope = cv2.Sobel(luma, -1, 1, 0, borderType=cv2.BORDER_REPLICATE) / 4
    return Outcome(before, after[..., 0], (slope + 127.5).clip(0, 255))


def hdr(folder: Path) -> Outcome:
    """The film is 10-bit PQ, stored on its side. Its sun has nearly 1,000 cd/m²."""
    ordinary, wide = ("bt709", "gamma"), ("bt2020", "pq")
    light = light_reference.to_light(town()[..., ::-1] / 255, *ordinary)
    light *= 1 + 3.9 * glow(192, 76, 24, 24)
    to_wide = np.linalg.solve(*map(light_reference.xyz_matrix, ("bt2020", "bt709")))
    signal = light_reference.to_signal(light @ to_wide.T, *wide)
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt rgb48le -s {HEIGHT}x{WIDTH} -i - {ACCURATELY} "
          "-vf scale=out_color_matrix=bt2020,format=yuv420p10le,"
          "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084 "
          "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc -crf 4 in.mp4", folder,
          np.rint(65535 * np.rot90(signal)).astype("<u2").tobytes() * 3)
    tag_as_turned(folder)
    shell(code_of("HDR to the web"), folder)
    pixels = shell(f"ffmpeg -v error -i in.mp4 {ACCURATELY} -frames:v 1 -f rawvideo "
                   "-pix_fmt rgb48le -", folder)
    stored = np.frombuffer(pixels, "<u2").reshape(HEIGHT, WIDTH, 3) / 65535
    ideal = light_reference.convert(stored, wide, ordinary)
    return Outcome(255 * stored[..., ::-1], first_frame(folder, "web.mp4"), 255 * ideal[..., ::-1])


def upright_to_wide(folder: Path) -> Outcome:
    write_film(folder, [np.rot90(resize(town(), WIDTH)[:, 160:160 + HEIGHT])] * 2)
    tag_as_turned(folder)
    shell(code_of("Make an upright phone video wide"), folder)
    before, after = first_frame(folder, "in.mp4"), first_frame(folder, "wide.mp4")
    ideal = 0.6 * resize(gaussian(resize(before, 180), 4), 1920)[600:1320]
    ideal[:, 400:880] = resize(before, 720)
    return Outcome(before, after, ideal)


def two_sizes(folder: Path) -> Outcome:
    """`before` is the larger copy."""
    write_film(folder, [skyline()] * 2)
    shell(code_of("Make two sizes from one decode"), folder)
    large, small = first_frame(folder, "720p.mp4"), first_frame(folder, "360p.mp4")
    return Outcome(large, small, resize(first_frame(folder, "in.mp4"), 360))


def undistort(folder: Path) -> Outcome:
    """The town is filmed through a lens with barrel distortion. The ideal is OpenCV's result."""
    matrix = np.array([[230, 0, (WIDTH - 1) / 2], [0, 230, (HEIGHT - 1) / 2], [0, 0, 1]])
    distortion = np.array([-0.3, 0.09, 0, 0, 0])
    (folder / "wide.yaml").write_text(f"K: {matrix.ravel().tolist()}\nD: {distortion.tolist()}\n"
                                      f"image_size: [{WIDTH}, {HEIGHT}]\n")

    across, down = X - matrix[0, 2], Y - matrix[1, 2]
    radius, straight = np.hypot(across, down) / 230, np.linspace(0, 2, 1000)
    bent = straight * (1 + distortion[0] * straight ** 2 + distortion[1] * straight ** 4)
    stretch = np.interp(radius, bent, straight) / radius
    seen = np.dstack([across, down]) * stretch[..., None] + matrix[:2, 2]
    # The lens sees past the town's edges, where the houses and the cobbles repeat.
    around = np.pad(town(), [(0, 0), (WIDTH, WIDTH), (0, 0)], "wrap")
    around = np.vstack([around, around[:-34:-1], around[-33:]])
    write_film(folder, [cv2.remap(around, (seen + [WIDTH, 0]).astype("f4"), None, cv2.INTER_CUBIC,
                                  borderMode=cv2.BORDER_REPLICATE)] * 3)

    shell(code_of("Straighten a lens"), folder)
    before, after = read_film(folder, "in.mp4")[-1], read_film(folder, "straight.mp4")[-1]
    return Outcome(before, after, cv2.undistort(before, matrix, distortion))
