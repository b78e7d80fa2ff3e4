/* SPDX-License-Identifier: LGPL-2.1-or-later */

#ifndef CLV_LINEAR_LIGHT_H
#define CLV_LINEAR_LIGHT_H

/* The components that are taken from the input instead of from the filtered light. */
typedef enum {
  KEEP_NOTHING,
  KEEP_CHROMA,
  KEEP_ALL,
} Kept;

#endif
