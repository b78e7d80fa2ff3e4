/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer's detections as its metas give them, joined with a meta of our own that notes which were
 * cut and which were lost upstream. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct {
  GQuark label;
  gboolean is_unreadable;  /* It stands for a GstAnalytics meta, without that library. */
  GstVideoRectangle box;   /* As the meta has it. */
  GstVideoRectangle whole; /* All of the object, also outside the picture. */
  const gchar *lost_in;    /* An element's interned name, or NULL. */
  /* For a lost detection, how many with its label came out of that element. Any more than these
   * were attached anew. */
  guint n_survivors;
} GstClvNote;

/* An array of GstClvNote: one for each detection of @buffer, and then the lost ones, unless
 * detections with their label have been attached since. */
GArray *gst_clv_notes_read (GstBuffer *buffer);

/* How many of @notes have @label, in any letter case, and were not lost. */
guint gst_clv_notes_count (const GArray *notes, GQuark label);

/* Takes @buffer, and returns it with those of @notes that say more than its metas, in place of any
 * earlier ones. */
GstBuffer *gst_clv_notes_write (GstBuffer *buffer, const GArray *notes);

G_END_DECLS
