/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "registration.h"

#include <string.h>

#include "common/moments/gram.h"
#include "fit.h"
#include "resample.cl.h"

#define SEARCHED_RUNS 2048
#define GPU_SHARES 32
#define LEAST_PIXELS 64
/* A shift takes at most this part of a side, and a crop half as much. */
#define SHIFT_DIVISOR 4

/* A mismatch is the share of the grey's edges that the colours' edges leave unexplained. A new
 * alignment must beat the present mismatch times CLEARLY_LESS. Each pixel of shift adds a cost, so
 * that stripes stay in place. */
#define CLEARLY_LESS 0.9
#define COST_PER_PIXEL 0.005
#define NEGLIGIBLE_MISMATCH 0.002
#define MOST_MISMATCH 0.8
#define DOUBTFUL_MISMATCH 0.7

/* Scalers round a side to a whole or an even number. */
#define SIDE_ROUNDING 2
#define MOST_DISTORTION 0.04
/* A scaler blurs even where it enlarges. */
#define LEAST_COARSENESS 2
/* Rounding, before a scaler and after it, leaves about 0.55 levels of an edge unexplained. */
#define ROUNDED_EDGES (0.8 * GST_CLV_LEVEL)

typedef struct {
  GstClvAlignment alignment;
  gdouble mismatch;
} Match;

/* The part of the grey's edges that the colours' edges do not explain. Both fields are infinite if
 * there are too few pixels. */
typedef struct {
  gdouble share;
  gdouble rms; /* In the grey's own units. */
} Mismatch;

static gboolean
is_crop (gint side, gint other, gint max_shift)
{
  return ABS (side - other) <= MIN (2 * max_shift, MAX (side, other) / (2 * SHIFT_DIVISOR));
}

static gboolean
has_same_aspect_ratio (const GstClvLayout *a, const GstClvLayout *b)
{
  const gdouble across = (gdouble) a->width * b->height, along = (gdouble) a->height * b->width;
  const gint longest = MAX (MAX (a->width, a->height), MAX (b->width, b->height));

  return fabs (across - along) <= fmin (SIDE_ROUNDING * longest, MOST_DISTORTION * along);
}

gboolean
gst_clv_registration_check_sizes (GstClvRegistration *registration, const GstClvPicturePair *pair,
    gint max_shift, gboolean *is_new, GError **error)
{
  const GstClvLayout *a = &pair->color.layout, *b = &pair->gray.layout;
  const gint sizes[] = { a->width, a->height, b->width, b->height };
  const GstClvAlignment *alignment = &registration->alignment;

  registration->may_be_cropped =
      is_crop (a->width, b->width, max_shift) && is_crop (a->height, b->height, max_shift);
  registration->may_be_resized =
      a->width != b->width && a->height != b->height && has_same_aspect_ratio (a, b);
  if (!registration->may_be_cropped && !registration->may_be_resized) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The frame is %dx%d, but its grey copy is %dx%d: neither the same shape nor a crop by up "
        "to max-shift=%d pixels. Scale or crop them to the same size.",
        a->width, a->height, b->width, b->height, max_shift);
    return FALSE;
  }

  *is_new |= memcmp (sizes, registration->sizes, sizeof sizes) != 0 ||
      MAX (ABS (alignment->shift[0]), ABS (alignment->shift[1])) > max_shift ||
      !(alignment->resized || registration->may_be_cropped);
  if (*is_new) {
    memcpy (registration->sizes, sizes, sizeof sizes);
    registration->alignment = (GstClvAlignment){ .resized = !registration->may_be_cropped };
    registration->scaler = 0;
  }
  return TRUE;
}

/* Replaces the pair's grey with floats of the colour's size. */
static gboolean
resample (GstClvRegistration *registration, GstClvEngine *engine, GstClvPicturePair *pair,
    gboolean exclude_clipped, GError **error)
{
  const GstClvLayout *color = &pair->color.layout, *gray = &pair->gray.layout;
  const Target target = { color->width, color->height, gst_clv_levels_of (gray, exclude_clipped) };
  g_autoptr (GString) options = g_string_new (NULL);
  GstClvLayout floats;

  gst_clv_layout_define (gray, "GRAY", options);
  if (!gst_clv_describe_floats (&floats, 1, color->width, color->height, error) ||
      !gst_clv_kernel_ensure (
          &registration->resample, engine, resample_cl, options->str, "resample", error) ||
      !gst_clv_block_reserve (&registration->resampled, engine, floats.size, error))
    return FALSE;

  const GstClvArg args[] = {
    GST_CLV_READ (pair->gray.block),
    GST_CLV_VALUE (gray->components[0]),
    GST_CLV_VALUE (target),
    GST_CLV_WRITE (registration->resampled),
  };
  if (!gst_clv_kernel_run_over (
          registration->resample, color->width, color->height, args, G_N_ELEMENTS (args), error))
    return FALSE;
  pair->coarseness = MAX ((color->width + gray->width / 2) / gray->width, LEAST_COARSENESS);
  pair->gray = (GstClvPicture){ registration->resampled, floats };
  return TRUE;
}

