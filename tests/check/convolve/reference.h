/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvolve's definition in double precision, written for plainness. */

#pragma once

#include "picture.h"

G_BEGIN_DECLS

#define PICK(random, array) ((array)[g_rand_int_range (random, 0, G_N_ELEMENTS (array))])

/* The properties, with their enums' nicks. */
typedef struct {
  const gchar *kernel;
  gdouble sigma;
  gdouble sigma_y;
  gint radius;
  gint count_x, count_y;
  gdouble taps_x[513], taps_y[513];
  gboolean normalize;
  const gchar *border;
  gdouble amount;
  gdouble threshold;
  gdouble offset;
  const gchar *chroma;
  const gchar *alpha_mode;
  gboolean ignore_zero;
  const ClvPicture *isolating; /* With matte=isolate, the mask's value for each sample. */
} Filter;

Filter filter_default (void);
void filter_apply_to (const Filter *filter, GstElement *element);
void set_numbers (GstElement *element, const gchar *property, const gdouble *numbers, gint count);
gchar *filter_describe (const Filter *filter, const ClvPicture *picture, gint padding);

gint count_fields (const ClvPicture *picture);

/* Gives each sample of @picture's component @c the mean of its @pixels. */
void subsample (const ClvPicture *picture, guint c, const ClvPlane *pixels, gdouble *samples);

/* The reference result, not rounded, but clipped to an integer format's range. @gain is how much
 * the filter can magnify a value. */
ClvPicture *filter_picture (const Filter *filter, const ClvPicture *picture, gdouble *gain);

/* How far the element's result may be from the reference's. */
gdouble filter_tolerance (const Filter *filter, const ClvPicture *picture, gdouble gain);

/* Runs @picture through the harness, and fails unless the result is the reference's. */
void filter_check (
    GstHarness *harness, const Filter *filter, const ClvPicture *picture, gint padding);

G_END_DECLS
