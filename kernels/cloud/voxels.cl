/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A sparse voxel grid. Its cells lie in an array, in the order of their first points, and a hash
 * table of slots leads from a cell's coordinates, its key, to its index. All sums are integers.
 * So neither the order of the cells nor their means depend on the order of the work-items.
 *
 * A cloud is added in five steps:
 *
 * 1. gather_entries() turns points into entries, which are keys with sums, as cells are.
 * 2. find_slots() gives each entry its key's slot. The first entry with a new key wins the slot.
 * 3. count_new_cells() counts those winners. The host then makes room, or refuses the cloud.
 * 4. open_cells() turns each winner into a cell.
 * 5. add_entries() adds every other entry to its cell.
 *
 * Options: POINT_WORDS, COLOR_WORD and NORMAL_WORD as in GstClvPoints, N_SUMS, and ITEMS. */

#include "../common/hash-table.cl"
#include "points.cl"

/* The actions for an entry. */
#define OPENS_CELL 0
#define JOINS_CELL 1
#define IS_DROPPED 2

/* A cell with so many points takes no more, so that no sum overflows. */
#define FULL_COUNT (1 << 30)
#define NORMAL_UNIT 0x1p24f
#define LONGEST_NORMAL 64.0f

/* A key is a cell's coordinates. Its w is 1, or 0 for an entry that stands for a hole. No cell has
 * either of these two coordinates. */
#define NOT_FINITE INT_MIN
#define TOO_FAR (INT_MIN + 1)

/* The offsets within the cell and their count; then B, G and R, and the normals, where the format
 * has them. Offsets count from the cell's corner that is nearest the origin, in 2^-32 of its side,
 * so small coordinates keep their digits on both sides of 0. */
typedef struct {
  long4 at[N_SUMS];
} Sums;

#define COLOR_SUM 1
#define NORMAL_SUM (N_SUMS - 1)

INLINE GstClvPoints
with_constant_format (GstClvPoints points)
{
  const GstClvPoints known = { points.offset, points.count, POINT_WORDS, COLOR_WORD, NORMAL_WORD };
  return known;
}

/* Coordinates are measured this many at a time. */
#if SHAPE_CPU
#define WIDTH 8
#else
#define WIDTH 4
#endif
typedef VECTOR (int, WIDTH) intw;
typedef VECTOR (long, WIDTH) longw;

/* Gives the cell and the offset in it for the @bits of each coordinate. It divides in integers: a
 * float quotient would put points near a boundary into the wrong cell. The product errs upwards,
 * so a point that is exactly on a boundary is in the cell above. */
INLINE void
measure (intw bits, GstClvSpacing spacing, intw *cells, longw *offsets)
{
  const intw exponent = bits >> 23 & 0xff;
  const intw mantissa = exponent == 0 ? 0 : (bits & 0x7fffff) | 0x800000;
  const longw factor = CONVERT (long, WIDTH, bits < 0 ? -mantissa : mantissa);
  const longw product = factor * (factor < 0 ? (longw) spacing.scale : (longw) (spacing.scale + 1));
  const longw quotient = product >> CONVERT (long, WIDTH, SMALLER (spacing.shift - exponent, 63));
  const intw cell = exponent > spacing.shift ? TOO_FAR : CONVERT (int, WIDTH, quotient >> 32);

  *cells = exponent == 0xff ? NOT_FINITE : cell;
  *offsets = (quotient & 0xffffffffl) | (quotient >> 63) << 32;
}

/* Whether @key is that of a cell. Reports a point that is too far out to have one. */
INLINE bool
check_key (Key key, global uint *errors)
{
  const int lowest = SMALLER (SMALLER (key.x, key.y), key.z);

  if (lowest == TOO_FAR)
    atomic_or (errors, GST_CLV_HAS_FAR_POINT);
  return lowest > TOO_FAR;
}

