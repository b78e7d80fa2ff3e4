/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reference.h"

#include <math.h>

typedef struct {
  gint radius;
  gdouble at[6001];
  gdouble sum, magnitude;
} Taps;

typedef struct {
  Taps x, y;
  const gchar *border;
  gint fields;
} Convolution;

Filter
filter_default (void)
{
  return (Filter){ .kernel = "gaussian",
    .sigma = 1.2,
    .sigma_y = -1,
    .chroma = "auto",
    .normalize = TRUE,
    .border = "replicate",
    .amount = -1,
    .alpha_mode = "auto" };
}

void
set_numbers (GstElement *element, const gchar *property, const gdouble *numbers, gint count)
{
  g_auto (GValue) array = G_VALUE_INIT;
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&array, GST_TYPE_ARRAY);
  g_value_init (&number, G_TYPE_DOUBLE);
  for (gint i = 0; i < count; i++) {
    g_value_set_double (&number, numbers[i]);
    gst_value_array_append_value (&array, &number);
  }
  g_object_set_property (G_OBJECT (element), property, &array);
}

void
filter_apply_to (const Filter *filter, GstElement *element)
{
  set_numbers (element, "taps-x", filter->taps_x, filter->count_x);
  set_numbers (element, "taps-y", filter->taps_y, filter->count_y);
  gst_util_set_object_arg (G_OBJECT (element), "kernel", filter->kernel);
  gst_util_set_object_arg (G_OBJECT (element), "border", filter->border);
  gst_util_set_object_arg (G_OBJECT (element), "alpha-mode", filter->alpha_mode);
  gst_util_set_object_arg (G_OBJECT (element), "chroma", filter->chroma);
  g_object_set (element, "sigma", filter->sigma, "sigma-y", filter->sigma_y, "threshold",
      filter->threshold, "radius", filter->radius, "normalize", filter->normalize, "amount",
      filter->amount, "offset", filter->offset, "ignore-zero", filter->ignore_zero, NULL);
}

gint
count_fields (const ClvPicture *picture)
{
  return !picture->is_array && GST_VIDEO_INFO_IS_INTERLACED (&picture->info) ? 2 : 1;
}

void
subsample (const ClvPicture *picture, guint c, const ClvPlane *pixels, gdouble *samples)
{
  const ClvPlane *plane = &picture->planes[c];
  const gint columns = picture->is_array ? 1 : 1 << picture->info.finfo->w_sub[c];
  const gint rows = picture->is_array ? 1 : 1 << picture->info.finfo->h_sub[c];
  const gint fields = count_fields (picture);

  for (gint i = 0; i < plane->width * plane->height; i++) {
    const gint top = i / plane->width / fields * rows * fields + i / plane->width % fields;

    samples[i] = 0;
    for (gint n = 0; n < columns * rows; n++) {
      const gint x = i % plane->width * columns + n % columns, y = top + n / columns * fields;

      samples[i] +=
          *clv_plane_at (pixels, MIN (x, pixels->width - 1), y < pixels->height ? y : top) /
          (columns * rows);
    }
  }
}

/* How far from its middle a box ends whose pixels have the standard deviation @sigma. */
static gdouble
find_box_reach (gdouble sigma)
{
  gdouble low = 0.5, high = 0.5 + 2 * sigma;

  for (gint step = 0; step < 60; step++) {
    const gdouble reach = (low + high) / 2;
    gdouble variance = 0;

    for (gint i = 1; i - 0.5 < reach; i++)
      variance += i * i * fmin (reach - (i - 0.5), 1) / reach;
    *(variance < sigma * sigma ? &low : &high) = reach;
  }
  return low;
}

static Taps
make_taps (
    const Filter *filter, gdouble pixel_sigma, const gdouble *custom, gint count, gint subsampling)
{
  const gboolean is_custom = g_str_equal (filter->kernel, "custom");
  Taps taps = { .at = { 1 } };

  if (is_custom && count > 0) {
    taps = (Taps){ .radius = (count / 2 + subsampling - 1) / subsampling };
    for (gint i = -taps.radius; i <= taps.radius; i++) {
      for (gint k = -(count / 2); k <= count / 2; k++)
        taps.at[taps.radius + i] +=
            custom[count / 2 + k] * fmax (1 - fabs ((gdouble) k / subsampling - i), 0);
    }
  } else if (g_str_equal (filter->kernel, "box")) {
    /* A sample gets the part of the box that lies in it. */
    const gdouble reach =
        (filter->radius ? filter->radius + 0.5 : find_box_reach (pixel_sigma)) / subsampling;

    taps = (Taps){ .radius = (gint) ceil (reach - 0.5) };
    for (gint i = -taps.radius; i <= taps.radius; i++)
      taps.at[taps.radius + i] = fmin (i + 0.5, reach) - fmax (i - 0.5, -reach);
  } else if (!is_custom && pixel_sigma > 0) {
    const gdouble sigma = pixel_sigma / subsampling;
    taps.radius = (gint) ceil (
        (filter->radius ? filter->radius : ceil (3 * pixel_sigma)) / (gdouble) subsampling);
    for (gint i = -taps.radius; i <= taps.radius; i++)
      taps.at[taps.radius + i] = exp (-i * i / (2 * sigma * sigma));
  }

  gdouble sum = 0;
  for (gint i = 0; i <= 2 * taps.radius; i++)
    sum += taps.at[i];
  for (gint i = 0; i <= 2 * taps.radius; i++) {
    if ((filter->normalize || !is_custom) && sum != 0)
      taps.at[i] /= sum;
    taps.sum += taps.at[i];
    taps.magnitude += fabs (taps.at[i]);
  }
  return taps;
}

