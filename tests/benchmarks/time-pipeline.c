/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Times a pipeline that starts with `timedsrc ! CAPS` and ends with `timedsink`.
 *
 *   echo 100 | time-pipeline "timedsrc ! video/x-raw,format=RGBA,width=64,height=64,framerate=30/1
 *       ! clconvolve ! timedsink"
 *
 * The first line of output has the time to the first frame. Rounds follow: see rounds.h. */

#include <time.h>
#include <unistd.h>

#include "endpoints.h"
#include "rounds.h"

/* How many elements run on a plain kernel. Atomic. */
static gint n_plain;

static void
count_quick_starts (GstMessage *progress)
{
  g_autofree gchar *code = NULL;
  GstProgressType type;

  gst_message_parse_progress (progress, &type, &code, NULL);
  if (g_str_equal (code, "quick-start"))
    g_atomic_int_add (&n_plain, type == GST_PROGRESS_TYPE_START ? 1 : -1);
}

static GstBusSyncReply
handle_message (GstBus *bus, GstMessage *message, gpointer data)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    GError *error = NULL;
    gchar *detail = NULL;
    gst_message_parse_error (message, &error, &detail);
    give_up (error->message, detail ? detail : GST_MESSAGE_SRC_NAME (message));
  }
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_PROGRESS)
    count_quick_starts (message);
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstElement *
start_pipeline (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  GstElement *pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  if (!pipeline)
    give_up (description, error->message);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (pipeline), handle_message, NULL, NULL);
  if (gst_element_set_state (pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    give_up (description, "does not start");
  return gst_object_ref_sink (pipeline);
}

static void
stop_pipeline (gpointer pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (pipeline);
}

static gboolean
has_device (gpointer element)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (element), "device-name") != NULL;
}

static gchar *
get_device_name (GstElement *pipeline)
{
  gchar *name = NULL;

  for (GList *child = GST_BIN_CHILDREN (pipeline); child && !name; child = child->next) {
    if (has_device (child->data))
      g_object_get (child->data, "device-name", &name, NULL);
  }
  return name;
}

/* The sum of one field of `stats` over the pipeline's elements. */
static gdouble
count (GstElement *pipeline, const gchar *field)
{
  guint64 sum = 0;

  for (GList *child = GST_BIN_CHILDREN (pipeline); child; child = child->next) {
    g_autoptr (GstStructure) stats = NULL;
    guint64 value = 0;

    if (has_device (child->data)) {
      g_object_get (child->data, "stats", &stats, NULL);
      gst_structure_get_uint64 (stats, field, &value);
    }
    sum += value;
  }
  return (gdouble) sum;
}

static gdouble
resident_megabytes (void)
{
  g_autofree gchar *statm = NULL;

  if (!g_file_get_contents ("/proc/self/statm", &statm, NULL, NULL))
    return 0;
  return g_ascii_strtod (strchr (statm, ' '), NULL) * (gdouble) sysconf (_SC_PAGESIZE) / 1e6;
}

static void
time_round (GPtrArray *pipelines, guint64 frames)
{
  GstElement *first = pipelines->pdata[0];
  const gdouble uploads = count (first, "uploads");
  const gdouble downloads = count (first, "downloads");
  const clock_t cpu_start = clock ();
  const gint64 start = g_get_monotonic_time ();

  endpoints_run_round (frames);

  const gdouble ms = milliseconds_since (start);
  const gdouble cpu_ms = 1e3 * (gdouble) (clock () - cpu_start) / CLOCKS_PER_SEC;
  g_print ("{\"ms\": %f, \"cpu_percent\": %f, \"megabytes\": %f, \"uploads\": %f, "
           "\"downloads\": %f, \"plain\": %d}\n",
      ms / (gdouble) (frames * pipelines->len), 100 * cpu_ms / ms, resident_megabytes (),
      (count (first, "uploads") - uploads) / (gdouble) frames,
      (count (first, "downloads") - downloads) / (gdouble) frames, g_atomic_int_get (&n_plain));
}

int
main (int argc, char **argv)
{
  EndpointOptions options = { 0 };
  gint n_pipelines = 1;
  const GOptionEntry entries[] = {
    { "resident", 0, 0, G_OPTION_ARG_NONE, &options.resident, "Keep frames on the device" },
    { "transform-meta", 0, 0, G_OPTION_ARG_NONE, &options.transform_meta,
        "Attach a new GstClvTransformMeta to every frame" },
    { "in-order", 0, 0, G_OPTION_ARG_NONE, &options.in_order,
        "Copy the next frame of the content into every buffer" },
    { "live", 0, 0, G_OPTION_ARG_DOUBLE, &options.live_rate, "Send RATE frames a second", "RATE" },
    { "pipelines", 0, 0, G_OPTION_ARG_INT, &n_pipelines, "Run N copies at once", "N" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("DESCRIPTION");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_add_group (context, gst_init_get_option_group ());
  if (!g_option_context_parse (context, &argc, &argv, &error) || argc != 2 || n_pipelines < 1)
    give_up ("usage", error ? error->message : "time-pipeline [OPTION]... DESCRIPTION");
  endpoints_register (&options);

  const gint64 start = g_get_monotonic_time ();
  g_autoptr (GPtrArray) pipelines = g_ptr_array_new_with_free_func (stop_pipeline);
  for (gint i = 0; i < n_pipelines; i++)
    g_ptr_array_add (pipelines, start_pipeline (argv[1]));
  endpoints_run_round (1);
  const gdouble start_ms = milliseconds_since (start) - endpoints_get_content_ms ();

  g_autofree gchar *device = get_device_name (pipelines->pdata[0]);
  g_print ("{\"start_ms\": %f, \"device\": \"%s\"}\n", start_ms,
      device ? g_strdelimit (device, "\"\\", ' ') : "");

  for (guint64 frames; (frames = read_round ());)
    time_round (pipelines, frames);
  return EXIT_SUCCESS;
}
