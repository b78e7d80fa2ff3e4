/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cloud-reader.h"

#include <string.h>

#include "lzf.h"
#include "records.h"

#define MAX_HEADER_SIZE ((gsize) 64 * 1024)
#define MAX_LINE_SIZE ((gsize) 1024 * 1024)
#define END_OF_DOS_TEXT 0x1a
#define MEND_CUT "Copy it again, or export the cloud again."

#define refuse gst_clv_cloud_file_refuse

void
gst_clv_cloud_reader_add (GstClvCloudReader *reader, const gchar *bytes, gsize size)
{
  if (!reader->input)
    reader->input = g_string_new (NULL);
  if (reader->next > 0)
    g_string_erase (reader->input, 0, (gssize) reader->next);
  reader->next = 0;
  g_string_append_len (reader->input, bytes, (gssize) size);
}

/* The unread bytes, which a zero follows. */
static gchar *
unread (const GstClvCloudReader *reader)
{
  return reader->input->str + reader->next;
}

static gsize
count_unread (const GstClvCloudReader *reader)
{
  return reader->input->len - reader->next;
}

static void
advance (GstClvCloudReader *reader, gsize size)
{
  reader->next += size;
  reader->position += size;
  reader->scanned = 0;
}

/* The next line, or NULL if it is incomplete. Binary data may start with a line feed. So if the
 * first line ended in a bare carriage return, a line feed is never taken as part of a line's
 * end. */
static gchar *
take_line (GstClvCloudReader *reader, gboolean is_final)
{
  gchar *line = unread (reader);
  const gsize available = count_unread (reader);
  gsize length = reader->scanned;

  while ((length += strcspn (line + length, "\r\n")) < available && line[length] == '\0')
    line[length] = '?';
  reader->scanned = length;

  const gboolean may_go_on = length == available ||
      (length + 1 == available && line[length] == '\r' && !reader->has_bare_returns);
  if (available == 0 || (may_go_on && !is_final))
    return NULL;

  const gboolean is_return = line[length] == '\r';
  if (reader->line++ == 0)
    reader->has_bare_returns = is_return && line[length + 1] != '\n';
  advance (reader,
      MIN (length + 1 + (is_return && !reader->has_bare_returns && line[length + 1] == '\n'),
          available));
  line[length] = '\0';
  return line;
}

/* PCL has padded files with zeros. FALSE if nothing else follows. */
static gboolean
skip_padding (GstClvCloudReader *reader)
{
  for (const gchar *at = unread (reader); count_unread (reader) > 0; at++) {
    if (*at != '\0' && *at != END_OF_DOS_TEXT && !g_ascii_isspace (*at))
      return TRUE;
    advance (reader, 1);
  }
  return FALSE;
}

static gboolean
read_header_line (GstClvCloudReader *reader, const gchar *line, GError **error)
{
  if (reader->line == 1 && g_str_has_prefix (line, GST_CLV_BYTE_ORDER_MARK))
    line += strlen (GST_CLV_BYTE_ORDER_MARK);

  g_auto (GStrv) words = g_strsplit_set (line, " \t", -1);
  guint n_words = 0;

  for (gchar **word = words; *word; word++) {
    gchar *taken = g_steal_pointer (word);

    if (*taken)
      words[n_words++] = taken;
    else
      g_free (taken);
  }
  return n_words == 0 || reader->format->read_line (&reader->file, words, n_words, error);
}

/* Replaces @error for input that does not look like a header at all. */
static void
refuse_other_bytes (const GstClvCloudReader *reader, GError **error)
{
  g_clear_error (error);
  if (reader->n_files > 0) {
    refuse (error,
        "The file goes on after all that its header counts. Correct the count, or copy the file "
        "again if it is binary and was copied as text.");
  } else {
    refuse (error,
        "The file does not start with a %s header. Give a %s file whose text is ASCII or UTF-8.",
        reader->format->name, reader->format->name);
  }
}

