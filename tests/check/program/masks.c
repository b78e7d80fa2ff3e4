/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clprogram within regions and mattes. The tests of clconvolve cover the masks themselves. */

#include "rig.h"

#define WHITE_KERNEL \
  "kernel void k (write_only image2d_t out, uint index, read_only image2d_t in) " \
  "{ write_imagef (out, (int2) (get_global_id (0), get_global_id (1)), (float4) 1); }"

GST_START_TEST (test_region)
{
  g_auto (Rig) rig = __i__ ? rig_new ("region=<2,1,9,2> kernel=k", WHITE_KERNEL)
                           : rig_new ("region=<2,1,9,2>", INVERT);
  g_autoptr (ClvPicture) picture = random_picture ("RGBA", 19, 4);
  g_autoptr (ClvPicture) expected = random_picture ("RGBA", 19, 4);

  for (gint i = 0; i < 4 * 9 * 2; i++) {
    gdouble *value = clv_plane_at (&expected->planes[i % 4], 2 + i / 4 % 9, 1 + i / 4 / 9);

    *value = __i__ ? 255 : 255 - *value;
  }
  g_autoptr (ClvPicture) actual = rig_process (&rig, picture, NULL, picture);
  clv_picture_expect (actual, expected, 0, "region");
}
GST_END_TEST;

/* With use-companion too, one companion is both the matte and the effect's second picture. */
GST_START_TEST (test_matte)
{
  g_auto (Rig) rig = __i__
      ? rig_new ("matte=blend use-companion=true", EFFECT ("return pixel_at (f.companion, at);"))
      : rig_new ("matte=blend", INVERT);
  g_autoptr (ClvPicture) picture = random_picture ("RGBA", 19, 4);
  g_autoptr (ClvPicture) matte = random_picture ("GRAY8", 19, 4);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (picture);

  for (gint i = 0; i < 4 * 19 * 4; i++) {
    const gdouble in = picture->planes[i % 4].values[i / 4], grey = matte->planes[0].values[i / 4];
    const gdouble result = !__i__ ? 255 - in : i % 4 < 3 ? grey : 255;

    expected->planes[i % 4].values[i / 4] = in + grey / 255 * (result - in);
  }
  g_autoptr (ClvPicture) actual = rig_process (&rig, picture, matte, picture);
  clv_picture_expect (actual, expected, 0.501, "matte");
}
GST_END_TEST;

GST_START_TEST (test_unusable_masks)
{
  static const gchar *const cases[][3] = {
    { "region=<1,2,3>", "video/x-raw", "region has 3 numbers" },
    { "matte=blend", "video/x-raw", "a frame came without one" },
    { "roi-type=face", "video/x-raw, format=GRAY8", "must have its format and size" },
    { "roi-type=face resize=true", "video/x-raw, width=8", "must have its format and size" },
  };
  g_autoptr (ClvPicture) picture = random_picture ("RGBA", 4, 3);

  for (guint n = 0; n < G_N_ELEMENTS (cases); n++) {
    g_auto (Rig) rig = rig_new (cases[n][0], INVERT);

    gst_harness_set_sink_caps_str (rig.harness, cases[n][1]);
    fail_unless_equals_int (rig_push (&rig, picture, NULL, 0), GST_FLOW_ERROR);
    rig_expect_message (&rig, GST_MESSAGE_ERROR, cases[n][2], NULL);
    fail_unless_equals_int (gst_harness_buffers_received (rig.harness), 0);
  }
}
GST_END_TEST;

/* Frames must not pass without a program, while the first one is built, or after it has failed. */
GST_START_TEST (test_mask_needs_a_program)
{
  static const gchar *const sources[] = { NULL, "not a program", INVERT };
  static const gchar *const errors[] = { "there is no program", "has no effect", NULL };
  g_auto (Rig) rig = rig_new ("", NULL);
  g_autoptr (ClvPicture) picture = random_picture ("RGBA", 19, 4);

  clv_picture_free (rig_process (&rig, picture, NULL, picture));
  gst_util_set_object_arg (G_OBJECT (rig.element), "region", "<0,0,2,2>");
  g_object_set (rig.element, "source", sources[__i__], NULL);
  if (errors[__i__]) {
    fail_unless_equals_int (rig_push (&rig, picture, NULL, 0), GST_FLOW_ERROR);
    rig_expect_message (&rig, GST_MESSAGE_ERROR, errors[__i__], NULL);
    return;
  }
  g_autoptr (ClvPicture) actual = rig_process (&rig, picture, NULL, picture);
  fail_unless_equals_float (actual->planes[0].values[0], 255 - picture->planes[0].values[0]);
}
GST_END_TEST;

GST_START_TEST (test_mask_takes_back_a_wished_format)
{
  g_auto (Rig) rig = rig_new ("", "#pragma output alpha\n" INVERT);
  g_autoptr (ClvPicture) picture = random_picture ("RGBx", 4, 3);

  gst_harness_set_sink_caps_str (rig.harness, "video/x-raw");
  for (guint i = 0; i < 2; i++) {
    fail_unless_equals_int (rig_push (&rig, picture, NULL, 0), GST_FLOW_OK);

    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig.harness->sinkpad);
    fail_unless_equals_string (
        gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), i ? "RGBx" : "RGBA");
    gst_util_set_object_arg (G_OBJECT (rig.element), "region", "<0,0,2,2>");
  }
}
GST_END_TEST;

static Suite *
program_masks_suite (void)
{
  Suite *suite = suite_create ("program-masks");
  TCase *test_case = clv_test_case_new (suite, "masks");

  tcase_add_loop_test (test_case, test_region, 0, 2);
  tcase_add_loop_test (test_case, test_matte, 0, 2);
  tcase_add_test (test_case, test_unusable_masks);
  tcase_add_loop_test (test_case, test_mask_needs_a_program, 0, 3);
  tcase_add_test (test_case, test_mask_takes_back_a_wished_format);
  return suite;
}

GST_CHECK_MAIN (program_masks)
