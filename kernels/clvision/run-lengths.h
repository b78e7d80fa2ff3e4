/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How many neighbouring pixels the picture path moves at once. */

#define CLV_CPU_RUN 16
#define CLV_GPU_RUN 4
