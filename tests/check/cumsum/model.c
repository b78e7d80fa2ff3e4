/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model.h"

#include <math.h>

#define FLOAT_ACCURACY 1e-6
#define VARIANCE_ACCURACY 2e-6

static gboolean
is_array (const Model *model)
{
  return GST_VIDEO_INFO_FORMAT (&model->video) == GST_VIDEO_FORMAT_UNKNOWN;
}

typedef enum {
  SUM,
  MEAN,
  VARIANCE,
  STDDEV,
} Mode;

static Mode
get_mode (const Model *model)
{
  Mode mode;

  g_object_get (model->element, "mode", &mode, NULL);
  return mode;
}

void
model_send_caps (Model *model, const gchar *format, gint width, gint height)
{
  const gboolean of_array = g_ascii_isdigit (*format);
  g_autofree gchar *caps = g_strdup_printf ("%s=%s,width=%d,height=%d,framerate=30/1",
      of_array ? "video/x-array,type=F32,channels" : "video/x-raw,format", format, width, height);

  gst_video_info_init (&model->video);
  model->video.width = width;
  model->video.height = height;
  if (!of_array)
    gst_video_info_set_format (&model->video, gst_video_format_from_string (format), width, height);
  model->channels = of_array ? (gint) g_ascii_strtoll (format, NULL, 10)
                             : (gint) GST_VIDEO_INFO_N_COMPONENTS (&model->video);
  gst_harness_set_src_caps_str (model->harness, caps);
}

Model
model_new (const gchar *properties, const gchar *format, gint width, gint height)
{
  g_autofree gchar *description = g_strconcat ("clcumsum ", properties, NULL);
  Model model = {
    .harness = clv_harness_new (description, NULL),
    .generator = g_rand_new_with_seed (g_str_hash (format) + width),
    .history = g_ptr_array_new_with_free_func (g_free),
  };

  model.element = clv_harness_get (model.harness, "clcumsum");
  model_send_caps (&model, format, width, height);
  return model;
}

void
model_clear (Model *model)
{
  gst_harness_teardown (model->harness);
  g_rand_free (model->generator);
  g_ptr_array_unref (model->history);
}

void
model_keep_last (Model *model, guint frames)
{
  if (model->history->len > frames)
    g_ptr_array_remove_range (model->history, 0, model->history->len - frames);
}

/* One sample: its component, and its place in that component. */
typedef struct {
  gint c, x, y;
} Position;

static gboolean
advance (const Model *model, Position *at)
{
  const GstVideoInfo *video = &model->video;

  if (++at->x < (is_array (model) ? video->width : GST_VIDEO_INFO_COMP_WIDTH (video, at->c)))
    return TRUE;
  at->x = 0;
  if (++at->y < (is_array (model) ? video->height : GST_VIDEO_INFO_COMP_HEIGHT (video, at->c)))
    return TRUE;
  at->y = 0;
  return ++at->c < model->channels;
}

static gsize
array_index (const Model *model, gint channels, Position at)
{
  return ((gsize) at.y * model->video.width + at.x) * channels + at.c;
}

static gsize
video_offset (const GstVideoInfo *video, Position at)
{
  gsize first = GST_VIDEO_INFO_COMP_OFFSET (video, at.c);

  /* GStreamer's table is a byte short for V beside U in 16 bits, and has nothing for Y210. */
  if (GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_Y210)
    first = video->offset[0] + (at.c ? 4 * at.c - 2 : 0);
  else if (GST_VIDEO_INFO_COMP_DEPTH (video, 0) > 8)
    first += GST_VIDEO_INFO_COMP_POFFSET (video, at.c) % 2;
  return first + at.y * GST_VIDEO_INFO_COMP_STRIDE (video, at.c) +
      at.x * GST_VIDEO_INFO_COMP_PSTRIDE (video, at.c);
}

static guint
shift_of (const GstVideoInfo *video)
{
  return GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_Y210 ? 6 : video->finfo->shift[0];
}

