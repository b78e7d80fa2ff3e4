/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The results of overlap.cl for a pixel. */

#ifndef CLV_OVERLAP_H
#define CLV_OVERLAP_H

enum {
  HOLE,
  UNSEEN, /* Outside the colour camera's view. */
  SEEN
};

#endif
