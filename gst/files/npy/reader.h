/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns the data of one array, in pieces of any size, into frames. It holds the numbers of one
 * frame, or all of them if the frames are interleaved. */

#pragma once

#include <gst/base/gstadapter.h>

#include "clvision/memory/layout.h"
#include "rounding.h"

G_BEGIN_DECLS

typedef struct {
  GstClvNpyFrames frames;
  GstClvLayout layout; /* Of the frames that come out. */
  guint64 data_size;
  guint64 position;        /* The bytes of the data that have been read. */
  guint64 next;            /* The number of the next frame. */
  gboolean changed_values; /* As floats, an integer was rounded or a number became infinite. */
  guint8 *held;
} GstClvNpyReader;

void gst_clv_npy_reader_clear (GstClvNpyReader *reader);

/* Makes frame @number the next, or ends the array if it has no such frame. */
void gst_clv_npy_reader_move_to (GstClvNpyReader *reader, guint64 number);

/* Takes as much of the next frame from @input as it can, and returns the frame once it is complete.
 * @rounding gets to see the frame's numbers. NULL if more input is needed, or with @error set. The
 * array must not have ended. */
GstBuffer *gst_clv_npy_reader_read (
    GstClvNpyReader *reader, GstAdapter *input, GstClvNpyRounding *rounding, GError **error);

static inline gboolean
gst_clv_npy_reader_has_ended (const GstClvNpyReader *reader)
{
  return reader->next == reader->frames.count;
}

G_END_DECLS
