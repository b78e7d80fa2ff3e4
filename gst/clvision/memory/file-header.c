/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "file-header.h"

#include <gst/video/video.h>

#define MAX_HEADER_LENGTH 1024

/* The width, the height, and the scale or largest value. Comments may come between them. */
#define NETPBM_NUMBERS "(?:(?:\\s|#[^\\n]*+\\n)++[-+.\\de]++){3}\\s"

#define DECODE_WITH(element) "Read the file with " element ", and give it no caps."
#define CONVERT_PFM \
  "Save the picture as a .npy file, and read that with npydec. PFM's rows run from bottom to top."

typedef struct {
  const gchar *magic;
  /* A pattern for the bytes after @magic, so that samples do not match by chance. */
  const gchar *rest;
  const gchar *name;
  const gchar *remedy;
} Header;

static const Header headers[] = {
  { "\x93NUMPY", "[\\x01-\\x03]", "NumPy (.npy)", DECODE_WITH ("npydec") },
  { "Pf", NETPBM_NUMBERS, "PFM (.pfm)", CONVERT_PFM },
  { "PF", NETPBM_NUMBERS, "PFM (.pfm)", CONVERT_PFM },
  { "P5", NETPBM_NUMBERS, "PGM (.pgm)", DECODE_WITH ("pnmdec") },
  { "P6", NETPBM_NUMBERS, "PPM (.ppm)", DECODE_WITH ("pnmdec") },
  { "\x89PNG", "\\r\\n\\x1a\\n", "PNG (.png)", DECODE_WITH ("pngdec") },
  { "ply", "\\r?\\nformat ", "PLY (.ply)", DECODE_WITH ("plydec") },
  { "# .PCD", " v", "PCD (.pcd)", DECODE_WITH ("pcddec") },
};

static const Header *
find_header (const gchar *bytes, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (headers); i++) {
    const gsize length = strlen (headers[i].magic);

    if (size < length || memcmp (bytes, headers[i].magic, length) != 0)
      continue;
    g_autofree gchar *rest = g_strndup (bytes + length, MIN (size - length, MAX_HEADER_LENGTH));
    if (g_regex_match_simple (headers[i].rest, rest, G_REGEX_RAW | G_REGEX_ANCHORED, 0))
      return &headers[i];
  }
  return NULL;
}

gboolean
gst_clv_file_header_check_absent (GstBuffer *buffer, GError **error)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  GstMapInfo map;

  if (!memory || !gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM) ||
      !gst_memory_map (memory, &map, GST_MAP_READ))
    return TRUE;
  const Header *header = find_header ((const gchar *) map.data, map.size);
  gst_memory_unmap (memory, &map);

  /* rawvideoparse can be told to step over a header, with plane-offsets. */
  const GstVideoMeta *meta = header ? gst_buffer_get_video_meta (buffer) : NULL;
  if (!header || (meta && meta->offset[0] > 0))
    return TRUE;

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
      "A frame starts with the header of a %s file, which would be taken for samples. %s",
      header->name, header->remedy);
  return FALSE;
}
