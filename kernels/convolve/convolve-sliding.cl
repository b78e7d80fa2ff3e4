/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Filters along one axis with sliding sums: see gst/convolve/sliding.h. */

#include "convolve-sums.cl"

/* Unweighted integers are subtracted as they leave the window. Anything else may hold NaN, or be
 * divided by a tiny sum. Its windows are cut in two instead, and each half only ever grows. */
#define SUBTRACTS (SAMPLE != SAMPLE_F32 && WEIGHTS == WEIGHTS_NONE)
/* Sums around the middle of the range have half the rounding error. */
#define CENTRE (SUBTRACTS && MAX_VALUE > 1023 ? MAX_VALUE / 2 : 0.0f)

/* Adding the same small number to a sum again and again rounds the same way each time. That shows
 * beyond 12 bits. Those samples join the small terms of a step first, which takes longer. */
#define JOINS_TERMS (!SUBTRACTS || MAX_VALUE > 4095)

/* A cell has the same sample of all the lines that a work-item filters at once. */
#if SHAPE_CPU
typedef VECTOR (float, REGISTER_WIDTH) Cell;
#define AS_BITS PASTE (as_int, REGISTER_WIDTH)
#define SOURCE_LIST private
#define UNROLL_LOADS NO_UNROLL
#else
typedef float Cell;
#define AS_BITS as_int
#define SOURCE_LIST global
#define UNROLL_LOADS _Pragma ("unroll 8")
#endif

/* @sources tells which cell stands for each position, also beyond the edge. Cell -1 is the fill. */
#define LINE_PARAMETERS \
  global const Cell *cells, global Cell *results, Index step, SOURCE_LIST const int *sources
#define LINE_ARGUMENTS cells, results, step, sources
#define CELL(position) cells[sources[position] * step]

typedef struct {
  Cell sums[MODES];
  Cell slopes[MODES]; /* What the next step adds to the sums, apart from the window's two ends. */
  /* The window's samples, each times PLAIN_WEIGHT. Cosines of both signs turn an infinity into NaN,
   * and this sum keeps it. */
  Cell plain;
} Modes;

/* No window of finite floats can overflow with this. */
#define PLAIN_WEIGHT 0x1p-16f

/* A sweep is busy with its sums, so it fetches the next piece of work meanwhile: eight addresses
 * that lie @step apart, and then eight more @jump after those. */
typedef struct {
  global const uchar *address;
  Index step;
  Index jump;
} Upcoming;

/* Each position has 2 * MODES @weights: for the sums, and then for the slopes. */
INLINE Modes
sum_window (LINE_PARAMETERS, global const float *weights, int first, int end)
{
  Modes total = { { 0.0f }, { 0.0f } };

  for (; first < end; first += PART_TAPS) {
    Modes part = { { 0.0f }, { 0.0f } };

    UNROLL_LOADS
    for (Index at = first; at < smaller (first + PART_TAPS, end); at++, weights += 2 * MODES) {
      const Cell cell = CELL (at) - CENTRE;

      total.plain += PLAIN_WEIGHT * cell;
      UNROLL
      for (int i = 0; i < MODES; i++) {
        part.sums[i] += weights[i] * cell;
        part.slopes[i] += weights[MODES + i] * cell;
      }
    }
    UNROLL
    for (int i = 0; i < MODES; i++) {
      total.sums[i] += part.sums[i];
      total.slopes[i] += part.slopes[i];
    }
  }
  return total;
}

/* Makes @count results from position @at on, for which @modes are. @direction is a constant, and a
 * sweep backwards adds to the results. */
