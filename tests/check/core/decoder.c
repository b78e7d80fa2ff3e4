/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Too large a frame is refused before upstream makes it. Behind a decoder before GStreamer 1.28,
 * the error waits for the frame. An application stops its pipeline at an error, and that can crash
 * a decoder that is allocating. */

#include "support.h"

#define SMALL_BYTES 32
#define TO_CLOUD "cldepthtocloud fx=1 fy=1 cx=1 cy=1"

static const struct {
  const gchar *elements;
  gint width, height;
  const gchar *message;
} cases[] = {
  { "clconvolve", 16385, 4, "16385x4. Scale or crop" },
  { "tee ! clcumsum", 4, 16385, "4x16385. Scale or crop" },
  /* Only the output is too large. */
  { TO_CLOUD " ! capsfilter caps=application/x-pointcloud,format=XYZRGB", 16384, 16384, "4 GiB" },
};

/* A decoder that learns its size from the stream. Its frames are the buffers that it is given. */
G_DECLARE_FINAL_TYPE (ClvDecoder, clv_decoder, CLV, DECODER, GstVideoDecoder)

struct _ClvDecoder {
  GstVideoDecoder parent;
  gint width, height;
};

G_DEFINE_TYPE (ClvDecoder, clv_decoder, GST_TYPE_VIDEO_DECODER)

static GstFlowReturn
handle_frame (GstVideoDecoder *decoder, GstVideoCodecFrame *frame)
{
  const ClvDecoder *self = CLV_DECODER (decoder);
  g_autoptr (GstElement) bin = GST_ELEMENT (gst_element_get_parent (decoder));

  gst_video_codec_state_unref (gst_video_decoder_set_output_state (
      decoder, GST_VIDEO_FORMAT_GRAY16_LE, self->width, self->height, NULL));
  gst_video_decoder_negotiate (decoder);
  fail_if (gst_bus_pop_filtered (GST_ELEMENT_BUS (bin), GST_MESSAGE_ERROR),
      "an error came before the decoder had its frame");
  frame->output_buffer = gst_buffer_ref (frame->input_buffer);
  return gst_video_decoder_finish_frame (decoder, frame);
}

static void
clv_decoder_class_init (ClvDecoderClass *klass)
{
  static GstStaticPadTemplate templates[] = {
    GST_STATIC_PAD_TEMPLATE (
        "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-test")),
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw")),
  };

  for (guint i = 0; i < G_N_ELEMENTS (templates); i++)
    gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &templates[i]);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Test", "Test", "Test", "Test");
  GST_VIDEO_DECODER_CLASS (klass)->handle_frame = handle_frame;
}

static void
clv_decoder_init (ClvDecoder *self)
{
  gst_video_decoder_set_use_default_pad_acceptcaps (GST_VIDEO_DECODER (self), TRUE);
  GST_PAD_SET_ACCEPT_TEMPLATE (GST_VIDEO_DECODER_SINK_PAD (self));
}

static GstFlowReturn
decode (GstHarness *harness, gint width, gint height)
{
  ClvDecoder *decoder = CLV_DECODER (clv_harness_get (harness, "decoder"));
  GstBuffer *buffer = gst_buffer_new_and_alloc (SMALL_BYTES);

  gst_buffer_memset (buffer, 0, 0, SMALL_BYTES);
  decoder->width = width;
  decoder->height = height;
  return gst_harness_push (harness, buffer);
}

GST_START_TEST (test_decoder_is_refused_at_its_first_frame)
{
  g_autofree gchar *description =
      g_strconcat ("testdecoder name=decoder ! ", cases[__i__].elements, NULL);

  fail_unless (gst_element_register (NULL, "testdecoder", GST_RANK_NONE, clv_decoder_get_type ()));
  GstHarness *harness = clv_harness_new (description, "video/x-test");

  for (guint round = 0; round < 2; round++) {
    fail_unless_equals_int (
        decode (harness, cases[__i__].width, cases[__i__].height), GST_FLOW_NOT_NEGOTIATED);
    clv_harness_expect_error (harness, cases[__i__].message);
    fail_unless_equals_int (decode (harness, 4, 4), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_buffers_received (harness), round + 1);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_other_source_is_refused_before_its_frame)
{
  g_autofree gchar *caps =
      g_strdup_printf ("video/x-raw, format=GRAY16_LE, width=%d, height=%d, framerate=25/1",
          cases[__i__].width, cases[__i__].height);
  GstHarness *harness = clv_harness_new (cases[__i__].elements, caps);

  clv_harness_expect_error (harness, cases[__i__].message);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
core_decoder_suite (void)
{
  Suite *suite = suite_create ("core-decoder");
  TCase *test_case = clv_test_case_new (suite, "decoder");

  clv_test_add_if (GST_VERSION_MINOR < 28, "GStreamer 1.28 treats decoders as other sources",
      test_case, test_decoder_is_refused_at_its_first_frame, 0, G_N_ELEMENTS (cases));
  tcase_add_loop_test (
      test_case, test_other_source_is_refused_before_its_frame, 0, G_N_ELEMENTS (cases));
  return suite;
}

GST_CHECK_MAIN (core_decoder)
