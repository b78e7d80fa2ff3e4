/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What clredact writes into its boxes, against a reference that goes sample by sample. */

#include <math.h>

#include "clvision/memory/layout.h"
#include "picture.h"

/* Pairs are x and y. */
typedef struct {
  gint start[2];
  gint end[2];
} Box;

typedef struct {
  const gchar *method;
  gint cells;
  gboolean is_ellipse;
  gdouble feather;
} Style;

/* Along one axis, in pixels. */
typedef struct {
  gint start;
  gint end;
  gint unit;
  gint cells;
} Division;

static gint
get_unit (const ClvPicture *picture, guint axis)
{
  const GstVideoFormatInfo *format = picture->info.finfo;

  return axis == 0       ? 1 << format->w_sub[1]
      : format->h_sub[1] ? GST_VIDEO_INFO_IS_INTERLACED (&picture->info) ? 4 : 2
                         : 1;
}

static Box
round_box (const ClvPicture *picture, Box box)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gint unit = get_unit (picture, axis);

    box.start[axis] &= -unit;
    box.end[axis] = GST_ROUND_UP_N (box.end[axis], unit);
  }
  return box;
}

static Division
divide (const ClvPicture *picture, Box box, gint cells, guint axis)
{
  const gint unit = get_unit (picture, axis);
  const gint size = GST_ROUND_UP_N (axis ? picture->info.height : picture->info.width, unit);
  const gdouble cell = MAX (box.end[0] - box.start[0], box.end[1] - box.start[1]) / (gdouble) cells;
  const gint start = MAX (box.start[axis], 0), end = MIN (box.end[axis], size);
  const gint count = MIN ((gint) round ((end - start) / cell), (end - start) / MAX (unit, 2));

  return (Division){ start, end, unit, MAX (count, 1) };
}

static gint
get_edge (const Division *division, gint cell)
{
  return division->start +
      (division->end - division->start) / division->unit * cell / division->cells * division->unit;
}

static gdouble
weigh_cell (const Division *division, gint cell, gdouble place, gboolean blurs)
{
  const gdouble among_centres =
      (place - division->start) * division->cells / (division->end - division->start) - 0.5;

  if (blurs)
    return MAX (1 - fabs (CLAMP (among_centres, 0, division->cells - 1) - cell), 0);
  return (cell == 0 || place > get_edge (division, cell)) &&
      (cell == division->cells - 1 || place < get_edge (division, cell + 1));
}

static gdouble
find_mean (const ClvPlane *plane, const Division by[2], const gint scale[2], gint column, gint row)
{
  gdouble sum = 0, count = 0;

  for (gint y = get_edge (by + 1, row) / scale[1]; y < get_edge (by + 1, row + 1) / scale[1]; y++) {
    for (gint x = get_edge (by, column) / scale[0]; x < get_edge (by, column + 1) / scale[0]; x++) {
      if (x < plane->width && y < plane->height) {
        sum += *clv_plane_at (plane, x, y);
        count++;
      }
    }
  }
  return round (sum / count);
}

/* The reference has a feather only for rectangles. */
static gdouble
find_mask (Box box, const Style *style, const gdouble place[2])
{
  gdouble radius = 0, distance = 0;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble half = (box.end[axis] - box.start[axis]) / 2.0;
    const gdouble away = fabs (place[axis] - box.start[axis] - half);

    radius = hypot (radius, away / (half + ceil (half * (G_SQRT2 - 1))));
    distance = hypot (distance, MAX (away - half, 0));
  }
  if (style->is_ellipse)
    return radius <= 1;
  return distance == 0 ? 1 : distance < style->feather ? 1 - distance / style->feather : 0;
}

static void
hide (const ClvPicture *in, Box given, const Style *style, ClvPicture *out)
{
  const Box box = round_box (in, given);
  const Division by[] = { divide (in, box, style->cells, 0), divide (in, box, style->cells, 1) };
  const gboolean blurs = g_str_equal (style->method, "blur");

  for (guint c = 0; c < in->n_planes; c++) {
    const ClvPlane *plane = &out->planes[c];
    const gint scale[] = { 1 << in->info.finfo->w_sub[c], 1 << in->info.finfo->h_sub[c] };
    gdouble means[32][32];

    for (gint row = 0; row < by[1].cells; row++) {
      for (gint column = 0; column < by[0].cells; column++)
        means[row][column] = find_mean (&in->planes[c], by, scale, column, row);
    }
    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gint x = i % plane->width, y = i / plane->width;
      const gdouble place[] = { (x + 0.5) * scale[0], (y + 0.5) * scale[1] };
      const gdouble m = find_mask (box, style, place);
      gdouble value = 0;

      for (gint row = 0; row < by[1].cells && m > 0; row++) {
        const gdouble weight = weigh_cell (by + 1, row, place[1], blurs);

        for (gint column = 0; column < by[0].cells && weight > 0; column++)
          value += weight * weigh_cell (by, column, place[0], blurs) * means[row][column];
      }
      plane->values[i] += m * (value - plane->values[i]);
    }
  }
}

