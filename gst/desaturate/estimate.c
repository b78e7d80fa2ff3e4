/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "estimate.h"

#include <math.h>

#define LEVEL GST_CLV_LEVEL
#define SQUARE(x) ((x) * (x))

/* What `determined` promises of each weight's share. */
#define PROMISED_ERROR 0.02

/* A model's score is log2 of its typical squared residual, with this floor. */
#define NEGLIGIBLE_RESIDUAL GST_CLV_NEGLIGIBLE_RESIDUAL
/* By how much a rarer or freer model must score better than the plain one. */
#define LINEAR_MARGIN 0.1
#define NONLINEAR_MARGIN 0.7
/* Rounding leaves a smaller residual than this. In a picture of few colours a freer model can fit
 * the rounding errors, so a freer model wins only if the weights leave more. */
#define ROUNDING_RESIDUAL (0.45 * LEVEL)
/* A freer model also wins if its share of outliers is lower by this much. */
#define RESCUED_SHARE 0.05
/* By chance alone, each further gain lowers a model's loss by less than this number over the count
 * of samples. */
#define CHANCE 6.0

/* A curve or a vignette is present if allowing for it halves the squared residual. The improvement
 * must also exceed the rounding errors of float sums. */
#define CLEARLY_LESS 0.7
#define LEAST_IMPROVEMENT (0.05 * LEVEL)
#define LEAST_GAMMA_CHANGE 0.015
/* Mixing in the other light (encoded or linear) is ruled out only if its residual is this many
 * times larger. A steep curve overstates the residual, and the curve from a linear grey to sRGB is
 * steep near black. */
#define OTHER_LIGHT_SLACK 1.1
#define OTHER_LIGHT_SLACK_FOR_LINEAR_GRAY 3.0
/* A scaler averages the grey after its curve, which shifts the means wherever there is fine detail.
 * All regions share that error, so the margins miss it. The error also raises the residual of the
 * true light. */
#define SCALED_CURVE_FACTOR 2.0
#define OTHER_LIGHT_SLACK_IF_SCALED 1.5
/* Below this residual, undetermined weights are blamed on too few colours, and not on noise. */
#define NOISELESS_RESIDUAL (0.15 * LEVEL)

/* A fit is poor if it leaves more than this share of the grey's spread and more than a codec's
 * noise in a block of 8 × 8, or if it holds for too little of the picture. */
#define UNEXPLAINED_SHARE 0.02
#define CODEC_NOISE (2.5 * LEVEL)
#define MAX_OUTLIERS 0.35

/* Rounding alone spreads colours by nearly half a level, so the colours must spread further.
 * Samples finer than 8 bits may spread less, if they spread in all directions. */
#define LEAST_COLOR_SPREAD (0.5 * LEVEL)
#define LEAST_VARIANCE_SHARE 1e-4
/* The errors of neighbouring blocks and frames are alike, so more samples than this do not help. */
#define INDEPENDENT_SAMPLES 256
#define MAX_UNCERTAINTY 0.02

/* How near a named formula the weights must be. The nearest two differ by 0.05. */
#define NAMING_DEVIATIONS 4
#define LEAST_TOLERANCE 0.0075
#define MOST_TOLERANCE 0.02
/* videoconvert's fast path from YUV makes colours about two levels too dark. */
#define OFFSET_TOLERANCE (3 * LEVEL)

typedef struct {
  GstClvFit fit;
  gdouble outliers;
  gdouble score; /* Lower is better. */
} Candidate;

static gdouble
share_of_outliers (const GstClvModelStats *stats, const GstClvMoments *inliers)
{
  if (inliers->count >= stats->all->count)
    return 0;
  return fmax (1 - inliers->weight / stats->all->weight, 0);
}

