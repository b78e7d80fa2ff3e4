/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the files of clpair share. Downstream sees the sink's stream.
 *
 * A file calls only the files whose functions are declared below its own. */

#pragma once

#include "input.h"

G_BEGIN_DECLS

#define SINK GST_CLV_SIDE_SINK
#define COMPANION GST_CLV_SIDE_COMPANION

#define STARVED_SECONDS 5

GST_DEBUG_CATEGORY_EXTERN (gst_clv_pair_debug);
#define GST_CAT_DEFAULT gst_clv_pair_debug

typedef enum {
  GST_CLV_PAIR_MATCH_TIMESTAMP,
  GST_CLV_PAIR_MATCH_ORDER,
  GST_CLV_PAIR_MATCH_LATEST,
  GST_CLV_PAIR_MATCH_AUTO,
} GstClvPairMatch;

/* What the companion is to its reader. Any but a measurement may serve many frames. */
typedef enum {
  GST_CLV_ROLE_MEASUREMENT,
  GST_CLV_ROLE_PICTURE,
  GST_CLV_ROLE_MATTE,
  GST_CLV_ROLE_DETECTIONS,
} GstClvCompanionRole;

typedef enum {
  GST_CLV_SEEK_IDLE,
  GST_CLV_SEEK_ASKING,    /* The branches are being sent the seek. */
  GST_CLV_SEEK_RETURNING, /* One branch refused, and any branch that moved is being sent back. */
  GST_CLV_SEEK_FLUSHING,  /* Both took the seek, but another thread has still to flush. */
} GstClvSeekPhase;

/* What the seek has done to one branch so far. */
typedef struct {
  gboolean has_flushed;
  gboolean has_left;
  GstClvPosition origin;
} GstClvSeekBranch;

/* The seek that is under way, or else the last one. */
typedef struct {
  GstClvSeekPhase phase;
  guint32 seqnum;
  gboolean flushes;
  gboolean was_taken;
  gboolean companion_stays;
  GstClvSeekBranch branches[GST_CLV_N_SIDES];
} GstClvSeek;

#define GST_TYPE_CLV_PAIR (gst_clv_pair_get_type ())
G_DECLARE_FINAL_TYPE (GstClvPair, gst_clv_pair, GST_CLV, PAIR, GstAggregator)

struct _GstClvPair {
  GstAggregator parent;

  /* Under the object lock. */
  GstClvPairMatch match;
  GstClvCompanionRole role;
  GstClockTime tolerance;
  guint64 paired;
  guint64 dropped;
  GstPad *starved_pad;
  gint64 starvation_deadline; /* 0 while there is nothing to report. */

  GstClockID timer;           /* Under the state lock. */
  gboolean has_warned_of_age; /* Streaming thread only. */

  /* Held for the whole of a seek. */
  GMutex seek_lock;

  /* Guards all that follows. The aggregator calls us with its own source lock held, so this one is
   * never held while calling a method of the parent, or while sending anything. */
  GMutex lock;
  GCond changed;
  GstClvPairInput inputs[GST_CLV_N_SIDES];
  GQueue outgoing_events; /* They wait while the sink holds an earlier frame, or during a seek. */

  GstSample *kept;         /* The latest companion. */
  GstClockTime kept_since; /* The stream time from which it serves: 0 for the first companion. */
  gconstpointer newest_companion; /* The last to reach the pad. Only ever compared. */
  gboolean companion_has_eos;     /* The EOS may still be in the pad's queue. */
  gboolean is_withholding;        /* The first frame waits, since the kept companion is too old. */
  gboolean is_companion_lost;     /* Live frames have stopped waiting for it, and are dropped. */

  guint64 n_left_out; /* Frames of the sink that were not sent, since the last warning. */
  /* After the companion ends, sink frames are counted until this time. Otherwise 0. */
  gint64 counting_deadline;

  GstClvSeek seek;
  GstEvent *last_taken_seek;
  gboolean has_one_source; /* The last flushing seek reached both pads through the companion's. */
  gboolean segment_done_pending;
  GstEvent *segment_done; /* The sink's latest. */

  gint64 idle_since; /* When the streaming thread began to wait for input. 0 while it works. */
  guint flushes_starting;
  gboolean was_flushed_meanwhile;
  gboolean has_finished; /* EOS has gone downstream. */
  gboolean has_paused;   /* The aggregator's task has paused, or is about to. */
  gboolean is_stopping;
};

static inline GstAggregatorClass *
gst_clv_pair_parent (void)
{
  return g_type_class_peek_static (GST_TYPE_AGGREGATOR);
}

static inline GstClvSide
gst_clv_pair_side_of (const GstClvPair *self, const GstAggregatorPad *pad)
{
  return pad == self->inputs[SINK].pad ? SINK : COMPANION;
}

static inline GstPad *
gst_clv_pair_get_pad (const GstClvPair *self, GstClvSide side)
{
  return GST_PAD_CAST (self->inputs[side].pad);
}

