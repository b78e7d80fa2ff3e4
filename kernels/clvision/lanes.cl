/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets one kernel body serve both shapes, for a launch by gst_clv_kernel_run_over().
 *
 * FOR_EACH_RUN (x, y, width, height) declares x and y, and runs its body for the LANES pixels of
 * row y from column x on. A row's last run may reach past the width. On a GPU each work-item has
 * one run of one pixel. On a CPU it has all the runs of a strip of rows, so the body must not
 * return.
 *
 * floatn, intn and uintn have LANES numbers. Combine comparisons with & and |, and choose with ?:,
 * since those operators work for both scalars and vectors. */

#include <pixel.cl>
#include <vector.cl>

#if SHAPE_CPU

#define LANES 8
#define LANES_OF(type) VECTOR (type, LANES)
#define LANE_NUMBERS ((int8) (0, 1, 2, 3, 4, 5, 6, 7))
#define CONVERT_LANES(type, value) CONVERT (type, LANES, value)
#define LOAD_LANES(type, address) LOAD (type, LANES, address)

#define STRIP_START(strip, height) ((int) ((strip) * (height) / get_num_groups (1)))
#define FOR_EACH_RUN(x, y, width, height) \
  for (int y = STRIP_START (get_group_id (1), height), \
           strip_end = STRIP_START (get_group_id (1) + 1, height); \
       y < strip_end; y++) \
    for (int x = 0; x < (width); x += LANES)

#else

#define LANES 1
#define LANES_OF(type) type
#define LANE_NUMBERS 0
#define CONVERT_LANES(type, value) ((type) (value))
#define LOAD_LANES(type, address) (*(global const type *) (address))

#define FOR_EACH_RUN(x, y, width, height) \
  for (int x = get_global_id (0), y = get_global_id (1), pending = x < (width) && y < (height); \
       pending; pending = 0)

#endif

typedef LANES_OF (float) floatn;
typedef LANES_OF (int) intn;
typedef LANES_OF (uint) uintn;

/* For the steps that go lane by lane. */
typedef union {
  floatn all;
  float at[LANES];
} FloatLanes;

typedef union {
  intn all;
  int at[LANES];
} IntLanes;
