/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Positions are in pixels from the frame's edge, so that the centre of pixel 0 is at 0.5. */

#include "taps.h"

#include <math.h>

/* Weights below this are the zeros of a filter, but for rounding. */
#define NEGLIGIBLE 1e-9

static const gint radii[] = {
  [GST_CLV_SCALE_BILINEAR] = 1,
  [GST_CLV_SCALE_BICUBIC] = 2,
  [GST_CLV_SCALE_LANCZOS] = 3,
};

/* The taps of one output, from the first to the last that counts. */
typedef struct {
  gint first;
  gint count;
  gint anchor;
  guint stored_at;
} Window;

static gdouble
evaluate (GstClvScaleMethod method, gdouble distance)
{
  const gdouble x = fabs (distance);

  if (x >= radii[method])
    return 0;
  if (method == GST_CLV_SCALE_BILINEAR)
    return 1 - x;
  if (method == GST_CLV_SCALE_BICUBIC)
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2;
  return x == 0 ? 1 : 3 * sin (G_PI * x) * sin (G_PI * x / 3) / (G_PI * G_PI * x * x);
}

static gdouble
locate_first_sample (const GstClvSampling *sampling)
{
  return sampling->is_cosited ? 0.5 : sampling->subsampling / 2.0;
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
static Window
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
  Window window = { .stored_at = weights->len };

  if (resampling->method == GST_CLV_SCALE_NEAREST) {
    /* A tie goes to the sample that comes later in the output's direction. */
    const gdouble half = 0.5 + (resampling->reverses ? -NEGLIGIBLE : NEGLIGIBLE);
    const gint nearest = (gint) floor ((position / in->subsampling - 0.5 - low) / gap + half);

    window.first = window.anchor = low + gap * CLAMP (nearest, 0, last);
    window.count = 1;
    g_array_append_vals (weights, &(gdouble){ 1 }, 1);
    return window;
  }

  const gdouble width = MAX (
      (gdouble) in->pixels.length * out->subsampling / (out->pixels.length * in->subsampling), 1);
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

GstClvScaleTaps *
gst_clv_scale_taps_new (const GstClvResampling *resampling)
{
  const GstClvRange inputs = resampling->in.samples, outputs = resampling->out.samples;
  g_autoptr (GArray) weights = g_array_new (FALSE, TRUE, sizeof (gdouble));
  g_autofree Window *windows = g_new (Window, outputs.length);
  GstClvScaleTaps *taps = g_new0 (GstClvScaleTaps, 1);

  taps->length = outputs.length;
  for (gint i = 0; i < outputs.length; i++) {
    windows[i] = add_window (resampling, outputs.start + i, weights);
    taps->n_taps = MAX (taps->n_taps, windows[i].count);
  }

  taps->firsts = g_new (gint, outputs.length);
  taps->anchors = g_new (gint, outputs.length);
  taps->weights = g_new0 (gfloat, (gsize) outputs.length * taps->n_taps);
  for (gint i = 0; i < outputs.length; i++) {
    const Window *window = &windows[i];
    const gdouble *own = &g_array_index (weights, gdouble, window->stored_at);
    const gint first = MIN (window->first, inputs.start + inputs.length - taps->n_taps);
    gdouble sum = 0;

    for (gint k = 0; k < window->count; k++)
      sum += own[k];
    for (gint k = 0; k < window->count; k++)
      taps->weights[i * taps->n_taps + window->first - first + k] = (gfloat) (own[k] / sum);
    taps->firsts[i] = first;
    taps->anchors[i] = window->anchor;
  }
  return taps;
}

void
gst_clv_scale_taps_free (GstClvScaleTaps *taps)
{
  g_free (taps->firsts);
  g_free (taps->anchors);
  g_free (taps->weights);
  g_free (taps);
}

gboolean
gst_clv_scale_taps_are_copies (const GstClvScaleTaps *taps)
{
  for (gint i = 0; i < taps->length; i++) {
    if (taps->firsts[i] != taps->firsts[0] + i)
      return FALSE;
  }
  return taps->n_taps == 1;
}
