/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernels that read a colour picture (COLOR_ options) and its grey copy (GRAY_ options). They
 * are one program, since each build costs a CPU driver most of a second. */

#include "bias-check.cl"
#include "block-means.cl"
#include "edge-match.cl"
