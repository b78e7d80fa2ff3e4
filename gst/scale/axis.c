/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "axis.h"

#include "clvision/program/kernel.h"
#include "kernels/clvision/run-lengths.h"

/* Lanczos needs 13 to halve a picture. */
#define MAX_REGULAR_TAPS 15
#define WINDOW_WORDS (sizeof (GstClvScaleWindow) / sizeof (cl_int))

cl_int
gst_clv_scale_table_grow (GArray *table, gsize count)
{
  const guint start = table->len;

  g_array_set_size (table, start + GST_ROUND_UP_N (count, CLV_CPU_RUN));
  return (cl_int) start;
}

/* The window of the group from the output @first on. Groups past the end repeat the last. */
static GstClvScaleWindow
find_window (const GstClvScaleTaps *taps, GstClvGrouping grouping, gint first)
{
  const GstClvRange inputs = taps->resampling.in.samples;
  const GstClvTapWindow *own = &taps->windows[MIN (first, taps->length - 1)];
  gint start = own->first, end = own->first + MAX (own->count, 1);

  for (gint i = first + 1; i < MIN (first + grouping.together, taps->length); i++) {
    start = MIN (start, taps->windows[i].first);
    end = MAX (end, taps->windows[i].first + taps->windows[i].count);
  }

  const gint count = (gint) gst_clv_divide_up (end - start, grouping.batch) * grouping.batch;
  return (
      GstClvScaleWindow){ MIN (start, inputs.start + inputs.length - count), count, own->anchor };
}

gint
gst_clv_scale_axis_count_taps (const GstClvScaleTaps *taps, gint together)
{
  gint most = 0;

  for (gint first = 0; first < taps->length; first += together)
    most = MAX (most, find_window (taps, (GstClvGrouping){ together, 1 }, first).count);
  return most;
}

GstClvRange
gst_clv_scale_axis_find_span (
    const GstClvScaleTaps *taps, GstClvGrouping grouping, gint first, gint count)
{
  gint start = G_MAXINT, end = 0;

  for (gint i = first; i < MIN (first + count, taps->length + grouping.together);
       i += grouping.together) {
    const GstClvScaleWindow window = find_window (taps, grouping, i);

    start = MIN (start, window.first);
    end = MAX (end, window.first + window.count);
  }
  return (GstClvRange){ start, end - start };
}

GstClvScaleAxis
gst_clv_scale_axis_add (GArray *table, const GstClvScaleTaps *taps, GstClvGrouping grouping)
{
  const gint together = grouping.together, length = GST_ROUND_UP_N (taps->length, CLV_CPU_RUN);
  const gint n_taps = gst_clv_scale_axis_count_taps (taps, together) + grouping.batch - 1;
  GstClvScaleAxis axis = { .pitch = together == 1 ? n_taps : length };

  axis.windows = gst_clv_scale_table_grow (table, length / together * WINDOW_WORDS);
  axis.weights = gst_clv_scale_table_grow (table, (gsize) n_taps * length);

  GstClvScaleWindow *windows = (GstClvScaleWindow *) &g_array_index (table, cl_int, axis.windows);
  cl_float *weights = &g_array_index (table, cl_float, axis.weights);
  for (gint i = 0; i < length; i++) {
    GstClvScaleWindow *window = &windows[i / together];

    if (i % together == 0)
      *window = find_window (taps, grouping, i);
    for (gint k = 0; k < window->count; k++) {
      weights[together == 1 ? i * axis.pitch + k : k * axis.pitch + i] =
          gst_clv_scale_taps_get_weight (taps, i, window->first + k);
    }
  }
  return axis;
}

static gint
find_neighbour (const GstClvRegularAxis *axis, gint output)
{
  return output * axis->stride / axis->phases;
}

gboolean
gst_clv_regular_axis_init (GstClvRegularAxis *axis, const GstClvScaleTaps *taps)
{
  const gdouble ratio = gst_clv_resampling_get_ratio (&taps->resampling);

  *axis = (GstClvRegularAxis){ ratio > 1 ? 2 : 1, ratio < 1 ? 2 : 1, G_MAXINT };
  if (taps->resampling.reverses || ratio * axis->phases != axis->stride)
    return FALSE;

  for (gint i = 0; i < taps->length; i++)
    axis->offset = MIN (axis->offset, taps->windows[i].first - find_neighbour (axis, i));
  for (gint i = 0; i < taps->length; i++) {
    const GstClvTapWindow *window = &taps->windows[i];
    const gint first = window->first - find_neighbour (axis, i) - axis->offset;

    axis->n_taps = MAX (axis->n_taps, first + window->count);
    if (axis->n_taps > MAX_REGULAR_TAPS)
      return FALSE;
    for (gint k = 0; k < window->count; k++) {
      if (gst_clv_scale_taps_get_weight (taps, i, window->first + k) != 0)
        axis->used[i % axis->phases] |= 1U << (first + k);
    }
  }
  return TRUE;
}

GstClvScaleAxis
gst_clv_regular_axis_add (GArray *table, const GstClvScaleTaps *taps, const GstClvRegularAxis *axis,
    gint run, gint lanes, cl_int interior[2])
{
  const gint n_runs = (gint) gst_clv_divide_up (taps->length, lanes), pitch = axis->n_taps * run;
  const cl_int start = gst_clv_scale_table_grow (table, (gsize) n_runs * pitch);
  cl_float *weights = &g_array_index (table, cl_float, start);

  for (gint i = 0; i < taps->length; i++) {
    const gint lane = i % lanes;
    /* Each phase has a half of the vector. */
    const gint place = axis->phases == 2 ? lane % 2 * run / 2 + lane / 2 : lane;

    for (gint k = 0; k < axis->n_taps; k++) {
      weights[i / lanes * pitch + k * run + place] =
          gst_clv_scale_taps_get_weight (taps, i, find_neighbour (axis, i) + axis->offset + k);
    }
  }

  for (gint i = 0; i < n_runs; i++) {
    if (memcmp (weights + i * pitch, weights + n_runs / 2 * pitch, pitch * sizeof (cl_float)) == 0)
      continue;
    if (i < n_runs / 2)
      interior[0] = MAX (interior[0], i + 1);
    else
      interior[1] = MIN (interior[1], i);
  }
  return (GstClvScaleAxis){ .weights = start, .pitch = pitch };
}
