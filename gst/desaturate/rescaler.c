/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rescaler.h"

#include <string.h>

#include "common/resampling-filter.h"
#include "rescale.cl.h"

typedef enum {
  FILTER_AREA,
  FILTER_LINEAR,
  FILTER_CUBIC,
  FILTER_LANCZOS,
} Filter;

typedef struct {
  Filter filter;
  gint radius;
  /* The filter widens as the picture shrinks, and ends at the border. */
  gboolean antialiases;
  /* Of a cubic, as Mitchell and Netravali name them. */
  gdouble b;
  gdouble c;
} Scaler;

/* The first four are OpenCV's, and the others are Pillow's and ImageMagick's. */
static const Scaler scalers[GST_CLV_SCALERS] = {
  { FILTER_AREA, 1, TRUE },
  { FILTER_LINEAR, 1, FALSE },
  { FILTER_CUBIC, 2, FALSE, 0, 0.75 },
  { FILTER_LANCZOS, 4, FALSE },
  { FILTER_LINEAR, 1, TRUE },
  { FILTER_CUBIC, 2, TRUE, 0, 0.5 },
  { FILTER_CUBIC, 2, TRUE, 1 / 3.0, 1 / 3.0 },
  { FILTER_LANCZOS, 3, TRUE },
};

static gdouble
find_stretch (const Scaler *scaler, gdouble shrinkage)
{
  return scaler->antialiases ? fmax (shrinkage, 1) : 1;
}

/* The weight, up to a factor, of an old pixel that lies @distance old pixels from the new pixel. */
static gdouble
weigh (const Scaler *scaler, gdouble distance, gdouble shrinkage)
{
  const gdouble x = distance / find_stretch (scaler, shrinkage);

  if (x >= scaler->radius)
    return 0;
  if (scaler->filter == FILTER_AREA)
    return fmax (fmin ((shrinkage + 1) / 2 - distance, fmin (shrinkage, 1)), 0);
  if (scaler->filter == FILTER_LINEAR)
    return 1 - x;
  return scaler->filter == FILTER_LANCZOS ? gst_clv_lanczos_weight (x, scaler->radius)
                                          : gst_clv_cubic_weight (x, scaler->b, scaler->c);
}

/* The @taps + 1 entries of the new pixel @n, as kernels/desaturate/rescale.cl reads them. */
static void
fill_entries (cl_float *entries, const Scaler *scaler, gint taps, gint n, gint old_side, gint side)
{
  const gdouble shrinkage = (gdouble) old_side / side, centre = (n + 0.5) * shrinkage - 0.5;
  const gint first = (gint) floor (centre) + 1 - taps / 2;
  gdouble sum = 0;

  entries[0] = (cl_float) first;
  for (gint t = 0; t < taps; t++) {
    const gboolean is_cut = scaler->antialiases && (first + t < 0 || first + t >= old_side);

    entries[t + 1] = is_cut ? 0 : (cl_float) weigh (scaler, fabs (first + t - centre), shrinkage);
    sum += entries[t + 1];
  }
  for (gint t = 0; t < taps; t++)
    entries[t + 1] /= (cl_float) sum;
}

/* Returns the count of taps, or 0 with @error set. */
static cl_int
ensure_table (GstClvRescaler *rescaler, GstClvEngine *engine, guint axis, guint number,
    gint old_side, gint side, GError **error)
{
  const Scaler *scaler = &scalers[number - 1];
  const gint wanted[] = { (gint) number, old_side, side };
  const gint taps =
      2 * (gint) ceil (scaler->radius * find_stretch (scaler, (gdouble) old_side / side));
  const gsize row = taps + 1, size = side * row * sizeof (cl_float);

  if (memcmp (wanted, rescaler->made_for[axis], sizeof wanted) == 0)
    return taps;

  g_autofree cl_float *table = g_new (cl_float, side * row);
  for (gint n = 0; n < side; n++)
    fill_entries (table + n * row, scaler, taps, n, old_side, side);
  memset (rescaler->made_for[axis], 0, sizeof wanted);
  if (!gst_clv_block_reserve (&rescaler->tables[axis], engine, size, error) ||
      !gst_clv_block_write (rescaler->tables[axis], table, size, error))
    return 0;
  memcpy (rescaler->made_for[axis], wanted, sizeof wanted);
  return taps;
}

gboolean
gst_clv_rescaler_apply (GstClvRescaler *rescaler, GstClvEngine *engine, guint scaler,
    GstClvPicturePair *pair, GError **error)
{
  const GstClvLayout *color = &pair->color.layout;
  const cl_int old_width = color->width;
  const cl_int width = pair->gray.layout.width, height = pair->gray.layout.height;
  const GstClvLevels levels = gst_clv_levels_of (color, FALSE);
  const cl_int across = ensure_table (rescaler, engine, 0, scaler, old_width, width, error);
  const cl_int down =
      across ? ensure_table (rescaler, engine, 1, scaler, color->height, height, error) : 0;
  g_autoptr (GString) options = g_string_new (NULL);
  GstClvLayout floats;

  gst_clv_layout_define (color, "COLOR", options);
  if (!down || !gst_clv_describe_floats (&floats, 3, width, height, error) ||
      !gst_clv_kernel_ensure (
          &rescaler->mix_rows, engine, rescale_cl, options->str, "mix_rows", error) ||
      !gst_clv_kernel_ensure (
          &rescaler->mix_columns, engine, rescale_cl, options->str, "mix_columns", error) ||
      !gst_clv_block_reserve (
          &rescaler->planes, engine, (guint64) old_width * height * 3 * sizeof (cl_float), error) ||
      !gst_clv_block_reserve (&rescaler->colors, engine, floats.size, error))
    return FALSE;

  const GstClvArg row_args[] = { GST_CLV_READ (pair->color.block),
    GST_CLV_VALUE (color->components), GST_CLV_READ (rescaler->tables[1]), GST_CLV_VALUE (down),
    GST_CLV_VALUE (height), GST_CLV_WRITE (rescaler->planes) };
  const GstClvArg column_args[] = { GST_CLV_READ (rescaler->planes), GST_CLV_VALUE (old_width),
    GST_CLV_READ (rescaler->tables[0]), GST_CLV_VALUE (across), GST_CLV_VALUE (width),
    GST_CLV_VALUE (height), GST_CLV_VALUE (levels.black), GST_CLV_VALUE (levels.gain),
    GST_CLV_WRITE (rescaler->colors) };
  if (!gst_clv_kernel_run_over (
          rescaler->mix_rows, old_width, height, row_args, G_N_ELEMENTS (row_args), error) ||
      !gst_clv_kernel_run_over (
          rescaler->mix_columns, width, height, column_args, G_N_ELEMENTS (column_args), error))
    return FALSE;

  pair->color = (GstClvPicture){ rescaler->colors, floats };
  pair->coarseness = MAX ((width + old_width / 2) / old_width, 1);
  pair->is_rescaled = TRUE;
  return TRUE;
}

void
gst_clv_rescaler_clear (GstClvRescaler *rescaler)
{
  g_clear_pointer (&rescaler->mix_rows, gst_clv_kernel_free);
  g_clear_pointer (&rescaler->mix_columns, gst_clv_kernel_free);
  g_clear_pointer (&rescaler->tables[0], gst_clv_block_free);
  g_clear_pointer (&rescaler->tables[1], gst_clv_block_free);
  g_clear_pointer (&rescaler->planes, gst_clv_block_free);
  g_clear_pointer (&rescaler->colors, gst_clv_block_free);
  *rescaler = (GstClvRescaler){ 0 };
}
