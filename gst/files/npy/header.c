/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "header.h"

#include <string.h>

#define MAX_TEXT_SIZE 65536
#define MAX_DATA_SIZE ((guint64) 1 << 62)
#define MAJOR_VERSION_AT 6
#define LENGTH_AT 8
/* A multiple of 64, as the format asks, with room for any count of frames. */
#define WRITTEN_SIZE 128

#define SAVE_AGAIN "Copy it again, in binary mode, or write it again with numpy.save(name, array)."
#define FLATTEN_FIELDS \
  "Save numpy.lib.recfunctions.structured_to_unstructured(array), or a single field."

gboolean
gst_clv_npy_refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (
      error, g_error_new_valist (GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
gst_clv_npy_could_start (const guint8 *bytes, gsize size)
{
  return memcmp (bytes, GST_CLV_NPY_MAGIC, MIN (size, GST_CLV_NPY_MAGIC_SIZE)) == 0;
}

static gsize
text_offset (const guint8 *prefix)
{
  return LENGTH_AT + (prefix[MAJOR_VERSION_AT] == 1 ? 2 : 4);
}

gsize
gst_clv_npy_header_measure (const guint8 *prefix, GError **error)
{
  const guint major = prefix[MAJOR_VERSION_AT], minor = prefix[MAJOR_VERSION_AT + 1];
  const gsize length = major == 1 ? GST_READ_UINT16_LE (prefix + LENGTH_AT)
                                  : GST_READ_UINT32_LE (prefix + LENGTH_AT);

  if (memcmp (prefix, "PK\3\4", 4) == 0) {
    return gst_clv_npy_refuse (error,
        "This is an archive, as numpy.savez writes. Take one array out of it: "
        "numpy.save(name, numpy.load(archive)[key]).");
  }
  if (!gst_clv_npy_could_start (prefix, GST_CLV_NPY_PREFIX_SIZE)) {
    return gst_clv_npy_refuse (error,
        "This is not a .npy file: it does not start with \\x93NUMPY. Write it with "
        "numpy.save(name, array), not with tofile, savetxt or pickle.");
  }
  if (major < 1 || major > 3 || minor != 0) {
    return gst_clv_npy_refuse (error,
        "The file has version %u.%u of the .npy format, and only 1.0, 2.0 and 3.0 are known. "
        "Write it with numpy.lib.format.write_array(file, array, version=(1, 0)).",
        major, minor);
  }
  if (length > MAX_TEXT_SIZE) {
    return gst_clv_npy_refuse (error,
        "The file's header has %" G_GSIZE_FORMAT " bytes, over the limit of 64 KiB. numpy.save "
        "writes such a long header only for an array with many fields. " FLATTEN_FIELDS,
        length);
  }
  return MAX (text_offset (prefix) + length, GST_CLV_NPY_PREFIX_SIZE);
}

/* Each take function skips white space, and then consumes its token if that comes next. */
static gboolean
take (const gchar **text, const gchar *word)
{
  while (g_ascii_isspace (**text))
    (*text)++;
  if (!g_str_has_prefix (*text, word))
    return FALSE;
  *text += strlen (word);
  return TRUE;
}

static gchar *
take_string (const gchar **text)
{
  if (!take (text, "'") && !take (text, "\""))
    return NULL;

  const gchar *start = *text, *end = strchr (start, start[-1]);
  if (!end)
    return NULL;
  *text = end + 1;
  return g_strndup (start, end - start);
}

static gboolean
take_number (const gchar **text, guint64 *number)
{
  gchar *end;

  if (!take (text, "") || !g_ascii_isdigit (**text))
    return FALSE;
  /* A number too large for 64 bits saturates, and count_bytes() then refuses the shape. */
  *number = g_ascii_strtoull (*text, &end, 10);
  /* Python 2 wrote long integers with an L. */
  *text = end + (*end == 'L');
  return TRUE;
}

static gboolean
take_shape (const gchar **text, GstClvNpyHeader *header)
{
  if (!take (text, "("))
    return FALSE;
  while (!take (text, ")")) {
    if (header->n_dimensions == GST_CLV_NPY_MAX_DIMENSIONS ||
        !take_number (text, &header->shape[header->n_dimensions++]))
      return FALSE;
    if (!take (text, ","))
      return take (text, ")");
  }
  return TRUE;
}

typedef struct {
  gchar *descr;
  gboolean has_fields;
  gboolean has_order;
  gboolean has_shape;
} Entries;

static gboolean
take_entry (const gchar **text, Entries *entries, GstClvNpyHeader *header)
{
  g_autofree gchar *key = take_string (text);

  if (!key || !take (text, ":"))
    return FALSE;
  if (g_str_equal (key, "descr") && !entries->descr) {
    entries->has_fields = take (text, "[");
    entries->descr = entries->has_fields ? NULL : take_string (text);
    return entries->descr != NULL;
  }
  if (g_str_equal (key, "fortran_order") && !entries->has_order) {
    header->is_fortran = take (text, "True");
    entries->has_order = header->is_fortran || take (text, "False");
    return entries->has_order;
  }
  if (g_str_equal (key, "shape") && !entries->has_shape) {
    entries->has_shape = take_shape (text, header);
    return entries->has_shape;
  }
  return FALSE;
}

static gboolean
take_dictionary (const gchar **text, Entries *entries, GstClvNpyHeader *header)
{
  if (!take (text, "{"))
    return FALSE;
  for (guint i = 0; i < 3; i++) {
    if (!take_entry (text, entries, header) || !(take (text, ",") || i == 2))
      return FALSE;
  }
  return take (text, "}");
}

static gboolean
refuse_type (const gchar *descr, gchar kind, GError **error)
{
  g_autofree gchar *printable = g_strescape (descr, NULL);

  if (kind == 'c') {
    return gst_clv_npy_refuse (error,
        "The array holds complex numbers. Save numpy.abs(array), or both parts as channels: "
        "numpy.stack([array.real, array.imag], axis=-1).");
  }
  if (kind == 'O') {
    return gst_clv_npy_refuse (error,
        "The array holds Python objects, which are never unpickled here. Save plain numbers: "
        "numpy.array(array.tolist(), dtype=numpy.float32).");
  }
  return gst_clv_npy_refuse (error,
      "The array's type, '%.40s', is not one of real numbers. Save array.astype(numpy.float32).",
      printable);
}

static gboolean
count_bytes (GstClvNpyHeader *header, GError **error)
{
  header->data_size = header->type.size;
  for (guint i = 0; i < header->n_dimensions; i++) {
    if (!g_uint64_checked_mul (&header->data_size, header->data_size, header->shape[i]) ||
        header->data_size >= MAX_DATA_SIZE) {
      return gst_clv_npy_refuse (
          error, "The file's header is damaged: no array is as large as its shape. " SAVE_AGAIN);
    }
  }
  return TRUE;
}

gboolean
gst_clv_npy_header_parse (GstClvNpyHeader *header, const guint8 *bytes, gsize size, GError **error)
{
  const gsize offset = text_offset (bytes), length = size - offset;
  g_autofree gchar *text = g_strndup ((const gchar *) bytes + offset, length);
  const gchar *rest = text;
  Entries entries = { 0 };

  *header = (GstClvNpyHeader){ 0 };
  const gboolean is_parsed = take_dictionary (&rest, &entries, header) && take (&rest, "");
  g_autofree gchar *descr = entries.descr;

  if (entries.has_fields)
    return gst_clv_npy_refuse (error, "The array has named fields. " FLATTEN_FIELDS);
  /* A text-mode copy puts \r where the header's \n should be, and shifts all that follows. */
  if (!is_parsed || rest != text + length || rest[-1] == '\r') {
    return gst_clv_npy_refuse (error,
        "The file's header is damaged near byte %" G_GSIZE_FORMAT ". " SAVE_AGAIN,
        offset + (rest - text));
  }
  if (!gst_clv_npy_type_parse (&header->type, descr))
    return refuse_type (descr, header->type.kind, error);
  return count_bytes (header, error);
}

gchar *
gst_clv_npy_header_print_shape (const GstClvNpyHeader *header)
{
  GString *text = g_string_new ("(");

  for (guint i = 0; i < header->n_dimensions; i++)
    g_string_append_printf (text, "%s%" G_GUINT64_FORMAT, i ? ", " : "", header->shape[i]);
  g_string_append (text, header->n_dimensions == 1 ? ",)" : ")");
  return g_string_free (text, FALSE);
}

GstBuffer *
gst_clv_npy_header_write (const GstClvNpyHeader *header)
{
  static const gchar prefix[] = GST_CLV_NPY_MAGIC "\1\0\0";
  const gint length = WRITTEN_SIZE - sizeof prefix;
  g_autofree gchar *shape = gst_clv_npy_header_print_shape (header);
  g_autofree gchar *text =
      g_strdup_printf ("{'descr': '%c%c%u', 'fortran_order': False, 'shape': %s, }",
          header->type.size == 1 ? '|' : '<', header->type.kind, header->type.size, shape);
  gchar *bytes = g_malloc (WRITTEN_SIZE + 1);

  memcpy (bytes, prefix, sizeof prefix);
  GST_WRITE_UINT16_LE (bytes + LENGTH_AT, length);
  g_snprintf (bytes + sizeof prefix, length + 1, "%-*s\n", length - 1, text);
  return gst_buffer_new_wrapped (bytes, WRITTEN_SIZE);
}
