/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Replaces the running program between two frames, once the new program is built. */

#pragma once

#include "routine.h"

G_BEGIN_DECLS

/* A struct of zeros is an empty one. */
typedef struct {
  GstClvRoutine *running;

  /*< private >*/
  GstClvRoutine *waiting; /* Takes over once it is built. */
} GstClvHotSwap;

void gst_clv_hot_swap_clear (GstClvHotSwap *swap);

/* Takes @routine as the one to run: from the next frame on if @at_once, else when it is built. */
void gst_clv_hot_swap_offer (GstClvHotSwap *swap, GstClvRoutine *routine, gboolean at_once);
/* Drops the waiting routine. The running one stays. */
void gst_clv_hot_swap_withdraw (GstClvHotSwap *swap);

/* The routine that is to take over, or NULL. */
const GstClvRoutine *gst_clv_hot_swap_get_waiting (const GstClvHotSwap *swap);

/* Call before each frame while a routine is waiting. Starts that routine's build for @layouts, and
 * lets it take over once it is built. With @waits, the call waits for the build. On failure the
 * running routine stays. */
gboolean gst_clv_hot_swap_advance (
    GstClvHotSwap *swap, const GstClvLayouts *layouts, gboolean waits, GError **error);

G_END_DECLS
