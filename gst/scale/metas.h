/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moving the metas that hold positions along with the picture. */

#pragma once

#include "clvision/filter/neighbours.h"
#include "conversion.h"

G_BEGIN_DECLS

GstClvMotion gst_clv_conversion_get_motion (const GstClvConversion *conversion);

/* If @meta of @input holds positions, gives @output the moved one, where that can be done, and
 * returns TRUE. */
gboolean gst_clv_move_meta (
    const GstClvConversion *conversion, GstBuffer *output, GstMeta *meta, GstBuffer *input);

G_END_DECLS
