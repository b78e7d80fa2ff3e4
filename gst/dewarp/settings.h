/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* cldewarp's properties, and the view that they describe. */

#pragma once

#include "camera/rig.h"
#include "view.h"

G_BEGIN_DECLS

typedef struct {
  GstClvRigSettings rig;
  gboolean rectifies;
  gdouble lens_fov, fov;
  gdouble yaw, pitch, roll;
  GstClvViewProjection projection;
  gint method;
} GstClvDewarpSettings;

void gst_clv_dewarp_add_settings (GstClvFilterClass *klass);

/* Sets @view for frames of these layouts. @rig reads the calibration. */
gboolean gst_clv_dewarp_update_view (GstClvView *view, GstClvRig *rig,
    const GstClvDewarpSettings *settings, const GstClvLayout *in, const GstClvLayout *out,
    GError **error);

G_END_DECLS
