/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A hash table of slots, which leads from a key of three whole coordinates to its index in an array
 * of keys. gst/common/hash-table.h is its host's side.
 *
 * New keys come as numbered entries, which an earlier kernel has written. An entry takes an empty
 * slot with its number, so nobody waits for a key to be written, and the lowest number wins among
 * equal keys. A later kernel appends the winners to the array in the order of their numbers. So no
 * index depends on the order of the work-items. */

#include <segments.cl>

#include "hash-table.h"

/* A slot holds the index of a key, or the number of an entry with this bit, or nothing. */
#define HOLDS_ENTRY 0x80000000u
#define EMPTY 0xffffffffu

/* The table is at most two thirds full, so the odds of a longer search are below 1e-30. The limit
 * is needed since kernels run on after an earlier one has failed, and must end whatever the table
 * then holds. */
#define MAX_PROBES 1024

/* w is the same in all keys of a table. */
typedef int4 Key;

INLINE bool
is_same_key (Key a, Key b)
{
  const ulong2 differences = as_ulong2 (a ^ b);

  return (differences.x | differences.y) == 0;
}

INLINE uint
hash_of (Key key)
{
  uint hash = (uint) key.x * 0x9e3779b1u + (uint) key.y * 0x85ebca77u + (uint) key.z * 0xc2b2ae3du;

  hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
  return hash ^ hash >> 13;
}

/* Steps to the next slot, or reports that the search is given up. */
INLINE bool
probe_on (uint *slot, uint *n_probes, uint slot_mask, global uint *errors)
{
  *slot = (*slot + 1) & slot_mask;
  if (++*n_probes < MAX_PROBES)
    return true;
  atomic_or (errors, GST_CLV_HAS_ENDLESS_SEARCH);
  return false;
}

/* The index of @key, or EMPTY. Only for a kernel that changes no slot. */
INLINE uint
find_key (global const uint *slots, uint slot_mask, global const Key *keys, Key key)
{
  const uint first = hash_of (key);

  for (uint i = 0; i < MAX_PROBES; i++) {
    const uint held = slots[(first + i) & slot_mask];

    if (held == EMPTY || (held < HOLDS_ENTRY && is_same_key (keys[held], key)))
      return held;
  }
  return EMPTY;
}

kernel void
clear_slots (global uint4 *restrict quads, uint n_quads, uint length)
{
  FOR_EACH_IN_SEGMENT (i, n_quads, length)
  {
    quads[i] = EMPTY;
  }
}

/* Enters every key into an empty table. */
kernel void
index_keys (global const Key *restrict keys, global uint *restrict slots,
    global uint *restrict errors, uint slot_mask, uint n_keys, uint length)
{
  FOR_EACH_IN_SEGMENT (i, n_keys, length)
  {
    uint slot = hash_of (keys[i]) & slot_mask, n_probes = 0;

    while (atomic_cmpxchg (slots + slot, EMPTY, i) != EMPTY) {
      if (!probe_on (&slot, &n_probes, slot_mask, errors))
        break;
    }
  }
}
