/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a conversion in one launch a frame, with the kernel of the engine's shape. */

#pragma once

#include "clvision/memory/frame.h"
#include "plan.h"

G_BEGIN_DECLS

typedef struct _GstClvTunedScaler GstClvTunedScaler;

GstClvTunedScaler *gst_clv_tuned_scaler_new (GstClvEngine *engine);
void gst_clv_tuned_scaler_free (GstClvTunedScaler *scaler);

gboolean gst_clv_tuned_scaler_prepare (
    GstClvTunedScaler *scaler, const GstClvConversion *conversion, GError **error);

/* Enqueues the conversion that was prepared last. */
gboolean gst_clv_tuned_scaler_run (
    GstClvTunedScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error);

G_END_DECLS
