/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

typedef struct {
  const ClvPicture *in;
  const ClvScaling *scaling;
  gint crop[4];
  gdouble min, max;
  gdouble scale[2]; /* Input pixels an output pixel, along the input's axes. */
  gboolean transposes;
  gint n_fields;
  gboolean is_weighted;
} Setup;

static gboolean
is_yuv (const ClvPicture *picture)
{
  return !picture->is_array && GST_VIDEO_INFO_IS_YUV (&picture->info);
}

static gint
pitch_of (const ClvPicture *picture, guint c, guint axis)
{
  return is_yuv (picture) ? 1 << (axis ? picture->info.finfo->h_sub : picture->info.finfo->w_sub)[c]
                          : 1;
}

/* In pixels from the edge. */
static gdouble
site_of (const ClvPicture *picture, guint c, guint axis, gint index)
{
  const gint pitch = pitch_of (picture, c, axis);
  const guint flag = axis ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;

  return index * pitch + (picture->info.chroma_site & flag ? 0.5 : pitch * 0.5);
}

/* Whether a sample, or its partner in the other field, covers any of these pixels. */
static gboolean
touches (gint index, gint pitch, gint n_fields, gint start, gint length)
{
  const gint run = pitch > 1 ? n_fields : 1, first = index / run * run * pitch;

  return first < start + length && first + run * pitch > start;
}

