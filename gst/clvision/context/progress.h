/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tells the application about builds, by GST_MESSAGE_PROGRESS. */

#pragma once

#include "engine.h"

G_BEGIN_DECLS

/* Each posts a message of @type from the engine's element, if that still exists. Any thread. */

/* One program is being compiled. */
void gst_clv_post_build_progress (GstClvEngine *engine, GstProgressType type);
/* A live stream runs on a plain kernel. */
void gst_clv_post_quick_start_progress (GstClvEngine *engine, GstProgressType type);

G_END_DECLS
