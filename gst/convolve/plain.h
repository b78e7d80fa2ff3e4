/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs any plan with one small kernel, which is slow but compiles quickly. Live streams start on
 * it: see clvision/program/request.h. */

#pragma once

#include "common/mask/mask.h"
#include "plan.h"

G_BEGIN_DECLS

typedef struct _GstClvPlainRunner GstClvPlainRunner;

GstClvPlainRunner *gst_clv_plain_runner_new (GstClvEngine *engine);
void gst_clv_plain_runner_free (GstClvPlainRunner *runner);

/* Filters the whole picture. With @blends, the kernel also blends the result through @mask. */
gboolean gst_clv_plain_runner_run (GstClvPlainRunner *runner, const GstClvPlan *plan,
    const GstClvFrame *in, const GstClvFrame *out, GstClvMask *mask, gboolean blends,
    GError **error);

G_END_DECLS
