/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a conversion on the device, with the tuned kernel or, until that is built, the plain one. */

#pragma once

#include "clvision/memory/frame.h"
#include "conversion.h"

G_BEGIN_DECLS

typedef struct _GstClvScaler GstClvScaler;

GstClvScaler *gst_clv_scaler_new (GstClvEngine *engine);
void gst_clv_scaler_free (GstClvScaler *scaler);

gboolean gst_clv_scaler_prepare (
    GstClvScaler *scaler, const GstClvConversion *conversion, GError **error);

/* Whether the prepared kernel can take frames with these strides and offsets. */
gboolean gst_clv_scaler_takes (
    const GstClvScaler *scaler, const GstClvLayout *in, const GstClvLayout *out);

/* Enqueues the conversion that was prepared last. */
gboolean gst_clv_scaler_run (
    GstClvScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error);

G_END_DECLS
