/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lzf.h"

#include <string.h>

#define LONG_MATCH 7

/* Each piece starts with a byte of 3 and 5 bits. If the 3 are zero, the 5 count the plain bytes
 * that follow. Otherwise the 3 are the length of a copy of earlier output, and the 5 are the top of
 * its distance. */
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
