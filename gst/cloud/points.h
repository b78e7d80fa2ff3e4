/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The points of one cloud, as kernels take them. */

#pragma once

#include "clvision/memory/layout.h"
#include "kernels/cloud/arguments.h"

G_BEGIN_DECLS

/* At the start of a block. */
static inline GstClvPoints
gst_clv_points_new (const GstClvPointFormat *format, guint count)
{
  return (GstClvPoints){ 0, count, format->words, format->color, format->normal };
}

static inline GstClvPoints
gst_clv_points_of (const GstClvLayout *cloud)
{
  GstClvPoints points = gst_clv_points_new (&cloud->point, cloud->width * cloud->height);

  points.offset = cloud->components[0].offset;
  return points;
}

/* The room to keep for @count points, given the present @room. Compact clouds differ in length, so
 * the room grows by more than is needed. */
static inline guint
gst_clv_points_grow_room (guint room, guint count)
{
  return count <= room ? room : count + MIN (count / 2, 1U << 22);
}

G_END_DECLS
