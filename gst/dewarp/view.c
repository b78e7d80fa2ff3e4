/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "view.h"

#include <math.h>

#include "camera/rigid.h"

#define DEGREE (G_PI / 180)
/* The ray straight behind a fisheye would be a whole circle of its picture. */
#define MOST_FISHEYE_ANGLE (179.5 * DEGREE)
#define FOLD_STEP (0.05 * DEGREE)
#define BISECTIONS 30

static gboolean
is_fisheye (const GstClvView *view)
{
  return view->lens.camera.model == GST_CLV_LENS_EQUIDISTANT;
}

static gdouble
bend_angle (const GstClvView *view, gdouble angle)
{
  const gdouble *k = view->lens.camera.coefficients, a2 = angle * angle;

  return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

/* GstClvLens ends at a right angle, and a fisheye sees further. */
static gdouble
find_fisheye_fold (const GstClvView *view)
{
  gdouble angle = 0;

  while (
      angle < MOST_FISHEYE_ANGLE && bend_angle (view, angle + FOLD_STEP) > bend_angle (view, angle))
    angle += FOLD_STEP;
  return angle;
}

void
gst_clv_view_set_camera (GstClvView *view, const GstClvCamera *camera)
{
  if (gst_clv_camera_equal (&view->lens.camera, camera))
    return;

  gst_clv_lens_init (&view->lens, camera);
  view->widest_angle =
      is_fisheye (view) ? find_fisheye_fold (view) : atan (view->lens.unfolded_radius);
}

GstClvTransform
gst_clv_view_turn (gdouble yaw, gdouble pitch, gdouble roll)
{
  const gdouble vectors[3][3] = { { 0, 0, roll * DEGREE }, { pitch * DEGREE, 0, 0 },
    { 0, yaw * DEGREE, 0 } };
  GstClvTransform turn = GST_CLV_TRANSFORM_IDENTITY;

  for (guint i = 0; i < 3; i++)
    turn = gst_clv_rigid_then (turn, gst_clv_rigid_from_vector (vectors[i], NULL, 1));
  return turn;
}

static void
apply_matrix (const GstClvCamera *camera, gdouble x, gdouble y, gdouble point[2])
{
  point[0] = camera->fx * x + camera->skew * y + camera->cx;
  point[1] = camera->fy * y + camera->cy;
}

static void
undo_matrix (const GstClvCamera *camera, const gdouble point[2], gdouble *x, gdouble *y)
{
  *y = (point[1] - camera->cy) / camera->fy;
  *x = (point[0] - camera->cx - camera->skew * *y) / camera->fx;
}

static void
project_through_lens (const GstClvView *view, const gdouble ray[3], gdouble point[2])
{
  gdouble bent[2] = { ray[0] / ray[2], ray[1] / ray[2] };

  if (is_fisheye (view)) {
    const gdouble radius = hypot (ray[0], ray[1]);
    const gdouble scale = radius > 0 ? bend_angle (view, atan2 (radius, ray[2])) / radius : 0;

    bent[0] = ray[0] * scale;
    bent[1] = ray[1] * scale;
  } else {
    gst_clv_lens_distort (&view->lens, bent);
  }
  apply_matrix (&view->lens.camera, bent[0], bent[1], point);
}

static void
make_ray (gdouble angle, gdouble bearing, gdouble ray[3])
{
  ray[0] = sin (angle) * cos (bearing);
  ray[1] = sin (angle) * sin (bearing);
  ray[2] = cos (angle);
}

static gboolean
unproject_fisheye (const GstClvView *view, const gdouble point[2], gdouble ray[3])
{
  gdouble x, y, low = 0, high = view->widest_angle;

  undo_matrix (&view->lens.camera, point, &x, &y);

  const gdouble bent = hypot (x, y);
  for (guint i = 0; i < BISECTIONS; i++) {
    const gdouble middle = (low + high) / 2;

    *(bend_angle (view, middle) < bent ? &low : &high) = middle;
  }
  make_ray (low, atan2 (y, x), ray);
  return bent <= bend_angle (view, view->widest_angle);
}

static gboolean
unproject_plumb_bob (const GstClvView *view, const gdouble point[2], gdouble ray[3])
{
  GstClvLens shifted = view->lens;
  gfloat x, y;

  /* This makes @point the first pixel. */
  shifted.camera.cx -= point[0];
  shifted.camera.cy -= point[1];
  gst_clv_lens_fill_rays (&shifted, 1, 1, &x, &y);
  ray[0] = x;
  ray[1] = y;
  ray[2] = 1;
  return hypot (ray[0], ray[1]) <= view->lens.unfolded_radius;
}

/* @ray is the real camera's. */
static gboolean
project_into_view (const GstClvView *view, const gdouble ray[3], gdouble point[2])
{
  gdouble own[3] = { 0 };

  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++)
      own[column] += view->rotation.rows[row][column] * ray[row];
  }
  if (view->projection == GST_CLV_PROJECTION_PERSPECTIVE) {
    apply_matrix (&view->ideal, own[0] / own[2], own[1] / own[2], point);
    return own[2] > 0;
  }
  apply_matrix (
      &view->ideal, atan2 (own[0], own[2]), atan2 (own[1], hypot (own[0], own[2])), point);
  return TRUE;
}

gboolean
gst_clv_view_to_input (const GstClvView *view, gdouble point[2])
{
  gdouble own[3] = { 0, 0, 1 }, ray[3] = { 0 };

  undo_matrix (&view->ideal, point, &own[0], &own[1]);
  if (view->projection == GST_CLV_PROJECTION_EQUIRECTANGULAR) {
    const gdouble longitude = own[0], latitude = own[1];

    if (fabs (longitude) > G_PI + 1e-9 || fabs (latitude) > G_PI_2 + 1e-9)
      return FALSE;
    own[0] = sin (longitude) * cos (latitude);
    own[1] = sin (latitude);
    own[2] = cos (longitude) * cos (latitude);
  }
  for (guint row = 0; row < 3; row++) {
    for (guint column = 0; column < 3; column++)
      ray[row] += view->rotation.rows[row][column] * own[column];
  }
  project_through_lens (view, ray, point);
  return atan2 (hypot (ray[0], ray[1]), ray[2]) <= view->widest_angle;
}

gboolean
gst_clv_view_to_output (const GstClvView *view, gdouble point[2])
{
  gdouble ray[3];

  return (is_fisheye (view) ? unproject_fisheye : unproject_plumb_bob) (view, point, ray) &&
      project_into_view (view, ray, point);
}

gboolean
gst_clv_view_find_rim (const GstClvView *view, gdouble bearing, gdouble in[2], gdouble out[2])
{
  gdouble ray[3];

  make_ray (view->widest_angle, bearing, ray);
  project_through_lens (view, ray, in);
  return project_into_view (view, ray, out);
}
