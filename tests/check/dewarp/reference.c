/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

#define FX 140.0
#define FY 133.0
#define CX 72.3
#define CY 44.6
#define RADIANS(degrees) ((degrees) *G_PI / 180)

gchar *
clv_shot_describe (const ClvShot *shot)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "lens-fov=%f fov=%f yaw=%f pitch=%f roll=%f projection=%s", shot->lens_fov,
      shot->fov, shot->yaw, shot->pitch, shot->roll,
      shot->is_panorama ? "equirectangular" : "perspective");
  if (shot->model) {
    g_string_append_printf (text, " fx=%f fy=%f cx=%f cy=%f distortion-model=%s distortion=<", FX,
        FY, CX, CY, shot->model);
    for (guint i = 0; i < shot->n_coefficients; i++)
      g_string_append_printf (text, "%f%s", shot->k[i], i + 1 < shot->n_coefficients ? "," : ">");
  }
  return g_string_free (text, FALSE);
}

/* Turns from the axis of @a towards that of @b. */
static void
turn (gdouble *a, gdouble *b, gdouble radians)
{
  const gdouble first = *a * cos (radians) - *b * sin (radians);

  *b = *a * sin (radians) + *b * cos (radians);
  *a = first;
}

static void
bend (const ClvShot *shot, gdouble *x, gdouble *y, gdouble z)
{
  const gdouble *k = shot->k, angle = atan2 (hypot (*x, *y), z), bearing = atan2 (*y, *x);

  if (!shot->model || g_str_equal (shot->model, "equidistant")) {
    gdouble radius = angle;

    for (gint i = 0; i < 4; i++)
      radius += k[i] * pow (angle, 3 + 2 * i);
    *x = radius * cos (bearing);
    *y = radius * sin (bearing);
    return;
  }

  const gdouble r = tan (angle), r2 = r * r, r4 = r2 * r2, r6 = r4 * r2;
  const gdouble radial =
      (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);
  const gdouble gain = g_str_equal (shot->model, "plumb-bob") ? 1 : radial;
  const gdouble a = gain * *x / z, b = gain * *y / z;
  gdouble axis[3] = { 0, 0, 1 };
  gdouble ray[3] = { radial * *x / z + 2 * k[2] * a * b + k[3] * (r2 + 2 * a * a) + k[8] * r2 +
        k[9] * r4,
    radial * *y / z + k[2] * (r2 + 2 * b * b) + 2 * k[3] * a * b + k[10] * r2 + k[11] * r4, 1 };

  /* The sensor is tilted about x and then y, and the axis still meets it at the origin. */
  for (gint i = 0; i < 2; i++) {
    gdouble *v = i ? axis : ray;

    turn (&v[2], &v[1], k[12]);
    turn (&v[0], &v[2], k[13]);
  }
  *x = axis[2] * ray[0] / ray[2] - axis[0];
  *y = axis[2] * ray[1] / ray[2] - axis[1];
}

gboolean
clv_shot_locate (const ClvShot *shot, gint width, gint height, gdouble point[2])
{
  const gdouble fx = shot->model ? FX : CLV_HEIGHT / RADIANS (shot->lens_fov);
  const gdouble fy = shot->model ? FY : fx;
  const gdouble cx = shot->model ? CX : (CLV_WIDTH - 1) / 2.0;
  const gdouble cy = shot->model ? CY : (CLV_HEIGHT - 1) / 2.0;
  gdouble x = ((point[0] + 0.5) * CLV_WIDTH / width - 0.5 - cx) / fx;
  gdouble y = ((point[1] + 0.5) * CLV_HEIGHT / height - 0.5 - cy) / fy, z = 1;

  if (shot->fov > 0) {
    const gdouble half = RADIANS (shot->fov / 2), edge = shot->is_panorama ? half : tan (half);

    x = edge * (2 * point[0] + 1 - width) / width;
    y = edge * (2 * point[1] + 1 - height) / width;
  }
  if (shot->is_panorama) {
    const gdouble longitude = x, latitude = y;

    if (fabs (latitude) > G_PI_2 || fabs (longitude) > G_PI)
      return FALSE;
    x = y = 0;
    turn (&z, &y, latitude);
    turn (&z, &x, longitude);
  }
  turn (&x, &y, RADIANS (shot->roll));
  turn (&y, &z, RADIANS (shot->pitch));
  turn (&z, &x, RADIANS (shot->yaw));

  const gboolean is_seen = !shot->fold || atan2 (hypot (x, y), z) < shot->fold;
  bend (shot, &x, &y, z);
  point[0] = fx * x + cx;
  point[1] = fy * y + cy;
  return is_seen;
}

