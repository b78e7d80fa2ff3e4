/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The GPU shape. A group makes one tile. For each channel it filters down a chunk of input columns
 * into local memory, and then along the rows from there. Tiles are sized to need one chunk, unless
 * the picture shrinks so much that they would be too narrow.
 *
 * Three build options leave out what a conversion does not need, since its registers would let
 * fewer groups run at once: READS_BYTES, WEIGHTS_BY_ALPHA, and IS_SIMPLE, with which a pass has at
 * most one channel and a tile one chunk. */

#include "scale-plan.cl"

/* Along the rows, a work-item has one column of ROWS rows. */
#define TILE_WIDTH (ITEMS < MAX_TILE_WIDTH ? ITEMS : MAX_TILE_WIDTH)
#define TILE_HEIGHT (ITEMS / TILE_WIDTH * ROWS)
/* Down the columns, it has a quad at a time: four columns of one row. A chunk has 2^QUAD_BITS. */
#define QUAD_BITS (31 - clz (CHUNK / 4))
/* A gap after every 32 columns keeps every second and every fourth one in different banks. */
#define SKEWED(column) ((column) + ((column) >> 5))
#define PITCH SKEWED (CHUNK)
#define BATCH 4

/* GPUs mask bits much faster than they convert integers. In the mantissa of 2^23 the lowest byte
 * counts in whole numbers, and in that of 2^15 the second does. */
#define RAISE ((float4) (0x1p23f, 0x1p15f, 0x1p23f, 0x1p15f))

/* Each byte plus RAISE. */
INLINE float4
bytes_to_raised_floats (uint word)
{
  const uint4 halves = (uint4) (word, word, word >> 16, word >> 16);

  return as_float4 ((halves & (uint4) (0xff, 0xff00, 0xff, 0xff00)) | as_uint4 (RAISE));
}

/* The taps of one output row. */
typedef struct {
  int first;
  int anchor;
  int count;
  int pitch;
  global const float *weights;
} Taps;

INLINE Taps
find_taps (global const int *table, Axis axis, int origin, int output)
{
  return (Taps){ origin + table[axis.firsts + output], origin + table[axis.anchors + output],
    axis.n_taps, axis.pitch, (global const float *) table + axis.weights + output };
}

/* Four neighbouring columns of a plane of bytes, from the multiple of four @x on. Taps come in
 * batches, whose loads are all under way at once. */
INLINE float4
filter_bytes (global const uchar *in, Component plane, int x, Taps taps)
{
  global const uint *column = (global const uint *) (in + plane.offset + x);
  const int stride = plane.stride / 4;
  const uint anchor_word = column[taps.anchor * stride];
  float4 sum = 0.0f;

  NO_UNROLL
  for (int k = 0; k < taps.count; k += BATCH) {
    uint words[BATCH];
    float weights[BATCH];

    UNROLL
    for (int i = 0; i < BATCH; i++) {
      const bool exists = k + i < taps.count;

      words[i] = exists ? column[(taps.first + k + i) * stride] : 0;
      weights[i] = exists ? taps.weights[(k + i) * taps.pitch] : 0;
    }
    UNROLL
    for (int i = 0; i < BATCH; i++)
      sum +=
          weights[i] * (bytes_to_raised_floats (words[i]) - bytes_to_raised_floats (anchor_word));
  }
  return sum + (bytes_to_raised_floats (anchor_word) - RAISE);
}

INLINE float4
load_quad (global const uchar *in, const Job *job, Component component, int4 x, int y)
{
  global const uchar *row = in + sample_offset (component, 0, y);
  const int4 at = x * component.step;

  if (READS_BYTES)
    return as_float4 ((uint4) (row[at.x], row[at.y], row[at.z], row[at.w]) | 0x4b000000u) - 0x1p23f;
#define AT(offset) load_float (row + (offset), job->in_sample, job->in_shift)
  return (float4) (AT (at.x), AT (at.y), AT (at.z), AT (at.w));
#undef AT
}

INLINE float4
load_source (global const uchar *in, const Job *job, const Source *source, int4 x, int y)
{
  float4 value = 1.0f, alpha = 0.0f;

  if (!WEIGHTS_BY_ALPHA || source->role < ROLE_WEIGHT)
    value = load_quad (in, job, source->own, x, y);
  if (!WEIGHTS_BY_ALPHA)
    return value;

  if (!source->is_subsampled)
    alpha = load_quad (in, job, source->alpha, x, y);
  NO_UNROLL
  for (int i = 0; source->is_subsampled && i < 4; i++, x = x.yzwx)
    alpha =
        (float4) (alpha.yzw, load_chroma_alpha (in, job, source->alpha, source->chroma, x.x, y));
  return value * ALPHA_TO_WEIGHT (job, alpha);
}

