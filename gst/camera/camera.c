/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "camera.h"

#include <gst/gst.h>
#include <math.h>

gboolean
gst_clv_refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
gst_clv_all_zero (const gdouble *values, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (values[i] != 0)
      return FALSE;
  }
  return TRUE;
}

/* NULL if @model takes @count coefficients, or else a phrase that says how many it takes. */
static const gchar *
get_count_rule (GstClvLensModel model, guint count)
{
  if (count == 0 || count == 4)
    return NULL;
  if (model == GST_CLV_LENS_EQUIDISTANT)
    return "the equidistant model takes 4";
  if (model == GST_CLV_LENS_MODIFIED_BROWN_CONRADY)
    return count == 5 ? NULL : "the modified Brown-Conrady model takes 4 or 5";
  return count == 5 || count == 8 || count == 12 || count == 14
      ? NULL
      : "the plumb-bob model takes 4, 5, 8, 12 or 14, in OpenCV's order";
}

gboolean
gst_clv_camera_set_lens (GstClvCamera *camera, GstClvLensModel model, const gdouble *coefficients,
    guint count, GError **error)
{
  /* RealSense's drivers pad a fisheye's four coefficients with a zero. */
  if (model == GST_CLV_LENS_EQUIDISTANT && count == 5 && coefficients[4] == 0)
    count = 4;

  const gchar *rule = get_count_rule (model, count);
  if (rule) {
    return gst_clv_refuse (error, "there are %u distortion coefficients, but %s", count, rule);
  }

  camera->model = model;
  camera->n_coefficients = count;
  for (guint i = 0; i < GST_CLV_MAX_COEFFICIENTS; i++)
    camera->coefficients[i] = i < count ? coefficients[i] : 0;
  return TRUE;
}

gboolean
gst_clv_camera_equal (const GstClvCamera *a, const GstClvCamera *b)
{
  for (guint i = 0; i < GST_CLV_MAX_COEFFICIENTS; i++) {
    if (a->coefficients[i] != b->coefficients[i])
      return FALSE;
  }
  return a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy &&
      a->skew == b->skew && a->model == b->model;
}

gboolean
gst_clv_camera_is_pinhole (const GstClvCamera *camera)
{
  return camera->model != GST_CLV_LENS_EQUIDISTANT && camera->skew == 0 &&
      gst_clv_all_zero (camera->coefficients, camera->n_coefficients);
}

gdouble
gst_clv_camera_get_centre_offset (const GstClvCamera *camera, gint width, gint height)
{
  return MAX (fabs ((camera->cx + 0.5) / width - 0.5), fabs ((camera->cy + 0.5) / height - 0.5));
}

void
gst_clv_camera_scale (GstClvCamera *camera, gdouble scale_x, gdouble scale_y)
{
  camera->fx *= scale_x;
  camera->skew *= scale_x;
  camera->fy *= scale_y;
  camera->cx = (camera->cx + 0.5) * scale_x - 0.5;
  camera->cy = (camera->cy + 0.5) * scale_y - 0.5;
}

gboolean
gst_clv_same_aspect_ratio (gint width, gint height, gint other_width, gint other_height)
{
  const gdouble product = (gdouble) width * other_height;
  const gdouble mismatch = fabs (product - (gdouble) height * other_width);

  /* Less than a pixel along either side of the smaller picture, and less than 1%. */
  return mismatch < MIN (MAX (width, other_width), MAX (height, other_height)) &&
      mismatch < 0.01 * product;
}
