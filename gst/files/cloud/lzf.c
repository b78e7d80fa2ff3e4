/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lzf.h"

#include <string.h>

#define LONG_MATCH 7

/* Each piece starts with a control byte. If its high 3 bits are zero, its low 5 bits give the count
 * of literal bytes that follow. Otherwise the piece copies earlier output: the high bits give the
 * copy's length, and the low bits are the top of its distance. */
gboolean
gst_clv_lzf_unpack (const guint8 *packed, gsize packed_size, guint8 *bytes, gsize size)
{
  gsize read = 0, written = 0;

  while (read < packed_size) {
    const gsize high = packed[read] >> 5, low = packed[read] & 31;
    const gsize operands = high == 0 ? low + 1 : high == LONG_MATCH ? 2 : 1;
    const guint8 *operand = packed + read + 1;

    read += 1 + operands;
    if (read > packed_size)
      return FALSE;

    const gsize length = high == 0 ? operands : high + 2 + (high == LONG_MATCH ? operand[0] : 0);
    const gsize distance = high == 0 ? 0 : (low << 8 | operand[operands - 1]) + 1;
    if (length > size - written || distance > written)
      return FALSE;

    if (high == 0)
      memcpy (bytes + written, operand, length);
    /* A copy may overlap its own output. */
    for (gsize i = written; high > 0 && i < written + length; i++)
      bytes[i] = bytes[i - distance];
    written += length;
  }
  return written == size;
}
