/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "records.h"

#include <math.h>
#include <string.h>

#define SPACES " \t"

/* GST_READ_UINT32_LE() and its kin cast pointers, but fields lie at any address. */
static inline guint64
load_bits (const guint8 *at, guint size, gboolean is_big_endian)
{
  guint16 two;
  guint32 four;
  guint64 eight;

  switch (size) {
    case 1:
      return *at;
    case sizeof two:
      memcpy (&two, at, sizeof two);
      return is_big_endian ? GUINT16_FROM_BE (two) : GUINT16_FROM_LE (two);
    case sizeof four:
      memcpy (&four, at, sizeof four);
      return is_big_endian ? GUINT32_FROM_BE (four) : GUINT32_FROM_LE (four);
    default:
      memcpy (&eight, at, sizeof eight);
      return is_big_endian ? GUINT64_FROM_BE (eight) : GUINT64_FROM_LE (eight);
  }
}

static inline gdouble
load_value (const GstClvField *field, const guint8 *at, gboolean is_big_endian)
{
  const guint size = field->type.size, unused = 64 - 8 * size;
  const guint64 bits = load_bits (at, size, is_big_endian);

  if (field->type.kind == 'U' || field->role == GST_CLV_ROLE_PACKED_COLOR)
    return (gdouble) bits;
  if (field->type.kind == 'I')
    return (gdouble) ((gint64) (bits << unused) >> unused);
  if (size == 4)
    return (union {
      guint32 bits;
      gfloat value;
    }){ (guint32) bits }
        .value;
  return (union {
    guint64 bits;
    gdouble value;
  }){ bits }
      .value;
}

guint64
gst_clv_record_read_binary (const GstClvTable *table, gboolean is_big_endian, const guint8 *bytes,
    gsize available, gdouble *values)
{
  guint64 size = 0;

  for (guint i = 0; i < table->fields->len && size <= available; i++) {
    const GstClvField *field = GST_CLV_FIELD_AT (table, i);
    const guint8 *at = bytes + size;
    guint64 count = field->count;

    if (field->length_type.size) {
      size += field->length_type.size;
      count = size <= available ? load_bits (at, field->length_type.size, is_big_endian) : 0;
    }
    size += MIN (count, G_MAXUINT32) * field->type.size;
    if (field->role != GST_CLV_ROLE_NONE && size <= available)
      values[field->role] = load_value (field, at, is_big_endian);
  }
  return size;
}

void
gst_clv_record_read_columns (
    const GstClvTable *table, const guint8 *columns, gsize index, gdouble *values)
{
  for (guint i = 0; i < table->fields->len; i++) {
    const GstClvField *field = GST_CLV_FIELD_AT (table, i);

    if (field->role != GST_CLV_ROLE_NONE)
      values[field->role] = load_value (field, columns + index * field->type.size, FALSE);
    columns += table->count * field->type.size * field->count;
  }
}

static gboolean
read_number (const gchar *word, gsize length, gdouble *number, GError **error)
{
  gchar *end = NULL;

  *number = g_ascii_strtod (word, &end);
  if (end == word + length)
    return TRUE;

  /* Microsoft's C library has printed 1.#INF, 1.#IND and 1.#QNAN. */
  *number = NAN;
  return (end > word && end[-1] == '.' && *end == '#') ||
      gst_clv_cloud_file_refuse (error, "'%.*s' is not a number. %s", (gint) MIN (length, 40), word,
          *end == ',' ? "Separate numbers with spaces, and write decimals with a point."
                      : "Correct it, or export the cloud again.");
}

/* A colour that is declared a float is the bits of that float. */
static gdouble
to_packed_color (const GstClvField *field, gdouble number)
{
  if (field->type.kind == 'F')
    return (union {
      gfloat value;
      guint32 bits;
    }){ (gfloat) number }
        .bits;
  return fabs (number) <= G_MAXUINT32 ? (guint32) (gint64) number : 0;
}

gboolean
gst_clv_record_read_text (
    const GstClvTable *table, const gchar *line, gdouble *values, GError **error)
{
  const gchar *word = line + strspn (line, SPACES);
  guint64 found = 0, wanted = 0;

  for (guint i = 0; i < table->fields->len; i++) {
    const GstClvField *field = GST_CLV_FIELD_AT (table, i);
    gboolean is_length = field->length_type.size > 0;

    for (wanted += field->count; found < wanted && *word; found++) {
      const gsize length = strcspn (word, SPACES);
      gdouble *value = &values[field->role];

      if ((is_length || field->role != GST_CLV_ROLE_NONE) &&
          !read_number (word, length, value, error))
        return FALSE;
      if (is_length && *value > 0)
        wanted += (guint64) MIN (*value, G_MAXUINT32);
      if (field->role == GST_CLV_ROLE_PACKED_COLOR)
        *value = to_packed_color (field, *value);
      is_length = FALSE;
      word += length + strspn (word + length, SPACES);
    }
  }

  for (; *word && *word != '#'; found++) {
    word += strcspn (word, SPACES);
    word += strspn (word, SPACES);
  }
  return found == wanted ||
      gst_clv_cloud_file_refuse (error,
          "It has %" G_GUINT64_FORMAT
          " numbers, but by the header each %.40s has %" G_GUINT64_FORMAT
          ". The file is cut off, or its header has the wrong fields or counts.",
          found, table->name, wanted);
}
