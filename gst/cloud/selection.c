/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "selection.h"

#include <math.h>

#include "clvision/launch.h"
#include "select.cl.h"

#define GPU_ITEMS 256

/* The Selection of kernels/cloud/select.cl. */
typedef struct {
  GstClvAffine positions;
  GstClvAffine normals;
  cl_int turns_normals;
  GstClvCropBox box;
} Selection;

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

/* A multiple of the inverse transpose, which keeps normals upright on a stretched surface, and on
 * the same side of a mirrored one. */
static GstClvTransform
map_of_normals (const GstClvTransform *transform)
{
  const gdouble (*m)[4] = transform->rows;
  GstClvTransform cofactors = { 0 };
  gdouble determinant = 0, largest = G_MINDOUBLE;

  for (guint i = 0; i < 9; i++) {
    const guint row = i / 3, column = i % 3;
    const guint r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3,
                c2 = (column + 2) % 3;

    cofactors.rows[row][column] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
    largest = MAX (largest, fabs (cofactors.rows[row][column]));
  }
  for (guint column = 0; column < 3; column++)
    determinant += m[0][column] * cofactors.rows[0][column];
  for (guint i = 0; i < 9; i++)
    cofactors.rows[i / 3][i % 3] /= determinant < 0 ? -largest : largest;
  return cofactors;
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
  const GstClvTransform normals = map_of_normals (transform);
  const Selection selection = { gst_clv_affine_from_transform (transform),
    gst_clv_affine_from_transform (&normals), !only_translates (transform), *box };
  const GstClvSegments segments = gst_clv_divide_into_segments (
      engine, gst_clv_kernel_fit_items (*kernel, GPU_ITEMS), from.count);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    to.offset ? GST_CLV_UPDATE (cloud) : GST_CLV_WRITE (cloud), GST_CLV_VALUE (to),
    GST_CLV_VALUE (selection), GST_CLV_VALUE (segments.length) };

  return gst_clv_kernel_run (*kernel, &segments.grid, args, G_N_ELEMENTS (args), error);
}
