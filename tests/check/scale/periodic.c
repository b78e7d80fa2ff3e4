/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale's kernel for a GPU, where the weights repeat. */

#include "clvision/memory/layout.h"
#include "reference.h"

#define PERIODIC "in periodic patches"

#define SKIP_WITHOUT_THE_KERNEL() \
  if (clv_scale_get_idle_engine ()->shape != GST_CLV_SHAPE_GPU || !clv_scale_watch_kernels ()) \
  clv_test_skip ("needs the GPU shape, and GStreamer's log")

/* A padding of 16 bytes keeps rows aligned, and must not be read as pixels. */
static void
check_case (const ClvScaleCase *row, GRand *random)
{
  g_autoptr (ClvPicture) in = clv_picture_new (row->from, row->width, row->height);
  g_autoptr (ClvPicture) out = clv_picture_new (row->to, row->new_width, row->new_height);
  GstHarness *harness = clv_scale_harness_new (&row->scaling, out);

  clv_picture_randomize (in, random);
  clv_scale_expect (harness, in, &row->scaling, out, 16);
  gst_harness_teardown (harness);
}

/* Heights end with a part of a patch. The first few are all that a simulator has time for. */
GST_START_TEST (each_kind_of_period_matches_the_reference)
{
  static const ClvScaleCase cases[] = {
    { "NV12, colorimetry=bt709, chroma-site=mpeg2", 136, 33, "BGRA", 136, 33, { "bicubic" } },
    { "RGB", 136, 35, "I420", 136, 35, { "bicubic" } },
    { "I420_10LE", 128, 40, "I420_10LE", 40, 128,
        { "bicubic", .direction = GST_VIDEO_ORIENTATION_90R } },
    { "RGBA", 132, 33, "ARGB", 88, 22, { "bicubic" } },
    { "RGB", 132, 33, "BGRx", 88, 22, { "bilinear", .direction = GST_VIDEO_ORIENTATION_180 } },
    { "UYVY", 136, 34, "NV21", 136, 34, { "lanczos", .direction = GST_VIDEO_ORIENTATION_HORIZ } },
    { "P010_10LE", 72, 30, "YUY2", 144, 60, { "bicubic" } },
    { "NV12", 144, 36, "F32x3", 72, 18, { "bilinear" } },
    { "GRAY8", 132, 39, "GRAY16_BE", 44, 13, { "bicubic" } },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  SKIP_WITHOUT_THE_KERNEL ();
  for (guint i = 0; i < (clv_test_is_simulated () ? 4 : G_N_ELEMENTS (cases)); i++) {
    check_case (&cases[i], random);
    fail_unless (clv_scale_kernel_computed (PERIODIC), "case %u took another kernel", i);
  }
}
GST_END_TEST;

/* Each of these builds a program. CLV_TEST_CONVERSIONS asks for more, where that is quick. */
GST_START_TEST (random_simple_ratios_match_the_reference)
{
  static const gchar *const methods[] = { "bicubic", "lanczos", "bilinear", "nearest" };
  /* Output pixels for 6 of the input. */
  static const gint ratios[] = { 6, 6, 6, 12, 3, 4, 2, 8 };
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 2));
  g_auto (GStrv) formats = g_strsplit (GST_CLV_ALL_FORMATS, ", ", -1);
  const guint count = clv_test_getenv_number ("CLV_TEST_CONVERSIONS", 8);

  SKIP_WITHOUT_THE_KERNEL ();
  for (guint i = 0; i < count; i++) {
    g_autofree gchar *from = clv_scale_pick_format (random, formats, FALSE);
    g_autofree gchar *to = i % 3 ? clv_scale_pick_format (random, formats, FALSE) : g_strdup (from);
    const gint ratio = ratios[g_rand_int_range (random, 0, G_N_ELEMENTS (ratios))];
    const gint direction = i % 2 ? g_rand_int_range (random, 0, 8) : 0;
    const gboolean turns = direction == GST_VIDEO_ORIENTATION_90R ||
        direction == GST_VIDEO_ORIENTATION_90L || direction >= GST_VIDEO_ORIENTATION_UL_LR;
    const gint sixths[] = { 8 * g_rand_int_range (random, 2, 5),
      (turns ? 4 : 1) * g_rand_int_range (random, 8, 12) };
    const ClvScaleCase row = { from, 6 * sixths[0], 6 * sixths[1], to, ratio * sixths[turns],
      ratio * sixths[!turns],
      { methods[g_rand_int_range (random, 0, 6) % 4],
          .direction = (GstVideoOrientationMethod) direction } };

    check_case (&row, random);
  }
}
GST_END_TEST;

