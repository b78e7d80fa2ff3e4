/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "tuning.h"

#include "clvision/context/device.h"
#include "clvision/program/kernel.h"
#include "kernels/clvision/run-lengths.h"

#define MAX_BATCH 8
/* A quarter turn is the general way, with tiles of its own shape. */
#define TURNING (GST_CLV_WAY_GENERAL + 1)
#define CLAIMED_ROWS 32
/* The runs that the CPU shape sums at once. */
#define BUNDLE 4

/* Pairs are across and down. */
typedef struct {
  GstClvScaleWay way;
  gboolean is_mirrored;
  GstClvGrouping groupings[2];
  gboolean is_copy[2];
  gboolean is_one_batch[2];
  GstClvRegularAxis regular;
} LinkShape;

/* The limits of a tile, which depend on the slowest way among a conversion's links. Pairs are
 * across and down. */
typedef struct {
  gint tile[2];       /* The most output pixels. */
  gint scratch_bytes; /* A GPU's local memory, or what a CPU's cache should hold. */
  guint gpu_items;
} Limits;

typedef struct {
  GstClvScalePlan *plan;
  const GstClvConversion *conversion;
  gboolean is_cpu;
  gint run;
  gboolean crop_moves;
  gboolean has_borders;
  gboolean has_anchors;
  LinkShape shapes[GST_CLV_SCALE_LINKS];
  gint staged_rows; /* The most input rows that a run of output rows needs. */
} Tuner;

/* How many pixels share a sample of the link's output, along the input's @axis. */
static gint
get_subsampling (const Tuner *tuner, guint link, guint axis)
{
  return gst_clv_get_subsampling (
      &tuner->conversion->out, link % 2, axis ^ tuner->conversion->geometry.orientation.transposes);
}

static void
choose_grouping (
    const Tuner *tuner, const GstClvScaleTaps *taps, gint n_channels, guint axis, LinkShape *shape)
{
  GstClvGrouping *grouping = &shape->groupings[axis];

  *grouping = (GstClvGrouping){ 1, 1 };
  shape->is_copy[axis] = taps->longest == 1 &&
      (!tuner->crop_moves || taps->resampling.method == GST_CLV_SCALE_NEAREST);
  /* A tap without weight would still spread an array's NaN. */
  if (shape->is_copy[axis] || tuner->has_anchors)
    return;

  grouping->together = tuner->is_cpu ? 1 : CLV_GPU_RUN;

  /* A GPU's batch of wide pixels takes many registers. */
  const gint most = !tuner->is_cpu && axis && n_channels > 2 ? MAX_BATCH / 2 : MAX_BATCH;
  const gint n_taps = gst_clv_scale_axis_count_taps (taps, grouping->together);
  const gint n_batches = (gint) gst_clv_divide_up (n_taps, most);
  const gint batch = tuner->crop_moves ? 2 : (gint) gst_clv_divide_up (n_taps, n_batches);

  if (n_taps + batch <= taps->resampling.in.samples.length) {
    grouping->batch = batch;
    shape->is_one_batch[axis] = tuner->is_cpu && n_batches == 1 && !tuner->crop_moves;
  }
}

static LinkShape
choose_shape (const Tuner *tuner, guint link)
{
  const GstClvConversion *conversion = tuner->conversion;
  const GstClvScalePath *path = &tuner->plan->paths[link];
  const gint n_channels = __builtin_popcount (path->channels);
  const gboolean is_upright =
      !conversion->geometry.orientation.transposes && !tuner->has_borders && !tuner->crop_moves;
  LinkShape shape = { GST_CLV_WAY_GENERAL };

  if (is_upright && !gst_clv_conversion_weights_by_alpha (conversion) &&
      gst_clv_scale_taps_find_direction (path->across) &&
      gst_clv_scale_taps_find_direction (path->down))
    return (LinkShape){ GST_CLV_WAY_DIRECT, path->across->resampling.reverses };

  if (is_upright && !tuner->has_anchors && get_subsampling (tuner, link, 0) <= 2 &&
      conversion->geometry.crop[0].length == conversion->in.width &&
      gst_clv_regular_axis_init (&shape.regular, path->across))
    shape.way = GST_CLV_WAY_REGULAR;
  else
    shape.regular = (GstClvRegularAxis){ 1, 1 };
  choose_grouping (tuner, path->down, n_channels, 1, &shape);
  if (shape.way == GST_CLV_WAY_GENERAL)
    choose_grouping (tuner, path->across, n_channels, 0, &shape);
  return shape;
}

