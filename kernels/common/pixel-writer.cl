/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Writes a picture pixel by pixel, for the plain kernels that a live stream starts on. It has the
 * rules and the grid of <colors.cl>, and compiles in a fraction of the time. */

#include "../clvision/run-lengths.h"
#include <lanes.cl>
#include <picture.cl>
#include <subsampling.cl>

/* Visits all pixels of one chroma sample before it moves on to the next sample. */
typedef struct {
  int2 at;
  int step;
  float4 sum; /* The colours of the chroma sample so far, and their count. */
} ClvPixelCursor;

INLINE bool
clv_find_pixel (ClvPixelCursor *cursor, Picture picture, int left, int chroma_row)
{
  const int step = cursor->step, shift = picture.x_shift;
  const int2 rows = find_pixel_rows (
      chroma_row, picture.y_shift, picture.layout.is_interlaced + 1, picture.size.y);

  cursor->at.x = left + (step >> picture.y_shift);
  cursor->at.y = step & picture.y_shift ? rows.y : rows.x;
  if (step % (1 << (shift + picture.y_shift)) == 0)
    cursor->sum = 0;
  return step < CLV_GPU_RUN << picture.y_shift && cursor->at.x < picture.size.x;
}

/* For gst_clv_kernel_run_over_picture(). The body calls clv_write_pixel() once. */
#define CLV_FOR_EACH_PIXEL(cursor, output) \
  FOR_EACH_RUN (clv_column, clv_row, ((output).size.x + CLV_GPU_RUN - 1) / CLV_GPU_RUN * LANES, \
      (output).layout.at[(output).y_shift].height) \
  NO_UNROLL \
  for (ClvPixelCursor cursor = { 0 }; \
       clv_find_pixel (&cursor, output, clv_column / LANES * CLV_GPU_RUN, clv_row); cursor.step++)

/* A chroma sample is stored again for each of its pixels, as the mean so far. */
INLINE void
clv_write_pixel (ClvPixelCursor *cursor, Picture picture, float4 color)
{
  const int x = cursor->at.x, y = cursor->at.y;
  float4 samples = color * (float) picture.max;

  if (picture.maps_colors) {
    color = CLAMPED (color, 0.0f, 256.0f) - CLAMPED (-color, 0.0f, 256.0f);
    cursor->sum += (float4) (color.xyz, 1);
    samples.x = apply_affine (picture.layout.colors, color).x;
    samples.yz = apply_affine (picture.layout.colors, cursor->sum / cursor->sum.w).yz;
  }
#define CLV_STORE(c, x, y, value) \
  if (c < picture.components) \
  store_float (sample_address (picture, c, x, y), picture.sample, picture.shift, picture.max, value)
  CLV_STORE (0, x, y, samples.x);
  CLV_STORE (1, x >> picture.x_shift, find_chroma_row (picture, y), samples.y);
  CLV_STORE (2, x >> picture.x_shift, find_chroma_row (picture, y), samples.z);
  CLV_STORE (3, x, y, samples.w);
#undef CLV_STORE
  if (has_words (picture) && picture.components == 3)
    sample_address (picture, 0, x, y)[find_place (picture, 3) - find_place (picture, 0)] = 255;
}
