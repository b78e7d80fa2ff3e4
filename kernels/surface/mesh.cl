/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Marching cubes over a volume's bricks. A cube has eight voxels as corners, and counts if enough
 * frames have seen all of them. An edge of such a cube has a vertex if its ends differ in sign.
 * Cubes and edges belong to their lowest voxel, so neighbours share their vertices.
 *
 * A work-item takes a row of eight voxels at a time, and works on one bit for each.
 *
 * 1. sign_rows() finds the voxels that count, their signs, and each brick's neighbours.
 * 2. mark_rows() finds and counts the vertices and triangles. The host then makes room for them.
 * 3. write_vertices() and write_triangles() write them in the order of their rows.
 *
 * Options: ITEMS. */

#include <cloud.cl>

#include "../common/hash-table.cl"
#include "volume.h"

#define N_LINKS 27
#define NO_ROW EMPTY

/* A row's signs have the voxels that count in their low half, and the negative ones in the high. */
#define NEGATIVE_SHIFT 16
/* A row's marks have eight bits for the vertices on the edges along each axis, and then eight for
 * the cubes with triangles. */
#define VERTEX_MARKS 0xffffffu
#define CUBE_SHIFT 24

/* A vertex stays this share of a voxel from the ends of its edge, so that no triangle collapses. */
#define CLEARANCE 0.01f

/* The row that holds the voxel (x, y, z), counted from the start of @row, or NO_ROW. */
INLINE uint
row_beside (global const uint *links, uint row, int x, int y, int z)
{
  const int to_y = (int) (row & 7) + y, to_z = (int) (row >> 3 & 7) + z;
  const uint brick = links[row / GST_CLV_BRICK_ROWS * N_LINKS + N_LINKS / 2 + (x >> 3) +
      3 * (to_y >> 3) + 9 * (to_z >> 3)];

  return brick == EMPTY ? NO_ROW : brick * GST_CLV_BRICK_ROWS + (to_z & 7) * 8 + (to_y & 7);
}

INLINE uint
lowest_bit (uint bits)
{
  return popcount ((bits - 1) & ~bits);
}

kernel void
sign_rows (global const GstClvBrick *restrict bricks, global const Key *restrict keys,
    global const uint *restrict slots, global uint *restrict links, global uint *restrict signs,
    uint slot_mask, int min_sightings, uint n_rows, uint length)
{
  FOR_EACH_IN_SEGMENT (row, n_rows, length)
  {
    const uint index = row / GST_CLV_BRICK_ROWS;
    const int own = row % GST_CLV_BRICK_ROWS;
    const int8 distances = CONVERT (int, 8, LOAD (short, 8, bricks[index].distances + 8 * own));
    const int8 sightings = CONVERT (int, 8, LOAD (ushort, 8, bricks[index].sightings + 8 * own));
    const int8 bits = (int8) (1, 2, 4, 8, 16, 32, 64, 128);
    const int8 eight =
        ((sightings >= min_sightings) & bits) | ((distances < 0) & bits << NEGATIVE_SHIFT);
    const int4 four = eight.lo | eight.hi;

    signs[row] = four.x | four.y | four.z | four.w;
    if (own < N_LINKS) {
      const Key step = (Key) (own % 3 - 1, own / 3 % 3 - 1, own / 9 - 1, 0);

      links[index * N_LINKS + own] = find_key (slots, slot_mask, keys, keys[index] + step);
    }
  }
}

/* The signs of ten voxels, from x = -1 on, in the row that is (@y, @z) from @row. */
INLINE uint
load_wide_signs (global const uint *links, global const uint *signs, uint row, int y, int z)
{
  const uint firsts = 1 | 1 << NEGATIVE_SHIFT;
  const uint left = row_beside (links, row, -1, y, z), middle = row_beside (links, row, 0, y, z),
             right = row_beside (links, row, 8, y, z);

  return (left == NO_ROW ? 0 : signs[left] >> 7 & firsts) |
      (middle == NO_ROW ? 0 : signs[middle] << 1) |
      (right == NO_ROW ? 0 : (signs[right] & firsts) << 9);
}

/* The wide signs of the four rows that a row's cubes span, by y + 2 z. */
INLINE uint4
load_corners (global const uint *links, global const uint *signs, uint row)
{
  return (uint4) (load_wide_signs (links, signs, row, 0, 0),
      load_wide_signs (links, signs, row, 1, 0), load_wide_signs (links, signs, row, 0, 1),
      load_wide_signs (links, signs, row, 1, 1));
}

/* A bit for each negative corner of the cube at @x. */
INLINE uint
case_of (uint4 corners, uint x)
{
  const uint4 pairs = corners >> (NEGATIVE_SHIFT + 1 + x) & 3;

  return pairs.x | pairs.y << 2 | pairs.z << 4 | pairs.w << 6;
}

