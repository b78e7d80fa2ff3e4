/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns the numbers of a file's records into a cloud. Its memory grows with the points that have
 * come, not with the count that a header claims. */

#pragma once

#include "clvision/memory/layout.h"
#include "file-layout.h"

G_BEGIN_DECLS

typedef struct {
  GstClvPointFormat format;
  gboolean keeps_holes;
  gdouble origin[3];
  gsize count;

  /*< private >*/
  const GstClvFileLayout *file;
  guint32 *words;
  gsize room;
  /* R, G and B of each point, if they are wider than bytes. Their scale is known only after the
   * last point. */
  gfloat *wide_colors;
  gboolean has_wide_colors;
  gboolean checks_rounding;
  gdouble worst_rounding, low[3], high[3];
} GstClvPointList;

/* @list is zeros, but for its first three members. @file must outlast it. */
void gst_clv_point_list_start (GstClvPointList *list, const GstClvFileLayout *file);
/* @values has a number for each GstClvRole that the file has. */
gboolean gst_clv_point_list_add (GstClvPointList *list, const gdouble *values, GError **error);
GstBuffer *gst_clv_point_list_finish (GstClvPointList *list, GError **error);
void gst_clv_point_list_clear (GstClvPointList *list);

G_END_DECLS
