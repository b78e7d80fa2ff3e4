/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The private state and functions of the base class. Each of its files calls only into later files
 * of this list: filter.c, filter-stream.c, filter-negotiation.c, filter-state.c. */

#pragma once

#include "filter.h"
#include "input.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

struct _GstClvFilterPrivate {
  /* Under the object lock. */
  gchar *device_choice;
  gchar *device_name;
  GstStructure *final_stats; /* Of the last engine, once it is gone. */
  gpointer next_settings;
  gboolean settings_were_set;

  /* Written under the object lock, by state changes or the streaming thread. */
  GstClvEngine *engine;
  gpointer settings;
  gboolean has_caps;
  GstAllocator *input_allocator;

  /* Atomic. */
  gint has_refused_caps;
  gint needs_every_frame;

  /* Only the streaming thread uses the rest. */
  GstAllocator *output_allocator;
  GstClvInputCache input_cache;
  GError *caps_error;           /* Why the caps on the sink pad cannot work. */
  gboolean has_withheld_events; /* Sticky events after those caps wait on the sink pad. */
  gboolean defers_caps_errors;  /* While a decoder's caps are being set. */
  GstClvLayout in;
  GstClvLayout out;
  gboolean has_layouts;
  gboolean is_configured;
  gboolean has_new_kernel; /* From a background build, since the last `configure`. */
  gboolean skips_frame;
  gboolean moves_pixels;
  gboolean downstream_reads_video_meta;
  GstCaps *companion_caps;
  GstClvLayout companion;
  gboolean has_asked_for_companion;
};

static inline GstClvFilterPrivate *
private_of (GstBaseTransform *transform)
{
  return ((GstClvFilter *) transform)->priv;
}

/* Makes the settings that were set so far the current ones. */
void gst_clv_filter_adopt_settings (GstClvFilter *self);
/* Whether any setting with GST_CLV_PARAM_CHANGES_CAPS differs from its value in @earlier. */
gboolean gst_clv_filter_caps_settings_differ (GstClvFilter *self, gconstpointer earlier);
gboolean gst_clv_filter_takes_companion (GstClvFilter *self, gconstpointer settings);

/* A reference to the engine, from any thread. NULL before the READY state. */
GstClvEngine *gst_clv_filter_ref_engine (GstClvFilter *self);

/* @engine is NULL once streaming has stopped. */
void gst_clv_filter_replace_allocators (GstBaseTransform *transform, GstClvEngine *engine);
/* Fails for frames that a pool or the device cannot hold. */
gboolean gst_clv_filter_parse_caps (
    const GstClvEngine *engine, const GstCaps *caps, GstClvLayout *layout, GError **error);
void gst_clv_filter_refuse_caps (GstBaseTransform *transform, const GError *error);

void gst_clv_filter_negotiation_class_init (GstBaseTransformClass *klass);
void gst_clv_filter_stream_class_init (GstBaseTransformClass *klass);

#pragma GCC visibility pop
G_END_DECLS
