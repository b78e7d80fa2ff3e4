/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sliding.h"

#include <complex.h>
#include <math.h>

/* Shorter axes are summed directly, since their cosines would be too quick for their samples. */
#define LEAST_RADIUS 9
/* After this many steps, rounding has moved a sum by up to a quarter of a 16-bit level. */
#define PRECISE_STEPS 2048
#define PER_POSITION (2 * MODES)

typedef struct {
  gdouble frequency;
  gdouble amplitude;
} Mode;

/* Least-squares fits: of exp (-t^2 / 2) for |t| <= 3, weighted by the inverse of its root so that
 * no tap is off by 10^-4 of itself; and of 1 for |t| <= 1. One constant would do for the box, but
 * adding the same small number again and again rounds the same way each time. */
static const Mode gaussian_modes[MODES] = { { 0.46997890117, 0.67326695531 },
  { 1.42491841406, 0.28142368887 }, { 2.43275647355, 0.04360123462 },
  { 3.57385151401, 0.00170654600 } };
static const Mode box_modes[MODES] = { { 0.2, 1.19788365075 }, { 0.6, -0.24214577932 },
  { 1.0, 0.04947595240 }, { 1.4, -0.00521382773 } };

static gboolean
axis_suits (const GstClvTaps *taps)
{
  return taps->radius < LEAST_RADIUS || (taps->is_gaussian && taps->radius - 1 <= 3 * taps->size);
}

gboolean
gst_clv_sliding_suits (const GstClvPass *pass)
{
  return axis_suits (&pass->x) && axis_suits (&pass->y);
}

gboolean
gst_clv_sliding_subtracts (const GstClvPass *pass, const GstClvLayout *layout)
{
  return layout->sample != GST_CLV_SAMPLE_F32 && pass->weights == GST_CLV_WEIGHTS_NONE;
}

gsize
gst_clv_sliding_get_most_bytes (const GstClvLayout *layout)
{
  return sizeof (SlidingTable) +
      sizeof (cl_float[PER_POSITION]) * (4 * SOURCE_MARGIN + layout->width + layout->height);
}

/* Fills in the constants of @axis. Returns the weights of the window's 2 * radius - 1 inner
 * positions. */
static gdouble *
design_modes (SlidingAxis *axis, const GstClvTaps *taps)
{
  const Mode *modes = taps->is_box ? box_modes : gaussian_modes;
  const gint inner = taps->radius - 1;
  const gdouble rim = gst_clv_taps_find_weight (taps, taps->radius);
  gdouble *weights = g_new (gdouble, (gsize) (2 * inner + 1) * PER_POSITION);
  gdouble frequencies[MODES], total = 2 * rim;

  for (gint i = 0; i < MODES; i++) {
    /* The frequency follows from the rounded curvature. Otherwise a sample that leaves the window
     * would leave a remainder in the sums. */
    axis->curvatures[i] = (cl_float) pow (2 * sin (modes[i].frequency / taps->size / 2), 2);
    frequencies[i] = 2 * asin (sqrt (axis->curvatures[i]) / 2);
    total += modes[i].amplitude * sin (frequencies[i] * (inner + 0.5)) / sin (frequencies[i] / 2);
  }
  axis->rim = (cl_float) (rim / total);
  for (gint i = 0; i < MODES; i++) {
    const gdouble frequency = frequencies[i];
    const double complex turn = cexp (I * frequency);
    double complex phase = modes[i].amplitude / total * cexp (-I * frequency * inner);

    /* A slope is what a sample's weight gains when the window moves on. */
    for (gint k = 0; k <= 2 * inner; k++, phase *= turn) {
      weights[k * PER_POSITION + i] = creal (phase);
      weights[k * PER_POSITION + MODES + i] = k ? creal (phase * conj (turn) - phase) : 0;
    }
    axis->edges[i] = (cl_float) creal (phase * conj (turn));
    axis->edge_slopes[i] = (cl_float) creal (phase * conj (turn) - phase);
  }
  return weights;
}

