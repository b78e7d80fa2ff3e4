/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Frames whose right result is known at a glance: a ramp, which one element moves left a pixel. */

#pragma once

#include "support.h"

#define RAMP_WIDTH 12
#define RAMP_HEIGHT 3
#define RAMP_SIZE ((gsize) RAMP_WIDTH * RAMP_HEIGHT)
#define RAMP_CAPS "video/x-raw, format=GRAY8, width=12, height=3, framerate=30/1"
#define SHIFT "clconvolve taps-x=<1,0,0> border=wrap"

static inline guint8
ramp_value (guint frame, gsize index, guint shifts)
{
  return (guint8) (frame + index - index % RAMP_WIDTH + (index + shifts) % RAMP_WIDTH);
}

static inline GstBuffer *
ramp_write (GstBuffer *buffer, guint frame)
{
  guint8 bytes[RAMP_SIZE];

  for (gsize i = 0; i < RAMP_SIZE; i++)
    bytes[i] = ramp_value (frame, i, 0);
  fail_unless_equals_uint64 (gst_buffer_fill (buffer, 0, bytes, RAMP_SIZE), RAMP_SIZE);
  return buffer;
}

/* In system memory. */
static inline GstBuffer *
ramp_new (guint frame)
{
  return ramp_write (gst_buffer_new_allocate (NULL, RAMP_SIZE, NULL), frame);
}

static inline void
ramp_expect (GstBuffer *buffer, guint frame, guint shifts)
{
  guint8 bytes[RAMP_SIZE];

  for (gsize i = 0; i < RAMP_SIZE; i++)
    bytes[i] = ramp_value (frame, i, shifts);
  gst_check_buffer_data (buffer, bytes, RAMP_SIZE);
}

/* Takes @input. */
static inline void
ramp_process (GstHarness *harness, GstBuffer *input, guint frame, guint shifts)
{
  g_autoptr (GstBuffer) output = clv_harness_process (harness, input);

  ramp_expect (output, frame, shifts);
}
