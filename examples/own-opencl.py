#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Shares frames between PyOpenCL and a pipeline, with no trip through the host.

One kernel draws a growing disc, clconvolve blurs it in this program's context, and another kernel
counts the pixels of the soft edge. Only that number is read back.
"""
import sys
from queue import SimpleQueue

import gi
import numpy as np
import pyopencl as cl

gi.require_version("Gst", "1.0")
gi.require_version("GstClvision", "1.0")
from gi.repository import Gst, GstClvision  # noqa: E402

# Rows of a multiple of four bytes have no padding, so the width is also the stride.
WIDTH, HEIGHT = 320, 240
N_FRAMES = 10
N_CANVASES = 3
SOURCE = """
kernel void draw (global uchar *frame, int radius)
{
  const int x = get_global_id (0), y = get_global_id (1), width = get_global_size (0);
  const int dx = x - width / 2, dy = y - get_global_size (1) / 2;
  frame[y * width + x] = dx * dx + dy * dy <= radius * radius ? 255 : 0;
}

kernel void count_edge (global const uchar *frame, ulong offset, global uint *count)
{
  const uchar value = frame[offset + get_global_id (0)];
  if (value >= 32 && value < 224)
    atomic_inc (count);
}
"""


class OpenCL:
    """The program's own context, kernels and buffers. The library takes handles as integers."""

    def __init__(self) -> None:
        context = cl.create_some_context(interactive=False)
        self.shared = GstClvision.Context.new_wrapped(context.int_ptr, context.devices[0].int_ptr)
        self.queue = cl.CommandQueue(context)
        program = cl.Program(context, SOURCE).build()
        self.draw, self.count_edge = program.draw, program.count_edge
        self.count = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
        # Buffers to draw in, each with the pipeline's reads that the drawing must wait for.
        self.idle_canvases: SimpleQueue[tuple[cl.Buffer, list[cl.Event]]] = SimpleQueue()
        for _ in range(N_CANVASES):
            canvas = cl.Buffer(context, cl.mem_flags.READ_WRITE, WIDTH * HEIGHT)
            self.idle_canvases.put((canvas, []))

    def draw_disc(self, radius: int) -> Gst.Buffer:
        """Nothing waits for the drawing but the pipeline's kernels."""
        canvas, reads = self.idle_canvases.get()
        drawn = self.draw(self.queue, (WIDTH, HEIGHT), None, canvas, np.int32(radius),
                          wait_for=reads)

        def take_back(done: int) -> None:
            self.idle_canvases.put((canvas, [cl.Event.from_int_ptr(done)] if done else []))

        buffer = Gst.Buffer.new()
        buffer.append_memory(GstClvision.memory_new_wrapped(
            self.shared, canvas.int_ptr, 0, canvas.size, drawn.int_ptr, take_back))
        return buffer

    def measure(self, buffer: Gst.Buffer) -> int:
        memory = buffer.peek_memory(0)
        count = np.zeros(1, np.uint32)
        handle, offset, ready = GstClvision.memory_begin_read(memory, self.shared)
        # The event is ours to release, and the buffer is not.
        blurred = cl.Event.from_int_ptr(ready, retain=False)
        frame = cl.Buffer.from_int_ptr(handle)

        cl.enqueue_fill_buffer(self.queue, self.count, count, 0, count.nbytes)
        counted = self.count_edge(self.queue, (WIDTH * HEIGHT,), None, frame, np.uint64(offset),
                                  self.count, wait_for=[blurred])
        GstClvision.memory_end_read(memory, counted.int_ptr)
        cl.enqueue_copy(self.queue, count, self.count)
        return int(count[0])


def main() -> None:
    Gst.init([])
    opencl = OpenCL()
    pipeline = Gst.parse_launch(
        f"appsrc name=in caps=video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT},framerate=0/1 "
        "! clconvolve name=blur sigma=3 ! appsink name=out")
    pipeline.set_context(opencl.shared.to_gst_context())
    pipeline.set_state(Gst.State.PLAYING)
    try:
        for radius in range(10, 10 * N_FRAMES + 1, 10):
            pipeline.get_by_name("in").emit("push-buffer", opencl.draw_disc(radius))
            sample = pipeline.get_by_name("out").emit("pull-sample")
            if not sample:
                break
            print(f"radius {radius}: {opencl.measure(sample.get_buffer())} pixels of edge")
        if message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(f"own-opencl.py: {message.parse_error()[0].message}")

        stats = pipeline.get_by_name("blur").get_property("stats")
        print(f"{stats.get_value('uploads')} uploads, {stats.get_value('downloads')} downloads")
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
