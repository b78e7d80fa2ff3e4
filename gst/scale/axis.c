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

GstClvRange
gst_clv_scale_axis_find_span (const GstClvScaleTaps *taps, gint first, gint count)
{
  gint start = G_MAXINT, end = 0;

  for (gint i = MIN (first, taps->length - 1); i < MIN (first + count, taps->length); i++) {
    start = MIN (start, taps->windows[i].first);
    end = MAX (end, taps->windows[i].first + MAX (taps->windows[i].count, 1));
  }
  return (GstClvRange){ start, end - start };
}

static GstClvScaleWindow
join_windows (const GstClvScaleTaps *taps, gint first, gint together)
{
  const GstClvRange span = gst_clv_scale_axis_find_span (taps, first, together);
  const GstClvTapWindow *own = &taps->windows[MIN (first, taps->length - 1)];
  /* A lone output with one tap is its anchor. */
  const gboolean needs_taps = first < taps->length && (together > 1 || own->count > 1);

  return (GstClvScaleWindow){ span.start, needs_taps ? span.length : 0, own->anchor };
}

GstClvScaleAxis
gst_clv_scale_axis_add (GArray *table, const GstClvScaleTaps *taps, gint together, gint batch)
{
  /* With an odd count of cache lines, a group's taps do not fall into one set of the cache. */
  const gint length = GST_ROUND_UP_N (taps->length, CLV_CPU_RUN), n_groups = length / together;
  GstClvScaleAxis axis = { gst_clv_scale_table_grow (table, n_groups * WINDOW_WORDS),
    .pitch = length | CLV_CPU_RUN };
  GstClvScaleWindow *windows = (GstClvScaleWindow *) &g_array_index (table, cl_int, axis.windows);
  gint longest = 0;

  for (gint group = 0; group < n_groups; group++) {
    windows[group] = join_windows (taps, group * together, together);
    longest = MAX (longest, windows[group].count);
  }

  axis.weights =
      gst_clv_scale_table_grow (table, gst_clv_divide_up (longest, batch) * batch * axis.pitch);
  windows = (GstClvScaleWindow *) &g_array_index (table, cl_int, axis.windows);
  for (gint i = 0; i < taps->length; i++) {
    const GstClvScaleWindow *window = &windows[i / together];

    for (gint k = 0; k < window->count; k++) {
      g_array_index (table, cl_float, axis.weights + k * axis.pitch + i) =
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
  const GstClvSampling *in = &taps->resampling.in, *out = &taps->resampling.out;
  const gint inputs = in->pixels.length * out->subsampling;
  const gint outputs = out->pixels.length * in->subsampling;

  *axis = (GstClvRegularAxis){ inputs > outputs ? 2 : 1, inputs < outputs ? 2 : 1, G_MAXINT };
  if (taps->resampling.reverses || inputs * axis->phases != outputs * axis->stride)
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

void
gst_clv_regular_axis_add (GArray *table, const GstClvScaleTaps *taps, const GstClvRegularAxis *axis,
    gint run, gint lanes, GstClvScaleLink *link)
{
  const gint n_runs = (gint) gst_clv_divide_up (taps->length, lanes), pitch = axis->n_taps * run;

  link->across.pitch = pitch;
  link->across.weights = gst_clv_scale_table_grow (table, (gsize) n_runs * pitch);

  cl_float *weights = &g_array_index (table, cl_float, link->across.weights);
  for (gint i = 0; i < taps->length; i++) {
    const gint lane = i % lanes;
    /* Each phase has a half of the vector. */
    const gint place = axis->phases == 2 ? lane % 2 * run / 2 + lane / 2 : lane;

    for (gint k = 0; k < axis->n_taps; k++) {
      weights[i / lanes * pitch + k * run + place] =
          gst_clv_scale_taps_get_weight (taps, i, find_neighbour (axis, i) + axis->offset + k);
    }
  }

#define IS_LIKE_NEXT(i) \
  (memcmp (weights + (i) *pitch, weights + ((i) + 1) * pitch, pitch * sizeof (cl_float)) == 0)
  link->interior[0] = n_runs / 2;
  link->interior[1] = n_runs / 2 + 1;
  while (link->interior[0] > 0 && IS_LIKE_NEXT (link->interior[0] - 1))
    link->interior[0]--;
  while (link->interior[1] < n_runs && IS_LIKE_NEXT (link->interior[1] - 1))
    link->interior[1]++;
#undef IS_LIKE_NEXT
}
