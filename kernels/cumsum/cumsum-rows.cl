/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walking a plane as rows of samples, LANES at a time. Sums over time need not know which
 * component a sample belongs to, so this serves every format. */

#include <pixel.cl>
#include <vector.cl>

#include "steps.h"

#if IN_SAMPLE == SAMPLE_U8
#define RAW uchar
#elif IN_SAMPLE == SAMPLE_F32
#define RAW float
#else
#define RAW ushort
#endif

typedef VECTOR (RAW, LANES) Raws;
typedef VECTOR (uint, LANES) Uints;
typedef VECTOR (int, LANES) Ints;
typedef VECTOR (float, LANES) Floats;
#define AS(type, value) PASTE (as_, VECTOR (type, LANES)) (value)

/* Comparisons give -1 in each lane where they hold. Oclgrind gets the optimized negation wrong. */
#if NATIVE_VECTORS
#define ONE_IF(condition) (-AS (uint, condition))
#else
#define ONE_IF(condition) select ((Uints) 0, (Uints) 1, condition)
#endif

/* Where one vector lies. The vector has min (@left, LANES) samples. */
typedef struct {
  size_t in;
  size_t out;
  size_t state;
  int left;
} Place;

INLINE Plane
plane_of_group (Planes planes)
{
  Plane plane = planes.at[0];

  UNROLL
  for (int i = 1; i < 4; i++) {
    if (planes.at[i].rows > 0 && get_group_id (1) >= planes.at[i].first_group)
      plane = planes.at[i];
  }
  return plane;
}

INLINE int
vectors_a_row (Plane plane)
{
  return (plane.samples + LANES - 1) / LANES;
}

INLINE Place
locate (Plane plane, size_t x, int y, int left, int out_sample_size)
{
  const Place place = {
    plane.in_offset + (size_t) SMALLER (y, plane.last_in_row) * plane.in_stride + x * sizeof (Raws),
    plane.out_offset + (size_t) y * plane.out_stride + x * LANES * out_sample_size,
    plane.first_vector + (size_t) y * vectors_a_row (plane) + x,
    left,
  };
  return place;
}

/* FOR_EACH_VECTOR runs a statement that sees x (in vectors), y and left. */
#if SHAPE_CPU

/* A row's short last vector is handled after the loop, so that the loop needs no test for it. */
#define FOR_EACH_VECTOR(plane, statement) \
  for (int y = (get_group_id (1) - plane.first_group) * GROUP_ROWS, end = y + GROUP_ROWS; \
       y < end && y < plane.rows; y++) { \
    size_t x = 0; \
    for (const int left = LANES; x < plane.samples / LANES; x++) \
      statement; \
    const int left = (uint) plane.samples % LANES; \
    if (left > 0) \
      statement; \
  }
#define LOAD_LANES(type, address) LOAD (type, LANES, address)
#define STORE_LANES(type, address, value) STORE (type, LANES, address, value)

#else

#define FOR_EACH_VECTOR(plane, statement) \
  const int x = get_global_id (0), y = get_global_id (1) - plane.first_group * get_local_size (1); \
  const int left = plane.samples - x * LANES; \
  if (left > 0 && y < plane.rows) \
  statement

/* GPUs split an access of unknown alignment into one for each lane. */
#define IS_ALIGNED(type, address) ((size_t) (address) % (LANES * sizeof (type)) == 0)
#define LOAD_LANES(type, address) \
  (IS_ALIGNED (type, address) ? *(global const VECTOR (type, LANES) *) (address) \
                              : LOAD (type, LANES, address))
#define STORE_LANES(type, address, value) \
  if (IS_ALIGNED (type, address)) \
    *(global VECTOR (type, LANES) *) (address) = (value); \
  else \
    STORE (type, LANES, address, value)

#endif

/* A row's last vector may be short; the missing lanes are zeros. */
INLINE Raws
load_raws (global const uchar *address, int left)
{
  if (left >= LANES)
    return LOAD_LANES (RAW, address);

  RAW lanes[LANES] = { 0 };
  for (int i = 0; i < left; i++)
    lanes[i] = ((global const RAW *) address)[i];
  return PASTE (vload, LANES) (0, lanes);
}

#define DEFINE_STORE(name, type) \
  INLINE void name (global uchar *address, int left, VECTOR (type, LANES) value) \
  { \
    if (left >= LANES) { \
      STORE_LANES (type, address, value); \
    } else { \
      type lanes[LANES]; \
      PASTE (vstore, LANES) (value, 0, lanes); \
      for (int i = 0; i < left; i++) \
        ((global type *) address)[i] = lanes[i]; \
    } \
  }

DEFINE_STORE (store_raws, RAW)
DEFINE_STORE (store_uints, uint)

INLINE void
store_spread (global uchar *address, int left, bool takes_root, Floats variance)
{
  store_uints (address, left, AS (uint, takes_root ? sqrt (variance) : variance));
}
