/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* On a CPU the effect runs for eight neighbours in turn, and their results are encoded and stored
 * together, as one vector for each component. */

#define CHROMA_WIDTH (1 << OUT_X_SHIFT)

/* Pixels past the row's end repeat its last. */
INLINE void
make_colors (Frame f, int x, int y, float4 colors[LANES])
{
  const IntLanes columns = { SMALLER (x + LANE_NUMBERS, (intn) (f.size.x - 1)) };

  /* Unrolled, the eight share whatever depends only on the row. */
#if IS_SHORT
  UNROLL
#else
  NO_UNROLL
#endif
  for (int i = 0; i < LANES; i++)
    colors[i] = effect (f, (int2) (columns.at[i], y));
}

INLINE void
encode_colors (Picture out, const float4 colors[LANES], floatn samples[4])
{
  const float16 left = { colors[0], colors[1], colors[2], colors[3] };
  const float16 right = { colors[4], colors[5], colors[6], colors[7] };
  const floatn red = { left.s048c, right.s048c }, green = { left.s159d, right.s159d };
  const floatn blue = { left.s26ae, right.s26ae }, alpha = { left.s37bf, right.s37bf };

  UNROLL
  for (int c = 0; c < 3; c++) {
    samples[c] = OUT_MAPS_COLORS ? AFFINE_ROW (out.layout.colors, c, red, green, blue)
                                 : (c == 0          ? red
                                           : c == 1 ? green
                                                    : blue) *
            OUT_MAX;
  }
  samples[3] = (OUT_COMPONENTS > 3 ? alpha : 1) * OUT_MAX;
}

INLINE intn
round_lanes (floatn samples)
{
  return CONVERT_LANES (int, CLAMPED (samples, (floatn) 0, (floatn) OUT_MAX) + 0.5f);
}

/* The first @count lanes, to neighbours that lie @step bytes apart. */
INLINE void
store_lanes (global uchar *address, int step, int sample, intn values, int count)
{
  const IntLanes lanes = { values };

  if (count >= LANES && sample == SAMPLE_U8 && step == 1) {
    STORE (uchar, LANES, address, CONVERT_LANES (uchar, values));
  } else if (count >= LANES && sample == SAMPLE_U32 && step == 4) {
    STORE (int, LANES, address, values);
  } else {
    for (int i = 0; i < SMALLER (count, LANES); i++)
      store_integer (address + i * step, sample, OUT_SHIFT, lanes.at[i]);
  }
}

INLINE void
store_samples (Picture out, int component, int x, int y, floatn samples)
{
  const bool is_float = OUT_SAMPLE == SAMPLE_F32;

  store_lanes (sample_address (out, component, x, y), sample_step (out, component),
      is_float ? SAMPLE_U32 : OUT_SAMPLE, is_float ? as_int8 (samples) : round_lanes (samples),
      out.layout.at[component].width - x);
}

#if OUT_BYTE_ORDER

/* Makes BATCH runs of 32-bit pixels. Two short loops let a core overlap more instructions than one
 * long one does. */
INLINE void
make_run (Frame f, Picture out, int x, int y)
{
  float4 colors[BATCH][LANES];
  const int first = x * BATCH, runs = SMALLER (BATCH, (f.size.x - first + LANES - 1) / LANES);

  NO_UNROLL
  for (int i = 0; i < runs; i++)
    make_colors (f, first + i * LANES, y, colors[i]);
  NO_UNROLL
  for (int i = 0, left = first; i < runs; i++, left += LANES) {
    floatn samples[4];
    intn words = 0;

    encode_colors (out, colors[i], samples);
    UNROLL
    for (int c = 0; c < 4; c++)
      words |= round_lanes (samples[c]) << (OUT_BYTE_ORDER >> 4 * c & 3) * 8;
    store_lanes (
        (global uchar *) word_address (out, left, y), 4, SAMPLE_U32, words, f.size.x - left);
  }
}

#else

/* The sums of each CHROMA_WIDTH neighbours. */
INLINE floatn
add_neighbours (const floatn parts[CHROMA_WIDTH])
{
#if CHROMA_WIDTH == 1
  return parts[0];
#elif CHROMA_WIDTH == 2
  const float16 all = { parts[0], parts[1] };
  return all.even + all.odd;
#else
  const float16 left = { parts[0], parts[1] }, right = { parts[2], parts[3] };
  const float16 pairs = { left.even + left.odd, right.even + right.odd };
  return pairs.even + pairs.odd;
#endif
}

/* Eight chroma samples from (x, y) on, and the pixels that they cover. */
INLINE void
make_run (Frame f, Picture out, int x, int y)
{
  const int2 rows = find_rows (out, y);
  const int n_rows = OUT_Y_SHIFT && rows.x + rows.y < f.size.y ? 2 : 1;
  floatn sums[2][CHROMA_WIDTH] = { 0 };

  NO_UNROLL
  for (int i = 0; i < n_rows * CHROMA_WIDTH; i++) {
    const int part = i % CHROMA_WIDTH;
    const int2 at = { x * CHROMA_WIDTH + part * LANES, rows.x + i / CHROMA_WIDTH * rows.y };
    float4 colors[LANES];
    floatn samples[4];

    make_colors (f, at.x, at.y, colors);
    encode_colors (out, colors, samples);
    store_samples (out, 0, at.x, at.y, samples[0]);
    if (OUT_COMPONENTS > 3)
      store_samples (out, 3, at.x, at.y, samples[3]);
    UNROLL
    for (int c = 0; c < 2; c++) {
      sums[c][part] = CHROMA_WIDTH == 1
          ? samples[c + 1]
          : sums[c][part] + (LANE_NUMBERS < f.size.x - at.x ? samples[c + 1] : 0);
    }
  }

  const intn columns = f.size.x - (x + LANE_NUMBERS) * CHROMA_WIDTH;
  const floatn count =
      CONVERT_LANES (float, CLAMPED (columns, (intn) 1, (intn) CHROMA_WIDTH) * n_rows);
  UNROLL
  for (int c = 1; c < SMALLER (OUT_COMPONENTS, 3); c++)
    store_samples (
        out, c, x, y, CHROMA_WIDTH == 1 ? sums[c - 1][0] : add_neighbours (sums[c - 1]) / count);
}

#endif
