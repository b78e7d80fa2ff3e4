/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "transform.h"

#include <math.h>

#include "settings.h"

#define MAX_NUMBERS 16
#define MAX_MAGNITUDE 1e9
#define META_SOURCE "The transform field of a buffer's " GST_CLV_TRANSFORM_META

GstClvAffine
gst_clv_affine_from_transform (const GstClvTransform *transform)
{
  GstClvAffine affine;

  for (guint i = 0; i < G_N_ELEMENTS (affine.at); i++)
    affine.at[i] = (cl_float) transform->rows[i / 4][i % 4];
  return affine;
}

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

  if (G_VALUE_HOLDS_DOUBLE (value))
    return g_value_get_double (value);
  g_value_init (&number, G_TYPE_DOUBLE);
  return g_value_transform (value, &number) ? g_value_get_double (&number) : NAN;
}

/* Sets *@count to the length of the meta's array, and copies up to MAX_NUMBERS of its numbers.
 * Fails if the meta has no array. */
static gboolean
read_numbers (const GstStructure *meta, gdouble numbers[MAX_NUMBERS], guint *count)
{
  const GValue *field = gst_structure_get_value (meta, "transform");

  if (!field || !(GST_VALUE_HOLDS_ARRAY (field) || GST_VALUE_HOLDS_LIST (field)))
    return FALSE;

  const gboolean array = GST_VALUE_HOLDS_ARRAY (field);
  *count = (array ? gst_value_array_get_size : gst_value_list_get_size) (field);
  for (guint i = 0; i < MIN (*count, MAX_NUMBERS); i++)
    numbers[i] =
        number_of ((array ? gst_value_array_get_value : gst_value_list_get_value) (field, i));
  return TRUE;
}

/* The FNV-1a hash of the meta's numbers. Keeping a copy of the array instead would take as long as
 * a GPU needs for a small frame. */
static guint64
hash_numbers (const GstStructure *meta)
{
  gdouble numbers[MAX_NUMBERS] = { 0 };
  guint64 hash = 0xcbf29ce484222325U;
  guint count;

  read_numbers (meta, numbers, &count);
  for (gsize i = 0; i < sizeof (numbers); i++)
    hash = (hash ^ ((const guint8 *) numbers)[i]) * 0x100000001b3U;
  return hash;
}

/* The fields of the first meta that is still to be applied, or NULL. */
static GstStructure *
find_pending_meta (GstBuffer *buffer)
{
  gpointer state = NULL;
  guint64 applied;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (!gst_meta_info_is_custom (meta->info) ||
        !gst_custom_meta_has_name ((GstCustomMeta *) meta, GST_CLV_TRANSFORM_META))
      continue;

    GstStructure *fields = gst_custom_meta_get_structure ((GstCustomMeta *) meta);
    if (!gst_structure_get_uint64 (fields, "applied", &applied) || applied != hash_numbers (fields))
      return fields;
  }
  return NULL;
}

void
gst_clv_transform_meta_mark_applied (GstBuffer *buffer)
{
  GstStructure *fields = find_pending_meta (buffer);

  if (fields)
    gst_structure_set (fields, "applied", G_TYPE_UINT64, hash_numbers (fields), NULL);
}

gboolean
gst_clv_transform_meta_is_pending (GstBuffer *buffer)
{
  return find_pending_meta (buffer) != NULL;
}

const GValue *
gst_clv_transform_meta_set (GstBuffer *buffer, const GstClvTransform *pose, gboolean is_tracked)
{
  GstStructure *fields = find_pending_meta (buffer);

  if (!fields)
    fields =
        gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, GST_CLV_TRANSFORM_META));
  gst_structure_remove_field (fields, "applied");
  gst_structure_set (fields, "tracked", G_TYPE_BOOLEAN, is_tracked, NULL);
  gst_clv_structure_set_doubles (fields, "transform", (const gdouble *) pose->rows, 12);
  return gst_structure_get_value (fields, "transform");
}

gboolean
gst_clv_transform_meta_get_tracked (GstBuffer *buffer, gboolean *is_tracked)
{
  const GstStructure *fields = find_pending_meta (buffer);

  *is_tracked = TRUE;
  return fields && gst_structure_get_boolean (fields, "tracked", is_tracked);
}

gboolean
gst_clv_transform_from_meta (GstClvTransform *transform, GstBuffer *buffer, GError **error)
{
  const GstStructure *meta = find_pending_meta (buffer);
  gdouble numbers[MAX_NUMBERS];
  guint count;

  if (!meta)
    return TRUE;
  if (!read_numbers (meta, numbers, &count)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        META_SOURCE " is missing or is no array. Give a GstValueArray of 12 or 16 doubles.");
    return FALSE;
  }
  return gst_clv_transform_from_numbers (transform, numbers, count, META_SOURCE, error);
}
