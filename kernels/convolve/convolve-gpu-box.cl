/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The lines of a large box in the GPU shape. A work-group holds a stretch of one line in local
 * memory, and sums along it as box_columns() does down the rows. It needs no halo.
 *
 * The stretch is cut into blocks of BOX_RUN pixels. Each block is followed by its sum, which also
 * puts neighbouring blocks on different banks. */

#include "convolve-box.cl"

#define BLOCK_LANES (BOX_RUN * PIXEL_LANES)
#define BLOCK_PITCH (BLOCK_LANES + PIXEL_LANES)
/* A work-item makes one channel of one block. */
#define OUTPUT_BLOCKS (ITEMS / PIXEL_LANES)
#define STRETCH_LANES ((OUTPUT_BLOCKS + 2 * MAX_RADIUS / BOX_RUN) * BLOCK_PITCH)

INLINE uint
place_of_pixel (uint pixel)
{
  return (pixel + pixel / BOX_RUN) * PIXEL_LANES;
}

INLINE void
load_stretch (
    const Pass *pass, global const float *line, int first, int count, local float *stretch)
{
  for (int pixel = get_local_id (0); pixel < count; pixel += ITEMS) {
    const int x = apply_border (first + pixel, pass->in.width, pass->border);
    local float *place = stretch + place_of_pixel (pixel);

    if (PIXEL_LANES == WIDTH) {
      *(local Lanes *) place =
          x < 0 ? fill_lanes (pass) * pass->gain_y : LINE_VECTOR (line + x * WIDTH);
    } else {
      UNROLL
      for (int c = 0; c < PIXEL_LANES; c++)
        place[c] = x < 0 ? fill_sum (pass, c) : line[x * PIXEL_LANES + c];
    }
  }
}

/* One channel of the block that work-item number @item stands for. */
INLINE local float *
channel_of_block (local float *stretch, uint item)
{
  return stretch + item / PIXEL_LANES * BLOCK_PITCH + item % PIXEL_LANES;
}

INLINE float
sum_spaced (local const float *first, int spacing, int count)
{
  float sum = 0.0f;

  UNROLL_TO_SUIT
  for (int i = 0; i < count; i++)
    sum += first[i * spacing];
  return sum;
}

/* The BOX_RUN windows that start in @block. */
INLINE void
sum_windows (local const float *block, int radius, constant float *taps, float sums[BOX_RUN])
{
  const float rim = taps[0], tap = taps[1];
  const int blocks = 2 * radius / BOX_RUN, rest = 2 * radius % BOX_RUN;
  local const float *last = block + blocks * BLOCK_PITCH;
  float inner = 0.0f;

  UNROLL
  for (int i = BOX_RUN - 1; i >= 0; i--) {
    sums[i] = tap * inner + rim * block[i * PIXEL_LANES];
    inner += block[i * PIXEL_LANES];
  }
  inner = sum_spaced (block + BLOCK_PITCH + BLOCK_LANES, BLOCK_PITCH, blocks - 1) +
      sum_spaced (last, PIXEL_LANES, rest);
  UNROLL
  for (int i = 0; i < BOX_RUN; i++) {
    const float value = last[place_of_pixel (rest + i)];
    sums[i] += tap * inner + rim * value;
    inner += value;
  }
}

kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
finish_box_lines (global const uchar *in, global uchar *out, constant float *taps, Pass pass,
    int first_row, global const float *band)
{
  local Lanes vectors[(STRETCH_LANES + WIDTH - 1) / WIDTH];
  local float *stretch = (local float *) vectors;
  const int item = get_local_id (0), first = get_group_id (0) * OUTPUT_BLOCKS * BOX_RUN;
  const int pixels = min (OUTPUT_BLOCKS * BOX_RUN, pass.in.width - first);
  const int blocks = (pixels + BOX_RUN - 1) / BOX_RUN;
  const int loaded = blocks * BOX_RUN + 2 * pass.radius_x;
  const bool has_block = item < blocks * PIXEL_LANES;
  float sums[BOX_RUN];

  load_stretch (&pass, band + get_group_id (1) * pass.pitch + pass.halo, first - pass.radius_x,
      loaded, stretch);
  barrier (CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < loaded / BOX_RUN * PIXEL_LANES; i += ITEMS) {
    local float *block = channel_of_block (stretch, i);
    block[BLOCK_LANES] = sum_spaced (block, PIXEL_LANES, BOX_RUN);
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  if (has_block)
    sum_windows (channel_of_block (stretch, item), pass.radius_x, taps + pass.taps_x, sums);
  barrier (CLK_LOCAL_MEM_FENCE);
  if (has_block) {
    UNROLL
    for (int i = 0; i < BOX_RUN; i++)
      channel_of_block (stretch, item)[i * PIXEL_LANES] = sums[i];
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int lane = item * WIDTH; lane < pixels * PIXEL_LANES; lane += ITEMS * WIDTH) {
    local const float *place = stretch + lane + (uint) lane / BLOCK_LANES * PIXEL_LANES;

    store_any_result (&pass, in, out, first_row + get_group_id (1), first * PIXEL_LANES + lane,
        PIXEL_LANES == WIDTH ? *(local const Lanes *) place
                             : (Lanes) (place[0], place[1], place[2], place[3]));
  }
}
