/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

#include "clvision/filter/companion.h"

#define PADDING 12

Rig
rig_new (const gchar *properties, const gchar *source)
{
  g_autofree gchar *description = g_strconcat ("clprogram ", properties, NULL);
  GstHarness *harness = clv_harness_new (description, NULL);
  const Rig rig = { harness, clv_harness_get (harness, "clprogram") };

  if (source)
    g_object_set (rig.element, "source", source, NULL);
  return rig;
}

void
rig_clear (Rig *rig)
{
  gst_harness_teardown (rig->harness);
}

ClvPicture *
random_picture (const gchar *format, gint width, gint height)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (width * height);
  ClvPicture *picture = clv_picture_new (format, width, height);

  clv_picture_randomize (picture, random);
  return picture;
}

GstFlowReturn
rig_push (Rig *rig, const ClvPicture *input, const ClvPicture *companion, gint padding)
{
  GstBuffer *buffer = clv_picture_to_buffer (input, padding);

  if (companion) {
    g_autoptr (GstBuffer) second = clv_picture_to_buffer (companion, padding);

    gst_clv_companion_attach (buffer, second, companion->caps);
  }
  GST_BUFFER_PTS (buffer) = rig->time;
  rig->time += GST_SECOND / 4;
  gst_harness_set_src_caps (rig->harness, gst_caps_ref (input->caps));
  return gst_harness_push (rig->harness, buffer);
}

static gchar *
pop_text (Rig *rig, GstMessageType type)
{
  g_autoptr (GstMessage) message = clv_harness_pop_message (rig->harness, type);
  g_autoptr (GError) error = NULL;

  if (!message)
    return g_strdup ("(no such message)");
  (type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning) (
      message, &error, NULL);
  return g_strdup (error->message);
}

ClvPicture *
rig_process (Rig *rig, const ClvPicture *input, const ClvPicture *companion, const ClvPicture *like)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (rig->harness->sinkpad);
  ClvPicture *result = clv_picture_new_like (like);

  if (!current || !gst_caps_can_intersect (current, like->caps))
    gst_harness_set_sink_caps (rig->harness, gst_caps_ref (like->caps));
  if (rig_push (rig, input, companion, PADDING) != GST_FLOW_OK)
    fail ("%s", pop_text (rig, GST_MESSAGE_ERROR));

  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  clv_picture_read_buffer (result, output);
  return result;
}

void
rig_expect_message (Rig *rig, GstMessageType type, ...)
{
  g_autofree gchar *text = pop_text (rig, type);
  va_list parts;

  va_start (parts, type);
  for (const gchar *part; (part = va_arg (parts, const gchar *));)
    fail_unless (strstr (text, part) != NULL, "expected '%s' in: %.600s", part, text);
  va_end (parts);
}
