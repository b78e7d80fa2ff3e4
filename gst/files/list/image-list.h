/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A text file with a time and a path on each line. Errors give the line and the cause, but not the
 * list. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  GstClockTime time; /* By the list's clock. */
  gchar *path;
  guint line;
} GstClvListedImage;

/* An array of GstClvListedImage in the order of their times. It has at least one, and all their
 * files exist. */
GArray *gst_clv_image_list_load (const gchar *path, GError **error);

G_END_DECLS
