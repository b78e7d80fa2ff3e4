/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "diagnosis.h"

#include <math.h>

#include "formula.h"

/* A margin is this many standard errors, as the jackknife estimates them. The jackknife overstates
 * them. */
#define JACKKNIFE_ERRORS 2.5
/* The jackknife misses an error that all regions share. So a margin also allows for a chance
 * correlation between the residual and the colours: STANDARD_ERRORS of it, among at most
 * INDEPENDENT_SAMPLES samples. */
#define STANDARD_ERRORS 3.0
#define INDEPENDENT_SAMPLES 1024.0
/* If a fit allows only one bend and a round vignette, its residual may be fully correlated with the
 * colours. The error that such a fit absorbs may be this many times its residual. */
#define HIDDEN_PER_SHOWN 1.5
/* A vignette counts as centred if allowing any form leaves more than this share of the residual. */
#define CENTRED_SHARE 0.9
#define LEAST_RESIDUAL 1e-6

#define LEAST_GAMMA 0.4
#define MOST_GAMMA 2.6
#define GAMMA_PRECISION 2e-4
#define CURVE_NODES 40
/* An offset can imitate the other range, so this share of a fit's offset counts as residual. */
#define OFFSET_COST 0.02

/* A codec's noise in the chroma of a grey or tinted copy. */
#define CHROMA_NOISE (3 * GST_CLV_LEVEL)
#define CHROMA_ROUNDING (0.5 * GST_CLV_LEVEL)
/* A copy is colourful if it has the clear share of the original's chroma. The faint share is enough
 * if the copy's chroma is also above the noise. */
#define CLEAR_CHROMA_SHARE 0.6
#define FAINT_CHROMA_SHARE 0.2

static const GstClvTerm colors_in[] = { GST_CLV_TERM_COLORS, GST_CLV_TERM_LINEAR_COLORS };
static const guint32 allowed_terms[] = {
  [GST_CLV_ALLOW_ANY] = GST_CLV_VARIABLES (0, GST_CLV_TERM_DETAIL),
  [GST_CLV_ALLOW_CENTRED] = GST_CLV_ANY_CURVE | 1U << GST_CLV_TERM_VIGNETTES,
  [GST_CLV_ALLOW_BROAD] = GST_CLV_VARIABLES (0, GST_CLV_TERM_CURVES) | 1U << GST_CLV_TERM_VIGNETTES,
};

/* A scaler that averages a curved grey shifts the grey wherever there is fine detail. If the detail
 * is correlated with the colours, the shift looks like other weights. So every fit of the shares
 * has a term for the detail. */
static GstClvGram
regress_for_shares (const GstClvGram *blocks, GstClvAllowance allowance)
{
  return gst_clv_gram_regress (blocks, allowed_terms[allowance] | 1U << GST_CLV_TERM_DETAIL);
}

static gdouble
measure_spread (const GstClvGram *gram, guint variable)
{
  const gdouble weight = gram->at[0][0], mean = gram->at[0][variable] / weight;

  return sqrt (fmax (gram->at[variable][variable] / weight - mean * mean, 0));
}

/* Fits the three colours, whose first term is @colors, to a curve of the grey. @curve has a factor
 * for each of the grey's terms. */
static GstClvFit
fit_curve (const GstClvDiagnosis *diagnosis, const GstClvGram *all, GstClvTerm colors,
    const gdouble curve[GST_CLV_TERM_VIGNETTES])
{
  const guint inputs[] = { GST_CLV_TERM_ONE, colors, colors + 1, colors + 2 }, target = 4;
  GstClvGram gram = { target + 1 };

  for (guint i = 0; i < target; i++) {
    for (guint j = i; j < target; j++)
      gram.at[i][j] = all->at[inputs[i]][inputs[j]];
  }
  for (guint n = 0; n < GST_CLV_TERM_VIGNETTES; n++) {
    for (guint i = 0; i < target; i++)
      gram.at[i][target] += curve[n] * gst_clv_gram_get (all, n, inputs[i]);
    for (guint m = 0; m < GST_CLV_TERM_VIGNETTES; m++)
      gram.at[target][target] += curve[n] * curve[m] * gst_clv_gram_get (all, n, m);
  }

  const GstClvGram fit =
      gst_clv_gram_regress (&gram, GST_CLV_VARIABLES (1, 3) | (diagnosis->fit_offset ? 1 : 0));
  const gdouble spread = measure_spread (&gram, target);
  const gdouble rms = sqrt (fmax (fit.at[target][target], 0) / gram.at[0][0]);
  return (GstClvFit){
    .gains = { fit.at[1][target], fit.at[2][target], fit.at[3][target] },
    .offset = diagnosis->fit_offset ? fit.at[0][target] : 0,
    .rms = spread > 0 ? rms * diagnosis->gray_spread / spread : INFINITY,
  };
}

