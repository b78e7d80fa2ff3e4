/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plain.h"

#include "plain.cl.h"

/* Frames are filtered in bands of rows, so that the planes of floats stay small. */
#define BAND_ROWS 128
/* Rows of floats are padded to what the kernel sums at once: four runs of eight. */
#define ROW_FLOATS (SUMS * 8)
/* The arguments before those of the mask. */
#define N_OWN_ARGS 10

typedef enum {
  PLANE_MASK,
  PLANE_PADDED,
  PLANE_COLUMNS,
  PLANE_TOTALS,
  PLANE_SUMS,
  N_PLANES,
} Plane;

struct _GstClvPlainRunner {
  GstClvEngine *engine;
  GstClvKernel *kernel;
  GstClvBlock *taps;
  GstClvBlock *planes[N_PLANES];

  /* The arguments of the current gst_clv_plain_runner_run(). */
  const GstClvFrame *in;
  const GstClvFrame *out;
  GstClvMask *mask;
  gboolean blends;
  Channel channel;
};

GstClvPlainRunner *
gst_clv_plain_runner_new (GstClvEngine *engine)
{
  GstClvPlainRunner *runner = g_new0 (GstClvPlainRunner, 1);

  runner->engine = engine;
  return runner;
}

void
gst_clv_plain_runner_free (GstClvPlainRunner *runner)
{
  gst_clv_kernel_free (runner->kernel);
  gst_clv_block_free (runner->taps);
  for (guint i = 0; i < N_PLANES; i++)
    gst_clv_block_free (runner->planes[i]);
  g_free (runner);
}

static gint
pitch_for (gint width, gint radius)
{
  return GST_ROUND_UP_N (width, ROW_FLOATS) + GST_ROUND_UP_N (2 * radius, ROW_FLOATS);
}