static ClvPicture *
copy_picture (const ClvPicture *picture)
{
  ClvPicture *copy = clv_picture_new_like (picture);

  for (guint c = 0; c < picture->n_planes; c++) {
    const ClvPlane *plane = &picture->planes[c];

    memcpy (copy->planes[c].values, plane->values, sizeof (gdouble) * plane->width * plane->height);
  }
  return copy;
}

static void
set_boxes (GstHarness *harness, const Box *boxes, guint count, const Style *style)
{
  GObject *element = G_OBJECT (clv_harness_get (harness, "clredact"));
  g_autoptr (GString) region = g_string_new (NULL);

  for (const Box *box = boxes; box < boxes + count; box++) {
    g_string_append_printf (region, "%c%d,%d,%d,%d", box == boxes ? '<' : ',', box->start[0],
        box->start[1], box->end[0] - box->start[0], box->end[1] - box->start[1]);
  }
  gst_util_set_object_arg (element, "region", g_string_append_c (region, '>')->str);
  gst_util_set_object_arg (element, "method", style->method);
  g_object_set (element, "cells", style->cells, "region-shape", style->is_ellipse, "feather",
      style->feather, NULL);
}

/* The @boxes go from fine cells to coarse ones. */
static void
expect_reference (GstHarness *harness, const ClvPicture *in, const Box *boxes, guint count,
    const Style *style, gint padding)
{
  g_autoptr (ClvPicture) expected = copy_picture (in);
  g_autofree gchar *what = g_strdup_printf ("%s, %s of %d cells, ellipse %d, feather %g",
      in->info.finfo->name, style->method, style->cells, style->is_ellipse, style->feather);

  for (guint i = 0; i < count; i++)
    hide (in, boxes[i], style, expected);
  set_boxes (harness, boxes, count, style);

  g_autoptr (ClvPicture) actual = clv_picture_process (harness, in, padding);
  clv_picture_expect (actual, expected, in->full_scale > 4095 ? 0.75 : 0.52, what);
}

static const Style styles[] = {
  { "blur", 4 },
  { "pixelate", 5 },
  { "blur", 32, .feather = 4.5 },
  { "pixelate", 32, .is_ellipse = TRUE },
  { "blur", 1, .is_ellipse = TRUE },
};

