/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An estimate in words. */

#include <math.h>

#include "estimate.h"

/* Smaller terms print as zero. */
#define LEAST_SHOWN 0.0005
#define NOTABLE_OUTLIERS 0.02

#define IN_LIMITED_RANGE ", in limited range (16 to 235)"
#define NO_WEIGHTS "No weights explain the grey: "
#define CHECK_THE_COPY \
  "check that it shows the same picture, in the same place and at the same time"

static const struct {
  const gchar *cause;
  const gchar *text;
} findings[] = {
  [GST_CLV_FINDING_WEIGHTS] = { "", "" },
  [GST_CLV_FINDING_FEW_SAMPLES] = { "few-colors",
      "Too few samples are usable to find weights: use larger pictures or smaller blocks, with a "
      "grey that is not all black or white" },
  [GST_CLV_FINDING_FEW_COLORS] = { "few-colors",
      "The colours are too alike to tell the weights apart: use a picture with more hues" },
  [GST_CLV_FINDING_NOISE] = { "noise",
      "The grey is too noisy for these colours to tell the weights apart: use a less compressed "
      "copy, or a picture with more hues" },
  [GST_CLV_FINDING_COARSE_GRID] = { "unknown",
      "The grid has no candidate near enough to the weights: raise divisions, or use "
      "method=least-squares" },
  [GST_CLV_FINDING_OTHER_FORMULA] = { "other-formula", NO_WEIGHTS "it is " },
  [GST_CLV_FINDING_NOT_GRAY] = { "not-grey",
      "The copy is in colour, not grey: give the colour original first and its grey copy second" },
  [GST_CLV_FINDING_GAMMA] = { "tone-curve",
      NO_WEIGHTS "it seems to have a tone curve too, such as a gamma, which fit-gamma=true finds" },
  [GST_CLV_FINDING_TONE_CURVE] = { "tone-curve",
      NO_WEIGHTS "it seems to have a tone curve too, such as a change of contrast" },
  [GST_CLV_FINDING_UNEVEN] = { "uneven",
      NO_WEIGHTS "it is darker in some places than in others, as with a vignette" },
  [GST_CLV_FINDING_BY_HUE] = { "other-formula", NO_WEIGHTS "its mix seems to change with the hue" },
  [GST_CLV_FINDING_MISALIGNED] = { "misaligned",
      NO_WEIGHTS "its edges are not the original's, so raise max-shift, or " CHECK_THE_COPY },
  [GST_CLV_FINDING_MISMATCH] = { "unknown", NO_WEIGHTS CHECK_THE_COPY ", with no other edits" },
};

/* With a decimal point in any locale, as a launch line needs it. */
static void
append_term (GString *text, gdouble value, const gchar *name, gboolean first)
{
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];
  const gboolean negative = value <= -LEAST_SHOWN;
  const gchar *sign = negative ? " - " : " + ";

  if (first)
    sign = negative ? "-" : "";
  g_string_append (text, sign);
  g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.3f", fabs (value)));
  g_string_append (text, name);
}

static void
append_weights (GString *text, const GstClvEstimate *estimate)
{
  g_string_append (text, estimate->gamma == 1 ? "The grey is " : "The grey is (");
  append_term (text, estimate->fit.gains[0], " R", TRUE);
  append_term (text, estimate->fit.gains[1], " G", FALSE);
  append_term (text, estimate->fit.gains[2], " B", FALSE);
  if (fabs (estimate->fit.offset) >= LEAST_SHOWN)
    append_term (text, estimate->fit.offset, "", FALSE);
  if (estimate->gamma != 1) {
    g_string_append (text, ") with gamma ");
    append_term (text, estimate->gamma, "", TRUE);
  }

  g_string_append (text, ": ");
  g_string_append (text, gst_clv_formula_get_names (estimate->formula)->value_name);
  if (estimate->swapped)
    g_string_append (text, " with red and blue swapped");
  if (estimate->limited_range)
    g_string_append (text, IN_LIMITED_RANGE);
  if (estimate->linearize != GST_CLV_LINEARIZE_NONE)
    g_string_append (text, ", mixed in linear light");
  if (estimate->linearize == GST_CLV_LINEARIZE_BOTH)
    g_string_append (text, " and sRGB-encoded again");
  if (estimate->outliers >= NOTABLE_OUTLIERS)
    g_string_append_printf (text, ", but for %.0f%% of the picture", 100 * estimate->outliers);
}

static void
append_circumstances (GString *text, const GstClvObservations *observed)
{
  const gint *shift = observed->alignment.shift;
  const GstClvTint tint = observed->diagnosis->tint;

  if (observed->alignment.resized)
    g_string_append (text, " The copy has another size, and was compared by block means.");
  if (shift[0] != 0 || shift[1] != 0) {
    g_string_append_printf (text, " The copy lies %d %s and %d %s.", ABS (shift[0]),
        shift[0] < 0 ? "left" : "right", ABS (shift[1]), shift[1] < 0 ? "up" : "down");
  }
  if (tint == GST_CLV_TINT_BY_GRAY) {
    g_string_append_printf (text,
        " The copy is tinted, as sepia is, and its %s was taken as the grey.",
        observed->copy_is_yuv ? "Y plane" : "green channel");
  } else if (tint == GST_CLV_TINT_COLORFUL && observed->copy_is_yuv) {
    g_string_append (text, " The copy is in colour, and its Y plane was taken as the grey.");
  }
  if (observed->assumed_matrix == GST_VIDEO_COLOR_MATRIX_BT601) {
    g_string_append (text, " The original names no YUV matrix, so BT.601 was assumed.");
  } else if (observed->assumed_matrix == GST_VIDEO_COLOR_MATRIX_BT709) {
    g_string_append (text,
        " The original names no YUV matrix, so BT.709 was assumed; a tool that assumes BT.601, as "
        "FFmpeg does, saw other colours and used other weights.");
  }
}

gchar *
gst_clv_estimate_summarize (const GstClvEstimate *estimate, const GstClvObservations *observed)
{
  GString *text = g_string_new (findings[estimate->finding].text);

  if (estimate->finding == GST_CLV_FINDING_WEIGHTS) {
    append_weights (text, estimate);
  } else if (estimate->finding == GST_CLV_FINDING_OTHER_FORMULA) {
    g_string_append (text, gst_clv_formula_get_names (estimate->formula)->value_name);
    g_string_append (text, estimate->limited_range ? IN_LIMITED_RANGE : "");
  }
  g_string_append_c (text, '.');
  append_circumstances (text, observed);
  return g_string_free (text, FALSE);
}

const gchar *
gst_clv_estimate_get_verdict (const GstClvEstimate *estimate)
{
  if (estimate->finding == GST_CLV_FINDING_WEIGHTS)
    return "determined";
  return estimate->finding <= GST_CLV_FINDING_COARSE_GRID ? "undetermined" : "poor-fit";
}

const gchar *
gst_clv_estimate_get_cause (const GstClvEstimate *estimate)
{
  return findings[estimate->finding].cause;
}
