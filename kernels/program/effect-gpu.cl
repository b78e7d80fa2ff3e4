/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* On a GPU a work-item makes the pixels of one chroma sample, or a few 32-bit pixels. */

#if OUT_BYTE_ORDER

/* BATCH pixels, one below the other. All are made before any is stored, so that the work-item
 * waits for memory once. */
INLINE void
make_run (Frame f, Picture out, int x, int y)
{
  uint words[BATCH];

  UNROLL
  for (int i = 0; i < BATCH; i++)
    words[i] = pack_word (out, effect (f, (int2) (x, SMALLER (y * BATCH + i, f.size.y - 1))));
  UNROLL
  for (int i = 0; i < BATCH; i++) {
    if (y * BATCH + i < f.size.y)
      *word_address (out, x, y * BATCH + i) = words[i];
  }
}

#else

INLINE void
make_run (Frame f, Picture out, int x, int y)
{
  const int2 rows = find_rows (out, y);
  float2 chroma = 0;
  int count = 0;

  for (int i = 0; i < 1 << (OUT_X_SHIFT + OUT_Y_SHIFT); i++) {
    const int2 at = { (x << OUT_X_SHIFT) + i % (1 << OUT_X_SHIFT),
      rows.x + (i >> OUT_X_SHIFT) * rows.y };

    if (i == 0 || (at.x < f.size.x && at.y < f.size.y)) {
      const float4 samples = encode_color (out, effect (f, at));

      store_component (out, 0, at.x, at.y, samples.x);
      if (OUT_COMPONENTS > 3)
        store_component (out, 3, at.x, at.y, samples.w);
      chroma = i == 0 ? samples.yz : chroma + samples.yz;
      count++;
    }
  }
  if (count > 1)
    chroma /= count;
  if (OUT_COMPONENTS > 1)
    store_component (out, 1, x, y, chroma.x);
  if (OUT_COMPONENTS > 2)
    store_component (out, 2, x, y, chroma.y);
}

#endif
