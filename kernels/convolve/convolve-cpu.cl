/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape: each core claims rows, cuts them into strips, and chooses each strip's method. One
 * program takes every radius. */

#include "convolve-cpu-floats.cl"
#include "convolve-cpu-sliding.cl"
#include "convolve-decimation.cl"

#define HAS_FIXED_POINT (SAMPLE == SAMPLE_U8 && WORD_HALF < 0 && !PAIRED)
#if HAS_FIXED_POINT
#include "convolve-fixed.cl"
#if BY_ALPHA
#include "convolve-fixed-alpha.cl"
#endif
#endif

#ifdef MAX_DECIMATION
#include "convolve-cpu-decimation.cl"
#endif

#define STRIP_LANES 4096
/* Without weighting, short filters have few lines, and stream best through long ones. */
#define WIDE_STRIP_LANES 16384
/* Neighbouring strips both sum the columns of a halo, so a strip is at least so many halos wide. */
#define STRIP_HALOS 16

/* @scratch has a tile, two spare lines and TASK_ROWS more. Lines start where the strip does. */
INLINE global float *
find_lines (const Pass *pass, global float *scratch)
{
  return scratch + TILE_LANES + 2 * pass->pitch + pass->halo;
}

INLINE void
filter_in_floats (const Pass *pass, global const uchar *in, global uchar *out, constant float *taps,
    Strip strip, global const float *blocks, global float *scratch)
{
  global float *lines = find_lines (pass, scratch) - strip.first;
  const int end = strip.y + strip.rows, summed_at_once = is_short (pass) ? ROWS : TASK_ROWS;
  const int batch = pass->is_box_y ? BOX_ROWS : summed_at_once;

  for (; strip.y < end; strip.y += batch) {
    strip.rows = smaller (batch, end - strip.y);
    if (pass->is_box_y)
      make_box_lines (*pass, in, taps + pass->taps_y, strip.y, blocks + pass->halo, lines);
    else
      make_lines (*pass, in, taps + pass->taps_y, strip, (global Register *) scratch, lines);
    for (int i = 0; i < strip.rows; i++)
      finish_line (*pass, in, out, taps + pass->taps_x, strip, strip.y + i, lines + i * pass->pitch,
          scratch + TILE_LANES);
  }
}

/* Returns how many of the strip's first rows were filtered. */
INLINE int
try_fixed_point (const Pass *pass, global const uchar *in, global uchar *out, constant float *taps,
    Strip strip, global float *scratch)
{
#if HAS_FIXED_POINT
  constant FixedTable *table = (constant FixedTable *) (taps + pass->fixed_taps);
  global ushort *lines = (global ushort *) find_lines (pass, scratch) - strip.first;

  if (!suits_fixed_point (pass, strip))
    return 0;
#if BY_ALPHA
  if (!has_one_alpha (*pass, in, strip))
    return table->least_alpha ? filter_weighted_fixed_point (*pass, in, out, table, strip, lines)
                              : 0;
#endif
  filter_fixed_point (*pass, in, out, table, strip, lines);
  return strip.rows;
#else
  return 0;
#endif
}

INLINE void
filter_strip (const Pass *pass, global const uchar *in, global uchar *out, constant float *taps,
    Strip strip, global const float *blocks, global float *scratch)
{
  for (int end = strip.y + strip.rows; strip.y < end; strip.y += strip.rows) {
    strip.rows = end - strip.y;

    const int done = try_fixed_point (pass, in, out, taps, strip, scratch);
    /* If fixed point filtered some rows, a single faint pixel may have stopped it. Floats then take
     * only ROWS rows before fixed point is tried again. */
    strip.y += done;
    strip.rows = smaller (end - strip.y, done ? ROWS : TASK_ROWS);
    filter_in_floats (pass, in, out, taps, strip, blocks, scratch);
  }
}

/* Filters at most TASK_ROWS rows. A box's sums, and a border that wraps, need whole lines. */
INLINE void
filter_rows (const Pass *pass, global const uchar *in, global uchar *out, constant float *taps,
    int first, int end, global const float *blocks, global float *scratch)
{
  const int lanes = row_lanes (pass);
  const bool is_whole = pass->is_box_y || pass->is_box_x || pass->border == BORDER_WRAP;
  const int least =
      !BY_ALPHA && (pass->fixed_taps || is_short (pass)) ? WIDE_STRIP_LANES : STRIP_LANES;
  const int width = is_whole ? lanes : least * (1 + pass->halo * STRIP_HALOS / least);

  for (Strip strip = { first, end - first }; strip.first < lanes; strip.first = strip.end) {
    strip.end = strip.first + width * 3 / 2 > lanes ? lanes : strip.first + width;
    filter_strip (pass, in, out, taps, strip, blocks, scratch);
  }
}

/* The kernel's buffers, as one core sees them. */
typedef struct {
  global const uchar *in;
  global uchar *out;
  constant float *taps;
  global const float *sliding;
  global float *scratch; /* The core's own. */
  global float *sums;
  global uint *marks;
  int number; /* Among the cores that share @sums. */
} Worker;

INLINE bool
has_marked_rows (const Pass *pass, global const uint *marks)
{
  for (int y = 0; y < pass->in.height; y += MARKED_ROWS) {
    if (!is_interpolated (pass, marks, y))
      return true;
  }
  return false;
}

