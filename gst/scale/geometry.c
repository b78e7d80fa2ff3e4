/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "geometry.h"

#include <math.h>

GstClvOrientation
gst_clv_orientation_from_direction (GstVideoOrientationMethod direction)
{
  static const GstClvOrientation turns[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { { FALSE, FALSE }, FALSE },
    [GST_VIDEO_ORIENTATION_90R] = { { FALSE, TRUE }, TRUE },
    [GST_VIDEO_ORIENTATION_180] = { { TRUE, TRUE }, FALSE },
    [GST_VIDEO_ORIENTATION_90L] = { { TRUE, FALSE }, TRUE },
    [GST_VIDEO_ORIENTATION_HORIZ] = { { TRUE, FALSE }, FALSE },
    [GST_VIDEO_ORIENTATION_VERT] = { { FALSE, TRUE }, FALSE },
    [GST_VIDEO_ORIENTATION_UL_LR] = { { FALSE, FALSE }, TRUE },
    [GST_VIDEO_ORIENTATION_UR_LL] = { { TRUE, TRUE }, TRUE },
  };

  return turns[direction < G_N_ELEMENTS (turns) ? direction : GST_VIDEO_ORIENTATION_IDENTITY];
}

gboolean
gst_clv_crop_from_numbers (
    GstClvRange crop[2], const GArray *numbers, gint width, gint height, GError **error)
{
  const gdouble *box = (const gdouble *) (gconstpointer) numbers->data;
  gboolean is_whole = numbers->len == 4;

  crop[0] = (GstClvRange){ 0, width };
  crop[1] = (GstClvRange){ 0, height };
  if (numbers->len == 0)
    return TRUE;

  for (guint i = 0; i < numbers->len; i++)
    is_whole &= box[i] == floor (box[i]);
  if (!is_whole) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "crop must be four whole numbers, <x,y,width,height>, or empty for the whole picture.");
    return FALSE;
  }
  if (MIN (box[0], box[1]) < 0 || MIN (box[2], box[3]) < 1 || box[0] + box[2] > width ||
      box[1] + box[3] > height) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "crop=<%g,%g,%g,%g> is empty or reaches outside the picture, which is %dx%d. Give "
        "<x,y,width,height> in the input's pixels, before any turn.",
        box[0], box[1], box[2], box[3], width, height);
    return FALSE;
  }

  for (guint axis = 0; axis < 2; axis++)
    crop[axis] = (GstClvRange){ (gint) box[axis], (gint) box[axis + 2] };
  return TRUE;
}

gdouble
gst_clv_geometry_get_aspect (const GstClvGeometry *geometry, gdouble pixel_aspect)
{
  const gdouble aspect = pixel_aspect * geometry->crop[0].length / geometry->crop[1].length;

  return geometry->orientation.transposes ? 1 / aspect : aspect;
}

void
gst_clv_geometry_add_borders (
    GstClvGeometry *geometry, gdouble aspect, gint n_fields, gboolean is_cropped)
{
  GstClvRange *picture = geometry->picture;
  const gdouble spare[] = { picture[0].length - picture[1].length * aspect,
    picture[1].length - picture[0].length / aspect };
  const gdouble enlargement =
      (gdouble) gst_clv_geometry_get_target (geometry, 0).length / geometry->crop[0].length;

  /* A size that was rounded from the right one gets no borders, and nor does such a crop. */
  if (MIN (fabs (spare[0]), fabs (spare[1])) < 1.001 * MAX (is_cropped ? enlargement : 1, 1))
    return;

  const guint axis = spare[1] > 0;
  const gint unit = axis == 1 ? n_fields : 1, whole = picture[axis].length;
  const gint length = unit * MAX ((gint) lround ((whole - spare[axis]) / unit), 1);
  picture[axis] = (GstClvRange){ (whole - length) / (2 * unit) * unit, length };
}

gboolean
gst_clv_geometry_resizes (const GstClvGeometry *geometry)
{
  return geometry->crop[0].length != gst_clv_geometry_get_target (geometry, 0).length ||
      geometry->crop[1].length != gst_clv_geometry_get_target (geometry, 1).length;
}

gboolean
gst_clv_geometry_move_box (const GstClvGeometry *geometry, gint64 box[4])
{
  gint64 moved[4];

  for (guint axis = 0; axis < 2; axis++) {
    const GstClvRange from = geometry->crop[axis],
                      to = gst_clv_geometry_get_target (geometry, axis);
    const gint64 low = MAX (box[axis] - from.start, 0);
    const gint64 high = MIN (box[axis] + box[axis + 2] - from.start, from.length);

    if (low >= high)
      return FALSE;

    const gint64 start = low * to.length / from.length;
    const gint64 end = (high * to.length + from.length - 1) / from.length;
    const guint target = axis ^ geometry->orientation.transposes;
    moved[target] = to.start + (geometry->orientation.reverses[axis] ? to.length - end : start);
    moved[target + 2] = end - start;
  }
  memcpy (box, moved, sizeof moved);
  return TRUE;
}

void
gst_clv_geometry_move_point_back (const GstClvGeometry *geometry, gdouble point[2])
{
  const gdouble along[] = { point[geometry->orientation.transposes],
    point[!geometry->orientation.transposes] };

  for (guint axis = 0; axis < 2; axis++) {
    const GstClvRange from = geometry->crop[axis],
                      to = gst_clv_geometry_get_target (geometry, axis);
    const gdouble share = (along[axis] - to.start) / to.length;

    point[axis] =
        from.start + from.length * (geometry->orientation.reverses[axis] ? 1 - share : share);
  }
}
