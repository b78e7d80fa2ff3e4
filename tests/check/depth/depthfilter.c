/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "clouds.h"

typedef struct {
  gint radius;
  gdouble threshold;
  gint min_neighbors;
  gdouble temporal;
  gint fill;
} Rules;

typedef struct {
  const gchar *format;
  gint width, height;
} Frames;

static gboolean
is_depth (gdouble value)
{
  return isfinite (value) && value != 0 && value != 65535;
}

/* The depths within @radius of pixel @index, that pixel's too. */
static GArray *
depths_around (const Frames *frames, const gdouble *picture, gint index, gint radius)
{
  const gint x = index % frames->width, y = index / frames->width;
  GArray *depths = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (gint v = MAX (y - radius, 0); v <= MIN (y + radius, frames->height - 1); v++) {
    for (gint u = MAX (x - radius, 0); u <= MIN (x + radius, frames->width - 1); u++) {
      if (is_depth (picture[v * frames->width + u]))
        g_array_append_val (depths, picture[v * frames->width + u]);
    }
  }
  return depths;
}

static gdouble
reference_smooth (
    const Frames *frames, const Rules *rules, const gdouble *in, gint index, gdouble last)
{
  g_autoptr (GArray) depths = depths_around (frames, in, index, rules->radius);
  gdouble sum = 0;
  gint count = 0;

  if (!is_depth (in[index]))
    return in[index];
  for (guint i = 0; i < depths->len; i++) {
    if (fabs (g_array_index (depths, gdouble, i) - in[index]) <= rules->threshold * in[index]) {
      sum += g_array_index (depths, gdouble, i);
      count++;
    }
  }
  if (count - 1 < rules->min_neighbors)
    return 0;

  const gdouble mean = sum / count;
  return is_depth (last) && fabs (last - mean) <= rules->threshold * mean
      ? rules->temporal * last + (1 - rules->temporal) * mean
      : mean;
}

/* @out holds the last output, and gets the next. */
static void
reference_filter (const Frames *frames, const Rules *rules, const gdouble *in, gdouble *out)
{
  const gint count = frames->width * frames->height;
  g_autofree gdouble *smooth = g_new0 (gdouble, count);

  for (gint i = 0; i < count; i++)
    smooth[i] = reference_smooth (frames, rules, in, i, out[i]);
  for (gint i = 0; i < count; i++) {
    g_autoptr (GArray) depths =
        depths_around (frames, smooth, i, is_depth (smooth[i]) ? 0 : rules->fill);

    out[i] = depths->len ? 0 : smooth[i];
    for (guint k = 0; k < depths->len; k++)
      out[i] = MAX (out[i], g_array_index (depths, gdouble, k));
  }
}

/* Two noisy surfaces whose edge moves, with strays, holes and one large hole. */
static gdouble
random_depth (const Frames *frames, GRand *random, gint index, gint number)
{
  static const gdouble holes[] = { 0, 65535, NAN, INFINITY, -INFINITY };
  const gint x = index % frames->width, y = index / frames->width;
  const gint kind = g_rand_int_range (random, 0, 20);

  if (kind < 3 || (x > 4 && x < 14 && y < 8))
    return holes[g_rand_int_range (random, 0, g_str_equal (frames->format, "F32") ? 5 : 2)];
  if (kind == 3)
    return g_rand_int_range (random, 1, 65536);
  return (x + y > 30 + 5 * number ? 64 : 1) * g_rand_int_range (random, 975, 1024);
}

static gdouble
sample_of (const Frames *frames, const guint8 *bytes, gint index)
{
  if (g_str_equal (frames->format, "F32"))
    return GST_READ_FLOAT_LE (bytes + 4 * index);

  bytes += index / frames->width * GST_ROUND_UP_4 (2 * frames->width) + index % frames->width * 2;
  return g_str_equal (frames->format, "GRAY16_BE") ? GST_READ_UINT16_BE (bytes)
                                                   : GST_READ_UINT16_LE (bytes);
}

