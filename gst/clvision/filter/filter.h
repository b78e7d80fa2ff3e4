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

/* Keeps `qos` from dropping late frames, while a setting makes later frames depend on them. */
void gst_clv_filter_set_needs_every_frame (GstClvFilter *self, gboolean needs_it);

/* Enqueues the kernels that write @out, as @process does. */
typedef gboolean (*GstClvFrameWriter) (GstClvFilter *self, GstClvFrame *out, GError **error);

/* Pushes a frame of the current caps that no input frame stands for: what was held back, at EOS
 * or before an error. @write gets room for @size bytes, and its error is posted. Streaming thread
 * only, once a frame has been processed. */
GstFlowReturn gst_clv_filter_push_frame (GstClvFilter *self, gsize size, GstClockTime time,
    GstClockTime duration, GstClvFrameWriter write);

G_END_DECLS
