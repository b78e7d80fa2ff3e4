/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of every OpenCL element.
 *
 * It owns the device, the pools and the transfers, and stores the properties. A subclass gives
 * its caps (pad templates, and @map_caps where they differ), declares its settings, and
 * enqueues kernels. It leaves GstBaseTransform's other methods alone, or chains up. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "frame.h"
#include "launch.h"
#include "settings.h"

G_BEGIN_DECLS

#define GST_CLV_AUTHOR "The clvision developers"

#define GST_TYPE_CLV_FILTER (gst_clv_filter_get_type ())
#define GST_CLV_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_FILTER, GstClvFilter)
#define GST_CLV_FILTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_FILTER, GstClvFilterClass)
#define GST_CLV_FILTER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_FILTER, GstClvFilterClass)
#define GST_CLV_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE (object, GST_TYPE_CLV_FILTER)

typedef struct _GstClvFilterClass GstClvFilterClass;
typedef struct _GstClvFilterPrivate GstClvFilterPrivate;

typedef struct {
  GstBaseTransform parent;

  /*< private >*/
  GstClvFilterPrivate *priv;
} GstClvFilter;

GType gst_clv_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvFilter, gst_object_unref)

/* What @process returns for a frame that gives no output. A gap event goes on in its place. */
#define GST_CLV_FLOW_HELD_BACK GST_BASE_TRANSFORM_FLOW_DROPPED

/* Methods run on the streaming thread unless they say otherwise. An error that they set is posted
 * on the bus, so it names the cause and the remedy. Only @process is required. */
struct _GstClvFilterClass {
  GstBaseTransformClass parent_class;

  /* Frames pass through untouched, and @out is NULL in every method. */
  gboolean analyzes;
  /* The companions that this element reads and then removes; NULL if it reads none. */
  const gchar *companion_caps;
  /* What to do about input that the pad template lacks, where converting it would be wrong. */
  const gchar *format_advice;
  /* The size of the subclass's struct of settings. */
  gsize settings_size;

  /* Lets one setting imply another. Called on the setter's thread with the object lock held, just
   * after @pspec was stored in @settings. */
  void (*setting_stored) (GstClvFilter *self, gpointer settings, const GParamSpec *pspec);

  /* Whether @settings ask for the companion. If not, it passes on to a later reader. Without this
   * method, an element with @companion_caps always takes it. Any thread. */
  gboolean (*wants_companion) (gconstpointer settings);

  /* The caps of the other pad that go with @caps on the pad of @direction, the preferred ones
   * first. The base class narrows them to that pad's template. Without this method both pads have
   * the same caps. Any thread. */
  GstCaps *(*map_caps) (
      GstClvFilter *self, GstPadDirection direction, GstCaps *caps, gconstpointer settings);

  /* Refuses input @caps that the pad template allows and the settings do not. Any thread. */
  gboolean (*check_format) (GstClvFilter *self, GstCaps *caps, GError **error);

  /* Checks the settings, and builds kernels and tables. Called before the first frame, and before
   * a frame whose caps or settings differ from the last one's, so it may run for every frame of an
   * animation: redo only what changed. */
  gboolean (*configure) (
      GstClvFilter *self, const GstClvLayout *in, const GstClvLayout *out, GError **error);

  /* TRUE pushes the buffer on as it is, with no upload and no @process. Called once a frame, after
   * @configure. A filter that does not analyze may still have to process the frame, if downstream
   * cannot take its strides. */
  gboolean (*skips) (GstClvFilter *self, GstBuffer *buffer);

  /* Whether the output's pixels lie elsewhere than the input's. Metas that hold positions are then
   * dropped, unless the subclass's transform_meta moves them. Called after @configure. */
  gboolean (*moves_pixels) (GstClvFilter *self);

  /* Enqueues one frame's kernels. @companion is NULL if the buffer has none; its caps can change
   * from frame to frame. @out has the default strides of its caps and starts its block. For a
   * compact cloud it has room for every point: lower @out->layout.size to the bytes used.
   * Returns GST_FLOW_ERROR with @error set, GST_CLV_FLOW_HELD_BACK or GST_FLOW_OK. */
  GstFlowReturn (*process) (GstClvFilter *self, const GstClvFrame *in, const GstClvFrame *companion,
      GstClvFrame *out, GError **error);

  /* Frees every kernel and block, and forgets the stream. Called when streaming has stopped. */
  void (*release) (GstClvFilter *self);

  /*< private >*/
  GArray *settings;
};

/* Installs @pspec as a property that is stored at @offset in the struct of settings, may change
 * while playing and, unless it is text or an array, is controllable. settings.h lists the types. */
void gst_clv_filter_class_add_setting (GstClvFilterClass *klass, GParamSpec *pspec, gsize offset);

/* A subclass that also has ordinary properties calls these for every id that is not its own. */
void gst_clv_filter_set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_clv_filter_get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec);

/* The settings of the current frame, which change only between frames. Streaming thread only. */
gconstpointer gst_clv_filter_get_settings (GstClvFilter *self);

/* A copy of the settings that caps must follow, from any thread. */
gpointer gst_clv_filter_copy_caps_settings (GstClvFilter *self);
void gst_clv_filter_free_settings (GstClvFilter *self, gpointer settings);

/* The filter keeps the reference, from before the first @configure until after @release. */
GstClvEngine *gst_clv_filter_get_engine (GstClvFilter *self);

/* A reference to the engine, from any thread. NULL before the READY state. */
GstClvEngine *gst_clv_filter_ref_engine (GstClvFilter *self);

/* Enqueues the kernels that write @out, as @process does. */
typedef gboolean (*GstClvFrameWriter) (GstClvFilter *self, GstClvFrame *out, GError **error);

/* Pushes a frame of the current caps that no input frame stands for: what was held back, at EOS
 * or before an error. @write gets room for @size bytes, and its error is posted. Streaming thread
 * only, once a frame has been processed. */
GstFlowReturn gst_clv_filter_push_frame (GstClvFilter *self, gsize size, GstClockTime time,
    GstClockTime duration, GstClvFrameWriter write);

/* Whether a meta of @api stops being true when the pixels move. */
gboolean gst_clv_meta_holds_positions (GType api);

/* The flow of a @process that has @succeeded, or else has set its error. */
static inline GstFlowReturn
gst_clv_flow (gboolean succeeded)
{
  return succeeded ? GST_FLOW_OK : GST_FLOW_ERROR;
}

G_END_DECLS
