/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits the GPU's periodic kernel, which kernels/scale/scale-periodic.cl explains, to a plan. */

#pragma once

#include "plan.h"

G_BEGIN_DECLS

typedef struct {
  gchar *source;
  gchar *options;
  gint n_patches[2];   /* Along the output's x and y. */
  guint group_columns; /* The patches of a work-group along x. */
} GstClvPeriodicKernel;

/* Whether the rows of both frames are aligned as the kernel needs. */
gboolean gst_clv_periodic_kernel_takes (const GstClvLayout *in, const GstClvLayout *out);

/* Fills in the @kernel, and completes the plan's job and its table. Returns FALSE, and leaves both
 * as they are, if the kernel cannot do the conversion or would be the slower one. */
gboolean gst_clv_scale_plan_find_period (GstClvScalePlan *plan, GstClvPeriodicKernel *kernel);

void gst_clv_periodic_kernel_clear (GstClvPeriodicKernel *kernel);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvPeriodicKernel, gst_clv_periodic_kernel_clear)

G_END_DECLS
