#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Pulls a video out of focus and back, with a controller on clconvolve's sigma."""
import argparse
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstController", "1.0")
from gi.repository import Gst, GstController  # noqa: E402

PIPELINE = ("filesrc name=in ! decodebin ! clconvolve name=blur ! "
            "x264enc pass=qual quantizer=18 ! mp4mux ! filesink name=out")


def animate(blur: Gst.Element, sigma: float, seconds: float) -> None:
    curve = GstController.InterpolationControlSource()
    curve.set_property("mode", GstController.InterpolationMode.LINEAR)
    for time, value in (0, 0), (seconds / 2, sigma), (seconds, 0):
        curve.set(round(time * Gst.SECOND), value)
    blur.add_control_binding(GstController.DirectControlBinding.new_absolute(blur, "sigma", curve))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a video")
    parser.add_argument("output", help="the MP4 to write")
    parser.add_argument("--sigma", type=float, default=20, help="at the peak (default: 20)")
    parser.add_argument("--seconds", type=float, default=2, help="out and back (default: 2)")
    arguments = parser.parse_args()
    Gst.init([])

    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("in").set_property("location", arguments.input)
    pipeline.get_by_name("out").set_property("location", arguments.output)
    blur = pipeline.get_by_name("blur")
    animate(blur, arguments.sigma, arguments.seconds)

    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)

    stats = blur.get_property("stats")
    print(f"{stats.get_value('frames')} frames on {blur.get_property('device-name')}")


if __name__ == "__main__":
    main()
