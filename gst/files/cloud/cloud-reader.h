/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads PLY or PCD files that follow each other, from pieces of any size. */

#pragma once

#include "point-list.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_READ_FAILED,
  GST_CLV_READ_NEEDS_BYTES,
  GST_CLV_READ_HEADER, /* @file is complete. Start @points. */
  GST_CLV_READ_CLOUD,  /* Finish @points. */
} GstClvReadResult;

typedef enum {
  GST_CLV_BETWEEN_FILES,
  GST_CLV_IN_HEADER,
  GST_CLV_IN_BODY,
} GstClvFilePart;

/* Starts as zeros, but for @format. */
typedef struct {
  const GstClvCloudFormat *format;
  GstClvFilePart part;
  GstClvFileLayout file;
  GstClvPointList points;
  guint64 position; /* The bytes that have been read, of all files. */
  guint64 n_files;  /* The files that have been read to their end. */

  /*< private >*/
  GString *input;
  gsize next;    /* The first byte of @input that has not been read. */
  gsize scanned; /* This many bytes from @next on are known to hold no line end. */
  gboolean has_bare_returns;
  guint64 file_start, line;
  guint table;
  guint64 record;
} GstClvCloudReader;

void gst_clv_cloud_reader_add (GstClvCloudReader *reader, const gchar *bytes, gsize size);
/* Reads on until it has a result. With @is_final, no more bytes of the current file will come. */
GstClvReadResult gst_clv_cloud_reader_read (
    GstClvCloudReader *reader, gboolean is_final, GError **error);
/* Call after a header. Fails if the @size bytes that follow cannot hold the header's records. */
gboolean gst_clv_cloud_reader_check_size (
    const GstClvCloudReader *reader, guint64 size, GError **error);
/* Keeps @format. */
void gst_clv_cloud_reader_clear (GstClvCloudReader *reader);

G_END_DECLS