/* The gains at the edges must not tip a value that lies halfway between two levels, and what lies
 * outside the frame must not darken pixels that have next to no weight. */
GST_START_TEST (edges_of_flat_pictures_stay_flat)
{
  static const struct {
    const gchar *from, *to;
    gdouble color, alpha;
  } cases[] = { { "I420_10LE", "I420", 514 }, { "RGBA", "RGBA", 201, 0 } };
  const ClvScaling scaling = { "bicubic" };

  SKIP_WITHOUT_THE_KERNEL ();
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ClvPicture) in = clv_picture_new (cases[i].from, 48, 26);
    g_autoptr (ClvPicture) out = clv_picture_new (cases[i].to, 96, 52);
    g_autoptr (ClvPicture) flat = clv_picture_new_like (out);
    GstHarness *harness = clv_scale_harness_new (&scaling, out);

    for (guint c = 0; c < in->n_planes; c++)
      clv_plane_fill (&in->planes[c], c < 3 ? cases[i].color : cases[i].alpha);
    clv_scale_expect (harness, in, &scaling, out, 0);
    fail_unless (clv_scale_kernel_computed (PERIODIC));
    for (guint c = 0; c < out->n_planes; c++) {
      const ClvPlane *plane = &out->planes[c];

      clv_plane_fill (&flat->planes[c], plane->values[plane->width * (plane->height + 1) / 2]);
    }
    clv_picture_expect (out, flat, 0, cases[i].from);
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

GST_START_TEST (rows_may_lose_their_alignment_in_a_stream)
{
  const ClvScaling scaling = { "bicubic" };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (ClvPicture) in = clv_picture_new ("BGRx", 136, 32);
  g_autoptr (ClvPicture) out = clv_picture_new ("NV12", 136, 32);

  SKIP_WITHOUT_THE_KERNEL ();

  GstHarness *harness = clv_scale_harness_new (&scaling, out);
  for (gint frame = 0; frame < 3; frame++) {
    clv_picture_randomize (in, random);
    clv_scale_expect (harness, in, &scaling, out, frame == 1 ? 4 : 0);
    fail_unless_equals_int (clv_scale_kernel_computed (PERIODIC), frame == 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (turns_of_other_sizes_share_a_program)
{
  const ClvScaling scaling = { "bicubic", .direction = GST_VIDEO_ORIENTATION_90R };
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  SKIP_WITHOUT_THE_KERNEL ();

  GstHarness *harness = clv_scale_harness_new (&scaling, NULL);
  for (gint side = 72; side < 100; side += 8) {
    g_autoptr (ClvPicture) in = clv_picture_new ("BGRx", side + 8, side);
    g_autoptr (ClvPicture) out = clv_picture_new ("BGRx", side, side + 8);

    clv_picture_randomize (in, random);
    clv_scale_expect (harness, in, &scaling, out, 0);
    fail_unless (clv_scale_kernel_computed (PERIODIC));
  }
  fail_unless_equals_uint64 (clv_stat (clv_harness_get (harness, "scale"), "builds"), 1);
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
scale_periodic_suite (void)
{
  Suite *suite = suite_create ("scale-periodic");
  TCase *values = clv_test_case_new (suite, "values");

  tcase_add_checked_fixture (values, clv_scale_open_context, clv_scale_close_context);
  tcase_add_test (values, each_kind_of_period_matches_the_reference);
  clv_test_add_large (values, random_simple_ratios_match_the_reference);
  clv_test_add_large (values, edges_of_flat_pictures_stay_flat);
  clv_test_add_large (values, rows_may_lose_their_alignment_in_a_stream);
  clv_test_add_large (values, turns_of_other_sizes_share_a_program);
  return suite;
}

GST_CHECK_MAIN (scale_periodic)