static void
write_sample (
    const Model *model, const GstVideoInfo *video, guint8 *data, Position at, gdouble value)
{
  if (is_array (model)) {
    ((gfloat *) data)[array_index (model, model->channels, at)] = (gfloat) value;
    return;
  }

  /* Byte by byte, since padding may be odd. */
  const gboolean is_big_endian = GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_GRAY16_BE;
  const guint word = (guint) value << shift_of (video);
  guint8 *sample = data + video_offset (video, at);

  sample[is_big_endian] = word & 0xff;
  if (GST_VIDEO_INFO_COMP_DEPTH (video, 0) > 8)
    sample[!is_big_endian] = word >> 8;
}

static gdouble
read_result (const Model *model, Mode mode, const guint8 *data, Position at)
{
  const GstVideoInfo *video = &model->video;

  if (is_array (model))
    return ((const gfloat *) data)[array_index (model, model->channels, at)];
  if (mode >= VARIANCE)
    return ((const gfloat *) data)[array_index (model, MIN (model->channels, 3), at)];
  if (mode == SUM)
    return ((const guint32 *) data)[array_index (model, MIN (model->channels, 3), at)];
  if (GST_VIDEO_INFO_COMP_DEPTH (video, 0) == 8)
    return data[video_offset (video, at)];
  if (GST_VIDEO_INFO_FORMAT (video) == GST_VIDEO_FORMAT_GRAY16_BE)
    return GST_READ_UINT16_BE (data + video_offset (video, at));
  return ldexp (GST_READ_UINT16_LE (data + video_offset (video, at)), -(gint) shift_of (video));
}

static gsize
most_samples (const Model *model)
{
  return (gsize) model->video.width * model->video.height * model->channels;
}

static GstBuffer *
make_frame (const Model *model, const gdouble *samples)
{
  GstVideoInfo video = model->video;
  Position at = { 0 };

  if (is_array (model)) {
    video.size = most_samples (model) * sizeof (gfloat);
  } else if (model->padding) {
    video.size = 0;
    for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES (&video); plane++) {
      video.stride[plane] += model->padding;
      video.offset[plane] = video.size + model->padding;
      video.size = video.offset[plane] + (gsize) video.stride[plane] * video.height;
    }
  }

  guint8 *data = memset (g_malloc (video.size), 0xff, video.size);
  do
    write_sample (model, &video, data, at, *samples++);
  while (advance (model, &at));

  GstBuffer *buffer = gst_buffer_new_wrapped (data, video.size);
  if (model->padding && !is_array (model))
    gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_INFO_FORMAT (&video), video.width,
        video.height, GST_VIDEO_INFO_N_PLANES (&video), video.offset, video.stride);
  return buffer;
}

GstBuffer *
model_flat_frame (const Model *model, gdouble value)
{
  g_autofree gdouble *samples = g_new (gdouble, most_samples (model));

  for (gsize i = 0; i < most_samples (model); i++)
    samples[i] = value;
  return make_frame (model, samples);
}

gdouble
model_push_flat (Model *model, gdouble value)
{
  g_autoptr (GstBuffer) result =
      clv_harness_process (model->harness, model_flat_frame (model, value));
  GstMapInfo map;

  fail_unless (gst_buffer_map (result, &map, GST_MAP_READ));
  const gdouble first = read_result (model, get_mode (model), map.data, (Position){ 0 });
  gst_buffer_unmap (result, &map);
  return first;
}

/* Holes and extremes are common. Floats have every size, and are sometimes no numbers. */
static gdouble
random_sample (Model *model)
{
  static const gdouble oddities[] = { NAN, INFINITY, -INFINITY };
  const gint kind = g_rand_int_range (model->generator, 0, 200);

  if (kind < 40 && (model->mean == 0 || model->has_holes))
    return 0;
  if (model->mean != 0) {
    const gdouble value =
        model->mean + g_rand_double_range (model->generator, -1, 1) * model->spread;
    return is_array (model) ? (gfloat) value : rint (value);
  }
  if (!is_array (model)) {
    const gint levels = 1 << GST_VIDEO_INFO_COMP_DEPTH (&model->video, 0);
    return kind < 80 ? levels - 1 : g_rand_int_range (model->generator, 0, levels);
  }
  if (kind < 43)
    return oddities[kind - 40];
  return (gfloat) ldexp (
      g_rand_double_range (model->generator, -1, 1), g_rand_int_range (model->generator, -40, 40));
}

