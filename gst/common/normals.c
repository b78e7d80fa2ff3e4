/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "normals.h"

#include <math.h>

GstClvAffine
gst_clv_affine_for_normals (const GstClvTransform *transform)
{
  const gdouble (*m)[4] = transform->rows;
  GstClvTransform cofactors = { 0 };
  gdouble determinant = 0, largest = G_MINDOUBLE;

  for (guint i = 0; i < 9; i++) {
    const guint row = i / 3, column = i % 3;
    const guint r1 = (row + 1) % 3, r2 = (row + 2) % 3, c1 = (column + 1) % 3,
                c2 = (column + 2) % 3;

    cofactors.rows[row][column] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
    largest = MAX (largest, fabs (cofactors.rows[row][column]));
  }
  for (guint column = 0; column < 3; column++)
    determinant += m[0][column] * cofactors.rows[0][column];
  for (guint i = 0; i < 9; i++)
    cofactors.rows[i / 3][i % 3] /= determinant < 0 ? -largest : largest;
  return gst_clv_affine_from_transform (&cofactors);
}
