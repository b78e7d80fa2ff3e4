/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A map is a result that an element gathers from many frames. These functions decide when the map
 * is emptied, and when it goes downstream. */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

/* Starts as zeros. The element sets the first three fields. Streaming thread only. */
typedef struct {
  GstClvFilter *element;
  void (*empty) (GstClvFilter *element);
  GstFlowReturn (*push) (GstClvFilter *element);
  gint wants_reset;            /* Atomic: any thread may set it. */
  guint64 n_unsent_frames;     /* The frames added since the map was last pushed. */
  GstClockTime time, duration; /* Of the last frame. */
} GstClvMap;

/* Call this before @frame is added to the map. Empties the map if a reset is wanted. */
void gst_clv_map_begin_frame (GstClvMap *map, GstBuffer *frame);
/* Call this after the frame is added. Returns whether the element is to give the map as this
 * frame's output. */
gboolean gst_clv_map_finish_frame (GstClvMap *map, guint interval);

/* Pushes the map if it has frames that downstream has not had. */
void gst_clv_map_push_unsent (GstClvMap *map);
/* Call this before posting @error, since an application stops the pipeline at an error. Pushes the
 * map and waits until it has passed every queue, unless @error is a fault of the device. With
 * @repeats, the map is pushed even if it has no new frames. */
void gst_clv_map_save_before (GstClvMap *map, const GError *error, gboolean repeats);

G_END_DECLS
