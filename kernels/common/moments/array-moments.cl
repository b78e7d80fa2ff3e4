/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The moments of arrays whose terms are too many or too wide for one work-item's registers.
 *
 * A group stages each run in local memory, as rows of (1, x) padded with zeros, and its work-items
 * share out the terms instead of the samples. A strip is eight neighbouring terms of one row.
 * One build serves every count of channels that needs STRIPS_PER_ROW strips. */

#include "runs.cl"

#define STRIPS_PER_ITEM ((8 * STRIPS_PER_ROW * STRIPS_PER_ROW + ITEMS - 1) / ITEMS)
#define FOR_EACH_STRIP(own, strip, count) \
  for (int own = 0, strip = get_local_id (0); own < STRIPS_PER_ITEM; own++, strip += ITEMS) \
    if (strip < (count))

#if EXACT_BITS
#define VALUE uint
#define TOTAL ulong
/* The sums of the products' low halves, then of their high halves: neither can wrap. */
#define PARTIAL(columns) (2 * GST_CLV_COUNT_TERMS ((columns) -1))
#else
#define VALUE float
#define TOTAL float
#define PARTIAL(columns) (GST_CLV_COUNT_TERMS ((columns) -1) + (columns))
#endif

typedef union {
  VECTOR (VALUE, 8) strips[STRIPS_PER_ROW];
  VALUE columns[STRIPS_PER_ROW * 8];
} Row;

typedef union {
  VECTOR (TOTAL, 8) all;
  TOTAL terms[8];
} Strip;

/* @second holds the high halves of integers, and the excess of compensated floats. */
typedef struct {
  Strip first[STRIPS_PER_ITEM];
  Strip second[STRIPS_PER_ITEM];
} Sums;

typedef struct {
  global const uchar *frame;
  Component at;
  global const uchar *mask;
  Components mask_at;
  int columns;
} Source;

INLINE void
stage_sample (local Row *row, const Source *source, int x, int y, local const Row *centre)
{
  global const VALUE *sample =
      (global const VALUE *) (source->frame + sample_offset (source->at, x, y));
  int left_out = LANES_SUM (load_mask (source->mask, &source->mask_at, x, y, 1)) == 0;

  row->columns[0] = 1;
  for (int i = 0; i < source->columns - 1; i++) {
    row->columns[i + 1] = sample[i] - centre->columns[i + 1];
#if !EXACT_BITS
    left_out |= (as_int (sample[i]) & 0x7fffffff) >= as_int (INFINITY);
#endif
  }
  if (left_out) {
    for (int s = 0; s < STRIPS_PER_ROW; s++)
      row->strips[s] = 0;
  }
}

INLINE void
add_strip (Sums *sums, int own, int strip, local const Row *rows, int length)
{
  const int i = strip / STRIPS_PER_ROW, s = strip % STRIPS_PER_ROW;

  if (s < i / 8)
    return;
#if EXACT_BITS
  for (int n = 0; n < length; n++) {
    const ulong8 product = (ulong) rows[n].columns[i] * CONVERT (ulong, 8, rows[n].strips[s]);
    sums->first[own].all += product & 0xffffffffUL;
    sums->second[own].all += product >> 32;
  }
#else
  /* Rows past the run's end are zeros. Four sums keep the adders busy, and the error low. */
  float8 parts[4] = { 0 };
  for (int n = 0; n < length; n += 4) {
    UNROLL
    for (int p = 0; p < 4; p++)
      parts[p] += rows[n + p].columns[i] * rows[n + p].strips[s];
  }
  ADD_COMPENSATED (float8, sums->first[own].all, sums->second[own].all,
      (parts[0] + parts[1]) + (parts[2] + parts[3]));
#endif
}

/* The first @count strips over this group's runs. */
INLINE void
sum_runs (Sums *sums, int count, const Source *source, GstClvRuns runs, local Row *rows,
    local const Row *centre)
{
  FOR_EACH_STRIP (own, strip, count)
  sums->first[own].all = sums->second[own].all = 0;

  FOR_EACH_OWN_RUN (number, runs)
  {
    const Run run = locate_run (runs, number);

    for (int n = get_local_id (0); n < RUN; n += ITEMS) {
      if (n < run.length) {
        stage_sample (&rows[n], source, run.x + n, run.y, centre);
      } else {
        for (int s = 0; s < STRIPS_PER_ROW; s++)
          rows[n].strips[s] = 0;
      }
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    FOR_EACH_STRIP (own, strip, count)
    add_strip (sums, own, strip, rows, run.length);
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}

#if !EXACT_BITS
INLINE void
find_centre (Sums *sums, const Source *source, GstClvRuns runs, local Row *rows, local Row *centre)
{
  sum_runs (sums, STRIPS_PER_ROW, source, runs, rows, centre);
  FOR_EACH_STRIP (own, strip, STRIPS_PER_ROW)
  centre->strips[strip] = sums->first[own].all;
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id (0) + 1; i < source->columns; i += ITEMS)
    centre->columns[i] = centre->columns[0] > 0 ? centre->columns[i] / centre->columns[0] : 0;
  barrier (CLK_LOCAL_MEM_FENCE);
}
#endif

INLINE void
store_strip (global TOTAL *partial, const Sums *sums, int own, int strip, int columns)
{
  const int i = strip / STRIPS_PER_ROW;

  for (int lane = 0, j = strip % STRIPS_PER_ROW * 8; lane < 8; lane++, j++) {
    const int term = i * columns - i * (i + 1) / 2 + j;

    if (j >= i && j < columns) {
      partial[term] = sums->first[own].terms[lane];
#if EXACT_BITS
      partial[GST_CLV_COUNT_TERMS (columns - 1) + term] = sums->second[own].terms[lane];
#endif
    }
  }
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
moments (global const uchar *frame, Components at, global const uchar *mask, Components mask_at,
    GstClvRuns runs, global TOTAL *partials)
{
  local Row rows[RUN], centre;
  const int columns = at.at[0].step / sizeof (VALUE) + 1, strips = columns * STRIPS_PER_ROW;
  global TOTAL *partial = partials + get_group_id (0) * PARTIAL (columns);
  const Source source = { frame, at.at[0], mask, mask_at, columns };
  Sums sums;

  for (int s = get_local_id (0); s < STRIPS_PER_ROW; s += ITEMS)
    centre.strips[s] = 0;
  for (int n = get_local_id (0); n < RUN; n += ITEMS)
    rows[n].strips[STRIPS_PER_ROW - 1] = 0;
  barrier (CLK_LOCAL_MEM_FENCE);

#if !EXACT_BITS
  find_centre (&sums, &source, runs, rows, &centre);
  /* Column 0 holds the count, which goes just before the centre. */
  for (int i = get_local_id (0); i < columns; i += ITEMS)
    partial[GST_CLV_COUNT_TERMS (columns - 1) + i] = centre.columns[i];
#endif
  sum_runs (&sums, strips, &source, runs, rows, &centre);
  FOR_EACH_STRIP (own, strip, strips)
  store_strip (partial, &sums, own, strip, columns);
}