/* The luminance that has the CIE lightness of 100 times @gray. */
static gdouble
undo_cie_lightness (gdouble gray)
{
  return gray > 0.08 ? pow ((gray + 0.16) / 1.16, 3) : gray * 2700 / 24389;
}

/* Fits the colours to the grey raised to @gamma. With a @gamma of 0, the grey is decoded as CIE
 * lightness instead. Either function is written as a sum of the bias check's curves, whose means
 * over each block are known. */
static GstClvCurveFit
fit_inverse_curve (
    const GstClvDiagnosis *diagnosis, const GstClvGram *all, gdouble gamma, gboolean limited_range)
{
  const guint target = GST_CLV_TERM_VIGNETTES;
  GstClvGram nodes = { target + 1 };
  gdouble sample[GST_CLV_TERM_VIGNETTES + 1] = { 1 }, curve[GST_CLV_TERM_VIGNETTES];

  for (guint n = 0; n < CURVE_NODES; n++) {
    const gdouble root = (n + 3.0) / (CURVE_NODES + 2), share = root * root;
    const gdouble gray =
        limited_range ? GST_CLV_LIMITED_OFFSET + GST_CLV_LIMITED_GAIN * share : share;

    sample[GST_CLV_TERM_GRAY] = gray;
    gst_clv_bias_check_evaluate_curves (gray, sample + GST_CLV_TERM_CURVES);
    sample[target] = gamma > 0 ? pow (share, gamma) : undo_cie_lightness (share);
    gst_clv_gram_add_sample (&nodes, sample, 1);
  }

  const GstClvGram sum = gst_clv_gram_regress (&nodes, GST_CLV_ANY_CURVE);
  for (guint n = 0; n < target; n++)
    curve[n] = sum.at[n][target];
  return (GstClvCurveFit){ fit_curve (diagnosis, all, colors_in[gamma == 0], curve), gamma,
    limited_range };
}

/* A golden-section search. */
static GstClvCurveFit
fit_power (const GstClvDiagnosis *diagnosis, const GstClvGram *all, gboolean limited_range)
{
  const gdouble golden = (3 - sqrt (5)) / 2;
  gdouble near = LEAST_GAMMA, far = MOST_GAMMA;
  GstClvCurveFit best =
      fit_inverse_curve (diagnosis, all, near + golden * (far - near), limited_range);

  while (fabs (far - near) > GAMMA_PRECISION) {
    const GstClvCurveFit next =
        fit_inverse_curve (diagnosis, all, best.gamma + golden * (far - best.gamma), limited_range);

    if (next.fit.rms < best.fit.rms) {
      near = best.gamma;
      best = next;
    } else {
      far = near;
      near = next.gamma;
    }
  }
  return best;
}

static GstClvCurveFit
choose_range (GstClvCurveFit full, GstClvCurveFit limited)
{
  return hypot (limited.fit.rms, OFFSET_COST * limited.fit.offset) <
          hypot (full.fit.rms, OFFSET_COST * full.fit.offset)
      ? limited
      : full;
}

/* The shares of @mix, with the margins for an error that has @correlation with the colours. */
static GstClvShareBounds
bound_mix (const GstClvMix *mix, gdouble correlation)
{
  const gdouble margin = correlation * fmax (mix->rms, LEAST_RESIDUAL) * mix->sensitivity;

  return (GstClvShareBounds){ { mix->shares[0], mix->shares[1], mix->shares[2] },
    { margin, margin, margin } };
}

