/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The header of a .npy file, as numpy.lib.format defines it in versions 1.0, 2.0 and 3.0. Its
 * text is a Python dictionary, which is parsed here and never evaluated. */

#pragma once

#include <gst/gst.h>

#include "numbers.h"

G_BEGIN_DECLS

#define GST_CLV_NPY_MAGIC "\x93NUMPY"
#define GST_CLV_NPY_MAGIC_SIZE 6
/* The bytes that tell how long any header is. */
#define GST_CLV_NPY_PREFIX_SIZE 12
/* NumPy's own limit. */
#define GST_CLV_NPY_MAX_DIMENSIONS 64

typedef struct {
  GstClvNpyType type;
  gboolean is_fortran; /* The first dimension varies fastest, not the last. */
  guint n_dimensions;
  guint64 shape[GST_CLV_NPY_MAX_DIMENSIONS];
  guint64 data_size; /* In bytes, under 2^62. */
} GstClvNpyHeader;

/* Whether the first @size bytes, however few, are those of a .npy file. */
gboolean gst_clv_npy_could_start (const guint8 *bytes, gsize size);

/* The size of the whole header that starts with @prefix, or 0 with @error set. */
gsize gst_clv_npy_header_measure (const guint8 *prefix, GError **error);

/* @size is what _measure() gave. Only arrays of real numbers are taken. */
gboolean gst_clv_npy_header_parse (
    GstClvNpyHeader *header, const guint8 *bytes, gsize size, GError **error);

/* As Python prints it: "(2, 3)". */
gchar *gst_clv_npy_header_print_shape (const GstClvNpyHeader *header);

/* A little-endian header of four dimensions. Its size is the same for any shape of frames. */
GstBuffer *gst_clv_npy_header_write (const GstClvNpyHeader *header);

/* Sets an error about what a file holds, and returns FALSE. */
gboolean gst_clv_npy_refuse (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

G_END_DECLS
