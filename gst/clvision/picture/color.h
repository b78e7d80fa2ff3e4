/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between a frame's samples and R, G, B from 0 to 1, by the matrix and range of its caps.
 *
 * Samples are in their own units and in the order of GstClvLayout.components. Grey counts as three
 * equal samples, and an array's numbers are left as they are. Nothing is clipped. */

#pragma once

#include "clvision/filter/transform.h"
#include "clvision/memory/layout.h"

G_BEGIN_DECLS

GstClvTransform gst_clv_color_get_decoding (const GstClvLayout *layout);
GstClvTransform gst_clv_color_get_encoding (const GstClvLayout *layout);

G_END_DECLS