/* The jackknife: refits without each region in turn. The shares then move by the error that a
 * codec, a wrong curve or a displacement causes, even if neighbouring blocks share that error. */
static void
widen_by_regions (GstClvDiagnosis *diagnosis, const GstClvGram *all, GstClvAllowance allowance)
{
  gdouble squares[2][3] = { 0 };

  for (guint r = 0; r < GST_CLV_REGIONS; r++) {
    GstClvGram rest = *all;

    gst_clv_gram_add (&rest, &diagnosis->bias_check->regions[r], -1);
    const GstClvGram regression = regress_for_shares (&rest, allowance);
    for (guint l = 0; l < 2; l++) {
      const GstClvMix mix = gst_clv_mix_fit (&rest, &regression, colors_in[l]);

      for (guint c = 0; c < 3; c++) {
        const gdouble moved = mix.shares[c] - diagnosis->lights[l].bounds[allowance].shares[c];
        squares[l][c] += isfinite (mix.rms) ? moved * moved : INFINITY;
      }
    }
  }
  for (guint n = 0; n < 2 * 3; n++) {
    gdouble *margin = &diagnosis->lights[n / 3].bounds[allowance].margins[n % 3];

    *margin = fmax (*margin, JACKKNIFE_ERRORS * sqrt (squares[n / 3][n % 3]));
  }
}

/* The residual of @mix on the grey's scale, corrected for the degrees of freedom that the @terms
 * use. */
static gdouble
scale_residual (const GstClvDiagnosis *diagnosis, const GstClvMix *mix, guint terms)
{
  const gdouble count = (gdouble) diagnosis->bias_check->count, spare = count - terms - 2;

  return spare >= terms && isfinite (mix->unexplained)
      ? mix->unexplained * diagnosis->gray_spread * sqrt (count / spare)
      : INFINITY;
}

static void
examine_lights (GstClvDiagnosis *diagnosis, const GstClvGram *all)
{
  const GstClvGram curved = gst_clv_gram_regress (all, GST_CLV_ANY_CURVE);
  const GstClvGram vignetted = gst_clv_gram_regress (all, allowed_terms[GST_CLV_ALLOW_ANY]);
  const gdouble spare = (gdouble) diagnosis->bias_check->count - GST_CLV_N_TERMS;
  const gdouble chance =
      spare > 0 ? STANDARD_ERRORS / sqrt (fmin (spare, INDEPENDENT_SAMPLES)) : INFINITY;
  GstClvMix mixes[2][GST_CLV_N_ALLOWANCES];

  for (GstClvAllowance a = 0; a < GST_CLV_N_ALLOWANCES; a++) {
    const GstClvGram regression = regress_for_shares (all, a);

    for (guint l = 0; l < 2; l++)
      mixes[l][a] = gst_clv_mix_fit (all, &regression, colors_in[l]);
  }
  for (guint l = 0; l < 2; l++) {
    const GstClvMix with_curve = gst_clv_mix_fit (all, &curved, colors_in[l]);
    const GstClvMix with_vignette = gst_clv_mix_fit (all, &vignetted, colors_in[l]);
    const GstClvMix *any = &mixes[l][GST_CLV_ALLOW_ANY],
                    *centred = &mixes[l][GST_CLV_ALLOW_CENTRED];
    const gboolean is_centred = any->rms > CENTRED_SHARE * centred->rms;

    diagnosis->lights[l] = (GstClvLight){
      { bound_mix (any, chance), bound_mix (centred, is_centred ? chance : INFINITY),
          bound_mix (&mixes[l][GST_CLV_ALLOW_BROAD], HIDDEN_PER_SHOWN) },
      scale_residual (diagnosis, &with_curve, GST_CLV_TERM_VIGNETTES),
      scale_residual (diagnosis, &with_vignette, GST_CLV_TERM_DETAIL),
    };
  }
  widen_by_regions (diagnosis, all, GST_CLV_ALLOW_ANY);
  widen_by_regions (diagnosis, all, GST_CLV_ALLOW_CENTRED);
}

