/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* clconvertscale's samples, against the reference. */

#include <math.h>

#include "clvision/memory/layout.h"
#include "reference.h"

#define FORMATS GST_CLV_ALL_FORMATS ", F32x1, F32x3, F32x4"

static const gchar *const methods[] = { "bicubic", "lanczos", "bilinear", "nearest" };
static const GstVideoOrientationMethod flips[] = { GST_VIDEO_ORIENTATION_IDENTITY,
  GST_VIDEO_ORIENTATION_180, GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_VERT };

static void
check_random_picture (const gchar *from, gint width, gint height, const gchar *to, gint new_width,
    gint new_height, const ClvScaling *scaling, GRand *random)
{
  g_autoptr (ClvPicture) in = clv_picture_new (from, width, height);
  g_autoptr (ClvPicture) out = clv_picture_new (to, new_width, new_height);
  GstHarness *harness = clv_scale_harness_new (scaling, out);

  clv_picture_randomize (in, random);
  for (gint i = 0; in->is_array && in->n_planes == 4 && i < width * height; i++)
    in->planes[3].values[i] = (gfloat) (scaling->min + fabs (in->planes[3].values[i]));
  clv_scale_expect (harness, in, scaling, out, 4 * g_rand_int_range (random, 0, 3));
  gst_harness_teardown (harness);
}

static void
check_case (const ClvScaleCase *row, GRand *random)
{
  check_random_picture (row->from, row->width, row->height, row->to, row->new_width,
      row->new_height, &row->scaling, random);
}

/* At the same size, and at another. */
GST_START_TEST (every_format_goes_to_rgba_and_back)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_auto (GStrv) formats = g_strsplit (FORMATS, ", ", -1);

  for (guint i = 0; formats[i]; i++) {
    for (gint more = 0; more < 2; more++) {
      const ClvScaling scaling = { methods[more * i % 4] };

      check_random_picture (
          formats[i], 37, 7, "RGBA", 37 - 16 * more, 7 + 2 * more, &scaling, random);
      check_random_picture (
          "RGBA", 38 - 13 * more, 6 + 3 * more, formats[i], 38, 6, &scaling, random);
    }
  }
}
GST_END_TEST;

/* Sides are at least @least, which is a multiple of 4, and under @least + @most. */
static void
check_random_conversions (guint seed, gint count, gint least, gint most)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_auto (GStrv) formats = g_strsplit (FORMATS, ", ", -1);

  for (gint i = 0; i < count; i++) {
    const gboolean is_interlaced = i % 6 == 5;
    const gint rows = is_interlaced ? 4 : 1;
    g_autofree gchar *from = clv_scale_pick_format (random, formats, is_interlaced);
    g_autofree gchar *to = clv_scale_pick_format (random, formats, is_interlaced);
    ClvScaling scaling = { methods[g_rand_int_range (random, 0, 4)], .min = -1, .max = 1.5 };
    gint sizes[4];

    for (guint k = 0; k < 4; k++)
      sizes[k] = least +
          (k % 2 ? rows * g_rand_int_range (random, 1, most / rows)
                 : g_rand_int_range (random, 1, most));
    scaling.direction = is_interlaced ? flips[i / 6 % 4]
                                      : (GstVideoOrientationMethod) g_rand_int_range (random, 0, 8);
    for (guint axis = 0; i % 5 < 2 && axis < 2; axis++) {
      scaling.crop[axis + 2] = g_rand_int_range (random, axis ? rows : 1, sizes[axis] + 1);
      scaling.crop[axis] = g_rand_int_range (random, 0, sizes[axis] - scaling.crop[axis + 2] + 1);
    }
    /* One axis or both keep their size, which takes shorter ways. */
    for (guint axis = 0; axis < 2; axis++) {
      if (g_rand_int_range (random, 0, 4) == 0 && !(axis && is_interlaced))
        sizes[axis + 2] = scaling.crop[2] ? scaling.crop[axis + 2] : sizes[axis];
    }
    /* The tuned kernel has ways of its own for a picture that keeps, doubles or halves its size. */
    if (least > 0 && i % 5 > 2) {
      const gint ratio = g_rand_int_range (random, 0, 4);

      scaling.direction = flips[g_rand_int_range (random, 0, 8) % 5 % 4];
      for (guint axis = 0; axis < 2; axis++) {
        sizes[axis + 2] = sizes[axis] * (ratio == 0 ? 2 : 1);
        sizes[axis] *= ratio == 1 ? 2 : 1;
      }
    }
    check_random_picture (from, sizes[0], sizes[1], to, sizes[2], sizes[3], &scaling, random);
  }
}

