/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* On a CPU, the output is made in tiles. The pictures' pixels in and around a tile are decoded as
 * vectors first, so that the effect's reads there are single loads in any format. The effect's
 * results are then encoded as vectors. The compiler drops a picture's tile that nothing reads. */

#define CLV_CACHE_LINE 64
#define CLV_TILE_WIDTH 128
/* A multiple of 4, since interlaced 4:2:0 shares its chroma among four rows. */
#define CLV_TILE_HEIGHT (CLV_REACH ? 16 : 4)
#define CLV_TILE_PITCH (CLV_TILE_WIDTH + 2 * CLV_REACH)
#define CLV_TILE_PIXELS (CLV_TILE_PITCH * (CLV_TILE_HEIGHT + 2 * CLV_REACH))

#if IS_SHORT
#define CLV_PIXEL_LOOP _Pragma ("unroll 4")
#else
#define CLV_PIXEL_LOOP NO_UNROLL
#endif

/* A core does not prefetch in the order of tiles, so this fetches row @y of the next tile but
 * one. */
INLINE void
clv_fetch_ahead (Picture picture, int left, int y)
{
  UNROLL
  for (int c = 0; c < 3; c++) {
    const bool is_chroma = c > 0 && picture.x_shift;
    const int size =
        (CLV_TILE_WIDTH >> (is_chroma ? picture.x_shift : 0)) * sample_step (picture, c);
    global const uchar *start = is_chroma
        ? sample_address (picture, c, left >> picture.x_shift, y >> picture.y_shift)
        : sample_address (picture, c, left, y);

    if (c >= picture.components || clv_find_sharers (picture, c) & ((1 << c) - 1))
      continue;
    for (int byte = 0; byte < size; byte += CLV_CACHE_LINE)
      FETCH_FOR_LATER (start + 2 * size + byte);
  }
}

/* Decodes the @size pixels from @corner on, and CLV_REACH more on each side. */
INLINE void
clv_read_tile (Picture picture, int2 corner, int2 size, float4 *tile)
{
  NO_UNROLL
  for (int row = 0; row < size.y + 2 * CLV_REACH; row++) {
    const int y = CLAMPED (corner.y + row - CLV_REACH, 0, picture.size.y - 1);
    float4 *pixels = tile + row * CLV_TILE_PITCH + CLV_REACH;

    clv_fetch_ahead (picture, corner.x, y);
    NO_UNROLL
    for (int x = 0; x < size.x; x += CLV_RUN) {
      const ClvPixels run = clv_colors_to_pixels (clv_read_colors (picture, corner.x + x, y));
      float4 *first = pixels + x;

      UNROLL
      for (int i = 0; i < CLV_RUN; i++)
        first[i] = run.pixels[CLV_PIXEL_INDEX (i)];
    }
    NO_UNROLL
    for (int i = -CLV_REACH; i < CLV_REACH; i++) {
      const int x = i < 0 ? i : size.x + i;

      pixels[x] = pixel_at (picture, (int2) (corner.x + x, y));
    }
  }
}

INLINE void
clv_write_run (ClvCursor *cursor, const float4 *pixels)
{
  ClvPixels run;

  UNROLL
  for (int i = 0; i < CLV_RUN; i++)
    run.pixels[CLV_PIXEL_INDEX (i)] = pixels[i];
  clv_write_colors (cursor, clv_pixels_to_colors (run));
}

INLINE void
clv_make_tile (Frame f, Picture out, int2 corner)
{
  const int2 size = SMALLER (f.size - corner, (int2) (CLV_TILE_WIDTH, CLV_TILE_HEIGHT));
  const int first_row = corner.y >> out.y_shift;
  const int end_row =
      SMALLER (first_row + (CLV_TILE_HEIGHT >> out.y_shift), out.layout.at[out.y_shift].height);
  float4 results[1 << OUT_Y_SHIFT][CLV_TILE_WIDTH];

#define CLV_READ_TILE(name) \
  float4 name[CLV_TILE_PIXELS]; \
  clv_read_tile (f.name, corner, size, name); \
  f.name.known_side = 2 * CLV_REACH + 1; \
  f.name.known_pitch = CLV_TILE_PITCH;
#define CLV_KNOW_PIXELS(name) \
  f.name.known_at = at; \
  f.name.known = name + (y - corner.y + CLV_REACH) * CLV_TILE_PITCH + CLV_REACH + x;

  CLV_WITH_KNOWN (CLV_READ_TILE)
  NO_UNROLL
  for (int chroma_row = first_row; chroma_row < end_row; chroma_row++) {
    const int2 rows = clv_find_pixel_rows (out, chroma_row);

    NO_UNROLL
    for (int part = 0; part <= out.y_shift; part++) {
      const int y = part ? rows.y : rows.x;

      clv_fetch_ahead (out, corner.x, y);
      CLV_PIXEL_LOOP
      for (int x = 0; x < size.x; x++) {
        const int2 at = (int2) (corner.x + x, y);

        CLV_WITH_KNOWN (CLV_KNOW_PIXELS)
        results[part][x] = effect (f, at);
      }
      NO_UNROLL
      for (int x = size.x; x % CLV_RUN != 0; x++)
        results[part][x] = results[part][x - 1];
    }
    NO_UNROLL
    for (int x = 0; x < size.x; x += CLV_RUN) {
      ClvCursor cursor = clv_cursor_at (out, corner.x + x, chroma_row);

      UNROLL
      for (int part = 0; part <= out.y_shift; part++, clv_cursor_advance (&cursor))
        clv_write_run (&cursor, &results[part][x]);
    }
  }
}

INLINE void
clv_apply_effect (Frame f, Picture out)
{
  const int columns = (f.size.x + CLV_TILE_WIDTH - 1) / CLV_TILE_WIDTH;
  const int count = columns * ((f.size.y + CLV_TILE_HEIGHT - 1) / CLV_TILE_HEIGHT);
  const int end = STRIP_START (get_group_id (1) + 1, count);

  NO_UNROLL
  for (int tile = STRIP_START (get_group_id (1), count); tile < end; tile++) {
    clv_make_tile (
        f, out, (int2) (tile % columns * CLV_TILE_WIDTH, tile / columns * CLV_TILE_HEIGHT));
  }
}
