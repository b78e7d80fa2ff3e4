/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sliding sums filter with a Gaussian or a box in a time that does not depend on its radius, and
 * nearly to a float's precision.
 *
 * All taps but the outermost two are a sum of MODES cosines, to 10^-6 of the whole. A window's sum
 * under one cosine follows from the sum one sample earlier, from its slope, and from the samples at
 * the window's two ends. The sums are made afresh for each segment of a line, so that rounding
 * errors cannot add up. */

#pragma once

#include "kernels/convolve/convolve-args.h"
#include "plan.h"

G_BEGIN_DECLS

/* Whether sliding sums can stand in for the taps of @pass. They always can for wide ones. */
gboolean gst_clv_sliding_suits (const GstClvPass *pass);

/* Whether the kernels subtract the samples that leave a window, which takes half the time. */
gboolean gst_clv_sliding_subtracts (const GstClvPass *pass, const GstClvLayout *layout);

/* A SlidingTable and its weights, as floats. It serves pictures of any size, and is quickest for
 * the first field of @layout. */
GArray *gst_clv_sliding_make_table (
    const GstClvPass *pass, GstClvBorder border, const GstClvLayout *layout);

/* The most bytes that a table for @layout can have. */
gsize gst_clv_sliding_get_most_bytes (const GstClvLayout *layout);

G_END_DECLS