static gdouble
sinc (gdouble x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

static gdouble
filter (const gchar *method, gdouble x)
{
  x = fabs (x);
  if (g_str_equal (method, "bilinear"))
    return MAX (1 - x, 0);
  if (g_str_equal (method, "lanczos"))
    return x < 3 ? sinc (x) * sinc (x / 3) : 0;
  return x < 1 ? 1 - 2.5 * x * x + 1.5 * x * x * x : x < 2 ? -0.5 * (x - 1) * (x - 2) * (x - 2) : 0;
}

/* The weight of every sample of an input component along one axis, for an output sample at
 * @position that stands for @extent pixels. @nudge breaks ties. */
static gdouble *
weigh (const Setup *setup, guint c, guint axis, gdouble position, gdouble extent, gint field,
    gdouble nudge)
{
  const ClvPlane *plane = &setup->in->planes[c];
  const gint count = axis ? plane->height : plane->width, pitch = pitch_of (setup->in, c, axis);
  const gint n_fields = axis ? setup->n_fields : 1;
  gdouble *weights = g_new0 (gdouble, count), sum = 0;
  gint first = -1, last = -1;

  for (gint i = field % n_fields; i < count; i += n_fields) {
    if (touches (i, pitch, n_fields, setup->crop[axis], setup->crop[axis + 2])) {
      first = first < 0 ? i : first;
      last = i;
    }
  }
  fail_unless (first >= 0);

  if (g_str_equal (setup->scaling->method, "nearest")) {
    while (first < last && position + nudge > (first + 0.5 + n_fields * 0.5) * pitch)
      first += n_fields;
    weights[first] = 1;
    return weights;
  }

  const gdouble margin = pitch * n_fields * 0.5;
  position = CLAMP (position, site_of (setup->in, c, axis, first) - margin,
      site_of (setup->in, c, axis, last) + margin);
  for (gint i = first; i <= last; i += n_fields) {
    sum += weights[i] = filter (setup->scaling->method,
        (site_of (setup->in, c, axis, i) - position) / (n_fields * MAX (extent, pitch)));
  }
  for (gint i = first; i <= last; i++)
    weights[i] /= sum;
  return weights;
}

/* The mean alpha, from 0 to 1, of the pixels of a sample. */
static gdouble
opacity_of (const Setup *setup, guint c, gint x, gint y)
{
  const ClvPicture *in = setup->in;
  const gint columns = pitch_of (in, c, 0), rows = pitch_of (in, c, 1), n = setup->n_fields;
  gdouble sum = 0;
  gint count = 0;

  for (gint j = 0, row = y / n * n * rows + y % n; j < rows && row < in->planes[3].height;
       j++, row += n) {
    for (gint i = x * columns; i < MIN ((x + 1) * columns, in->planes[3].width); i++, count++)
      sum += *clv_plane_at (&in->planes[3], i, row);
  }
  return in->is_array ? (sum / count - setup->min) / (setup->max - setup->min)
                      : sum / count / in->full_scale;
}

static gdouble
resample (const Setup *setup, guint c, const gdouble *across, const gdouble *down)
{
  const ClvPlane *plane = &setup->in->planes[c];
  gdouble sum = 0, total = 0;

  for (gint y = 0; y < plane->height; y++) {
    for (gint x = 0; down[y] != 0 && x < plane->width; x++) {
      if (across[x] == 0)
        continue;

      const gdouble weight =
          across[x] * down[y] * (setup->is_weighted && c < 3 ? opacity_of (setup, c, x, y) : 1);
      sum += weight * *clv_plane_at (plane, x, y);
      total += weight;
    }
  }
  return total < 0.02 ? (gdouble) NAN : sum / total;
}

/* Component @c is @black + @span times its value. */
static void
get_levels (const Setup *setup, const ClvPicture *picture, guint c, gdouble *black, gdouble *span)
{
  const gboolean is_chroma = is_yuv (picture) && (c == 1 || c == 2);
  const gboolean is_limited =
      c < 3 && picture->info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  const gdouble level = (picture->full_scale + 1) / 256;

  *black = picture->is_array ? setup->min : level * (is_chroma ? 128 : is_limited ? 16 : 0);
  *span = picture->is_array ? setup->max - setup->min
      : is_limited          ? level * (is_chroma ? 224 : 219)
                            : picture->full_scale;
}

static void
get_luma_weights (const ClvPicture *picture, gdouble *red, gdouble *blue)
{
  const GstVideoColorMatrix matrix = picture->info.colorimetry.matrix;

  *red = matrix == GST_VIDEO_COLOR_MATRIX_BT709 ? 0.2126
      : matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ? 0.2627
                                                : 0.299;
  *blue = matrix == GST_VIDEO_COLOR_MATRIX_BT709 ? 0.0722
      : matrix == GST_VIDEO_COLOR_MATRIX_BT2020  ? 0.0593
                                                 : 0.114;
}

/* From the input's components to the output's, all from 0 to 1 or about 0. */
static void
convert (const ClvPicture *in, const ClvPicture *out, gdouble v[4])
{
  gdouble kr, kb;

  if (in->n_planes == 1)
    v[1] = v[2] = v[0];
  if (is_yuv (in)) {
    get_luma_weights (in, &kr, &kb);

    const gdouble r = v[0] + 2 * (1 - kr) * v[2], b = v[0] + 2 * (1 - kb) * v[1];
    v[1] = (v[0] - kr * r - kb * b) / (1 - kr - kb);
    v[0] = r;
    v[2] = b;
  }
  if (is_yuv (out) || out->n_planes == 1) {
    get_luma_weights (out->n_planes == 1 && is_yuv (in) ? in : out, &kr, &kb);

    const gdouble y = kr * v[0] + (1 - kr - kb) * v[1] + kb * v[2];
    v[1] = (v[2] - y) / (2 * (1 - kb));
    v[2] = (v[0] - y) / (2 * (1 - kr));
    v[0] = y;
  }
}

/* Where a point of the turned picture was before, both from 0 to 1. */
static void
turn_back (GstVideoOrientationMethod direction, gdouble x, gdouble y, gdouble before[2])
{
  const gdouble points[8][2] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { x, y },
    [GST_VIDEO_ORIENTATION_90R] = { y, 1 - x },
    [GST_VIDEO_ORIENTATION_180] = { 1 - x, 1 - y },
    [GST_VIDEO_ORIENTATION_90L] = { 1 - y, x },
    [GST_VIDEO_ORIENTATION_HORIZ] = { 1 - x, y },
    [GST_VIDEO_ORIENTATION_VERT] = { x, 1 - y },
    [GST_VIDEO_ORIENTATION_UL_LR] = { y, x },
    [GST_VIDEO_ORIENTATION_UR_LL] = { 1 - y, 1 - x },
  };

  memcpy (before, points[direction], sizeof points[0]);
}

