/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a filter does with each frame, and when streaming starts and stops. */

#include "clvision/context/call.h"
#include "clvision/memory/block-private.h"
#include "clvision/memory/memory.h"
#include "companion.h"
#include "filter-private.h"
#include "meta-copy.h"
#include "transform.h"

static GstBaseTransformClass *parent_class;

static GstFlowReturn
fail (GstBaseTransform *transform, const GError *error)
{
  gst_clv_engine_fail (private_of (transform)->engine, error);
  return GST_FLOW_ERROR;
}

static gboolean
start (GstBaseTransform *transform)
{
  GstClvEngine *engine = private_of (transform)->engine;

  gst_clv_filter_replace_allocators (transform, engine);
  return engine != NULL;
}

static gboolean
stop (GstBaseTransform *transform)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (transform);
  GstClvFilterPrivate *priv = private_of (transform);

  if (klass->release)
    klass->release (GST_CLV_FILTER (transform));
  if (priv->engine) {
    gst_clv_kernel_requests_stop (priv->engine);
    gst_clv_engine_drain (priv->engine, NULL);
  }
  gst_clv_filter_replace_allocators (transform, NULL);
  gst_clv_input_cache_clear (&priv->input_cache);
  gst_clear_caps (&priv->companion_caps);
  priv->has_asked_for_companion = FALSE;
  g_clear_error (&priv->caps_error);
  g_atomic_int_set (&priv->has_refused_caps, FALSE);
  priv->has_layouts = priv->has_withheld_events = FALSE;

  GST_OBJECT_LOCK (transform);
  priv->has_caps = priv->is_configured = FALSE;
  GST_OBJECT_UNLOCK (transform);
  return TRUE;
}

/* Reads the layouts from the pads' caps. set_caps() cannot do so reliably: a flush can keep new
 * caps from reaching the pads, and if the former caps then come again, GstBaseTransform sees no
 * change and skips set_caps(). */
