/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Puts the clouds of a camera that pans by so many degrees a frame into one frame of reference,
 * by giving each depth frame its own transform. Writes cloud-00000.ply and onward.
 *
 *   panning-camera CALIBRATION DEGREES DEPTH.png...
 *
 * A robot or a tracker would take each pose from its own estimate at the buffer's timestamp. */

#include <gst/gst.h>
#include <math.h>

#define PIPELINE \
  "appsrc name=files caps=image/png ! pngdec ! cldepthtocloud name=cloud ! plyenc ! " \
  "multifilesink location=cloud-%05d.ply"

typedef struct {
  gdouble degrees_per_frame;
  guint frames;
} Pan;

static GstPadProbeReturn
attach_pose (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Pan *pan = data;
  const gdouble angle = pan->frames++ * pan->degrees_per_frame * G_PI / 180;
  const gdouble pose[3][4] = {
    { cos (angle), 0, sin (angle), 0 },
    { 0, 1, 0, 0 },
    { -sin (angle), 0, cos (angle), 0 },
  };
  GValue array = G_VALUE_INIT;
  GValue number = G_VALUE_INIT;

  gst_value_array_init (&array, 12);
  g_value_init (&number, G_TYPE_DOUBLE);
  for (guint i = 0; i < 12; i++) {
    g_value_set_double (&number, pose[i / 4][i % 4]);
    gst_value_array_append_value (&array, &number);
  }

  /* The plugin registers the meta when it loads. */
  GstBuffer *buffer = gst_buffer_make_writable (GST_PAD_PROBE_INFO_BUFFER (info));
  GstCustomMeta *meta = gst_buffer_add_custom_meta (buffer, "GstClvTransformMeta");
  gst_structure_take_value (gst_custom_meta_get_structure (meta), "transform", &array);
  GST_PAD_PROBE_INFO_DATA (info) = buffer;
  return GST_PAD_PROBE_OK;
}

/* Queues the files, mapped and so not yet read, and then the end of the stream. */
static gboolean
queue_files (GstElement *source, char **paths, GError **error)
{
  GstFlowReturn flow;

  for (; *paths; paths++) {
    g_autoptr (GMappedFile) file = g_mapped_file_new (*paths, FALSE, error);
    if (!file)
      return FALSE;

    g_autoptr (GBytes) bytes = g_mapped_file_get_bytes (file);
    g_autoptr (GstBuffer) buffer =
        g_bytes_get_size (bytes) > 0 ? gst_buffer_new_wrapped_bytes (bytes) : gst_buffer_new ();
    g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  }
  g_signal_emit_by_name (source, "end-of-stream", &flow);
  return TRUE;
}

static gboolean
run (const gchar *calibration, char **paths, Pan *pan, GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (PIPELINE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return FALSE;

  g_autoptr (GstElement) source = gst_bin_get_by_name (GST_BIN (pipeline), "files");
  g_autoptr (GstElement) cloud = gst_bin_get_by_name (GST_BIN (pipeline), "cloud");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (cloud, "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  g_object_set (cloud, "calibration", calibration, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, attach_pose, pan, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  if (queue_files (source, paths, error)) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, error, NULL);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return *error == NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  gchar *end = NULL;

  gst_init (&argc, &argv);
  Pan pan = { .degrees_per_frame = argc > 3 ? g_ascii_strtod (argv[2], &end) : 0 };
  if (!end || end == argv[2] || *end) {
    g_printerr ("Usage: panning-camera CALIBRATION DEGREES DEPTH.png...\n");
    return 2;
  }

  if (!run (argv[1], argv + 3, &pan, &error)) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  g_print ("Wrote %u clouds, from cloud-00000.ply on.\n", pan.frames);
  return 0;
}