GST_START_TEST (random_conversions_match_the_reference)
{
  const gint most = clv_test_is_simulated () ? 20 : 40;
  const gint count = clv_test_is_simulated () ? 12 : clv_test_is_thorough () ? 600 : 120;

  check_random_conversions (2, count, 0, most);
}
GST_END_TEST;

/* Each of these builds a program. CLV_TEST_CONVERSIONS asks for more, where that is quick. */
GST_START_TEST (random_tuned_conversions_match_the_reference)
{
  const guint usual = clv_test_is_thorough () && !clv_test_is_simulated () ? 12 : 2;

  check_random_conversions (
      5, (gint) clv_test_getenv_number ("CLV_TEST_CONVERSIONS", usual), 64, 32);
}
GST_END_TEST;

/* Upright conversions of bytes, which a CPU may do in fixed point. It has ways of its own for a
 * width that is kept, doubled or halved. */
GST_START_TEST (random_bytes_match_the_reference)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 8));
  g_auto (GStrv) formats =
      g_strsplit ("I420 YV12 NV12 NV21 NV16 NV24 Y41B Y42B Y444 YUY2 UYVY AYUV "
                  "A420 GRAY8 RGB BGR RGBx xBGR BGRA ARGB GBR GBRA RGBP",
          " ", -1);
  const guint count =
      clv_test_getenv_number ("CLV_TEST_CONVERSIONS", clv_test_is_thorough () ? 9 : 1);

  for (guint i = 0; i < count; i++) {
    const gboolean is_interlaced = i % 6 == 5, keeps_size = i % 3 == 1;
    g_autofree gchar *from = clv_scale_pick_format (random, formats, is_interlaced);
    g_autofree gchar *to = clv_scale_pick_format (random, formats, is_interlaced);
    const ClvScaling scaling = { methods[g_rand_int_range (random, 0, 4)],
      .direction = flips[g_rand_int_range (random, 0, 8) % 5 % 4] };
    const gint any_width = g_rand_int_range (random, 64, 400);
    const gint new_width = i % 9 == 6 ? 2 * any_width : g_rand_int_range (random, 64, 200);
    const gint width = i % 9 == 8 ? 2 * new_width : any_width;
    const gint height =
        4 * g_rand_int_range (random, 17, 30) - (is_interlaced ? 0 : (gint) (i % 4));

    check_random_picture (from, width, height, to, keeps_size ? width : new_width,
        keeps_size ? height : 4 * g_rand_int_range (random, 4, 36), &scaling, random);
  }
}
GST_END_TEST;

/* One conversion for each way of the tuned kernel, on frames that are not tiny. Rows end with a
 * part of a run. The first few are all that the quick tests have time to compile. */
