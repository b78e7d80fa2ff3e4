/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Programs that are set while frames flow. */

#include <glib/gstdio.h>
#include <math.h>

#include "rig.h"

#define LEVEL(number) EFFECT ("return " #number " / 255.0f;")
#define GIVEN EFFECT ("return f.params.level / 255;")
#define UNTOUCHED 7

/* The level of the next frame, all of which must come from one program. */
static gint
next_level (Rig *rig)
{
  g_autoptr (ClvPicture) input = clv_picture_new ("GRAY8", 8, 8);
  g_autoptr (ClvPicture) flat = clv_picture_new_like (input);

  clv_plane_fill (&input->planes[0], UNTOUCHED);
  g_autoptr (ClvPicture) result = rig_process (rig, input, NULL, input);
  clv_plane_fill (&flat->planes[0], result->planes[0].values[0]);
  clv_picture_expect (result, flat, 0, "one program's frame");
  return (gint) lround (result->planes[0].values[0]);
}

static void
expect_takeover (Rig *rig, gint former, gint next)
{
  gint level;

  while ((level = next_level (rig)) == former)
    g_usleep (5000);
  fail_unless_equals_int (level, next);
  fail_unless_equals_int (next_level (rig), next);
}

static void
expect_warning_while_going_on (Rig *rig, gint level, const gchar *cause)
{
  GstMessage *warning;

  do {
    fail_unless_equals_int (next_level (rig), level);
    g_usleep (5000);
  } while (!(warning = clv_harness_pop_message (rig->harness, GST_MESSAGE_WARNING)));
  gst_bus_post (GST_ELEMENT_BUS (rig->harness->element), warning);
  rig_expect_message (rig, GST_MESSAGE_WARNING, "The former program goes on", cause, NULL);
  fail_unless_equals_int (next_level (rig), level);
  clv_harness_expect_no_error (rig->harness);
}

GST_START_TEST (test_without_a_program_frames_pass_through)
{
  g_auto (Rig) rig = rig_new ("", NULL);

  fail_unless_equals_int (next_level (&rig), UNTOUCHED);
  g_object_set (rig.element, "source", LEVEL (1), NULL);
  expect_takeover (&rig, UNTOUCHED, 1);
  g_object_set (rig.element, "source", NULL, NULL);
  fail_unless_equals_int (next_level (&rig), UNTOUCHED);

  g_autoptr (GstBuffer) input = gst_buffer_new_allocate (NULL, 64, NULL);
  g_autoptr (GstBuffer) output = clv_harness_process (rig.harness, gst_buffer_ref (input));
  fail_unless (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
}
GST_END_TEST;

GST_START_TEST (test_the_latest_program_takes_over)
{
  g_auto (Rig) rig = rig_new ("params=\"level=3\"", LEVEL (1));

  fail_unless_equals_int (next_level (&rig), 1);
  g_object_set (rig.element, "source", LEVEL (2), NULL);
  const gint meanwhile = next_level (&rig);
  g_object_set (rig.element, "source", GIVEN, NULL);
  expect_takeover (&rig, meanwhile, 3);
}
GST_END_TEST;

GST_START_TEST (test_a_failing_program_is_a_warning)
{
  g_auto (Rig) rig = rig_new ("params=\"level=3\"", GIVEN);

  fail_unless_equals_int (next_level (&rig), 3);
  fail_if (clv_harness_pop_message (rig.harness, GST_MESSAGE_WARNING));
  g_object_set (rig.element, "params", NULL, NULL);
  expect_warning_while_going_on (&rig, 3, "A parameter is missing");
  g_object_set (rig.element, "source", "\n" EFFECT ("return"), NULL);
  expect_warning_while_going_on (&rig, 3, "source:2:");
  g_object_set (rig.element, "location", "/absent.cl", "params", "level=4", NULL);
  expect_warning_while_going_on (&rig, 4, "/absent.cl");
  g_object_set (rig.element, "source", LEVEL (1), "params", NULL, NULL);
  expect_takeover (&rig, 4, 1);
}
GST_END_TEST;

GST_START_TEST (test_setting_the_location_reads_the_file_again)
{
  g_autofree gchar *path = NULL;
  g_auto (Rig) rig = rig_new ("", LEVEL (2));

  g_close (g_file_open_tmp ("clvision-XXXXXX.cl", &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, LEVEL (1), -1, NULL));
  g_object_set (rig.element, "location", path, NULL);
  fail_unless_equals_int (next_level (&rig), 1);
  fail_unless (g_file_set_contents (path, LEVEL (2), -1, NULL));
  g_object_set (rig.element, "location", path, NULL);
  expect_takeover (&rig, 1, 2);
  g_remove (path);
}
GST_END_TEST;

GST_START_TEST (test_the_frame_after_a_seek_has_the_new_program)
{
  g_auto (Rig) rig = rig_new ("", LEVEL (1));

  fail_unless_equals_int (next_level (&rig), 1);
  g_object_set (rig.element, "source", LEVEL (2), NULL);
  gst_harness_push_event (rig.harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig.harness, gst_event_new_flush_stop (TRUE));
  fail_unless_equals_int (next_level (&rig), 2);
}
GST_END_TEST;

GST_START_TEST (test_stopping_while_a_program_is_built)
{
  g_auto (Rig) rig = rig_new ("", LEVEL (1));

  fail_unless_equals_int (next_level (&rig), 1);
  g_object_set (rig.element, "source", LEVEL (2), NULL);
  fail_unless (next_level (&rig) <= 2);
  gst_element_set_state (rig.harness->element, GST_STATE_NULL);
  gst_harness_play (rig.harness);
  gst_harness_push_event (rig.harness, gst_event_new_stream_start ("again"));
  fail_unless_equals_int (next_level (&rig), 2);
}
GST_END_TEST;

static Suite *
program_live_suite (void)
{
  Suite *suite = suite_create ("program-live");
  TCase *test_case = clv_test_case_new (suite, "live");

  tcase_add_test (test_case, test_without_a_program_frames_pass_through);
  tcase_add_test (test_case, test_the_latest_program_takes_over);
  /* Oclgrind reports a failed build as a misuse. */
  clv_test_add_large (test_case, test_a_failing_program_is_a_warning);
  tcase_add_test (test_case, test_setting_the_location_reads_the_file_again);
  tcase_add_test (test_case, test_the_frame_after_a_seek_has_the_new_program);
  tcase_add_test (test_case, test_stopping_while_a_program_is_built);
  return suite;
}

GST_CHECK_MAIN (program_live)