/* The partial sums of @count displacements are interleaved, and @partials points to the first sum
 * of this displacement. */
static Mismatch
measure_mismatch (const cl_float *partials, gsize count, gsize shares)
{
  gdouble sums[EDGE_SUMS] = { 0 };
  GstClvGram edges = { 4 };

  for (gsize n = 0; n < shares * EDGE_SUMS; n++)
    sums[n % EDGE_SUMS] += partials[n * count];
  for (guint i = 0, t = 0; i < 4; i++) {
    for (guint j = i; j < 4; j++)
      edges.at[i][j] = sums[t++];
  }

  const gdouble left = gst_clv_gram_regress (&edges, GST_CLV_VARIABLES (0, 3)).at[3][3];
  const gdouble share = left / edges.at[3][3], pixels = sums[EDGE_SUMS - 1];
  if (pixels < LEAST_PIXELS || !isfinite (share))
    return (Mismatch){ INFINITY, INFINITY };
  return (Mismatch){ fmax (share, NEGLIGIBLE_MISMATCH), sqrt (fmax (left, 0) / pixels) };
}

/* The mismatch at @place, weighted in favour of the @present alignment and of small shifts. */
static gdouble
weigh_mismatch (const GstClvAlignment *present, const GstClvAlignment *place, gdouble mismatch)
{
  if (gst_clv_alignment_is_equal (place, present))
    return fmin (mismatch * CLEARLY_LESS, MOST_MISMATCH);
  return mismatch * (1 + COST_PER_PIXEL * (ABS (place->shift[0]) + ABS (place->shift[1])));
}

/* The mismatch at each displacement up to @range along x and y, row by row. */
static Mismatch *
match_edges (GstClvRegistration *registration, GstClvEngine *engine, const GstClvPicturePair *pair,
    const gint range[2], GError **error)
{
  const GstClvLayout *color = &pair->color.layout;
  const gint apart = 2 * pair->coarseness,
             runs_per_row = MAX (color->width - apart - 1, 0) / EDGE_RUN;
  const gint runs = runs_per_row * MAX (color->height - apart, 0);
  const Search search = { { range[0], range[1] }, apart, runs_per_row, runs,
    runs / SEARCHED_RUNS + 1 };
  const gint count = (2 * range[0] + 1) * (2 * range[1] + 1);
  const gsize shares = engine->shape == GST_CLV_SHAPE_CPU ? 1 : GPU_SHARES;

  const guint items = gst_clv_picture_pair_ensure_kernel (
      pair, &registration->match_edges, "match_edges", engine, error);
  if (!items ||
      !gst_clv_block_reserve (
          &registration->partials, engine, shares * count * EDGE_SUMS * sizeof (cl_float), error))
    return NULL;

  const GstClvGrid grid = { { gst_clv_divide_up (count, items), shares }, { items, 1 } };
  const GstClvArg args[] = { GST_CLV_PICTURE_PAIR_ARGS (pair), GST_CLV_VALUE (search),
    GST_CLV_WRITE (registration->partials) };
  if (!gst_clv_kernel_run (registration->match_edges, &grid, args, G_N_ELEMENTS (args), error))
    return NULL;

  const cl_float *partials = gst_clv_block_map (registration->partials, GST_MAP_READ, error);
  if (!partials)
    return NULL;
  Mismatch *mismatches = g_new0 (Mismatch, count);
  for (gint n = 0; n < count; n++)
    mismatches[n] = measure_mismatch (partials + n, count, shares);
  gst_clv_block_unmap (registration->partials);
  return mismatches;
}

/* Updates @best from the shifts up to @max_shift. Lowers @beyond to the least mismatch among the
 * shifts that go one pixel further. */