GST_START_TEST (each_tuned_way_matches_the_reference)
{
  static const ClvScaleCase cases[] = {
    { "NV12, colorimetry=bt709, chroma-site=mpeg2", 133, 33, "BGRA", 133, 33, { "bicubic" } },
    { "RGB", 135, 34, "I420", 135, 34, { "bicubic" } },
    { "RGBA", 100, 45, "ARGB", 31, 66, { "bicubic", .direction = GST_VIDEO_ORIENTATION_90R } },
    { "P010_10LE", 132, 33, "YUY2", 132, 33,
        { "bicubic", .direction = GST_VIDEO_ORIENTATION_180 } },
    { "I420", 134, 33, "NV21", 134, 33, { "bicubic" } },
    { "UYVY", 133, 33, "UYVY", 266, 66, { "lanczos" } },
    { "BGRx", 134, 36, "RGB", 67, 18, { "lanczos" } },
    { "A420", 133, 33, "Y210", 133, 33, { "nearest", .direction = GST_VIDEO_ORIENTATION_HORIZ } },
    { "ARGB64", 133, 33, "F32x3", 120, 30, { "bilinear", { 5, 2, 120, 30 } } },
    { "F32x3", 133, 33, "Y41B", 90, 41, { "bicubic" } },
    { "A420", 133, 33, "F32x4", 90, 41, { "bicubic" } },
    { "RGBA", 48, 96, "I420, pixel-aspect-ratio=1/1", 100, 50,
        { "bicubic", .has_borders = TRUE, .picture = { 37, 0, 25, 50 } } },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (6);

  for (guint i = 0;
       i < (clv_test_is_thorough () && !clv_test_is_simulated () ? G_N_ELEMENTS (cases) : 4); i++) {
    check_case (&cases[i], random);
  }
}
GST_END_TEST;

/* Several tiles, and rows that need several chunks on a GPU. */
GST_START_TEST (wide_pictures_have_no_seams)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const ClvScaling plain = { "bicubic" };
  const ClvScaling turned = { "lanczos", { 3, 1, 590, 3 }, GST_VIDEO_ORIENTATION_90L };

  check_random_picture ("I420", 600, 4, "I420", 300, 2, &plain, random);
  check_random_picture ("GRAY8", 90, 9, "GRAY8", 70, 18, &plain, random);
  check_random_picture ("GRAY16_LE", 600, 2, "GRAY16_BE", 7, 1, &plain, random);
  if (clv_test_is_simulated ())
    return;
  check_random_picture ("GRAY8", 40, 110, "YUY2", 40, 110, &plain, random);
  check_random_picture ("NV12", 130, 20, "BGRx", 130, 20, &plain, random);
  check_random_picture ("GRAY8", 2070, 1, "GRAY16_LE", 2070, 1, &plain, random);
  check_random_picture ("NV12", 100, 2, "I420", 2070, 4, &plain, random);
  check_random_picture ("P010_10LE", 100, 2, "RGB", 2070, 1, &plain, random);
  check_random_picture ("YUY2", 150, 40, "NV12", 100, 34, &plain, random);
  check_random_picture ("RGB", 150, 40, "I420", 75, 20, &plain, random);
  check_random_picture ("xRGB", 150, 40, "BGRA", 90, 50, &plain, random);
  check_random_picture ("A420", 600, 4, "RGBA", 5, 290, &turned, random);
  check_random_picture ("RGBA", 600, 4, "A420", 2, 19, &turned, random);
  check_random_picture ("A420", 6, 300, "NV12", 4, 270, &plain, random);
  check_random_picture ("RGB", 5, 700, "RGB", 300, 3, &plain, random);
  check_random_picture ("GRAY8", 900, 3, "GRAY8", 20, 2, &(ClvScaling){ "nearest" }, random);
}
GST_END_TEST;

GST_START_TEST (borders_keep_the_aspect_ratio)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);
  const ClvScaling pillars = { "bicubic", .has_borders = TRUE, .picture = { 11, 0, 9, 18 } };
  const ClvScaling turned = { "bilinear", .direction = GST_VIDEO_ORIENTATION_90R,
    .has_borders = TRUE, .picture = { 0, 5, 20, 10 } };
  const ClvScaling fields = { "bicubic", .has_borders = TRUE, .picture = { 0, 4, 20, 10 } };

  check_random_picture ("RGBA", 8, 16, "I420, pixel-aspect-ratio=1/1", 32, 18, &pillars, random);
  check_random_picture ("NV12, pixel-aspect-ratio=1/2", 8, 8, "ARGB, pixel-aspect-ratio=1/1", 20,
      20, &turned, random);
  check_random_picture ("I420, interlace-mode=interleaved", 16, 8,
      "NV12, interlace-mode=interleaved, pixel-aspect-ratio=1/1", 20, 20, &fields, random);
}
GST_END_TEST;

static void
expect_flat (const gchar *from, gint width, gint height, const gchar *to, gint new_width,
    gint new_height, const gchar *method, gdouble value)
{
  const ClvScaling scaling = { method };
  g_autoptr (ClvPicture) in = clv_picture_new (from, width, height);
  g_autoptr (ClvPicture) out = clv_picture_new (to, new_width, new_height);
  g_autoptr (ClvPicture) flat = clv_picture_new_like (out);
  GstHarness *harness = clv_scale_harness_new (&scaling, out);

  for (guint c = 0; c < in->n_planes; c++)
    clv_plane_fill (&in->planes[c], value);
  clv_scale_expect (harness, in, &scaling, out, 0);
  for (guint c = 0; c < out->n_planes; c++)
    clv_plane_fill (&flat->planes[c], out->planes[c].values[0]);
  clv_picture_expect (out, flat, 0, from);
  gst_harness_teardown (harness);
}

