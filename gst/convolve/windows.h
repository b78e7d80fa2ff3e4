/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parts of a picture that are worth filtering, where only some regions need a result. */

#pragma once

#include "shape.h"

G_BEGIN_DECLS

/* Returns an array of Parts of one field of the runner's pass, in samples. Their cores cover the
 * GstVideoRectangles @bounds, and do not overlap. Unless the kernels @keep_to_cores, each core is
 * its whole part. Parts are joined where that adds no more than @launch_samples. */
GArray *gst_clv_windows_find (const GstClvRunner *runner, const GArray *bounds, gint n_fields,
    gboolean keep_to_cores, gint64 launch_samples);

G_END_DECLS