/* Of the cubes between four rows, those whose corners all have their bit set. */
INLINE uint
whole_cubes (uint a, uint b, uint c, uint d)
{
  const uint all = a & b & c & d;

  return all & all >> 1;
}

INLINE uint
find_marks (global const uint *links, global const uint *signs, uint row, uint4 corners)
{
  const uint4 negative = corners >> NEGATIVE_SHIFT;
  const uint is_even = whole_cubes (negative.x, negative.y, negative.z, negative.w) |
      whole_cubes (~negative.x, ~negative.y, ~negative.z, ~negative.w);

  if ((~is_even & 0x1fe) == 0)
    return 0;

    /* An edge lies between four cubes, which may belong to the rows before this one. */
#define SIGNS(y, z) load_wide_signs (links, signs, row, y, z)
  const uint above = SIGNS (-1, 0), before = SIGNS (0, -1);
  const uint own = whole_cubes (corners.x, corners.y, corners.z, corners.w);
  const uint along_y = own | whole_cubes (before, SIGNS (1, -1), corners.x, corners.y);
  const uint along_z = own | whole_cubes (above, SIGNS (-1, 1), corners.x, corners.z);
  const uint along_x = along_y | along_z | whole_cubes (SIGNS (-1, -1), before, above, corners.x);
#undef SIGNS
  const uint4 wide = (uint4) (along_x & (negative.x ^ negative.x >> 1),
      (along_y | along_y << 1) & (negative.x ^ negative.y),
      (along_z | along_z << 1) & (negative.x ^ negative.z), own & ~is_even);
  const uint4 bytes = wide >> 1 & 0xff;

  return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << CUBE_SHIFT;
}

INLINE uint
count_triangles (global const GstClvCubeCase *cases, uint4 corners, uint row_marks)
{
  uint count = 0;

  for (uint cubes = row_marks >> CUBE_SHIFT; cubes; cubes &= cubes - 1)
    count += cases[case_of (corners, lowest_bit (cubes))].n_triangles;
  return count;
}

/* @counts gets the vertices of each segment, and then the triangles of each. */
kernel void
mark_rows (global const uint *restrict links, global const uint *restrict signs,
    global const GstClvCubeCase *restrict cases, global uint *restrict marks,
    global uint *restrict counts, uint n_rows, uint length)
{
  local uint scratch[ITEMS];
  uint n_vertices = 0, n_triangles = 0;

  FOR_EACH_IN_SEGMENT (row, n_rows, length)
  {
    uint row_marks = 0;

    if (signs[row] & 0xff) {
      const uint4 corners = load_corners (links, signs, row);

      row_marks = find_marks (links, signs, row, corners);
      n_vertices += popcount (row_marks & VERTEX_MARKS);
      n_triangles += count_triangles (cases, corners, row_marks);
    }
    marks[row] = row_marks;
  }
  scan (n_vertices, scratch, &n_vertices);
  scan (n_triangles, scratch, &n_triangles);
  if (get_local_id (0) == 0) {
    counts[get_group_id (0)] = n_vertices;
    counts[get_num_groups (0) + get_group_id (0)] = n_triangles;
  }
}

typedef struct {
  global const GstClvBrick *bricks;
  global const int *colors;
  global const uint *links;
  uint row; /* Voxels count from its start. */
} Field;

/* Gives false, and leaves @distance, if no frame has seen a surface near the voxel. */
INLINE bool
load_distance (const Field *field, int4 at, float *distance)
{
  const uint row = row_beside (field->links, field->row, at.x, at.y, at.z);
  const uint voxel = row % GST_CLV_BRICK_ROWS * 8 + (at.x & 7);

  if (row == NO_ROW || field->bricks[row / GST_CLV_BRICK_ROWS].sightings[voxel] == 0)
    return false;
  *distance = field->bricks[row / GST_CLV_BRICK_ROWS].distances[voxel];
  return true;
}

INLINE int4
step_along (uint axis)
{
  return (int4) (axis == 0, axis == 1, axis == 2, 0);
}

/* The slope along @step at a voxel whose distance is @own, from the neighbours that it has. */
INLINE float
slope_at (const Field *field, int4 at, int4 step, float own)
{
  float before = own, after = own;
  const bool has_before = load_distance (field, at - step, &before);
  const bool has_after = load_distance (field, at + step, &after);

  return (after - before) * (has_before && has_after ? 0.5f : 1.0f);
}

/* The colour at @share of the way between two voxels, in the bytes of a cloud's. */
INLINE uint
color_between (const Field *field, int4 start, int4 end, float share)
{
  const int first = field->colors[(size_t) field->row * 8 + start.x];
  const uint end_row = row_beside (field->links, field->row, end.x, end.y, end.z);
  const int second = field->colors[(size_t) end_row * 8 + (end.x & 7)];
  const int4 shifts = (int4) (0, 10, 20, 0);
  const float4 from = CONVERT (float, 4, (int4) (first ? first : second) >> shifts & 1023);
  const float4 to = CONVERT (float, 4, (int4) (second ? second : first) >> shifts & 1023);
  const int4 levels = CONVERT (int, 4, (from + share * (to - from)) * 0.25f + 0.5f);

  return OPAQUE_BLACK | levels.z << 16 | levels.y << 8 | levels.x;
}

