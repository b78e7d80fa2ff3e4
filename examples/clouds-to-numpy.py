#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Takes the clouds of a 16-bit depth picture or video as NumPy arrays, and describes each."""
import argparse
import sys
from typing import Iterator

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

PIPELINE = ("filesrc name=file ! decodebin ! cldepthtocloud name=cloud ! "
            "appsink name=sink sync=false max-buffers=2")


def to_array(sample: Gst.Sample) -> np.ndarray:
    """An organized XYZ cloud as (height, width, 3) metres, with NaN where there is no point."""
    caps = sample.get_caps()
    fields = caps.get_structure(0)
    buffer = sample.get_buffer()
    points = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), "<f4")
    return points.reshape(fields.get_value("height"), fields.get_value("width"), 3)


def clouds(depth_path: str, calibration_path: str) -> Iterator[np.ndarray]:
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("file").set_property("location", depth_path)
    pipeline.get_by_name("cloud").set_property("calibration", calibration_path)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            # Not pull-sample, which would wait for ever after an error upstream.
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                yield to_array(sample)
            elif message := pipeline.get_bus().pop_filtered(
                    Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING):
                if message.type == Gst.MessageType.EOS:
                    return
                if message.type == Gst.MessageType.ERROR:
                    raise message.parse_error()[0]
                warning = message.parse_warning()[0]
                # The pipeline would wait for ever if decodebin has no track for our element.
                if warning.matches(Gst.parse_error_quark(), Gst.ParseError.DELAYED_LINK):
                    raise GLib.Error(f"{depth_path} has no depth that GStreamer can decode.")
                print(warning.message, file=sys.stderr)
    finally:
        pipeline.set_state(Gst.State.NULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("depth", help="a PNG or an FFV1 video, in millimetres")
    parser.add_argument("calibration", help="the depth camera's file")
    arguments = parser.parse_args()
    Gst.init([])

    try:
        for number, cloud in enumerate(clouds(arguments.depth, arguments.calibration)):
            points = cloud[~np.isnan(cloud[..., 2])]
            summary = f"cloud {number}: {len(points)} points"
            if len(points):
                x, y, z = points.mean(axis=0, dtype=float)
                summary += f", centred on ({x:.3f}, {y:.3f}, {z:.3f}) m"
            print(summary)
    except GLib.Error as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main()
