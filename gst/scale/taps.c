/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Positions are in pixels from the frame's edge, so that the centre of pixel 0 is at 0.5. */

#include "taps.h"

#include <math.h>

#include "common/resampling-filter.h"

/* Weights below this are the zeros of a filter, but for rounding. */
#define NEGLIGIBLE 1e-9
/* A float has room for a byte times so many, and for a filter's overshoot. */
#define QUANTA (1 << 15)

static const gint radii[] = {
  [GST_CLV_SCALE_BILINEAR] = 1,
  [GST_CLV_SCALE_BICUBIC] = 2,
  [GST_CLV_SCALE_LANCZOS] = 3,
};

static gdouble
evaluate (GstClvScaleMethod method, gdouble distance)
{
  const gdouble x = fabs (distance);

  if (x >= radii[method])
    return 0;
  if (method == GST_CLV_SCALE_BILINEAR)
    return 1 - x;
  return method == GST_CLV_SCALE_BICUBIC ? gst_clv_cubic_weight (x, 0, 0.5)
                                         : gst_clv_lanczos_weight (x, radii[method]);
}

static gdouble
locate_first_sample (const GstClvSampling *sampling)
{
  return sampling->is_cosited ? 0.5 : sampling->subsampling / 2.0;
}

gdouble
gst_clv_resampling_get_ratio (const GstClvResampling *resampling)
{
  const GstClvSampling *in = &resampling->in, *out = &resampling->out;

  return (gdouble) in->pixels.length * out->subsampling / (out->pixels.length * in->subsampling);
}

/* The position in the input of the output's @sample. */
static gdouble
locate (const GstClvResampling *resampling, gint sample)
{
  const GstClvSampling *in = &resampling->in, *out = &resampling->out;
  const gdouble along = sample * out->subsampling + locate_first_sample (out) - out->pixels.start;
  const gdouble turned = resampling->reverses ? out->pixels.length - along : along;

  return in->pixels.start + turned * in->pixels.length / out->pixels.length;
}

static gboolean
is_spare (const GstClvSampling *sampling, gint sample)
{
  return sampling->has_spare_row &&
      sample == sampling->samples.start + sampling->samples.length - 1;
}

/* Appends the weights of the output's @sample, not yet normalized. As in Pillow, the filter is cut
 * off at the edges, and widens by as much as the samples move apart. */
static GstClvTapWindow
add_window (const GstClvResampling *resampling, gint sample, GArray *weights)
{
  const GstClvSampling *in = &resampling->in, *out = &resampling->out;
  const gint end = in->samples.start + in->samples.length -
      (in->has_spare_row && in->samples.length > 1 && !is_spare (out, sample));
  /* A single row serves both fields. */
  const gint gap = MIN (resampling->n_fields, end - in->samples.start);
  const gint low = in->samples.start + (in->samples.start + sample) % gap;
  const gint last = (end - 1 - low) / gap;
  const gdouble position = locate (resampling, sample);
  /* From here on, positions count the samples of the field from @low. */
  const gdouble exact = ((position - locate_first_sample (in)) / in->subsampling - low) / gap;
  const gdouble centre = CLAMP (exact, -0.5, last + 0.5);
  GstClvTapWindow window = { .stored_at = weights->len };

  if (resampling->method == GST_CLV_SCALE_NEAREST) {
    /* A tie goes to the sample that comes later in the output's direction. */
    const gdouble half = 0.5 + (resampling->reverses ? -NEGLIGIBLE : NEGLIGIBLE);
    const gint nearest = (gint) floor ((position / in->subsampling - 0.5 - low) / gap + half);

    window.first = window.anchor = low + gap * CLAMP (nearest, 0, last);
    window.count = 1;
    g_array_append_vals (weights, &(gdouble){ 1 }, 1);
    return window;
  }

  const gdouble width = MAX (gst_clv_resampling_get_ratio (resampling), 1);
  const gdouble reach = radii[resampling->method] * width;
  gdouble greatest = 0;

  for (gint i = MAX ((gint) ceil (centre - reach), 0); i <= MIN (centre + reach, last); i++) {
    const gdouble weight = evaluate (resampling->method, (i - centre) / width);
    const gint input = low + gap * i;

    if (fabs (weight) < NEGLIGIBLE)
      continue;
    if (window.count == 0)
      window.first = input;
    if (weight > greatest) {
      greatest = weight;
      window.anchor = input;
    }
    window.count = input - window.first + 1;
    g_array_set_size (weights, window.stored_at + window.count - 1);
    g_array_append_val (weights, weight);
  }
  return window;
}

/* Makes a window's weights sum to 1. The anchor takes the rest that quantizing leaves. Returns how
 * much weight quantizing has moved between taps, or a little more. */
static gdouble
normalize (const GstClvTapWindow *window, gboolean is_quantized, GArray *all)
{
  gdouble *weights = &g_array_index (all, gdouble, window->stored_at), sum = 0, rest = 1;
  gdouble change = 0;

  for (gint k = 0; k < window->count; k++)
    sum += weights[k];
  for (gint k = 0; k < window->count; k++) {
    const gdouble exact = weights[k] / sum;

    weights[k] = is_quantized && window->count <= GST_CLV_MAX_PLAIN_TAPS
        ? round (exact * QUANTA) / QUANTA
        : exact;
    change += fabs (weights[k] - exact);
    rest -= weights[k];
  }
  weights[window->anchor - window->first] += rest;
  return (change + fabs (rest)) / 2;
}

GstClvScaleTaps *
gst_clv_scale_taps_new (const GstClvResampling *resampling, gint length)
{
  const gint start = resampling->out.samples.start, end = start + resampling->out.samples.length;
  GstClvScaleTaps *taps = g_new (GstClvScaleTaps, 1);
  GstClvTapWindow *windows = g_new0 (GstClvTapWindow, length);

  *taps = (GstClvScaleTaps){ *resampling, length, 0, windows,
    g_array_new (FALSE, TRUE, sizeof (gdouble)) };
  for (gint i = start; i < end; i++) {
    windows[i] = add_window (resampling, i, taps->weights);
    taps->rounding =
        fmax (taps->rounding, normalize (&windows[i], resampling->is_quantized, taps->weights));
    taps->longest = MAX (taps->longest, windows[i].count);
  }
  for (gint i = 0; i < length; i++) {
    if (i < start || i >= end)
      windows[i].first = windows[i].anchor = windows[CLAMP (i, start, end - 1)].anchor;
  }
  return taps;
}

void
gst_clv_scale_taps_free (GstClvScaleTaps *taps)
{
  g_free (taps->windows);
  g_array_unref (taps->weights);
  g_free (taps);
}

gfloat
gst_clv_scale_taps_get_weight (const GstClvScaleTaps *taps, gint output, gint input)
{
  if (output >= taps->length)
    return 0;

  const GstClvTapWindow *window = &taps->windows[output];
  const gint k = input - window->first;
  return k >= 0 && k < window->count
      ? (gfloat) g_array_index (taps->weights, gdouble, window->stored_at + k)
      : 0;
}

gint
gst_clv_scale_taps_find_direction (const GstClvScaleTaps *taps)
{
  const gint direction = taps->resampling.reverses ? -1 : 1;

  for (gint i = 0; i < taps->length; i++) {
    if (taps->windows[i].count != 1 ||
        taps->windows[i].first != taps->windows[0].first + direction * i)
      return 0;
  }
  return direction;
}