/* The input columns that the link needs for @count outputs from @first on, from a whole run on. */
static GstClvRange
find_span (const Tuner *tuner, guint link, gint first, gint count)
{
  const GstClvScaleTaps *taps = tuner->plan->paths[link].across;
  const GstClvRegularAxis *axis = &tuner->shapes[link].regular;
  const GstClvRange span = tuner->shapes[link].way == GST_CLV_WAY_GENERAL
      ? gst_clv_scale_axis_find_span (taps, tuner->shapes[link].groupings[0], first, count)
      : (GstClvRange){ first * axis->stride / axis->phases + axis->offset,
          (MIN (count, taps->length - first) - 1) * axis->stride / axis->phases + axis->n_taps };
  const gint skip = span.start & (tuner->run - 1);
  return (GstClvRange){ span.start - skip, span.length + skip };
}

/* Lays out the scratch space of the job's tile. */
static void
lay_out_scratch (Tuner *tuner)
{
  GstClvScaleJob *job = &tuner->plan->job;
  const guint turns = tuner->conversion->geometry.orientation.transposes;
  const gint run = tuner->run;

  job->scratch_size = tuner->is_cpu ? job->staged + tuner->staged_rows * BUNDLE * run : 0;
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScalePath *path = &tuner->plan->paths[i];
    const gint size[] = { job->tile[0] / get_subsampling (tuner, i, 0),
      job->tile[1] / get_subsampling (tuner, i, 1) };
    const gint n_channels = __builtin_popcount (path->channels);
    GstClvScaleLink *link = &job->links[i];
    /* The CPU shape filters strips of a whole bundle. */
    const gint strip = tuner->is_cpu ? BUNDLE / MAX (n_channels, 1) * run : run;
    gint longest = 0;

    if (tuner->shapes[i].way == GST_CLV_WAY_DIRECT)
      continue;
    for (gint first = 0; first < path->across->length; first += size[0])
      longest = MAX (longest, GST_ROUND_UP_N (find_span (tuner, i, first, size[0]).length, strip));

    /* The odd pitches spread rows over a GPU's banks and a CPU's cache. */
    if (tuner->shapes[i].way == GST_CLV_WAY_GENERAL) {
      link->columns = job->scratch_size;
      link->column_pitch = ((longest + (tuner->is_cpu ? 0 : longest / 8)) | 1) * run;
      job->scratch_size += n_channels * size[1] / run * link->column_pitch;
      link->line_pitch = size[turns] | (tuner->is_cpu ? run : 0);
    } else {
      link->line_pitch = GST_ROUND_UP_N (longest, 2 * run) + 2 * run;
    }
    link->lines = job->scratch_size;
    link->channel_pitch = size[!turns] * link->line_pitch;
    job->scratch_size += n_channels * link->channel_pitch + run;
  }
}

static GstClvScaleWay
find_slowest_way (const Tuner *tuner)
{
  GstClvScaleWay slowest = GST_CLV_WAY_DIRECT;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++)
    slowest = MAX (slowest, tuner->shapes[i].way);
  return slowest;
}

static Limits
choose_limits (const Tuner *tuner, const GstClvEngine *engine)
{
  static const Limits cpu[] = {
    [GST_CLV_WAY_DIRECT] = { { GST_CLV_MAX_SIDE, 16 }, 128 << 10 },
    [GST_CLV_WAY_REGULAR] = { { 2048, 16 }, 192 << 10 },
    [GST_CLV_WAY_GENERAL] = { { 1024, 16 }, 256 << 10 },
    [TURNING] = { { 128, 128 }, 384 << 10 },
  };
  static const Limits gpu[] = {
    [GST_CLV_WAY_DIRECT] = { { 256, 8 }, 16, 128 },
    [GST_CLV_WAY_REGULAR] = { { 256, 16 }, 24 << 10, 128 },
    [GST_CLV_WAY_GENERAL] = { { 512, 4 }, 40 << 10, 128 },
    [TURNING] = { { 64, 32 }, 40 << 10, 128 },
  };
  const guint kind =
      tuner->conversion->geometry.orientation.transposes ? TURNING : find_slowest_way (tuner);
  Limits limits = (tuner->is_cpu ? cpu : gpu)[kind];

  /* Drivers keep a little local memory for themselves. */
  if (!tuner->is_cpu)
    limits.scratch_bytes =
        (gint) MIN ((guint64) limits.scratch_bytes, engine->info->local_memory - 256);
  return limits;
}