/* The planes have room for the largest radius, so that an animation never allocates. */
static gboolean
reserve_planes (GstClvPlainRunner *runner, const GstClvLayout *layout, GError **error)
{
  const guint64 row_size = pitch_for (layout->width, GST_CLV_MAX_RADIUS) * sizeof (cl_float);

  for (guint i = PLANE_PADDED; i < N_PLANES; i++) {
    const gint rows = BAND_ROWS + (i == PLANE_PADDED ? 2 * GST_CLV_MAX_RADIUS : 0);

    if (!gst_clv_block_reserve (&runner->planes[i], runner->engine, rows * row_size, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_taps (GstClvPlainRunner *runner, const GstClvPlan *plan, GError **error)
{
  cl_float taps[GST_CLV_MAX_PASSES][2][GST_CLV_MAX_TAPS] = { 0 };

  for (guint i = 0; i < plan->n_passes; i++) {
    for (guint axis = 0; axis < 2; axis++) {
      const GstClvTaps *given = axis ? &plan->passes[i].y : &plan->passes[i].x;

      for (gint k = 0; k < gst_clv_taps_count (given); k++)
        taps[i][axis][k] = (cl_float) given->weights[k];
    }
  }
  return gst_clv_block_reserve (&runner->taps, runner->engine, sizeof taps, error) &&
      gst_clv_block_write (runner->taps, taps, sizeof taps, error);
}

/* Runs @step over @width x @height places. */
static gboolean
run_step (GstClvPlainRunner *runner, const PlainBand *band, cl_int step, Plane from, Plane to,
    cl_int width, cl_int height, GError **error)
{
  GstClvArg args[N_OWN_ARGS + GST_CLV_MASK_N_ARGS] = { GST_CLV_VALUE (runner->channel),
    GST_CLV_VALUE (*band), GST_CLV_VALUE (step), GST_CLV_VALUE (width), GST_CLV_VALUE (height),
    GST_CLV_READ (runner->in->block), GST_CLV_READ (runner->taps),
    GST_CLV_READ (runner->planes[from]), GST_CLV_UPDATE (runner->planes[to]),
    GST_CLV_WRITE (step == STEP_WRITE ? runner->out->block : NULL) };

  if (runner->blends)
    gst_clv_mask_list_args (runner->mask, args + N_OWN_ARGS);
  return gst_clv_kernel_run_over (runner->kernel, width, height, args,
      runner->blends ? G_N_ELEMENTS (args) : N_OWN_ARGS, error);
}

/* Filters the weights into PLANE_TOTALS, or the weighted samples into PLANE_SUMS. */
static gboolean
sum_up (GstClvPlainRunner *runner, const PlainBand *band, gint rows, Plane target, GError **error)
{
  return run_step (runner, band, target == PLANE_SUMS ? STEP_READ_SAMPLES : STEP_READ_WEIGHTS,
             PLANE_MASK, PLANE_PADDED, runner->channel.pitch, rows + 2 * band->radius_y, error) &&
      run_step (runner, band, STEP_FILTER_COLUMNS, PLANE_PADDED, PLANE_COLUMNS,
          runner->channel.pitch / SUMS, rows, error) &&
      run_step (runner, band, STEP_FILTER_ROWS, PLANE_COLUMNS, target,
          pitch_for (runner->channel.in.width, 0) / SUMS, rows, error);
}

static void
select_channel (GstClvPlainRunner *runner, const GstClvPass *pass, gint channel, PlainBand *band)
{
  const GstClvLayout *layout = &runner->in->layout;

  runner->channel = gst_clv_pass_describe_channel (pass, layout, &runner->out->layout, channel,
      pitch_for (layout->components[pass->component].width, pass->x.radius));
  band->division = gst_clv_pass_is_weighted_apart (pass) || runner->channel.by_validity
      ? DIVIDE_BY_COVERAGE
      : runner->channel.by_alpha ? DIVIDE_BY_ALPHA
                                 : DIVIDE_BY_NOTHING;
  band->fill = band->division == DIVIDE_BY_COVERAGE ? 0 : (cl_float) pass->fill[channel];
}

/* Whether any of the @count rows from the top of @band needs a result. */
static gboolean
is_needed (
    const GstClvPlainRunner *runner, const GstClvPass *pass, const PlainBand *band, gint count)
{
  const GArray *bounds = runner->blends ? gst_clv_mask_get_bounds (runner->mask) : NULL;
  const gint scale = runner->in->layout.n_fields << pass->shift_y;

  for (guint i = 0; bounds && i < bounds->len; i++) {
    const GstVideoRectangle *bound = &g_array_index (bounds, GstVideoRectangle, i);

    if (bound->y < (band->top + count) * scale && bound->y + bound->h > band->top * scale)
      return TRUE;
  }
  return !bounds;
}

static gboolean
filter_field (GstClvPlainRunner *runner, const GstClvPass *pass, PlainBand band, GError **error)
{
  for (band.top = 0; band.top < band.field_rows; band.top += BAND_ROWS) {
    const gint rows = MIN (BAND_ROWS, band.field_rows - band.top);
    const gboolean filters = is_needed (runner, pass, &band, rows);
    gint totals_are_by_alpha = -1;

    for (gint channel = 0; channel < pass->channels; channel++) {
      select_channel (runner, pass, channel, &band);
      if (filters && band.division != DIVIDE_BY_NOTHING &&
          totals_are_by_alpha != runner->channel.by_alpha) {
        if (!sum_up (runner, &band, rows, PLANE_TOTALS, error))
          return FALSE;
        totals_are_by_alpha = runner->channel.by_alpha;
      }
      if ((filters && !sum_up (runner, &band, rows, PLANE_SUMS, error)) ||
          !run_step (runner, &band, STEP_WRITE, PLANE_SUMS, PLANE_TOTALS, runner->channel.in.width,
              rows, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
run_pass (GstClvPlainRunner *runner, const GstClvPlan *plan, guint index, GError **error)
{
  const GstClvPass *pass = &plan->passes[index];
  const GstClvLayout *layout = &runner->in->layout;
  const GstClvComponent *plane = &layout->components[pass->component];
  const gint mask_pitch = GST_ROUND_UP_8 (plane->width);
  GstClvBlock **floats = &runner->planes[PLANE_MASK];
  PlainBand band = { .radius_x = pass->x.radius,
    .radius_y = pass->y.radius,
    .taps_x = (cl_int) index * 2 * GST_CLV_MAX_TAPS,
    .taps_y = ((cl_int) index * 2 + 1) * GST_CLV_MAX_TAPS,
    .border = plan->border,
    .no_alpha = (cl_float) gst_clv_pass_find_no_alpha (pass) };

  if (pass->isolates &&
      (!gst_clv_block_reserve (floats, runner->engine,
           (guint64) mask_pitch * plane->height * sizeof (cl_float), error) ||
          !gst_clv_mask_draw (runner->mask, layout, pass->component, *floats, mask_pitch, error)))
    return FALSE;

  for (band.field = 0; band.field < layout->n_fields; band.field++) {
    band.field_rows = (plane->height - band.field + layout->n_fields - 1) / layout->n_fields;
    if (!filter_field (runner, pass, band, error))
      return FALSE;
  }
  if (layout->n_fields == 1 || pass->shift_y == 0 || layout->height % 4 != 2)
    return TRUE;

  /* The second field's last row of chroma may never have been written, so the field's other rows
   * are filtered again without it. */
  band.field = 1;
  band.field_rows--;
  return filter_field (runner, pass, band, error);
}

gboolean
gst_clv_plain_runner_run (GstClvPlainRunner *runner, const GstClvPlan *plan, const GstClvFrame *in,
    const GstClvFrame *out, GstClvMask *mask, gboolean blends, GError **error)
{
  runner->in = in;
  runner->out = out;
  runner->mask = mask;
  runner->blends = blends && gst_clv_mask_is_in_use (mask);
  if (!gst_clv_kernel_ensure_plain (&runner->kernel, runner->engine, plain_cl,
          runner->blends ? "-DMASKED=1" : "-DMASKED=0", "convolve_plainly", error) ||
      !reserve_planes (runner, &in->layout, error) || !write_taps (runner, plan, error))
    return FALSE;

  for (guint i = 0; i < plan->n_passes; i++) {
    if (!run_pass (runner, plan, i, error))
      return FALSE;
  }
  return TRUE;
}