GST_START_TEST (flat_stays_flat)
{
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    /* Halfway between two levels of the output, where the least error would show. */
    expect_flat ("I420_10LE", 50, 30, "I420", 37, 41, methods[i], 514);
    expect_flat ("F32x3", 23, 31, "F32x3", 41, 7, methods[i], (gfloat) 0.1);
    expect_flat ("A420", 23, 31, "ARGB64", 41, 7, methods[i], 99);
    expect_flat ("GRAY16_LE", 16384, 1, "GRAY16_LE", 3, 2, methods[i], 65534);
    expect_flat ("GRAY16_LE", 1, 16384, "GRAY16_LE", 2, 3, methods[i], 65534);
  }
}
GST_END_TEST;

/* Bytes have a kernel of their own on x86 processors. Each case takes another of its ways, on noise
 * and on a flat picture. */
GST_START_TEST (fixed_point_matches_the_reference)
{
  static const ClvScaleCase cases[] = {
    { "I420, colorimetry=bt2020", 131, 53, "RGB", 97, 101, { "bicubic" } },
    { "BGRx", 390, 150, "UYVY", 130, 50, { "lanczos", .direction = GST_VIDEO_ORIENTATION_180 } },
    { "GRAY8", 421, 230, "GRAY8", 70, 39, { "bicubic", .direction = GST_VIDEO_ORIENTATION_HORIZ } },
    { "YUY2, interlace-mode=interleaved", 133, 54, "NV21, interlace-mode=interleaved", 133, 54,
        { "bicubic", .direction = GST_VIDEO_ORIENTATION_HORIZ } },
    { "NV12, colorimetry=bt601, chroma-site=mpeg2", 333, 20, "xRGB", 333, 20, { "bicubic" } },
    { "I420, colorimetry=bt601, chroma-site=jpeg", 330, 20, "BGR", 330, 20,
        { "lanczos", .direction = GST_VIDEO_ORIENTATION_HORIZ } },
    { "RGB", 334, 20, "I420", 334, 20, { "bicubic" } },
    { "I420, colorimetry=bt601, chroma-site=mpeg2", 332, 20,
        "NV12, colorimetry=bt601, chroma-site=jpeg", 332, 20, { "bicubic" } },
    { "A420", 203, 57, "ABGR", 130, 50, { "bilinear", { 70, 4, 130, 50 } } },
    { "NV12, colorimetry=bt601", 140, 60, "Y41B, colorimetry=bt709", 150, 33, { "nearest" } },
  };
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  const GstClvEngine *engine = clv_scale_get_idle_engine ();

  if (engine->shape != GST_CLV_SHAPE_CPU || !engine->info->has_avx2 || !clv_scale_watch_kernels ())
    clv_test_skip ("needs the CPU shape on PoCL, with AVX2, and GStreamer's log");
  for (guint i = 0; i < (clv_test_is_thorough () ? G_N_ELEMENTS (cases) : 2); i++) {
    check_case (&cases[i], random);
    fail_unless (clv_scale_kernel_computed ("in fixed point"), "case %u ran in floats", i);
  }
  expect_flat ("I420, colorimetry=bt2020", 131, 53, "RGB", 97, 101, "bicubic", 77);
}
GST_END_TEST;