static GstClvReadResult
read_header (GstClvCloudReader *reader, gboolean is_final, GError **error)
{
  for (const gchar *line; !reader->file.is_complete && !*error &&
       reader->position - reader->file_start <= MAX_HEADER_SIZE &&
       (line = take_line (reader, is_final));) {
    if (read_header_line (reader, line, error))
      continue;
    /* A last line without its end is not wrong, but cut off. */
    if (is_final && count_unread (reader) == 0)
      g_clear_error (error);
    g_prefix_error (error, "Line %" G_GUINT64_FORMAT " of the header: ", reader->line);
  }

  if (!*error && reader->position - reader->file_start + reader->scanned > MAX_HEADER_SIZE) {
    refuse (error,
        "The header is over 64 KiB. Take its comments out, or check that its last line is there.");
  } else if (!*error && !reader->file.is_complete && is_final) {
    refuse (error, "The file is cut off within its header. " MEND_CUT);
  }
  if (*error && !reader->file.seen_keys && (reader->line <= 1 || reader->n_files > 0))
    refuse_other_bytes (reader, error);
  if (*error)
    return GST_CLV_READ_FAILED;
  if (!reader->file.is_complete)
    return GST_CLV_READ_NEEDS_BYTES;

  reader->part = GST_CLV_IN_BODY;
  return gst_clv_file_layout_assign_roles (&reader->file, error) ? GST_CLV_READ_HEADER
                                                                 : GST_CLV_READ_FAILED;
}

gboolean
gst_clv_cloud_reader_check_size (const GstClvCloudReader *reader, guint64 size, GError **error)
{
  const gdouble least = gst_clv_file_layout_get_least_size (&reader->file);

  return least <= (gdouble) size ||
      refuse (error,
          "The file is cut off, or a count in its header is wrong: %" G_GUINT64_FORMAT
          " points%s need at least %.0f bytes, but only %" G_GUINT64_FORMAT " follow. " MEND_CUT,
          reader->file.points->count, reader->file.tables->len > 1 ? " and the other elements" : "",
          least, size);
}

/* These three read as many of @table's records as have come. */

static gboolean
read_text (GstClvCloudReader *reader, const GstClvTable *table, gboolean is_final, GError **error)
{
  gdouble values[GST_CLV_ROLE_NONE + 1] = { 0 };

  for (const gchar *line; reader->record < table->count && (line = take_line (reader, is_final));) {
    line += strspn (line, " \t");
    if (*line == '\0' || *line == '#')
      continue;
    if (!gst_clv_record_read_text (table, line, values, error)) {
      g_prefix_error (error, "Line %" G_GUINT64_FORMAT "%s: ", reader->line,
          is_final ? ", which has no end and may be cut off" : "");
      return FALSE;
    }
    if (table == reader->file.points && !gst_clv_point_list_add (&reader->points, values, error))
      return FALSE;
    reader->record++;
  }
  return reader->scanned <= MAX_LINE_SIZE ||
      refuse (error,
          "Line %" G_GUINT64_FORMAT " is over 1 MiB. Give each point a line, or correct the "
          "header if the data is binary.",
          reader->line + 1);
}

static gboolean
read_binary (GstClvCloudReader *reader, const GstClvTable *table, GError **error)
{
  const gboolean is_big_endian = reader->file.encoding == GST_CLV_ENCODING_BIG_ENDIAN;
  gdouble values[GST_CLV_ROLE_NONE + 1] = { 0 };

  for (; reader->record < table->count; reader->record++) {
    const guint64 size = gst_clv_record_read_binary (
        table, is_big_endian, (const guint8 *) unread (reader), count_unread (reader), values);

    if (size > count_unread (reader))
      break;
    if (table == reader->file.points && !gst_clv_point_list_add (&reader->points, values, error))
      return FALSE;
    advance (reader, size);
  }
  return TRUE;
}

