/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which part of the input goes where in the output. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Any of the eight flips and turns: the input's axes are reversed, and then exchanged. */
typedef struct {
  gboolean reverses[2];
  gboolean transposes;
} GstClvOrientation;

/* The pixels from @start up to @start + @length on one axis. */
typedef struct {
  gint start;
  gint length;
} GstClvRange;

/* Each pair is x and y. */
typedef struct {
  GstClvRange crop[2];
  GstClvOrientation orientation;
  GstClvRange picture[2]; /* The output without its borders. */
} GstClvGeometry;

/* `auto` and `custom` give the identity. */
GstClvOrientation gst_clv_orientation_from_direction (GstVideoOrientationMethod direction);

/* The `crop` property's @numbers as a part of a frame of this size: all of it if there are none, or
 * if they are wrong. */
gboolean gst_clv_crop_from_numbers (
    GstClvRange crop[2], const GArray *numbers, gint width, gint height, GError **error);

/* The width over the height of the crop, as it is displayed once turned. @pixel_aspect is the
 * input's. */
gdouble gst_clv_geometry_get_aspect (const GstClvGeometry *geometry, gdouble pixel_aspect);

/* Narrows the picture to its middle part whose width is @aspect times its height in pixels. Its
 * rows start and end at multiples of @n_fields. */
void gst_clv_geometry_add_borders (
    GstClvGeometry *geometry, gdouble aspect, gint n_fields, gboolean is_cropped);

/* The range of the output that the input's @axis is mapped to. */
static inline GstClvRange
gst_clv_geometry_get_target (const GstClvGeometry *geometry, guint axis)
{
  return geometry->picture[axis ^ geometry->orientation.transposes];
}

gboolean gst_clv_geometry_resizes (const GstClvGeometry *geometry);

/* Replaces a @box of the input by the output pixels that it touches. FALSE if it touches none. */
gboolean gst_clv_geometry_move_box (const GstClvGeometry *geometry, gint64 box[4]);

/* Replaces a @point of the output by the input's. */
void gst_clv_geometry_move_point_back (const GstClvGeometry *geometry, gdouble point[2]);

G_END_DECLS
