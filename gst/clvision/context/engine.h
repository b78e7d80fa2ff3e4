/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One element's use of a context for one stream: its kernel shape and kind of transfer, its
 * `stats`, its frames in flight, and the posting of its errors. */

#pragma once

#include <gst/clvision/gstclvblock.h>

#include "context.h"
#include "error.h"

G_BEGIN_DECLS

/* A kernel's shape is its variant for one kind of device. Programs see SHAPE_CPU as 0 or 1. */
typedef enum {
  GST_CLV_SHAPE_GPU, /* Many work-items a group, which share local memory. */
  GST_CLV_SHAPE_CPU, /* One work-item a group, which loops over wide vectors. */
} GstClvShape;

typedef enum {
  GST_CLV_COUNT_FRAMES,
  GST_CLV_COUNT_UPLOADS,
  GST_CLV_COUNT_DOWNLOADS,
  GST_CLV_COUNT_ALLOCATIONS,
  GST_CLV_COUNT_BUILDS,
  GST_CLV_COUNT_REGIONS,
  GST_CLV_N_COUNTS,
} GstClvCount;

#define GST_CLV_MAX_FRAMES_IN_FLIGHT 8

typedef struct _GstClvBuilder GstClvBuilder;

/* Refcounted and thread-safe: buffers keep it after their element is gone. */
struct _GstClvEngine {
  GstClvContext *context;
  const GstClvDeviceInfo *info;
  GstClvShape shape;
  gboolean staged; /* The host and the device have separate copies of each block. */

  /*< private >*/
  GWeakRef element;
  gint failed;
  _Atomic guint64 counts[GST_CLV_N_COUNTS];
  /* For the streaming thread: the last kernel of the current frame, and that of each unfinished
   * earlier frame, oldest first. */
  cl_event last_launch;
  cl_event in_flight[GST_CLV_MAX_FRAMES_IN_FLIGHT];
  guint n_in_flight;
  gint usual_wait;
  GstClvBuilder *builder; /* For the streaming thread. program/request.c owns it. */
};

/* @device is a value of the `device` property. @element, which may be NULL, gets the faults. */
GstClvEngine *gst_clv_engine_new (GstElement *element, const gchar *device, GError **error);
/* For memory that the application has made, which belongs to no element. This engine is never
 * staged. */
GstClvEngine *gst_clv_engine_new_for_context (GstClvContext *context);
GstClvEngine *gst_clv_engine_ref (GstClvEngine *engine);
void gst_clv_engine_unref (GstClvEngine *engine);

void gst_clv_engine_count (GstClvEngine *engine, GstClvCount count);
guint64 gst_clv_engine_get_count (GstClvEngine *engine, GstClvCount count);
/* Fills the fields of the `stats` property. A NULL @engine gives zeros. */
GstStructure *gst_clv_engine_get_stats (GstClvEngine *engine);

/* How many blocks a stream of frames rotates through, so that the host fills or reads one while
 * the device works on the others. */
guint gst_clv_engine_get_min_buffers (const GstClvEngine *engine);

/* Takes the event of a @command that was just put in the kernel queue as part of the current frame.
 * Needs the context's block_lock. */
void gst_clv_engine_add_command (GstClvEngine *engine, cl_event command);

/* Submits the frame's kernels, and waits if too many earlier frames are still unfinished. */
gboolean gst_clv_engine_end_frame (GstClvEngine *engine, GError **error);
/* Waits for every frame. */
gboolean gst_clv_engine_drain (GstClvEngine *engine, GError **error);

/* Posts a GST_MESSAGE_PROGRESS from the element, if the element still exists. */
void gst_clv_engine_post_progress (
    GstClvEngine *engine, GstProgressType type, const gchar *code, const gchar *text);

/* Posts @error from the element. A fault of the device ends the engine's work, and only the first
 * such fault is posted. */
void gst_clv_engine_fail (GstClvEngine *engine, const GError *error);
gboolean gst_clv_engine_has_failed (GstClvEngine *engine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvEngine, gst_clv_engine_unref)

G_END_DECLS
