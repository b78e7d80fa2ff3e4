/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The device's memory for the totals and for the frames of the window. */

#include "accumulator-private.h"

gboolean
gst_clv_accumulator_clear_wrapped (GstClvAccumulator *self, GError **error)
{
  const cl_int no = FALSE;

  return gst_clv_block_write (self->has_wrapped, &no, sizeof no, error);
}

static gboolean
reserve (GstClvAccumulator *self, GstClvBlock **block, guint64 size, GError **error)
{
  return size == 0 || gst_clv_block_reserve (block, self->engine, size, error);
}

/* How many words a sample takes in each of the tails, which only windows of floats have. */
static guint
tail_words (const GstClvAccumulator *self)
{
  if (!self->is_float)
    return 0;
  return self->makes_variances ? 3 + self->ignores_zero : 1;
}

static gboolean
reserve_floats (GstClvAccumulator *self, guint64 words, GError **error)
{
  /* A run and a tail are still being added to, so each needs one more word for its rounding
   * error. */
  const guint growing = tail_words (self) + 1;
  const guint earlier = self->makes_variances ? (self->window ? tail_words (self) : 0) : 2;

  return reserve (
             self, &self->totals, ((self->window ? 2 : 1) * growing + earlier) * words, error) &&
      reserve (self, &self->tails, self->capacity * tail_words (self) * words, error) &&
      reserve (self, &self->counts, self->ignores_zero && self->makes_means ? words : 0, error);
}

static gboolean
reserve_integers (GstClvAccumulator *self, guint64 words, GError **error)
{
  const guint64 totals = self->makes_variances ? 2 * words : words;
  const gboolean may_be_wide = gst_clv_accumulator_may_be_wide (self);

  return reserve (self, &self->totals, totals, error) &&
      reserve (self, &self->highs, !self->makes_sums && may_be_wide ? totals : 0, error) &&
      reserve (self, &self->counts, self->ignores_zero ? words : 0, error) &&
      (!self->makes_sums || self->has_wrapped ||
          (reserve (self, &self->has_wrapped, sizeof (cl_int), error) &&
              gst_clv_accumulator_clear_wrapped (self, error)));
}

gboolean
gst_clv_accumulator_reserve_state (GstClvAccumulator *self, GError **error)
{
  const guint64 words = frame_bytes (self, 4), raws = frame_bytes (self, self->layout.sample_size);

  return reserve (self, &self->ring, self->capacity * raws, error) &&
      reserve (self, &self->packed, self->packs_rgb ? raws : 0, error) &&
      (self->is_float ? reserve_floats : reserve_integers) (self, words, error);
}

/* Chooses the ring's capacity for the window. The capacity doubles where memory allows, so that a
 * growing window seldom needs a new ring. */
gboolean
gst_clv_accumulator_choose_capacity (
    const GstClvAccumulator *self, guint64 *capacity, GError **error)
{
  const GstClvDeviceInfo *info = self->engine->info;
  const guint window = self->window, copies = 1 + tail_words (self);
  const guint64 each = frame_bytes (self, self->layout.sample_size);
  /* A quarter of the device is left for the totals and the pipeline's frames. */
  const guint64 longest = MIN (info->max_allocation / MAX (tail_words (self), 1),
                              info->global_memory / 4 * 3 / copies) /
      each;

  if (window > longest) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "window=%u would need %.0f bytes (%.1f GB) for frames of this size, and %s can hold a "
        "window of %" G_GUINT64_FORMAT ". Shorten it, or set window=0, which keeps no frames.",
        window, (gdouble) each * copies * window, (gdouble) each * copies * window / 1e9,
        info->name, longest);
    return FALSE;
  }

  if (window == 0)
    *capacity = 0;
  else
    *capacity =
        window <= self->capacity ? self->capacity : CLAMP (2 * self->capacity, window, longest);
  return TRUE;
}
