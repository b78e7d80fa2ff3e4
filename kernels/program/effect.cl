/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's effect() for every pixel. gst/program/effect.c puts FrameParams and LOAD_PARAMS
 * before this file, and the user's source after it, where the user's macros cannot harm it. */

#include <lanes.cl>
#include <picture.cl>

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

/* The first row that the chroma row @y covers, and the distance to the next. */
INLINE int2
find_rows (Picture out, int y)
{
  return OUT_Y_SHIFT && out.layout.is_interlaced ? (int2) ((y >> 1) * 4 + (y & 1), 2)
                                                 : (int2) (y << OUT_Y_SHIFT, 1);
}

#if SHAPE_CPU
#include "effect-cpu.cl"
#else
#include "effect-gpu.cl"
#endif

kernel void
run_effect (global const uchar *restrict input, PictureLayout input_layout,
    global const uchar *restrict companion, PictureLayout companion_layout,
    global uchar *restrict output, PictureLayout output_layout, constant float4 *values,
    FrameVariables variables, int columns, int rows)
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

  FOR_EACH_RUN (x, y, columns, rows)
  {
    make_run (f, out, x, y);
  }
}

/* A function that is not inlined would get its pictures through memory, and choose among the
 * formats for every pixel. GPUs' compilers inline everything by themselves. */
#if NATIVE_VECTORS && __clang_major__ >= 5
#define INLINES_ALL
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#endif