typedef struct {
  gdouble value;
  gdouble allowed;
} Expectation;

/* In two passes, as NumPy takes it. */
static Expectation
expect_variance (const GArray *values, gdouble mean, gboolean takes_root)
{
  gdouble variance = 0;

  for (guint i = 0; i < values->len; i++)
    variance += pow (g_array_index (values, gdouble, i) - mean, 2) / values->len;

  const gdouble value = takes_root ? sqrt (variance) : variance;
  return (Expectation){ value, VARIANCE_ACCURACY * value };
}

static Expectation
expect (const Model *model, Mode mode, const GArray *values)
{
  gdouble sum = 0, magnitude = 0;

  for (guint i = 0; i < values->len; i++) {
    sum += g_array_index (values, gdouble, i);
    magnitude += fabs (g_array_index (values, gdouble, i));
  }

  const gdouble divisor = mode == SUM ? 1 : MAX (values->len, 1);
  if (mode >= VARIANCE)
    return expect_variance (values, sum / divisor, mode == STDDEV);
  if (!is_array (model))
    return (Expectation){ rint (sum / divisor), 0 };
  return (Expectation){ sum / divisor, isfinite (sum) ? FLOAT_ACCURACY * magnitude / divisor : 0 };
}

static void
check_result (const Model *model, const guint8 *data)
{
  const Mode mode = get_mode (model);
  const guint n_frames = model->history->len;
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gdouble));
  gboolean ignores_zero;
  guint window;
  Position at = { 0 };
  gsize i = 0;

  g_object_get (model->element, "window", &window, "ignore-zero", &ignores_zero, NULL);

  const gboolean ignores_saturated = ignores_zero && mode != SUM && model->channels == 1;
  do {
    const gdouble latest = ((const gdouble *) model->history->pdata[n_frames - 1])[i];

    g_array_set_size (values, 0);
    for (guint frame = window && n_frames > window ? n_frames - window : 0; frame < n_frames;
         frame++) {
      const gdouble value = ((const gdouble *) model->history->pdata[frame])[i];
      if (!ignores_zero ||
          (value != 0 && isfinite (value) && !(ignores_saturated && value == 65535)))
        g_array_append_val (values, value);
    }
    if (values->len == 0 && mode == MEAN && !is_array (model))
      g_array_append_val (values, latest);

    const Expectation expected = expect (model, mode, values);
    const gdouble got = read_result (model, mode, data, at);
    if (got != expected.value && !(isnan (got) && isnan (expected.value)) &&
        !(fabs (got - expected.value) <= expected.allowed))
      fail ("%s %dx%d, mode %d, window %u, frame %u, component %d at (%d, %d): %.9g, not %.9g",
          GST_VIDEO_INFO_NAME (&model->video), model->video.width, model->video.height, mode,
          window, n_frames - 1, at.c, at.x, at.y, got, expected.value);
    i++;
  } while (advance (model, &at) && (mode == MEAN || is_array (model) || at.c < 3));
}

void
model_check_random (Model *model, guint frames)
{
  for (guint frame = 0; frame < frames; frame++) {
    gdouble *samples = g_new (gdouble, most_samples (model));
    GstMapInfo map;

    for (gsize i = 0; i < most_samples (model); i++)
      samples[i] = random_sample (model);
    g_ptr_array_add (model->history, samples);

    g_autoptr (GstBuffer) result =
        clv_harness_process (model->harness, make_frame (model, samples));
    fail_unless (gst_buffer_map (result, &map, GST_MAP_READ));
    check_result (model, map.data);
    gst_buffer_unmap (result, &map);
  }
}

static Suite *
cumsum_suite (void)
{
  Suite *suite = suite_create ("clcumsum");

  add_value_tests (clv_test_case_new (suite, "values"));
  add_field_tests (clv_test_case_new (suite, "fields"));
  add_streaming_tests (clv_test_case_new (suite, "streaming"));
  return suite;
}

GST_CHECK_MAIN (cumsum)
