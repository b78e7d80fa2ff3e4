/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NumPy's types of real numbers, and their conversion to the samples of a frame. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
  gchar kind; /* NumPy's letter: b, i, u or f. */
  guint size;
  gboolean is_swapped; /* In the other byte order than this machine's. */
} GstClvNpyType;

/* FALSE unless @descr, such as "<f4", names a type of real numbers. */
gboolean gst_clv_npy_type_parse (GstClvNpyType *type, const gchar *descr);

/* Copies @count numbers into this machine's byte order. @from need not be aligned. */
void gst_clv_npy_copy (const GstClvNpyType *type, guint8 *to, const guint8 *from, gsize count);

/* Converts @count numbers to the nearest floats. FALSE if that changed an integer, or made a number
 * infinite. */
gboolean gst_clv_npy_to_floats (
    const GstClvNpyType *type, gfloat *to, const guint8 *from, gsize count);

/* One number of at least four bytes. */
gdouble gst_clv_npy_to_double (const GstClvNpyType *type, const guint8 *from);

G_END_DECLS
