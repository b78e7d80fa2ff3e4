/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "outliers.h"

#include <math.h>

#include "clvision/program/launch.h"
#include "kernels/cloud/outliers.h"
#include "outliers.cl.h"

#define GPU_ITEMS 256
/* Enough buckets for one cube of 4 x 4 x 4 cells. */
#define MIN_BUCKET_BITS 6
/* A search may read this far past the last point. */
#define MAX_LANES 8
/* Keeps the square of the radius a normal float. */
#define SMALLEST_RADIUS 1e-18

enum {
  CLEAR_BUCKETS,
  RANK_POINTS,
  SUM_BUCKETS,
  PLACE_BUCKETS,
  SORT_POINTS,
  DROP_OUTLIERS,
  N_KERNELS
};

enum {
  BUCKETS,
  TOTALS, /* For each segment of the buckets. */
  RANKS,
  SORTED,
  N_BLOCKS
};

struct _GstClvOutlierFilter {
  GstClvEngine *engine;
  GstClvKernel *kernels[N_KERNELS];
  guint items;
  GstClvBlock *blocks[N_BLOCKS];
  guint room;
};

#define READ(block) GST_CLV_READ (filter->blocks[block])
#define WRITE(block) GST_CLV_WRITE (filter->blocks[block])
#define UPDATE(block) GST_CLV_UPDATE (filter->blocks[block])
/* Runs a kernel over @segments, whose length is its last argument. */
#define RUN(kernel, segments, ...) \
  gst_clv_kernel_run (filter->kernels[kernel], &(segments).grid, \
      (const GstClvArg[]){ __VA_ARGS__, GST_CLV_VALUE ((segments).length) }, \
      G_N_ELEMENTS (((const GstClvArg[]){ __VA_ARGS__ })) + 1, error)

GstClvOutlierFilter *
gst_clv_outlier_filter_new (GstClvEngine *engine, GError **error)
{
  static const gchar *const names[] = { "clear_buckets", "rank_points", "sum_buckets",
    "place_buckets", "sort_points", "drop_outliers" };
  g_autoptr (GstClvOutlierFilter) filter = g_new0 (GstClvOutlierFilter, 1);

  filter->engine = engine;
  filter->items = gst_clv_kernel_ensure_sized (
      filter->kernels, names, N_KERNELS, engine, outliers_cl, "", GPU_ITEMS, error);
  return filter->items ? g_steal_pointer (&filter) : NULL;
}

void
gst_clv_outlier_filter_free (GstClvOutlierFilter *filter)
{
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (filter->kernels[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    gst_clv_block_free (filter->blocks[i]);
  g_free (filter);
}

/* A power of two, with at most two points a bucket on average. */
static guint
count_buckets (guint n_points)
{
  return 1U << MAX (g_bit_storage (n_points / 2), MIN_BUCKET_BITS);
}

static gboolean
make_room (GstClvOutlierFilter *filter, guint n_points, GError **error)
{
  filter->room = gst_clv_points_grow_room (filter->room, n_points);

  const guint64 words[N_BLOCKS] = { [BUCKETS] = count_buckets (filter->room) + 1,
    [TOTALS] = GST_CLV_MAX_SEGMENTS,
    [RANKS] = filter->room,
    [SORTED] = 3 * (guint64) filter->room + MAX_LANES };
  for (guint i = 0; i < N_BLOCKS; i++) {
    if (!gst_clv_block_reserve (
            &filter->blocks[i], filter->engine, words[i] * sizeof (cl_uint), error))
      return FALSE;
  }
  return TRUE;
}

static GstClvNeighborSearch
plan_search (gdouble radius, guint min_neighbors, guint n_points)
{
  const cl_float square = (cl_float) (radius * radius);

  return (GstClvNeighborSearch){
    .squared_radius = square > radius * radius ? nextafterf (square, 0) : square,
    .reach = (cl_float) (radius * (1 + 8 * FLT_EPSILON)),
    .cells_per_metre = (cl_float) (0.5 / radius),
    .bucket_mask = count_buckets (n_points) - 1,
    .min_neighbors = min_neighbors,
  };
}

gboolean
gst_clv_outlier_filter_run (GstClvOutlierFilter *filter, GstClvBlock *cloud, GstClvPoints points,
    gdouble radius, guint min_neighbors, GError **error)
{
  if (points.count == 0)
    return TRUE;

  const GstClvNeighborSearch search =
      plan_search (MAX (radius, SMALLEST_RADIUS), min_neighbors, points.count);
  const cl_uint n_starts = search.bucket_mask + 2;
  const GstClvSegments buckets =
      gst_clv_divide_into_segments (filter->engine, filter->items, n_starts);
  const GstClvSegments all =
      gst_clv_divide_into_segments (filter->engine, filter->items, points.count);

  return make_room (filter, points.count, error) &&
      RUN (CLEAR_BUCKETS, buckets, WRITE (BUCKETS), GST_CLV_VALUE (n_starts)) &&
      RUN (RANK_POINTS, all, GST_CLV_READ (cloud), GST_CLV_VALUE (points), GST_CLV_VALUE (search),
          UPDATE (BUCKETS), WRITE (RANKS)) &&
      RUN (SUM_BUCKETS, buckets, READ (BUCKETS), WRITE (TOTALS), GST_CLV_VALUE (n_starts)) &&
      RUN (PLACE_BUCKETS, buckets, UPDATE (BUCKETS), READ (TOTALS), GST_CLV_VALUE (n_starts)) &&
      RUN (SORT_POINTS, all, GST_CLV_READ (cloud), GST_CLV_VALUE (points), GST_CLV_VALUE (search),
          READ (BUCKETS), READ (RANKS), WRITE (SORTED)) &&
      RUN (DROP_OUTLIERS, all, GST_CLV_UPDATE (cloud), GST_CLV_VALUE (points),
          GST_CLV_VALUE (search), READ (BUCKETS), READ (RANKS), READ (SORTED));
}
