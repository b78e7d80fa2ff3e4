/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sliding sums in the CPU shape. The first job filters columns, a register wide, into a plane of
 * floats that holds one column after the other. The second job transposes a few rows, so that a
 * register has one lane of each row. It then filters along the rows, and transposes them back. */

#include "convolve-cpu-floats.cl"
#include "convolve-sliding.cl"

#define MAX_SOURCES (MAX_SIDE + 2 * SOURCE_MARGIN)

/* Eight lanes are transposed in two halves, since shuffles across halves are slow. */
#if REGISTER_WIDTH == 8
#define SHUFFLED 4
#define EVENS(a, b) ((float16) (a, b)).s028a46ce
#define ODDS(a, b) ((float16) (a, b)).s139b57df
#else
#define SHUFFLED REGISTER_WIDTH
#define EVENS(a, b) (Register) ((a).even, (b).even)
#define ODDS(a, b) (Register) ((a).odd, (b).odd)
#endif

INLINE void
transpose (global const Register *square, Register turned[REGISTER_WIDTH])
{
  UNROLL
  for (int i = 0; i < REGISTER_WIDTH; i++) {
#if REGISTER_WIDTH == 8
    global const float4 *halves = (global const float4 *) (square + i % 4) + i / 4;

    turned[i] = (Register) (halves[0], halves[8]);
#if NATIVE_VECTORS && defined(__AVX__)
    /* The compiler would merge this with the shuffles below, into three times as many. */
    __asm__("" : "+x"(turned[i]));
#endif
#else
    turned[i] = square[i];
#endif
  }
  UNROLL
  for (int stage = 1; stage < SHUFFLED; stage *= 2) {
    Register next[REGISTER_WIDTH];

    UNROLL
    for (int i = 0; i < REGISTER_WIDTH; i += 2) {
      const int place = i / SHUFFLED * SHUFFLED + i % SHUFFLED / 2;

      next[place] = EVENS (turned[i], turned[i + 1]);
      next[place + SHUFFLED / 2] = ODDS (turned[i], turned[i + 1]);
    }
    UNROLL
    for (int i = 0; i < REGISTER_WIDTH; i++)
      turned[i] = next[i];
  }
}

/* Returns the entry for position 0. */
OUT_OF_LINE const int *
list_sources (int size, int radius, int border, int *list)
{
  NO_UNROLL
  for (int at = -radius - 1; at <= size + radius; at++)
    list[SOURCE_MARGIN + at] = apply_border (at, size, border);
  return list + SOURCE_MARGIN;
}

/* Filters the tiles of columns from number @first up to @end. */
OUT_OF_LINE void
slide_down (Pass pass, global const uchar *in, global const float *table, int first, int end,
    global Register *plane, global Register *tile)
{
  int list[MAX_SOURCES];
  const int *sources = list_sources (pass.in.height, pass.radius_y, pass.border, list);
  const Index count = pass.in.height + 1;

  for (int lane = first * TILE_VECTORS * WIDTH; lane < end * TILE_VECTORS * WIDTH;
       lane += TILE_VECTORS * WIDTH) {
    load_tile (pass, in, sources - 1, count, lane, 0, tile);
    for (int c = 0; c < TILE_COLUMNS && lane + c * REGISTER_WIDTH < row_lanes (&pass); c++) {
      const int next = lane + TILE_VECTORS * WIDTH + c * REGISTER_WIDTH;
      const Upcoming upcoming = { in + pass.in.offset + first_sample (next) * SAMPLE_STEP,
        pass.in.stride, 8L * pass.in.stride };

      slide_line (tile + c * count + 1,
          plane + (Index) (lane / REGISTER_WIDTH + c) * SLIDING_ROWS (pass.in.height), 1, sources,
          table, AXIS_Y, pass.in.height, upcoming);
    }
  }
}

/* Transposes the @results of the rows from @y back, and stores the part in the core. */
INLINE void
store_rows (
    const Pass *pass, global const uchar *in, global uchar *out, int y, global Register *results)
{
  const int first = LARGER (pass->core.top - y, 0);
  const int count = smaller (pass->core.bottom - y, REGISTER_WIDTH);
  const int end = pass->core.right * PIXEL_LANES;

  for (int lane = pass->core.left * PIXEL_LANES; lane < end; lane += RUN * WIDTH) {
    global uchar *run_out = out + (size_t) first_sample (lane) * SAMPLE_STEP;
    union {
      Register registers[REGISTER_WIDTH][REGISTERS];
      Lanes vectors[REGISTER_WIDTH][RUN];
    } rows;

    NO_UNROLL
    for (int square = 0; square < REGISTERS; square++) {
      Register turned[REGISTER_WIDTH];

      transpose (results + lane + square * REGISTER_WIDTH, turned);
      UNROLL
      for (int row = 0; row < REGISTER_WIDTH; row++)
        rows.registers[row][square] = turned[row];
    }
    NO_UNROLL
    for (int row = first; row < count; row++) {
      if (!pass->only_filters || lane + RUN * WIDTH > end) {
        store_run (pass, in, out, y + row, lane, end, rows.vectors[row]);
        continue;
      }
      for (int i = 0; i < RUN * SAMPLES * SAMPLE_STEP; i += CACHE_LINE)
        FETCH_FOR_WRITING (run_out + row_offset (pass->out, y + row) + READ_AHEAD + i);
      UNROLL
      for (int i = 0; i < RUN; i++)
        store_result (pass, 0, run_out, y + row, i * WIDTH, rows.vectors[row][i], true, true);
    }
  }
}

/* Makes the groups of REGISTER_WIDTH rows from number @first up to @end. */
OUT_OF_LINE void
slide_along (Pass pass, global const uchar *in, global uchar *out, global const float *table,
    int first, int end, global const Register *plane, global Register *line,
    global const uint *marks)
{
  int list[MAX_SOURCES];
  const int *sources = list_sources (pass.in.width, pass.radius_x, pass.border, list);
  const Index pitch = SLIDING_ROWS (pass.in.height);

  for (int c = 0; c < PIXEL_LANES; c++)
    *line++ = fill_sum (&pass, c);
  global Register *results = line + SLIDING_LANES (row_lanes (&pass));

  for (int y = first * REGISTER_WIDTH; y < end * REGISTER_WIDTH; y += REGISTER_WIDTH) {
    if (y + REGISTER_WIDTH <= pass.core.top || is_interpolated (&pass, marks, y))
      continue;

    global const Register *square = plane + y;
    NO_UNROLL
    for (int lane = 0; lane < row_lanes (&pass); lane += REGISTER_WIDTH, square += pitch) {
      Register turned[REGISTER_WIDTH];

      transpose (square, turned);
      UNROLL
      for (int i = 0; i < REGISTER_WIDTH; i++)
        line[lane + i] = turned[i];
    }
    for (int c = 0; c < PIXEL_LANES; c++) {
      global const Register *next =
          plane + c * pass.in.width / REGISTER_WIDTH * pitch + y + REGISTER_WIDTH;
      const Upcoming upcoming = { (global const uchar *) next, sizeof (Register),
        8 * sizeof (float) * pitch };

      slide_line (
          line + c, results + c, PIXEL_LANES, sources, table, AXIS_X, pass.in.width, upcoming);
    }
    store_rows (&pass, in, out, y, results);
  }
}
