/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs one pass of a plan on the device, in the engine's shape. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/program/launch.h"
#include "clvision/program/request.h"
#include "plan.h"

G_BEGIN_DECLS

/* Those of a GstClvWeightedRunner. */
typedef enum {
  GST_CLV_PLANE_MASK,
  GST_CLV_PLANE_PRODUCTS,
  GST_CLV_PLANE_TOTALS,
  GST_CLV_PLANE_SUMS,
  GST_CLV_N_FLOAT_PLANES,
} GstClvFloatPlane;

/* A struct of zeros is an empty one. Passes run in turn, so they share it. */
typedef struct {
  GstClvBlock *lines;
  GstClvBlock *sums;   /* A large box's sums of rows, or a wide Gaussian's decimated lines. */
  GstClvBlock *claims; /* Two counters by which a CPU's cores share out rows. */
  /* For each MARKED_ROWS rows, the last @mark under which they were too faint to be
   * decimated. A new mark for each picture saves clearing them. */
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

/* Filters each field of each of @windows as a picture of its own. Those are GstVideoRectangles from
 * gst_clv_windows_find(), or NULL for the whole frame. */
gboolean gst_clv_runner_run (GstClvRunner *runner, const GstClvFrame *in, const GstClvFrame *out,
    const GArray *windows, GError **error);

G_END_DECLS
