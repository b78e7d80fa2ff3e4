/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* From settings and a format to passes: which samples are filtered together, and how. */

#pragma once

#include "clvision/program/request.h"
#include "common/mask/mask-settings.h"
#include "kernels/convolve/channel-args.h"
#include "taps.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_KERNEL_GAUSSIAN,
  GST_CLV_KERNEL_BOX,
  GST_CLV_KERNEL_CUSTOM,
} GstClvKernelKind;

typedef enum {
  GST_CLV_BORDER_REPLICATE,
  GST_CLV_BORDER_ZERO,
  GST_CLV_BORDER_MIRROR,
  GST_CLV_BORDER_WRAP,
} GstClvBorder;

typedef enum {
  GST_CLV_ALPHA_AUTO,
  GST_CLV_ALPHA_WEIGHTED,
  GST_CLV_ALPHA_INDEPENDENT,
  GST_CLV_ALPHA_KEEP,
} GstClvAlphaMode;

typedef enum {
  GST_CLV_CHROMA_AUTO,
  GST_CLV_CHROMA_FILTER,
  GST_CLV_CHROMA_KEEP,
} GstClvChromaMode;

typedef struct {
  GstClvKernelKind kernel;
  gdouble sigma;
  gboolean has_sigma; /* A box takes its size from @sigma only if @sigma was set. */
  gdouble sigma_y;
  guint radius;
  GArray *taps_x;
  GArray *taps_y;
  gboolean normalize;
  GstClvBorder border;
  gdouble amount;
  gdouble threshold;
  gdouble offset;
  GstClvChromaMode chroma;
  GstClvAlphaMode alpha_mode;
  gboolean ignore_zero;
  gboolean linear_light;
  GstClvMaskSettings mask;
} GstClvConvolveSettings;

/* The source of each pixel's weight in a sum. */
typedef enum {
  GST_CLV_WEIGHTS_NONE,
  GST_CLV_WEIGHTS_ALPHA_CHANNEL,
  GST_CLV_WEIGHTS_ALPHA_PLANE,
  GST_CLV_WEIGHTS_VALIDITY,
} GstClvWeights;

/* Up to four channels that lie evenly spaced in one plane, and take the same taps. */
typedef struct {
  guint component; /* The layout's first component in this pass. */
  guint lead;      /* Bytes from the start of the pass's pixel to that component. */
  gint channels;
  /* How often the picture's width and height were halved for these samples. */
  gint shift_x;
  gint shift_y;
  gint word_half; /* In packed 4:2:2, 0 for the even samples and 1 for the odd; else -1. */
  GstClvWeights weights;
  gint alpha_channel;
  gboolean isolates; /* The mask multiplies the weights. */
  gboolean is_in_wide_plan;
  /* Errors in the taps are magnified so much that only direct sums stay within a level. */
  gboolean is_delicate;

  GstClvTaps x;
  GstClvTaps y;
  gdouble amount;
  /* The values below are in the samples' own units. The arrays list channels in memory order. */
  gdouble threshold;
  gdouble fill[4];
  gdouble bias[4]; /* Added before the unsharp mask; @offset is added after it. */
  gdouble offset[4];
  gboolean is_copied[4];
} GstClvPass;

static inline GstClvWait
gst_clv_pass_get_wait (const GstClvPass *pass)
{
  return pass->is_in_wide_plan ? GST_CLV_WAIT_ALWAYS : GST_CLV_WAIT_UNLESS_LIVE;
}

/* Whether the pass is for a GstClvWeightedRunner. */
static inline gboolean
gst_clv_pass_is_weighted_apart (const GstClvPass *pass)
{
  return pass->isolates || (pass->weights == GST_CLV_WEIGHTS_ALPHA_PLANE && pass->shift_x > 0);
}

/* One @channel of @pass, for a kernel whose planes of floats have @pitch. */
Channel gst_clv_pass_describe_channel (const GstClvPass *pass, const GstClvLayout *in,
    const GstClvLayout *out, gint channel, gint pitch);

/* A filtered alpha up to this share of full alpha is rounding error. */
gdouble gst_clv_pass_find_no_alpha (const GstClvPass *pass);

/* GBRA with negative taps weighted by alpha: each colour twice, and alpha. */
#define GST_CLV_MAX_PASSES 7

typedef struct {
  GstClvBorder border;
  gboolean changes_nothing;
  gboolean is_wide; /* Some taps are wide, so the plain kernel cannot run the plan. */
  guint n_passes;
  GstClvPass passes[GST_CLV_MAX_PASSES];
} GstClvPlan;

/* Settings that cannot work are an error that names the property. */
gboolean gst_clv_plan_make (GstClvPlan *plan, const GstClvConvolveSettings *settings,
    const GstClvLayout *layout, GError **error);

G_END_DECLS
