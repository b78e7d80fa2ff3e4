/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bias-check.h"

#include <math.h>

#include "fit.h"

#define GATE_ROUNDS 2

G_STATIC_ASSERT (GST_CLV_N_TERMS <= GST_CLV_GRAM_SIZE);

typedef struct {
  gdouble terms[GST_CLV_N_TERMS];
  gdouble weight;
  gdouble distance;
  gsize index; /* In the table. */
  guint region;
  gboolean is_inlier;
} Block;

void
gst_clv_bias_check_evaluate_curves (gdouble gray, gdouble curves[GST_CLV_CURVES])
{
  const gdouble x = 2 * sqrt (gray) - 1;
  gdouble before = x, last = 2 * x * x - 1;

  curves[0] = x;
  for (guint n = 1; n < GST_CLV_CURVES; n++) {
    curves[n] = 2 * x * last - before;
    before = last;
    last = curves[n];
  }
}

static gdouble
read_plane (const GstClvBiasCheckTable *table, guint plane, gsize index)
{
  return table->planes[(gsize) plane * table->rows * table->columns + index];
}

/* The terms of a vignette: a gain that changes smoothly over the picture, with any centre and form,
 * and the light that a vignette adds or that a curve bends. @x and @y go from -1 to 1. */
static void
evaluate_vignettes (gdouble gray, gdouble x, gdouble y, gdouble *terms)
{
  const gdouble r2 = (x * x + y * y) / 2;
  const gdouble gains[] = { r2, x, y, x * x - y * y, x * y, r2 * r2, r2 * r2 * r2, gray * r2 };

  for (guint n = 0; n < G_N_ELEMENTS (gains); n++)
    terms[n] = gray * gains[n];
  terms[GST_CLV_VIGNETTES - 1] = r2;
}

/* FALSE if the block has no usable pixel. */
static gboolean
read_block (Block *block, const GstClvBiasCheckTable *table, guint column, guint row)
{
  const gsize index = (gsize) row * table->columns + column;
  const gdouble x = fmin (table->origin[0] + column * table->spacing[0], 0.999);
  const gdouble y = fmin (table->origin[1] + row * table->spacing[1], 0.999);
  gdouble *terms = block->terms;

  block->index = index;
  block->weight = read_plane (table, GST_CLV_BIAS_WEIGHT, index) * table->row_step;
  block->region = (guint) (y * GST_CLV_REGIONS_PER_SIDE) * GST_CLV_REGIONS_PER_SIDE +
      (guint) (x * GST_CLV_REGIONS_PER_SIDE);
  block->is_inlier = FALSE;

  terms[GST_CLV_TERM_ONE] = 1;
  terms[GST_CLV_TERM_GRAY] = read_plane (table, GST_CLV_BIAS_GRAY, index);
  terms[GST_CLV_TERM_LINEAR_GRAY] = read_plane (table, GST_CLV_BIAS_LINEAR_GRAY, index);
  for (guint n = 0; n < GST_CLV_CURVES; n++)
    terms[GST_CLV_TERM_CURVES + n] = read_plane (table, GST_CLV_BIAS_CURVES + n, index);
  evaluate_vignettes (
      terms[GST_CLV_TERM_GRAY], 2 * x - 1, 2 * y - 1, terms + GST_CLV_TERM_VIGNETTES);
  terms[GST_CLV_TERM_DETAIL] = read_plane (table, GST_CLV_BIAS_DETAIL, index);
  for (guint c = 0; c < 3; c++) {
    terms[GST_CLV_TERM_COLORS + c] = read_plane (table, GST_CLV_BIAS_COLORS + c, index);
    terms[GST_CLV_TERM_LINEAR_COLORS + c] =
        read_plane (table, GST_CLV_BIAS_LINEAR_COLORS + c, index);
  }

  for (guint n = 0; n < GST_CLV_N_TERMS; n++) {
    if (!isfinite (terms[n]))
      return FALSE;
  }
  return block->weight > 0;
}

