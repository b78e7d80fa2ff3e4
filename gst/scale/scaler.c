/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scaler.h"

#include "clvision/program/request.h"
#include "plain.h"
#include "tuned.h"

struct _GstClvScaler {
  GstClvEngine *engine;
  GstClvTunedScaler *tuned;
  GstClvPlainScaler *plain;
};

GstClvScaler *
gst_clv_scaler_new (GstClvEngine *engine)
{
  GstClvScaler *scaler = g_new0 (GstClvScaler, 1);

  scaler->engine = engine;
  scaler->tuned = gst_clv_tuned_scaler_new (engine);
  return scaler;
}

void
gst_clv_scaler_free (GstClvScaler *scaler)
{
  gst_clv_tuned_scaler_free (scaler->tuned);
  g_clear_pointer (&scaler->plain, gst_clv_plain_scaler_free);
  g_free (scaler);
}

gboolean
gst_clv_scaler_prepare (GstClvScaler *scaler, const GstClvConversion *conversion, GError **error)
{
  if (!gst_clv_tuned_scaler_prepare (scaler->tuned, conversion, error))
    return FALSE;
  if (!gst_clv_engine_runs_plain (scaler->engine)) {
    g_clear_pointer (&scaler->plain, gst_clv_plain_scaler_free);
    return TRUE;
  }

  if (!scaler->plain)
    scaler->plain = gst_clv_plain_scaler_new (scaler->engine);
  return gst_clv_plain_scaler_prepare (scaler->plain, conversion, error);
}

gboolean
gst_clv_scaler_run (
    GstClvScaler *scaler, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  return scaler->plain ? gst_clv_plain_scaler_run (scaler->plain, in, out, error)
                       : gst_clv_tuned_scaler_run (scaler->tuned, in, out, error);
}
