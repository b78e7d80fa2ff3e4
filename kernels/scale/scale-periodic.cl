/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GPU's tuned kernel for conversions whose weights repeat every few outputs. A work-item makes a
 * patch of pixels in its registers, with no scratch space and no barrier.
 *
 * The host writes the weights of one patch into the source, as the lists LINKn_ACROSS and
 * LINKn_DOWN of TAP (output, input, weight). Samples outside the frame count as 0, and a gain from
 * the table makes up for them. Every load and store is aligned, and lies wholly in a row. */

#include "links.cl"
#include "mixing.cl"

/* Along one axis, a patch has @outputs samples, and reads @inputs samples. The next
 * patch reads @advance samples further on. */
typedef struct {
  int outputs, advance, inputs;
} Period;

/* Constants from the host. */
typedef struct {
  int number;
  int channels;
  bool is_filtered;
  int lanes; /* The samples of one load. */
  Period across, down;
} Link;

/* The channels of each sample of a patch. A link that only copies has the bits of integers here. */
typedef float4 Patch[PATCH_DOWN][PATCH_ACROSS];

#define FOR_EACH_OUTPUT(column, row) \
  UNROLL \
  for (int row = 0; row < PATCH_DOWN; row++) \
    UNROLL \
  for (int column = 0; column < PATCH_ACROSS; column++)

INLINE float4
add_tap (Link link, float4 sum, float weight, float4 sample)
{
  return link.channels & COPIES ? sample : sum + weight * sample;
}

INLINE int2
find_first_input (Link link, GstClvScaleLink at, int2 patch)
{
  return patch * (int2) (link.across.advance, link.down.advance) + (int2) (at.x, at.y);
}

/* The sample of component @c in the unit number @lane of @bytes, or 0 unless it @is_inside. As in
 * clv_bits_to_floats(), it goes into the mantissa of a power of two. */
INLINE float
unpack_sample (Picture in, int c, uint4 bytes, int lane, bool is_inside)
{
  const int byte = lane * sample_step (in, c) + find_place (in, c);
  const uint word = byte < 4 ? bytes.x : byte < 8 ? bytes.y : byte < 12 ? bytes.z : bytes.w;
  const uint bit = byte % 4 * 8 + IN_SHIFT, low = bit % 16, power = (127 + 23 - low) << 23;
  const uint mask = ((1u << (8 * SAMPLE_SIZE (IN_SAMPLE) - IN_SHIFT)) - 1) << low;

  if (COPIES >> c & 1)
    return as_float (word >> bit & IN_MAX);
  return as_float ((word >> (bit - low) & (is_inside ? mask : 0)) | power) - as_float (power);
}

/* Loads the run from (@x, @y) on. A branch around the load would make the compiler put off all
 * arithmetic until every row is loaded, so another run stands in for one outside the frame. */
INLINE void
read_run (Picture in, Link link, int x, int y, float4 samples[CLV_RUN])
{
  const bool is_inside = (uint) x < in.layout.at[link.number / 2].width;
  float channels[CLV_RUN][4] = { { 0 } };
  uint4 bytes;

  FOR_EACH_CHANNEL (c, link) {
    if (!(link.channels & clv_find_sharers (in, c) & ((1 << c) - 1))) {
      bytes = clv_load_bytes (
          clv_unit_address (in, c, is_inside ? x : 0, y), link.lanes * sample_step (in, c));
    }
    UNROLL
    for (int lane = 0; lane < CLV_RUN; lane++)
      channels[lane][c] = unpack_sample (in, c, bytes, lane, is_inside);
  }
  UNROLL
  for (int lane = 0; lane < CLV_RUN; lane++) {
    const float *own = channels[lane];

    samples[lane] = (float4) (own[0], own[1], own[2], own[3]);
#if WEIGHTS_BY_ALPHA
    samples[lane] = (float4) (samples[lane].xyz, 1.0f) *
        (samples[lane].w + (is_inside ? GST_CLV_LEAST_WEIGHT * IN_MAX : 0.0f));
#endif
  }
}

/* Filters the inputs from (@x, @y) on across, into @line. */
INLINE void
filter_row (Picture in, Link link, int x, int y, float4 line[PATCH_ACROSS])
{
  float4 samples[MAX_INPUTS_ACROSS + CLV_RUN];

  UNROLL
  for (int i = 0; i < MAX_INPUTS_ACROSS; i += MIN_LANES) {
    if (i < link.across.inputs && i % link.lanes == 0)
      read_run (in, link, x + i, y, samples + i);
  }
  UNROLL
  for (int column = 0; column < PATCH_ACROSS; column++)
    line[column] = -0.0f;
#define TAP(output, input, weight) \
  line[output] = add_tap (link, line[output], weight, samples[input]);
#define TAPS(n) \
  if (link.number == n) { \
    LINK##n##_ACROSS \
  }
  FOR_EACH_LINK (TAPS)
#undef TAPS
#undef TAP
}

/* Adds the @line of the inputs' @row to the outputs that it counts for. */
INLINE void
add_line (Link link, int row, bool is_inside, const float4 line[PATCH_ACROSS], Patch sums)
{
  float weights[PATCH_DOWN] = { 0 };

#define TAP(output, input, weight) weights[output] = row == input ? weight : weights[output];
#define TAPS(n) \
  if (link.number == n) { \
    LINK##n##_DOWN \
  }
  FOR_EACH_LINK (TAPS)
#undef TAPS
#undef TAP
  FOR_EACH_OUTPUT (column, output) {
    const float weight = is_inside ? weights[output] : 0.0f;

    if (weights[output] != 0)
      sums[output][column] = add_tap (link, sums[output][column], weight, line[column]);
  }
}