INLINE void
sweep (LINE_PARAMETERS, const SlidingAxis *axis, Modes modes, Upcoming upcoming, Index at,
    int count, int direction)
{
  const Index radius = axis->radius;
  const float rim = axis->rim, base = CENTRE * (1.0f - 2.0f * rim);
  Cell left = SUBTRACTS ? CELL (at - radius) : 0.0f;
  Cell leaving = SUBTRACTS ? CELL (at - radius + 1) : 0.0f;
  Cell factors[3][MODES], (*factor)[MODES] = factors;

  UNROLL
  for (int i = 0; i < MODES; i++) {
    factors[0][i] = axis->edges[i];
    factors[1][i] = axis->edge_slopes[i];
    factors[2][i] = -axis->curvatures[i];
  }

  UNROLL_LOADS
  for (; count > 0; count--, at += direction) {
    const Cell entering = CELL (at + direction * radius);
    Cell result = CENTRE > 0 ? rim * (entering + left) + base
                             : rim * (SUBTRACTS ? entering + left : entering);
    Cell difference = entering, sum = entering;

#if NATIVE_VECTORS
    /* Each step reads its factors anew. Held in registers, they would push out the sums. */
    __asm__ volatile("" : "+r"(factor) : : "memory");
#endif
    FETCH_FOR_LATER (upcoming.address + (at >> 3) * upcoming.jump + (at & 7) * upcoming.step);
    if (SUBTRACTS) {
      left = leaving;
      leaving = CELL (at - radius + 2);
      difference -= left;
      sum += leaving - 2.0f * CENTRE;
    }
    UNROLL
    for (int i = 0; i < MODES; i++) {
      result += modes.sums[i];
      if (JOINS_TERMS) {
        modes.sums[i] += factor[0][i] * difference + modes.slopes[i];
        modes.slopes[i] += factor[1][i] * sum + factor[2][i] * modes.sums[i];
      } else {
        modes.sums[i] = factor[0][i] * difference + modes.sums[i] + modes.slopes[i];
        modes.slopes[i] += factor[1][i] * sum;
        modes.slopes[i] += factor[2][i] * modes.sums[i];
      }
    }
    if (SAMPLE == SAMPLE_F32) {
      modes.plain += PLAIN_WEIGHT * entering;
      result = (AS_BITS (modes.plain) & 0x7fffffff) < as_int (INFINITY) ? result : modes.plain;
    }
    results[at * step] = direction > 0 ? result : results[at * step] + result;
  }
}

/* Filters the @size cells of a line. Only this function says `restrict`, which lets a GPU load
 * ahead: Oclgrind cannot run an inlined one that does. */
OUT_OF_LINE void
slide_line (global const Cell *restrict cells, global Cell *restrict results, Index step,
    SOURCE_LIST const int *restrict sources, global const float *table, int axis_number, int size,
    Upcoming upcoming)
{
  const SlidingAxis axis = ((global const SlidingTable *) table)->axes[axis_number];
  const int inner = axis.radius - 1;

  for (int at = 0; !axis.segment && at < size; at++) {
    Cell sum = 0.0f;

    NO_UNROLL
    for (int k = -axis.radius; k <= axis.radius; k++)
      sum += table[axis.weights + axis.radius + k] * CELL (at + k);
    results[at * step] = sum;
  }
  for (int at = 0; axis.segment && at < size; at += axis.segment) {
    /* Without subtraction, the sweep forwards starts from what all its windows have in common. */
    const int count = smaller (axis.segment, size - at), skipped = SUBTRACTS ? 0 : count - 1;
    const bool is_folded = at == 0 && size == axis.folded_size;
    const Modes modes = sum_window (LINE_ARGUMENTS,
        table + (is_folded ? axis.folded_weights : axis.weights + skipped * 2 * MODES),
        is_folded ? axis.folded_first : at - inner + skipped,
        is_folded ? axis.folded_end : at + inner + 1);

    sweep (LINE_ARGUMENTS, &axis, modes, upcoming, at, count, 1);
    if (!SUBTRACTS)
      sweep (LINE_ARGUMENTS, &axis, (Modes){ { 0.0f }, { 0.0f } }, upcoming, at + count - 1, count,
          -1);
  }
}