static Candidate
score_model (const GstClvModelStats *stats, GstClvModel m, gboolean fit_offset)
{
  const GstClvInlierStats *model = &stats->models[m];
  const guint inputs = gst_clv_model_count_inputs (m);
  Candidate candidate = { gst_clv_fit_least_squares (model->inliers, inputs, fit_offset),
    share_of_outliers (stats, model->inliers), INFINITY };

  if (model->inliers->weight > 0 && model->loss_weight > 0) {
    /* The loss comes from each frame's own fit, so add the cost of one fit for all frames. */
    const gdouble least = SQUARE (NEGLIGIBLE_RESIDUAL);
    const gdouble together = SQUARE (candidate.fit.rms) + least;
    const gdouble apart = fmax (model->frame_squares, 0) / model->inliers->weight + least;

    candidate.score = model->loss / model->loss_weight + log2 (together / apart) +
        CHANCE * inputs / (gdouble) stats->all->count;
  }
  return candidate;
}

static GstClvLinearize
choose_linearization (const Candidate *candidates)
{
  const GstClvModel linear =
      candidates[GST_CLV_MODEL_LINEAR_COLOR].score < candidates[GST_CLV_MODEL_LINEAR_BOTH].score
      ? GST_CLV_MODEL_LINEAR_COLOR
      : GST_CLV_MODEL_LINEAR_BOTH;

  return candidates[linear].score + LINEAR_MARGIN < candidates[GST_CLV_MODEL_ENCODED].score
      ? (GstClvLinearize) linear
      : GST_CLV_LINEARIZE_NONE;
}

static gboolean
fits_poorly (const GstClvModelStats *stats, gdouble outliers, gdouble rms, gdouble gray_spread,
    GstClvLinearize linearize)
{
  /* In the tones of most pictures, a level is half as much linear light. */
  const gdouble noise = (linearize == GST_CLV_LINEARIZE_BOTH ? CODEC_NOISE / 2 : CODEC_NOISE) *
      sqrt (8.0 / MIN (stats->block_size, 8));

  return outliers > MAX_OUTLIERS || rms > fmax (UNEXPLAINED_SHARE * gray_spread, noise);
}

static gboolean
has_few_colors (const GstClvModelStats *stats, gboolean fit_offset)
{
  const GstClvColorVariance variance = gst_clv_fit_color_variance (stats->all, fit_offset);
  const gdouble needed = fmin (SQUARE (LEAST_COLOR_SPREAD), LEAST_VARIANCE_SHARE * variance.most);

  return variance.least <= fmax (needed, SQUARE (stats->color_step / 2));
}

/* Judges @fit, the least-squares fit to @inliers, on its own. */
static void
judge (GstClvEstimate *estimate, const GstClvModelStats *stats, const GstClvMoments *inliers,
    const GstClvFit *fit, gboolean fit_offset)
{
  const guint unknowns = fit_offset ? 4 : 3;
  const gdouble spare = fmin ((gdouble) inliers->count - unknowns, INDEPENDENT_SAMPLES);
  const gdouble least_variance = gst_clv_fit_color_variance (inliers, fit_offset).least;

  estimate->uncertainty =
      spare > 0 && least_variance > 0 ? fit->rms / sqrt (least_variance * spare) : INFINITY;

  if (stats->all->count <= unknowns)
    estimate->finding = GST_CLV_FINDING_FEW_SAMPLES;
  else if (has_few_colors (stats, fit_offset))
    estimate->finding = GST_CLV_FINDING_FEW_COLORS;
  else if (fits_poorly (stats, share_of_outliers (stats, inliers), fit->rms,
               gst_clv_fit_gray_spread (inliers), estimate->linearize))
    estimate->finding = GST_CLV_FINDING_MISMATCH;
  else if (estimate->uncertainty > MAX_UNCERTAINTY)
    estimate->finding = GST_CLV_FINDING_NOISE;
  else
    estimate->finding = GST_CLV_FINDING_WEIGHTS;
}

