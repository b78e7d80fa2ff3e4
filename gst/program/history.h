/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The last frame, for an effect's f.previous or f.previous_output. It is a copy on the device,
 * since the frame's buffer goes back to its pool, or is changed downstream. */

#pragma once

#include "clvision/memory/frame.h"

G_BEGIN_DECLS

/* A struct of zeros holds no frame. */
typedef struct {
  GstClvFrame frame; /* It has no buffer. */
  gboolean is_valid;
} GstClvHistory;

/* Enqueues a copy of @frame, in place of the one that was held. */
gboolean gst_clv_history_keep (
    GstClvHistory *history, GstClvEngine *engine, const GstClvFrame *frame, GError **error);
void gst_clv_history_clear (GstClvHistory *history);

G_END_DECLS
