/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Confines an element to regions and mattes: out = in + m * (result - in), where the mask m is from
 * 0 to 1 at each pixel.
 *
 * The element has a GstClvMaskSettings among its settings, and takes the companion if their matte
 * is set. It calls gst_clv_mask_configure() and gst_clv_mask_build() in `configure` and
 * gst_clv_mask_free() in `release`. In `process` it calls gst_clv_mask_begin_frame(), writes its
 * result to the output, and then calls gst_clv_mask_blend(). A frame that it skips adds no
 * detections to those that are held.
 *
 * All of this is for the streaming thread. A NULL mask is one that is not in use. */

#pragma once

#include "mask-settings.h"

G_BEGIN_DECLS

/* The companions that can be mattes. */
#define GST_CLV_MATTE_CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")

typedef struct _GstClvMask GstClvMask;

/* Whether @settings have regions or a matte. */
gboolean gst_clv_mask_is_set (const GstClvMaskSettings *settings);

/* Makes *@mask when @settings first need it. Pass the settings of the current frame. While the mask
 * is in use, it is an error if @in and @out differ in format or size. */
gboolean gst_clv_mask_configure (GstClvMask **mask, GstClvFilter *filter,
    const GstClvMaskSettings *settings, const GstClvLayout *in, const GstClvLayout *out,
    GError **error);
void gst_clv_mask_free (GstClvMask *mask);

/* Builds the mask's program. A live stream's quick start may put that off. Frames then use a copy
 * that skips the disk cache, and so compiles sooner. */
gboolean gst_clv_mask_build (GstClvMask *mask, GError **error);

/* While the mask is not in use, m is 1 everywhere. */
gboolean gst_clv_mask_is_in_use (const GstClvMask *mask);

/* Finds the regions of @in, and reads its matte. */
gboolean gst_clv_mask_begin_frame (
    GstClvMask *mask, const GstClvFrame *in, const GstClvFrame *companion, GError **error);

/* The GstVideoRectangles in which the element must compute its result. They lie inside the picture,
 * and may overlap. NULL if the result is needed everywhere. */
const GArray *gst_clv_mask_get_bounds (const GstClvMask *mask);

/* Writes m for each sample of a @component of @layout to @floats, with @pitch floats a row. @pitch
 * must be a multiple of 8. The mask must be in use. */
gboolean gst_clv_mask_draw (GstClvMask *mask, const GstClvLayout *layout, guint component,
    GstClvBlock *floats, cl_int pitch, GError **error);

/* For a kernel that includes kernels/common/mask/mask.cl and blends by itself: the first arguments
 * of make_mask_row(). The mask must be in use. */
#define GST_CLV_MASK_N_ARGS 4
void gst_clv_mask_list_args (const GstClvMask *mask, GstClvArg args[GST_CLV_MASK_N_ARGS]);

/* Blends @in into the result that @out holds. Where m is 0, @out need not have been written. */
gboolean gst_clv_mask_blend (
    GstClvMask *mask, const GstClvFrame *in, const GstClvFrame *out, GError **error);

G_END_DECLS
