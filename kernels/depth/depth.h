/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a cloud's colours come from: the values of the build option COLORING. */

#ifndef CLV_DEPTH_H
#define CLV_DEPTH_H

#define COLORING_NONE 0
#define COLORING_BLACK 1
#define COLORING_ALIGNED 2
#define COLORING_PROJECTED 3
#define N_COLORINGS 4

#endif
