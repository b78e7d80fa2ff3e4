/* SPDX-License-Identifier: LGPL-2.1-or-later */

#ifndef CLV_LINEAR_LIGHT_H
#define CLV_LINEAR_LIGHT_H

/* What a frame that is made from light takes from the input instead. */
typedef enum {
  KEEP_NOTHING,
  KEEP_CHROMA,
  KEEP_ALL,
} Kept;

#endif
