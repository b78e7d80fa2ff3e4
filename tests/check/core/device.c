/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Choosing a device. */

#include "support.h"

/* The name of the device that @choice opens, or else the error. */
static gchar *
open_device (const gchar *choice, gboolean opens)
{
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("clconvolve", NULL));
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GError) error = NULL;
  gchar *name = NULL;

  gst_element_set_bus (element, bus);
  g_object_set (element, "device", choice, NULL);
  fail_unless_equals_int (gst_element_set_state (element, GST_STATE_READY),
      opens ? GST_STATE_CHANGE_SUCCESS : GST_STATE_CHANGE_FAILURE);
  g_object_get (element, "device-name", &name, NULL);
  gst_element_set_state (element, GST_STATE_NULL);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  gst_bus_set_flushing (bus, TRUE);
  fail_unless ((message == NULL) == opens && (name != NULL) == opens);
  if (opens)
    return name;
  gst_message_parse_error (message, &error, NULL);
  return g_strdup (error->message);
}

GST_START_TEST (test_index_and_name_choose_one_device)
{
  g_autofree gchar *name_of_0 = open_device ("0", TRUE);
  g_autofree gchar *part = g_ascii_strup (name_of_0 + 1, -1);
  g_autofree gchar *by_name = open_device (part, TRUE);
  g_autofree gchar *by_two_digits = open_device ("00", TRUE);

  fail_unless_equals_string (by_name, name_of_0);
  fail_unless_equals_string (by_two_digits, name_of_0);
}
GST_END_TEST;

GST_START_TEST (test_no_match_lists_the_devices)
{
  g_autofree gchar *name_of_0 = open_device ("0", TRUE);
  const gchar *const choices[] = { "no such %s device", "99", "000000" };

  for (guint i = 0; i < G_N_ELEMENTS (choices); i++) {
    g_autofree gchar *error = open_device (choices[i], FALSE);
    fail_unless (strstr (error, choices[i]) && strstr (error, name_of_0), "%s", error);
  }
}
GST_END_TEST;

GST_START_TEST (test_environment_stands_for_auto_only)
{
  g_setenv ("GST_CLVISION_DEVICE", "absent", TRUE);
  g_autofree gchar *error = open_device ("auto", FALSE);

  fail_unless (strstr (error, "GST_CLVISION_DEVICE=absent") != NULL, "%s", error);
  g_free (open_device ("0", TRUE));
}
GST_END_TEST;

GST_START_TEST (test_unknown_environment_value)
{
  g_setenv ("GST_CLVISION_KERNELS", "fast", TRUE);
  g_autofree gchar *error = open_device ("auto", FALSE);

  fail_unless (strstr (error, "GST_CLVISION_KERNELS") != NULL, "%s", error);
}
GST_END_TEST;

static Suite *
core_device_suite (void)
{
  Suite *suite = suite_create ("core-device");
  TCase *test_case = clv_test_case_new (suite, "device");

  tcase_add_test (test_case, test_index_and_name_choose_one_device);
  tcase_add_test (test_case, test_no_match_lists_the_devices);
  tcase_add_test (test_case, test_environment_stands_for_auto_only);
  tcase_add_test (test_case, test_unknown_environment_value);
  return suite;
}

GST_CHECK_MAIN (core_device)