static GstClvTint
find_tint (const GstClvGram *tint, const GstClvGram *all)
{
  const guint u = GST_CLV_TINT_POWERS, v = u + 1, r = GST_CLV_TERM_COLORS, g = r + 1, b = r + 2;
  const GstClvGram copy = gst_clv_gram_regress (tint, GST_CLV_VARIABLES (0, GST_CLV_TINT_POWERS));
  const GstClvGram original = gst_clv_gram_regress (all, GST_CLV_ANY_CURVE | 1U << g);
  /* The chroma that does not follow from the grey. */
  const gdouble own = sqrt (fmax (copy.at[u][u] + copy.at[v][v], 0) / tint->at[0][0]);
  const gdouble originals = sqrt (fmax (original.at[r][r] + original.at[b][b], 0) / all->at[0][0]);

  if (own > fmax (CLEAR_CHROMA_SHARE * originals, CHROMA_ROUNDING) ||
      own > fmax (FAINT_CHROMA_SHARE * originals, CHROMA_NOISE))
    return GST_CLV_TINT_COLORFUL;
  return sqrt ((tint->at[u][u] + tint->at[v][v]) / tint->at[0][0]) > CHROMA_NOISE
      ? GST_CLV_TINT_BY_GRAY
      : GST_CLV_TINT_NONE;
}

void
gst_clv_diagnosis_update (
    GstClvDiagnosis *diagnosis, GstClvBiasCheck *bias_check, gboolean fit_offset)
{
  static const gdouble as_it_is[GST_CLV_TERM_VIGNETTES] = { [GST_CLV_TERM_GRAY] = 1 };
  static const gdouble decoded[GST_CLV_TERM_VIGNETTES] = { [GST_CLV_TERM_LINEAR_GRAY] = 1 };

  if (bias_check == diagnosis->bias_check && fit_offset == diagnosis->fit_offset)
    return;
  gst_clv_diagnosis_clear (diagnosis);
  if (!bias_check || bias_check->count == 0)
    return;

  const GstClvGram all = gst_clv_bias_check_sum_regions (bias_check);
  diagnosis->bias_check = g_rc_box_acquire (bias_check);
  diagnosis->fit_offset = fit_offset;
  diagnosis->gray_spread = measure_spread (&all, GST_CLV_TERM_GRAY);
  diagnosis->outliers = bias_check->outlier_weight / (bias_check->outlier_weight + all.at[0][0]);
  for (GstClvLinearize l = 0; l < GST_CLV_LINEARIZE_AUTO; l++) {
    diagnosis->plain_rms[l] = fit_curve (diagnosis, &all, colors_in[l != GST_CLV_LINEARIZE_NONE],
        l == GST_CLV_LINEARIZE_BOTH ? decoded : as_it_is)
                                  .rms;
  }
  examine_lights (diagnosis, &all);
  diagnosis->power =
      choose_range (fit_power (diagnosis, &all, FALSE), fit_power (diagnosis, &all, TRUE));
  diagnosis->cie_lightness = choose_range (
      fit_inverse_curve (diagnosis, &all, 0, FALSE), fit_inverse_curve (diagnosis, &all, 0, TRUE));
  diagnosis->tint = find_tint (&bias_check->tint, &all);
}

void
gst_clv_diagnosis_clear (GstClvDiagnosis *diagnosis)
{
  g_clear_pointer (&diagnosis->bias_check, g_rc_box_release);
  diagnosis->tint = GST_CLV_TINT_NONE;
}

gdouble
gst_clv_light_bound_error (const GstClvLight *light, const gdouble weights[3])
{
  const gdouble sum = weights[0] + weights[1] + weights[2];
  gdouble bound = INFINITY;

  for (guint n = 0; n < G_N_ELEMENTS (light->bounds) && sum != 0; n++) {
    const GstClvShareBounds *bounds = &light->bounds[n];
    gdouble worst = 0;

    for (guint c = 0; c < 3; c++)
      worst = fmax (worst, fabs (weights[c] / sum - bounds->shares[c]) + bounds->margins[c]);
    bound = fmin (bound, worst);
  }
  return bound;
}
