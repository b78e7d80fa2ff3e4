/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One of clpair's two streams: an aggregator's pad that can set a frame aside to see the next.
 * Only the aggregator's streaming thread calls these. */

#pragma once

#include <gst/base/gstaggregator.h>

#include "match.h"

G_BEGIN_DECLS

typedef struct {
  GstAggregatorPad *pad;
  GstCaps *caps; /* Of the queued frame; the pad's own may be of a later one. */

  /*< private >*/
  GstBuffer *held;
  GstCaps *held_caps;
  GstClvItem held_item;
} GstClvInput;

GstClvStream gst_clv_input_describe (GstClvInput *input);

void gst_clv_input_hold (GstClvInput *input);
gboolean gst_clv_input_is_holding (const GstClvInput *input);
void gst_clv_input_drop_held (GstClvInput *input);

/* Takes the first frame, with its caps if @caps is given. NULL if a flush took it first. */
GstBuffer *gst_clv_input_take (GstClvInput *input, GstCaps **caps);

G_END_DECLS