INLINE void
make_up_for_edges (Link link, GstClvScaleLink at, global const float *table, int2 patch, Patch sums)
{
  global const float *across = table + at.across.weights + patch.x * link.across.outputs;
  global const float *down = table + at.down.weights + patch.y * link.down.outputs;

  FOR_EACH_OUTPUT (column, row) {
    if (column < link.across.outputs && row < link.down.outputs)
      sums[row][column] *= across[column] * down[row];
  }
}

/* Stores the runs of a patch that lie in the frame, which is progressive. */
INLINE void
write_patch (Picture out, int2 origin, ClvInts ints[PATCH_HEIGHT][PATCH_WIDTH / CLV_RUN][4])
{
  out.clipped = IN_RANGE;
  UNROLL
  for (int row = 0; row < PATCH_HEIGHT; row++) {
    UNROLL
    for (int run = 0; run < PATCH_WIDTH / CLV_RUN; run++) {
      const int x = origin.x + run * CLV_RUN, y = origin.y + row;

      if ((run == 0 || x < out.size.x) && y < out.size.y)
        clv_write_samples (
            out, x, y, row & OUT_Y_SHIFT ? -1 : y >> OUT_Y_SHIFT, true, ints[row][run]);
    }
  }
}

/* Fills @values for the link's components, at the output's @row from its sample @x on. */
INLINE void
fetch (Link link, Patch sums, int x, int row, ClvFloats values[4])
{
  ClvWords channels[4];
  ClvFloats own[4];

  UNROLL
  for (int lane = 0; lane < CLV_RUN; lane++)
    channels[lane] = as_uint4 (TURNS ? sums[x + lane][row] : sums[row][x + lane]);
  clv_transpose_quads (channels);
  UNROLL
  for (int c = 0; c < 4; c++)
    own[c] = as_float4 (channels[c]);
  FOR_EACH_CHANNEL (c, link)
    values[c] = COPIES >> c & 1 ? own[c] : resolve_sum (own, c, link.is_filtered);
}

/* Fills @ints for the output's run that starts @x pixels into the patch's @row. */
INLINE void
mix_run (Picture out, const GstClvScaleJob *job, Patch sums[], int x, int row, ClvInts ints[4])
{
  UNROLL
  for (int grid = 0; grid <= OUT_X_SHIFT; grid++) {
    ClvFloats values[4] = { 0 };

#define FETCH(n) \
  if (LINK##n.channels && n % 2 == grid) \
    fetch (LINK##n, sums[n], x >> grid, row >> (grid & OUT_Y_SHIFT), values);
    FOR_EACH_LINK (FETCH)
#undef FETCH
#if WEIGHTS_BY_ALPHA
    values[GST_CLV_ALPHA] *= job->weight_gain;
#endif
    UNROLL
    for (int c = 0; c < 4; c++) {
      if (clv_grid_components (out, grid) >> c & 1)
        ints[c] = choose_ints (out, c, mix_values (job, c, values), as_int4 (values[c]));
    }
  }
}

/* Filters link @n into its sums. This is a macro since NVIDIA's compiler unrolls only loops whose
 * count is a literal. */
#define FILTER(n) \
  if (LINK##n.channels) { \
    const int2 first = find_first_input (LINK##n, job.links[n], patch); \
\
    FOR_EACH_OUTPUT (column, row) \
      sums[n][row][column] = -0.0f; \
    UNROLL \
    for (int row = 0; row < LINK##n##_ROWS; row++) { \
      const bool is_inside = (uint) (first.y + row) < from.at[n / 2].height; \
      float4 line[PATCH_ACROSS]; \
\
      filter_row (in, LINK##n, first.x, is_inside ? first.y + row : 0, line); \
      add_line (LINK##n, row, is_inside, line, sums[n]); \
    } \
  }

#define MAKE_UP_FOR_EDGES(n) \
  if (LINK##n.is_filtered) \
    make_up_for_edges (LINK##n, job.links[n], table, patch, sums[n]);

kernel void
scale (global const uchar *restrict source, PictureLayout from, global uchar *restrict target,
    PictureLayout to, global const float *restrict table, GstClvScaleJob job)
{
  const Picture in = PICTURE (IN, source, from), out = PICTURE (OUT, target, to);
  const int2 place = (int2) (get_global_id (0), get_global_id (1));
  const int2 origin = place * (int2) (PATCH_WIDTH, PATCH_HEIGHT), patch = TURNS ? place.yx : place;
  Patch sums[GST_CLV_SCALE_LINKS];
  ClvInts ints[PATCH_HEIGHT][PATCH_WIDTH / CLV_RUN][4];

  if (origin.x >= out.size.x || origin.y >= out.size.y)
    return;

  FOR_EACH_LINK (FILTER)
  if (patch.x < job.inner_patches[0][0] || patch.x >= job.inner_patches[0][1] ||
      patch.y < job.inner_patches[1][0] || patch.y >= job.inner_patches[1][1]) {
    FOR_EACH_LINK (MAKE_UP_FOR_EDGES)
  }
  UNROLL
  for (int row = 0; row < PATCH_HEIGHT; row++) {
    UNROLL
    for (int run = 0; run < PATCH_WIDTH / CLV_RUN; run++)
      mix_run (out, &job, sums, run * CLV_RUN, row, ints[row][run]);
  }
  write_patch (out, origin, ints);
}
