/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What pair.c (frames, and the events among them) and upstream.c (queries and seeks) share. */

#pragma once

#include "input.h"
#include "watchdog.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_PAIR_MATCH_TIMESTAMP,
  GST_CLV_PAIR_MATCH_ORDER,
  GST_CLV_PAIR_MATCH_LATEST,
} GstClvPairMatch;

#define GST_TYPE_CLV_PAIR (gst_clv_pair_get_type ())
G_DECLARE_FINAL_TYPE (GstClvPair, gst_clv_pair, GST_CLV, PAIR, GstAggregator)

struct _GstClvPair {
  GstAggregator parent;

  /* Under the object lock. */
  GstClvPairMatch match;
  GstClockTime tolerance;
  guint64 paired;
  guint64 dropped;
  guint32 flush_seqnums[GST_CLV_N_SIDES];
  gboolean was_flushed[GST_CLV_N_SIDES];

  /* The streaming thread's. */
  GstClvInput inputs[GST_CLV_N_SIDES];
  GQueue deferred_events; /* Those that came after the sink's held frame. */
  GstBuffer *kept;        /* The latest companion. */
  GstCaps *kept_caps;
  gboolean kept_is_stale; /* From before a flush: it serves only if no other comes. */
  gboolean lacks_pool[GST_CLV_N_SIDES];
  gboolean has_finished;

  GstClvWatchdog *watchdog;
};

static inline GstClvSide
gst_clv_pair_side_of (const GstClvPair *self, const GstAggregatorPad *pad)
{
  return pad == self->inputs[GST_CLV_SIDE_SINK].pad ? GST_CLV_SIDE_SINK : GST_CLV_SIDE_COMPANION;
}

static inline GstPad *
gst_clv_pair_get_pad (const GstClvPair *self, GstClvSide side)
{
  return GST_PAD_CAST (self->inputs[side].pad);
}

/* Sets the methods that answer queries and pass events upstream. */
void gst_clv_pair_upstream_class_init (GstAggregatorClass *klass);

/* Has each branch whose allocation query came too early for downstream ask again. */
void gst_clv_pair_offer_pools (GstClvPair *self);

G_END_DECLS
