# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs pipelines inside the test's process, so that many of them share one start of the driver."""
import pytest

gi = pytest.importorskip("gi")
gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402, F401

Gst.init(None)
TIMEOUT = 300 * Gst.SECOND


def play(pipeline):
    """Plays a pipeline or a launch line to its end. Gives the text of its error, or None."""
    if isinstance(pipeline, str):
        pipeline = Gst.parse_launch(pipeline)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        TIMEOUT, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    assert message, "the pipeline hangs"
    return message.parse_error()[0].message if message.type == Gst.MessageType.ERROR else None
