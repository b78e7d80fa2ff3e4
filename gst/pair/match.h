/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames belong together: the next step, from what waits on each of two streams. */

#pragma once

#include "common/recording-time.h"

G_BEGIN_DECLS

/* Some containers round times to whole milliseconds. */
#define GST_CLV_PAIR_ROUNDING GST_MSECOND

typedef enum {
  GST_CLV_SIDE_SINK,
  GST_CLV_SIDE_COMPANION,
  GST_CLV_N_SIDES,
} GstClvSide;

typedef enum {
  GST_CLV_ITEM_NONE,
  GST_CLV_ITEM_FRAME,
  GST_CLV_ITEM_GAP,
} GstClvItemKind;

/* Times are running times on an axis that both streams share, and may be unknown. */
typedef struct {
  GstClvItemKind kind;
  GstClockTimeDiff time; /* Of a frame's start, or a gap's end. */
  GstClockTime duration;
  GstClockTime period; /* By the frame rate. */
  gboolean is_reversed;
  GstClvRecordingTime recorded;
  gdouble rate; /* Of its segment. */
} GstClvItem;

typedef struct {
  GstClvItem held; /* A frame that was set aside, to see what follows it. */
  GstClvItem queued;
  gboolean ended; /* Nothing more will be queued that could pair with the other stream's items. */
} GstClvStream;

typedef enum {
  GST_CLV_PAIR_STEP_WAIT,
  GST_CLV_PAIR_STEP_PAIR,     /* Send the first frame of each side. */
  GST_CLV_PAIR_STEP_REPEAT,   /* Send the sink's frame with the companion that is kept. */
  GST_CLV_PAIR_STEP_ALONE,    /* Send the sink's frame without a companion. */
  GST_CLV_PAIR_STEP_KEEP,     /* Keep the companion's frame for the sink's next ones. */
  GST_CLV_PAIR_STEP_DROP,     /* The side's first frame has no partner. */
  GST_CLV_PAIR_STEP_DISCARD,  /* The side's first item lies outside what the streams share. */
  GST_CLV_PAIR_STEP_HOLD,     /* Set the side's frame aside. */
  GST_CLV_PAIR_STEP_SKIP_GAP, /* Discard the side's queued gap. */
} GstClvPairStepKind;

typedef struct {
  GstClvPairStepKind kind;
  GstClvSide side;
} GstClvPairStep;

/* The stream's oldest item. */
const GstClvItem *gst_clv_stream_first (const GstClvStream *stream);

/* If the same clock recorded @item and @frame, moves @item to its recorded distance from @frame. */
void gst_clv_item_align (GstClvItem *item, const GstClvItem *frame);

/* Each takes GST_CLV_N_SIDES streams. A @tolerance of GST_CLOCK_TIME_NONE is half a frame. */
GstClvPairStep gst_clv_match_order (const GstClvStream *streams);
GstClvPairStep gst_clv_match_timestamp (const GstClvStream *streams, GstClockTime tolerance);
/* The nearest companion within @tolerance, or else the newest earlier one. @kept is the companion
 * that was taken last, or NULL. @overdue says that a live sink frame cannot wait for a newer
 * companion any longer. */
GstClvPairStep gst_clv_match_latest (
    const GstClvStream *streams, const GstClvItem *kept, GstClockTime tolerance, gboolean overdue);

/* Whether, by the frame rate of @kept, the next companion will lie within @tolerance of @frame. */
gboolean gst_clv_match_expects_companion (
    const GstClvItem *frame, const GstClvItem *kept, GstClockTime tolerance);
/* Whether a newer companion than @kept may serve @frame. Only a frame rate can rule that out. */
gboolean gst_clv_match_is_outdated (
    const GstClvItem *frame, const GstClvItem *kept, GstClockTime tolerance);
/* Whether @frame lies so far outside @companion that its detections say nothing about the frame.
 * Both need times. */
gboolean gst_clv_match_has_lapsed (
    const GstClvItem *frame, const GstClvItem *companion, GstClockTime tolerance);

G_END_DECLS
