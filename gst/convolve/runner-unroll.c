/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Builds the fused kernel anew for radii that hold still, without holding up a frame. */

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
request_unrolled (GstClvRunner *runner, GstClvWait wait)
{
  const GstClvKernelSpec spec = { runner->shape->source, runner->wanted_options,
    { runner->shape->kernel_names[GST_CLV_STEP_FUSED] } };

  g_free (runner->unrolled_options);
  runner->unrolled_options = g_strdup (runner->wanted_options);
  gst_clv_kernel_request_want (&runner->unrolled, runner->engine, &spec, wait, NULL);
}

void
gst_clv_runner_prepare_unrolled (GstClvRunner *runner, gboolean is_first)
{
  want_unrolled (runner);
  /* Most streams keep their first radii, and then build nothing once they run. */
  if (is_first && lacks_unrolled (runner)) {
    request_unrolled (
        runner, gst_clv_engine_is_live (runner->engine) ? GST_CLV_WAIT_NEVER : GST_CLV_WAIT_ALWAYS);
  }
}

void
gst_clv_runner_update_unrolled (GstClvRunner *runner)
{
  if (lacks_unrolled (runner) && ++runner->frames_wanted > STEADY_FRAMES)
    request_unrolled (runner, GST_CLV_WAIT_NEVER);
}

GstClvKernel *
gst_clv_runner_get_fused (const GstClvRunner *runner)
{
  GstClvKernel *unrolled = runner->wanted_options && !lacks_unrolled (runner)
      ? gst_clv_kernel_request_poll (runner->unrolled, NULL)
      : NULL;

  /* The unrolled kernel needs more registers, so it may not fit the general kernel's
   * work-groups. */
  return unrolled && gst_clv_kernel_fit_items (unrolled, runner->items) == (guint) runner->items
      ? unrolled
      : runner->kernels[GST_CLV_STEP_FUSED];
}
