/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs one pass of a plan on the device, in the engine's shape. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/launch.h"
#include "clvision/program/request.h"
#include "plan.h"

G_BEGIN_DECLS

/* The scratch planes of a GstClvWeightedRunner. */
typedef enum {
  GST_CLV_PLANE_MASK,
  GST_CLV_PLANE_PRODUCTS,
  GST_CLV_PLANE_TOTALS,
  GST_CLV_PLANE_SUMS,
  GST_CLV_N_FLOAT_PLANES,
} GstClvFloatPlane;

/* Scratch space that all passes share, as they run in turn. A struct of zeros is an empty one. */
typedef struct {
  GstClvBlock *lines;
  GstClvBlock *sums;   /* A large box's sums of rows, decimated lines, or planes for sliding. */
  GstClvBlock *claims; /* Two counters by which a CPU's cores share out rows. */
  /* For each MARKED_ROWS rows, the last @mark under which they were too faint to be
   * decimated. Each core of a CPU has marks of its own. */
  GstClvBlock *marks;
  guint mark;
  GstClvBlock *planes[GST_CLV_N_FLOAT_PLANES];
} GstClvScratch;

void gst_clv_scratch_clear (GstClvScratch *scratch);

typedef struct _GstClvRunner GstClvRunner;

/* @scratch must outlive the runner. */
GstClvRunner *gst_clv_runner_new (GstClvEngine *engine, GstClvScratch *scratch);
void gst_clv_runner_free (GstClvRunner *runner);

/* Once a pass is prepared, no change of its taps, border, amount or offset builds a program on
 * the caller's thread. The pass cannot run while gst_clv_engine_runs_plain(). */
gboolean gst_clv_runner_prepare (GstClvRunner *runner, const GstClvPass *pass, GstClvBorder border,
    const GstClvLayout *layout, GError **error);

/* How the prepared pass filters a whole frame, for the log. */
const gchar *gst_clv_runner_name_method (const GstClvRunner *runner);

/* Filters each field as a picture of its own. Results are only needed inside the GstVideoRectangles
 * @bounds, unless that is NULL. */
gboolean gst_clv_runner_run (GstClvRunner *runner, const GstClvFrame *in, const GstClvFrame *out,
    const GArray *bounds, GError **error);

G_END_DECLS
