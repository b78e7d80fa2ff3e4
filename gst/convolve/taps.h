/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The taps of one axis of a separable filter. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_SIGMA 1000
/* Taps are listed up to this radius. Wider ones are only for sliding sums. */
#define GST_CLV_MAX_RADIUS 256
#define GST_CLV_MAX_TAPS (2 * GST_CLV_MAX_RADIUS + 1)

typedef struct {
  gint radius;
  /* In the order of the pixels that they multiply: a convolution's taps, reversed. Wide taps
   * have only their sum here. */
  gdouble weights[GST_CLV_MAX_TAPS];
  /* All taps are equal, except that the outermost two may be smaller. */
  gboolean is_box;
  gboolean is_gaussian;
  gdouble size; /* In samples: a Gaussian's standard deviation, or half the width of a box. */
} GstClvTaps;

static inline gboolean
gst_clv_taps_are_wide (const GstClvTaps *taps)
{
  return taps->radius > GST_CLV_MAX_RADIUS;
}

/* How many weights are listed. */
static inline gint
gst_clv_taps_count (const GstClvTaps *taps)
{
  return gst_clv_taps_are_wide (taps) ? 1 : 2 * taps->radius + 1;
}

/* The tap of a Gaussian or a box at @distance from the middle, before it is normalized. */
gdouble gst_clv_taps_find_weight (const GstClvTaps *taps, gint distance);

void gst_clv_taps_identity (GstClvTaps *taps);

/* @sigma and @radius are in pixels of the picture, of which @subsampling make one sample. With a
 * radius of 0, @sigma gives the size. The taps sum to 1. */
void gst_clv_taps_gaussian (GstClvTaps *taps, gdouble sigma, gint radius, gint subsampling);
void gst_clv_taps_box (GstClvTaps *taps, gdouble sigma, gint radius, gint subsampling);

/* @count is odd and at most GST_CLV_MAX_TAPS. A tap that lies between two samples is shared
 * between them linearly. */
void gst_clv_taps_custom (
    GstClvTaps *taps, const gdouble *values, gint count, gboolean normalize, gint subsampling);

/* Divides the taps by their sum, unless that is 0. */
void gst_clv_taps_normalize (GstClvTaps *taps);

gdouble gst_clv_taps_sum (const GstClvTaps *taps);
gdouble gst_clv_taps_absolute_sum (const GstClvTaps *taps);
gboolean gst_clv_taps_have_negative (const GstClvTaps *taps);
gboolean gst_clv_taps_are_symmetric (const GstClvTaps *taps);

G_END_DECLS
