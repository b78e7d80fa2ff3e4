/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's effect() for every pixel. gst/program/effect.c puts FrameParams and LOAD_PARAMS
 * before this file, and the user's source after it, where the user's macros cannot harm it. */

#include <colors.cl>

typedef struct {
  Picture input;
#ifdef COMPANION_SAMPLE
  Picture companion;
#endif
  int2 size;
  int number;
  float time;
  float a, b, c, d;
  FrameParams params;
} Frame;

/* The GstClvFrameVariables of gst/program/routine.h. */
typedef struct {
  int number;
  float time;
  float controls[4];
} FrameVariables;

INLINE float4 effect (Frame f, int2 at);

/* Unrolled, a run's pixels share whatever depends only on the row. */
#if IS_SHORT
#define CLV_PIXEL_LOOP UNROLL
#else
#define CLV_PIXEL_LOOP NO_UNROLL
#endif

/* The effect's results for the run at (@x, @y). Pixels past the row's end repeat its last. */
INLINE ClvColors
clv_apply_effect (Frame f, int x, int y)
{
  const ClvWordLanes columns = { CLV_AS (uint, SMALLER (x + CLV_LANE_NUMBERS, f.size.x - 1)) };
  ClvPixels inputs, results;

  /* Most effects read the pixel that they make, and a whole run of those is cheap to read. */
  f.input.has_known = READS_RUNS;
  if (READS_RUNS)
    inputs = clv_colors_to_pixels (clv_read_colors (f.input, x, y));
  CLV_PIXEL_LOOP
  for (int i = 0; i < CLV_RUN; i++) {
    f.input.known_at = (int2) (columns.at[i], y);
    f.input.known = READS_RUNS ? inputs.pixels[CLV_PIXEL_INDEX (i)] : 0;
    results.pixels[CLV_PIXEL_INDEX (i)] = effect (f, f.input.known_at);
  }
  return clv_pixels_to_colors (results);
}

kernel void
run_effect (global const uchar *restrict input, PictureLayout input_layout,
    global const uchar *restrict companion, PictureLayout companion_layout,
    global uchar *restrict output, PictureLayout output_layout, constant float4 *values,
    FrameVariables variables)
{
  const Picture out = PICTURE (OUT, output, output_layout);
  const Frame f = {
    PICTURE (IN, input, input_layout),
#ifdef COMPANION_SAMPLE
    PICTURE (COMPANION, companion, companion_layout),
#endif
    out.size,
    variables.number,
    variables.time,
    variables.controls[0],
    variables.controls[1],
    variables.controls[2],
    variables.controls[3],
    LOAD_PARAMS (values),
  };

  CLV_FOR_EACH_RUN_WITH (NO_UNROLL, run, out) {
    clv_write_colors (&run, clv_apply_effect (f, run.x, run.y));
  }
}

/* A function that is not inlined would get its pictures through memory, and choose among the
 * formats for every pixel. GPUs' compilers inline everything by themselves. */
#if NATIVE_VECTORS && __clang_major__ >= 5
#define INLINES_ALL
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#endif
