/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "file-layout.h"

/* Three bytes of LZF stand for at most 264. */
#define BEST_COMPRESSION 88
#define MAX_LISTED_BYTES 200

gboolean
gst_clv_cloud_file_refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, valid);
  return FALSE;
}

gboolean
gst_clv_parse_count (const gchar *word, guint64 max, guint64 *count, GError **error)
{
  return g_ascii_string_to_unsigned (word, 10, 0, max, count, NULL) ||
      gst_clv_cloud_file_refuse (error,
          "'%.40s' is not a count that a file can hold. Correct it, or export the cloud again.",
          word);
}

static void
clear_field (gpointer field)
{
  g_free (((GstClvField *) field)->name);
}

static void
free_table (gpointer data)
{
  GstClvTable *table = data;

  g_free (table->name);
  g_array_unref (table->fields);
  g_free (table);
}

GstClvTable *
gst_clv_file_layout_add_table (GstClvFileLayout *layout, const gchar *name)
{
  GstClvTable *table = g_new (GstClvTable, 1);

  *table = (GstClvTable){ g_strdup (name), 0, g_array_new (FALSE, FALSE, sizeof (GstClvField)) };
  g_array_set_clear_func (table->fields, clear_field);
  if (!layout->tables)
    layout->tables = g_ptr_array_new_with_free_func (free_table);
  g_ptr_array_add (layout->tables, table);
  return table;
}

GstClvField *
gst_clv_table_add_field (GstClvTable *table, const gchar *name)
{
  const GstClvField field = { g_strdup (name), { 'F', 4 }, 1, .role = GST_CLV_ROLE_NONE };

  g_array_append_val (table->fields, field);
  return GST_CLV_FIELD_AT (table, table->fields->len - 1);
}

static GstClvField *
find_field (const GstClvTable *table, const gchar *name)
{
  for (guint i = 0; i < table->fields->len; i++) {
    GstClvField *field = GST_CLV_FIELD_AT (table, i);

    if (g_ascii_strcasecmp (field->name, name) == 0 && field->count == 1 &&
        field->length_type.size == 0 && (field->type.kind != 'F' || field->type.size >= 4))
      return field;
  }
  return NULL;
}

gboolean
gst_clv_file_layout_assign_roles (GstClvFileLayout *layout, GError **error)
{
  /* The first spelling with all three fields present wins. */
  static const struct {
    GstClvRole first;
    const gchar *names[3];
  } spellings[] = {
    { GST_CLV_ROLE_X, { "x", "y", "z" } },
    { GST_CLV_ROLE_NORMAL_X, { "nx", "ny", "nz" } },
    { GST_CLV_ROLE_NORMAL_X, { "normal_x", "normal_y", "normal_z" } },
    { GST_CLV_ROLE_RED, { "red", "green", "blue" } },
    { GST_CLV_ROLE_RED, { "r", "g", "b" } },
    { GST_CLV_ROLE_RED, { "diffuse_red", "diffuse_green", "diffuse_blue" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++) {
    GstClvField *fields[3];
    gboolean is_found = !layout->by_role[spellings[i].first];

    for (guint k = 0; k < 3; k++)
      is_found &= (fields[k] = find_field (layout->points, spellings[i].names[k])) != NULL;
    for (guint k = 0; k < 3 && is_found; k++) {
      fields[k]->role = spellings[i].first + k;
      layout->by_role[fields[k]->role] = fields[k];
    }
  }

  GstClvField *packed = find_field (layout->points, "rgb");
  if (!packed)
    packed = find_field (layout->points, "rgba");
  if (packed && packed->type.size == 4 && !layout->by_role[GST_CLV_ROLE_RED]) {
    packed->role = GST_CLV_ROLE_PACKED_COLOR;
    layout->by_role[packed->role] = packed;
  }
  return layout->by_role[GST_CLV_ROLE_X] ||
      gst_clv_cloud_file_refuse (error,
          "The file's points lack one of the fields x, y and z. Export them with all three "
          "coordinates.");
}

static void
append_name (GString *names, const gchar *prefix, const gchar *name)
{
  if (names->len < MAX_LISTED_BYTES)
    g_string_append_printf (names, "%s%s%.40s", names->len ? ", " : "", prefix, name);
  else if (!g_str_has_suffix (names->str, "..."))
    g_string_append (names, " ...");
}

gchar *
gst_clv_file_layout_list_left_out (const GstClvFileLayout *layout)
{
  g_autoptr (GString) names = g_string_new (NULL);

  /* PCL calls its padding _, and gives every PLY file a camera. */
  for (guint i = 0; i < layout->points->fields->len; i++) {
    const GstClvField *field = GST_CLV_FIELD_AT (layout->points, i);

    if (field->role == GST_CLV_ROLE_NONE && !g_str_equal (field->name, "_"))
      append_name (names, "", field->name);
  }
  for (guint i = 0; i < layout->tables->len; i++) {
    const GstClvTable *table = layout->tables->pdata[i];

    if (table != layout->points && table->count > 0 && !g_str_equal (table->name, "camera"))
      append_name (names, "each ", table->name);
  }
  return names->len ? g_utf8_make_valid (names->str, -1) : NULL;
}

guint64
gst_clv_table_get_record_size (const GstClvTable *table)
{
  guint64 size = 0;

  for (guint i = 0; i < table->fields->len; i++) {
    const GstClvField *field = GST_CLV_FIELD_AT (table, i);

    size += field->length_type.size ? field->length_type.size
                                    : (guint64) field->type.size * field->count;
  }
  return size;
}

gdouble
gst_clv_file_layout_get_least_size (const GstClvFileLayout *layout)
{
  const gboolean is_text = layout->encoding == GST_CLV_ENCODING_TEXT;
  gdouble size = 0;

  for (guint i = 0; i < layout->tables->len; i++) {
    const GstClvTable *table = layout->tables->pdata[i];
    guint64 record_size = is_text ? 0 : gst_clv_table_get_record_size (table);

    /* A number in text is a digit and a separator, which the last may lack. */
    for (guint k = 0; is_text && k < table->fields->len; k++)
      record_size += 2 * (guint64) GST_CLV_FIELD_AT (table, k)->count;
    size += (gdouble) table->count * (gdouble) record_size;
  }
  return layout->encoding == GST_CLV_ENCODING_COMPRESSED ? size / BEST_COMPRESSION : size - is_text;
}

void
gst_clv_file_layout_clear (GstClvFileLayout *layout)
{
  g_clear_pointer (&layout->tables, g_ptr_array_unref);
  *layout = (GstClvFileLayout){ 0 };
}
