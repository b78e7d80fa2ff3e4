/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clredact
 * @title: clredact
 *
 * Makes detections and regions unrecognisable. Of a box, only the means of a few cells remain.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! videoconvert ! facedetect display=false ! clredact ! videoconvert ! \
 *     autovideosink
 * ]|
 */

#include "redact.h"

#include "clvision/filter/companion.h"
#include "common/mask/detections.h"
#include "common/mask/mask.h"
#include "hold.h"

#define CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS)
/* This many frames are copied even without a box, so that the first face finds kernels and buffers
 * ready. */
#define WARM_UP_FRAMES 4

struct _GstClvRedact {
  GstClvFilter parent;

  GstClvPainter *painter; /* NULL until a stream is configured. @regions is valid along with it. */
  GstClvRegions regions;
  GstClvHold *hold;
  GstClvLayout layout;
  guint n_processed;
  gboolean has_boxes;

  /* The last frame's companion, which is only ever compared. */
  gconstpointer companion;
  GstClockTime companion_time;
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));

static const GEnumValue method_values[] = {
  { REDACT_BLUR, "The cells' means, joined smoothly", "blur" },
  { REDACT_PIXELATE, "Each cell in its mean", "pixelate" },
  { REDACT_FILL, "One colour", "fill" },
  { 0 },
};

G_DEFINE_TYPE (GstClvRedact, gst_clv_redact, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (clredact, "clredact", GST_RANK_NONE, GST_TYPE_CLV_REDACT);

static gboolean
wants_companion (gconstpointer settings)
{
  return gst_clv_mask_wants_companion (&((const GstClvRedactSettings *) settings)->mask);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvRedact *self = GST_CLV_REDACT (filter);
  const GstClvRedactSettings *settings = gst_clv_filter_get_settings (filter);

  if (!self->painter) {
    self->painter = gst_clv_painter_new (gst_clv_filter_get_engine (filter));
    gst_clv_regions_init (&self->regions, filter);
  }
  if (!gst_video_info_is_equal (&in->video, &self->layout.video))
    self->n_processed = 0;
  self->layout = *in;
  /* A frame that is dropped as late would lose the detections that are to be held. */
  gst_clv_filter_set_needs_every_frame (filter, gst_clv_regions_get_hold (&settings->mask) > 0);
  return gst_clv_regions_check (&settings->mask, error) &&
      gst_clv_painter_configure (self->painter, settings, in, error);
}

/* Returns whether the last frame had the same companion as @buffer. */
static gboolean
note_companion (GstClvRedact *self, const GstClvRedactSettings *settings, GstBuffer *buffer)
{
  GstSample *sample = wants_companion (settings) ? gst_clv_companion_peek (buffer) : NULL;
  const GstBuffer *companion = sample ? gst_sample_get_buffer (sample) : NULL;
  const GstClockTime time = companion ? GST_BUFFER_PTS (companion) : GST_CLOCK_TIME_NONE;
  const gboolean is_same =
      companion && companion == self->companion && time == self->companion_time;

  self->companion = companion;
  self->companion_time = time;
  return is_same;
}

static gboolean
begin_frame (GstClvFilter *filter, GstBuffer *buffer, GError **error)
{
  GstClvRedact *self = GST_CLV_REDACT (filter);
  const GstClvRedactSettings *settings = gst_clv_filter_get_settings (filter);
  const GstClvFrame frame = { .buffer = buffer, .layout = self->layout };
  g_autoptr (GArray) strips = g_array_new (FALSE, FALSE, sizeof (GstClvBox));
  GstClvMaskSettings without_hold = settings->mask;

  without_hold.roi_hold = 0;
  if (!gst_clv_regions_find (&self->regions, &without_hold, &frame, error))
    return FALSE;

  if (!self->hold)
    self->hold = gst_clv_hold_new ();
  gst_clv_hold_update (self->hold, settings, &self->layout, self->regions.history,
      note_companion (self, settings, buffer));
  gst_clv_hold_list (self->hold, settings, &self->layout, self->regions.boxes, strips);
  self->has_boxes = gst_clv_painter_plan (self->painter, self->regions.boxes, strips);
  return TRUE;
}

static gboolean
skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const GstClvRedact *self = GST_CLV_REDACT (filter);

  return !self->has_boxes && self->n_processed == WARM_UP_FRAMES;
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvRedact *self = GST_CLV_REDACT (filter);

  self->n_processed = MIN (self->n_processed + 1, WARM_UP_FRAMES);
  return gst_clv_flow (gst_clv_painter_run (self->painter, in, out, error));
}

/* Detections from before a seek say nothing about the frames after it. */
static void
flush (GstClvFilter *filter)
{
  g_clear_pointer (&GST_CLV_REDACT (filter)->hold, gst_clv_hold_free);
}

static void
release (GstClvFilter *filter)
{
  GstClvRedact *self = GST_CLV_REDACT (filter);

  flush (filter);
  if (self->painter)
    gst_clv_regions_clear (&self->regions);
  g_clear_pointer (&self->painter, gst_clv_painter_free);
  self->n_processed = 0;
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvRedact *self = GST_CLV_REDACT (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->painter)
    gst_clv_regions_end_stream (&self->regions);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_redact_parent_class)->sink_event (transform, event);
}

static void
add_settings (GstClvFilterClass *klass)
{
#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (GstClvRedactSettings, field))

  ADD (method,
      g_param_spec_enum ("method", "Method", "What a box is replaced with",
          gst_clv_register_enum ("GstClvRedactMethod", method_values), REDACT_BLUR,
          GST_CLV_PARAM_SETTING));
  ADD (cells,
      g_param_spec_uint ("cells", "Cells",
          "How many cells a box has along its longer side. More of them hide less", 1,
          GST_CLV_MAX_CELLS, 4, GST_CLV_PARAM_SETTING));
  ADD (color,
      g_param_spec_uint ("color", "Colour",
          "The colour of method=fill, as ARGB. Its alpha is stored, and never shows the input", 0,
          G_MAXUINT32, 0xff000000, GST_CLV_PARAM_SETTING));
#undef ADD
  gst_clv_mask_add_region_settings (klass, G_STRUCT_OFFSET (GstClvRedactSettings, mask),
      &(GstClvMaskSettings){ .roi_type = (gchar *) "*", .roi_margin = 0.2, .roi_hold = 5 });
}

static void
gst_clv_redact_class_init (GstClvRedactClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "OpenCL redaction", "Filter/Effect/Video",
      "Makes detections and regions unrecognisable", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  filter_class->settings_size = sizeof (GstClvRedactSettings);
  filter_class->companion_caps = GST_CLV_MATTE_CAPS;
  filter_class->wants_companion = wants_companion;
  filter_class->configure = configure;
  filter_class->begin_frame = begin_frame;
  filter_class->skips = skips;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;
  add_settings (filter_class);
}

static void
gst_clv_redact_init (GstClvRedact *self)
{
  gst_video_info_init (&self->layout.video);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  gst_clv_detections_watch (GST_ELEMENT (self));
}
