/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The runner's private state, and the interface of the two shapes that it drives. */

#pragma once

#include "decimation.h"
#include "kernels/convolve/convolve-args.h"
#include "runner.h"

G_BEGIN_DECLS

G_STATIC_ASSERT (MAX_RADIUS == GST_CLV_MAX_RADIUS && MAX_SIDE == GST_CLV_MAX_SIDE);
G_STATIC_ASSERT (SOURCE_MARGIN > 3 * GST_CLV_MAX_SIGMA + 1);
G_STATIC_ASSERT (2 * GST_CLV_MIN_DECIMATED_RADIUS + 1 >= INTERPOLATED_LINES + 2);
G_STATIC_ASSERT (TASK_ROWS % BOX_ROWS == 0);

typedef struct {
  gint width;      /* Lanes in a vector. */
  gint rows;       /* Rows that are summed at once. */
  gint run;        /* Vectors of a line that are summed at once. */
  gint most_items; /* Work-items that a group has local memory for. */
  gint reach;      /* Lanes of a line that one work-item's sums can span. */
} GstClvSizes;

typedef enum {
  GST_CLV_STEP_FUSED,
  GST_CLV_STEP_SUM_BLOCKS,
  GST_CLV_STEP_MAKE_LINES,
  GST_CLV_STEP_MAKE_BOX_LINES,
  GST_CLV_STEP_EXTEND_LINES,
  GST_CLV_STEP_FINISH_BOX_LINES,
  GST_CLV_STEP_FINISH_LINES,
  GST_CLV_STEP_DECIMATE,
  GST_CLV_STEP_INTERPOLATE,
  GST_CLV_STEP_SLIDE,
  GST_CLV_N_STEPS,
} GstClvStep;

typedef struct {
  /* The kernel of each step; NULL where the shape has none. */
  const gchar *kernel_names[GST_CLV_N_STEPS];
  const gchar *source;
  guint most_decimated_value; /* Deeper samples have levels too fine for decimation to pay. */
  gboolean slides_readily;    /* Sliding sums beat direct ones well below MAX_RADIUS. */
  /* Also appends the shape's own build options. */
  GstClvSizes (*choose_sizes) (const GstClvDeviceInfo *info, gint pixel_lanes, GString *options);
  /* Whether direct sums of runner->args beat decimation even for a wide filter. Optional. */
  gboolean (*prefers_direct_sums) (const GstClvRunner *runner);
  /* May round the taps in runner->table, or add its own. Optional. */
  void (*adapt_taps) (GstClvRunner *runner, const GstClvPass *pass);
  /* How many lines of scratch space the runner needs, each @pitch lanes at most. */
  gsize (*count_lines) (const GstClvRunner *runner, gsize pitch);
  /* How many floats sliding sums need for a picture of @lanes times @height. */
  gsize (*count_sliding_space) (const GstClvRunner *runner, gint lanes, gint height);
  /* The name of the way in which runner->args are summed directly. */
  const gchar *(*name_direct_sums) (const GstClvRunner *runner);
  /* Whether only the cores of parts are to be written, where regions have this @coverage. */
  gboolean (*keeps_to_cores) (const GstClvRunner *runner, gdouble coverage);
  /* Whether @part goes to launch_parts(). All parts together have @total samples. */
  gboolean (*shares_launch) (const GstClvRunner *runner, Part part, gint64 total);
  gboolean (*launch_parts) (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out,
      const Pass *args, const Parts *parts, GError **error);
  /* The options that unroll the fused kernel for the present taps; NULL if that would not pay.
   * Optional. */
  gchar *(*unroll) (const GstClvRunner *runner);
  /* Enqueues the direct or sliding sums of one field. */
  gboolean (*launch) (
      GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, const Pass *args, GError **error);
  /* Enqueues one band of a field, where args->decimation is set. */
  gboolean (*launch_decimated) (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out,
      const Pass *args, Band band, GError **error);
  /* Launches every kernel once, on no pixels: some drivers compile at the first launch. */
  gboolean (*warm_up) (GstClvRunner *runner, GstClvBlock *in, GstClvBlock *out, GError **error);
} GstClvConvolveShape;

extern const GstClvConvolveShape gst_clv_convolve_cpu_shape;
extern const GstClvConvolveShape gst_clv_convolve_gpu_shape;

struct _GstClvRunner {
  GstClvEngine *engine;
  const GstClvConvolveShape *shape;
  GstClvScratch *scratch;
  GstClvSizes sizes;
  gint items; /* Work-items in a group. */
  gchar *options;
  GstClvKernelRequest *general;
  GstClvKernel **kernels; /* The kernels of @general, one for each step. */
  GstClvBlock *taps;
  GArray *table;        /* The host's copy of @taps, as 32-bit words. */
  GstClvBlock *sliding; /* A SlidingTable. */
  gboolean is_box;
  gboolean is_gaussian_blur;
  gboolean can_decimate; /* Whether the program has the kernels for decimation. */
  gint decimated_lines;  /* How many the scratch space has room for. */

  guint component;
  guint lead;
  gint shift_x;
  gint shift_y;
  gint pixel_lanes;
  gboolean lanes_are_bytes;
  /* The arguments for the whole plane, as the caps lay it out. */
  Pass args;

  /* The fused kernel, unrolled for the radii that its options give. */
  GstClvKernelRequest *unrolled;
  gchar *unrolled_options;
  gchar *wanted_options; /* NULL if the present radii are not to be unrolled. */
  guint frames_wanted;
};

/* Whether any row may be left to the direct sums. */
static inline gboolean
gst_clv_pass_sums_directly (const Pass *args)
{
  return !args->decimation || args->least_alpha > 0;
}

/* Call the first function after each change of the taps, and the second before each frame. */
void gst_clv_runner_prepare_unrolled (GstClvRunner *runner, gboolean is_first);
void gst_clv_runner_update_unrolled (GstClvRunner *runner);

/* The fused kernel to use for this frame. */
GstClvKernel *gst_clv_runner_get_fused (const GstClvRunner *runner);

static inline gint64
count_samples (Area area)
{
  return (gint64) (area.right - area.left) * (area.bottom - area.top);
}

G_END_DECLS