static gboolean
parse_pad_caps (GstBaseTransform *transform)
{
  GstClvFilterPrivate *priv = private_of (transform);
  g_autoptr (GstCaps) in = gst_pad_get_current_caps (transform->sinkpad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (transform->srcpad);

  priv->has_layouts = in && out && gst_clv_layout_from_caps (&priv->in, in, NULL) &&
      gst_clv_layout_from_caps (&priv->out, out, NULL);
  return priv->has_layouts;
}

/* Keeps the metas that are still true of the output. */
static gboolean
transform_meta (GstBaseTransform *transform, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const GstClvFilterPrivate *priv = private_of (transform);
  const gchar *const *tags = gst_meta_api_type_get_tags (meta->info->api);
  const gboolean stays_video =
      gst_clv_layout_is_video (&priv->in) && gst_clv_layout_is_video (&priv->out);

  if (priv->moves_pixels && gst_clv_meta_holds_positions (meta->info->api))
    return FALSE;
  for (; tags && *tags; tags++) {
    const gboolean is_about_unmoved_pixels = !priv->moves_pixels &&
        (g_str_equal (*tags, GST_META_TAG_VIDEO_ORIENTATION_STR) ||
            g_str_equal (*tags, GST_META_TAG_VIDEO_SIZE_STR));
    const gboolean is_about_same_format = g_str_equal (*tags, GST_META_TAG_VIDEO_COLORSPACE_STR) &&
        priv->in.video.finfo == priv->out.video.finfo;

    if (!stays_video ||
        !(g_str_equal (*tags, GST_META_TAG_VIDEO_STR) || is_about_unmoved_pixels ||
            is_about_same_format))
      return FALSE;
  }
  return !gst_clv_meta_copy_if_fragile (output, meta, input);
}

static void
adopt_settings (GstClvFilter *self)
{
  const gboolean took_companion = gst_clv_filter_takes_companion (self, self->priv->settings);

  gst_clv_filter_adopt_settings (self);
  /* The companion's branch can now have our formats and a pool. */
  if (!took_companion && gst_clv_filter_takes_companion (self, self->priv->settings))
    gst_base_transform_reconfigure_sink (GST_BASE_TRANSFORM (self));
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *transform, gboolean is_discont, GstBuffer *buffer)
{
  const GError *caps_error = private_of (transform)->caps_error;
  const GstClockTime time = GST_BUFFER_PTS (buffer);

  if (caps_error) {
    gst_clv_filter_refuse_caps (transform, caps_error);
    gst_buffer_unref (buffer);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (gst_clv_pads_forward_gap (transform->srcpad, buffer)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_OK;
  }

  if (transform->segment.format == GST_FORMAT_TIME) {
    const GstClockTime stream_time =
        gst_segment_to_stream_time (&transform->segment, GST_FORMAT_TIME, time);
    if (GST_CLOCK_TIME_IS_VALID (stream_time))
      gst_object_sync_values (GST_OBJECT (transform), stream_time);
  }
  /* The settings are adopted before chaining up, so that the parent negotiates again if they change
   * the caps. */
  adopt_settings (GST_CLV_FILTER (transform));
  return parent_class->submit_input_buffer (transform, is_discont, buffer);
}

static gboolean
has_default_strides (const GstClvLayout *layout, const GstClvLayout *of_caps)
{
  for (guint c = 0; c < MIN (layout->n_components, GST_VIDEO_MAX_COMPONENTS); c++) {
    if (layout->components[c].offset != of_caps->components[c].offset ||
        layout->components[c].stride != of_caps->components[c].stride)
      return FALSE;
  }
  return layout->compact || layout->size == of_caps->size;
}

static gboolean
begin_frame (GstClvFilter *self, GstBuffer *input, GError **error)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);
  GstClvFilterPrivate *priv = self->priv;
  GstClvLayout layout = priv->in;

  if (!gst_clv_layout_fit_buffer (&layout, input, error))
    return FALSE;
  if ((!priv->is_configured || priv->has_new_kernel) && klass->configure &&
      !klass->configure (self, &priv->in, klass->analyzes ? NULL : &priv->out, error))
    return FALSE;

  priv->is_configured = TRUE;
  priv->has_new_kernel = FALSE;
  if (klass->begin_frame && !klass->begin_frame (self, input, error))
    return FALSE;
  priv->moves_pixels = klass->moves_pixels && klass->moves_pixels (self);
  priv->skips_frame = klass->skips && klass->skips (self, input) &&
      (klass->analyzes || priv->downstream_reads_video_meta ||
          has_default_strides (&layout, &priv->in));
  gst_clv_engine_count (priv->engine, GST_CLV_COUNT_FRAMES);
  return TRUE;
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *transform, GstBuffer *input, GstBuffer **output)
{
  const GstClvFilterPrivate *priv = private_of (transform);
  g_autoptr (GError) error = NULL;

  if (gst_clv_engine_has_failed (priv->engine))
    return GST_FLOW_ERROR;
  if (!priv->has_layouts && !parse_pad_caps (transform))
    return GST_PAD_IS_FLUSHING (transform->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (!begin_frame (GST_CLV_FILTER (transform), input, &error))
    return fail (transform, error);

  /* GstBaseTransform's passthrough mode would drop the pool each time that it is switched on. */
  if (priv->skips_frame) {
    GST_DEBUG_OBJECT (transform, "The frame passes as it is");
    *output = input;
    return GST_FLOW_OK;
  }
  return parent_class->prepare_output_buffer (transform, input, output);
}

static gboolean
init_companion (GstClvFilter *self, GstClvInput *input, GstSample *sample, GError **error)
{
  GstClvFilterPrivate *priv = self->priv;
  GstCaps *caps = gst_sample_get_caps (sample);

  if (caps != priv->companion_caps) {
    const gchar *readable = GST_CLV_FILTER_GET_CLASS (self)->companion_caps;
    g_autoptr (GstCaps) formats = gst_caps_from_string (readable);

    gst_clear_caps (&priv->companion_caps);
    if (!gst_caps_can_intersect (caps, formats)) {
      g_autofree gchar *given = gst_caps_to_string (caps);
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "Cannot read a companion with the caps %s. Put videoconvert before clpair's companion "
          "pad, to make one of: %s.",
          given, readable);
      return FALSE;
    }
    if (!gst_clv_filter_parse_caps (priv->engine, caps, &priv->companion, error))
      return FALSE;
    priv->companion_caps = gst_caps_ref (caps);
  }
  return gst_clv_input_init_companion (
      input, sample, &priv->companion, priv->input_allocator, &priv->input_cache, error);
}

/* A mask that is missing or misplaced would give a wrong result, so both are errors. */
static gboolean
check_companion (GstClvFilter *self, GstBuffer *input, GError **error)
{
  GstClvFilterPrivate *priv = self->priv;
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (self);

  if (!gst_clv_companion_peek (input) && !gst_clv_companion_has_lapsed (input) &&
      !priv->has_asked_for_companion) {
    priv->has_asked_for_companion = TRUE;
    if (gst_clv_companion_query_coming (sinkpad)) {
      g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
          "An element between clpair and this one has dropped the companion. Put it before "
          "clpair.");
      return FALSE;
    }
  }
  return priv->in.kind == GST_CLV_KIND_CLOUD ||
      gst_clv_companion_check_fit (input, sinkpad, priv->in.width, priv->in.height, error);
}

static gboolean
finish_output (const GstClvFrame *out, GError **error)
{
  /* Every element that makes a cloud has applied the transform meta to the points. */
  if (out->layout.kind == GST_CLV_KIND_CLOUD)
    gst_clv_transform_meta_mark_applied (out->buffer);
  gst_buffer_set_size (out->buffer, (gssize) out->layout.size);
  gst_clv_block_set_frame_size (out->block, out->layout.size);
  return gst_clv_block_finish_output (out->block, error);
}

