/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What each component of the output is made of. */

#pragma once

#include "clvision/memory/layout.h"
#include "kernels/scale/job.h"

G_BEGIN_DECLS

/* The numbers of an array, and the colour of borders. */
typedef struct {
  /* An array's black and white, which differ. They are ignored if both sides are arrays. */
  gdouble min;
  gdouble max;
  /* An output array gets (v - mean) / std. */
  gdouble means[4];
  gdouble stds[4];
  guint32 border; /* ARGB */
} GstClvColorSettings;

/* Components are in their own units, and numbered as in GstClvLayout. */
typedef struct {
  gdouble gains[4][4]; /* [output][input]; exactly 0 where one does not depend on the other. */
  gdouble biases[4];
  gdouble border[4];
  /* An input's alpha is this many units above transparent when it is opaque. */
  gdouble alpha_span;
  gdouble transparent;
  /* Where a colour stage follows, the outputs above are R, G, B and alpha over its full scale, and
   * this leads from the stage's colours to the output's. */
  GstClvTransform encoding;
} GstClvColorMap;

GstClvColorMap gst_clv_color_map_new (const GstClvLayout *in, const GstClvLayout *out,
    const GstClvColorSettings *given, gboolean has_stage);

/* Whether the output's @component is the input's. */
gboolean gst_clv_color_map_keeps (const GstClvColorMap *map, guint component);
gboolean gst_clv_color_map_is_identity (const GstClvColorMap *map, guint n_components);

G_END_DECLS
