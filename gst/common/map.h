/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* When a map, which an element gathers from many frames, is emptied and goes downstream. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

/* Starts as zeros. The element sets the first three fields. Streaming thread only. */
typedef struct {
  GstClvFilter *element;
  void (*empty) (GstClvFilter *element);
  GstFlowReturn (*push) (GstClvFilter *element);
  gint wants_reset;            /* Atomic: any thread may set it. */
  guint64 n_unsent_frames;     /* Those that were added since the map was last pushed. */
  GstClockTime time, duration; /* Of the last frame. */
} GstClvMap;

/* Call it before @frame is added to the map. */
void gst_clv_map_begin_frame (GstClvMap *map, GstBuffer *frame);
/* Call it afterwards. Returns whether the element is to give the map as this frame's output. */
gboolean gst_clv_map_finish_frame (GstClvMap *map, guint interval);

/* Pushes the map if it has frames that downstream has not had. */
void gst_clv_map_push_unsent (GstClvMap *map);
/* An application stops the pipeline at an error, so this first gets the map through every queue,
 * unless @error is the device's. With @repeats, a map that downstream has had is pushed again. */
void gst_clv_map_save_before (GstClvMap *map, const GError *error, gboolean repeats);

G_END_DECLS