static gint
source_index (gint index, gint size, const gchar *border)
{
  while (index < 0 || index >= size) {
    if (border[0] == 'z')
      return -1;
    if (border[0] == 'r' || size == 1)
      index = CLAMP (index, 0, size - 1);
    else if (border[0] == 'w')
      index += index < 0 ? size : -size;
    else
      index = index < 0 ? -index : 2 * (size - 1) - index;
  }
  return index;
}

/* The source of each index from -@radius on. */
static gint *
list_sources (gint size, gint radius, const gchar *border)
{
  gint *sources = g_new (gint, size + 2 * radius);

  for (gint i = 0; i < size + 2 * radius; i++)
    sources[i] = source_index (i - radius, size, border);
  return sources;
}

/* Convolves @values, which have the size of @plane, into a new array. */
static gdouble *
convolve (const Convolution *how, const ClvPlane *plane, const gdouble *values, gdouble fill)
{
  const gint width = plane->width, height = plane->height;
  g_autofree gdouble *rows = g_new0 (gdouble, (gsize) width * height);
  gdouble *result = g_new0 (gdouble, (gsize) width * height);
  g_autofree gint *columns = list_sources (width, how->x.radius, how->border);
  g_autofree gint *first_rows =
      list_sources ((height + how->fields - 1) / how->fields, how->y.radius, how->border);
  g_autofree gint *second_rows = list_sources (MAX (height / 2, 1), how->y.radius, how->border);

  for (gint i = 0; i < width * height; i++) {
    for (gint k = -how->x.radius; k <= how->x.radius; k++) {
      const gint x = columns[how->x.radius + i % width - k];
      rows[i] += how->x.at[how->x.radius + k] * (x < 0 ? fill : values[i - i % width + x]);
    }
  }
  for (gint i = 0; i < width * height; i++) {
    const gint field = i / width % how->fields;

    for (gint k = -how->y.radius; k <= how->y.radius; k++) {
      const gint y =
          (field ? second_rows : first_rows)[how->y.radius + i / width / how->fields - k];
      result[i] += how->y.at[how->y.radius + k] *
          (y < 0 ? fill * how->x.sum : rows[(y * how->fields + field) * width + i % width]);
    }
  }
  return result;
}

static gboolean
has_negative (const Convolution *how)
{
  return how->x.magnitude > how->x.sum + 1e-12 || how->y.magnitude > how->y.sum + 1e-12;
}

static gboolean
is_hole (gdouble value)
{
  return value == 0 || !isfinite (value);
}

/* The convolution of the values times @weights, and of @weights. */
static void
convolve_weighted (const Convolution *how, const ClvPlane *plane, const gdouble *weights,
    gdouble **values, gdouble **totals)
{
  const gsize count = (gsize) plane->width * plane->height;
  g_autofree gdouble *products = g_new (gdouble, count);

  for (gsize i = 0; i < count; i++)
    products[i] = weights[i] == 0 ? 0 : plane->values[i] * weights[i];
  *values = convolve (how, plane, products, 0);
  *totals = convolve (how, plane, weights, 0);
}

/* Convolves by @weights from 0 to 1, where the other taps make up for the missing weight. The
 * result is multiplied by @gain. */
static gdouble *
convolve_around (
    const Convolution *how, const ClvPlane *plane, const gdouble *weights, gdouble gain)
{
  g_autofree gdouble *totals = NULL;
  gdouble *values;

  convolve_weighted (how, plane, weights, &values, &totals);
  for (gint i = 0; i < plane->width * plane->height; i++) {
    if (has_negative (how))
      values[i] += (how->x.sum * how->y.sum - totals[i]) * plane->values[i];
    else
      values[i] = totals[i] > 0 ? values[i] / totals[i] * gain : plane->values[i];
  }
  return values;
}