/* The data starts with its packed size and its unpacked size. */
static gboolean
read_compressed (GstClvCloudReader *reader, const GstClvTable *table, GError **error)
{
  const guint8 *bytes = (const guint8 *) unread (reader);
  guint32 sizes[2];
  gdouble values[GST_CLV_ROLE_NONE + 1] = { 0 };

  if (count_unread (reader) < sizeof sizes)
    return TRUE;

  memcpy (sizes, bytes, sizeof sizes);
  const gsize packed_size = GUINT32_FROM_LE (sizes[0]), size = GUINT32_FROM_LE (sizes[1]);
  if (size % table->count != 0 || size / table->count != gst_clv_table_get_record_size (table)) {
    return refuse (error,
        "The compressed data stands for %" G_GSIZE_FORMAT " bytes, which are not the header's "
        "%" G_GUINT64_FORMAT " points. " MEND_CUT,
        size, table->count);
  }
  if (!gst_clv_cloud_reader_check_size (reader, packed_size, error))
    return FALSE;
  if (count_unread (reader) - sizeof sizes < packed_size)
    return TRUE;

  g_autofree guint8 *columns = g_try_malloc (size);
  if (!columns)
    return refuse (
        error, "There is no memory for %" G_GSIZE_FORMAT " bytes. Split the file.", size);
  if (!gst_clv_lzf_unpack (bytes + sizeof sizes, packed_size, columns, size))
    return refuse (error, "The file's compressed data is damaged. " MEND_CUT);

  advance (reader, sizeof sizes + packed_size);
  for (; reader->record < table->count; reader->record++) {
    gst_clv_record_read_columns (table, columns, reader->record, values);
    if (!gst_clv_point_list_add (&reader->points, values, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_table (GstClvCloudReader *reader, const GstClvTable *table, gboolean is_final, GError **error)
{
  const GstClvEncoding encoding = reader->file.encoding;

  if (encoding == GST_CLV_ENCODING_TEXT             ? !read_text (reader, table, is_final, error)
          : encoding == GST_CLV_ENCODING_COMPRESSED ? !read_compressed (reader, table, error)
                                                    : !read_binary (reader, table, error))
    return FALSE;
  return reader->record == table->count || !is_final ||
      refuse (error,
          "The file is cut off, or a count in its header is wrong: it ends before %.40s "
          "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT ". " MEND_CUT,
          table->name, reader->record + 1, table->count);
}

static GstClvReadResult
read_body (GstClvCloudReader *reader, gboolean is_final, GError **error)
{
  for (; reader->table < reader->file.tables->len; reader->table++, reader->record = 0) {
    const GstClvTable *table = reader->file.tables->pdata[reader->table];

    if (table->count == 0 || table->fields->len == 0)
      continue;
    if (!read_table (reader, table, is_final, error))
      return GST_CLV_READ_FAILED;
    if (reader->record < table->count)
      return GST_CLV_READ_NEEDS_BYTES;
  }
  reader->part = GST_CLV_BETWEEN_FILES;
  reader->n_files++;
  return GST_CLV_READ_CLOUD;
}

GstClvReadResult
gst_clv_cloud_reader_read (GstClvCloudReader *reader, gboolean is_final, GError **error)
{
  if (reader->part == GST_CLV_BETWEEN_FILES) {
    if (!reader->input || !skip_padding (reader))
      return GST_CLV_READ_NEEDS_BYTES;

    gst_clv_point_list_clear (&reader->points);
    gst_clv_file_layout_clear (&reader->file);
    reader->part = GST_CLV_IN_HEADER;
    reader->file_start = reader->position;
    reader->line = reader->table = 0;
    reader->has_bare_returns = FALSE;
  }
  return reader->part == GST_CLV_IN_HEADER ? read_header (reader, is_final, error)
                                           : read_body (reader, is_final, error);
}

void
gst_clv_cloud_reader_clear (GstClvCloudReader *reader)
{
  gst_clv_point_list_clear (&reader->points);
  gst_clv_file_layout_clear (&reader->file);
  if (reader->input)
    g_string_free (reader->input, TRUE);
  *reader = (GstClvCloudReader){ reader->format };
}
