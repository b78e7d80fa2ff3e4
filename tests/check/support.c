/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support.h"

#include <dlfcn.h>

#define TIMEOUT_SECONDS 600

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib and GStreamer never free some of what they allocate at the start, before any code of ours
 * has run. Leaks count from the first test case on. */
__attribute__ ((used, section (".preinit_array"))) static void (*start) (void) = __lsan_disable;

static void
count_leaks (void)
{
  static gboolean counts;

  if (!counts)
    __lsan_enable ();
  counts = TRUE;
}
#else
#define count_leaks()
#endif

static gboolean has_given_up;

static void
begin_test (void)
{
  has_given_up = FALSE;
}

/* Each test runs in a fork, and would spend longer on loading PoCL's LLVM than on its own work.
 * Loading the library starts no driver, so it is safe before the fork. */
static void
preload_pocl (void)
{
  if (!clv_test_is_simulated () && !g_getenv ("OCL_ICD_VENDORS"))
    dlopen ("libpocl.so.2", RTLD_NOW);
}

TCase *
clv_test_case_new (Suite *suite, const gchar *name)
{
  TCase *test_case = tcase_create (name);

  preload_pocl ();
  count_leaks ();
  tcase_add_checked_fixture (test_case, begin_test, NULL);
  tcase_set_timeout (test_case, TIMEOUT_SECONDS);
  suite_add_tcase (suite, test_case);
  return test_case;
}

static void
force_plain_kernels (void)
{
  g_setenv ("GST_CLVISION_PLAIN", "1", TRUE);
}

static void
allow_tuned_kernels (void)
{
  g_unsetenv ("GST_CLVISION_PLAIN");
}

TCase *
clv_test_case_new_plain (Suite *suite)
{
  TCase *test_case = clv_test_case_new (suite, "plain");

  tcase_add_checked_fixture (test_case, force_plain_kernels, allow_tuned_kernels);
  return test_case;
}

gboolean
clv_test_is_simulated (void)
{
  return g_getenv ("CLV_TEST_SIMULATED") != NULL;
}

gboolean
clv_test_is_thorough (void)
{
  return g_getenv ("CLV_TEST_THOROUGH") != NULL;
}

guint
clv_test_getenv_number (const gchar *name, guint fallback)
{
  return g_getenv (name) ? g_ascii_strtoull (g_getenv (name), NULL, 10) : fallback;
}

void
clv_test_remove_tree (const gchar *path)
{
  const gchar *const removal[] = { "rm", "-rf", path, NULL };

  g_spawn_sync (
      NULL, (gchar **) removal, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

void
clv_test_report_skip (const gchar *name, const gchar *reason)
{
  const gchar *chosen = g_getenv ("GST_CHECKS");

  if (!chosen || !*chosen || g_pattern_match_simple (chosen, name))
    g_print ("Skipped %s: %s\n", name, reason);
}

void
clv_test_report_giving_up (const gchar *function, const gchar *reason)
{
  if (!has_given_up)
    g_print ("Skipped while running %s: %s\n", function, reason);
  has_given_up = TRUE;
}

static void
flush_bus (gpointer bus)
{
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (bus);
}

GstHarness *
clv_harness_new (const gchar *description, const gchar *caps)
{
  g_autoptr (GError) error = NULL;
  GstElement *bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless (bin != NULL, "%s: %s", description, error ? error->message : "");
  gst_object_ref_sink (bin);

  g_autoptr (GstBus) bus = gst_bus_new ();
  gst_element_set_bus (bin, bus);
  GstHarness *harness = gst_harness_new_with_element (bin, "sink", "src");
  gst_object_unref (bin);

  /* Messages hold their elements, so a bus that keeps any would keep the device open. */
  g_object_set_data_full (G_OBJECT (harness->srcpad), "bus", gst_object_ref (bus), flush_bus);

  if (caps)
    gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

GstElement *
clv_harness_get (GstHarness *harness, const gchar *name)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (harness->element), name);

  if (!element)
    element = gst_harness_find_element (harness, name);
  fail_unless (element != NULL, "no element %s", name);
  GstElement *borrowed = element;
  return borrowed;
}

GstMessage *
clv_harness_pop_message (GstHarness *harness, GstMessageType types)
{
  return gst_bus_pop_filtered (GST_ELEMENT_BUS (harness->element), types);
}

static gchar *
pop_error_text (GstHarness *harness)
{
  g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (!message)
    return g_strdup ("(no error on the bus)");
  gst_message_parse_error (message, &error, NULL);
  return g_strdup (error->message);
}

void
clv_harness_expect_error (GstHarness *harness, const gchar *text)
{
  g_autofree gchar *posted = pop_error_text (harness);

  fail_unless (strstr (posted, text) != NULL, "expected '%s' in: %s", text, posted);
}

void
clv_harness_expect_no_error (GstHarness *harness)
{
  GstMessage *message = clv_harness_pop_message (harness, GST_MESSAGE_ERROR);

  fail_if (message, "%s", gst_structure_to_string (gst_message_get_structure (message)));
}

GstBufferPool *
clv_harness_ask_for_pool (GstHarness *harness, const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  g_autoptr (GstQuery) query = gst_query_new_allocation (parsed, TRUE);
  GstBufferPool *pool = NULL;

  if (gst_pad_peer_query (harness->srcpad, query) && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (!pool || gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

GstBuffer *
clv_harness_process (GstHarness *harness, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_harness_push (harness, buffer);

  if (flow != GST_FLOW_OK)
    fail ("%s: %s", gst_flow_get_name (flow), pop_error_text (harness));
  return gst_harness_pull (harness);
}

guint64
clv_stat (GstElement *element, const gchar *field)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element, "stats", &stats, NULL);
  fail_unless (gst_structure_get_uint64 (stats, field, &value), "no stats field %s", field);
  return value;
}
