/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds where a grey copy lies on its original, if it is displaced, cropped or of another size. */

#pragma once

#include "rescaler.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_SHIFT 64

typedef struct {
  gboolean resized;
  /* How far right and down the grey lies, in the original's pixels. */
  gint shift[2];
  /* The edges agree poorly here, or better beyond the largest shift. */
  gboolean is_doubtful;
} GstClvAlignment;

static inline gboolean
gst_clv_alignment_is_equal (const GstClvAlignment *a, const GstClvAlignment *b)
{
  return a->resized == b->resized && a->shift[0] == b->shift[0] && a->shift[1] == b->shift[1];
}

/* Starts as zeros. */
typedef struct {
  /* Read-only. */
  GstClvAlignment alignment;
  guint scaler; /* The scaler that made the copy, or 0 if unknown. */

  /*< private >*/
  gint sizes[4];
  gboolean may_be_cropped;
  gboolean may_be_resized;
  GstClvKernel *resample;
  GstClvKernel *match_edges;
  GstClvBlock *resampled;
  GstClvBlock *partials;
  GstClvRescaler rescaler;
} GstClvRegistration;

/* Refuses sizes that cannot go together. Sets @is_new if the sizes differ from the last frame's, or
 * if @max_shift rules out the present alignment. If @is_new is set, here or by the caller, the
 * alignment starts afresh. */
gboolean gst_clv_registration_check_sizes (GstClvRegistration *registration,
    const GstClvPicturePair *pair, gint max_shift, gboolean *is_new, GError **error);

/* Moves the alignment if another fits the pair's edges clearly better, and looks for the scaler. */
gboolean gst_clv_registration_search (GstClvRegistration *registration, GstClvEngine *engine,
    const GstClvPicturePair *pair, gint max_shift, gboolean exclude_clipped, GError **error);

/* Narrows the pair's colour and grey to what both show, at the colour's size or, if the
 * scaler is known, at the grey's. */
gboolean gst_clv_registration_apply (GstClvRegistration *registration, GstClvEngine *engine,
    GstClvPicturePair *pair, gboolean exclude_clipped, GError **error);

void gst_clv_registration_clear (GstClvRegistration *registration);

G_END_DECLS