/* The input's components at the sample (x, y) of the output's component @target. */
static void
sample_input (const Setup *setup, const ClvPicture *out, GstVideoRectangle picture, guint target,
    gint x, gint y, gdouble values[4])
{
  gdouble at[2], origin[2];

  turn_back (setup->scaling->direction, (site_of (out, target, 0, x) - picture.x) / picture.w,
      (site_of (out, target, 1, y) - picture.y) / picture.h, at);
  turn_back (setup->scaling->direction, 0, 0, origin);
  for (guint c = 0; c < setup->in->n_planes; c++) {
    gdouble *weights[2], black, span;

    for (guint axis = 0; axis < 2; axis++) {
      weights[axis] = weigh (setup, c, axis, setup->crop[axis] + at[axis] * setup->crop[axis + 2],
          setup->scale[axis] * pitch_of (out, target, axis ^ setup->transposes), y,
          origin[axis] ? -1e-7 : 1e-7);
    }
    get_levels (setup, setup->in, c, &black, &span);
    values[c] = (resample (setup, c, weights[0], weights[1]) - black) / span;
    g_free (weights[0]);
    g_free (weights[1]);
  }
}

void
clv_scale_reference (const ClvPicture *in, const ClvScaling *scaling, ClvPicture *out)
{
  const GstVideoRectangle picture = scaling->has_borders
      ? scaling->picture
      : (GstVideoRectangle){ 0, 0, out->planes[0].width, out->planes[0].height };
  const gboolean has_range = scaling->min != scaling->max && in->is_array != out->is_array;
  Setup setup = { in, scaling, { 0, 0, in->planes[0].width, in->planes[0].height },
    has_range ? scaling->min : 0, has_range ? scaling->max : 1 };
  gdouble ends[2][2];

  if (scaling->crop[2] > 0)
    memcpy (setup.crop, scaling->crop, sizeof setup.crop);
  turn_back (scaling->direction, 0, 0, ends[0]);
  turn_back (scaling->direction, 1, 0, ends[1]);
  setup.transposes = ends[0][0] == ends[1][0];
  setup.scale[0] = (gdouble) setup.crop[2] / (setup.transposes ? picture.h : picture.w);
  setup.scale[1] = (gdouble) setup.crop[3] / (setup.transposes ? picture.w : picture.h);
  setup.n_fields = GST_VIDEO_INFO_IS_INTERLACED (&in->info) ? 2 : 1;
  setup.is_weighted = in->n_planes == 4 && out->n_planes == 4 && !(in->is_array && out->is_array) &&
      !g_str_equal (scaling->method, "nearest") && (setup.scale[0] != 1 || setup.scale[1] != 1);

  for (guint c = 0; c < out->n_planes; c++) {
    const ClvPlane *plane = &out->planes[c];
    gdouble black, span;

    get_levels (&setup, out, c, &black, &span);
    for (gint i = 0; i < plane->width * plane->height; i++) {
      const gint x = i % plane->width, y = i / plane->width;
      gdouble values[] = { 0, 0, 0, 1 };

      if (touches (x, pitch_of (out, c, 0), 1, picture.x, picture.w) &&
          touches (y, pitch_of (out, c, 1), setup.n_fields, picture.y, picture.h)) {
        sample_input (&setup, out, picture, c, x, y, values);
        convert (in, out, values);
      }

      const gdouble value = black + span * values[c];
      plane->values[i] = out->is_array ? value : CLAMP (value, 0, out->full_scale);
    }
  }
}

GstHarness *
clv_scale_harness_new (const ClvScaling *scaling, const ClvPicture *out)
{
  const gint *crop = scaling->crop;
  g_autoptr (GString) description = g_string_new (NULL);

  g_string_printf (description,
      "clconvertscale name=scale tone-mapping=none method=%s video-direction=%d add-borders=%d",
      scaling->method, scaling->direction, scaling->has_borders);
  if (crop[2] > 0)
    g_string_append_printf (description, " crop=<%d,%d,%d,%d>", crop[0], crop[1], crop[2], crop[3]);

  GstHarness *harness = clv_harness_new (description->str, NULL);
  if (scaling->min != scaling->max)
    g_object_set (
        clv_harness_get (harness, "scale"), "min", scaling->min, "max", scaling->max, NULL);
  if (out)
    gst_harness_set_sink_caps (harness, gst_caps_ref (out->caps));
  return harness;
}

