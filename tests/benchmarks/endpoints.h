/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* `timedsrc` and `timedsink`: a source and a sink that cost next to nothing, and run in rounds. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct {
  /* Frames are on the device already, and only a round's last result is mapped. Otherwise every
   * frame is written and every result read on the host. */
  gboolean resident;
  gboolean in_order;       /* Reused buffers too get the next frame of the content. */
  gboolean transform_meta; /* Each frame carries a new GstClvTransformMeta. */
  gdouble live_rate;       /* Frames a second; 0 is as fast as they are taken. */
} EndpointOptions;

void endpoints_register (const EndpointOptions *chosen);

/* Lets each source send @frames more, and returns when every sink has had them. */
void endpoints_run_round (guint64 frames);

/* The time that sources have spent making their content, which is not a cost of the pipeline. */
gdouble endpoints_get_content_ms (void);

G_END_DECLS
