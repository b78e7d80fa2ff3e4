/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The table of marching cubes. */

#pragma once

#include "kernels/surface/volume.h"

G_BEGIN_DECLS

#define GST_CLV_N_CUBE_CASES 256

/* The triangles of a cube whose negative corners are the bits of @negatives. They face the positive
 * corners, and meet those of any neighbouring cube without a gap. */
GstClvCubeCase gst_clv_cube_case_new (guint negatives);

G_END_DECLS
