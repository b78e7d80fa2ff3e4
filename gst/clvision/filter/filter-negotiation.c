/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a filter does between frames: caps, allocation, and the other queries and events. */

#include "clvision/context/call.h"
#include "clvision/memory/block-private.h"
#include "clvision/memory/pool.h"
#include "companion.h"
#include "dmabuf-caps.h"
#include "filter-private.h"
#include "neighbours.h"
#include "pads.h"

static GstBaseTransformClass *parent_class;

/* New allocators let go of the blocks that were kept for frames of the old size. */
void
gst_clv_filter_replace_allocators (GstBaseTransform *transform, GstClvEngine *engine)
{
  GstClvFilterPrivate *priv = private_of (transform);
  GstAllocator *input = engine ? gst_clv_allocator_new (engine) : NULL;

  GST_OBJECT_LOCK (transform);
  GstAllocator *old_input = priv->input_allocator;
  priv->input_allocator = input;
  GST_OBJECT_UNLOCK (transform);

  gst_clear_object (&old_input);
  gst_clear_object (&priv->output_allocator);
  priv->output_allocator = engine ? gst_clv_allocator_new (engine) : NULL;
}

gboolean
gst_clv_filter_parse_caps (
    const GstClvEngine *engine, const GstCaps *caps, GstClvLayout *layout, GError **error)
{
  if (!gst_clv_layout_from_caps (layout, caps, error) ||
      !gst_clv_layout_check_format (layout, error))
    return FALSE;

  if (layout->size > G_MAXUINT) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "A frame of these caps has %" G_GSIZE_FORMAT " bytes, but GStreamer's pools hold less "
        "than 4 GiB a buffer. Use smaller frames.",
        layout->size);
    return FALSE;
  }
  return gst_clv_block_check_size (engine, layout->size, error);
}

/* Posts @error only once, since upstream sends refused caps again with each event and buffer. */
void
gst_clv_filter_refuse_caps (GstBaseTransform *transform, const GError *error)
{
  GST_DEBUG_OBJECT (transform, "Refusing caps: %s", error->message);
  if (g_atomic_int_compare_and_exchange (&private_of (transform)->has_refused_caps, FALSE, TRUE))
    gst_clv_post_error (GST_ELEMENT (transform), error);
}

static gboolean
set_caps (GstBaseTransform *transform, GstCaps *in_caps, GstCaps *out_caps)
{
  GstClvFilterPrivate *priv = private_of (transform);
  g_autoptr (GError) error = NULL;
  GstClvLayout in, out;

  if (!gst_clv_filter_parse_caps (priv->engine, in_caps, &in, &error) ||
      !gst_clv_filter_parse_caps (priv->engine, out_caps, &out, &error)) {
    if (priv->defers_caps_errors)
      priv->caps_error = g_steal_pointer (&error);
    else
      gst_clv_filter_refuse_caps (transform, error);
    return FALSE;
  }

  if (in.size != priv->in.size || out.size != priv->out.size)
    gst_clv_filter_replace_allocators (transform, priv->engine);
  priv->has_layouts = priv->is_configured = FALSE;
  g_atomic_int_set (&priv->has_refused_caps, FALSE);
  /* GstBaseTransform has just chosen to work in place if the caps are equal. */
  gst_base_transform_set_in_place (transform, FALSE);
  return TRUE;
}

static gboolean
propose_allocation (GstBaseTransform *transform, GstQuery *decide_query, GstQuery *query)
{
  GstClvFilterPrivate *priv = private_of (transform);
  g_autoptr (GstAllocator) allocator = NULL;
  guint index;

  if (GST_CLV_FILTER_GET_CLASS (transform)->analyzes) {
    /* Upstream's buffers go on downstream, so downstream decides which metas they may rely on. */
    parent_class->propose_allocation (transform, decide_query, query);
    if (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, &index))
      gst_query_remove_nth_allocation_meta (query, index);
  } else {
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  }

  GST_OBJECT_LOCK (transform);
  gst_object_replace ((GstObject **) &allocator, GST_OBJECT_CAST (priv->input_allocator));
  GST_OBJECT_UNLOCK (transform);

  return allocator &&
      (gst_clv_pool_is_offered (query, gst_clv_allocator_get_engine (allocator)->context) ||
          gst_clv_pool_offer (allocator, query, GST_PAD_SINK));
}

