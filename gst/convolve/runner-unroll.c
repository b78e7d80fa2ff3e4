/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Builds the fused kernel anew for radii that hold still, without holding up a frame. */

#include "clvision/program/quick-start.h"
#include "shape.h"

/* Radii that change more often are being animated, and not worth a build each. */
#define STEADY_FRAMES 8

static void
want_unrolled (GstClvRunner *runner)
{
  gchar *options = runner->shape->unroll && gst_clv_pass_sums_directly (&runner->args)
      ? runner->shape->unroll (runner)
      : NULL;

  if (g_strcmp0 (options, runner->wanted_options) != 0)
    runner->frames_wanted = 0;
  g_free (runner->wanted_options);
  runner->wanted_options = options;
}

static gboolean
lacks_unrolled (const GstClvRunner *runner)
{
  return runner->wanted_options && g_strcmp0 (runner->wanted_options, runner->unrolled_options);
}

/* A build that fails is not tried again: the general kernel does the work. */
static void
start_unrolled (GstClvRunner *runner)
{
  g_clear_pointer (&runner->unrolled, gst_clv_kernel_free);
  g_free (runner->unrolled_options);
  runner->unrolled_options = g_strdup (runner->wanted_options);
  runner->build = gst_clv_async_build_new (runner->engine, runner->shape->source,
      runner->wanted_options, runner->shape->kernel_names[GST_CLV_STEP_FUSED]);
}

/* Unrolling takes registers, so that kernel may not fit the groups of the others. */
static void
collect_unrolled (GstClvRunner *runner)
{
  runner->unrolled = gst_clv_async_build_finish (g_steal_pointer (&runner->build), NULL);
  if (runner->unrolled &&
      gst_clv_kernel_fit_items (runner->unrolled, runner->items) < (guint) runner->items)
    g_clear_pointer (&runner->unrolled, gst_clv_kernel_free);
}

void
gst_clv_runner_prepare_unrolled (GstClvRunner *runner, gboolean is_first)
{
  want_unrolled (runner);
  /* Most streams keep their first radii, and then build nothing once they run. */
  if (is_first && lacks_unrolled (runner) && !runner->build) {
    start_unrolled (runner);
    if (!gst_clv_engine_is_live (runner->engine))
      collect_unrolled (runner);
  }
}

void
gst_clv_runner_update_unrolled (GstClvRunner *runner)
{
  if (runner->build && gst_clv_async_build_is_done (runner->build))
    collect_unrolled (runner);
  if (!runner->build && lacks_unrolled (runner) && ++runner->frames_wanted > STEADY_FRAMES)
    start_unrolled (runner);
}

GstClvKernel *
gst_clv_runner_get_fused (const GstClvRunner *runner)
{
  return runner->unrolled && runner->wanted_options && !lacks_unrolled (runner)
      ? runner->unrolled
      : runner->kernels[GST_CLV_STEP_FUSED];
}
