/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scan.h"

#include <math.h>

#include "clvision/filter/companion.h"

GstClvTransform
orbit (guint number, guint count, gdouble distance)
{
  const gdouble z = 1 - 2 * (number + 0.5) / count, r = sqrt (1 - z * z);
  const gdouble x = cos (2.39996 * number), y = sin (2.39996 * number);

  return (GstClvTransform){ { { -y, z * x, -r * x, distance * r * x },
      { x, z * y, -r * y, distance * r * y }, { 0, -r, -z, distance * z } } };
}

GstClvTransform
facing_z (gdouble z)
{
  return (GstClvTransform){ { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, z } } };
}

GstHarness *
scan_new (const Camera *camera, const gchar *rest)
{
  g_autofree gchar *description = g_strdup_printf (
      "cldepthfuse fx=%d fy=%d cx=%g cy=%g distortion=<%f,0.0,0.0,0.0> %s", camera->width,
      camera->width, (camera->width - 1) / 2.0, (camera->height - 1) / 2.0, camera->k1, rest);
  g_autofree gchar *caps =
      g_strdup_printf ("video/x-raw, format=GRAY16_LE, width=%d, height=%d, framerate=25/1",
          camera->width, camera->height);

  return clv_harness_new (description, caps);
}

/* The depth at a share (u, v) of the picture, or 0. @point gets the place in the scene. */
static gdouble
cast (const Scene *scene, const Camera *camera, const GstClvTransform *pose, gdouble u, gdouble v,
    gdouble point[3])
{
  const gdouble bent[] = { u - 0.5, (v - 0.5) * camera->height / camera->width };
  gdouble ray[3], scale = 1, depth = INFINITY, along = 0, length = 0, distance = 0;

  for (guint i = 0; camera->k1 != 0 && i < 20; i++)
    scale = 1 / (1 + camera->k1 * scale * scale * (bent[0] * bent[0] + bent[1] * bent[1]));
  for (guint i = 0; i < 3; i++) {
    const gdouble *row = pose->rows[i];

    ray[i] = scale * (row[0] * bent[0] + row[1] * bent[1]) + row[2];
    if (scene->half_sides[i] > 0 && ray[i] != 0)
      depth = MIN (depth, (copysign (scene->half_sides[i], ray[i]) - row[3]) / ray[i]);
    along -= ray[i] * row[3];
    length += ray[i] * ray[i];
    distance += row[3] * row[3];
  }

  const gdouble inside = along * along - length * (distance - scene->radius * scene->radius);
  if (scene->radius > 0 && inside > 0)
    depth = (along - sqrt (inside)) / length;
  depth = isfinite (depth) ? depth : 0;
  for (guint i = 0; i < 3; i++)
    point[i] = pose->rows[i][3] + depth * ray[i];
  return depth;
}

static void
attach_color (GstBuffer *frame, const Scene *scene, const Camera *camera, GstClvTransform pose)
{
  const gint width = 2 * camera->width, height = 2 * camera->height;
  guint8 *pixels = g_malloc0 ((gsize) 4 * width * height);
  g_autoptr (GstBuffer) color = gst_buffer_new_wrapped (pixels, (gsize) 4 * width * height);
  g_autoptr (GstCaps) caps =
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "RGBx", "width", G_TYPE_INT,
          width, "height", G_TYPE_INT, height, "framerate", GST_TYPE_FRACTION, 25, 1, NULL);
  gdouble point[3];

  for (gint v = 0; v < height; v++) {
    for (gint u = 0; u < width; u++, pixels += 4) {
      cast (scene, camera, &pose, (u + 0.5) / width, (v + 0.5) / height, point);
      for (guint c = 0; c < 3; c++)
        pixels[c] = (guint8) lround (PAINT (point[c]));
    }
  }
  gst_clv_companion_attach (frame, color, caps);
}

