/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Rotations and rigid motions, in double precision. */

#pragma once

#include "clvision/filter/transform.h"

G_BEGIN_DECLS

/* From a 3x3 @rotation, row by row, and a @translation in units of @metres. Either may be NULL. */
GstClvTransform gst_clv_rigid_new (
    const gdouble *rotation, const gdouble *translation, gdouble metres);
/* The same from a vector along the axis, whose length is the angle. */
GstClvTransform gst_clv_rigid_from_vector (
    const gdouble *vector, const gdouble *translation, gdouble metres);
/* The same from a @quaternion x, y, z, w of any length but 0. */
GstClvTransform gst_clv_rigid_from_quaternion (
    const gdouble *quaternion, const gdouble *translation);

/* The rotation of @motion, as a unit @quaternion x, y, z, w with w >= 0. */
void gst_clv_rigid_get_quaternion (const GstClvTransform *motion, gdouble *quaternion);
/* Takes out the rounding that many products of motions gather. */
GstClvTransform gst_clv_rigid_orthonormalize (GstClvTransform motion);

/* @first, and then @second. They need not be rigid. */
GstClvTransform gst_clv_rigid_then (GstClvTransform first, GstClvTransform second);
GstClvTransform gst_clv_rigid_invert (GstClvTransform motion);

/* Whether @transform keeps lengths, as nearly as numbers typed with two decimals can. */
gboolean gst_clv_is_rigid (const GstClvTransform *transform);
/* How far @motion moves the origin. */
gdouble gst_clv_rigid_get_distance (const GstClvTransform *motion);

G_END_DECLS
