/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU shape's float sums: a run of neighbouring registers at once.
 *
 * The inputs of neighbouring taps are @step lanes apart, a constant: a pixel along a line, and a
 * register down a column of a tile. Taps that lie a register apart form a comb, and share loads. */

#include "convolve-sums.cl"

#define REGISTERS (RUN * WIDTH / REGISTER_WIDTH)
#define TEETH 4
#define PAIRED_TEETH 2
/* Two large floats may overflow when they are added. */
#define ADDS_PAIRS (SAMPLE != SAMPLE_F32)

typedef VECTOR (float, REGISTER_WIDTH) Register;
#define LOAD_REGISTER(address, number) \
  LOAD (float, REGISTER_WIDTH, (address) + (number) *REGISTER_WIDTH)

/* A vector is one register or two. */
#define REGISTERS_PER_VECTOR (WIDTH / REGISTER_WIDTH)
#if REGISTERS_PER_VECTOR == 1
#define REGISTER_OF(vector, number) (vector)
#define VECTOR_OF(registers, number) (registers)[number]
#else
#define REGISTER_OF(vector, number) ((number) ? (vector).hi : (vector).lo)
#define VECTOR_OF(registers, number) \
  (Lanes) ((registers)[2 * (number)], (registers)[2 * (number) + 1])
#endif

/* Applies @teeth taps from number @k on, and their mirror images too if @in_pairs. Pairing halves
 * the products, and many CPUs can add and multiply at the same time. */
INLINE void
add_comb (global const float *middle, int step, constant float *taps, Index k, int teeth,
    bool in_pairs, Register sums[REGISTERS])
{
  Register before[REGISTERS + TEETH], after[REGISTERS + TEETH];
  float comb[TEETH];

  UNROLL
  for (int j = 0; j < TEETH; j++)
    comb[j] = j < teeth ? taps[k + j * (REGISTER_WIDTH / step)] : 0;
  UNROLL
  for (int n = 0; n < REGISTERS + teeth - 1; n++) {
    const int i = n - teeth + 1;

    before[n] = in_pairs ? LOAD_REGISTER (middle - k * step, i) : 0.0f;
    after[n] = LOAD_REGISTER (middle + k * step, n);
    UNROLL
    for (int j = 0; j < teeth; j++) {
      if (i >= 0)
        sums[i] += comb[j] * (in_pairs ? before[n - j] + after[i + j] : after[i + j]);
    }
    KEEP_ORDER ();
  }
}

/* Applies the taps from number @k up to @end, counted from the tap at @middle. */
INLINE void
add_taps (global const float *middle, int step, constant float *taps, Index k, Index end,
    bool in_pairs, Register sums[REGISTERS])
{
  const int gap = REGISTER_WIDTH / step, teeth = in_pairs ? PAIRED_TEETH : TEETH;

  NO_UNROLL
  for (; REGISTER_WIDTH % step == 0 && k + teeth * gap <= end; k += teeth * gap) {
    NO_UNROLL
    for (Index phase = k; phase < k + gap; phase++)
      add_comb (middle, step, taps, phase, teeth, in_pairs, sums);
  }
  NO_UNROLL
  for (; k < end; k++)
    add_comb (middle, step, taps, k, 1, in_pairs, sums);
}

INLINE void
add_part (global const float *middle, int step, constant float *taps, int first, int end,
    bool in_pairs, Register sums[REGISTERS])
{
  if (in_pairs)
    add_taps (middle, step, taps, first, end, true, sums);
  else
    add_taps (middle, step, taps, first, end, false, sums);
}

/* Filters the run at @middle. @in_parts is a constant: see PART_TAPS. */
INLINE void
filter_run (global const float *middle, int step, constant float *taps, int radius,
    bool is_symmetric, bool in_parts, Register sums[REGISTERS])
{
  const bool in_pairs = ADDS_PAIRS && is_symmetric;
  const int first = in_pairs ? 1 : -radius + 1;

  taps += radius;
  UNROLL
  for (int i = 0; i < REGISTERS; i++)
    sums[i] = taps[first - 1] * LOAD_REGISTER (middle + (first - 1) * step, i);
  if (!in_parts)
    add_part (middle, step, taps, first, radius + 1, in_pairs, sums);
  for (int k = first; in_parts && k <= radius; k += PART_TAPS) {
    Register part[REGISTERS] = { 0 };

    add_part (middle, step, taps, k, smaller (k + PART_TAPS, radius + 1), in_pairs, part);
    UNROLL
    for (int i = 0; i < REGISTERS; i++)
      sums[i] += part[i];
  }
}

INLINE void
filter_line (const Pass *pass, constant float *taps, global const float *line, bool in_parts,
    Lanes sums[RUN])
{
  Register registers[REGISTERS];

  filter_run (line, PIXEL_LANES, taps, pass->radius_x, pass->is_symmetric, in_parts, registers);
  UNROLL
  for (int i = 0; i < RUN; i++)
    sums[i] = VECTOR_OF (registers, i);
}
