/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

#include "clvision/filter/companion.h"

#define FOCAL_LENGTH(sensor) (0.8 * (sensor)->width)

Scene
furnished_room (guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  Scene scene = { .is_painted = TRUE };

  for (guint i = 0; i < 3; i++)
    scene.half_sides[i] =
        (gdouble[]){ 1.6, 0.9, 2.4 }[i] * g_rand_double_range (random, 0.85, 1.15);
  for (guint i = 0; i < N_BALLS; i++) {
    Ball *ball = &scene.balls[i];

    ball->centre[0] = 0.45 * (i - 3.0) + g_rand_double_range (random, -0.2, 0.2);
    ball->centre[1] = g_rand_double_range (random, -0.6, 0.8);
    ball->centre[2] = g_rand_double_range (random, 1.4, 2.2);
    ball->radius = g_rand_double_range (random, 0.15, 0.3);
  }
  return scene;
}

GstClvTransform
pose_at (const gdouble place[3], const gdouble angles[3])
{
  GstClvTransform pose = GST_CLV_TRANSFORM_IDENTITY;

  for (guint axis = 0; axis < 3; axis++) {
    gdouble *a = pose.rows[(axis + 1) % 3], *b = pose.rows[(axis + 2) % 3];

    for (guint i = 0; i < 3; i++) {
      const gdouble former = a[i];

      a[i] = cos (angles[axis]) * former - sin (angles[axis]) * b[i];
      b[i] = sin (angles[axis]) * former + cos (angles[axis]) * b[i];
    }
    pose.rows[axis][3] = place[axis];
  }
  return pose;
}

GstClvTransform
wander (gdouble time)
{
  return pose_at (
      (gdouble[]){ 0.3 * sin (time / 25), 0.08 * sin (time / 9), 0.2 * sin (time / 31) },
      (gdouble[]){ 0.12 * sin (time / 11), -0.55 * sin (time / 22), 0.1 * sin (time / 14) });
}

gchar *
camera_of (const Sensor *sensor)
{
  return g_strdup_printf ("fx=%f fy=%f cx=%f cy=%f distortion=<%f,0.0,0.0,0.0>",
      FOCAL_LENGTH (sensor), FOCAL_LENGTH (sensor), (sensor->width - 1) / 2.0,
      (sensor->height - 1) / 2.0, sensor->k1);
}

GstHarness *
tracker_new (const Sensor *sensor, const gchar *rest)
{
  g_autofree gchar *camera = camera_of (sensor);
  g_autofree gchar *description = g_strdup_printf ("cldepthtrack %s %s", camera, rest);
  g_autofree gchar *caps = depth_caps (sensor->format, sensor->width, sensor->height);

  return clv_harness_new (description, caps);
}

/* The depth at pixel (u, v), and the place that is seen there. */
static gdouble
trace (const Scene *scene, const Sensor *sensor, const GstClvTransform *pose, gdouble u, gdouble v,
    gdouble place[3])
{
  const gdouble x = (u - (sensor->width - 1) / 2.0) / FOCAL_LENGTH (sensor);
  const gdouble y = (v - (sensor->height - 1) / 2.0) / FOCAL_LENGTH (sensor);
  gdouble unbend = 1, ray[3], z = INFINITY;

  for (guint i = 0; i < 12 && sensor->k1 != 0; i++)
    unbend = 1 / (1 + sensor->k1 * (x * x + y * y) * unbend * unbend);
  for (guint i = 0; i < 3; i++) {
    ray[i] = (pose->rows[i][0] * x + pose->rows[i][1] * y) * unbend + pose->rows[i][2];
    z = MIN (z, (copysign (scene->half_sides[i], ray[i]) - pose->rows[i][3]) / ray[i]);
  }
  for (const Ball *ball = scene->balls; ball < scene->balls + N_BALLS; ball++) {
    gdouble a = 0, b = 0, c = -ball->radius * ball->radius;

    for (guint i = 0; i < 3; i++) {
      const gdouble way = ball->centre[i] - pose->rows[i][3];

      a += ray[i] * ray[i];
      b += ray[i] * way;
      c += way * way;
    }
    if (ball->radius > 0 && b > 0 && b * b > a * c)
      z = MIN (z, (b - sqrt (b * b - a * c)) / a);
  }
  for (guint i = 0; i < 3; i++)
    place[i] = pose->rows[i][3] + z * ray[i];
  return z;
}

/* Noise with a standard deviation of 1. */
static gdouble
noise_from (GRand *random)
{
  const guint32 bits = g_rand_int (random);

  return ((bits & 1023) + (bits >> 10 & 1023) + (bits >> 20 & 1023) - 1534.5) / 512;
}

