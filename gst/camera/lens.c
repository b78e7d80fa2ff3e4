/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lens.h"

#include <math.h>

#define FOLD_DIRECTIONS 32
#define FOLD_STEPS 360 /* From the axis to a right angle. */
#define MAX_ITERATIONS 40
#define MAX_HALVINGS 12
#define TOLERANCE_PIXELS 1e-5

/* On the plane z = 1. */
typedef struct {
  gdouble x, y;
} Point;

static Point
distort_equidistant (const gdouble *k, Point ray)
{
  const gdouble radius = sqrt (ray.x * ray.x + ray.y * ray.y);
  const gdouble angle = atan (radius);
  const gdouble a2 = angle * angle;
  const gdouble bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  const gdouble scale = radius > 0 ? bent / radius : 1;

  return (Point){ ray.x * scale, ray.y * scale };
}

static Point
distort_plumb_bob (const GstClvLens *lens, Point ray)
{
  const gdouble *k = lens->camera.coefficients;
  const gdouble *tilt = lens->tilt;
  const gdouble r2 = ray.x * ray.x + ray.y * ray.y;
  const gdouble radial =
      (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  const Point bent = { ray.x * radial, ray.y * radial };
  const Point t = lens->camera.model == GST_CLV_LENS_MODIFIED_BROWN_CONRADY ? bent : ray;
  const gdouble xy2 = 2 * t.x * t.y;
  const gdouble x = bent.x + k[2] * xy2 + k[3] * (r2 + 2 * t.x * t.x) + r2 * (k[8] + r2 * k[9]);
  const gdouble y = bent.y + k[3] * xy2 + k[2] * (r2 + 2 * t.y * t.y) + r2 * (k[10] + r2 * k[11]);

  if (k[12] == 0 && k[13] == 0)
    return (Point){ x, y };

  const gdouble w = tilt[6] * x + tilt[7] * y + tilt[8];
  return (Point){ tilt[0] * x / w, (tilt[3] * x + tilt[4] * y) / w };
}

static Point
distort (const GstClvLens *lens, Point ray)
{
  return lens->camera.model == GST_CLV_LENS_EQUIDISTANT
      ? distort_equidistant (lens->camera.coefficients, ray)
      : distort_plumb_bob (lens, ray);
}

void
gst_clv_lens_distort (const GstClvLens *lens, gdouble point[2])
{
  const Point bent = distort (lens, (Point){ point[0], point[1] });

  point[0] = bent.x;
  point[1] = bent.y;
}

static gdouble
radius_at_step (gint step)
{
  return tan (MIN (step, FOLD_STEPS - 1e-3) * G_PI_2 / FOLD_STEPS);
}

/* Walks outward along @direction until the picture of the ray stops moving outward. */
static void
find_fold (GstClvLens *lens, Point direction)
{
  gdouble furthest = 0;
  gint step = 1;

  for (; step <= FOLD_STEPS; step++) {
    const gdouble radius = radius_at_step (step);
    const Point bent = distort (lens, (Point){ radius * direction.x, radius * direction.y });
    const gdouble along = bent.x * direction.x + bent.y * direction.y;

    if (!(along > furthest))
      break;
    furthest = along;
    lens->reach = MAX (lens->reach, 1.1 * hypot (bent.x, bent.y));
  }
  lens->unfolded_radius = MIN (lens->unfolded_radius, radius_at_step (step - 1));
  lens->folded_radius = MAX (lens->folded_radius, radius_at_step (step));
}

void
gst_clv_lens_init (GstClvLens *lens, const GstClvCamera *camera)
{
  const gdouble cos_x = cos (camera->coefficients[12]);
  const gdouble sin_x = sin (camera->coefficients[12]);
  const gdouble cos_y = cos (camera->coefficients[13]);
  const gdouble sin_y = sin (camera->coefficients[13]);

  *lens = (GstClvLens){
    .camera = *camera,
    .tilt = { cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x },
    .unfolded_radius = G_MAXDOUBLE,
  };
  for (gint i = 0; i < FOLD_DIRECTIONS; i++) {
    const gdouble angle = 2 * G_PI * i / FOLD_DIRECTIONS;
    find_fold (lens, (Point){ cos (angle), sin (angle) });
  }
}

static gdouble
length_squared (Point point)
{
  return point.x * point.x + point.y * point.y;
}

static Point
miss_of (const GstClvLens *lens, Point ray, Point target)
{
  const Point bent = distort (lens, ray);

  return (Point){ bent.x - target.x, bent.y - target.y };
}

/* Newton's step from @ray, which is off by @miss. Fails where the lens mirrors the picture. */
static gboolean
newton_step (const GstClvLens *lens, Point ray, Point target, Point miss, Point *step)
{
  const gdouble h = 1e-7 * (1 + length_squared (ray));
  const Point right = miss_of (lens, (Point){ ray.x + h, ray.y }, target);
  const Point down = miss_of (lens, (Point){ ray.x, ray.y + h }, target);
  const Point by_x = { right.x - miss.x, right.y - miss.y };
  const Point by_y = { down.x - miss.x, down.y - miss.y };
  const gdouble determinant = by_x.x * by_y.y - by_y.x * by_x.y;

  if (!(determinant > 0))
    return FALSE;
  const gdouble scale = h / determinant;
  *step = (Point){ (by_y.x * miss.y - by_y.y * miss.x) * scale,
    (by_x.y * miss.x - by_x.x * miss.y) * scale };
  return TRUE;
}

/* Takes as much of @step as brings @ray closer to @target without crossing the fold. */
static gboolean
advance (const GstClvLens *lens, Point target, Point *ray, Point *miss, Point *step)
{
  for (gint i = 0; i < MAX_HALVINGS; i++) {
    const gdouble share = 1.0 / (1 << i);
    const Point next = { ray->x + share * step->x, ray->y + share * step->y };
    const Point next_miss = miss_of (lens, next, target);

    if (length_squared (next) < lens->folded_radius * lens->folded_radius &&
        length_squared (next_miss) < length_squared (*miss) &&
        newton_step (lens, next, target, next_miss, step)) {
      *ray = next;
      *miss = next_miss;
      return TRUE;
    }
  }
  return FALSE;
}

/* Moves @ray until the lens bends it to @target. */
static gboolean
undistort (const GstClvLens *lens, Point target, Point *ray)
{
  const gdouble tolerance = TOLERANCE_PIXELS / MAX (lens->camera.fx, fabs (lens->camera.fy));
  Point miss = miss_of (lens, *ray, target);
  Point step;

  if (length_squared (target) > lens->reach * lens->reach ||
      !newton_step (lens, *ray, target, miss, &step))
    return FALSE;

  for (gint i = 0; i < MAX_ITERATIONS; i++) {
    if (length_squared (miss) < tolerance * tolerance)
      return TRUE;
    if (!advance (lens, target, ray, &miss, &step))
      break;
  }
  return FALSE;
}

void
gst_clv_lens_fill_rays (
    const GstClvLens *lens, gint width, gint height, gfloat *rays_x, gfloat *rays_y)
{
  const GstClvCamera *camera = &lens->camera;

  for (gint v = 0; v < height; v++) {
    const gdouble y = (v - camera->cy) / camera->fy;
    gboolean found = FALSE;
    Point ray = { 0, 0 };

    for (gint u = 0; u < width; u++) {
      const Point target = { (u - camera->cx - camera->skew * y) / camera->fx, y };

      /* The neighbour's ray is the quickest start, and the axis the surest. */
      if (!found || !undistort (lens, target, &ray)) {
        ray = (Point){ 0, 0 };
        found = undistort (lens, target, &ray);
      }
      *rays_x++ = found ? (gfloat) ray.x : NAN;
      *rays_y++ = found ? (gfloat) ray.y : NAN;
    }
  }
}
