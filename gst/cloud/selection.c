/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "selection.h"

#include "clvision/program/launch.h"
#include "common/normals.h"
#include "select.cl.h"

#define GPU_ITEMS 256

gboolean
gst_clv_crop_box_from_numbers (GstClvCropBox *box, const GArray *numbers, GError **error)
{
  if (numbers->len != 0 && numbers->len != 6) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "box has %u numbers. Give 6: <xmin,ymin,zmin,xmax,ymax,zmax>.", numbers->len);
    return FALSE;
  }

  for (guint axis = 0; axis < 3; axis++) {
    const gdouble low = numbers->len ? g_array_index (numbers, gdouble, axis) : -G_MAXFLOAT;
    const gdouble high = numbers->len ? g_array_index (numbers, gdouble, axis + 3) : G_MAXFLOAT;

    if (!(low <= high)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "box runs from %g down to %g along %c, which keeps no point. Give the three minima "
          "first: <xmin,ymin,zmin,xmax,ymax,zmax>.",
          low, high, "xyz"[axis]);
      return FALSE;
    }
    box->low[axis] = (cl_float) CLAMP (low, -G_MAXFLOAT, G_MAXFLOAT);
    box->high[axis] = (cl_float) CLAMP (high, -G_MAXFLOAT, G_MAXFLOAT);
  }
  return TRUE;
}

static gboolean
only_translates (const GstClvTransform *transform)
{
  for (guint i = 0; i < 9; i++) {
    if (transform->rows[i / 3][i % 3] != (i / 3 == i % 3))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_select_points (GstClvKernel **kernel, GstClvEngine *engine, const GstClvFrame *in,
    const GstClvTransform *transform, const GstClvCropBox *box, GstClvBlock *cloud, GstClvPoints to,
    GError **error)
{
  if (!gst_clv_kernel_ensure (kernel, engine, select_cl, "", "select_points", error))
    return FALSE;

  const GstClvPoints from = gst_clv_points_of (&in->layout);
  const GstClvSelection selection = { gst_clv_affine_from_transform (transform),
    gst_clv_affine_for_normals (transform), !only_translates (transform), *box };
  const GstClvSegments segments = gst_clv_divide_into_segments (
      engine, gst_clv_kernel_fit_items (*kernel, GPU_ITEMS), from.count);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    to.offset ? GST_CLV_UPDATE (cloud) : GST_CLV_WRITE (cloud), GST_CLV_VALUE (to),
    GST_CLV_VALUE (selection), GST_CLV_VALUE (segments.length) };

  return gst_clv_kernel_run (*kernel, &segments.grid, args, G_N_ELEMENTS (args), error);
}