INLINE void
store_triple (global uint *words, float4 triple)
{
  words[0] = as_uint (triple.x);
  words[1] = as_uint (triple.y);
  words[2] = as_uint (triple.z);
}

INLINE void
write_vertex (
    const Field *field, int4 row_start, uint mark, GstClvVertexFormat format, global uint *vertex)
{
  const uint axis = mark / 8;
  const int4 start = (int4) (mark % 8, 0, 0, 0), end = start + step_along (axis);
  const float4 along = CONVERT (float, 4, step_along (axis));
  float first = 0, second = 0;

  load_distance (field, start, &first);
  load_distance (field, end, &second);

  const float share = CLAMPED (first / (first - second), CLEARANCE, 1 - CLEARANCE);
  store_triple (
      vertex, (CONVERT (float, 4, row_start + start) + (0.5f + share * along)) * format.voxel_size);
  if (format.color)
    vertex[format.color] =
        format.has_colors ? color_between (field, start, end, share) : OPAQUE_BLACK;
  if (!format.normal)
    return;

  /* The ends differ in sign, so the gradient is never 0. */
  float4 gradient = (second - first) * along;
  NO_UNROLL
  for (uint turn = 1; turn < 3; turn++) {
    const int4 step = step_along ((axis + turn) % 3);

    gradient += CONVERT (float, 4, step) *
        ((1 - share) * slope_at (field, start, step, first) +
            share * slope_at (field, end, step, second));
  }
  const float4 squares = gradient * gradient;
  store_triple (vertex + format.normal, gradient / sqrt (squares.x + squares.y + squares.z));
}

/* @firsts gets the index of each row's first vertex. */
kernel void
write_vertices (global const GstClvBrick *restrict bricks, global const int *restrict colors,
    global const Key *restrict keys, global const uint *restrict links,
    global const uint *restrict marks, global const uint *restrict counts,
    global uint *restrict firsts, global uint *restrict out, GstClvVertexFormat format, uint n_rows,
    uint length)
{
  local uint scratch[ITEMS];
  const uint end = SEGMENT_END (n_rows, length);
  uint next = count_earlier_segments (counts, scratch);

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint row = first + get_local_id (0);
    uint pending = row < end ? marks[row] & VERTEX_MARKS : 0, count;
    uint index = next + scan (popcount (pending), scratch, &count);
    const Field field = { bricks, colors, links, row };

    next += count;
    if (pending)
      firsts[row] = index;
    for (; pending; pending &= pending - 1) {
      const int4 row_start = keys[row / GST_CLV_BRICK_ROWS] * GST_CLV_BRICK_SIDE +
          (int4) (0, row & 7, row >> 3 & 7, 0);

      write_vertex (&field, row_start, lowest_bit (pending), format,
          out + format.first_word + (size_t) index++ * format.words);
    }
  }
}

/* Also writes the mesh's header. The triangles start at @first_word. */
kernel void
write_triangles (global const uint *restrict links, global const uint *restrict signs,
    global const GstClvCubeCase *restrict cases, global const uint *restrict marks,
    global const uint *restrict counts, global const uint *restrict firsts,
    global uint *restrict out, uint n_vertices, uint n_triangles, uint first_word, uint n_rows,
    uint length)
{
  local uint scratch[ITEMS];
  const uint end = SEGMENT_END (n_rows, length);
  uint next = count_earlier_segments (counts + get_num_groups (0), scratch);

  if (get_global_id (0) == 0) {
    out[0] = n_vertices;
    out[1] = n_triangles;
  }

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint row = first + get_local_id (0);
    const uint row_marks = row < end ? marks[row] : 0;
    const uint4 corners = row_marks >> CUBE_SHIFT ? load_corners (links, signs, row) : (uint4) 0;
    uint count;
    const uint index = next + scan (count_triangles (cases, corners, row_marks), scratch, &count);
    global uint *word = out + first_word + (size_t) 3 * index;

    next += count;
    for (uint cubes = row_marks >> CUBE_SHIFT; cubes; cubes &= cubes - 1) {
      const uint cube = lowest_bit (cubes);
      global const GstClvCubeCase *cube_case = cases + case_of (corners, cube);

      for (int i = 0; i < 3 * cube_case->n_triangles; i++) {
        const uint edge = cube_case->edges[i], x = cube + (edge & 1);
        const uint owner = row_beside (links, row, x, edge >> 1 & 1, edge >> 2 & 1);

        *word++ = firsts[owner] + popcount (marks[owner] & ((1u << ((edge & 24) + (x & 7))) - 1));
      }
    }
  }
}