static gboolean
decide_allocation (GstBaseTransform *transform, GstQuery *query)
{
  GstClvFilterPrivate *priv = private_of (transform);

  priv->downstream_reads_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return gst_clv_pool_offer (priv->output_allocator, query, GST_PAD_SRC);
}

static gboolean
check_format (GstBaseTransform *transform, GstCaps *caps, GError **error)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (transform);

  return gst_clv_pads_check_size (caps, error) &&
      gst_clv_pads_check_format (transform->sinkpad, caps, klass->format_advice, error) &&
      (!klass->check_format || klass->check_format (GST_CLV_FILTER (transform), caps, error));
}

/* Whether errors about caps must wait for the first frame. An error during negotiation lets the
 * application stop the pipeline while a decoder allocates, which crashes gst-libav 1.22. The other
 * versions before 1.28 are untested, so their errors wait too. */
static gboolean
must_defer_errors (GstBaseTransform *transform)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor < 28 && gst_clv_neighbours_include_decoder (transform->sinkpad);
}

/* Accepts a wrong format that upstream has settled on, so that its first frame gets an error that
 * names the cause. Too large a size is refused here, before upstream makes such a frame. */
static gboolean
accept_wrong_format (GstBaseTransform *transform, GstQuery *query)
{
  g_autoptr (GError) error = NULL;
  GstCaps *caps;

  gst_query_parse_accept_caps (query, &caps);
  if (!gst_caps_is_fixed (caps) || check_format (transform, caps, &error))
    return FALSE;
  GST_DEBUG_OBJECT (transform, "Upstream asks for caps that cannot work: %s", error->message);
  g_clear_error (&error);
  if (!gst_clv_neighbours_are_sending (transform->sinkpad, caps)) {
    /* The template has room for tiled DMABufs, so GstBaseTransform would accept them. */
    gst_query_set_accept_caps_result (query, FALSE);
    return gst_clv_caps_have_dmabuf (caps);
  }
  if (!must_defer_errors (transform) && !gst_clv_pads_check_size (caps, &error))
    gst_clv_filter_refuse_caps (transform, error);
  gst_query_set_accept_caps_result (query, !error);
  return TRUE;
}

static GstCaps *
transform_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstClvFilter *self = GST_CLV_FILTER (transform);
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);

  if (!klass->map_caps)
    return parent_class->transform_caps (transform, direction, caps, filter);

  gpointer settings = gst_clv_filter_copy_caps_settings (self);
  g_autoptr (GstCaps) plain = gst_clv_caps_without_dmabuf (caps);
  g_autoptr (GstCaps) mapped = klass->map_caps (self, direction, plain, settings);
  gst_clv_filter_free_settings (self, settings);

  g_autoptr (GstCaps) allowed = gst_pad_get_pad_template_caps (
      direction == GST_PAD_SINK ? transform->srcpad : transform->sinkpad);
  g_autoptr (GstCaps) result = gst_caps_intersect_full (mapped, allowed, GST_CAPS_INTERSECT_FIRST);
  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

/* GstBaseTransform maps caps to the other pad and back. If a setting changes the mapping between
 * those two steps, the answer is empty, so the query is repeated. */
static gboolean
query_caps (GstClvFilter *self, GstPadDirection direction, GstQuery *query)
{
  gboolean answered, changed;

  do {
    gpointer before = gst_clv_filter_copy_caps_settings (self);

    answered = parent_class->query (GST_BASE_TRANSFORM (self), direction, query);
    changed = gst_clv_filter_caps_settings_differ (self, before);
    gst_clv_filter_free_settings (self, before);
  } while (changed);
  return answered;
}

/* Answers the queries of companion.h. An element that removes the companion tells later elements
 * that none is coming. */
