/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Opens the bricks that a frame's pixels ask for, in the order of those pixels.
 *
 * Each pixel asks for a box of bricks, as two words of @boxes that lie @n_pixels apart. The words
 * hold the lowest brick's x, y and z in 16 bits each, and then each side's length less one in two
 * bits. Each brick of a box is an entry of the hash table.
 *
 * Options: ITEMS. */

#include <cloud.cl>

#include "../common/hash-table.cl"
#include "volume.h"

/* Set in the second word of every box. A pixel without one has 0. */
#define HAS_BOX (1 << 22)

#if !SHAPE_CPU
#define is_any(lane) (lane)
#endif

typedef struct {
  global const uint *boxes;
  global uint *slots;
  uint n_pixels, slot_mask;
  Key origin;
} Entries;

/* Gives the offsets in a box as x + 4 y + 16 z. @sides is the last of them. */
#define FOR_EACH_IN_BOX(offset, sides) \
  for (uint z = 0; z <= ((sides) &48); z += 16) \
    for (uint y = 0; y <= ((sides) &12); y += 4) \
      for (uint offset = z + y; offset <= z + y + ((sides) &3); offset++)

INLINE uint
sides_of (const Entries *entries, uint pixel)
{
  return entries->boxes[entries->n_pixels + pixel] >> 16 & 63;
}

INLINE Key
key_of (const Entries *entries, uint entry)
{
  const uint pixel = (entry & ~HOLDS_ENTRY) / GST_CLV_ENTRIES_A_PIXEL;
  const uint xy = entries->boxes[pixel], z = entries->boxes[entries->n_pixels + pixel];
  const uint4 biased = (uint4) ((xy & 0xffff) + (entry & 3), (xy >> 16) + (entry >> 2 & 3),
      (z & 0xffff) + (entry >> 4 & 3), GST_CLV_REACH);

  return as_int4 (biased) - GST_CLV_REACH + entries->origin;
}

INLINE uint
entry_of (uint pixel, uint offset)
{
  return HOLDS_ENTRY | (pixel * GST_CLV_ENTRIES_A_PIXEL + offset);
}

INLINE void
count_win (global uint *wins, global GstClvTally *tally, uint entry, uint length, int change)
{
  const uint pixel = (entry & ~HOLDS_ENTRY) / GST_CLV_ENTRIES_A_PIXEL;

  atomic_add (wins + pixel, change);
  atomic_add (tally->n_new_in_segment + pixel / length, change);
}

/* Returns false once the frame has more than @n_spare new bricks, which could fill the table. */
INLINE bool
claim_slot (const Entries *entries, uint own, global const Key *keys, global uint *wins,
    global GstClvTally *tally, uint n_spare, uint length)
{
  const Key key = key_of (entries, own);
  uint slot = hash_of (key) & entries->slot_mask, n_probes = 0;

  do {
    const uint held = atomic_cmpxchg (entries->slots + slot, EMPTY, own);

    if (held == EMPTY) {
      count_win (wins, tally, own, length, 1);
      return atomic_inc (&tally->n_new) < n_spare;
    }
    if (is_same_key (held < HOLDS_ENTRY ? keys[held] : key_of (entries, held), key)) {
      const uint rival = held < own ? held : atomic_min (entries->slots + slot, own);

      if (rival > own) {
        count_win (wins, tally, own, length, 1);
        count_win (wins, tally, rival, length, -1);
      }
      return true;
    }
  } while (probe_on (&slot, &n_probes, entries->slot_mask, &tally->errors));
  return false;
}

INLINE intn
differs_from (const Entries *entries, uint pixel, uint earlier)
{
  global const uint *first = entries->boxes, *second = first + entries->n_pixels;

  return (LOAD_LANES (int, first + pixel) != LOAD_LANES (int, first + earlier)) |
      (LOAD_LANES (int, second + pixel) != LOAD_LANES (int, second + earlier));
}

#define N_RECENT (SHAPE_CPU ? 1024 : 1)

/* Counts in @wins, which starts as zeros, each pixel's entries that win a slot. A pixel with the
 * same box as an earlier one can win none, so nearly all pixels skip the atomics. */
kernel void
claim_slots (global const uint *restrict boxes, global uint *restrict slots,
    global const Key *restrict keys, global uint *restrict wins, global GstClvTally *restrict tally,
    GstClvFrustum frustum, uint n_pixels, uint slot_mask, uint n_spare, uint length)
{
  const Entries entries = { boxes, slots, n_pixels, slot_mask, frustum.origin };
  const uint end = SEGMENT_END (n_pixels, length), pitch = frustum.pitch;
  ulong recent[N_RECENT];

  for (int i = 0; i < N_RECENT; i++)
    recent[i] = 0;

  for (uint run = SEGMENT_START (length) + get_local_id (0); run < end; run += ITEMS * LANES) {
    IntLanes asks = { LOAD_LANES (int, boxes + n_pixels + run) != 0 };

    if (run >= pitch)
      asks.all &= differs_from (&entries, run, run - 1) & differs_from (&entries, run, run - pitch);
    if (!is_any (asks.all))
      continue;

    uint pending = 0;
    UNROLL
    for (int i = 0; i < LANES; i++)
      pending |= (asks.at[i] & 1) << i;

    for (; pending; pending &= pending - 1) {
      const uint pixel = run + popcount ((pending - 1) & ~pending);
      const ulong box = (ulong) boxes[n_pixels + pixel] << 32 | boxes[pixel];
      ulong *memo = recent + (box * 0x9e3779b97f4a7c15ul >> 40) % N_RECENT;

      if (*memo == box)
        continue;
      *memo = box;

      const uint sides = sides_of (&entries, pixel);
      FOR_EACH_IN_BOX (offset, sides)
      {
        if (!claim_slot (&entries, entry_of (pixel, offset), keys, wins, tally, n_spare, length))
          return;
      }
    }
  }
}

/* If @entry has won a slot, puts @index there. */
INLINE bool
replace_entry (const Entries *entries, uint entry, Key key, uint index)
{
  for (uint i = 0; i < MAX_PROBES; i++) {
    const uint held =
        atomic_cmpxchg (entries->slots + ((hash_of (key) + i) & entries->slot_mask), entry, index);

    if (held == entry || held == EMPTY)
      return held == entry;
  }
  return false;
}

/* Appends the winners to @keys, and leaves @wins as zeros. */
kernel void
open_bricks (global const uint *restrict boxes, global uint *restrict slots,
    global Key *restrict keys, global uint *restrict wins, global const GstClvTally *restrict tally,
    GstClvFrustum frustum, uint n_pixels, uint slot_mask, uint n_bricks, uint length)
{
  local uint scratch[ITEMS];
  const Entries entries = { boxes, slots, n_pixels, slot_mask, frustum.origin };
  const uint end = tally->n_new_in_segment[get_group_id (0)] ? SEGMENT_END (n_pixels, length) : 0;
  uint next = n_bricks + count_earlier_segments (tally->n_new_in_segment, scratch);

  for (uint first = SEGMENT_START (length); first < end; first += ITEMS) {
    const uint pixel = first + get_local_id (0);
    const uint n_wins = pixel < end ? wins[pixel] : 0;
    uint count;
    uint index = next + scan (n_wins, scratch, &count);

    next += count;
    if (n_wins) {
      const uint sides = sides_of (&entries, pixel);

      FOR_EACH_IN_BOX (offset, sides)
      {
        const Key key = key_of (&entries, entry_of (pixel, offset));

        if (replace_entry (&entries, entry_of (pixel, offset), key, index))
          keys[index++] = key;
      }
      wins[pixel] = 0;
    }
  }
}
