/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One of clpair's two streams: an aggregator's pad that knows how far it has come, and can set a
 * frame aside to see the next. Hold the element's lock. */

#pragma once

#include <gst/base/gstaggregator.h>

#include "match.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_END_NONE,
  GST_CLV_END_SEGMENT,
  GST_CLV_END_STREAM,
} GstClvEnd;

/* Everything needed to put a stream back where it was.
 *
 * Each seek that does not flush starts a new generation. The streams reach a generation at
 * different moments, and only frames of the same generation are paired. */
typedef struct {
  GstSegment segment; /* Of undefined format until one comes. */
  guint generation;
  gboolean was_cut; /* A seek ended the previous generation before its SEGMENT_DONE. */
  gboolean follows_seek;
  GstClockTimeDiff pad_offset; /* The running time at which the first segment starts. */
  GstClockTimeDiff shift;      /* Added to a running time, gives the time of an item. */

  /* The frame that was taken last. */
  GstClvItem last;
  GstClockTime last_timestamp;
  guint last_generation;
} GstClvPosition;

typedef struct {
  GstAggregatorPad *pad;
  GstCaps *caps; /* Of the queued frame; the pad's own may be of a later one. */
  GstClvPosition position;
  GstClvEnd end;
  GQueue coming_generations; /* The seqnums of the seeks whose segments have not come yet. */
  GQueue valid_events; /* Queued since the last flush and not handled yet. Holds no references. */
  gboolean lacks_pool;
  /* The stream was at its stop when the timer last looked. Each frame clears this. */
  gboolean was_at_stop;
  /* See gst_clv_pair_input_defer_gap(). Each frame clears both. */
  GstEvent *deferred_gap;
  gboolean was_gap_deferred; /* When the timer last looked. */
  /* The pad that fork.c guards, or NULL. Streaming thread only, without the lock. */
  GstPad *entrance;
  gulong entrance_probe;

  /*< private >*/
  GstBuffer *held;
  GstCaps *held_caps;
  GstClvItem held_item;
  GstClockTime held_timestamp;
  guint held_generation;
  GstClockTime gap_end; /* The timestamp at which the last gap that counted ends, or 0. */
  gboolean keeps_segment;
  gboolean is_replaying;
} GstClvPairInput;

/* The frame that was taken last, if it is of @generation; else NULL. */
const GstClvItem *gst_clv_position_get_last (const GstClvPosition *position, guint generation);

/* The start of the generation that is @n_generations ahead, or with 0 where the stream is now. */
GstClvPosition gst_clv_pair_input_look_ahead (const GstClvPairInput *input, guint n_generations);
/* Forgets everything but the pad. */
void gst_clv_pair_input_reset (GstClvPairInput *input);
/* Forgets the segment, the held frame, the queued events and the stream's end. */
void gst_clv_pair_input_flush (GstClvPairInput *input, gboolean follows_seek);
/* Goes back to @position, for a branch that is about to send its segment and some frames again. */
void gst_clv_pair_input_return_to (GstClvPairInput *input, const GstClvPosition *position);
/* FALSE if the segment of @event is only a repetition. */
gboolean gst_clv_pair_input_set_segment (GstClvPairInput *input, GstEvent *event);
/* @event is EOS or SEGMENT_DONE. */
void gst_clv_pair_input_set_end (GstClvPairInput *input, GstEvent *event);
/* A decoder sends a gap event on at once, ahead of the frames that it still holds. Those frames
 * would find their partners gone. So a gap that @follows_decoder, or leaves a hole before it, is
 * set aside, and TRUE is returned. It counts if it comes a second time, with no frame between. */
gboolean gst_clv_pair_input_defer_gap (
    GstClvPairInput *input, GstEvent *gap, gboolean follows_decoder);

/* The time between frames by the caps' frame rate, which may be unknown. */
GstClockTime gst_clv_pair_input_get_period (const GstClvPairInput *input);
/* The generation of the first frame, or of the next one to come. */
guint gst_clv_pair_input_get_generation (const GstClvPairInput *input);
/* The stream's waiting items that belong to @generation. */
GstClvStream gst_clv_pair_input_describe (GstClvPairInput *input, guint generation);
/* Whether the queued frame, with none held before it, lies outside its segment. */
gboolean gst_clv_pair_input_is_outside_segment (GstClvPairInput *input);
/* Whether the newest frame that has left the pad reaches the stop of a forward segment. */
gboolean gst_clv_pair_input_is_at_stop (const GstClvPairInput *input);
/* Drops the queued frame if it was taken before _return_to(), and says whether it did. */
gboolean gst_clv_pair_input_skip_replayed (GstClvPairInput *input);

void gst_clv_pair_input_hold (GstClvPairInput *input);
gboolean gst_clv_pair_input_is_holding (const GstClvPairInput *input);

/* Takes the first frame or gap, with its caps if @caps is given. NULL if a flush took it first. */
GstBuffer *gst_clv_pair_input_take (GstClvPairInput *input, GstCaps **caps);

G_END_DECLS
