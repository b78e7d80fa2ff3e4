# SPDX-License-Identifier: LGPL-2.1-or-later
"""clprogram beside FFmpeg's program_opencl, a copy on the device, and itself on RGBA."""
import tempfile
from pathlib import Path
from typing import Iterator

from bench import Limit, Pipeline, Row, SelfTimed, at_most, faster, video
from peers import ffmpeg_filter
from rows_start import ColdStart, live

FOLDER = tempfile.TemporaryDirectory()
PIXELATE_KERNEL = (
    "kernel void pixelate (write_only image2d_t out, uint index, read_only image2d_t in) {"
    "const int2 at = (int2) (get_global_id (0), get_global_id (1));"
    "write_imagef (out, at, read_imagef (in, at / 16 * 16)); }")
INVERT = ("float4 effect (Frame f, int2 at) { const float4 color = pixel_at (f.input, at);"
          "return (float4) (1 - color.xyz, color.w); }")


def program_opencl() -> SelfTimed:
    """From the host to the host, as our rows are."""
    path = Path(FOLDER.name, "pixelate.cl")
    path.write_text(PIXELATE_KERNEL)
    return ffmpeg_filter("FFmpeg program_opencl",
                         f"hwupload,program_opencl={path}:pixelate,hwdownload", "rgba", "1920x1080",
                         ["-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"])


def with_effect(name: str, format_name: str, label: str = "ours") -> Pipeline:
    caps = video(format_name, 1920, 1080)
    if name == "invert":
        return Pipeline(f'clprogram source="{INVERT}"', caps, name=label)
    if name == "deinterlace":
        caps += ",interlace-mode=interleaved"
    if name == "overlay":
        return Pipeline("clprogram location=overlay.cl use-companion=true", caps, name=label,
                        companion_caps=video("RGBA", 256, 128))
    return Pipeline(f"clprogram location={name}.cl", caps, name=label)


def rows() -> Iterator[Row]:
    for name in "invert", "pixelate", "median", "overlay", "chroma-key", "deinterlace", "denoise":
        for format_name in "I420", "NV12":
            yield Row(f"{name} effect {format_name} 1080p", with_effect(name, format_name),
                      [with_effect(name, "RGBA", "the same on RGBA")], at_most(1.3), device="cpu")
    for name in "pixelate", "denoise":
        for format_name in "NV12", "RGBA":
            yield Row(f"cold first frame, live {name} effect {format_name} 1080p",
                      ColdStart(live(f"clprogram location={name}.cl", format_name)), [ColdStart()],
                      at_most(2), frames=1, warms_up=False)

    full_hd, ffmpeg = video("RGBA", 1920, 1080), program_opencl()
    effect = "clprogram location=pixelate.cl params=size=16"

    yield Row("pixelate RGBA 1080p, as an effect", Pipeline(effect, full_hd), [ffmpeg], faster(5),
              device="cpu")
    yield Row("pixelate RGBA 1080p, in FFmpeg's form",
              Pipeline(f'clprogram kernel=pixelate source="{PIXELATE_KERNEL}"', full_hd), [ffmpeg],
              faster(1), device="cpu")
    frame_bytes = 3840 * 2160 * 4
    yield Row("inverting effect RGBA 4K, resident",
              Pipeline(f'clprogram source="{INVERT}"', video("RGBA", 3840, 2160), resident=True),
              [Limit("copy", frame_bytes, frame_bytes)], faster(0.7), device="gpu")
