/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How clpair answers queries: caps, pools, and those from downstream. */

#include <gst/video/video.h>

#include "clvision/filter/companion.h"
#include "pair-private.h"

/* One in the pad's queue, and one that is held or kept. */
#define BUFFERS_WITHHELD 2
#define QUEUED_QUERY g_quark_from_static_string ("GstClvPairQueuedQuery")

static gboolean
query_companion_caps (GstPad *pad, GstPad *srcpad, GstQuery *query)
{
  g_autoptr (GstCaps) formats = gst_clv_companion_query_formats (srcpad);
  GstCaps *asked;

  if (!formats)
    formats = gst_pad_get_pad_template_caps (pad);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &asked);
    gst_query_set_accept_caps_result (query, gst_caps_is_subset (asked, formats));
  } else {
    gst_query_parse_caps (query, &asked);
    g_autoptr (GstCaps) result = asked
        ? gst_caps_intersect_full (asked, formats, GST_CAPS_INTERSECT_FIRST)
        : gst_caps_ref (formats);
    gst_query_set_caps_result (query, result);
  }
  return TRUE;
}

static void
reserve_withheld_buffers (GstQuery *query)
{
  for (guint i = 0; i < gst_query_get_n_allocation_pools (query); i++) {
    g_autoptr (GstBufferPool) pool = NULL;
    guint size, min, max;

    gst_query_parse_nth_allocation_pool (query, i, &pool, &size, &min, &max);
    min += BUFFERS_WITHHELD;
    gst_query_set_nth_allocation_pool (query, i, pool, size, max ? MIN (min, max) : min, max);
  }
}

/* Each pad's query goes downstream with its own caps, so that each gets a pool of its own. Before
 * downstream @can_answer, the companion gets the video meta alone. */
static gboolean
forward_allocation_query (GstPad *srcpad, GstClvSide side, GstQuery *query, gboolean can_answer)
{
  if (side == COMPANION) {
    g_autoptr (GstCaps) formats = gst_clv_companion_query_formats (srcpad);
    if (!formats || (can_answer && !gst_pad_peer_query (srcpad, query)))
      return FALSE;

    /* Only the reader sees companions, whatever the elements around it understand. */
    while (gst_query_get_n_allocation_metas (query) > 0)
      gst_query_remove_nth_allocation_meta (query, 0);
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  } else if (!can_answer || !gst_pad_peer_query (srcpad, query)) {
    return FALSE;
  }
  reserve_withheld_buffers (query);
  return TRUE;
}

static gboolean
query_allocation (GstClvPair *self, GstClvSide side, GstQuery *query)
{
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);

  g_mutex_lock (&self->lock);
  const gboolean can_ask = gst_clv_pair_can_ask_for_pool (self, side);
  self->inputs[side].lacks_pool = !can_ask;
  g_mutex_unlock (&self->lock);
  /* If one branch fails the query, a tee discards the other's answer too. */
  return (can_ask || self->inputs[side].entrance) &&
      forward_allocation_query (srcpad, side, query, can_ask);
}

static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  const GstClvSide side = gst_clv_pair_side_of (self, pad);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ALLOCATION:
      return query_allocation (self, side, query);
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      if (side == COMPANION)
        return query_companion_caps (GST_PAD (pad), aggregator->srcpad, query);
      if (gst_pad_peer_query (aggregator->srcpad, query))
        return TRUE;
      break;
    default:
      break;
  }
  return gst_clv_pair_parent ()->sink_query (aggregator, pad, query);
}

typedef struct {
  GstQuery *query;
  gboolean is_answered; /* Under the element's lock. */
} QueuedQuery;

static void
queued_query_free (gpointer queued)
{
  gst_query_unref (((QueuedQuery *) queued)->query);
  g_free (queued);
}

gboolean
gst_clv_pair_answer_queued_query (GstClvPair *self, GstClvSide side, GstEvent *event)
{
  QueuedQuery *queued = gst_mini_object_get_qdata (GST_MINI_OBJECT (event), QUEUED_QUERY);

  if (!queued)
    return FALSE;

  gst_clv_pair_sync_state (self);
  const gboolean is_answered =
      sink_query (GST_AGGREGATOR (self), self->inputs[side].pad, queued->query);

  g_mutex_lock (&self->lock);
  queued->is_answered = is_answered;
  g_queue_remove (&self->inputs[side].valid_events, event);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
copy_answer (GstQuery *query, GstQuery *answered)
{
  const GstStructure *answer = gst_query_get_structure (answered);

  for (gint i = 0; answer && i < gst_structure_n_fields (answer); i++) {
    const gchar *name = gst_structure_nth_field_name (answer, i);

    gst_structure_set_value (
        gst_query_writable_structure (query), name, gst_structure_get_value (answer, name));
  }
}

/* A seek may flush the companion's pad while downstream is still busy with the pad's query. The
 * branch must then return at once, and it frees the query. So a copy of the query is queued, inside
 * an event that owns the copy. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstClvPair *self = GST_CLV_PAIR (aggregator);
  GstClvPairInput *input = &self->inputs[gst_clv_pair_side_of (self, pad)];

  if (!GST_QUERY_IS_SERIALIZED (query))
    return sink_query (aggregator, pad, query);

  g_autoptr (GstEvent) event = gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, NULL);
  QueuedQuery *queued = g_new0 (QueuedQuery, 1);
  queued->query = gst_query_copy (query);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (event), QUEUED_QUERY, queued, queued_query_free);
  GST_AGGREGATOR_GET_CLASS (self)->sink_event_pre_queue (aggregator, pad, gst_event_ref (event));

  g_mutex_lock (&self->lock);
  while (g_queue_find (&input->valid_events, event) && !self->is_stopping &&
      (!self->has_paused || gst_clv_pair_is_suspended (self)))
    g_cond_wait (&self->changed, &self->lock);
  const gboolean is_answered = queued->is_answered;
  g_mutex_unlock (&self->lock);

  if (is_answered)
    copy_answer (query, queued->query);
  return is_answered;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstPad *sinkpad = gst_clv_pair_get_pad (GST_CLV_PAIR (aggregator), SINK);

  if (gst_clv_companion_answer_coming (query, TRUE))
    return TRUE;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_LATENCY:
    case GST_QUERY_CONTEXT:
      return gst_clv_pair_parent ()->src_query (aggregator, query);
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_peer_query (sinkpad, query) ||
          gst_clv_pair_parent ()->src_query (aggregator, query);
    default:
      return gst_pad_peer_query (sinkpad, query);
  }
}

/* The sink's caps go downstream as they come. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  return TRUE;
}

void
gst_clv_pair_queries_class_init (GstAggregatorClass *klass)
{
  klass->sink_query_pre_queue = sink_query_pre_queue;
  klass->sink_query = sink_query;
  klass->src_query = src_query;
  klass->negotiate = negotiate;
}
