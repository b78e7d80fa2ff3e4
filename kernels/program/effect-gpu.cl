/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* On a GPU, a work-item runs the effect for the pixels of one run. */

/* Unrolled, a run's pixels share whatever depends only on the row, and stay in registers. */
#if IS_SHORT
#define CLV_PIXEL_LOOP UNROLL
#define CLV_WITH_RUNS CLV_WITH_KNOWN
#else
#define CLV_PIXEL_LOOP NO_UNROLL
#define CLV_WITH_RUNS(action)
#endif

/* The effect's results for the run at (@x, @y). Pixels past the row's end repeat its last. */
INLINE ClvColors
clv_make_run (Frame f, int x, int y)
{
  ClvPixels results = { { 0 } };

#define CLV_READ_RUN(name) \
  const ClvPixels name = clv_colors_to_pixels (clv_read_colors (f.name, x, y));
#define CLV_KNOW_PIXEL(name) \
  f.name.known_side = 1; \
  f.name.known_at = at; \
  f.name.known = name.pixels[i];

  CLV_WITH_RUNS (CLV_READ_RUN)
  CLV_PIXEL_LOOP
  for (int i = 0; i < CLV_RUN; i++) {
    const int2 at = (int2) (SMALLER (x + i, f.size.x - 1), y);

    CLV_WITH_RUNS (CLV_KNOW_PIXEL)
    const float4 color = effect (f, at);

    /* An index that is not a constant would take the results out of the registers. */
    UNROLL
    for (int k = 0; k < CLV_RUN; k++)
      results.pixels[k] = k < CLV_RUN - 1 ? results.pixels[(k + 1) % CLV_RUN] : color;
  }
  return clv_pixels_to_colors (results);
}

INLINE void
clv_apply_effect (Frame f, Picture out)
{
  CLV_FOR_EACH_RUN_WITH (NO_UNROLL, run, out) {
    clv_write_colors (&run, clv_make_run (f, run.x, run.y));
  }
}