/* Returns the index of the first appended weight. */
static cl_int
append_weights (GArray *table, const gdouble *weights, gint count)
{
  const guint first = table->len;

  g_array_set_size (table, first + count);
  for (gint i = 0; i < count; i++)
    g_array_index (table, cl_float, first + i) = (cl_float) weights[i];
  return (cl_int) first;
}

/* As apply_border() in kernels. */
static gint
find_source (gint at, gint size, GstClvBorder border)
{
  const gint period = border == GST_CLV_BORDER_MIRROR && size > 1 ? 2 * size - 2 : size;
  const gint phase = (at % period + period) % period;

  if (border == GST_CLV_BORDER_REPLICATE)
    return CLAMP (at, 0, size - 1);
  if (border == GST_CLV_BORDER_ZERO)
    return at >= 0 && at < size ? at : -1;
  return phase < size ? phase : period - phase;
}

/* The first segment starts with the positions from @first up to the radius. Positions beyond the
 * edge repeat samples, so their weights are added to those samples' weights once, for all lines. */
static void
fold_start (GArray *table, SlidingAxis *axis, const gdouble *weights, gint first, gint size,
    GstClvBorder border)
{
  /* With a gap between the two ends of a line, the samples in the gap would spread their NaN. */
  if (first >= 0 || (border == GST_CLV_BORDER_WRAP && axis->radius - first < size))
    return;

  g_autofree gdouble *folded = g_new0 (gdouble, (gsize) (size + 1) * PER_POSITION);

  axis->folded_size = size;
  axis->folded_first = border == GST_CLV_BORDER_ZERO ? -1 : 0;
  for (gint at = first; at < axis->radius; at++) {
    const gint source = find_source (at, size, border);

    axis->folded_end = MAX (axis->folded_end, source + 1);
    for (gint i = 0; i < PER_POSITION; i++) {
      folded[(source - axis->folded_first) * PER_POSITION + i] +=
          weights[(at + axis->radius - 1) * PER_POSITION + i];
    }
  }
  axis->folded_weights =
      append_weights (table, folded, (axis->folded_end - axis->folded_first) * PER_POSITION);
}

static SlidingAxis
design_axis (GArray *table, const GstClvTaps *taps, gint size, GstClvBorder border,
    gboolean subtracts, gint most_steps)
{
  SlidingAxis axis = { .radius = taps->radius };

  if (taps->radius < LEAST_RADIUS) {
    axis.weights = append_weights (table, taps->weights, gst_clv_taps_count (taps));
    return axis;
  }

  g_autofree gdouble *weights = design_modes (&axis, taps);

  axis.segment = subtracts ? most_steps : MIN (2 * taps->radius, most_steps);
  axis.weights = append_weights (table, weights, (2 * taps->radius - 1) * PER_POSITION);
  fold_start (table, &axis, weights, (subtracts ? 1 : MIN (axis.segment, size)) - taps->radius,
      size, border);
  return axis;
}

GArray *
gst_clv_sliding_make_table (const GstClvPass *pass, GstClvBorder border, const GstClvLayout *layout)
{
  const GstClvComponent *plane = &layout->components[pass->component];
  const gint height = (gint) gst_clv_divide_up (plane->height, layout->n_fields);
  const gboolean subtracts = gst_clv_sliding_subtracts (pass, layout);
  /* Rounding errors grow with the root of the steps, and an amount magnifies them. */
  const gdouble slack = subtracts ? 65535 / (layout->max_value * fmax (fabs (pass->amount), 1)) : 1;
  const gint most_steps = (gint) (PRECISE_STEPS * CLAMP (slack * slack, 1.0 / 16, 2));
  GArray *table = g_array_new (FALSE, FALSE, sizeof (cl_float));
  SlidingTable head;

  g_array_set_size (table, sizeof head / sizeof (cl_float));
  head.axes[AXIS_X] = design_axis (table, &pass->x, plane->width, border, subtracts, most_steps);
  head.axes[AXIS_Y] = design_axis (table, &pass->y, height, border, subtracts, most_steps);
  memcpy (table->data, &head, sizeof head);
  return table;
}
