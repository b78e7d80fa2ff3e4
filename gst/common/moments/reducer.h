/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The moments of every pixel of a picture, from one launch and one wait. */

#pragma once

#include "partial.h"
#include "picture.h"

#include "clvision/program/kernel.h"

G_BEGIN_DECLS

typedef enum {
  GST_CLV_SECOND_MASK,     /* Only pixels where it is not zero count. */
  GST_CLV_SECOND_VARIABLE, /* Its first component is one more variable, at most the fourth. */
} GstClvSecondRole;

/* All that the choice of a kernel takes from a layout. */
typedef struct {
  GstClvSample sample;
  guint shift, max_value, n_components;
  gint step;
} GstClvSampleFormat;

/* Starts as zeros. */
typedef struct {
  /* If pictures vary in size, set this to the samples of the largest, so that no later picture
   * needs an allocation. */
  gsize most_samples;

  /*< private >*/
  GstClvKernel *kernel;
  GstClvReduction reduction;
  /* The formats that @kernel was built for. The second is zeros without a second picture. */
  GstClvSampleFormat formats[2];
  GstClvSecondRole role;
  GstClvBlock *partials;
} GstClvReducer;

/* Each component of @picture is a variable, in its own units. @second may be NULL; it has the same
 * size. Samples that are not finite are left out. */
GstClvMoments *gst_clv_reducer_run (GstClvReducer *reducer, GstClvEngine *engine,
    const GstClvPicture *picture, const GstClvPicture *second, GstClvSecondRole role,
    GError **error);

void gst_clv_reducer_clear (GstClvReducer *reducer);

G_END_DECLS
