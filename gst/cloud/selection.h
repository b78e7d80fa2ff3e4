/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves the points of a cloud, and keeps those that end inside a box. */

#pragma once

#include "clvision/filter/transform.h"
#include "clvision/memory/frame.h"
#include "clvision/program/kernel.h"
#include "points.h"

G_BEGIN_DECLS

/* From the six numbers of the `box` property, or none for all of space. */
gboolean gst_clv_crop_box_from_numbers (GstClvCropBox *box, const GArray *numbers, GError **error);

/* Writes the points of @in to @cloud, in the format and from the offset that @to gives. Those
 * outside @box become holes. Builds *@kernel, which the caller frees, if it is NULL. */
gboolean gst_clv_select_points (GstClvKernel **kernel, GstClvEngine *engine, const GstClvFrame *in,
    const GstClvTransform *transform, const GstClvCropBox *box, GstClvBlock *cloud, GstClvPoints to,
    GError **error);

G_END_DECLS
