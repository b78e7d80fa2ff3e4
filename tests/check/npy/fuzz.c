/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Damages .npy files at random. Each must give whole frames or a message.
 * For a longer run, best under AddressSanitizer, set CLV_FUZZ_ROUNDS and CLV_FUZZ_SEED. */

#include "clvision/memory/layout.h"
#include "files.h"

#define QUICK_ROUNDS 3000
#define PICK(random, list) ((list)[g_rand_int_range (random, 0, G_N_ELEMENTS (list))])

static void
damage (GString *bytes, GRand *random)
{
  static const gchar *const pieces[] = { "(", ")", "[", "{", "}", ",", ":", "'", "\"", "\\", "\r",
    "0", "1,", "65", "16384", "4294967297", "18446744073709551615", "L", "True", "\xff", "%s",
    "\x93NUMPY", "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1," };
  const gint at = g_rand_int_range (random, 0, (gint) bytes->len + 1);
  const gint kind = g_rand_int_range (random, 0, 4);

  if (kind == 0)
    g_string_erase (bytes, at, g_rand_int_range (random, 0, (gint) bytes->len - at + 1));
  else if (kind == 1 && at < (gint) bytes->len)
    bytes->str[at] = (gchar) g_rand_int (random);
  else
    g_string_insert (bytes, at, PICK (random, pieces));
}

/* The dictionary is damaged before its length is written, or the whole file after, or neither. */
static GString *
make_file (const gchar *axes, GRand *random)
{
  static const gchar *const types[] = { "|b1", "|u1", "|i1", "<u2", ">u2", ">i2", "<f2", "<u4",
    ">f4", "<i8", ">f8", "<f16" };
  const gchar *type = PICK (random, types);
  const gint stage = g_rand_int_range (random, 0, 4);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size = g_ascii_strtoull (type + 2, NULL, 10);

  g_string_printf (text, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
  for (const gchar *axis = axes; *axis; axis++) {
    const gint extent = g_rand_int_range (random, *axis != 'n', 6);

    g_string_append_printf (text, "%d, ", extent);
    size *= extent;
  }
  g_string_append (text, ")}");
  for (gint i = stage < 2 ? g_rand_int_range (random, 1, 4) : 0; i > 0; i--)
    damage (text, random);

  GString *file = file_new (text->str, g_rand_int_range (random, 1, 4), size);
  for (gint i = stage == 2 ? g_rand_int_range (random, 1, 4) : 0; i > 0; i--)
    damage (file, random);
  return file;
}

static GstPadProbeReturn
check_frame (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstClvLayout layout;

  if (!gst_clv_layout_from_caps (&layout, caps, NULL) ||
      !gst_clv_layout_fit_buffer (&layout, info->data, NULL))
    fail ("a frame does not fit %s", gst_caps_to_string (caps));
  ++*(guint *) count;
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (test_damaged_files)
{
  static const gchar *const all_axes[] = { "hw", "hwc", "nhw", "nhwc", "nc" };
  const guint rounds = clv_test_getenv_number ("CLV_FUZZ_ROUNDS", QUICK_ROUNDS);
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 1));
  GstHarness *harness = clv_harness_new ("npydec", NPY_CAPS);
  GObject *decoder = G_OBJECT (clv_harness_get (harness, "npydec"));
  guint n_frames = 0, n_refused = 0;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, check_frame, &n_frames, NULL);
  for (guint round = 0; round < rounds; round++) {
    const gchar *axes = PICK (random, all_axes);
    g_autoptr (GString) file = make_file (axes, random);

    gst_util_set_object_arg (decoder, "axes", round % 4 ? axes : "auto");
    const GstFlowReturn flow = file_push (harness, file, g_rand_int_range (random, 1, 400));
    gst_harness_push_event (harness, gst_event_new_eos ());

    g_autoptr (GstMessage) message = clv_harness_pop_message (harness, GST_MESSAGE_ERROR);
    g_autoptr (GError) error = NULL;
    if (message)
      gst_message_parse_error (message, &error, NULL);
    if (error ? !g_utf8_validate (error->message, -1, NULL) : flow != GST_FLOW_OK)
      fail ("round %u: %s, without a message that can be read", round, gst_flow_get_name (flow));
    n_refused += error != NULL;
    clv_harness_expect_no_error (harness);

    gst_harness_push_event (harness, gst_event_new_flush_start ());
    gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
    gst_harness_push_event (harness, gst_event_new_segment (&segment));
    for (GstEvent *event; (event = gst_harness_try_pull_event (harness));)
      gst_event_unref (event);
  }
  fail_unless (
      n_frames > rounds / 5 && n_refused > rounds / 5, "%u frames, %u errors", n_frames, n_refused);
  gst_harness_teardown (harness);
}
GST_END_TEST

void
add_fuzz_tests (TCase *test_case)
{
  tcase_add_test (test_case, test_damaged_files);
}
