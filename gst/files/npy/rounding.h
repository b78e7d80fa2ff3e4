/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tells whether rounding to floats has spoilt a variance, as it does to small changes of a large
 * number. It compares the rounding errors of a sample of the pixels with their spread. */

#pragma once

#include "frames.h"

G_BEGIN_DECLS

/* Between which numbers downstream measures a spread. */
typedef enum {
  GST_CLV_NPY_SPREAD_NONE,
  GST_CLV_NPY_SPREAD_OF_PIXELS,
  GST_CLV_NPY_SPREAD_OF_FRAMES,
} GstClvNpySpread;

/* Starts as zeros, and lasts across the arrays of a stream. */
typedef struct {
  GstClvNpySpread spread;

  /*< private >*/
  gint width, height, channels;
  guint64 n_frames;
  gdouble n_values; /* How many values go into one variance. */
  gdouble *origins; /* The first finite number of each series that is watched. */
  struct {
    gdouble origins, distances, errors; /* Sums of squares. */
  } sums[GST_CLV_NPY_MAX_CHANNELS];
} GstClvNpyRounding;

/* Looks at a frame of @n_pixels pixels, which starts at @numbers. */
void gst_clv_npy_rounding_add (GstClvNpyRounding *rounding, const GstClvNpyFrames *frames,
    const guint8 *numbers, gsize n_pixels);
/* Fails if a variance has lost its fourth digit. The first frames of a stack tell little, so they
 * are judged only if the stream @has_ended. */
gboolean gst_clv_npy_rounding_check (
    const GstClvNpyRounding *rounding, gboolean has_ended, GError **error);
void gst_clv_npy_rounding_clear (GstClvNpyRounding *rounding);

G_END_DECLS
