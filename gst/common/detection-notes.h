/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer's detections as its metas give them, joined with a meta of our own. Our meta notes which
 * detections were cut and which were lost upstream. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct {
  GQuark label;
  /* The note stands for a GstAnalytics meta that this build cannot read. */
  gboolean is_unreadable;
  GstVideoRectangle box;   /* As the meta has it. */
  GstVideoRectangle whole; /* All of the object, also outside the picture. */
  const gchar *lost_in;    /* The interned name of the element that lost the detection, or NULL. */
  /* For a lost detection, how many detections with its label came out of the element @lost_in. If a
   * buffer has more, a later detector has attached them. */
  guint n_survivors;
} GstClvNote;

/* An array of GstClvNote: one for each detection of @buffer, and then the lost ones, unless
 * detections with their label have been attached since. */
GArray *gst_clv_notes_read (GstBuffer *buffer);

/* How many of @notes have @label, in any letter case, and were not lost. */
guint gst_clv_notes_count (const GArray *notes, GQuark label);

/* Takes @buffer, and returns it with the @notes of cut and lost detections, in place of any earlier
 * notes. */
GstBuffer *gst_clv_notes_write (GstBuffer *buffer, const GArray *notes);

G_END_DECLS