/* The corners are darker, as behind a real lens. */
static void
attach_color (GstBuffer *frame, const Scene *scene, const Sensor *sensor,
    const GstClvTransform *pose, GRand *random)
{
  const gint scale = sensor->color_scale;
  const gint width = sensor->width * scale, height = sensor->height * scale;
  const gsize stride = GST_ROUND_UP_4 (3 * width);
  guint8 *pixels = g_malloc0 (stride * height);

  for (gint v = 0; v < height; v++) {
    for (gint u = 0; u < width; u++) {
      const gdouble across = (u - width / 2.0) / width, down = (v - height / 2.0) / width;
      gdouble p[3], level = 120 * (1 - 0.5 * (across * across + down * down));

      trace (scene, sensor, pose, (u + 0.5) / scale - 0.5, (v + 0.5) / scale - 0.5, p);
      if (scene->is_painted)
        level *=
            1 + 0.2 * (sin (11 * p[0] + 3 * sin (4 * p[1])) + sin (13 * p[1] + 7 * p[2] + p[0]));
      level = level * (sensor->exposure > 0 ? sensor->exposure : 1) + 3 * noise_from (random);
      memset (pixels + v * stride + (gsize) 3 * u, (gint) CLAMP (level, 0, 255), 3);
    }
  }

  g_autoptr (GstBuffer) color = gst_buffer_new_wrapped (pixels, stride * height);
  g_autofree gchar *text =
      g_strdup_printf ("video/x-raw,format=RGB,width=%d,height=%d,framerate=30/1", width, height);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  gst_clv_companion_attach (frame, color, caps);
}

GstBuffer *
render (const Scene *scene, const Sensor *sensor, GstClvTransform pose, guint number)
{
  const gboolean is_float = g_str_equal (sensor->format, "F32");
  g_autoptr (GRand) random = g_rand_new_with_seed (sensor->fixed_noise ? 0 : number);
  g_autofree gfloat *raw = g_new (gfloat, (gsize) sensor->width * sensor->height);

  for (gint i = 0; i < sensor->width * sensor->height; i++) {
    const div_t pixel = div (i, sensor->width);
    gdouble place[3], z = trace (scene, sensor, &pose, pixel.rem, pixel.quot, place);

    z += sensor->noise * z * z / 4 * noise_from (random);
    if (sensor->noise > 0 && g_rand_int (random) % 100 == 0)
      z = is_float ? NAN : 0;
    raw[i] = (gfloat) (is_float ? z : round (1000 * z));
  }

  GstBuffer *frame = depth_buffer (sensor->format, sensor->width, sensor->height, raw, 0);
  GST_BUFFER_PTS (frame) = number * GST_SECOND / 30;
  if (sensor->color_scale > 0)
    attach_color (frame, scene, sensor, &pose, random);
  return frame;
}

static Result
read_result (const GstStructure *fields)
{
  const GValue *numbers = gst_structure_get_value (fields, "transform");
  Result result = { 0 };

  fail_unless (gst_structure_get_boolean (fields, "tracked", &result.is_tracked));
  fail_unless_equals_int (gst_value_array_get_size (numbers), 12);
  for (guint i = 0; i < 12; i++)
    result.pose.rows[i / 4][i % 4] = g_value_get_double (gst_value_array_get_value (numbers, i));
  return result;
}

Result
pop_result (GstHarness *harness)
{
  g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_ELEMENT);

  fail_unless (message && gst_message_has_name (message, "cldepthtrack"));

  const GstStructure *fields = gst_message_get_structure (message);
  Result result = read_result (fields);
  fail_unless (gst_structure_has_field_typed (fields, "running-time", G_TYPE_UINT64));
  fail_unless (gst_structure_get (
      fields, "inliers", G_TYPE_DOUBLE, &result.inliers, "rms", G_TYPE_DOUBLE, &result.rms, NULL));
  fail_unless (result.inliers >= 0 && result.inliers <= 1 && result.rms >= 0);
  return result;
}

Result
track (GstHarness *harness, GstBuffer *frame)
{
  g_autoptr (GstBuffer) output = clv_harness_process (harness, frame);
  const Result result = pop_result (harness);
  const Result of_meta = read_result (
      gst_custom_meta_get_structure (gst_buffer_get_custom_meta (output, GST_CLV_TRANSFORM_META)));

  fail_unless_equals_int (of_meta.is_tracked, result.is_tracked);
  for (guint i = 0; i < 12; i++)
    fail_unless (of_meta.pose.rows[i / 4][i % 4] == result.pose.rows[i / 4][i % 4]);
  return result;
}

void
expect_pose (Result result, GstClvTransform origin, GstClvTransform pose, gdouble metres)
{
  fail_unless (result.is_tracked, "lost, with inliers %g", result.inliers);
  for (guint column = 0; column < 4; column++) {
    gdouble error = 0;

    for (guint row = 0; row < 3; row++) {
      gdouble found = column == 3 ? origin.rows[row][3] : 0;

      for (guint i = 0; i < 3; i++)
        found += origin.rows[row][i] * result.pose.rows[i][column];
      error = hypot (error, found - pose.rows[row][column]);
    }
    fail_unless (error <= metres, "column %u is off by %g", column, error);
  }
}
