/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Returns once all that @srcpad has pushed is through every queue, and written by each filesink. An
 * application stops the pipeline at an error, so call this before posting one that must not lose
 * earlier output. */
void gst_clv_wait_for_queues (GstPad *srcpad);

G_END_DECLS