/* How many rows, lines, batches or tiles a job has. */
INLINE int
count_units (const Pass *pass, Job job, Band band, global const uint *marks)
{
  const int tiles = (row_lanes (pass) + TILE_VECTORS * WIDTH - 1) / (TILE_VECTORS * WIDTH);

  if (job == JOB_DECIMATE || job == JOB_INTERPOLATE)
    return job == JOB_DECIMATE ? band.lines : band.batches;
  if (!has_marked_rows (pass, marks))
    return 0;
  return job == JOB_SLIDE_COLUMNS ? tiles
      : job == JOB_SLIDE_ROWS     ? (pass->core.bottom + REGISTER_WIDTH - 1) / REGISTER_WIDTH
      : job == JOB_SUM_BLOCKS     ? BOX_BLOCKS (pass->in.height, pass->radius_y)
                                  : pass->in.height;
}

/* Does the units of @job from number @first up to @end. */
OUT_OF_LINE void
do_job (Pass pass, const Worker *worker, Job job, Band band, int first, int end)
{
  global const uchar *in = worker->in;
  global float *scratch = worker->scratch, *sums = worker->sums;
  global Register *plane = (global Register *) sums;
  global Register *own = (global Register *) (sums +
      (size_t) SLIDING_LANES (row_lanes (&pass)) * SLIDING_ROWS (pass.in.height) +
      (size_t) worker->number * SLIDING_CORE_SPACE (row_lanes (&pass), pass.in.height));

  for (int y = first; job == JOB_FILTER && y < end; y += TASK_ROWS) {
    if (!is_interpolated (&pass, worker->marks, y))
      filter_rows (
          &pass, in, worker->out, worker->taps, y, smaller (y + TASK_ROWS, end), sums, scratch);
  }
  for (int block = first; job == JOB_SUM_BLOCKS && block < end; block++)
    make_block (pass, in, block, sums);
  if (job == JOB_SLIDE_COLUMNS && first < end)
    slide_down (pass, in, worker->sliding, first, end, plane, own);
  if (job == JOB_SLIDE_ROWS && first < end)
    slide_along (pass, in, worker->out, worker->sliding, first, end, plane, own, worker->marks);
#ifdef MAX_DECIMATION
  if (job == JOB_DECIMATE)
    decimate (pass, in, worker->taps, band, first, end, scratch, sums);
  for (int batch = first; job == JOB_INTERPOLATE && batch < end; batch++)
    interpolate (pass, in, worker->out, worker->taps, band, batch, sums, scratch, worker->marks);
#endif
}

/* The fewest units that a work-item claims. Decimating starts two lines early, so it claims
 * several. Strips that choose their method lie on a fixed grid, or the result would depend on which
 * core claimed which rows. */
INLINE int
choose_portion (const Pass *pass, Job job)
{
  if (job == JOB_FILTER)
    return BY_ALPHA || pass->border == BORDER_ZERO ? TASK_ROWS : BOX_ROWS;
  return job == JOB_DECIMATE ? 6 : job == JOB_SLIDE_ROWS ? 2 : 1;
}

/* Work-items claim units of a job by raising @claimed, so that a core that is busy with other
 * things takes fewer. Claims start long, as neighbours share their input, and end short, so that
 * all finish together. @claimed[1] counts the finished work-items; the last one clears both
 * counters.
 *
 * @jobs has a bit for one Job. With @parts it may have several bits. A work-item then claims whole
 * parts, and does them alone, in its own @sums_share floats of @sums. */
kernel void
convolve_rows (global const uchar *in, global uchar *out, constant float *taps,
    global const float *sliding, Pass pass, global float *scratch, global float *sums,
    volatile global int *claimed, global uint *marks, int jobs, Band band, Parts parts,
    uint sums_share)
{
  const size_t core = get_group_id (0), apart = parts.count ? core : 0;
  const Worker worker = { in, out, taps, sliding,
    scratch + core * (TILE_LANES + (TASK_ROWS + 2) * pass.pitch), sums + apart * sums_share,
    marks + apart * (MAX_SIDE / MARKED_ROWS), core - apart };
  const Job last_job = 31 - clz (jobs);
  const int workers = get_num_groups (0);
  const int portion = parts.count ? 1 : choose_portion (&pass, last_job);
  const int total = parts.count ? parts.count : count_units (&pass, last_job, band, marks);

  for (;;) {
    const int share = parts.count ? 1 : (total - atomic_add (claimed, 0)) / (2 * workers);
    const int count = share < portion ? portion : share / portion * portion;
    const int first = atomic_add (claimed, count);

    if (first >= total)
      break;
    if (!parts.count) {
      do_job (pass, &worker, last_job, band, first, smaller (first + count, total));
      continue;
    }

    Pass own = pass;
    crop_pass (&own, parts.at[first]);
    if (own.decimation) {
      own.mark += first;
      band = make_band (&own, own.core.top, INT_MAX);
    }
    NO_UNROLL
    for (int job = 0; job < N_JOBS; job++) {
      if (jobs >> job & 1)
        do_job (own, &worker, job, band, 0, count_units (&own, job, band, worker.marks));
    }
  }
  if (atomic_inc (claimed + 1) == workers - 1) {
    atomic_xchg (claimed, 0);
    atomic_xchg (claimed + 1, 0);
  }
}
