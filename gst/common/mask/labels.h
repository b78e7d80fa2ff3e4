/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which detections the property roi-type selects, and the warning for labels that never come. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Whether @roi_type, which may be NULL, names any label. */
gboolean gst_clv_labels_are_set (const gchar *roi_type);

/* The labels that a stream has brought since roi-type last changed. A struct of zeros is empty. */
typedef struct {
  gchar *roi_type;
  GHashTable *seen; /* From each label to whether it is selected. */
  gboolean frame_has_others;
  guint frames_with_others;
  gboolean is_reviewed;
} GstClvLabelWatch;

void gst_clv_label_watch_clear (GstClvLabelWatch *watch);

/* Returns whether @roi_type selects @label, which may be NULL, and notes the label. Letter case and
 * surrounding space do not count. */
gboolean gst_clv_label_watch_select (
    GstClvLabelWatch *watch, const gchar *roi_type, const gchar *label);

/* Call this after each frame's labels, and at the stream's end. It makes @element warn, once, if a
 * label of roi-type has never come while others have. */
void gst_clv_label_watch_review (GstClvLabelWatch *watch, GstElement *element, gboolean is_end);

G_END_DECLS