/* Whether @fit equals @gains, in full or in limited range. If so, sets @limited_range. */
static gboolean
matches (const GstClvFit *fit, const gdouble gains[3], gdouble tolerance, gboolean *limited_range)
{
  const gboolean limited = fit->offset > GST_CLV_LIMITED_OFFSET / 2;

  for (guint c = 0; c < 3; c++) {
    if (fabs (fit->gains[c] - gains[c] * (limited ? GST_CLV_LIMITED_GAIN : 1)) > tolerance)
      return FALSE;
  }
  if (fabs (fit->offset - (limited ? GST_CLV_LIMITED_OFFSET : 0)) >
      fmax (tolerance, OFFSET_TOLERANCE))
    return FALSE;
  *limited_range = limited;
  return TRUE;
}

static void
name_weights (GstClvEstimate *estimate)
{
  const gdouble tolerance =
      CLAMP (NAMING_DEVIATIONS * estimate->uncertainty, LEAST_TOLERANCE, MOST_TOLERANCE);
  const GstClvFit *fit = &estimate->fit;
  const gdouble sum = fit->gains[0] + fit->gains[1] + fit->gains[2];
  const gdouble *w;
  gboolean limited = fabs (sum - GST_CLV_LIMITED_GAIN) < tolerance &&
      fabs (fit->offset - GST_CLV_LIMITED_OFFSET) < tolerance;

  for (GstClvFormula formula = 0; (w = gst_clv_formula_get_weights (formula)); formula++) {
    const gdouble swapped[3] = { w[2], w[1], w[0] };
    const gboolean as_given = matches (fit, w, tolerance, &limited);

    if (as_given || matches (fit, swapped, tolerance, &limited)) {
      estimate->formula = formula;
      estimate->swapped = !as_given;
      break;
    }
  }
  /* With a gamma, the range comes after the power and not from the weights. */
  if (estimate->gamma == 1)
    estimate->limited_range = limited;
}

/* Names the formula of maximum and minimum that scores no worse than @score, if there is one. */
static gboolean
name_other_formula (GstClvEstimate *estimate, const GstClvModelStats *stats,
    const Candidate *candidates, gdouble score)
{
  static const gdouble unity[3] = { 1 };
  const GstClvModel m =
      candidates[GST_CLV_MODEL_VALUE].score < candidates[GST_CLV_MODEL_LIGHTNESS].score
      ? GST_CLV_MODEL_VALUE
      : GST_CLV_MODEL_LIGHTNESS;

  if (candidates[m].score > score ||
      fits_poorly (stats, candidates[m].outliers, candidates[m].fit.rms,
          gst_clv_fit_gray_spread (stats->models[m].inliers), GST_CLV_LINEARIZE_NONE) ||
      !matches (&candidates[m].fit, unity, MOST_TOLERANCE, &estimate->limited_range))
    return FALSE;
  estimate->formula =
      m == GST_CLV_MODEL_VALUE ? GST_CLV_FORMULA_HSV_VALUE : GST_CLV_FORMULA_HSL_LIGHTNESS;
  return TRUE;
}

static gboolean
is_outdone (const Candidate *linear, const Candidate *nonlinear)
{
  return nonlinear->score + NONLINEAR_MARGIN < linear->score &&
      (linear->fit.rms > ROUNDING_RESIDUAL ||
          linear->outliers > nonlinear->outliers + RESCUED_SHARE);
}

static void
fit_all_samples (GstClvEstimate *estimate, const GstClvModelStats *stats, gboolean fit_offset)
{
  estimate->fit = gst_clv_fit_least_squares (stats->all, 3, fit_offset);
  estimate->linearize = GST_CLV_LINEARIZE_NONE;
  estimate->samples = stats->all->count;
  estimate->outliers = 0;
}

static const GstClvLight *
get_light (const GstClvDiagnosis *diagnosis, GstClvLinearize linearize)
{
  return &diagnosis->lights[linearize != GST_CLV_LINEARIZE_NONE];
}

static gboolean
is_clearly_below (gdouble rms, gdouble other_rms)
{
  return rms < CLEARLY_LESS * other_rms &&
      SQUARE (other_rms) - SQUARE (rms) > SQUARE (LEAST_IMPROVEMENT);
}

