/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a user's effect() for every pixel. gst/program/effect.c puts FrameParams and LOAD_PARAMS
 * before this file, and the user's source after it, so that the user's macros cannot harm this
 * code.
 *
 * An effect may define any name that the manual does not reserve. So other names start with clv, or
 * are renamed by the macros below. */

#define find_chroma_row clv_find_chroma_row
#define find_pixel_rows clv_find_rows_of_field
#define find_place clv_find_place
#define has_words clv_has_words
#define load_word clv_load_word

#include "../common/pixel-writer.cl"
#include "effect.h"

typedef struct {
  Picture input;
#if CLV_HAS_COMPANION
  Picture companion;
#endif
#if CLV_HAS_PREVIOUS
  Picture previous;
#endif
#if CLV_HAS_PREVIOUS_OUTPUT
  Picture previous_output;
#endif
  int2 size;
  int number;
  float time;
  bool interlaced, top_field_first;
  float a, b, c, d;
  FrameParams params;
} Frame;

INLINE float4 effect (Frame f, int2 at);

#if CLV_IS_PLAIN
INLINE void
clv_apply_effect (Frame f, Picture out)
{
  CLV_FOR_EACH_PIXEL (pixel, out) {
    clv_write_pixel (&pixel, out, effect (f, pixel.at));
  }
}
#else
#include <colors.cl>

/* Expands to `action (MEMBER)` for each picture that is as large as the output. Most effects read
 * those pictures at or near the pixel that they make, and whole runs are cheap to read. */
#define CLV_WITH_KNOWN(action) \
  CLV_IF (CLV_INPUT_FITS, action (input)) \
  CLV_IF (CLV_COMPANION_FITS, action (companion)) \
  CLV_IF (CLV_INPUT_FITS, CLV_IF (CLV_HAS_PREVIOUS, action (previous))) \
  CLV_IF (CLV_INPUT_FITS, CLV_IF (CLV_HAS_PREVIOUS_OUTPUT, action (previous_output)))
#define CLV_IF(condition, code) PASTE (CLV_IF_, condition) (code)
#define CLV_IF_0(code)
#define CLV_IF_1(code) code

#if SHAPE_CPU
#include "effect-cpu.cl"
#else
#include "effect-gpu.cl"
#endif
#endif

kernel void
run_effect (global const uchar *restrict input, PictureLayout input_layout,
    global const uchar *restrict companion, PictureLayout companion_layout,
    global const uchar *restrict previous, PictureLayout previous_layout,
    global const uchar *restrict previous_output, PictureLayout previous_output_layout,
    global uchar *restrict output, PictureLayout output_layout, constant float4 *values,
    ClvFrameVariables variables)
{
  /* With a constant here, rows of chroma are quicker to find. */
  if (!CLV_HAS_FIELDS)
    input_layout.is_interlaced = previous_layout.is_interlaced = output_layout.is_interlaced = 0;

  const Picture out = PICTURE (OUT, output, output_layout);
  const Frame f = {
    PICTURE (IN, input, input_layout),
#if CLV_HAS_COMPANION
    PICTURE (COMPANION, companion, companion_layout),
#endif
#if CLV_HAS_PREVIOUS
    PICTURE (IN, previous, previous_layout),
#endif
#if CLV_HAS_PREVIOUS_OUTPUT
    PICTURE (OUT, previous_output, previous_output_layout),
#endif
    out.size,
    variables.number,
    variables.time,
    variables.is_interlaced,
    variables.is_top_field_first,
    variables.controls[0],
    variables.controls[1],
    variables.controls[2],
    variables.controls[3],
    LOAD_PARAMS (values),
  };

  clv_apply_effect (f, out);
}

#undef find_chroma_row
#undef find_pixel_rows
#undef find_place
#undef has_words
#undef load_word
#undef IN_PLACES
#undef OUT_PLACES
#undef COMPANION_PLACES

/* A function that is not inlined would get its pictures through memory, and choose among the
 * formats for every pixel. GPUs' compilers inline everything by themselves. */
#if NATIVE_VECTORS && __clang_major__ >= 5
#define INLINES_ALL
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#endif