INLINE Sums
sums_of_point (global const uint *point, long4 offsets)
{
  Sums sums;

  sums.at[0] = (long4) (offsets.xyz, 1);
#if COLOR_WORD
  sums.at[COLOR_SUM] = (long4) point[COLOR_WORD] >> (long4) (0, 8, 16, 32) & 0xff;
#endif
#if NORMAL_WORD
  const float4 normal = (float4) (load_normal (point, NORMAL_WORD), 0);
  sums.at[NORMAL_SUM] = CONVERT (
      long, 4, CONVERT (int, 4, CLAMPED (normal, -LONGEST_NORMAL, LONGEST_NORMAL) * NORMAL_UNIT));
#endif
  return sums;
}

#if SHAPE_CPU

#define BATCH 128
#define N_RECENT 16384

/* The measures of each word of a batch of points, coordinate or not, so that no load is strided. */
typedef struct {
  intw cells[BATCH * POINT_WORDS / WIDTH + 1];
  longw offsets[BATCH * POINT_WORDS / WIDTH + 1];
} Measures;

#if NATIVE_VECTORS
#define FOUR_AT(type, array, index) \
  (((const UNALIGNED (type, 4) *) ((const type *) (array) + (index)))->lanes)
#else
#define FOUR_AT(type, array, index) vload4 (0, (const type *) (array) + (index))
#endif

INLINE void
measure_batch (global const uint *words, int n_words, GstClvSpacing spacing, Measures *measures)
{
  const int n_whole = n_words / WIDTH;
  IntLanes rest = { 0 };

  for (int i = 0; i < n_whole; i++)
    measure (
        LOAD (int, WIDTH, words + i * WIDTH), spacing, &measures->cells[i], &measures->offsets[i]);
  for (int i = 0; i < n_words % WIDTH; i++)
    rest.at[i] = words[n_whole * WIDTH + i];
  measure (rest.all, spacing, &measures->cells[n_whole], &measures->offsets[n_whole]);
}

/* Runs of consecutive points in one cell, counted from 1. Each run has the sums from the batch's
 * start to the run's end, because such running totals need no branch. */
typedef struct {
  Key keys[BATCH + 1];
  Sums totals[BATCH + 1];
} Runs;

INLINE int
find_runs (global const uint *words, int n_points, const Measures *measures, Runs *runs)
{
  Sums total = { { 0 } };
  Key last = 0;
  int run = 0;

  runs->totals[0] = total;
  for (int i = 0; i < n_points * POINT_WORDS; i += POINT_WORDS) {
    const Key key = (Key) (FOUR_AT (int, measures->cells, i).xyz, 1);
    const Sums own = sums_of_point (words + i, FOUR_AT (long, measures->offsets, i));

    UNROLL
    for (int k = 0; k < N_SUMS; k++)
      total.at[k] += own.at[k];
    run += !is_same_key (key, last);
    runs->keys[run] = last = key;
    runs->totals[run] = total;
  }
  return run;
}

/* Atomics are slow on a CPU, so points that share a cell with a recent one share its entry too.
 * Each segment's entries start where its points do. */
kernel void
gather_entries (global const uchar *restrict cloud, GstClvPoints given, global Key *restrict keys,
    global Sums *restrict sums, global uchar *restrict actions, global uint *restrict ends,
    global uint *restrict errors, GstClvSpacing spacing, uint length)
{
  const GstClvPoints points = with_constant_format (given);
  const uint start = SEGMENT_START (length), end = SEGMENT_END (points.count, length);
  uint recent[N_RECENT];
  uint next = start;
  Measures measures;
  Runs runs;

  keys[start] = 0;
  for (int i = 0; i < N_RECENT; i++)
    recent[i] = start;

  for (uint first = start; first < end; first += BATCH) {
    global const uint *words = point_at (cloud, points, first);
    const int n_points = SMALLER (end - first, BATCH);

    for (int word = 0; word < BATCH * POINT_WORDS; word += 16)
      FETCH_FOR_LATER (words + BATCH * POINT_WORDS + word);
    measure_batch (words, n_points * POINT_WORDS, spacing, &measures);
    const int n_runs = find_runs (words, n_points, &measures, &runs);

    for (int run = 1; run <= n_runs; run++) {
      const Key key = runs.keys[run];
      uint *entry = &recent[((uint) key.x + 6337u * key.y + 2351u * key.z) % N_RECENT];

      if (is_same_key (keys[*entry], key)) {
        UNROLL
        for (int k = 0; k < N_SUMS; k++)
          sums[*entry].at[k] += runs.totals[run].at[k] - runs.totals[run - 1].at[k];
      } else if (check_key (key, errors)) {
        UNROLL
        for (int k = 0; k < N_SUMS; k++)
          sums[next].at[k] = runs.totals[run].at[k] - runs.totals[run - 1].at[k];
        keys[next] = key;
        *entry = next++;
      }
    }
  }
  for (uint i = start; i < next; i++)
    actions[i] = OPENS_CELL;
  ends[get_group_id (0)] = next;
}

