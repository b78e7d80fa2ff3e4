/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Packs the valid points of an organized cloud on the device, in row order. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/kernel.h"

G_BEGIN_DECLS

/* Starts as zeros. */
typedef struct {
  GstClvBlock *organized; /* Write the cloud here. */

  /*< private >*/
  GstClvEngine *engine;
  GstClvKernel *kernels[2];
  guint items;
  GstClvBlock *counts;
  GstClvBlock *total;
} GstClvCompactor;

gboolean gst_clv_compactor_configure (
    GstClvCompactor *compactor, GstClvEngine *engine, const GstClvLayout *cloud, GError **error);
/* Packs @compactor->organized into @out, waits for the count of points, and lowers the size of @out
 * to match. */
gboolean gst_clv_compactor_run (GstClvCompactor *compactor, GstClvFrame *out, GError **error);
void gst_clv_compactor_clear (GstClvCompactor *compactor);

G_END_DECLS