static gboolean
try_shifts (GstClvRegistration *registration, GstClvEngine *engine, const GstClvPicturePair *pair,
    gboolean resized, gint max_shift, Match *best, gdouble *beyond, GError **error)
{
  const GstClvLayout *color = &pair->color.layout;
  const gint range[] = { MIN (max_shift + 1, color->width / SHIFT_DIVISOR),
    MIN (max_shift + 1, color->height / SHIFT_DIVISOR) };
  const gint columns = 2 * range[0] + 1, count = columns * (2 * range[1] + 1);
  g_autofree Mismatch *mismatches = match_edges (registration, engine, pair, range, error);

  if (!mismatches)
    return FALSE;
  for (gint n = 0; n < count; n++) {
    const gdouble mismatch = mismatches[n].share;
    const GstClvAlignment place = { resized, { n % columns - range[0], n / columns - range[1] },
      mismatch > DOUBTFUL_MISMATCH };
    const gdouble weighed = weigh_mismatch (&registration->alignment, &place, mismatch);

    if (MAX (ABS (place.shift[0]), ABS (place.shift[1])) > max_shift)
      *beyond = fmin (*beyond, weighed);
    else if (weighed <= best->mismatch)
      *best = (Match){ place, weighed };
  }
  return TRUE;
}

/* Chooses the scaler that explains the copy's edges best, if it leaves no more than rounding. */
static gboolean
try_scalers (GstClvRegistration *registration, GstClvEngine *engine, const GstClvPicturePair *pair,
    GError **error)
{
  static const gint in_place[2] = { 0 };
  gdouble least = ROUNDED_EDGES / gst_clv_levels_of (&pair->gray.layout, FALSE).gain;

  for (guint scaler = 1; scaler <= GST_CLV_SCALERS; scaler++) {
    GstClvPicturePair rescaled = *pair;

    if (!gst_clv_rescaler_apply (&registration->rescaler, engine, scaler, &rescaled, error))
      return FALSE;

    g_autofree Mismatch *mismatch = match_edges (registration, engine, &rescaled, in_place, error);
    if (!mismatch)
      return FALSE;
    if (mismatch->rms < least) {
      least = mismatch->rms;
      registration->scaler = scaler;
    }
  }
  return TRUE;
}

gboolean
gst_clv_registration_search (GstClvRegistration *registration, GstClvEngine *engine,
    const GstClvPicturePair *pair, gint max_shift, gboolean exclude_clipped, GError **error)
{
  Match best = { registration->alignment, MOST_MISMATCH };
  GstClvPicturePair resized = *pair;
  gdouble beyond = INFINITY;

  if (registration->may_be_cropped &&
      !try_shifts (registration, engine, pair, FALSE, max_shift, &best, &beyond, error))
    return FALSE;
  if (registration->may_be_resized &&
      !(resample (registration, engine, &resized, exclude_clipped, error) &&
          try_shifts (registration, engine, &resized, TRUE, max_shift, &best, &beyond, error)))
    return FALSE;

  registration->alignment = best.alignment;
  registration->alignment.is_doubtful |= beyond < best.mismatch;
  registration->scaler = 0;
  return !gst_clv_alignment_is_equal (&best.alignment, &(GstClvAlignment){ .resized = TRUE }) ||
      try_scalers (registration, engine, pair, error);
}

gboolean
gst_clv_registration_apply (GstClvRegistration *registration, GstClvEngine *engine,
    GstClvPicturePair *pair, gboolean exclude_clipped, GError **error)
{
  const gint *shift = registration->alignment.shift;

  if (registration->scaler) {
    if (!gst_clv_rescaler_apply (
            &registration->rescaler, engine, registration->scaler, pair, error))
      return FALSE;
  } else if (registration->alignment.resized &&
      !resample (registration, engine, pair, exclude_clipped, error)) {
    return FALSE;
  }

  const GstClvLayout *color = &pair->color.layout, *gray = &pair->gray.layout;
  const gint left = MAX (shift[0], 0), top = MAX (shift[1], 0);
  const gint width = MIN (color->width + shift[0], gray->width) - left;
  const gint height = MIN (color->height + shift[1], gray->height) - top;

  pair->scale[0] = 1.0 / gray->width;
  pair->scale[1] = 1.0 / gray->height;
  pair->origin[0] = left * pair->scale[0];
  pair->origin[1] = top * pair->scale[1];
  gst_clv_picture_crop (&pair->color, left - shift[0], top - shift[1], width, height);
  gst_clv_picture_crop (&pair->gray, left, top, width, height);
  return TRUE;
}

void
gst_clv_registration_clear (GstClvRegistration *registration)
{
  g_clear_pointer (&registration->resample, gst_clv_kernel_free);
  g_clear_pointer (&registration->match_edges, gst_clv_kernel_free);
  g_clear_pointer (&registration->resampled, gst_clv_block_free);
  g_clear_pointer (&registration->partials, gst_clv_block_free);
  gst_clv_rescaler_clear (&registration->rescaler);
  *registration = (GstClvRegistration){ 0 };
}
