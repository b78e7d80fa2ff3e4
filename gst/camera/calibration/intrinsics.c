/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Focal lengths and principal points, from matrices or by name. */

#include <math.h>

#include "camera/rigid.h"
#include "parts.h"

#define MAX_NUMBERS 16

static const gchar *const FX_KEYS[] = { "focallengthx", "focalx", "flx", "fx", "fu", "mu", NULL };
static const gchar *const FY_KEYS[] = { "focallengthy", "focaly", "fly", "fy", "fv", "mv", NULL };
static const gchar *const CX_KEYS[] = { "cx", "ppx", "cu", "u0", "mx", "principalpointx", NULL };
static const gchar *const CY_KEYS[] = { "cy", "ppy", "cv", "v0", "my", "principalpointy", NULL };

gboolean
gst_clv_check_intrinsics (const GstClvNode *node, const GstClvCamera *camera, GError **error)
{
  const gdouble largest = MAX (MAX (camera->fx, fabs (camera->fy)),
      MAX (fabs (camera->skew), MAX (fabs (camera->cx), fabs (camera->cy))));

  if (largest == 0) {
    return gst_clv_node_fail (
        node, error, "it is all zeros, so the camera is not calibrated. Calibrate it first");
  }
  /* A negative fy mirrors the axis, as in ICL-NUIM. */
  if (MIN (camera->fx, fabs (camera->fy)) < GST_CLV_MIN_FOCAL_LENGTH ||
      largest > GST_CLV_MAX_INTRINSIC) {
    return gst_clv_node_fail (
        node, error, "fx must be positive, fy not zero, and no value above a million pixels");
  }
  return TRUE;
}

static gboolean
take_matrix (
    const GstClvNode *node, const gdouble *m, guint count, GstClvCamera *camera, GError **error)
{
  if (count != 9 && count != 12 && count != 16) {
    return gst_clv_node_fail (node, error,
        "it has %u numbers, but a camera matrix has 9. Check that decimals follow a point, not a "
        "comma",
        count);
  }

  /* Open3D and MATLAB write the matrix by columns. */
  const gboolean by_columns = count == 9 && m[2] == 0 && m[5] == 0 && m[1] == 0;
  const gsize side = count == 9 ? 3 : 4;
  const gsize down = by_columns ? 1 : side;
  const gsize right = by_columns ? side : 1;

  camera->fx = m[0];
  camera->skew = m[right];
  camera->cx = m[2 * right];
  camera->fy = m[down + right];
  camera->cy = m[down + 2 * right];
  if (m[down] != 0 || m[2 * down] != 0 || m[2 * down + right] != 0 || m[2 * down + 2 * right] != 1)
    return gst_clv_node_fail (node, error, "it is not of the form fx 0 cx, 0 fy cy, 0 0 1");
  return gst_clv_check_intrinsics (node, camera, error);
}

gboolean
gst_clv_read_matrix (const GstClvNode *node, GstClvCamera *camera, GError **error)
{
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  if (!gst_clv_node_read_numbers (node, numbers, MAX_NUMBERS, &count, error))
    return FALSE;
  return gst_clv_all_zero (numbers, count)
      ? gst_clv_check_intrinsics (node, &(GstClvCamera){ 0 }, error)
      : take_matrix (node, numbers, count, camera, error);
}

gboolean
gst_clv_read_projection (const GstClvNode *matrix, const GstClvNode *rotation,
    GstClvProjection *projection, GError **error)
{
  GstClvCamera *camera = &projection->camera;
  gdouble m[MAX_NUMBERS];
  guint count = 0;

  if (matrix && !gst_clv_node_read_numbers (matrix, m, MAX_NUMBERS, &count, error))
    return FALSE;
  if (gst_clv_all_zero (m, count))
    return TRUE;
  if (!take_matrix (matrix, m, count, camera, error))
    return FALSE;

  projection->is_known = TRUE;
  if (count >= 12) {
    /* The fourth column is the camera matrix times the shift. */
    gdouble *shift = projection->shift;

    shift[2] = m[11];
    shift[1] = (m[7] - camera->cy * shift[2]) / camera->fy;
    shift[0] = (m[3] - camera->cx * shift[2] - camera->skew * shift[1]) / camera->fx;
  }
  /* A driver that does not rectify leaves the rotation at zeros. */
  if (rotation && gst_clv_node_read_exactly (rotation, m, 9, NULL)) {
    const GstClvTransform turn = gst_clv_rigid_new (m, NULL, 1);

    if (gst_clv_is_rigid (&turn))
      projection->rotation = turn;
  }
  return TRUE;
}

gchar *
gst_clv_get_focal_label (const GstClvNode *entry)
{
  g_autofree gchar *key = gst_clv_fold_key (entry->key);
  GstClvPlace place = { entry->parent };

  for (const gchar *const *stem = FX_KEYS; *stem && gst_clv_node_get_text (entry); stem++) {
    g_autofree gchar *label = gst_clv_get_label (key, *stem);

    if (!label)
      continue;
    g_strlcpy (place.label, label, sizeof place.label);
    if (gst_clv_place_find (&place, CX_KEYS))
      return g_steal_pointer (&label);
  }
  return NULL;
}

gboolean
gst_clv_read_named_intrinsics (const GstClvPlace *place, GstClvCamera *camera, GError **error)
{
  const GstClvNode *fx = gst_clv_place_find (place, FX_KEYS);
  const GstClvNode *skew = gst_clv_place_find (place, GST_CLV_KEYS ("skew"));
  const struct {
    const gchar *name;
    const GstClvNode *entry;
    gdouble *field;
  } numbers[] = {
    { "fx", fx, &camera->fx },
    { "fy", gst_clv_place_find (place, FY_KEYS), &camera->fy },
    { "cx", gst_clv_place_find (place, CX_KEYS), &camera->cx },
    { "cy", gst_clv_place_find (place, CY_KEYS), &camera->cy },
  };

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    if (!numbers[i].entry) {
      return gst_clv_node_fail (fx ? fx : place->section, error,
          "its camera has no %s. Give fx, fy, cx and cy", numbers[i].name);
    }
    if (!gst_clv_node_read_exactly (numbers[i].entry, numbers[i].field, 1, error))
      return FALSE;
  }
  return (!skew || gst_clv_node_read_exactly (skew, &camera->skew, 1, error)) &&
      gst_clv_check_intrinsics (fx, camera, error);
}
