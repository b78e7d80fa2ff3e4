/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clconvertscale should make, sample by sample in double precision, from the definitions. */

#pragma once

#include "clvision/filter/filter.h"
#include "picture.h"

G_BEGIN_DECLS

/* The element's properties. Zeros stand for no crop, no turn, no borders and the range 0 to 1. */
typedef struct {
  const gchar *method;
  gint crop[4];
  GstVideoOrientationMethod direction;
  gboolean has_borders;
  GstVideoRectangle picture; /* What the borders should leave. */
  gdouble min, max;
} ClvScaling;

typedef struct {
  const gchar *from;
  gint width, height;
  const gchar *to;
  gint new_width, new_height;
  ClvScaling scaling;
} ClvScaleCase;

/* Fills @out with results that are clipped and not rounded. Colours that are left undefined by an
 * alpha of about 0 are NaN. */
void clv_scale_reference (const ClvPicture *in, const ClvScaling *scaling, ClvPicture *out);

/* A harness around the element called "scale", whose output has the caps of @out. */
GstHarness *clv_scale_harness_new (const ClvScaling *scaling, const ClvPicture *out);

/* Pushes @in and compares the result with the reference. @out gets the result. */
void clv_scale_expect (GstHarness *harness, const ClvPicture *in, const ClvScaling *scaling,
    ClvPicture *out, gint padding);

/* One of the @formats, with a random colorimetry and siting if it is YUV. Interlaced video takes
 * none of the last three, which may be arrays. */
gchar *clv_scale_pick_format (GRand *random, gchar **formats, gboolean is_interlaced);

/* Follows the element's log from now on. Fails if GStreamer was built without a log. */
gboolean clv_scale_watch_kernels (void);

/* Whether a tuned kernel that computes in this @way was chosen last, and since the last call. */
gboolean clv_scale_kernel_computed (const gchar *way);

/* A fixture, whose idle element keeps the context open, and with it the programs, from one case to
 * the next. */
void clv_scale_open_context (void);
void clv_scale_close_context (void);
const GstClvEngine *clv_scale_get_idle_engine (void);

G_END_DECLS