/* The weight of each sample of component @c, from holes, the matte and, if @by_alpha, alpha. */
static gdouble *
find_weights (const Filter *filter, const ClvPicture *picture, guint c, gboolean by_alpha)
{
  const ClvPlane *plane = &picture->planes[c];
  gdouble *weights = g_new0 (gdouble, (gsize) plane->width * plane->height);

  if (by_alpha)
    subsample (picture, c, &picture->planes[3], weights);
  for (gint i = 0; i < plane->width * plane->height; i++) {
    weights[i] = (by_alpha ? weights[i] / picture->full_scale + 1e-30 : 1) *
        (filter->isolating ? filter->isolating->planes[c].values[i] : 1) *
        !(filter->ignore_zero && is_hole (plane->values[i]));
  }
  return weights;
}

static gdouble *
convolve_by_alpha (
    const Convolution *how, const ClvPlane *plane, const ClvPlane *alpha, gdouble fill)
{
  gdouble *result = convolve (how, plane, plane->values, fill);
  g_autofree gdouble *values = NULL;
  g_autofree gdouble *totals = NULL;

  convolve_weighted (how, plane, alpha->values, &values, &totals);
  for (gint i = 0; i < plane->width * plane->height; i++) {
    if (has_negative (how) ? fabs (totals[i]) > 1e-9 : totals[i] > 0)
      result[i] = values[i] / totals[i];
  }
  return result;
}

static Convolution
make_convolution (const Filter *filter, const ClvPicture *picture, guint c)
{
  const GstVideoFormatInfo *format = picture->is_array ? NULL : picture->info.finfo;

  return (Convolution){
    make_taps (
        filter, filter->sigma, filter->taps_x, filter->count_x, format ? 1 << format->w_sub[c] : 1),
    make_taps (filter, filter->sigma_y < 0 ? filter->sigma : filter->sigma_y, filter->taps_y,
        filter->count_y, format ? 1 << format->h_sub[c] : 1),
    filter->border,
    count_fields (picture),
  };
}

static const gchar *
resolve_alpha_mode (const Filter *filter, const Convolution *how)
{
  if (!g_str_equal (filter->alpha_mode, "auto"))
    return filter->alpha_mode;
  return !has_negative (how) && fabs (how->x.sum - 1) < 1e-9 && fabs (how->y.sum - 1) < 1e-9
      ? "weighted"
      : "keep";
}

static void
filter_plane (const Filter *filter, const ClvPicture *picture, guint c, ClvPlane *result)
{
  const ClvPlane *plane = &picture->planes[c];
  const Convolution how = make_convolution (filter, picture, c);
  const gboolean is_yuv = !picture->is_array && GST_VIDEO_INFO_IS_YUV (&picture->info);
  const gboolean has_alpha = !picture->is_array && GST_VIDEO_INFO_HAS_ALPHA (&picture->info);
  const gboolean is_chroma = is_yuv && (c == 1 || c == 2), is_alpha = has_alpha && c == 3;
  const gchar *alpha_mode = resolve_alpha_mode (filter, &how);
  const gboolean is_limited = picture->info.colorimetry.range != GST_VIDEO_COLOR_RANGE_0_255;
  const gint black = is_chroma ? 128 : 16 * (is_yuv && c == 0 && is_limited);
  const gdouble fill = black * (picture->full_scale + 1) / 256;
  const gboolean keeps_chroma = g_str_equal (filter->chroma, "auto")
      ? g_str_equal (filter->kernel, "custom") || filter->amount > 0
      : g_str_equal (filter->chroma, "keep");
  const gboolean is_copied =
      (is_alpha && g_str_equal (alpha_mode, "keep")) || (is_chroma && keeps_chroma);
  const gboolean by_alpha = has_alpha && !is_alpha && g_str_equal (alpha_mode, "weighted");
  const gdouble gain = how.x.sum * how.y.sum;
  /* Chroma is filtered as its distance from grey. Weighting by alpha takes the gain out anyway. */
  const gdouble bias = is_chroma && !by_alpha ? fill * (1 - gain) : 0;
  g_autofree gdouble *weights = find_weights (filter, picture, c, by_alpha);
  g_autofree gdouble *filtered = NULL;

  if (filter->ignore_zero || filter->isolating || (by_alpha && picture->info.finfo->w_sub[c] > 0))
    filtered = convolve_around (&how, plane, weights, by_alpha ? 1 : gain);
  else if (by_alpha)
    filtered = convolve_by_alpha (&how, plane, &picture->planes[3], fill);
  else
    filtered = convolve (&how, plane, plane->values, fill);

  for (gint i = 0; i < plane->width * plane->height; i++) {
    const gdouble in = plane->values[i], smooth = filtered[i] + bias;
    gdouble out = filter->amount == -1 ? smooth : in + filter->amount * (in - smooth);

    if (filter->amount > 0 && fabs (in - smooth) <= filter->threshold * picture->full_scale)
      out = in;
    out = filter->amount == 0 ? in : out;
    out += is_chroma || is_alpha ? 0 : filter->offset * picture->full_scale;
    if (is_copied || (filter->ignore_zero && is_hole (in)))
      out = in;
    result->values[i] = picture->is_array ? out : CLAMP (out, 0, picture->full_scale);
  }
}