/* As filter_bytes(), for any four columns of any format. */
INLINE float4
filter_samples (global const uchar *in, const Job *job, const Source *source, int4 x, Taps taps)
{
  const float4 anchor = load_source (in, job, source, x, taps.anchor);
  float4 sum = anchor;

  NO_UNROLL
  for (int k = 0; k < taps.count; k++)
    sum +=
        taps.weights[k * taps.pitch] * (load_source (in, job, source, x, taps.first + k) - anchor);
  return sum;
}

/* Fills @lines with the input columns from @left up to @end, or a chunk of them, filtered down. */
INLINE void
filter_columns (global const uchar *in, const Job *job, const Source *source,
    global const int *table, Axis axis, int band, int left, int end, local float *lines)
{
  const int top = find_span (table, axis.spans, band).x;
  const bool has_whole_words = (READS_BYTES & !WEIGHTS_BY_ALPHA) != 0 && source->own.step == 1 &&
      ((end + 3) & ~3) <= source->own.width;
  /* A tile that does not shrink the picture often reads half a chunk or less. Simple passes mostly
   * shrink it, and are faster with a constant count. */
  const int quad_bits = IS_SIMPLE || end - left > CHUNK / 2 ? QUAD_BITS : QUAD_BITS - 1;
  const int quads = 1 << quad_bits;

  NO_UNROLL
  for (uint i = get_local_id (0); i < quads * TILE_HEIGHT; i += ITEMS) {
    const int row = i >> quad_bits, quad = i & (quads - 1);
    /* Either way, neighbouring work-items read neighbouring memory. */
    const int4 at =
        has_whole_words ? 4 * quad + (int4) (0, 1, 2, 3) : quad + quads * (int4) (0, 1, 2, 3);
    const Taps taps = find_taps (table, axis, top, band * TILE_HEIGHT + row);

    if (left + at.x < end) {
      const float4 sums = has_whole_words
          ? filter_bytes (in, source->own, left + at.x, taps)
          : filter_samples (in, job, source, SMALLER (left + at, end - 1), taps);
      local float *line = lines + row * PITCH;

      line[SKEWED (at.x)] = sums.x;
      line[SKEWED (at.y)] = sums.y;
      line[SKEWED (at.z)] = sums.z;
      line[SKEWED (at.w)] = sums.w;
    }
  }
}

/* A sum along the rows, which may take several chunks. */
typedef struct {
  float4 anchor;
  float4 differences;
  float weight;
} RowSum;

INLINE float4
load_column (local const float *lines, int column)
{
  lines += SKEWED (column);
  return (float4) (lines[0], lines[PITCH], lines[2 * PITCH], lines[3 * PITCH]);
}

/* Adds those of the @taps, which count from the start of the chunk, that lie in it. Until the
 * anchor's chunk comes, the last column so far stands in for it. */
INLINE void
filter_rows (local const float *lines, Taps taps, RowSum *sum)
{
  const int start = SMALLER (taps.first, taps.anchor);

  if (start < CHUNK && taps.anchor >= 0) {
    const float4 anchor = load_column (lines, SMALLER (taps.anchor, CHUNK - 1));

    if (start < 0)
      sum->differences += sum->weight * (sum->anchor - anchor);
    sum->anchor = anchor;
  }

  for (int k = LARGER (-taps.first, 0); k < SMALLER (taps.count, CHUNK - taps.first); k++) {
    const float weight = taps.weights[k * taps.pitch];

    sum->differences += weight * (load_column (lines, taps.first + k) - sum->anchor);
    sum->weight += weight;
  }
}

/* Indexing an argument by a variable would move it to slow memory, so this chooses among values. */
INLINE ulong
choose (int index, ulong first, ulong second, ulong third, ulong fourth)
{
  return index == 0 ? first : index == 1 ? second : index == 2 ? third : fourth;
}

