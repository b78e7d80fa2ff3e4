/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pose-writer.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "camera/rigid.h"

static gboolean
fail (const gchar *path, GstResourceError code, GError **error)
{
  const gchar *cause = g_strerror (errno);
  g_autofree gchar *name = g_filename_display_name (path);

  g_set_error (error, GST_RESOURCE_ERROR, code,
      "Cannot write the poses to \"%s\": %s. Set trajectory-location to a file that can be "
      "written.",
      name, cause);
  return FALSE;
}

gboolean
gst_clv_pose_writer_open (GstClvPoseWriter *writer, const gchar *path, GError **error)
{
  if (g_strcmp0 (writer->path, path) == 0)
    return TRUE;
  gst_clv_pose_writer_close (writer);
  if (!path)
    return TRUE;

  writer->file = g_fopen (path, "we");
  if (!writer->file)
    return fail (path, GST_RESOURCE_ERROR_OPEN_WRITE, error);
  writer->path = g_strdup (path);
  writer->last_time = GST_CLOCK_TIME_NONE;
  return TRUE;
}

gboolean
gst_clv_pose_writer_add (GstClvPoseWriter *writer, GstClockTime time, GstClockTime period,
    const GstClvTransform *pose, GError **error)
{
  gdouble numbers[7] = { 0 };

  if (!writer->file)
    return TRUE;
  if (!GST_CLOCK_TIME_IS_VALID (writer->last_time))
    writer->last_time = GST_CLOCK_TIME_IS_VALID (time) ? time : 0;
  else if (GST_CLOCK_TIME_IS_VALID (time) && time > writer->last_time)
    writer->last_time = time;
  else
    writer->last_time += period;

  if (pose) {
    for (guint i = 0; i < 3; i++)
      numbers[i] = pose->rows[i][3];
    gst_clv_rigid_get_quaternion (pose, numbers + 3);
  }

  g_autoptr (GString) line = g_string_new (NULL);
  g_string_printf (line, "%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT,
      writer->last_time / GST_SECOND, writer->last_time % GST_SECOND);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++) {
    gchar text[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append_printf (
        line, " %s", pose ? g_ascii_formatd (text, sizeof text, "%.9f", numbers[i]) : "nan");
  }
  /* Each line is flushed, so the file is whole whenever the pipeline ends. */
  return (fprintf (writer->file, "%s\n", line->str) > 0 && fflush (writer->file) == 0) ||
      fail (writer->path,
          errno == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : GST_RESOURCE_ERROR_WRITE, error);
}

void
gst_clv_pose_writer_close (GstClvPoseWriter *writer)
{
  g_clear_pointer (&writer->file, fclose);
  g_clear_pointer (&writer->path, g_free);
}