/* Halving a full-range picture often gives exact halves, which R, G and B must round alike. */
GST_START_TEST (grey_stays_grey)
{
  static const gchar *const colorimetries[] = { "1:3:5:1", "1:4:5:1", "1:6:5:1", "2:3:5:1",
    "2:4:5:1", "2:6:5:1" };
  const ClvScaling scaling = { "bilinear" };
  g_autoptr (GRand) random = g_rand_new_with_seed (9);

  for (guint i = 0; i < G_N_ELEMENTS (colorimetries); i++) {
    g_autofree gchar *from = g_strconcat ("I420, colorimetry=(string)", colorimetries[i], NULL);
    g_autoptr (ClvPicture) in = clv_picture_new (from, 132, 60);
    g_autoptr (ClvPicture) out = clv_picture_new ("RGBx", 66, 30);
    GstHarness *harness = clv_scale_harness_new (&scaling, out);

    clv_picture_randomize (in, random);
    clv_plane_fill (&in->planes[1], 128);
    clv_plane_fill (&in->planes[2], 128);
    clv_scale_expect (harness, in, &scaling, out, 0);
    for (gint k = 0; k < 66 * 30; k++) {
      fail_unless (out->planes[0].values[k] == out->planes[1].values[k] &&
              out->planes[1].values[k] == out->planes[2].values[k],
          "%s: pixel %d is tinted", from, k);
    }
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

/* The centre of gravity of what lies above 128, in samples. */
static gdouble
find_centre (const ClvPlane *plane, guint axis)
{
  gdouble moment = 0, mass = 0;

  for (gint i = 0; i < plane->width * plane->height; i++) {
    const gint place = axis ? i / plane->width : i % plane->width;

    moment += place * (plane->values[i] - 128);
    mass += plane->values[i] - 128;
  }
  return moment / mass;
}

/* A coloured spot lies where its luma does, by the sitings' own definitions. */
GST_START_TEST (chroma_does_not_shift)
{
  static const struct {
    const gchar *format;
    gdouble offsets[2]; /* Of the first chroma sample from the first luma sample. */
  } sitings[] = {
    { "I420_12LE, chroma-site=jpeg, colorimetry=bt601", { 0.5, 0.5 } },
    { "P012_LE, chroma-site=mpeg2, colorimetry=bt601", { 0, 0.5 } },
    { "I420_12LE, chroma-site=cosited, colorimetry=bt601", { 0, 0 } },
  };

  for (guint i = 0; i < 9; i++) {
    const guint from = i / 3, to = i % 3;
    const ClvScaling scaling = { "bicubic", .direction = (GstVideoOrientationMethod) (i % 8) };
    g_autoptr (ClvPicture) in = clv_picture_new (sitings[from].format, 64, 64);
    g_autoptr (ClvPicture) out = clv_picture_new (sitings[to].format, 24 + 8 * (gint) i, 44);
    GstHarness *harness = clv_scale_harness_new (&scaling, out);

    for (guint c = 0; c < 3; c++) {
      for (gint k = 0, side = in->planes[c].width; k < side * side; k++) {
        const gint column = k % side, row = k / side;
        const gdouble x = c ? 2 * column + sitings[from].offsets[0] : column;
        const gdouble y = c ? 2 * row + sitings[from].offsets[1] : row;

        in->planes[c].values[k] = round (128 + 3000 * exp (-pow (hypot (x - 29, y - 34) / 9, 2)));
      }
    }
    clv_scale_expect (harness, in, &scaling, out, 0);
    for (guint axis = 0; axis < 2; axis++) {
      const gdouble chroma = 2 * find_centre (&out->planes[1], axis) + sitings[to].offsets[axis];

      const gdouble luma = find_centre (&out->planes[0], axis);

      fail_unless (
          fabs (chroma - luma) < 0.02, "case %u: chroma is at %g, luma at %g", i, chroma, luma);
    }
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

/* The left half is opaque, and the right half is transparent and has another colour. */
GST_START_TEST (transparent_colors_do_not_bleed)
{
  static const gchar *const formats[] = { "RGBA", "A420" };
  const ClvScaling scaling = { "bilinear" };

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autoptr (ClvPicture) in = clv_picture_new (formats[i], 16, 2);
    g_autoptr (ClvPicture) out = clv_picture_new (formats[i], 10, 2);
    GstHarness *harness = clv_scale_harness_new (&scaling, out);

    for (guint c = 0; c < 4; c++) {
      for (gint k = 0, width = in->planes[c].width; k < width * in->planes[c].height; k++)
        in->planes[c].values[k] = k % width < width / 2 ? 255 : c < 3 ? 40 : 0;
    }
    clv_scale_expect (harness, in, &scaling, out, 0);
    fail_unless (out->planes[3].values[5] > 0 && out->planes[3].values[5] < 255);
    for (guint c = 0; c < 3; c++) {
      fail_unless_equals_float (out->planes[c].values[out->planes[c].width / 2], 255);
      fail_unless_equals_float (out->planes[c].values[out->planes[c].width - 1], 40);
    }
    gst_harness_teardown (harness);
  }
}
GST_END_TEST;

static void
expect_bytes (const gchar *description, const gchar *from, gconstpointer input, gsize size,
    const gchar *to, const guint8 *expected, gsize count)
{
  GstHarness *harness = clv_harness_new (description, NULL);

  gst_harness_set_caps_str (harness, from, to);
  g_autoptr (GstBuffer) output = clv_harness_process (harness, gst_buffer_new_memdup (input, size));
  fail_unless_equals_int (gst_buffer_memcmp (output, 0, expected, count), 0);
  gst_harness_teardown (harness);
}

GST_START_TEST (arrays_map_from_min_to_max)
{
  guint32 sums[40] = { 1000000000, 2000000000, 4000000000, G_MAXUINT32 };
  const gfloat odd[40] = { NAN, INFINITY, -INFINITY, 0.2F };

  expect_bytes ("clconvertscale min=1e9 max=4e9",
      "video/x-array, type=U32, channels=1, width=20, height=2, framerate=1/1", sums, sizeof sums,
      "video/x-raw, format=GRAY8", (const guint8[]){ 0, 85, 255, 255, 0 }, 5);
  expect_bytes ("clconvertscale",
      "video/x-array, type=F32, channels=1, width=20, height=2, framerate=1/1", odd, sizeof odd,
      "video/x-raw, format=GRAY8", (const guint8[]){ 0, 255, 0, 51, 0 }, 5);
}
GST_END_TEST;

/* Six interlaced rows of 4:2:0 have four rows of chroma, of which decoders leave out the last. */
GST_START_TEST (the_spare_chroma_row_affects_no_other)
{
  static const gchar *const caps =
      "video/x-raw, format=NV12, width=4, height=6, framerate=1/1, interlace-mode=interleaved";
  guint8 input[4 * (6 + 4)], gray[4 * 6 * 3];

  memset (input, 128, sizeof input);
  memset (input + 4 * (6 + 3), 0, 4);
  memset (gray, 128, sizeof gray);
  expect_bytes (
      "clconvertscale", caps, input, sizeof input, "video/x-raw, format=Y444", gray, sizeof gray);
  expect_bytes (
      "clconvertscale", caps, input, sizeof input, "video/x-raw, format=NV21", input, sizeof input);
}
GST_END_TEST;

static Suite *
scale_values_suite (void)
{
  Suite *suite = suite_create ("scale-values");
  TCase *values = clv_test_case_new (suite, "values");

  tcase_add_checked_fixture (values, clv_scale_open_context, clv_scale_close_context);
  tcase_add_test (values, random_conversions_match_the_reference);
  tcase_add_test (values, random_tuned_conversions_match_the_reference);
  tcase_add_test (values, each_tuned_way_matches_the_reference);
  tcase_add_test (values, fixed_point_matches_the_reference);
  clv_test_add_large (values, random_bytes_match_the_reference);
  clv_test_add_large (values, every_format_goes_to_rgba_and_back);
  tcase_add_test (values, wide_pictures_have_no_seams);
  tcase_add_test (values, borders_keep_the_aspect_ratio);
  clv_test_add_large (values, flat_stays_flat);
  clv_test_add_large (values, grey_stays_grey);
  clv_test_add_large (values, chroma_does_not_shift);
  tcase_add_test (values, transparent_colors_do_not_bleed);
  tcase_add_test (values, arrays_map_from_min_to_max);
  tcase_add_test (values, the_spare_chroma_row_affects_no_other);

  TCase *plain = clv_test_case_new_plain (suite);
  tcase_add_checked_fixture (plain, clv_scale_open_context, clv_scale_close_context);
  tcase_add_test (plain, random_conversions_match_the_reference);
  clv_test_add_large (plain, wide_pictures_have_no_seams);
  clv_test_add_large (plain, borders_keep_the_aspect_ratio);
  clv_test_add_large (plain, flat_stays_flat);
  clv_test_add_large (plain, grey_stays_grey);
  return suite;
}

GST_CHECK_MAIN (scale_values)