GstBuffer *
render (const Scene *scene, const Camera *camera, GstClvTransform pose, guint number)
{
  const gsize count = (gsize) camera->width * camera->height;
  guint16 *depths = g_new (guint16, count);
  GstBuffer *frame = gst_buffer_new_wrapped (depths, 2 * count);
  gdouble point[3];

  for (gint v = 0; v < camera->height; v++) {
    for (gint u = 0; u < camera->width; u++) {
      *depths++ = (guint16) lround (1000 *
          cast (
              scene, camera, &pose, (u + 0.5) / camera->width, (v + 0.5) / camera->height, point));
    }
  }
  if (camera->has_color)
    attach_color (frame, scene, camera, pose);
  GST_BUFFER_PTS (frame) = number * GST_SECOND / 25;
  return frame;
}

void
set_pose (GstHarness *harness, GstClvTransform pose)
{
  g_autoptr (GString) text = g_string_new ("<");

  for (guint i = 0; i < 12; i++)
    g_string_append_printf (text, "%.12f%c", pose.rows[i / 4][i % 4], i < 11 ? ',' : '>');
  gst_util_set_object_arg (
      G_OBJECT (clv_harness_get (harness, "cldepthfuse")), "transform", text->str);
}

GstFlowReturn
show (GstHarness *harness, const Scene *scene, const Camera *camera, GstClvTransform pose)
{
  const guint number = clv_stat (clv_harness_get (harness, "cldepthfuse"), "frames");

  set_pose (harness, pose);
  return gst_harness_push (harness, render (scene, camera, pose, number));
}

Mesh
mesh_pull (GstHarness *harness)
{
  g_autoptr (GstBuffer) buffer = gst_harness_try_pull (harness);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  gpointer data = NULL;
  gsize size = 0;

  fail_unless (buffer != NULL, "no mesh came");
  gst_buffer_extract_dup (buffer, 0, G_MAXSIZE, &data, &size);

  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  const guint32 *words = data;
  const guint step = g_str_equal (gst_structure_get_string (fields, "format"), "XYZN") ? 6 : 7;

  fail_unless (gst_structure_has_name (fields, "application/x-mesh"));
  fail_unless (size >= 8 && size == 8 + (gsize) 4 * step * words[0] + (gsize) 12 * words[1]);
  return (Mesh){ g_bytes_new_take (data, size), words[0], words[1], step, (const gfloat *) data + 2,
    words + 2 + (gsize) step * words[0] };
}

Mesh
mesh_at_end (GstHarness *harness)
{
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 0);
  gst_harness_push_event (harness, gst_event_new_eos ());
  clv_harness_expect_no_error (harness);
  fail_unless_equals_int (gst_harness_buffers_in_queue (harness), 1);

  const Mesh mesh = mesh_pull (harness);
  gst_harness_teardown (harness);
  return mesh;
}

void
mesh_clear (Mesh *mesh)
{
  g_bytes_unref (mesh->bytes);
}

static gint
compare_edges (gconstpointer a, gconstpointer b)
{
  return (*(const guint64 *) a > *(const guint64 *) b) -
      (*(const guint64 *) a < *(const guint64 *) b);
}

guint
count_open_edges (const guint32 *triangles, guint n_triangles)
{
  const gsize count = (gsize) 3 * n_triangles;
  g_autofree guint64 *edges = g_new (guint64, count + 1);
  guint n_open = 0, n_repeated = 0;

  for (gsize i = 0; i < count; i++)
    edges[i] = (guint64) triangles[i] << 32 | triangles[i - i % 3 + (i + 1) % 3];
  qsort (edges, count, sizeof *edges, compare_edges);
  for (gsize i = 0; i < count; i++) {
    const guint64 back = edges[i] << 32 | edges[i] >> 32;

    n_repeated += back == edges[i] || (i > 0 && edges[i] == edges[i - 1]);
    n_open += !bsearch (&back, edges, count, sizeof *edges, compare_edges);
  }
  fail_unless_equals_int (n_repeated, 0);
  return n_open;
}
