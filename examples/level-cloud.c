/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Turns a depth picture into a cloud whose floor is the plane z = 0, with z up.
 *
 *   level-cloud depth.png 200,400,240,70 level.ply calibration=camera.yaml
 *
 * The numbers are x, y, width and height of a rectangle that shows only floor. Its points vary
 * least along the floor's normal, which is thus the last eigenvector of their covariance. Further
 * arguments are properties of cldepthtocloud. */

#include <gst/gst.h>
#include <locale.h>
#include <math.h>

#define CLOUD "filesrc name=source ! pngdec ! cldepthtocloud name=cloud ! "
/* A floor is at least this many times as wide as it is thick. */
#define MIN_FLATNESS 3

typedef struct {
  const gchar *depth_file;
  const gchar *region;
  const gchar *cloud_file;
  gchar **properties;
} Job;

static gboolean
fail (GError **error, const gchar *text)
{
  g_set_error_literal (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED, text);
  return FALSE;
}

static gboolean
set_property (GstElement *pipeline, const gchar *name, const gchar *property, const gchar *text,
    GError **error)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;

  if (pspec && pspec->value_type == G_TYPE_STRING && text) {
    g_value_set_string (g_value_init (&value, G_TYPE_STRING), text);
  } else if (!pspec || !text ||
      !gst_value_deserialize_with_pspec (g_value_init (&value, pspec->value_type), text, pspec) ||
      g_param_value_validate (pspec, &value)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED,
        "cannot set %s to '%s': see gst-inspect-1.0 %s", property, text ? text : "",
        GST_OBJECT_NAME (gst_element_get_factory (element)));
    return FALSE;
  }
  g_object_set_property (G_OBJECT (element), property, &value);
  return TRUE;
}

static GstElement *
build (const gchar *description, const Job *job, GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!pipeline ||
      !set_property (gst_object_ref_sink (pipeline), "source", "location", job->depth_file, error))
    return NULL;
  for (gchar **property = job->properties; *property; property++) {
    g_auto (GStrv) parts = g_strsplit (*property, "=", 2);

    if (parts[0] && !set_property (pipeline, "cloud", parts[0], parts[1], error))
      return NULL;
  }
  return g_steal_pointer (&pipeline);
}

static gboolean
play (GstElement *pipeline, GError **error)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

static void
read_vector (const GstStructure *result, const gchar *field, guint first, gdouble vector[3])
{
  const GValue *array = gst_structure_get_value (result, field);

  for (guint i = 0; i < 3; i++)
    vector[i] = g_value_get_double (gst_value_array_get_value (array, first + i));
}

/* The floor's normal, toward the camera, and the camera's height above it. */
static gboolean
find_floor (const Job *job, gdouble up[3], gdouble *height, GError **error)
{
  g_autoptr (GstElement) pipeline = build (CLOUD "clcovariance name=floor ! fakesink", job, error);
  g_autofree gchar *region = g_strdup_printf ("<%s>", job->region);

  if (!pipeline || !set_property (pipeline, "floor", "region", region, error) ||
      !play (pipeline, error))
    return FALSE;

  g_autoptr (GstElement) covariance = gst_bin_get_by_name (GST_BIN (pipeline), "floor");
  g_autoptr (GstStructure) result = NULL;
  gdouble mean[3], variances[3];

  g_object_get (covariance, "result", &result, NULL);
  read_vector (result, "mean", 0, mean);
  read_vector (result, "eigenvalues", 0, variances);
  read_vector (result, "eigenvectors", 6, up);
  if (variances[1] <= MIN_FLATNESS * MIN_FLATNESS * variances[2] + 1e-6 * variances[0])
    return fail (error, "the region shows no flat surface: choose a rectangle of floor alone");

  const gdouble along = up[0] * mean[0] + up[1] * mean[1] + up[2] * mean[2];
  for (guint i = 0; i < 3; i++)
    up[i] *= along > 0 ? -1 : 1;
  *height = fabs (along);
  return TRUE;
}

/* x stays near the camera's right, y points away along the floor, and the camera is above 0. */
static gchar *
describe_transform (const gdouble up[3], gdouble height)
{
  const guint kept = fabs (up[0]) < 0.9 ? 0 : 1;
  gdouble rows[3][4] = { { 0 }, { 0 }, { up[0], up[1], up[2], height } };
  GString *text = g_string_new ("<");

  for (guint i = 0; i < 3; i++)
    rows[0][i] = ((i == kept) - up[kept] * up[i]) / sqrt (1 - up[kept] * up[kept]);
  for (guint i = 0; i < 3; i++)
    rows[1][i] = up[(i + 1) % 3] * rows[0][(i + 2) % 3] - up[(i + 2) % 3] * rows[0][(i + 1) % 3];

  for (guint i = 0; i < 12; i++) {
    gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.6f", rows[i / 4][i % 4]));
    g_string_append_c (text, i < 11 ? ',' : '>');
  }
  return g_string_free (text, FALSE);
}

static gboolean
level (const Job *job, GError **error)
{
  gdouble up[3], height = 0;

  if (!find_floor (job, up, &height, error))
    return FALSE;

  g_autofree gchar *transform = describe_transform (up, height);
  g_autoptr (GstElement) pipeline = build (CLOUD "plyenc ! filesink name=sink", job, error);
  if (!pipeline || !set_property (pipeline, "cloud", "transform", transform, error) ||
      !set_property (pipeline, "sink", "location", job->cloud_file, error) ||
      !play (pipeline, error))
    return FALSE;

  g_print ("The camera is %.3f m above the floor.\ntransform=\"%s\"\n", height, transform);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  gst_init (&argc, &argv);
  if (argc < 4) {
    g_printerr ("Usage: level-cloud DEPTH.png X,Y,WIDTH,HEIGHT OUT.ply [PROPERTY=VALUE...]\n"
                "The rectangle shows floor. The properties are cldepthtocloud's, such as "
                "calibration=camera.yaml.\n");
    return 2;
  }
  if (!level (&(Job){ argv[1], argv[2], argv[3], argv + 4 }, &error)) {
    g_printerr ("level-cloud: %s\n", error->message);
    return 1;
  }
  return 0;
}