static GstFlowReturn
process (GstClvFilter *self, GstBuffer *input, GstClvFrame *out, GError **error)
{
  GstClvFilterPrivate *priv = self->priv;
  const gboolean takes_companion = gst_clv_filter_takes_companion (self, priv->settings);
  GstSample *sample = takes_companion ? gst_clv_companion_peek (input) : NULL;
  g_auto (GstClvInput) in = { 0 };
  g_auto (GstClvInput) companion = { 0 };

  if ((takes_companion && !check_companion (self, input, error)) ||
      !gst_clv_input_init (
          &in, input, &priv->in, priv->input_allocator, &priv->input_cache, error) ||
      (sample && !init_companion (self, &companion, sample, error)))
    return GST_FLOW_ERROR;
  GST_DEBUG_OBJECT (self, "The frame %s", in.way);
  if (sample)
    GST_DEBUG_OBJECT (self, "The companion %s", companion.way);
  if (out && in.frame.layout.n_fields < priv->in.n_fields)
    gst_clv_layout_make_progressive (&out->layout);

  const GstFlowReturn flow = GST_CLV_FILTER_GET_CLASS (self)->process (
      self, &in.frame, sample ? &companion.frame : NULL, out, error);
  if (flow == GST_FLOW_ERROR || (flow == GST_FLOW_OK && out && !finish_output (out, error)) ||
      !gst_clv_engine_end_frame (priv->engine, error))
    return GST_FLOW_ERROR;
  /* An element that analyzes passes its input on, and must not hold a buffer that downstream may
   * want to write to. */
  if (out)
    gst_clv_input_hold (&in, &priv->input_cache);
  return flow;
}

GstFlowReturn
gst_clv_filter_push_frame (GstClvFilter *self, gsize size, GstClockTime time, GstClockTime duration,
    GstClvFrameWriter write)
{
  const GstClvFilterPrivate *priv = self->priv;
  g_autoptr (GError) error = NULL;

  if (gst_clv_engine_has_failed (priv->engine))
    return GST_FLOW_ERROR;
  GstMemory *memory =
      gst_clv_allocator_alloc (priv->output_allocator, size, NULL, GST_CLV_MEMORY_POOLED, &error);
  if (!memory)
    return fail (&self->parent, error);

  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  GstClvFrame out = { buffer, gst_clv_memory_get_block (memory), priv->out };

  gst_buffer_append_memory (buffer, memory);
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = duration;
  out.layout.size = size;
  if (!write (self, &out, &error) || !finish_output (&out, &error) ||
      !gst_clv_engine_end_frame (priv->engine, &error))
    return fail (&self->parent, error);
  return gst_pad_push (self->parent.srcpad, g_steal_pointer (&buffer));
}

/* Sinks need the gap to preroll, even for a frame without a time. */
static void
push_gap_for_held_frame (GstBaseTransform *transform, GstBuffer *input)
{
  if (GST_BUFFER_PTS_IS_VALID (input))
    gst_clv_pads_push_gap (transform->srcpad, input);
  else
    gst_pad_push_event (
        transform->srcpad, gst_event_new_gap (transform->segment.start, GST_CLOCK_TIME_NONE));
}

/* @output is NULL for an element that analyzes. */
static GstFlowReturn
transform_frame (GstBaseTransform *transform, GstBuffer *input, GstBuffer *output)
{
  GstClvFilterPrivate *priv = private_of (transform);
  GstClvFrame out = { .buffer = output, .layout = priv->out };
  g_autoptr (GError) error = NULL;

  if (output && !priv->skips_frame)
    out.block = gst_clv_memory_get_block (gst_buffer_peek_memory (output, 0));

  const GstFlowReturn flow = priv->skips_frame
      ? GST_FLOW_OK
      : process (GST_CLV_FILTER (transform), input, output ? &out : NULL, &error);
  if (!error)
    gst_clv_kernel_requests_advance (priv->engine, &priv->has_new_kernel, &error);
  if (flow == GST_CLV_FLOW_HELD_BACK)
    push_gap_for_held_frame (transform, input);
  return error ? fail (transform, error) : flow;
}

static GstFlowReturn
analyze_frame (GstBaseTransform *transform, GstBuffer *buffer)
{
  return transform_frame (transform, buffer, NULL);
}

static GstFlowReturn
generate_output (GstBaseTransform *transform, GstBuffer **output)
{
  const GstFlowReturn flow = parent_class->generate_output (transform, output);

  if (*output && !GST_CLV_FILTER_GET_CLASS (transform)->keeps_companion &&
      gst_clv_filter_takes_companion (GST_CLV_FILTER (transform), private_of (transform)->settings))
    *output = gst_clv_companion_remove (*output);
  return flow;
}

void
gst_clv_filter_stream_class_init (GstBaseTransformClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);

  klass->start = start;
  klass->stop = stop;
  klass->transform_meta = transform_meta;
  klass->submit_input_buffer = submit_input_buffer;
  klass->prepare_output_buffer = prepare_output_buffer;
  klass->transform = transform_frame;
  klass->transform_ip = analyze_frame;
  klass->generate_output = generate_output;
}
