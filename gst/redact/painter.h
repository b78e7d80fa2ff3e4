/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Divides boxes into cells, and runs the two kernels that hide them. */

#pragma once

#include "common/mask/regions.h"
#include "kernels/redact/redact-args.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_CELLS 32

typedef struct {
  RedactMethod method;
  guint cells;
  guint color;
  GstClvMaskSettings mask; /* Without a matte. */
} GstClvRedactSettings;

typedef struct _GstClvPainter GstClvPainter;

GstClvPainter *gst_clv_painter_new (GstClvEngine *engine);
void gst_clv_painter_free (GstClvPainter *painter);

/* @settings must last until the next call. */
gboolean gst_clv_painter_configure (GstClvPainter *painter, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, GError **error);

/* Sets the GstClvBoxes of the next frame. Each of the @strips is one row of square cells. Returns
 * whether any box or strip lies in the picture. */
gboolean gst_clv_painter_plan (GstClvPainter *painter, const GArray *boxes, const GArray *strips);

gboolean gst_clv_painter_run (
    GstClvPainter *painter, const GstClvFrame *in, const GstClvFrame *out, GError **error);

G_END_DECLS