static gboolean
has_gamma (const GstClvDiagnosis *diagnosis, GstClvLinearize linearize)
{
  const GstClvCurveFit *power = &diagnosis->power;

  return fabs (power->gamma - 1) > LEAST_GAMMA_CHANGE &&
      is_clearly_below (power->fit.rms, diagnosis->plain_rms[linearize]);
}

/* L* is a curve of BT.709 in linear light, and is near the sRGB curve of it. */
static gboolean
is_cie_lightness (const GstClvObservations *observed, GstClvLinearize linearize)
{
  const GstClvDiagnosis *diagnosis = observed->diagnosis;
  const GstClvFit *fit = &diagnosis->cie_lightness.fit;
  const gdouble *bt709 = gst_clv_formula_get_weights (GST_CLV_FORMULA_BT709);
  gboolean limited_range = FALSE;

  return matches (fit, bt709, MOST_TOLERANCE, &limited_range) && !limited_range &&
      fit->rms < fmin (diagnosis->plain_rms[linearize], diagnosis->power.fit.rms) &&
      !fits_poorly (observed->stats, diagnosis->outliers, fit->rms, diagnosis->gray_spread,
          GST_CLV_LINEARIZE_NONE);
}

/* The most that a share of @weights can be off. If the other light explains the grey equally well,
 * the bound covers that light too. */
static gdouble
bound_error (const GstClvEstimate *estimate, const GstClvObservations *observed,
    const gdouble *weights, gboolean light_is_given)
{
  const GstClvDiagnosis *diagnosis = observed->diagnosis;

  if (!diagnosis->bias_check)
    return INFINITY;

  const GstClvLight *own = get_light (diagnosis, estimate->linearize);
  const GstClvLight *other = &diagnosis->lights[own == diagnosis->lights];
  const gboolean is_scaled = observed->alignment.resized && !observed->scaler_is_known;
  const gboolean is_curved = estimate->gamma != 1 || estimate->linearize == GST_CLV_LINEARIZE_BOTH;
  const gdouble bound =
      gst_clv_light_bound_error (own, weights) * (is_scaled && is_curved ? SCALED_CURVE_FACTOR : 1);
  gdouble slack = is_scaled ? OTHER_LIGHT_SLACK_IF_SCALED : OTHER_LIGHT_SLACK;

  if (estimate->linearize == GST_CLV_LINEARIZE_COLOR)
    slack = OTHER_LIGHT_SLACK_FOR_LINEAR_GRAY;
  if (light_is_given || !(other->vignetted_rms < slack * own->vignetted_rms) ||
      own->vignetted_rms < NEGLIGIBLE_RESIDUAL)
    return bound;
  return fmax (bound, gst_clv_light_bound_error (other, weights));
}

/* The curve or vignette that explains much of the estimate's residual, or else
 * GST_CLV_FINDING_WEIGHTS. */
static GstClvFinding
find_distortion (
    const GstClvEstimate *estimate, const GstClvDiagnosis *diagnosis, gdouble least_rms)
{
  if (!diagnosis->bias_check)
    return GST_CLV_FINDING_WEIGHTS;

  const GstClvLight *light = get_light (diagnosis, estimate->linearize);
  const gdouble rms =
      estimate->gamma != 1 ? estimate->fit.rms : diagnosis->plain_rms[estimate->linearize];

  if (rms < least_rms || !is_clearly_below (fmin (light->curved_rms, light->vignetted_rms), rms))
    return GST_CLV_FINDING_WEIGHTS;
  return light->vignetted_rms / light->curved_rms < light->curved_rms / rms
      ? GST_CLV_FINDING_UNEVEN
      : GST_CLV_FINDING_TONE_CURVE;
}

/* Withdraws the verdict `determined` if the bound is too wide, and gives a poor fit its likeliest
 * cause. */