INLINE void
select_source (Source *source, const Components *all, global const Channel *channel)
{
#define CHOOSE(field) \
  choose ( \
      channel->component, all->at[0].field, all->at[1].field, all->at[2].field, all->at[3].field)
  source->own = (Component){ CHOOSE (offset), CHOOSE (stride), CHOOSE (step), CHOOSE (width) };
#undef CHOOSE
  source->role = channel->role;
  if (source->role != ROLE_WEIGHTED)
    source->is_subsampled = source->role == ROLE_CHROMA_WEIGHT;
}

/* Adds a @target's @values to @words, and stores those if they are complete. They are the rows from
 * @y on of the column @x, counted along the input's axes. */
INLINE uint4
store_target (global uchar *out, const Job *job, global const Target *target, float4 values,
    uint4 words, int x, int y, int rows)
{
  const Component place = target->place;
  const int size = target->word_size, down = job->transposes ? place.step : place.stride;
  global uchar *address =
      out + sample_offset (place, job->transposes ? y : x, job->transposes ? x : y);

  values += target->bias;
  words |= job->out_sample == SAMPLE_F32 ? as_uint4 (values)
                                         : target->set_bits |
          convert_uint4 (CLAMPED (values, 0.0f, job->out_max)) << (uint) target->bit;
  if (size == 0)
    return words;

  if (size == 1 && rows >= ROWS) {
    address[0] = words.x;
    address[down] = words.y;
    address[2 * down] = words.z;
    address[3 * down] = words.w;
    return 0;
  }
  NO_UNROLL
  for (int i = 0; i < SMALLER (rows, ROWS); i++, address += down, words = words.yzwx)
    store_word (address, job, size, words.x);
  return 0;
}

/* Groups run along x over the tiles of the widest pass, and along y over the bands of all. */
kernel __attribute__ ((reqd_work_group_size (ITEMS, 1, 1))) void
scale (global const uchar *restrict in, Components components, global uchar *restrict out,
    global const int *restrict table, Job job)
{
  local float lines[TILE_HEIGHT * PITCH];
  global const Pass *pass = find_pass (table, &job, get_group_id (1));
  const int tile = get_group_id (0), band = get_group_id (1) - pass->first_band;
  const int left = tile * pass->tile_width, width = SMALLER (pass->tile_width, pass->width - left);
  const int column = get_local_id (0) % TILE_WIDTH, row = get_local_id (0) / TILE_WIDTH * ROWS;
  const int n_channels = width > 0 ? pass->n_channels : 0;
  float4 mixed[4] = { 0.0f, 0.0f, 0.0f, 0.0f }, weight = 1.0f;
  Source source = { .alpha = components.at[ALPHA], .chroma = components.at[1] };

  for (int c = 0; c < (IS_SIMPLE ? SMALLER (n_channels, 1) : n_channels); c++) {
    global const Channel *channel = &pass->channels[c];
    const int2 span = find_span (table, channel->x.spans, tile);
    Taps taps = find_taps (table, channel->x, 0, left + SMALLER (column, width - 1));
    RowSum sum = { 0.0f, 0.0f, 0.0f };
    int start = 0;

    select_source (&source, &components, channel);
    do {
      filter_columns (
          in, &job, &source, table, channel->y, band, span.x + start, span.x + span.y, lines);
      barrier (CLK_LOCAL_MEM_FENCE);
      filter_rows (lines + row * PITCH, taps, &sum);
      barrier (CLK_LOCAL_MEM_FENCE);
      taps.first -= CHUNK;
      taps.anchor -= CHUNK;
      start += CHUNK;
    } while (!IS_SIMPLE && start < span.y);

    float4 value = sum.anchor + sum.differences;
    if (WEIGHTS_BY_ALPHA && source.role == ROLE_WEIGHTED)
      value /= weight;
    else
      weight = value;
    UNROLL
    for (int t = 0; t < (IS_SIMPLE ? 1 : 4); t++) {
      if (channel->gains[t] != 0)
        mixed[t] += channel->gains[t] * value;
    }
  }

  const int n_targets = column < width ? pass->n_targets : 0, y = band * TILE_HEIGHT + row;
  uint4 words = 0;

  NO_UNROLL
  for (int t = 0; t < n_targets; t++) {
    words = store_target (
        out, &job, &pass->targets[t], mixed[0], words, left + column, y, pass->height - y);
    /* As an index, t would move the array out of registers. */
    mixed[0] = mixed[1];
    mixed[1] = mixed[2];
    mixed[2] = mixed[3];
  }
}
