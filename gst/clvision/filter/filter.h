/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the plugin's elements need of their base class, beyond <gst/clvision/gstclvfilter.h>. */

#pragma once

#include <gst/clvision/gstclvfilter.h>

#include "adapter.h"
#include "clvision/memory/frame.h"
#include "clvision/program/launch.h"
#include "clvision/program/request.h"
#include "pads.h"
#include "settings.h"

G_BEGIN_DECLS

#define GST_CLV_AUTHOR "The clvision developers"

/* A copy of the settings that caps must follow, from any thread. */
gpointer gst_clv_filter_copy_caps_settings (GstClvFilter *self);
void gst_clv_filter_free_settings (GstClvFilter *self, gpointer settings);

/* With @needs_it, `qos` drops no late frames. Use it while a setting makes each frame depend on
 * earlier ones. */
void gst_clv_filter_set_needs_every_frame (GstClvFilter *self, gboolean needs_it);

/* Enqueues the kernels that write @out, as @process does. */
typedef gboolean (*GstClvFrameWriter) (GstClvFilter *self, GstClvFrame *out, GError **error);

/* Pushes an extra frame of the current caps, such as a result that was held back until EOS or an
 * error. @write gets a block of @size bytes, and an error from @write is posted. Call this on the
 * streaming thread, after at least one frame has been processed. */
GstFlowReturn gst_clv_filter_push_frame (GstClvFilter *self, gsize size, GstClockTime time,
    GstClockTime duration, GstClvFrameWriter write);

G_END_DECLS
