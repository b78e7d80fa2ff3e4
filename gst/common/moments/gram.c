/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gram.h"

#include <string.h>

/* The samples were floats, whose rounding leaves less than this share of a variable's square. */
#define NEGLIGIBLE_SHARE 1e-12

void
gst_clv_gram_add_sample (GstClvGram *gram, const gdouble *sample, gdouble weight)
{
  for (guint i = 0; i < gram->n; i++) {
    const gdouble weighted = weight * sample[i];

    for (guint j = i; j < gram->n; j++)
      gram->at[i][j] += weighted * sample[j];
  }
}

void
gst_clv_gram_add (GstClvGram *gram, const GstClvGram *more, gdouble weight)
{
  for (guint i = 0; i < gram->n; i++) {
    for (guint j = i; j < gram->n; j++)
      gram->at[i][j] += weight * more->at[i][j];
  }
}

/* One step of Gauss-Jordan elimination. */
static void
eliminate (GstClvGram *system, guint input)
{
  gdouble *row = system->at[input];
  const gdouble scale = 1 / row[input];

  for (guint j = 0; j < system->n; j++)
    row[j] *= scale;
  for (guint i = 0; i < system->n; i++) {
    const gdouble factor = system->at[i][input];

    for (guint j = 0; j < system->n && i != input; j++)
      system->at[i][j] -= factor * row[j];
  }
}

GstClvGram
gst_clv_gram_regress (const GstClvGram *gram, guint32 inputs)
{
  GstClvGram system = *gram;

  for (guint i = 0; i < gram->n; i++) {
    for (guint j = 0; j < i; j++)
      system.at[i][j] = gram->at[j][i];
  }
  for (guint i = 0; i < gram->n; i++) {
    if (!(inputs >> i & 1))
      continue;
    if (system.at[i][i] > NEGLIGIBLE_SHARE * gram->at[i][i])
      eliminate (&system, i);
    else
      memset (system.at[i], 0, sizeof system.at[i]);
  }
  return system;
}
