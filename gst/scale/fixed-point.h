/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fits the fixed-point kernel, which kernels/scale/fixed-job.h explains, to a plan. */

#pragma once

#include "kernels/scale/fixed-job.h"
#include "plan.h"

G_BEGIN_DECLS

/* Fills in the @job and the plan's table, and returns the kernel's options, which the caller frees.
 * Returns NULL, and leaves the plan as it is, if the kernel cannot do the conversion, would be the
 * slower one, or could err by too much on some picture. */
gchar *gst_clv_scale_plan_fix_point (GstClvScalePlan *plan, GstClvFixedJob *job);

G_END_DECLS