ClvPicture *
filter_picture (const Filter *filter, const ClvPicture *picture, gdouble *gain)
{
  const Convolution how = make_convolution (filter, picture, 0);
  ClvPicture *result = clv_picture_new_like (picture);

  *gain = fabs (1 + filter->amount) + fabs (filter->amount) * how.x.magnitude * how.y.magnitude;
  for (guint c = 0; c < picture->n_planes; c++)
    filter_plane (filter, picture, c, &result->planes[c]);
  return result;
}

/* No plane has a shorter filter than the second. */
static gboolean
may_use_fixed_point (const Filter *filter, const ClvPicture *picture)
{
  const Convolution how = make_convolution (filter, picture, MIN (picture->n_planes - 1, 1));

  return picture->full_scale == 255 && g_str_equal (filter->kernel, "gaussian") &&
      filter->amount == -1 && how.x.radius <= 32;
}

/* No plane has a longer filter than the first. */
static gboolean
may_decimate (const Filter *filter, const ClvPicture *picture)
{
  return !picture->is_array && picture->full_scale <= 1023 &&
      g_str_equal (filter->kernel, "gaussian") && !filter->ignore_zero && !filter->isolating &&
      (filter->amount <= 0 || filter->threshold == 0) &&
      make_convolution (filter, picture, 0).y.radius > 21;
}

gdouble
filter_tolerance (const Filter *filter, const ClvPicture *picture, gdouble gain)
{
  const gdouble float_error = 1e-5 * picture->full_scale * gain;
  const gdouble sum_error = may_decimate (filter, picture) ? 0.45 + float_error
      : may_use_fixed_point (filter, picture)              ? 0.4
                                                           : float_error;

  /* Rounding accounts for half a level of an integer result. */
  return picture->is_array ? sum_error : MIN (0.5 + sum_error, 1);
}

gchar *
filter_describe (const Filter *filter, const ClvPicture *picture, gint padding)
{
  g_autofree gchar *caps = gst_caps_to_string (picture->caps);

  return g_strdup_printf (
      "%s; padding %d; %s sigma=%g sigma-y=%g radius=%d, %d by %d taps, "
      "normalize=%d %s amount=%g threshold=%g offset=%g chroma=%s %s ignore-zero=%d",
      caps, padding, filter->kernel, filter->sigma, filter->sigma_y, filter->radius,
      filter->count_x, filter->count_y, filter->normalize, filter->border, filter->amount,
      filter->threshold, filter->offset, filter->chroma, filter->alpha_mode, filter->ignore_zero);
}

/* A difference within rounding of the threshold may fall on either side of it. */
static void
allow_for_threshold (Filter filter, gdouble shift, const ClvPicture *picture,
    const ClvPicture *actual, ClvPicture *expected)
{
  gdouble gain;

  filter.threshold += shift;
  g_autoptr (ClvPicture) other = filter_picture (&filter, picture, &gain);
  for (guint c = 0; c < picture->n_planes; c++) {
    const gdouble *got = actual->planes[c].values, *also = other->planes[c].values;
    gdouble *wanted = expected->planes[c].values;

    for (gint i = 0; i < picture->planes[c].width * picture->planes[c].height; i++) {
      if (fabs (got[i] - also[i]) < fabs (got[i] - wanted[i]))
        wanted[i] = also[i];
    }
  }
}

void
filter_check (GstHarness *harness, const Filter *filter, const ClvPicture *picture, gint padding)
{
  g_autofree gchar *what = filter_describe (filter, picture, padding);
  gdouble gain;

  filter_apply_to (filter, clv_harness_get (harness, "clconvolve"));
  g_autoptr (ClvPicture) expected = filter_picture (filter, picture, &gain);
  g_autoptr (ClvPicture) actual = clv_picture_process (harness, picture, padding);

  for (gint side = -1; filter->threshold > 0 && side <= 1; side += 2)
    allow_for_threshold (*filter, side * 1e-5, picture, actual, expected);
  clv_picture_expect (actual, expected, filter_tolerance (filter, picture, gain), what);
}
