/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Resizes a colour original as one of the usual scalers may have resized its grey copy. */

#pragma once

#include "picture-pair.h"

G_BEGIN_DECLS

/* The scalers are numbered from 1 to this. */
#define GST_CLV_SCALERS 8

/* Starts as zeros. */
typedef struct {
  GstClvKernel *mix_rows;
  GstClvKernel *mix_columns;
  /* For the columns and for the rows: the weights, and the scaler and two sides they are for. */
  GstClvBlock *tables[2];
  gint made_for[2][3];
  GstClvBlock *planes;
  GstClvBlock *colors;
} GstClvRescaler;

/* Replaces the pair's colour with floats of the grey's size. */
gboolean gst_clv_rescaler_apply (GstClvRescaler *rescaler, GstClvEngine *engine, guint scaler,
    GstClvPicturePair *pair, GError **error);

void gst_clv_rescaler_clear (GstClvRescaler *rescaler);

G_END_DECLS
