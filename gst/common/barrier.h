/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Returns once every buffer that @srcpad has pushed has passed all queues, and each filesink has
 * written it. An application stops the pipeline at an error, so call this before posting an error
 * that must not lose earlier output. */
void gst_clv_wait_for_queues (GstPad *srcpad);

G_END_DECLS