/* Chooses the largest tile within the @limits. Returns FALSE if even the least is beyond them. */
static gboolean
choose_tile (Tuner *tuner, const Limits *limits)
{
  GstClvScaleJob *job = &tuner->plan->job;
  const GstClvLayout *out = &tuner->conversion->out;
  const guint turns = tuner->conversion->geometry.orientation.transposes;
  const gint sides[] = { turns ? out->height : out->width, turns ? out->width : out->height };
  /* A tile has whole cells of each link, and starts at a whole run of a line. */
  gint units[] = { tuner->run * get_subsampling (tuner, 1, 0), get_subsampling (tuner, 1, 1) * 2 };

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const gboolean is_lone = tuner->is_cpu && tuner->shapes[i].way == GST_CLV_WAY_GENERAL &&
        __builtin_popcount (tuner->plan->paths[i].channels) == 1;

    if (tuner->shapes[i].way != GST_CLV_WAY_DIRECT)
      units[1] = MAX (units[1], tuner->run * get_subsampling (tuner, i, 1) * (is_lone ? 2 : 1));
    if (tuner->shapes[i].way == GST_CLV_WAY_REGULAR)
      units[0] = MAX (
          units[0], tuner->run * get_subsampling (tuner, i, 0) * tuner->shapes[i].regular.phases);
  }
  for (guint axis = 0; axis < 2; axis++)
    job->tile[axis] = GST_ROUND_UP_N (MIN (limits->tile[axis], sides[axis]), units[axis]);

  for (;;) {
    lay_out_scratch (tuner);
    if (job->scratch_size * sizeof (cl_float) <= (gsize) limits->scratch_bytes)
      break;
    /* Narrow tiles filter many columns twice, so flat ones come first. */
    if (job->tile[1] > units[1] && job->tile[0] <= MAX (2 * job->tile[1], units[0]))
      job->tile[1] -= units[1];
    else if (job->tile[0] > units[0])
      job->tile[0] = (job->tile[0] - MAX (job->tile[0] / 16, 1)) / units[0] * units[0];
    else
      break;
  }
  for (guint axis = 0; axis < 2; axis++)
    job->n_tiles[axis] = (cl_int) gst_clv_divide_up (sides[axis], job->tile[axis]);
  /* Neighbouring rows of tiles share input rows, which should stay with one core. */
  job->rows_per_claim = MAX (CLAIMED_ROWS / job->tile[1], 1);
  return job->scratch_size * sizeof (cl_float) <= (gsize) limits->scratch_bytes;
}

static void
add_link (Tuner *tuner, guint i)
{
  GstClvScalePlan *plan = tuner->plan;
  const GstClvScalePath *path = &plan->paths[i];
  const LinkShape *shape = &tuner->shapes[i];
  const gint subsampling = get_subsampling (tuner, i, 0), width = plan->job.tile[0] / subsampling;
  GstClvScaleLink *link = &plan->job.links[i];

  if (shape->way == GST_CLV_WAY_DIRECT) {
    link->x = path->across->windows[0].first;
    link->y = path->down->windows[0].first;
    link->row_step = gst_clv_scale_taps_find_direction (path->down);
    if ((link->x + shape->is_mirrored) % (tuner->run / subsampling) != 0)
      plan->job.reads_whole_runs = FALSE;
    return;
  }

  link->across = shape->way == GST_CLV_WAY_REGULAR
      ? gst_clv_regular_axis_add (plan->table, path->across, &shape->regular, tuner->run,
            tuner->run / subsampling, plan->job.interior)
      : gst_clv_scale_axis_add (plan->table, path->across, shape->groupings[0]);
  link->across.spans = gst_clv_scale_table_grow (plan->table, 2 * (gsize) plan->job.n_tiles[0]);
  for (gint tile = 0; tile < plan->job.n_tiles[0]; tile++) {
    (&g_array_index (plan->table, GstClvRange, link->across.spans / 2))[tile] =
        find_span (tuner, i, tile * width, width);
  }
}

/* This comes before the tiles are chosen, since the CPU shape's scratch space depends on it. */
static void
add_rows (Tuner *tuner, guint i)
{
  const GstClvScaleTaps *taps = tuner->plan->paths[i].down;
  const GstClvGrouping grouping = tuner->shapes[i].groupings[1];
  const gint n_runs = (gint) gst_clv_divide_up (taps->length, tuner->run);
  GstClvScaleAxis *axis = &tuner->plan->job.links[i].down;
  GArray *table = tuner->plan->table;

  *axis = gst_clv_scale_axis_add (table, taps, grouping);
  axis->spans = gst_clv_scale_table_grow (table, 2 * (gsize) n_runs);
  for (gint run = 0; run < n_runs; run++) {
    const GstClvRange span =
        gst_clv_scale_axis_find_span (taps, grouping, run * tuner->run, tuner->run);

    (&g_array_index (table, GstClvRange, axis->spans / 2))[run] = span;
    tuner->staged_rows =
        MAX (tuner->staged_rows, tuner->shapes[i].is_copy[1] ? tuner->run : span.length);
  }
}