GST_START_TEST (test_formats)
{
  g_auto (GStrv) formats =
      g_strsplit (clv_test_is_simulated () ? "NV12, RGB, Y210" : GST_CLV_ALL_FORMATS, ", ", -1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  GstHarness *harness = clv_harness_new ("clredact", NULL);

  for (guint i = 0; formats[i]; i++) {
    /* Big-endian grey has a program of its own. */
    if (g_str_equal (formats[i], "GRAY16_BE") && !clv_test_is_thorough ())
      continue;
    for (guint k = 0; k < G_N_ELEMENTS (styles); k++) {
      /* Oclgrind takes one style of few cells for each format. */
      if (clv_test_is_simulated () && k != i * i)
        continue;

      /* Interlaced 4:2:0 of 38 rows has a spare row of chroma, in the formats with room for it. */
      const gint width = 47 + (gint) k,
                 height = (strstr ("I420 NV12", formats[i]) ? 38 : 36) - (gint) k % 2;
      g_autofree gchar *format =
          g_strconcat (formats[i], k % 4 ? "" : ", interlace-mode=interleaved", NULL);
      g_autoptr (ClvPicture) in = clv_picture_new (format, width, height);
      /* A feather blends with rounded samples, so its box lies on no other box. */
      const Box boxes[] = { { { -3, 2 }, { 9, 11 } }, { { 3, -5 }, { 27, 14 } },
        { { 15, 9 }, { 55, 45 } } };
      const guint first = styles[k].feather > 0 || styles[k].cells == 32 ? 2 : 0;

      clv_picture_randomize (in, random);
      expect_reference (harness, in, boxes + first, 3 - first, &styles[k], k == 1 ? 12 : 0);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_random_boxes)
{
  static const gchar *const formats[] = { "GRAY8", "I420", "RGB", "UYVY", "P010_10LE", "ARGB64" };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  GstHarness *harness = clv_harness_new ("clredact", NULL);

  for (guint run = 0; run < 200; run++) {
    const gint size[] = { g_rand_int_range (random, 1, 90), g_rand_int_range (random, 1, 70) };
    g_autoptr (ClvPicture) in = clv_picture_new (formats[run % 6], size[0], size[1]);
    Style style = styles[run % G_N_ELEMENTS (styles)];
    Box box;

    style.cells = g_rand_int_range (random, 1, run % 4 ? 8 : 33);
    for (guint axis = 0; axis < 2; axis++) {
      box.start[axis] = g_rand_int_range (random, -20, size[axis]);
      box.end[axis] = g_rand_int_range (random, MAX (box.start[axis], 0) + 1, size[axis] + 20);
    }
    clv_picture_randomize (in, random);
    expect_reference (harness, in, &box, 1, &style, 0);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

/* Turns the samples within each cell by half a turn, which keeps the means and nothing else. */
static void
scramble (ClvPicture *picture, Box box)
{
  const Division by[] = { divide (picture, box, 4, 0), divide (picture, box, 4, 1) };

  for (gint cell = 0; cell < by[0].cells * by[1].cells; cell++) {
    const gint column = cell % by[0].cells, row = cell / by[0].cells;
    const gint left = get_edge (by, column), right = get_edge (by, column + 1);
    const gint top = get_edge (by + 1, row), bottom = get_edge (by + 1, row + 1);

    for (gint i = 0; i < (right - left) * (bottom - top) / 2; i++) {
      const gint x = i % (right - left), y = i / (right - left);
      gdouble *one = clv_plane_at (picture->planes, left + x, top + y);
      gdouble *other = clv_plane_at (picture->planes, right - 1 - x, bottom - 1 - y);
      const gdouble kept = *one;

      *one = *other;
      *other = kept;
    }
  }
}

/* With no property set. The box has a smaller detection inside, as a face has an eye. */
GST_START_TEST (test_only_the_means_remain)
{
  static const GstVideoRectangle faces[] = { { 20, 20, 16, 16 }, { -30, 50, 100, 80 },
    { 130, 130, 330, 400 }, { 100, -900, 2000, 2000 } };
  const GstVideoRectangle face = faces[__i__];
  const Box box = { { (gint) floor (face.x - face.w / 5.0), (gint) floor (face.y - face.h / 5.0) },
    { (gint) ceil (face.x + face.w * 6 / 5.0), (gint) ceil (face.y + face.h * 6 / 5.0) } };
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY8", face.x + face.w + 30, face.y + face.h + 9);
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  GstHarness *harness = clv_harness_new ("clredact", NULL);
  ClvPicture *results[2];

  clv_picture_randomize (in, random);
  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  for (guint i = 0; i < 2; i++) {
    GstBuffer *buffer = clv_picture_to_buffer (in, 0);

    gst_buffer_add_video_region_of_interest_meta (buffer, "face", face.x, face.y, face.w, face.h);
    gst_buffer_add_video_region_of_interest_meta (
        buffer, "eye", face.x + face.w / 2, face.y + face.h / 2, face.w / 4, face.h / 4);
    g_autoptr (GstBuffer) output = clv_harness_process (harness, buffer);
    results[i] = clv_picture_new_like (in);
    clv_picture_read_buffer (results[i], output);
    scramble (in, box);
  }
  clv_picture_expect (results[1], results[0], 0, "scrambled");
  hide (in, box, &styles[0], in);
  clv_picture_expect (results[0], in, 0.52, "the reference");
  clv_picture_free (results[0]);
  clv_picture_free (results[1]);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_sums_of_large_cells_are_exact)
{
  g_autoptr (ClvPicture) in = clv_picture_new ("GRAY16_LE", 16384, 40);
  GstHarness *harness = clv_harness_new ("clredact", NULL);

  clv_plane_fill (in->planes, 65535);
  expect_reference (harness, in, &(Box){ { 0, 0 }, { 16384, 40 } }, 1, &(Style){ "blur", 1 }, 0);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_fill)
{
  static const struct {
    const gchar *format;
    gdouble samples[4];
  } cases[] = {
    { "BGRA", { 200, 40, 60, 128 } },
    { "GRAY8", { 75 } },
    { "YUY2, colorimetry=bt709", { 81, 121, 197 } },
    { "P010_10LE, colorimetry=bt709", { 323, 483, 790 } },
  };
  GstHarness *harness = clv_harness_new ("clredact color=0x80c8283c", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ClvPicture) in = clv_picture_new (cases[i].format, 20, 4);
    g_autoptr (ClvPicture) expected = clv_picture_new_like (in);

    for (guint c = 0; c < in->n_planes; c++) {
      const ClvPlane *plane = &expected->planes[c];

      for (gint k = 0; k < plane->width * plane->height; k++)
        plane->values[k] = k % plane->width >= plane->width / 2 ? cases[i].samples[c] : 0;
    }
    set_boxes (harness, &(Box){ { 10, 0 }, { 20, 4 } }, 1, &(Style){ "fill", 4 });
    g_autoptr (ClvPicture) actual = clv_picture_process (harness, in, 0);
    clv_picture_expect (actual, expected, 0, cases[i].format);
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
redact_values_suite (void)
{
  Suite *suite = suite_create ("redact-values");
  TCase *test_case = clv_test_case_new (suite, "values");

  tcase_add_test (test_case, test_formats);
  tcase_add_test (test_case, test_fill);
  clv_test_add_large (test_case, test_random_boxes);
  clv_test_add_large_loop (test_case, test_only_the_means_remain, 0, 4);
  clv_test_add_large (test_case, test_sums_of_large_cells_are_exact);
  tcase_add_loop_test (clv_test_case_new_plain (suite), test_only_the_means_remain, 0, 1);
  return suite;
}

GST_CHECK_MAIN (redact_values);
