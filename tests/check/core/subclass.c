/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element outside the plugin, which has only the public API and may misuse it. */

#include "own-context.h"
#include "ramp.h"

#define CAPS GST_CLV_VIDEO_CAPS ("GRAY8, RGB16")

/* The element passes frames through, and this kernel adds up their first samples in a block. */
static const gchar source[] = "#include <pixel.cl>\n"
                              "kernel void add (global uchar *in, Component at, global int *sum)\n"
                              "{ if (get_global_id (0) + get_global_id (1) == 0)\n"
                              "    *sum += in[sample_offset (at, 0, 0)]; }\n";

G_DECLARE_FINAL_TYPE (Adder, adder, CLV, ADDER, GstClvFilter)

struct _Adder {
  GstClvFilter parent;

  GstClvKernel *kernel;
  GstClvBlock *sum;
  gint total;
  gboolean writes_input;
};

G_DEFINE_TYPE (Adder, adder, GST_TYPE_CLV_FILTER)

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  Adder *self = CLV_ADDER (filter);
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  if (!gst_clv_kernel_ensure (&self->kernel, engine, source, NULL, "add", error) ||
      !gst_clv_block_reserve (&self->sum, engine, sizeof (cl_int), error))
    return GST_FLOW_ERROR;

  const GstClvGrid grid = gst_clv_kernel_cover (self->kernel, 1, 1);
  const GstClvArg args[] = { self->writes_input ? GST_CLV_UPDATE (in->block)
                                                : GST_CLV_READ (in->block),
    GST_CLV_VALUE (in->layout.components[0]), GST_CLV_UPDATE (self->sum) };
  if (!gst_clv_kernel_run (self->kernel, &grid, args, G_N_ELEMENTS (args), error))
    return GST_FLOW_ERROR;

  const cl_int *sum = gst_clv_block_map (self->sum, GST_MAP_READ, error);
  if (!sum)
    return GST_FLOW_ERROR;
  self->total = *sum;
  gst_clv_block_unmap (self->sum);
  return GST_FLOW_OK;
}

static void
flush (GstClvFilter *filter)
{
  g_clear_pointer (&CLV_ADDER (filter)->sum, gst_clv_block_free);
}

static void
release (GstClvFilter *filter)
{
  flush (filter);
  g_clear_pointer (&CLV_ADDER (filter)->kernel, gst_clv_kernel_free);
}

static void
adder_class_init (AdderClass *klass)
{
  static GstStaticPadTemplate templates[] = {
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS)),
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS)),
  };
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  for (guint i = 0; i < G_N_ELEMENTS (templates); i++)
    gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &templates[i]);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Test", "Test", "Test", "Test");
  filter_class->analyzes = TRUE;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;
}

static void
adder_init (Adder *self)
{
}

static void
register_adder (void)
{
  fail_unless (gst_element_register (NULL, "adder", GST_RANK_NONE, adder_get_type ()));
}

GST_START_TEST (test_it_shares_frames_with_the_plugin_and_is_flushed)
{
  GstHarness *harness = clv_harness_new (SHIFT " ! adder", RAMP_CAPS);
  const Adder *adder = CLV_ADDER (clv_harness_get (harness, "adder"));
  GstSegment segment;

  for (guint i = 0; i < 3; i++)
    gst_buffer_unref (clv_harness_process (harness, ramp_new (10)));
  fail_unless_equals_int (adder->total, 3 * ramp_value (10, 0, 1));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  gst_buffer_unref (clv_harness_process (harness, ramp_new (20)));
  fail_unless_equals_int (adder->total, ramp_value (20, 0, 1));
  fail_unless_equals_uint64 (clv_stat (GST_ELEMENT (adder), "uploads"), 0);
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "clconvolve"), "downloads"), 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_it_cannot_write_to_the_applications_memory)
{
  g_auto (ClvOwn) own = clv_own_new ();
  GstHarness *harness = clv_own_harness_new (&own, "adder", RAMP_CAPS);

  CLV_ADDER (clv_harness_get (harness, "adder"))->writes_input = TRUE;
  fail_unless_equals_int (
      gst_harness_push (harness, clv_own_move_to_device (&own, ramp_new (0), 1, 0)),
      GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "GST_CLV_READ");
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_a_format_that_no_layout_describes_is_refused)
{
  GstHarness *harness =
      clv_harness_new ("adder", "video/x-raw, format=RGB16, width=4, height=4, framerate=25/1");

  clv_harness_expect_error (harness, "cannot use the format RGB16");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_subclass_suite (void)
{
  Suite *suite = suite_create ("core-subclass");
  TCase *test_case = clv_test_case_new (suite, "subclass");

  tcase_add_checked_fixture (test_case, register_adder, NULL);
  tcase_add_test (test_case, test_it_shares_frames_with_the_plugin_and_is_flushed);
  tcase_add_test (test_case, test_it_cannot_write_to_the_applications_memory);
  tcase_add_test (test_case, test_a_format_that_no_layout_describes_is_refused);
  return suite;
}

GST_CHECK_MAIN (core_subclass)
