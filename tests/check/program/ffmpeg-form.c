/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Kernels with the arguments of FFmpeg's program_opencl. tests/system compares with FFmpeg. */

#include "program/ffmpeg-form.h"
#include "rig.h"

#define SOURCE \
  "const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n" \
  "#define AT (int2) (get_global_id (0), get_global_id (1))\n" \
  "kernel void mirror (write_only image2d_t out, unsigned int index, read_only image2d_t in)\n" \
  "{ write_imagef (out, AT, read_imagef (in, edge, (int2) (get_global_size (0) - 1 - AT.x, " \
  "AT.y))); }\n" \
  "kernel void red (write_only image2d_t out, int index, image2d_t in, image2d_t second)\n" \
  "{ write_imagef (out, AT, (float4) (read_imagef (second, edge, AT).x, index / 255.0f, 0, 1)); " \
  "}\n"

static GStrv formats;

/* Whether the device has images for the picture. If not, the error must say so. */
static gboolean
has_images (const ClvPicture *picture)
{
  g_auto (Rig) rig = rig_new ("kernel=mirror", SOURCE);

  if (rig_push (&rig, picture, NULL, 0) == GST_FLOW_OK)
    return TRUE;
  rig_expect_message (&rig, GST_MESSAGE_ERROR, "needs OpenCL images", "has none for", NULL);
  return FALSE;
}

GST_START_TEST (test_each_plane_is_an_image_of_its_own_size)
{
  g_autoptr (ClvPicture) picture = random_picture (formats[__i__], 16, 5);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (picture);
  g_auto (Rig) rig = rig_new ("kernel=mirror", SOURCE);

  if (!has_images (picture)) {
    fail_if (__i__ == 0, "every device that we test on has images for I420");
    clv_test_skip ("the device has no images for this format");
  }
  for (guint c = 0; c < picture->n_planes; c++) {
    const ClvPlane *plane = &picture->planes[c];

    for (gint i = 0; i < plane->width * plane->height; i++)
      expected->planes[c].values[i] =
          *clv_plane_at (plane, plane->width - 1 - i % plane->width, i / plane->width);
  }
  g_autoptr (ClvPicture) result = rig_process (&rig, picture, NULL, picture);
  clv_picture_expect (result, expected, 0, formats[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_red_comes_first_and_the_companion_fourth)
{
  static const gchar *const orders[] = { "RGBA", "BGRA", "ARGB", "ABGR" };
  g_autoptr (ClvPicture) picture = random_picture (orders[__i__], 3, 2);
  g_autoptr (ClvPicture) companion = random_picture (orders[__i__], 7, 5);
  g_autoptr (ClvPicture) expected = random_picture (orders[__i__], 7, 5);
  g_auto (Rig) rig = rig_new ("kernel=red use-companion=true resize=true", SOURCE);

  if (!has_images (picture)) {
    fail_if (__i__ == 0, "every device with images has them for RGBA");
    clv_test_skip ("the device has no images for this format");
  }
  clv_plane_fill (&expected->planes[2], 0);
  clv_plane_fill (&expected->planes[3], 255);
  for (gint index = 0; index < 3; index++) {
    g_autoptr (ClvPicture) result = rig_process (&rig, picture, companion, expected);

    clv_plane_fill (&expected->planes[1], index);
    clv_picture_expect (result, expected, 0, orders[__i__]);
  }
}
GST_END_TEST;

GST_START_TEST (test_formats_without_images_are_named)
{
  static const gchar *const others[] = { "RGB", "YUY2", "I420_10LE" };
  g_autoptr (ClvPicture) picture = random_picture (others[__i__], 4, 4);
  g_auto (Rig) rig = rig_new ("kernel=mirror", SOURCE);

  fail_if (rig_push (&rig, picture, NULL, 0) == GST_FLOW_OK);
  rig_expect_message (&rig, GST_MESSAGE_ERROR, others[__i__], "Convert to RGBA", NULL);
}
GST_END_TEST;

GST_START_TEST (test_companion_of_another_format_is_refused)
{
  g_autoptr (ClvPicture) picture = random_picture ("I420", 4, 4);
  g_autoptr (ClvPicture) companion = random_picture ("RGBA", 4, 4);
  g_auto (Rig) rig = rig_new ("kernel=red use-companion=true", SOURCE);

  fail_unless_equals_int (rig_push (&rig, picture, companion, 0), GST_FLOW_ERROR);
  rig_expect_message (&rig, GST_MESSAGE_ERROR, "input is I420", "companion is RGBA", NULL);
}
GST_END_TEST;

static Suite *
program_ffmpeg_suite (void)
{
  Suite *suite = suite_create ("program-ffmpeg");
  TCase *test_case = clv_test_case_new (suite, "ffmpeg-form");

  formats = g_strsplit (clv_test_is_thorough () ? GST_CLV_IMAGE_FORMATS ", F32x1, F32x2, F32x4"
                                                : "I420, NV12, GRAY16_LE",
      ", ", -1);
  tcase_add_loop_test (
      test_case, test_each_plane_is_an_image_of_its_own_size, 0, g_strv_length (formats));
  tcase_add_loop_test (test_case, test_red_comes_first_and_the_companion_fourth, 0, 4);
  tcase_add_loop_test (test_case, test_formats_without_images_are_named, 0, 3);
  tcase_add_test (test_case, test_companion_of_another_format_is_refused);
  return suite;
}

GST_CHECK_MAIN (program_ffmpeg)
