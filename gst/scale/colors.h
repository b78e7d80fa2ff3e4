/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What each component of the output is made of. */

#pragma once

#include "clvision/memory/layout.h"
#include "kernels/scale/job.h"

G_BEGIN_DECLS

/* Components are in their own units, and numbered as in GstClvLayout. */
typedef struct {
  gdouble gains[4][4]; /* [output][input]; exactly 0 where one does not depend on the other. */
  gdouble biases[4];
  gdouble black[4]; /* The output's opaque black. */
  /* An input's alpha is this many units above transparent when it is opaque. */
  gdouble alpha_span;
  gdouble transparent;
} GstClvColorMap;

/* @min and @max, which must differ, are an array's black and white. They are ignored if both sides
 * are arrays. */
GstClvColorMap gst_clv_color_map_new (
    const GstClvLayout *in, const GstClvLayout *out, gdouble min, gdouble max);

/* Whether the output's @component is the input's. */
gboolean gst_clv_color_map_keeps (const GstClvColorMap *map, guint component);
gboolean gst_clv_color_map_is_identity (const GstClvColorMap *map, guint n_components);

/* Whether the output's primaries or transfer differ from the input's enough to spoil the picture.
 */
gboolean gst_clv_colorimetry_differs_visibly (const GstClvLayout *in, const GstClvLayout *out);

G_END_DECLS