static void
set_inlier (GstClvBiasCheck *bias_check, Block *block, gboolean is_inlier)
{
  if (is_inlier != block->is_inlier)
    gst_clv_gram_add_sample (&bias_check->regions[block->region], block->terms,
        is_inlier ? block->weight : -block->weight);
  block->is_inlier = is_inlier;
}

GstClvMix
gst_clv_mix_fit (const GstClvGram *blocks, const GstClvGram *regression, GstClvTerm colors)
{
  const guint r = colors, g = colors + 1, b = colors + 2;
  const gdouble (*at)[GST_CLV_GRAM_SIZE] = regression->at;
  const gdouble weight = blocks->at[0][0];

  /* The mix is G, plus red's share of R - G, plus blue's share of B - G. */
  const gdouble rg = at[r][g] - at[g][g], bg = at[b][g] - at[g][g];
  const gdouble rr = at[r][r] - at[r][g] - rg, bb = at[b][b] - at[b][g] - bg;
  const gdouble rb = at[r][b] - at[r][g] - bg, determinant = rr * bb - rb * rb;
  if (!(weight > 0 && rr > 0 && determinant > 1e-9 * (rr + bb) * (rr + bb)))
    return (GstClvMix){ { 0, 1, 0 }, INFINITY, INFINITY, INFINITY };

  const gdouble red = (rb * bg - bb * rg) / determinant, blue = (rb * rg - rr * bg) / determinant;
  GstClvMix mix = { { red, 1 - red - blue, blue } };
  gdouble mean = 0, square = 0;

  for (guint i = 0; i < 3; i++) {
    mean += mix.shares[i] * blocks->at[0][r + i] / weight;
    for (guint j = 0; j < 3; j++)
      square += mix.shares[i] * mix.shares[j] * gst_clv_gram_get (blocks, r + i, r + j) / weight;
  }
  mix.rms = sqrt (fmax (at[g][g] + red * rg + blue * bg, 0) / weight);
  mix.unexplained = square > mean * mean ? mix.rms / sqrt (square - mean * mean) : INFINITY;
  mix.sensitivity = sqrt (weight * fmax (fmax (rr, bb), rr + bb - 2 * rb) / determinant);
  return mix;
}

/* Sets each block's distance from a fit to the inliers that allows any curve. FALSE if the inliers
 * give no fit. */
static gboolean
measure_distances (const GstClvBiasCheck *bias_check, Block *blocks, gsize count)
{
  const GstClvGram all = gst_clv_bias_check_sum_regions (bias_check);
  const GstClvGram regression = gst_clv_gram_regress (&all, GST_CLV_ANY_CURVE);
  const GstClvMix encoded = gst_clv_mix_fit (&all, &regression, GST_CLV_TERM_COLORS);
  const GstClvMix linear = gst_clv_mix_fit (&all, &regression, GST_CLV_TERM_LINEAR_COLORS);
  const gboolean is_linear = linear.unexplained < encoded.unexplained;
  const GstClvMix *mix = is_linear ? &linear : &encoded;
  const guint colors = is_linear ? GST_CLV_TERM_LINEAR_COLORS : GST_CLV_TERM_COLORS;
  gdouble gains[GST_CLV_N_TERMS] = { 0 };

  for (guint c = 0; c < 3; c++) {
    gains[colors + c] = mix->shares[c];
    for (guint n = 0; n < GST_CLV_TERM_VIGNETTES; n++)
      gains[n] -= mix->shares[c] * regression.at[n][colors + c];
  }
  for (Block *block = blocks; block < blocks + count; block++) {
    gdouble residual = 0;

    for (guint n = 0; n < GST_CLV_N_TERMS; n++)
      residual += gains[n] * block->terms[n];
    block->distance = fabs (residual);
  }
  return isfinite (mix->rms);
}

/* The device chose the inliers by their distance from a rough curve. This function chooses them
 * again, by their distance from the exact curve. */
