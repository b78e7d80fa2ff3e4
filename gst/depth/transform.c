/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform.h"

#include <math.h>

#define MAX_NUMBERS 16
#define MAX_MAGNITUDE 1e9
/* In metres. Cameras further apart than this were most likely calibrated in millimetres. */
#define MAX_BASELINE 10
/* Loose enough for a matrix that was typed with two decimals. */
#define ROTATION_TOLERANCE 0.02
#define META_SOURCE "The transform field of a buffer's " GST_CLV_TRANSFORM_META

gboolean
gst_clv_transform_from_numbers (GstClvTransform *transform, const gdouble *numbers, guint count,
    const gchar *source, GError **error)
{
  if (count != 0 && count != 12 && count != 16) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s has %u numbers. Give 12 or 16: a 3x4 or 4x4 matrix, row by row.", source, count);
    return FALSE;
  }
  /* The slack is for matrices that were inverted in single precision. */
  if (count == 16 &&
      !(fabs (numbers[12]) + fabs (numbers[13]) + fabs (numbers[14]) + fabs (numbers[15] - 1) <
          1e-5)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s does not end in 0, 0, 0, 1. Give the matrix row by row, with the translation at the "
        "end of each row.",
        source);
    return FALSE;
  }

  *transform = GST_CLV_TRANSFORM_IDENTITY;
  for (guint i = 0; i < MIN (count, 12); i++) {
    if (!(fabs (numbers[i]) <= MAX_MAGNITUDE)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "%s has %g as number %u. Give finite numbers of at most %g.", source, numbers[i], i + 1,
          MAX_MAGNITUDE);
      return FALSE;
    }
    transform->rows[i / 4][i % 4] = numbers[i];
  }
  return TRUE;
}

/* Rodrigues' formula, for a vector along the axis whose length is the angle. */
static void
rotate_by_vector (GstClvTransform *transform, const gdouble *vector)
{
  const gdouble angle = hypot (hypot (vector[0], vector[1]), vector[2]);
  const gdouble scale = angle > 0 ? 1 / angle : 0;
  const gdouble axis[3] = { vector[0] * scale, vector[1] * scale, vector[2] * scale };
  const gdouble cross[3][3] = {
    { 0, -axis[2], axis[1] },
    { axis[2], 0, -axis[0] },
    { -axis[1], axis[0], 0 },
  };

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++) {
      transform->rows[row][column] = (row == column ? cos (angle) : 0) +
          (1 - cos (angle)) * axis[row] * axis[column] + sin (angle) * cross[row][column];
    }
  }
}

static gboolean
is_orthonormal (const GstClvTransform *transform)
{
  for (guint i = 0; i < 9; i++) {
    const gdouble *a = transform->rows[i / 3];
    const gdouble *b = transform->rows[i % 3];

    if (!(fabs (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] - (a == b)) < ROTATION_TOLERANCE))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_rotation (GstClvTransform *transform, const GstClvNode *node, GError **error)
{
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  if (!gst_clv_node_read_numbers (node, numbers, MAX_NUMBERS, &count, error))
    return FALSE;

  if (count == 3)
    rotate_by_vector (transform, numbers);
  for (guint i = 0; count == 9 && i < count; i++)
    transform->rows[i / 3][i % 3] = numbers[i];
  if ((count != 3 && count != 9) || !is_orthonormal (transform))
    return gst_clv_node_fail (node, error, "it is neither a 3x3 rotation nor a rotation vector");
  return TRUE;
}

static gboolean
read_translation (GstClvTransform *transform, const GstClvNode *node, GError **error)
{
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  if (!gst_clv_node_read_numbers (node, numbers, MAX_NUMBERS, &count, error))
    return FALSE;
  if (count != 3)
    return gst_clv_node_fail (node, error, "it has %u numbers, but a translation has 3", count);

  const gdouble baseline = hypot (hypot (numbers[0], numbers[1]), numbers[2]);
  if (baseline > MAX_BASELINE) {
    return gst_clv_node_fail (node, error,
        "it puts the cameras %g metres apart. If it is in millimetres, convert it to metres; if "
        "it is right, give it as color-transform",
        baseline);
  }
  for (guint row = 0; row < 3; row++)
    transform->rows[row][3] = numbers[row];
  return TRUE;
}

static const GstClvNode *
find_either (const GstClvNode *mapping, const gchar *key, const gchar *other_key)
{
  const GstClvNode *node = gst_clv_node_find (mapping, key);

  return node ? node : gst_clv_node_find (mapping, other_key);
}

gboolean
gst_clv_transform_read_pose (
    GstClvTransform *transform, const GstClvDocuments *documents, GError **error)
{
  const GstClvNode *root = documents->root;
  const GstClvNode *rotation = NULL;
  const GstClvNode *translation = NULL;

  if (documents->skipped) {
    g_propagate_error (error, g_error_copy (documents->skipped));
    return FALSE;
  }

  for (guint i = 0; i < gst_clv_node_count (root); i++) {
    const GstClvNode *found = find_either (root->children->pdata[i], "translation", "t");

    if (found && translation)
      return gst_clv_node_fail (found, error, "it is a second pose. Keep one");
    if (found) {
      translation = found;
      rotation = find_either (found->parent, "rotation", "r");
    }
  }

  if (!rotation || !translation) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "it has no R and T, nor rotation and translation. Give the file of a stereo calibration");
    return FALSE;
  }
  return read_rotation (transform, rotation, error) &&
      read_translation (transform, translation, error);
}

void
gst_clv_transform_meta_register (void)
{
  /* Without tags, the elements on the way keep the meta. */
  static const gchar *tags[] = { NULL };

  if (!gst_meta_get_info (GST_CLV_TRANSFORM_META))
    gst_meta_register_custom (GST_CLV_TRANSFORM_META, tags, NULL, NULL, NULL);
}

/* NaN for anything but a number, which _from_numbers() then refuses. */
static gdouble
number_of (const GValue *value)
{
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_DOUBLE);
  return g_value_transform (value, &number) ? g_value_get_double (&number) : NAN;
}

gboolean
gst_clv_transform_from_meta (GstClvTransform *transform, GstBuffer *buffer, GError **error)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, GST_CLV_TRANSFORM_META);
  gdouble numbers[MAX_NUMBERS];

  if (!meta)
    return TRUE;

  const GValue *field = gst_structure_get_value (gst_custom_meta_get_structure (meta), "transform");
  if (!field || !(GST_VALUE_HOLDS_ARRAY (field) || GST_VALUE_HOLDS_LIST (field))) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        META_SOURCE " is missing or is no array. Give a GstValueArray of 12 or 16 doubles.");
    return FALSE;
  }

  const gboolean array = GST_VALUE_HOLDS_ARRAY (field);
  const guint count = (array ? gst_value_array_get_size : gst_value_list_get_size) (field);
  for (guint i = 0; i < MIN (count, MAX_NUMBERS); i++)
    numbers[i] =
        number_of ((array ? gst_value_array_get_value : gst_value_list_get_value) (field, i));
  return gst_clv_transform_from_numbers (transform, numbers, count, META_SOURCE, error);
}