static void
settle (GstClvEstimate *estimate, const GstClvObservations *observed)
{
  const gboolean fits =
      estimate->finding == GST_CLV_FINDING_WEIGHTS || estimate->finding == GST_CLV_FINDING_NOISE;
  const gboolean holds =
      estimate->finding == GST_CLV_FINDING_WEIGHTS && estimate->bound <= PROMISED_ERROR;
  const GstClvFinding distortion =
      find_distortion (estimate, observed->diagnosis, holds ? ROUNDING_RESIDUAL : 0);

  if (holds && distortion == GST_CLV_FINDING_WEIGHTS)
    return;
  if (observed->alignment.is_doubtful && (!fits || estimate->fit.rms > ROUNDING_RESIDUAL))
    estimate->finding = GST_CLV_FINDING_MISALIGNED;
  else if (distortion != GST_CLV_FINDING_WEIGHTS)
    estimate->finding = distortion;
  else if (fits)
    estimate->finding =
        estimate->fit.rms > NOISELESS_RESIDUAL ? GST_CLV_FINDING_NOISE : GST_CLV_FINDING_FEW_COLORS;
}

/* Replaces @estimate with the fit that has a gamma, unless that fits poorly too. */
static gboolean
try_gamma (GstClvEstimate *estimate, const GstClvObservations *observed, gboolean light_is_given)
{
  const GstClvDiagnosis *diagnosis = observed->diagnosis;
  GstClvEstimate bent = {
    .fit = diagnosis->power.fit,
    .gamma = diagnosis->power.gamma,
    .samples = diagnosis->bias_check->count,
    .outliers = diagnosis->outliers,
    .formula = GST_CLV_FORMULA_CUSTOM,
    .limited_range = diagnosis->power.limited_range,
  };

  if (fits_poorly (
          observed->stats, bent.outliers, bent.fit.rms, diagnosis->gray_spread, bent.linearize))
    return FALSE;
  bent.bound = bound_error (&bent, observed, bent.fit.gains, light_is_given);
  bent.uncertainty = bent.bound / NAMING_DEVIATIONS;
  settle (&bent, observed);
  if (bent.finding > GST_CLV_FINDING_COARSE_GRID)
    return FALSE;
  if (bent.finding == GST_CLV_FINDING_WEIGHTS)
    name_weights (&bent);
  *estimate = bent;
  return TRUE;
}

/* Whether there are too few samples or colours for any model, or the copy is not grey. */
static gboolean
is_hopeless (GstClvEstimate *estimate, const GstClvObservations *observed)
{
  if (estimate->finding == GST_CLV_FINDING_FEW_SAMPLES ||
      estimate->finding == GST_CLV_FINDING_FEW_COLORS)
    return TRUE;
  if (observed->diagnosis->tint != GST_CLV_TINT_COLORFUL || observed->copy_is_yuv)
    return FALSE;
  estimate->finding = GST_CLV_FINDING_NOT_GRAY;
  return TRUE;
}

/* Sets the finding if the grey follows a formula without weights. The estimate then gets the
 * nearest weights, with no offset and no linearization, which suits the formula too. */
static gboolean
find_other_formula (
    GstClvEstimate *estimate, const GstClvObservations *observed, const Candidate *candidates)
{
  if (!name_other_formula (
          estimate, observed->stats, candidates, candidates[estimate->linearize].score)) {
    if (!observed->diagnosis->bias_check || !is_cie_lightness (observed, estimate->linearize))
      return FALSE;
    estimate->formula = GST_CLV_FORMULA_CIE_LIGHTNESS;
    estimate->limited_range = observed->diagnosis->cie_lightness.limited_range;
  }
  estimate->finding = GST_CLV_FINDING_OTHER_FORMULA;
  fit_all_samples (estimate, observed->stats, FALSE);
  return TRUE;
}

/* Sets the finding if a freer model fits clearly better than the weights. */
static void
compare_models (GstClvEstimate *estimate, const Candidate *candidates, gboolean is_bent)
{
  const Candidate *chosen = &candidates[estimate->linearize];
  const gboolean is_by_hue = is_outdone (chosen, &candidates[GST_CLV_MODEL_BY_HUE]);

  if (is_outdone (chosen, &candidates[GST_CLV_MODEL_TONE_CURVE]) || (is_bent && !is_by_hue))
    estimate->finding = GST_CLV_FINDING_TONE_CURVE;
  else if (is_by_hue)
    estimate->finding = GST_CLV_FINDING_BY_HUE;
}

