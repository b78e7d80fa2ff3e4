/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The total of the last few items of a stream. An item costs the same however long the window is,
 * and none is ever subtracted, so one that has left leaves no rounding error behind. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Adds @from to @into and returns it. A NULL @into gives a copy. */
typedef gpointer (*GstClvMergeFunc) (gpointer into, gconstpointer from);

/* Starts as zeros but for its two functions. */
typedef struct {
  GstClvMergeFunc merge;
  GDestroyNotify free;

  guint64 length; /* How many items the total holds. Read-only. */

  /*< private >*/
  GQueue older; /* Each entry is the total of one item and all later items of this queue. */
  GQueue newer;
  gpointer newer_total;
  gpointer total; /* Of both, while there are older ones. */
} GstClvWindow;

/* Takes @item and returns the total of the last @limit items, valid until the next call. A @limit
 * of 0 totals all items but keeps none, so a later call with another limit starts an empty
 * window. */
gconstpointer gst_clv_window_push (GstClvWindow *window, gpointer item, guint limit);

void gst_clv_window_clear (GstClvWindow *window);

G_END_DECLS