static inline GstClvCompanionRole
gst_clv_pair_get_role (GstClvPair *self)
{
  GST_OBJECT_LOCK (self);
  const GstClvCompanionRole role = self->role;
  GST_OBJECT_UNLOCK (self);
  return role;
}

/* The match in effect. `auto` resolves to `timestamp`, or to `latest` with a tolerance. */
static inline GstClvPairMatch
gst_clv_pair_get_match (GstClvPair *self)
{
  GST_OBJECT_LOCK (self);
  GstClvPairMatch match = self->match;
  if (match == GST_CLV_PAIR_MATCH_AUTO)
    match = self->role == GST_CLV_ROLE_MEASUREMENT ? GST_CLV_PAIR_MATCH_TIMESTAMP
                                                   : GST_CLV_PAIR_MATCH_LATEST;
  GST_OBJECT_UNLOCK (self);
  return match;
}

/* Whether a flush that comes now belongs to the seek. Hold the lock. */
static inline gboolean
gst_clv_pair_expects_flush (const GstClvPair *self)
{
  return self->seek.flushes &&
      (self->seek.phase == GST_CLV_SEEK_ASKING || self->seek.phase == GST_CLV_SEEK_FLUSHING);
}

/* Whether a seek may have the two streams out of step for now. Hold the lock. */
static inline gboolean
gst_clv_pair_is_suspended (const GstClvPair *self)
{
  const GstClvSeek *seek = &self->seek;

  if (seek->phase == GST_CLV_SEEK_FLUSHING)
    return seek->branches[SINK].has_left || seek->branches[COMPANION].has_left;
  return seek->phase == GST_CLV_SEEK_RETURNING || gst_clv_pair_expects_flush (self);
}

static inline gboolean
gst_clv_pair_is_seeking (const GstClvPair *self)
{
  return self->seek.phase == GST_CLV_SEEK_ASKING || gst_clv_pair_is_suspended (self);
}

/* frames.c pairs frames and sends them. */
void gst_clv_pair_frames_class_init (GstAggregatorClass *klass);

/* timer.c notices a lost SEGMENT_DONE, and warns when one pad waits too long for the other. */
void gst_clv_pair_start_timer (GstClvPair *self);
void gst_clv_pair_stop_timer (GstClvPair *self);

/* events.c takes the events that come from the branches. */
void gst_clv_pair_events_class_init (GstAggregatorClass *klass);
/* Ends the segment of a stream that has rested at the segment's stop since the last call, with no
 * SEGMENT_DONE. Without the lock. */
void gst_clv_pair_recover_segment_done (GstClvPair *self);
/* Lets each gap count that has stayed deferred since the last call. Without the lock. */
void gst_clv_pair_resend_deferred_gaps (GstClvPair *self);

/* fork.c keeps a query from locking up two branches of one source. Streaming thread only, or after
 * it has stopped; without the lock. */
void gst_clv_pair_guard_fork (GstClvPair *self);
void gst_clv_pair_unguard_fork (GstClvPair *self);
/* Whether @event is one that fork.c has sent down a branch. */
gboolean gst_clv_pair_is_marker (GstEvent *event);
/* Hands a @marker on if another clpair follows, since the query would wait there too. */
void gst_clv_pair_forward_marker (GstClvPair *self, GstEvent *marker);

/* queries.c answers queries. */
void gst_clv_pair_queries_class_init (GstAggregatorClass *klass);
/* If the serialized @event stands for a query, answers that and returns TRUE. Without the lock. */
gboolean gst_clv_pair_answer_queued_query (GstClvPair *self, GstClvSide side, GstEvent *event);

/* seek.c takes the events that come from downstream. */
void gst_clv_pair_seek_class_init (GstAggregatorClass *klass);
/* Records where @side is, if the seek under way is about to move it. Hold the lock. */
void gst_clv_pair_save_origin (GstClvPair *self, GstClvSide side);
/* The first pad that has still to be flushed for the seek, or NULL. Hold the lock. */
GstPad *gst_clv_pair_find_unflushed_pad (GstClvPair *self);
/* Records that @side has been flushed, which may end a seek. Without the lock. */
void gst_clv_pair_note_flush (GstClvPair *self, GstClvSide side);

/* output.c sends the events that are due, ends the stream, and tells the aggregator which pads to
 * wait for. Streaming thread only, without the lock. */
void gst_clv_pair_sync_state (GstClvPair *self);
/* Learns from the reader what `auto` means. Without the lock. */
void gst_clv_pair_ask_reader (GstClvPair *self);
/* Ends the stream downstream. Streaming thread only, without the lock. */
void gst_clv_pair_send_eos (GstClvPair *self);
/* Makes the streaming thread call _sync_state(). Without the lock. */
void gst_clv_pair_wake (GstClvPair *self);
/* Whether downstream has the caps that it needs to offer @side a pool. Hold the lock. */
gboolean gst_clv_pair_can_ask_for_pool (GstClvPair *self, GstClvSide side);
/* Records the pad that is waited for, or NULL. Naming the same pad again does not restart the
 * wait. */
void gst_clv_pair_await (GstClvPair *self, GstPad *pad);

G_END_DECLS