#else

/* An entry for each point. */
kernel void
gather_entries (global const uchar *restrict cloud, GstClvPoints given, global Key *restrict keys,
    global Sums *restrict sums, global uchar *restrict actions, global uint *restrict ends,
    global uint *restrict errors, GstClvSpacing spacing, uint length)
{
  const GstClvPoints points = with_constant_format (given);

  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    global const uint *point = point_at (cloud, points, i);
    Key key;
    long4 offsets;

    measure (as_int4 ((uint4) (point[0], point[1], point[2], 0)), spacing, &key, &offsets);
    key.w = check_key (key, errors);
    keys[i] = key;
    sums[i] = sums_of_point (point, offsets);
    actions[i] = key.w ? OPENS_CELL : IS_DROPPED;
  }
  if (get_local_id (0) == 0)
    ends[get_group_id (0)] = SEGMENT_END (points.count, length);
}

#endif

#define FOR_EACH_ENTRY(i, ends, length) FOR_EACH_IN_SEGMENT (i, (ends)[get_group_id (0)], length)
#define FETCH_DISTANCE 16

/* The work-item that finds two entries with one key marks the later entry. Each entry is marked at
 * most once. */
kernel void
find_slots (global const Key *restrict keys, global const uint *restrict ends,
    global const Key *restrict cell_keys, global const Sums *restrict cell_sums,
    global uint *restrict slots, global uint *restrict places, global uchar *restrict actions,
    global uint *restrict errors, uint slot_mask, uint length)
{
  FOR_EACH_ENTRY (i, ends, length)
  {
    const Key key = keys[i];
    const uint own = HOLDS_ENTRY | i;
    uint slot = hash_of (key) & slot_mask, n_probes = 0;

    if (!key.w)
      continue;
    FETCH_FOR_WRITING (
        slots + (hash_of (keys[SMALLER (i + FETCH_DISTANCE, segment_end - 1)]) & slot_mask));

    do {
      const uint held = atomic_cmpxchg (slots + slot, EMPTY, own);

      if (held == EMPTY)
        break;
      if (held < HOLDS_ENTRY && is_same_key (cell_keys[held], key)) {
        actions[i] = cell_sums[held].at[0].w < FULL_COUNT ? JOINS_CELL : IS_DROPPED;
        break;
      }
      if (held >= HOLDS_ENTRY && is_same_key (keys[held - HOLDS_ENTRY], key)) {
        const uint rival = held < own ? held : atomic_min (slots + slot, own);

        actions[LARGER (rival, own) - HOLDS_ENTRY] = JOINS_CELL;
        break;
      }
    } while (probe_on (&slot, &n_probes, slot_mask, errors));
    places[i] = slot;
  }
}

/* @counts gets a number for each segment, and then the error flags, which are cleared. So the
 * host needs one transfer. */
kernel void
count_new_cells (global const uchar *restrict actions, global const uint *restrict ends,
    global uint *restrict errors, global uint *restrict counts, uint length)
{
  local uint scratch[ITEMS];
  uint count = 0;

  FOR_EACH_ENTRY (i, ends, length)
  {
    count += actions[i] == OPENS_CELL;
  }
  scan (count, scratch, &count);
  if (get_local_id (0) == 0)
    counts[get_group_id (0)] = count;
  if (get_global_id (0) == 0) {
    counts[get_num_groups (0)] = *errors;
    *errors = 0;
  }
}