GstClvEstimate
gst_clv_estimate_least_squares (const GstClvObservations *observed, GstClvLinearize asked,
    gboolean fit_offset, gboolean fit_gamma)
{
  const GstClvModelStats *stats = observed->stats;
  const GstClvDiagnosis *diagnosis = observed->diagnosis;
  Candidate candidates[GST_CLV_N_MODELS];

  for (GstClvModel m = 0; m < GST_CLV_N_MODELS; m++)
    candidates[m] = score_model (stats, m, fit_offset);

  const gboolean is_given = asked != GST_CLV_LINEARIZE_AUTO;
  const GstClvLinearize linearize = is_given ? asked : choose_linearization (candidates);
  const Candidate *chosen = &candidates[linearize];
  const GstClvMoments *inliers = stats->models[linearize].inliers;
  GstClvEstimate estimate = {
    .fit = chosen->fit,
    .linearize = linearize,
    .gamma = 1,
    .samples = inliers->count,
    .outliers = chosen->outliers,
    .formula = GST_CLV_FORMULA_CUSTOM,
  };

  judge (&estimate, stats, inliers, &chosen->fit, fit_offset);
  if (is_hopeless (&estimate, observed) || find_other_formula (&estimate, observed, candidates))
    return estimate;

  const gboolean is_bent = diagnosis->bias_check &&
      (!is_given || asked == GST_CLV_LINEARIZE_NONE) && has_gamma (diagnosis, linearize);
  if (is_bent && fit_gamma && try_gamma (&estimate, observed, is_given))
    return estimate;

  compare_models (&estimate, candidates, is_bent);
  estimate.bound = bound_error (&estimate, observed, estimate.fit.gains, is_given);
  /* Hues that lie apart in the picture can mimic a vignette, and the other way round. */
  if (estimate.finding != GST_CLV_FINDING_BY_HUE ||
      (diagnosis->bias_check &&
          get_light (diagnosis, linearize)->vignetted_rms <
              candidates[GST_CLV_MODEL_BY_HUE].fit.rms))
    settle (&estimate, observed);

  if (estimate.finding == GST_CLV_FINDING_TONE_CURVE && !fit_gamma)
    estimate.finding = GST_CLV_FINDING_GAMMA;
  if (estimate.finding == GST_CLV_FINDING_WEIGHTS)
    name_weights (&estimate);
  if (estimate.samples == 0 && linearize == GST_CLV_LINEARIZE_NONE)
    fit_all_samples (&estimate, stats, fit_offset);
  return estimate;
}

GstClvEstimate
gst_clv_estimate_grid (const GstClvObservations *observed, guint divisions)
{
  const GstClvModelStats *stats = observed->stats;
  const GstClvFit best = gst_clv_fit_least_squares (stats->all, 3, FALSE);
  GstClvEstimate estimate = {
    .fit = gst_clv_fit_grid (stats->all, divisions),
    .gamma = 1,
    .samples = stats->all->count,
    .formula = GST_CLV_FORMULA_CUSTOM,
  };

  judge (&estimate, stats, stats->all, &best, FALSE);
  if (is_hopeless (&estimate, observed))
    return estimate;

  estimate.bound = bound_error (&estimate, observed, best.gains, FALSE);
  settle (&estimate, observed);
  if (estimate.finding != GST_CLV_FINDING_WEIGHTS)
    return estimate;

  estimate.bound = bound_error (&estimate, observed, estimate.fit.gains, FALSE);
  if (estimate.bound > PROMISED_ERROR)
    estimate.finding = GST_CLV_FINDING_COARSE_GRID;
  else
    name_weights (&estimate);
  return estimate;
}