static gdouble
weigh (gint taps, gdouble distance)
{
  const gdouble x = fabs (distance);

  if (taps < 4)
    return taps == 1 ? x < 0.5 : MAX (1 - x, 0);
  return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1
      : x < 2  ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2
               : 0;
}

/* The rows of one field of a plane. Pairs are x and y. */
typedef struct {
  const ClvPlane *plane;
  gint field, n_fields;
  gint size[2];
  gdouble spacing[2], first[2]; /* In the frame's pixels. */
} Grid;

static Grid
find_grid (const ClvPicture *picture, guint c, gint field)
{
  const GstVideoInfo *info = &picture->info;
  const gint n = GST_VIDEO_INFO_IS_INTERLACED (info) ? 2 : 1;
  const gint wide = 1 << info->finfo->w_sub[c], tall = 1 << info->finfo->h_sub[c];
  const ClvPlane *plane = &picture->planes[c];

  return (Grid){
    plane, field, n, { plane->width, (plane->height - field + n - 1) / n }, { wide, n * tall },
    { info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED ? 0 : (wide - 1) / 2.0,
        field + (info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED ? 0 : n * (tall - 1) / 2.0) }
  };
}

static gdouble
interpolate (const Grid *grid, gint taps, const gdouble at[2], gdouble black)
{
  gdouble inside[2], coverage = 1, sum = 0;

  for (guint axis = 0; axis < 2; axis++) {
    if (taps == 1 && fabs (at[axis] - floor (at[axis]) - 0.5) < 0.01)
      return NAN;
    inside[axis] = CLAMP (at[axis], 0, grid->size[axis] - 1);
    coverage *= weigh (MIN (taps, 2), at[axis] - inside[axis]);
  }
  for (gint y = (gint) inside[1] - 1; y <= inside[1] + 2; y++) {
    for (gint x = (gint) inside[0] - 1; x <= inside[0] + 2; x++) {
      sum += weigh (taps, x - inside[0]) * weigh (taps, y - inside[1]) *
          *clv_plane_at (grid->plane, CLAMP (x, 0, grid->size[0] - 1),
              CLAMP (y, 0, grid->size[1] - 1) * grid->n_fields + grid->field);
    }
  }
  return black + coverage * (sum - black);
}

static gdouble
render_sample (const ClvShot *shot, gint taps, const Grid *from, const Grid *to,
    const GstVideoInfo *out, gint x, gint y, gdouble black)
{
  gdouble at[5][2];
  guint n_seen = 0;

  /* The sample, and places to each side of it. */
  for (gint i = 0; i < 5; i++) {
    at[i][0] = (x + 0.5 * ((i == 1) - (i == 3))) * to->spacing[0] + to->first[0];
    at[i][1] = (y + 0.5 * ((i == 2) - (i == 4))) * to->spacing[1] + to->first[1];
    n_seen += clv_shot_locate (shot, out->width, out->height, at[i]);
    for (guint axis = 0; axis < 2; axis++)
      at[i][axis] = (at[i][axis] - from->first[axis]) / from->spacing[axis];
  }
  if (n_seen < 5 || fabs (at[0][0] - from->size[0] / 2.0) > from->size[0] / 2.0 + 2 ||
      fabs (at[0][1] - from->size[1] / 2.0) > from->size[1] / 2.0 + 2)
    return n_seen % 5 ? NAN : black;
  for (gint i = 1; i < 3 && taps > 1; i++) {
    if (hypot (at[i][0] - at[0][0], at[i][1] - at[0][1]) > 1.001)
      return NAN;
  }
  return interpolate (from, taps, at[0], black);
}

void
clv_shot_render (const ClvShot *shot, gint taps, const ClvPicture *in, ClvPicture *out)
{
  for (guint c = 0; c < in->n_planes; c++) {
    const gdouble level = (in->full_scale + 1) / 256;
    const gdouble black = !GST_VIDEO_INFO_IS_YUV (&in->info) || c == 3 ? 0 : (c ? 128 : 16) * level;

    for (gint field = 0; field <= GST_VIDEO_INFO_IS_INTERLACED (&in->info); field++) {
      const Grid from = find_grid (in, c, field), to = find_grid (out, c, field);

      for (gint y = 0; y < to.size[1]; y++) {
        for (gint x = 0; x < to.size[0]; x++) {
          const gdouble value = render_sample (shot, taps, &from, &to, &out->info, x, y, black);

          *clv_plane_at (to.plane, x, y * to.n_fields + field) = CLAMP (value, 0, in->full_scale);
        }
      }
    }
  }
}
