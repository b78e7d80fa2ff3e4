/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rounding.h"

#include <math.h>

#define MAX_WATCHED_PIXELS 1024
#define MIN_FRAMES 16
#define MAX_RELATIVE_ERROR 2e-4
/* Numbers whose spread is below this share of their size count as a constant, disturbed only by the
 * rounding of doubles. */
#define MIN_RELATIVE_SPREAD 1e-14

void
gst_clv_npy_rounding_clear (GstClvNpyRounding *rounding)
{
  g_free (rounding->origins);
  *rounding = (GstClvNpyRounding){ rounding->spread };
}

static void
start (GstClvNpyRounding *rounding, const GstClvNpyFrames *frames)
{
  const gsize count = (gsize) MAX_WATCHED_PIXELS * frames->channels;

  gst_clv_npy_rounding_clear (rounding);
  rounding->width = frames->width;
  rounding->height = frames->height;
  rounding->channels = frames->channels;
  rounding->origins = g_new0 (gdouble, count);
  for (gsize i = 0; i < count; i++)
    rounding->origins[i] = NAN;
}

void
gst_clv_npy_rounding_add (GstClvNpyRounding *rounding, const GstClvNpyFrames *frames,
    const guint8 *numbers, gsize n_pixels)
{
  const gboolean is_of_frames = rounding->spread == GST_CLV_NPY_SPREAD_OF_FRAMES;
  const gsize area = (gsize) frames->width * frames->height;
  /* An odd step does not keep to one column. */
  const gsize step = (area + MAX_WATCHED_PIXELS - 1) / MAX_WATCHED_PIXELS | 1;

  if (rounding->spread == GST_CLV_NPY_SPREAD_NONE || frames->type.size < 4)
    return;
  if (rounding->width != frames->width || rounding->height != frames->height ||
      rounding->channels != frames->channels)
    start (rounding, frames);
  rounding->n_frames++;
  rounding->n_values = (gdouble) (is_of_frames ? MAX (rounding->n_frames, frames->count) : area);

  for (gsize i = 0; i < n_pixels; i += step) {
    const guint8 *pixel =
        numbers + i / frames->width * frames->steps.row + i % frames->width * frames->steps.column;
    gdouble *origins = rounding->origins + (is_of_frames ? i / step * frames->channels : 0);

    for (gint c = 0; c < frames->channels; c++) {
      const gdouble number =
          gst_clv_npy_to_double (&frames->type, pixel + c * frames->steps.channel);

      if (!isfinite ((gfloat) number))
        continue;
      if (isnan (origins[c]))
        origins[c] = number;

      const gdouble distance = number - origins[c];
      const gdouble error = (gdouble) (gfloat) number - (gfloat) origins[c] - distance;
      rounding->sums[c].origins += origins[c] * origins[c];
      rounding->sums[c].distances += distance * distance;
      rounding->sums[c].errors += error * error;
    }
  }
}

gboolean
gst_clv_npy_rounding_check (const GstClvNpyRounding *rounding, gboolean has_ended, GError **error)
{
  const gboolean is_of_frames = rounding->spread == GST_CLV_NPY_SPREAD_OF_FRAMES;

  if (is_of_frames && rounding->n_frames < MIN_FRAMES && !has_ended)
    return TRUE;
  for (gint c = 0; c < rounding->channels; c++) {
    const gdouble distances = rounding->sums[c].distances;

    if (sqrt (distances) <= MIN_RELATIVE_SPREAD * sqrt (rounding->sums[c].origins))
      continue;

    /* The errors add their own variance, and their chance correlation with the numbers. */
    const gdouble share = rounding->sums[c].errors / distances;
    if (share + 2 * sqrt (share / rounding->n_values) > MAX_RELATIVE_ERROR) {
      return gst_clv_npy_refuse (error,
          "The numbers of column or channel %d vary so little beside their size that F32 rounds "
          "their variance away. Subtract the offset first: save array - %s.",
          c, is_of_frames ? "array[0]" : "array.reshape(-1, array.shape[-1])[0]");
    }
  }
  return TRUE;
}