static gboolean
answer_companion (GstClvFilter *self, GstPadDirection direction, GstQuery *query)
{
  GST_OBJECT_LOCK (self);
  const gboolean takes_it = gst_clv_filter_takes_companion (self, self->priv->next_settings);
  GST_OBJECT_UNLOCK (self);

  if (!takes_it)
    return FALSE;
  if (direction == GST_PAD_SRC)
    return !GST_CLV_FILTER_GET_CLASS (self)->keeps_companion &&
        gst_clv_companion_answer_coming (query, FALSE);
  if (gst_clv_companion_answer_reader (query, GST_ELEMENT (self)))
    return TRUE;

  g_autoptr (GstCaps) formats =
      gst_caps_from_string (GST_CLV_FILTER_GET_CLASS (self)->companion_caps);
  return gst_clv_companion_answer_formats (query, formats);
}

static gboolean
answer_context (GstBaseTransform *transform, GstQuery *query)
{
  g_autoptr (GstClvEngine) engine = gst_clv_filter_ref_engine (GST_CLV_FILTER (transform));

  return engine && gst_clv_context_answer_query (engine->context, query);
}

static gboolean
handle_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM &&
      answer_companion (GST_CLV_FILTER (transform), direction, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT && answer_context (transform, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return query_caps (GST_CLV_FILTER (transform), direction, query);
  if (gst_clv_pads_answer_scheduling (query))
    return TRUE;
  if (direction == GST_PAD_SINK && GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS &&
      accept_wrong_format (transform, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION && private_of (transform)->caps_error)
    return FALSE;
  return parent_class->query (transform, direction, query);
}

/* Caps that are sent again are dropped, since negotiating would make a new pool. A change
 * downstream is still noticed at the next frame. */
static gboolean
repeats_caps (GstBaseTransform *transform, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (transform->sinkpad);

  return private_of (transform)->is_configured && current && gst_caps_is_equal (caps, current) &&
      gst_pad_has_current_caps (transform->srcpad);
}

static gboolean
must_follow_caps (GstEvent *event)
{
  return GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) > GST_EVENT_CAPS &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS;
}

static gboolean
send_withheld_event (GstPad *sinkpad, GstEvent **event, gpointer transform)
{
  if (must_follow_caps (*event))
    parent_class->sink_event (transform, gst_event_ref (*event));
  return TRUE;
}

static gboolean
handle_caps_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvFilterPrivate *priv = private_of (transform);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (repeats_caps (transform, caps)) {
    gst_event_unref (event);
    return TRUE;
  }

  gst_clv_filter_adopt_settings (GST_CLV_FILTER (transform));
  g_clear_error (&priv->caps_error);
  if (!check_format (transform, caps, &priv->caps_error)) {
    priv->is_configured = FALSE;
    gst_event_unref (event);
    return TRUE;
  }

  priv->defers_caps_errors = must_defer_errors (transform);
  const gboolean is_taken = parent_class->sink_event (transform, event);
  priv->defers_caps_errors = FALSE;
  if (!is_taken) {
    GST_DEBUG_OBJECT (transform, "Downstream takes no caps that the input's allow");
    priv->is_configured = FALSE;
    return priv->caps_error != NULL;
  }

  if (priv->has_withheld_events)
    gst_pad_sticky_events_foreach (transform->sinkpad, send_withheld_event, transform);
  priv->has_withheld_events = FALSE;
  return TRUE;
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (transform);
  GstClvFilterPrivate *priv = private_of (transform);
  g_autoptr (GError) error = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    return handle_caps_event (transform, event);
  if (must_follow_caps (event) && priv->caps_error) {
    priv->has_withheld_events = TRUE;
    gst_event_unref (event);
    return TRUE;
  }
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && klass->flush)
    klass->flush (GST_CLV_FILTER (transform));
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    if (priv->caps_error)
      gst_clv_filter_refuse_caps (transform, priv->caps_error);
    if (!gst_clv_engine_drain (priv->engine, &error))
      gst_clv_engine_fail (priv->engine, error);
  }
  return parent_class->sink_event (transform, event);
}

static gboolean
src_event (GstBaseTransform *transform, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS &&
      g_atomic_int_get (&private_of (transform)->needs_every_frame))
    return gst_pad_push_event (transform->sinkpad, event);
  return parent_class->src_event (transform, event);
}

void
gst_clv_filter_negotiation_class_init (GstBaseTransformClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);

  klass->transform_caps = transform_caps;
  klass->set_caps = set_caps;
  klass->propose_allocation = propose_allocation;
  klass->decide_allocation = decide_allocation;
  klass->query = handle_query;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
}