static void
move_gate (GstClvBiasCheck *bias_check, Block *blocks, gsize count)
{
  gdouble logarithms = 0, weight = 0;

  if (!measure_distances (bias_check, blocks, count))
    return;
  for (const Block *block = blocks; block < blocks + count; block++) {
    logarithms += block->weight * log (block->distance + GST_CLV_NEGLIGIBLE_RESIDUAL);
    weight += block->weight;
  }

  const gdouble deviation = DEVIATION_PER_GEOMETRIC_MEAN * exp (logarithms / weight);
  const gdouble limit = fmax (GATE_DEVIATIONS * deviation, LEAST_GATE);
  for (Block *block = blocks; block < blocks + count; block++)
    set_inlier (bias_check, block, block->distance <= limit);
}

static void
add_tint (GstClvGram *tint, const GstClvBiasCheckTable *table, const Block *block)
{
  gdouble copy[3], sample[GST_CLV_TINT_POWERS + 2] = { 1 };

  for (guint c = 0; c < 3; c++)
    copy[c] = read_plane (table, GST_CLV_BIAS_TINT + c, block->index) / table->full_scale;

  const gdouble gray = copy[table->is_yuv ? 0 : 1], neutral = table->is_yuv ? 0.5 : gray;
  for (guint n = 1; n < GST_CLV_TINT_POWERS; n++)
    sample[n] = sample[n - 1] * (2 * gray - 1);
  sample[GST_CLV_TINT_POWERS] = copy[table->is_yuv ? 1 : 0] - neutral;
  sample[GST_CLV_TINT_POWERS + 1] = copy[2] - neutral;
  if (isfinite (copy[0] + copy[1] + copy[2]))
    gst_clv_gram_add_sample (tint, sample, block->weight);
}

GstClvBiasCheck *
gst_clv_bias_check_new (const GstClvBiasCheckTable *table)
{
  GstClvBiasCheck *bias_check = g_rc_box_new0 (GstClvBiasCheck);
  g_autofree Block *blocks = g_new (Block, (gsize) table->rows * table->columns);
  gsize count = 0;

  bias_check->tint.n = GST_CLV_TINT_POWERS + 2;
  for (guint r = 0; r < GST_CLV_REGIONS; r++)
    bias_check->regions[r].n = GST_CLV_N_TERMS;
  for (guint n = 0; n < table->rows * table->columns; n++) {
    if (read_block (&blocks[count], table, n % table->columns, n / table->columns))
      set_inlier (bias_check, &blocks[count++], read_plane (table, GST_CLV_BIAS_GATED, n) != 0);
  }

  for (guint round = 0; round < GATE_ROUNDS && table->reject_outliers; round++)
    move_gate (bias_check, blocks, count);
  for (const Block *block = blocks; block < blocks + count; block++) {
    if (block->is_inlier) {
      add_tint (&bias_check->tint, table, block);
      bias_check->count++;
    } else {
      bias_check->outlier_weight += block->weight;
    }
  }
  return bias_check;
}

GstClvBiasCheck *
gst_clv_bias_check_merge (GstClvBiasCheck *into, GstClvBiasCheck *from)
{
  if (!into || !from)
    return from ? g_rc_box_acquire (from) : into;

  GstClvBiasCheck *both = g_rc_box_dup (sizeof *into, into);
  g_rc_box_release (into);
  for (guint r = 0; r < GST_CLV_REGIONS; r++)
    gst_clv_gram_add (&both->regions[r], &from->regions[r], 1);
  gst_clv_gram_add (&both->tint, &from->tint, 1);
  both->count += from->count;
  both->outlier_weight += from->outlier_weight;
  return both;
}

GstClvGram
gst_clv_bias_check_sum_regions (const GstClvBiasCheck *bias_check)
{
  GstClvGram all = { GST_CLV_N_TERMS };

  for (guint r = 0; r < GST_CLV_REGIONS; r++)
    gst_clv_gram_add (&all, &bias_check->regions[r], 1);
  return all;
}
