/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An estimate in one sentence. */

#include <math.h>

#include "estimate.h"

/* Smaller terms print as zero. */
#define LEAST_SHOWN 0.0005
#define NOTABLE_OUTLIERS 0.02

/* With a decimal point in any locale, as a launch line needs it. */
static void
append_term (GString *text, gdouble value, const gchar *name, gboolean first)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];
  const gboolean negative = value <= -LEAST_SHOWN;
  const gchar *sign = negative ? " - " : " + ";

  if (first)
    sign = negative ? "-" : "";
  g_string_append_printf (
      text, "%s%s%s", sign, g_ascii_formatd (digits, sizeof digits, "%.3f", fabs (value)), name);
}

static gchar *
summarize_weights (const GstClvEstimate *estimate)
{
  GString *text = g_string_new ("The grey is ");

  append_term (text, estimate->fit.gains[0], " R", TRUE);
  append_term (text, estimate->fit.gains[1], " G", FALSE);
  append_term (text, estimate->fit.gains[2], " B", FALSE);
  if (fabs (estimate->fit.offset) >= LEAST_SHOWN)
    append_term (text, estimate->fit.offset, "", FALSE);

  g_string_append_printf (text, ": %s", gst_clv_formula_get_names (estimate->formula)->value_name);
  if (estimate->swapped)
    g_string_append (text, " with red and blue swapped");
  if (estimate->limited_range)
    g_string_append (text, ", in limited range (16 to 235)");
  if (estimate->linearize != GST_CLV_LINEARIZE_NONE)
    g_string_append (text, ", mixed in linear light");
  if (estimate->linearize == GST_CLV_LINEARIZE_BOTH)
    g_string_append (text, " and sRGB-encoded again");
  if (estimate->outliers >= NOTABLE_OUTLIERS)
    g_string_append_printf (text, ", but for %.0f%% of the picture", 100 * estimate->outliers);
  g_string_append_c (text, '.');
  return g_string_free (text, FALSE);
}

gchar *
gst_clv_estimate_summarize (const GstClvEstimate *estimate)
{
  switch (estimate->finding) {
    case GST_CLV_FINDING_WEIGHTS:
      return summarize_weights (estimate);
    case GST_CLV_FINDING_FEW_SAMPLES:
      return g_strdup ("Too few samples are usable to find weights: use larger pictures or smaller "
                       "blocks, with a grey that is not all black or white.");
    case GST_CLV_FINDING_FEW_COLORS:
      return g_strdup ("The colours are too alike to tell the weights apart: use a picture with "
                       "more hues.");
    case GST_CLV_FINDING_NOISE:
      return g_strdup ("The grey is too noisy for these colours to tell the weights apart: use a "
                       "less compressed copy, or a picture with more hues.");
    case GST_CLV_FINDING_OTHER_FORMULA:
      return g_strdup_printf ("No weights explain the grey: it is %s%s.",
          gst_clv_formula_get_names (estimate->formula)->value_name,
          estimate->limited_range ? ", in limited range (16 to 235)" : "");
    case GST_CLV_FINDING_TONE_CURVE:
      return g_strdup ("No weights explain the grey: it seems to have a tone curve too, such as a "
                       "change of contrast or gamma.");
    case GST_CLV_FINDING_BY_HUE:
      return g_strdup ("No weights explain the grey: its mix seems to change with the hue.");
    case GST_CLV_FINDING_MISMATCH:
      break;
  }
  return g_strdup ("No weights explain the grey: check that it shows the same picture, in the same "
                   "place and at the same time, with no other edits.");
}
