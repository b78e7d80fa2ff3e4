/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "text-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/tag/tag.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define CHUNK_SIZE 65536

static gchar *
refuse (const gchar *cause, GError **error)
{
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, cause);
  return NULL;
}

/* Whether a zero byte would silently cut the text short. Zeros may pad the end of a text, and are
 * usual in UTF-16. */
static gboolean
is_cut_by_zero (const gchar *bytes, gsize size)
{
  const gchar *zero = memchr (bytes, '\0', size);

  if (!zero || memchr (bytes, '\xff', MIN (size, 4)))
    return FALSE;
  while (zero < bytes + size && (*zero == '\0' || g_ascii_isspace (*zero)))
    zero++;
  return zero < bytes + size;
}

gchar *
gst_clv_decode_text (
    const gchar *bytes, gsize size, gsize limit, const gchar *too_large, GError **error)
{
  if (size > limit)
    return refuse (too_large, error);

  if (is_cut_by_zero (bytes, size))
    return refuse ("it has a zero byte, so it is damaged or is not text", error);

  /* One invalid byte makes GStreamer read the file as Latin-1, which would turn the byte-order mark
   * into letters. */
  const gsize mark = strlen (BYTE_ORDER_MARK);
  if (size >= mark && memcmp (bytes, BYTE_ORDER_MARK, mark) == 0) {
    bytes += mark;
    size -= mark;
  }

  gchar *text = gst_tag_freeform_string_to_utf8 (bytes, (gint) size, NULL);
  if (!text)
    return refuse ("it is empty, or is not text", error);

  gchar *kept = text;
  for (const gchar *at = text; *at; at++) {
    const gboolean is_no_break_space = at[0] == '\xc2' && at[1] == '\xa0';

    at += is_no_break_space || (at[0] == '\r' && at[1] == '\n');
    *kept++ = (gchar) (is_no_break_space ? ' ' : *at == '\r' ? '\n' : *at);
  }
  *kept = '\0';
  return text;
}

/* Not g_file_get_contents(), which would read all of a recording given by mistake. */
gchar *
gst_clv_load_text (const gchar *path, gsize limit, const gchar *too_large, GError **error)
{
  g_autoptr (GString) bytes = g_string_new (NULL);
  GStatBuf status;

  if (g_stat (path, &status) == 0 && status.st_size > (goffset) limit)
    return refuse (too_large, error);

  /* A pipe has no size. */
  FILE *file = g_fopen (path, "rb");
  while (file && bytes->len <= limit && !feof (file) && !ferror (file)) {
    const gsize length = bytes->len;

    g_string_set_size (bytes, length + CHUNK_SIZE);
    g_string_truncate (bytes, length + fread (bytes->str + length, 1, CHUNK_SIZE, file));
  }

  const gboolean failed = !file || ferror (file);
  if (failed) {
    g_set_error (error, GST_RESOURCE_ERROR,
        errno == ENOENT ? GST_RESOURCE_ERROR_NOT_FOUND : GST_RESOURCE_ERROR_OPEN_READ,
        "%s. Give the path of a readable file", g_strerror (errno));
  }
  if (file)
    (void) fclose (file);
  return failed ? NULL : gst_clv_decode_text (bytes->str, bytes->len, limit, too_large, error);
}
