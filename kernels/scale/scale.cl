/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tiled kernel, which computes in floats and is built for one conversion. A work-group makes a
 * tile at a time: it filters each link down and across, into scratch space, and then mixes and
 * stores the results. */

#include "finish.cl"

#if SHAPE_CPU
#include "resample-cpu.cl"
#else
#include "resample-gpu.cl"
#endif

#if HAS_LOCAL_SCRATCH
#define WAIT_FOR_SCRATCH() barrier (CLK_LOCAL_MEM_FENCE)
#elif !SHAPE_CPU
#define WAIT_FOR_SCRATCH() barrier (CLK_GLOBAL_MEM_FENCE)
#else
#define WAIT_FOR_SCRATCH()
#endif

#define DOWN(n) \
  if (LINK##n##_WAY != GST_CLV_WAY_DIRECT) \
    filter_down (tile, LINK (tile.job, n));
#define ACROSS(n) \
  if (LINK##n##_WAY == GST_CLV_WAY_GENERAL) \
    filter_across (tile, LINK (tile.job, n));

INLINE void
make_tile (Tile tile, int across, int down)
{
  tile.number = across;
  tile.origin = turn ((int2) (across * tile.job->tile[0], down * tile.job->tile[1]));
  FOR_EACH_LINK (DOWN)
  WAIT_FOR_SCRATCH ();
  FOR_EACH_LINK (ACROSS)
  WAIT_FOR_SCRATCH ();
  finish (tile);
}

#if SHAPE_CPU
/* This function is out of line because PoCL compiles a kernel's own body three times. */
OUT_OF_LINE void
claim_tiles (const Tile *given, volatile global uint *claimed, uint n_workers)
{
  /* No store can reach these copies, so they stay in registers. */
  const GstClvScaleJob job = *given->job;
  Tile tile = *given;
  const int tiles_down = job.n_tiles[1];
  int first;

  tile.job = &job;
  while ((first = claim_work (claimed, tiles_down, job.rows_per_claim, n_workers)) < tiles_down) {
    FOR_EACH_CELL (across, down, job.n_tiles[0], SMALLER (job.rows_per_claim, tiles_down - first))
      make_tile (tile, across, first + down);
  }
}
#endif

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
scale (global const uchar *restrict in, PictureLayout from, global uchar *restrict out,
    PictureLayout to, global const int *restrict table, GstClvScaleJob given,
    global float *restrict scratch, volatile global uint *claimed)
{
  const GstClvScaleJob job = given;
  Tile tile = { in, out, from, to, &job, table };

#if HAS_LOCAL_SCRATCH
  local float4 space[LOCAL_FLOATS / 4];

  tile.scratch = (local float *) space;
  make_tile (tile, get_group_id (0), get_group_id (1));
#else
  tile.scratch = scratch + get_group_id (0) * job.scratch_size;
#if SHAPE_CPU
  claim_tiles (&tile, claimed, get_num_groups (0));
#else
  for (int i = get_group_id (0); i < job.n_tiles[0] * job.n_tiles[1]; i += get_num_groups (0)) {
    make_tile (tile, i % job.n_tiles[0], i / job.n_tiles[0]);
    WAIT_FOR_SCRATCH ();
  }
#endif
#endif
}
