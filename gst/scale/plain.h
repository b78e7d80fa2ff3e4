/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs any conversion with one small kernel, which is slow but compiles quickly. Live streams start
 * on it: see clvision/program/request.h. */

#pragma once

#include "clvision/memory/frame.h"
#include "plan.h"

G_BEGIN_DECLS

typedef struct _GstClvPlainScaler GstClvPlainScaler;

GstClvPlainScaler *gst_clv_plain_scaler_new (GstClvEngine *engine);
void gst_clv_plain_scaler_free (GstClvPlainScaler *scaler);

gboolean gst_clv_plain_scaler_prepare (
    GstClvPlainScaler *scaler, const GstClvConversion *conversion, GError **error);

/* Enqueues the conversion that was prepared last. */
gboolean gst_clv_plain_scaler_run (
    GstClvPlainScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error);

G_END_DECLS