static void
expect_output (
    GstHarness *harness, const Frames *frames, const gdouble *in, const gdouble *expected)
{
  const gint count = frames->width * frames->height;
  const gdouble rounding = g_str_equal (frames->format, "F32") ? 0 : 0.5;
  g_autofree gfloat *raw = g_new0 (gfloat, count);
  GstMapInfo map;

  for (gint i = 0; i < count; i++)
    raw[i] = (gfloat) in[i];
  g_autoptr (GstBuffer) out = clv_harness_process (
      harness, depth_buffer (frames->format, frames->width, frames->height, raw, 4));

  fail_unless (gst_buffer_map (out, &map, GST_MAP_READ));
  for (gint i = 0; i < count; i++) {
    const gdouble found = sample_of (frames, map.data, i);
    const gboolean right = is_depth (expected[i])
        ? fabs (found - expected[i]) <= rounding + 1e-6 * expected[i]
        : found == expected[i] || (isnan (found) && isnan (expected[i]));

    if (!right)
      fail ("pixel %d is %.8g, not %.8g", i, found, expected[i]);
  }
  gst_buffer_unmap (out, &map);
}

static void
set_frames (GstHarness *harness, const Frames *frames)
{
  g_autofree gchar *caps = depth_caps (frames->format, frames->width, frames->height);

  gst_harness_set_src_caps_str (harness, caps);
}

GST_START_TEST (test_against_the_reference)
{
  static const gchar *const formats[] = { "GRAY16_LE", "F32", "GRAY16_BE" };
  static const struct {
    gint width, height;
    Rules rules;
  } cases[] = {
    { 67, 11, { 2, 0.03, 5, 0.7, 2 } },
    { 1, 1, { 16, 0.03, 0, 1, 128 } },
    { 16, 9, { 0, 0.02, 0, 0.5, 1 } },
    { 131, 27, { 2, 0.03 } },
    { 64, 16, { 1, 0, 1 } },
    { 70, 37, { 16, 0.01, 20, 0.2, 30 } },
    { 9, 40, { 9, 1e9 } },
  };
  GstHarness *harness = clv_harness_new ("cldepthfilter", NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  /* Each case has another size, which makes the element forget the frames before. */
  for (guint k = 0; k < (clv_test_is_simulated () ? 3 : G_N_ELEMENTS (cases)); k++) {
    const Frames frames = { formats[__i__], cases[k].width, cases[k].height };
    const Rules *rules = &cases[k].rules;
    g_autofree gdouble *in = g_new0 (gdouble, frames.width * frames.height);
    g_autofree gdouble *out = g_new0 (gdouble, frames.width * frames.height);

    gst_harness_set (harness, "cldepthfilter", "radius", rules->radius, "threshold",
        rules->threshold, "min-neighbors", rules->min_neighbors, "temporal", rules->temporal,
        "fill", rules->fill, NULL);
    set_frames (harness, &frames);
    for (gint number = 0; number < 3; number++) {
      for (gint i = 0; i < frames.width * frames.height; i++)
        in[i] = random_depth (&frames, random, i, number);
      reference_filter (&frames, rules, in, out);
      expect_output (harness, &frames, in, out);
    }
  }
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_blending_settles_and_a_flush_ends_it)
{
  const Frames pixel = { "GRAY16_LE", 1, 1 };
  GstHarness *harness = clv_harness_new ("cldepthfilter temporal=0.9", NULL);
  GstSegment segment;

  set_frames (harness, &pixel);
  expect_output (harness, &pixel, (gdouble[]){ 1000 }, (gdouble[]){ 1000 });
  /* Blending with the rounded output would stay at 1000. */
  for (gint i = 1; i < 25; i++)
    expect_output (harness, &pixel, (gdouble[]){ 1004 }, (gdouble[]){ 1004 - 4 * pow (0.9, i) });

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  expect_output (harness, &pixel, (gdouble[]){ 1020 }, (gdouble[]){ 1020 });
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_refusals)
{
  GstHarness *harness =
      clv_harness_new ("cldepthfilter radius=1 min-neighbors=9", DEPTH_CAPS ("GRAY16_LE", 2, 2));

  expect_refusal (harness, flat_depth (2, 2, 1000), "has 8 neighbours");
  gst_harness_set_src_caps_str (harness, DEPTH_CAPS ("GRAY8", 4, 2));
  expect_refusal (harness, flat_depth (2, 2, 1000), "16-bit or float");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
depthfilter_suite (void)
{
  Suite *suite = suite_create ("depthfilter");
  TCase *test_case = clv_test_case_new (suite, "filter");

  tcase_add_loop_test (test_case, test_against_the_reference, 0, clv_test_is_thorough () ? 3 : 2);
  tcase_add_test (test_case, test_blending_settles_and_a_flush_ends_it);
  tcase_add_test (test_case, test_refusals);
  return suite;
}

GST_CHECK_MAIN (depthfilter);
