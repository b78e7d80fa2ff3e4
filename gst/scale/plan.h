/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The links of a conversion, as kernels/scale/job.h explains them, and how their results mix. */

#pragma once

#include "axis.h"
#include "conversion.h"

G_BEGIN_DECLS

typedef struct {
  guint channels; /* Components, as bits. 0 if the link is not needed, and then it has no taps. */
  GstClvScaleTaps *across;
  GstClvScaleTaps *down;
} GstClvScalePath;

typedef struct {
  const GstClvConversion *conversion;
  GstClvScalePath paths[GST_CLV_SCALE_LINKS];
  guint targets[2]; /* The components of each grid of the output, with padding as a fourth. */
  /* Each kernel's host code adds the job's links and tiles, and fills the table. */
  GstClvScaleJob job;
  GArray *table; /* Of 32-bit words. */
} GstClvScalePlan;

/* @conversion must outlive the plan. */
void gst_clv_scale_plan_init (GstClvScalePlan *plan, const GstClvConversion *conversion);
void gst_clv_scale_plan_clear (GstClvScalePlan *plan);

/* The number of the link that brings the input's component @c to the output's @target. */
guint gst_clv_scale_plan_find_link (const GstClvScalePlan *plan, guint c, guint target);

/* Appends the options of kernels/scale/mixing.cl and of the two pictures. @copying_links are those,
 * as bits, for which the kernel can pass the input's integers on as they are. */
void gst_clv_scale_plan_define (const GstClvScalePlan *plan, guint copying_links, GString *options);

/* The plain kernel's job, whose input components are still those of the caps. */
GstClvPlainJob gst_clv_scale_plan_for_plain_kernel (GstClvScalePlan *plan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstClvScalePlan, gst_clv_scale_plan_clear)

G_END_DECLS
