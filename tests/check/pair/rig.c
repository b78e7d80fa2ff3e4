/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

#include "clvision/filter/companion.h"
#include "pair/pair.h"

#define QUEUE "queue max-size-buffers=0 max-size-time=0"

static void
expose (GstElement *bin, const gchar *element_name, const gchar *pad_name, const gchar *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), element_name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_element_add_pad (bin, gst_ghost_pad_new (name, pad));
}

Rig
rig_new (const gchar *properties)
{
  g_autofree gchar *description = g_strdup_printf (
      "clpair name=p %s " QUEUE " name=a ! p.sink " QUEUE " name=b ! p.companion", properties);
  g_autoptr (GstElement) bin =
      gst_object_ref_sink (gst_parse_bin_from_description (description, FALSE, NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();

  gst_element_set_bus (bin, bus);
  expose (bin, "a", "sink", "sink");
  expose (bin, "b", "sink", "companion");
  expose (bin, "p", "src", "src");

  Rig rig = { gst_harness_new_with_element (bin, "sink", "src"),
    gst_harness_new_with_element (bin, "companion", NULL) };
  rig.pair = clv_harness_get (rig.sink, "p");
  gst_harness_set_live (rig.sink, FALSE);
  gst_harness_set_live (rig.companion, FALSE);
  return rig;
}

void
rig_clear (Rig *rig)
{
  gst_element_set_state (rig->sink->element, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (rig->sink->element), TRUE);
  gst_harness_teardown (rig->companion);
  gst_harness_teardown (rig->sink);
}

static GstClockTime
parse_time (const gchar *text)
{
  return text && g_ascii_isdigit (*text)
      ? (GstClockTime) (g_ascii_strtod (text, NULL) * GST_MSECOND + 0.5)
      : GST_CLOCK_TIME_NONE;
}

static GstClockTime
parse_duration (const gchar *word)
{
  const gchar *plus = strchr (word, '+');

  return parse_time (plus ? plus + 1 : NULL);
}

static void
feed_frame (GstHarness *input, const gchar *word)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, 4, NULL);
  const guint number = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (input->srcpad), "frames"));

  g_object_set_data (G_OBJECT (input->srcpad), "frames", GUINT_TO_POINTER (number + 1));
  GST_BUFFER_OFFSET (buffer) = number;
  GST_BUFFER_PTS (buffer) = parse_time (word);
  GST_BUFFER_DTS (buffer) = parse_time (word[0] == 'd' ? word + 1 : NULL);
  GST_BUFFER_DURATION (buffer) = parse_duration (word);
  gst_harness_push (input, buffer);
}

static void
feed_segment (GstHarness *input, GstClockTime start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.position = start;
  gst_harness_push_event (input, gst_event_new_segment (&segment));
}

static void
feed_caps (GstHarness *input, const gchar *word)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (RIG_CAPS);
  const gboolean is_first = !gst_pad_has_current_caps (input->srcpad);
  gchar *rest;

  gst_caps_set_simple (
      caps, "framerate", GST_TYPE_FRACTION, (gint) g_ascii_strtoll (word, &rest, 10), 1, NULL);
  if (*rest == 'x')
    gst_caps_set_simple (
        caps, "width", G_TYPE_INT, (gint) g_ascii_strtoll (rest + 1, NULL, 10), NULL);
  gst_harness_push_event (input, gst_event_new_caps (caps));
  if (is_first)
    feed_segment (input, 0);
}

void
rig_feed (GstHarness *input, const gchar *script)
{
  g_auto (GStrv) words = g_strsplit (script, " ", -1);

  for (gchar **word = words; *word; word++) {
    if (**word == '@')
      feed_caps (input, *word + 1);
    else if (g_str_has_prefix (*word, "seg"))
      feed_segment (input, parse_time (*word + 3));
    else if (g_str_has_prefix (*word, "gap"))
      gst_harness_push_event (
          input, gst_event_new_gap (parse_time (*word + 3), parse_duration (*word)));
    else if (g_str_equal (*word, "tag"))
      gst_harness_push_event (
          input, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "title", NULL)));
    else if (g_str_equal (*word, "eos"))
      gst_harness_push_event (input, gst_event_new_eos ());
    else if (**word)
      feed_frame (input, *word);
  }
}

static gchar *
take_numbers (GstBuffer *buffer)
{
  fail_unless (buffer && gst_clv_companion_peek (buffer));
  gchar *numbers = g_strdup_printf ("%u:%u", (guint) GST_BUFFER_OFFSET (buffer),
      (guint) GST_BUFFER_OFFSET (gst_sample_get_buffer (gst_clv_companion_peek (buffer))));

  gst_buffer_unref (buffer);
  return numbers;
}

void
rig_expect_pair (Rig *rig, const gchar *numbers)
{
  g_autofree gchar *pulled = take_numbers (gst_harness_pull (rig->sink));

  assert_equals_string (pulled, numbers);
}

gchar *
rig_collect (Rig *rig)
{
  GString *pairs = g_string_new (NULL);

  for (gboolean ended = FALSE; !ended;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (rig->sink);
    fail_unless (event != NULL, "no EOS");
    ended = GST_EVENT_TYPE (event) == GST_EVENT_EOS;
  }
  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (rig->sink));) {
    g_autofree gchar *numbers = take_numbers (buffer);
    g_string_append_printf (pairs, "%s ", numbers);
  }
  return g_strchomp (g_string_free (pairs, FALSE));
}

guint64
rig_count (Rig *rig, const gchar *property)
{
  guint64 count = 0;

  g_object_get (rig->pair, property, &count, NULL);
  return count;
}

gchar *
pop_message_text (GstElement *top, GstMessageType type, GstClockTime timeout)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (top), timeout, type);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  gst_structure_get (gst_message_get_structure (message), "gerror", G_TYPE_ERROR, &error, NULL);
  return g_strdup (error->message);
}

void
expect_message (GstElement *top, GstMessageType type, const gchar *part)
{
  g_autofree gchar *text = pop_message_text (top, type, PATIENCE);

  fail_unless (text && strstr (text, part), "expected '%s' in: %s", part, GST_STR_NULL (text));
}

static GstPadProbeReturn
answer_formats (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstCaps) formats = gst_caps_from_string ("video/x-raw");

  return gst_clv_companion_answer_formats (info->data, formats) ? GST_PAD_PROBE_HANDLED
                                                                : GST_PAD_PROBE_OK;
}

void
rig_pose_as_reader (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_formats, NULL, NULL);
}

gint
width_of (const GstCaps *caps)
{
  gint width = 0;

  if (caps)
    gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &width);
  return width;
}

gint
rig_get_width (GstElement *element, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return width_of (caps);
}

static Suite *
pair_suite (void)
{
  Suite *suite = suite_create ("clpair");

  /* This program's own copy, and not the plugin's, so that the tests can read its private meta. */
  GST_ELEMENT_REGISTER (clpair, NULL);
  add_matching_tests (clv_test_case_new (suite, "matching"));
  add_negotiation_tests (clv_test_case_new (suite, "negotiation"));
  add_streaming_tests (clv_test_case_new (suite, "streaming"));
  add_seeking_tests (clv_test_case_new (suite, "seeking"));
  add_fork_tests (clv_test_case_new (suite, "forks"));
  add_model_tests (clv_test_case_new (suite, "model"));
  return suite;
}

GST_CHECK_MAIN (pair)