kernel void
open_cells (global const Key *restrict keys, global const Sums *restrict sums,
    global const uchar *restrict actions, global const uint *restrict places,
    global const uint *restrict ends, global const uint *restrict counts,
    global Key *restrict cell_keys, global Sums *restrict cell_sums, global uint *restrict slots,
    uint n_cells, uint length)
{
  local uint scratch[ITEMS];
  const uint end = ends[get_group_id (0)];
  uint next = n_cells + count_earlier_segments (counts, scratch);

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint i = first + get_local_id (0);
    const uint opens = i < end && actions[i] == OPENS_CELL;
    uint count;
    const uint cell = next + scan (opens, scratch, &count);

    FETCH_FOR_WRITING (slots + places[SMALLER (i + FETCH_DISTANCE, end - 1)]);
    if (opens) {
      cell_keys[cell] = keys[i];
      cell_sums[cell] = sums[i];
      slots[places[i]] = cell;
    }
    next += count;
  }
}

/* A 64-bit sum from 32-bit atomics. The work-item that makes the low word wrap adds the carry, so
 * the sum is right once all work-items are done. */
INLINE void
add_atomically (global uint *words, long value)
{
  const uint low = value;
  const uint before = low ? atomic_add (words, low) : 0;
  const uint high = (uint) (value >> 32) + (before + low < before);

  if (high)
    atomic_add (words + 1, high);
}

kernel void
add_entries (global const Sums *restrict sums, global const uchar *restrict actions,
    global const uint *restrict places, global const uint *restrict ends,
    global const uint *restrict slots, global Sums *restrict cell_sums, uint length)
{
  FOR_EACH_ENTRY (i, ends, length)
  {
    const uint cell = actions[i] == JOINS_CELL ? slots[places[i]] : EMPTY;

    /* A slot still holds an entry only if open_cells() has failed. */
    if (cell >= HOLDS_ENTRY)
      continue;

    global uint *words = (global uint *) (cell_sums + cell);
    const Sums own = sums[i];

    atomic_add (words + 6, (uint) own.at[0].w);
    UNROLL
    for (int k = 0; k < N_SUMS; k++) {
      add_atomically (words + 8 * k, own.at[k].x);
      add_atomically (words + 8 * k + 2, own.at[k].y);
      add_atomically (words + 8 * k + 4, own.at[k].z);
    }
  }
}

kernel void
copy_cells (global const Key *restrict old_keys, global const Sums *restrict old_sums,
    global Key *restrict cell_keys, global Sums *restrict cell_sums, uint n_cells, uint length)
{
  FOR_EACH_IN_SEGMENT (i, n_cells, length)
  {
    cell_keys[i] = old_keys[i];
    cell_sums[i] = old_sums[i];
  }
}

/* The small terms are added first, so that the result is rounded once. */
INLINE float3
mean_position (Key key, long4 offsets, GstClvSpacing spacing)
{
  const float4 corner = CONVERT (float, 4, key - (key >> 31));
  const float4 sum = CONVERT (float, 4, offsets);
  const float4 rest = corner * spacing.size_error + sum / sum.w * 0x1p-32f * spacing.size;

  return (corner * spacing.size + rest).xyz;
}

INLINE uint
mean_color (long4 sum, long count)
{
  const ulong3 mean = as_ulong3 (sum.xyz + count / 2) / (ulong) count;

  return OPAQUE_BLACK | mean.z << 16 | mean.y << 8 | mean.x;
}

/* A point for each cell, or a hole if it has fewer than @min_points. */
kernel void
write_means (global const Key *restrict cell_keys, global const Sums *restrict cell_sums,
    global uchar *restrict cloud, GstClvPoints given, GstClvSpacing spacing, uint min_points,
    uint length)
{
  const GstClvPoints points = with_constant_format (given);

  FOR_EACH_IN_SEGMENT (i, points.count, length)
  {
    const Sums sums = cell_sums[i];
    uint color = OPAQUE_BLACK;
    float3 normal = 0;

#if COLOR_WORD
    color = mean_color (sums.at[COLOR_SUM], sums.at[0].w);
#endif
#if NORMAL_WORD
    normal = unit_or_zero (CONVERT (float, 4, sums.at[NORMAL_SUM]).xyz / NORMAL_UNIT);
#endif
    if (sums.at[0].w < min_points)
      store_hole (cloud, points, i);
    else
      store_point (
          cloud, points, i, mean_position (cell_keys[i], sums.at[0], spacing), color, normal);
  }
}
