/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sets up kernels/scale/light.cl, which converts primaries and transfer. */

#pragma once

#include "clvision/memory/layout.h"
#include "common/colorimetry.h"
#include "kernels/scale/light.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_TONE_MAPPING_BT2390,
  GST_CLV_TONE_MAPPING_CLIP,
  GST_CLV_TONE_MAPPING_NONE,
} GstClvToneMapping;

typedef struct {
  gboolean is_needed; /* If no change is needed, the other members are 0. */
  GstClvCurve curves[2];
  gboolean has_knee;
  GstClvLight stage;
} GstClvLightChange;

/* @peak is the input's brightest light in cd/m², or 0 for what the @in_caps say. */
GstClvLightChange gst_clv_light_change_new (const GstClvLayout *in, const GstCaps *in_caps,
    const GstClvLayout *out, GstClvToneMapping mapping, gdouble peak);

G_END_DECLS
