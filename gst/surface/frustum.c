/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frustum.h"

#include <math.h>

#include "camera/lens.h"

/* In bricks. A float vertex so far out is right to an eighth of a voxel. */
#define FURTHEST_CAMERA (1 << 18)
/* The share by which the bounds grow, for the rays between a lens's pixels and its picture's edge.
 */
#define LENS_SLACK 0.05

static void
include_ray (GstClvFieldOfView *view, gdouble x, gdouble y)
{
  /* fmin() and fmax() ignore the NaN of a pixel without a ray. */
  view->low[0] = fmin (view->low[0], x);
  view->low[1] = fmin (view->low[1], y);
  view->high[0] = fmax (view->high[0], x);
  view->high[1] = fmax (view->high[1], y);
}

static void
include_lens (GstClvFieldOfView *view)
{
  const gsize count = (gsize) view->width * view->height;
  g_autofree gfloat *rays = g_new (gfloat, 2 * count);
  GstClvLens lens;

  gst_clv_lens_init (&lens, &view->camera);
  gst_clv_lens_fill_rays (&lens, view->width, view->height, rays, rays + count);
  for (gsize i = 0; i < count; i++)
    include_ray (view, rays[i] * (1 + LENS_SLACK), rays[count + i] * (1 + LENS_SLACK));
}

void
gst_clv_field_of_view_update (
    GstClvFieldOfView *view, const GstClvCamera *camera, gint width, gint height)
{
  if (view->width == width && view->height == height &&
      gst_clv_camera_equal (&view->camera, camera))
    return;

  *view = (GstClvFieldOfView){ *camera, width, height };
  include_ray (view, (-0.5 - camera->cx) / camera->fx, (-0.5 - camera->cy) / camera->fy);
  include_ray (
      view, (width - 0.5 - camera->cx) / camera->fx, (height - 0.5 - camera->cy) / camera->fy);
  if (!gst_clv_camera_is_pinhole (camera))
    include_lens (view);
}

/* Returns the determinant of @map. @inverse is of no use if that is 0. */
static gdouble
invert (const GstClvTransform *map, GstClvTransform *inverse)
{
  const gdouble (*m)[4] = map->rows;
  gdouble determinant = 0;

  for (guint i = 0; i < 9; i++) {
    const guint r1 = (i / 3 + 1) % 3, r2 = (i / 3 + 2) % 3, c1 = (i + 1) % 3, c2 = (i + 2) % 3;

    inverse->rows[i % 3][i / 3] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
  }
  for (guint i = 0; i < 3; i++)
    determinant += m[0][i] * inverse->rows[i][0];
  for (guint i = 0; i < 3; i++) {
    gdouble *row = inverse->rows[i];

    row[3] = -(row[0] * m[0][3] + row[1] * m[1][3] + row[2] * m[2][3]);
    for (guint column = 0; column < 4; column++)
      row[column] /= determinant;
  }
  return determinant;
}

/* One side of the view, whose inside has the camera's points p with dot (@normal, p) >= 0. The side
 * is moved outward, so that a brick is inside if any of its voxels is. */
static cl_float4
place_side (const GstClvTransform *to_camera, const gdouble normal[3])
{
  gdouble side[4] = { 0 };

  for (guint i = 0; i < 12; i++)
    side[i % 4] += normal[i / 4] * to_camera->rows[i / 4][i % 4];
  for (guint axis = 0; axis < 3; axis++) {
    side[axis] *= GST_CLV_BRICK_SIDE;
    side[3] += MAX (side[axis], 0);
  }
  return (cl_float4){ { (cl_float) side[0], (cl_float) side[1], (cl_float) side[2],
      (cl_float) side[3] } };
}

gboolean
gst_clv_frustum_init (GstClvFrustum *frustum, const GstClvFieldOfView *view,
    const GstClvTransform *pose, gdouble voxel_size, gdouble truncation, GError **error)
{
  GstClvTransform to_voxels, to_bricks, to_camera;

  *frustum = (GstClvFrustum){ .pitch = GST_ROUND_UP_16 (view->width) };
  for (guint axis = 0; axis < 3; axis++) {
    const gdouble origin = floor (pose->rows[axis][3] / voxel_size / GST_CLV_BRICK_SIDE);

    if (!(fabs (origin) <= FURTHEST_CAMERA)) {
      return gst_clv_refuse (error,
          "A frame lies %g m from the origin, where floats cannot hold voxel-size=%g. Set "
          "transform to bring the poses near the origin.",
          fabs (pose->rows[axis][3]), voxel_size);
    }
    frustum->origin.s[axis] = (cl_int) origin;
    for (guint column = 0; column < 4; column++) {
      to_voxels.rows[axis][column] = pose->rows[axis][column] / voxel_size;
      to_bricks.rows[axis][column] = to_voxels.rows[axis][column] / GST_CLV_BRICK_SIDE;
    }
    to_voxels.rows[axis][3] -= origin * GST_CLV_BRICK_SIDE + 0.5;
    to_bricks.rows[axis][3] += GST_CLV_REACH - origin;
  }

  const gdouble voxels_a_metre = cbrt (fabs (invert (&to_voxels, &to_camera)));
  if (!isnormal (voxels_a_metre)) {
    return gst_clv_refuse (error,
        "A frame's pose and transform flatten space, which leaves no volume to fuse. Give a matrix "
        "that can be inverted.");
  }

  const gdouble normals[][3] = { { 1, 0, -view->low[0] }, { -1, 0, view->high[0] },
    { 0, 1, -view->low[1] }, { 0, -1, view->high[1] }, { 0, 0, 1 } };
  for (guint i = 0; i < G_N_ELEMENTS (normals); i++)
    frustum->sides[i] = place_side (&to_camera, normals[i]);
  frustum->to_bricks = gst_clv_affine_from_transform (&to_bricks);
  frustum->to_camera = gst_clv_affine_from_transform (&to_camera);
  frustum->pixel_size = (cl_float) (voxels_a_metre / GST_CLV_BRICK_SIDE /
      MIN (fabs (view->camera.fx), fabs (view->camera.fy)));
  frustum->per_truncation = (cl_float) (voxels_a_metre / truncation);
  return TRUE;
}
