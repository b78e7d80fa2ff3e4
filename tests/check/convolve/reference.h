/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvolve's definition in double precision, written for plainness. */

#pragma once

#include "picture.h"

G_BEGIN_DECLS

/* The properties, with their enums' nicks. */
typedef struct {
  const gchar *kernel;
  gdouble sigma;
  gint radius;
  gint count_x, count_y;
  gdouble taps_x[513], taps_y[513];
  gboolean normalize;
  const gchar *border;
  gdouble amount;
  gdouble offset;
  const gchar *alpha_mode;
  gboolean ignore_zero;
} Filter;

Filter filter_default (void);
void filter_apply_to (const Filter *filter, GstElement *element);

/* Not rounded, but clipped to an integer format's range. @gain is how much the filter can magnify
 * a value. */
ClvPicture *filter_picture (const Filter *filter, const ClvPicture *picture, gdouble *gain);

/* Runs @picture through the harness, and fails unless the result is the reference's. */
void filter_check (
    GstHarness *harness, const Filter *filter, const ClvPicture *picture, gint padding);

G_END_DECLS