static gchar *
make_options (const Tuner *tuner, gint local_bytes)
{
  const GstClvConversion *conversion = tuner->conversion;
  GString *options = g_string_new (NULL);
  gint max_batch = 1, regular_taps = 0;
  guint ways = 0, direct_links = 0;

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const LinkShape *shape = &tuner->shapes[i];
    const GstClvRegularAxis *axis = &shape->regular;
    const struct {
      const gchar *name;
      guint value;
    } macros[] = {
      { "CHANNELS", tuner->plan->paths[i].channels },
      { "WAY", shape->way },
      { "MIRRORED", shape->is_mirrored },
      { "TOGETHER_ACROSS", shape->is_copy[0] ? 0 : shape->groupings[0].together },
      { "TOGETHER_DOWN", shape->is_copy[1] ? 0 : shape->groupings[1].together },
      { "BATCH_ACROSS", shape->groupings[0].batch },
      { "BATCH_DOWN", shape->groupings[1].batch },
      { "ONE_BATCH_ACROSS", shape->is_one_batch[0] },
      { "ONE_BATCH_DOWN", shape->is_one_batch[1] },
      { "STRIDE", MAX (axis->stride, 1) },
      { "PHASES", MAX (axis->phases, 1) },
      { "SKIP", axis->offset & (tuner->run - 1) },
      { "TAPS", axis->used[0] | axis->used[1] << 16 },
    };

    for (guint k = 0; k < G_N_ELEMENTS (macros); k++)
      g_string_append_printf (options, " -DLINK%u_%s=%u", i, macros[k].name, macros[k].value);
    if (shape->is_mirrored)
      g_string_append (options, " -DCLV_MIRRORS");
    ways |= (tuner->plan->paths[i].channels ? 1U : 0) << shape->way;
    direct_links |= (guint) (shape->way == GST_CLV_WAY_DIRECT) << i;
    regular_taps = MAX (regular_taps, axis->n_taps);
    max_batch = MAX (max_batch, MAX (shape->groupings[0].batch, shape->groupings[1].batch));
  }
  g_string_append_printf (options,
      " -DWAYS=%u -DREGULAR_TAPS=%d -DMAX_BATCH=%d -DHAS_BORDERS=%d -DHAS_ANCHORS=%d "
      "-DHAS_LOCAL_SCRATCH=%d -DLOCAL_FLOATS=%d",
      ways, regular_taps, max_batch, tuner->has_borders, tuner->has_anchors, local_bytes > 0,
      local_bytes / (gint) sizeof (cl_float));
  if (conversion->geometry.orientation.transposes)
    g_string_append (options, " -DCLV_WRITES_DOWNWARDS");
  gst_clv_scale_plan_define (tuner->plan, direct_links, options);
  return g_string_free (options, FALSE);
}

GstClvScaleTuning
gst_clv_scale_plan_tune (GstClvScalePlan *plan, const GstClvEngine *engine, gboolean crop_moves)
{
  const GstClvConversion *conversion = plan->conversion;
  const GstClvRange *picture = conversion->geometry.picture;
  const gboolean is_cpu = engine->shape == GST_CLV_SHAPE_CPU;
  Tuner tuner = { plan, conversion, is_cpu, is_cpu ? CLV_CPU_RUN : CLV_GPU_RUN, crop_moves,
    .has_borders = crop_moves || picture[0].length < conversion->out.width ||
        picture[1].length < conversion->out.height,
    /* An array's huge numbers and NaN must not reach the other outputs of a group. */
    .has_anchors = !gst_clv_layout_is_video (&conversion->in) };

  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    const GstClvScalePath *path = &plan->paths[i];

    tuner.has_anchors |=
        path->channels && MAX (path->across->longest, path->down->longest) > GST_CLV_MAX_PLAIN_TAPS;
  }
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    if (plan->paths[i].channels)
      tuner.shapes[i] = choose_shape (&tuner, i);
    if (tuner.shapes[i].way != GST_CLV_WAY_DIRECT)
      add_rows (&tuner, i);
  }

  plan->job.staged = BUNDLE * tuner.run * tuner.run;
  plan->job.interior[1] = conversion->out.width / tuner.run;

  const Limits limits = choose_limits (&tuner, engine);
  const gboolean is_local = choose_tile (&tuner, &limits) && !is_cpu;
  plan->job.reads_whole_runs = TRUE;
  for (guint i = 0; i < GST_CLV_SCALE_LINKS; i++) {
    if (plan->paths[i].channels)
      add_link (&tuner, i);
  }

  /* Unused local memory would keep other groups out. Rounding lets similar sizes share a program.
   */
  const gint used = GST_ROUND_UP_N (plan->job.scratch_size * (gint) sizeof (cl_float), 4096);
  const gint local_bytes =
      crop_moves ? limits.scratch_bytes : CLAMP (used, 16, limits.scratch_bytes);
  return (GstClvScaleTuning){ make_options (&tuner, is_local ? local_bytes : 0),
    MAX (limits.gpu_items, 1), is_local };
}
