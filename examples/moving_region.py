# SPDX-License-Identifier: LGPL-2.1-or-later
"""Hides a region that wanders over a video, by setting clredact's `region` for each frame."""
import math
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def move_region(pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
    caps = pad.get_current_caps()
    fields = caps.get_structure(0)
    width, height = fields.get_int("width")[1], fields.get_int("height")[1]
    seconds, side = info.get_buffer().pts / Gst.SECOND, min(width, height) // 3
    x = (width - side) * (1 + math.sin(1.3 * seconds)) // 2
    y = (height - side) * (1 + math.sin(2 * seconds)) // 2
    Gst.util_set_object_arg(pad.get_parent(), "region", f"<{x},{y},{side},{side}>")
    return Gst.PadProbeReturn.OK


def hide(video: Path, encode: str, output: Path) -> str | None:
    """`encode` is the part of a launch line before the sink. Returns the text of any error."""
    Gst.init([])
    pipeline = Gst.parse_launch("filesrc name=in ! decodebin ! videoconvert ! clredact name=hide ! "
                                f"{encode} filesink name=out")
    pipeline.get_by_name("in").set_property("location", str(video))
    pipeline.get_by_name("out").set_property("location", str(output))
    pipeline.get_by_name("hide").get_static_pad("sink").add_probe(
        Gst.PadProbeType.BUFFER, move_region)
    pipeline.set_state(Gst.State.PLAYING)
    # Short waits let Python notice an interrupt.
    while not (message := pipeline.get_bus().timed_pop_filtered(
            Gst.SECOND // 5, Gst.MessageType.EOS | Gst.MessageType.ERROR)):
        pass
    pipeline.set_state(Gst.State.NULL)
    return message.parse_error()[0].message if message.type == Gst.MessageType.ERROR else None
