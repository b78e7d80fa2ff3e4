/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the steps of the tiled kernel share: a tile, its scratch space, and its links. */

#include "job.h"
#include "links.cl"
#include <colors.cl>

#if SHAPE_CPU || !HAS_LOCAL_SCRATCH
#define SCRATCH global
#else
#define SCRATCH local
#endif

/* The work-items of a group share out the cells of each step. */
#if SHAPE_CPU
#define FOR_EACH_CELL(i, j, columns, rows) \
  NO_UNROLL \
  for (int j = 0, n_rows = (rows), n_columns = (columns); j < n_rows; j++) \
    NO_UNROLL \
  for (int i = 0; i < n_columns; i++)
#define LOAD_RUN(address) LOAD (float, 16, address)
#define STORE_RUN(address, value) STORE (float, 16, address, value)
#define LOAD_HALF(address) LOAD (float, 8, address)
typedef float8 Half;
#else
#define FOR_EACH_CELL(i, j, columns, rows) \
  NO_UNROLL \
  for (int cell = get_local_id (0), n_columns = (columns), n_cells = n_columns * (rows), i, j; \
       j = (cell + 0.5f) * native_recip ((float) n_columns), i = cell - j * n_columns, \
           cell < n_cells; \
       cell += ITEMS)
#define LOAD_RUN(address) (*(SCRATCH const float4 *) (address))
#define STORE_RUN(address, value) (*(SCRATCH float4 *) (address) = (value))
#define LOAD_HALF(address) ((float2) ((address)[0], (address)[1]))
typedef float2 Half;
#endif

#define COUNT_RUNS(samples) (((samples) + CLV_RUN - 1) / CLV_RUN)

typedef struct {
  global const uchar *in;
  global uchar *out;
  PictureLayout from;
  PictureLayout to;
  const GstClvScaleJob *job;
  global const int *table;
  SCRATCH float *scratch;
  int number;       /* Among the tiles across. */
  int2 origin;      /* Its first output pixel, by the output's axes. */
  bool is_interior; /* Whether the runs that are being finished lie in the job's interior. */
} Tile;

/* The compiler optimizes each function by itself first, which is quicker with the formats known. */
#define INPUT(tile) PICTURE (IN, (tile).in, (tile).from)
#define OUTPUT(tile) PICTURE (OUT, (tile).out, (tile).to)

/* All but @at are constants from the build options. */
typedef struct {
  GstClvScaleLink at;
  int from, to;
  /* The components that are resampled. Where alpha weights colours, its channel has the weight. */
  int channels;
  int way;
  bool is_mirrored;
  /* Across and down: how many outputs are a group, or 0 if each is a copy of one input; how many
   * taps are taken at once; and whether those are all. */
  int together[2];
  int batch[2];
  bool is_one_batch[2];
  /* On a regular axis, @phases outputs lie beside @stride inputs. The first output's taps start
   * @skip inputs into its line, and each phase has a mask of those that count. */
  int stride, phases, skip, taps[2];
} Link;

#define ON_BOTH_AXES(name) \
  { \
    name##_ACROSS, name##_DOWN \
  }
#define LINK(job, n) \
  ((Link){ (job)->links[n], n / 2, n % 2, LINK##n##_CHANNELS, LINK##n##_WAY, LINK##n##_MIRRORED, \
      ON_BOTH_AXES (LINK##n##_TOGETHER), ON_BOTH_AXES (LINK##n##_BATCH), \
      ON_BOTH_AXES (LINK##n##_ONE_BATCH), LINK##n##_STRIDE, LINK##n##_PHASES, LINK##n##_SKIP, \
      { LINK##n##_TAPS & 0xffff, LINK##n##_TAPS >> 16 } })

#define TAKES(link, name) (WAYS >> GST_CLV_WAY_##name & 1 && (link).way == GST_CLV_WAY_##name)

/* The channels of a link lie in scratch space without gaps. */
INLINE int
count_channels_before (Link link, int c)
{
  const int before = link.channels & ((1 << c) - 1);

  return (before & 1) + (before >> 1 & 1) + (before >> 2 & 1) + (before >> 3);
}

INLINE int2
to_grid (Tile tile, int grid, int2 pixels)
{
  return grid ? pixels >> (int2) (OUT_X_SHIFT, OUT_Y_SHIFT) : pixels;
}

/* Turns the output's x and y into across and down, or back. */
INLINE int2
turn (int2 pair)
{
  return TURNS ? pair.yx : pair;
}

/* How many samples of an output @grid the tile has, by the output's axes. */
INLINE int2
measure_tile (Tile tile, int grid)
{
  const Component whole = tile.to.at[grid];
  const int2 size = to_grid (tile, grid, turn ((int2) (tile.job->tile[0], tile.job->tile[1])));
  const int2 rest = (int2) (whole.width, whole.height) - to_grid (tile, grid, tile.origin);

  return SMALLER (size, rest);
}
