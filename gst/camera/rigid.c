/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rigid.h"

#include <math.h>

#define ROTATION_TOLERANCE 0.02

GstClvTransform
gst_clv_rigid_new (const gdouble *rotation, const gdouble *translation, gdouble metres)
{
  GstClvTransform motion = GST_CLV_TRANSFORM_IDENTITY;

  for (guint i = 0; rotation && i < 9; i++)
    motion.rows[i / 3][i % 3] = rotation[i];
  for (guint row = 0; translation && row < 3; row++)
    motion.rows[row][3] = translation[row] * metres;
  return motion;
}

/* Rodrigues' formula. */
GstClvTransform
gst_clv_rigid_from_vector (const gdouble *vector, const gdouble *translation, gdouble metres)
{
  const gdouble angle = hypot (hypot (vector[0], vector[1]), vector[2]);
  const gdouble scale = angle > 0 ? 1 / angle : 0;
  const gdouble axis[3] = { vector[0] * scale, vector[1] * scale, vector[2] * scale };
  const gdouble cross[9] = { 0, -axis[2], axis[1], axis[2], 0, -axis[0], -axis[1], axis[0], 0 };
  gdouble rotation[9];

  for (guint i = 0; i < 9; i++) {
    rotation[i] = (i % 4 == 0 ? cos (angle) : 0) + (1 - cos (angle)) * axis[i / 3] * axis[i % 3] +
        sin (angle) * cross[i];
  }
  return gst_clv_rigid_new (rotation, translation, metres);
}

GstClvTransform
gst_clv_rigid_from_quaternion (const gdouble *quaternion, const gdouble *translation)
{
  const gdouble sine = hypot (hypot (quaternion[0], quaternion[1]), quaternion[2]);
  const gdouble scale = sine > 0 ? 2 * atan2 (sine, quaternion[3]) / sine : 0;
  const gdouble vector[] = { quaternion[0] * scale, quaternion[1] * scale, quaternion[2] * scale };

  return gst_clv_rigid_from_vector (vector, translation, 1);
}

/* Each row of @products is the quaternion times four times one of its own components. The row of
 * the largest component keeps most digits. */
void
gst_clv_rigid_get_quaternion (const GstClvTransform *motion, gdouble *quaternion)
{
  const gdouble (*r)[4] = motion->rows;
  const gdouble trace = r[0][0] + r[1][1] + r[2][2];
  gdouble products[4][4] = { [3][3] = 1 + trace };
  guint largest = 3;

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      products[i][j] = r[i][j] + r[j][i] + (i == j ? 1 - trace : 0);
    products[i][3] = products[3][i] = r[(i + 2) % 3][(i + 1) % 3] - r[(i + 1) % 3][(i + 2) % 3];
    largest = products[i][i] > products[largest][largest] ? i : largest;
  }

  const gdouble *row = products[largest];
  const gdouble length = copysign (hypot (hypot (row[0], row[1]), hypot (row[2], row[3])), row[3]);
  for (guint i = 0; i < 4; i++)
    quaternion[i] = row[i] / length;
}

GstClvTransform
gst_clv_rigid_orthonormalize (GstClvTransform motion)
{
  const gdouble translation[] = { motion.rows[0][3], motion.rows[1][3], motion.rows[2][3] };
  gdouble quaternion[4];

  gst_clv_rigid_get_quaternion (&motion, quaternion);
  return gst_clv_rigid_from_quaternion (quaternion, translation);
}

GstClvTransform
gst_clv_rigid_then (GstClvTransform first, GstClvTransform second)
{
  GstClvTransform both;

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 4; column++) {
      both.rows[row][column] = column == 3 ? second.rows[row][3] : 0;
      for (guint i = 0; i < 3; i++)
        both.rows[row][column] += second.rows[row][i] * first.rows[i][column];
    }
  }
  return both;
}

GstClvTransform
gst_clv_rigid_invert (GstClvTransform motion)
{
  GstClvTransform inverse = { 0 };

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++) {
      inverse.rows[row][column] = motion.rows[column][row];
      inverse.rows[row][3] -= motion.rows[column][row] * motion.rows[column][3];
    }
  }
  return inverse;
}

gboolean
gst_clv_is_rigid (const GstClvTransform *transform)
{
  for (guint i = 0; i < 9; i++) {
    const gdouble *a = transform->rows[i / 3];
    const gdouble *b = transform->rows[i % 3];

    if (!(fabs (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] - (a == b)) < ROTATION_TOLERANCE))
      return FALSE;
  }
  return TRUE;
}

gdouble
gst_clv_rigid_get_distance (const GstClvTransform *motion)
{
  return hypot (hypot (motion->rows[0][3], motion->rows[1][3]), motion->rows[2][3]);
}