void
clv_scale_expect (GstHarness *harness, const ClvPicture *in, const ClvScaling *scaling,
    ClvPicture *out, gint padding)
{
  const gint *crop = scaling->crop;

  gst_harness_set_src_caps (harness, gst_caps_ref (in->caps));
  g_autoptr (GstBuffer) output = clv_harness_process (harness, clv_picture_to_buffer (in, padding));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (ClvPicture) expected = clv_picture_new_like (out);

  /* The element has chosen whatever colorimetry and siting @out left open. */
  fail_unless (out->is_array || gst_video_info_from_caps (&expected->info, caps));
  clv_picture_read_buffer (out, output);
  clv_scale_reference (in, scaling, expected);
  for (guint c = 0; c < out->n_planes; c++) {
    for (gint i = 0; i < out->planes[c].width * out->planes[c].height; i++) {
      if (isnan (expected->planes[c].values[i]))
        expected->planes[c].values[i] = out->planes[c].values[i];
    }
  }

  g_autofree gchar *from = gst_caps_to_string (in->caps), *to = gst_caps_to_string (caps);
  g_autofree gchar *what = g_strdup_printf ("%s to %s, %s, crop <%d,%d,%d,%d>, direction %d", from,
      to, scaling->method, crop[0], crop[1], crop[2], crop[3], scaling->direction);
  /* Rounding costs a half. Bytes may be filtered in fixed point, and the rest is in floats. */
  const gdouble arithmetic = in->full_scale == 255 ? 0.4 : 5e-6 * out->full_scale;
  clv_picture_expect (
      out, expected, out->is_array ? 1e-5 * MAX (fabs (scaling->max), 1) : 0.5 + arithmetic, what);
}

gchar *
clv_scale_pick_format (GRand *random, gchar **formats, gboolean is_interlaced)
{
  static const gchar *const colorimetries[] = { "bt601", "bt709", "bt2020", "1:4:7:1" };
  static const gchar *const sites[] = { "jpeg", "mpeg2", "cosited" };
  const gint count = (gint) g_strv_length (formats) - 3 * is_interlaced;
  const gchar *name = formats[g_rand_int_range (random, 0, count)];
  GString *format = g_string_new (name);

  if (GST_VIDEO_FORMAT_INFO_IS_YUV (
          gst_video_format_get_info (gst_video_format_from_string (name)))) {
    g_string_append_printf (format, ", colorimetry=(string)%s, chroma-site=%s",
        colorimetries[g_rand_int_range (random, 0, 4)], sites[g_rand_int_range (random, 0, 3)]);
  }
  if (is_interlaced)
    g_string_append (format, ", interlace-mode=interleaved");
  return g_string_free (format, FALSE);
}

static gchar last_choice[64];

#ifndef GST_DISABLE_GST_DEBUG
static void
note_choice (GstDebugCategory *category, GstDebugLevel level, const gchar *file,
    const gchar *function, gint line, GObject *object, GstDebugMessage *message, gpointer data)
{
  if (g_str_has_prefix (gst_debug_message_get (message), "the tuned kernel computes"))
    g_strlcpy (last_choice, gst_debug_message_get (message), sizeof last_choice);
}
#endif

/* GStreamer leaks its list of log functions when one is removed, so ours stays. */
gboolean
clv_scale_watch_kernels (void)
{
#ifdef GST_DISABLE_GST_DEBUG
  return FALSE;
#else
  gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (note_choice, NULL, NULL);
  gst_debug_set_threshold_for_name ("clconvertscale", GST_LEVEL_DEBUG);
  return TRUE;
#endif
}

gboolean
clv_scale_kernel_computed (const gchar *way)
{
  const gboolean did = g_str_has_suffix (last_choice, way);

  last_choice[0] = '\0';
  return did;
}

static GstHarness *idle;

void
clv_scale_open_context (void)
{
  idle = clv_harness_new ("clconvertscale", NULL);
}

void
clv_scale_close_context (void)
{
  gst_harness_teardown (idle);
}

const GstClvEngine *
clv_scale_get_idle_engine (void)
{
  return gst_clv_filter_get_engine (GST_CLV_FILTER (clv_harness_get (idle, "clconvertscale")));
}
