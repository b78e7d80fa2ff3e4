/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The geometry of planes. */

#pragma once

#include "common/moments/moments.h"
#include "kernels/cloud/plane.h"

G_BEGIN_DECLS

static inline gdouble
gst_clv_dot (const gdouble a[3], const gdouble b[3])
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

gdouble gst_clv_slab_get_cosine (const GstClvSlab *slab, const cl_float axis[3]);

/* Turns the normal to the origin's side. In a slab that holds the origin, the side is that of
 * @axis, unless that is zeros. */
void gst_clv_slab_orient (GstClvSlab *slab, const cl_float axis[3]);

/* The rigid motion that makes the plane z = 0, puts the origin above (0, 0), and lays the forward
 * direction z along x. Its last row is the plane's a, b, c and d. */
GstClvTransform gst_clv_slab_get_levelling (const GstClvSlab *slab);

/* Lays @slab through points whose @moments count from its centre, along its levelling's axes. FALSE
 * if the points lie along a line, and so fix no plane. */
gboolean gst_clv_slab_refit (GstClvSlab *slab, const GstClvMoments *moments);

/* Roughly how far the two planes part within @reach of the first one's centre. */
gdouble gst_clv_slab_get_separation (const GstClvSlab *a, const GstClvSlab *b, gdouble reach);

G_END_DECLS
