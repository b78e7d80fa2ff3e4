/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "accumulator.h"

#include <math.h>

#include "clvision/launch.h"
#include "cumsum-float.cl.h"
#include "cumsum-integer.cl.h"
#include "cumsum-rgb.cl.h"
#include "variance-float.cl.h"
#include "variance-integer.cl.h"

#define CPU_LANES 16
#define CPU_GROUP_ROWS 8
#define GPU_LANES 4
/* Short enough that a run's rounding errors stay far below a float's last bit. */
#define UNBOUNDED_RUN 65536
#define NO_SLOT (-1)

/* These are explained in the kernels. */
typedef struct {
  cl_ulong in_offset;
  cl_ulong out_offset;
  cl_ulong first_vector;
  cl_int in_stride;
  cl_int out_stride;
  cl_int samples;
  cl_int rows;
  cl_int first_group;
  cl_int last_in_row;
} Plane;

typedef struct {
  Plane at[GST_VIDEO_MAX_PLANES];
} Planes;

typedef struct {
  cl_long entering_slot;
  cl_long leaving_slot;
  cl_ulong frames;
  cl_ulong vectors;
  cl_int total_size;
  cl_uint kept;
  cl_uint high_kept;
  cl_int may_wrap;
  cl_float inverse;
  cl_int has_output;
  cl_int takes_root;
  cl_int has_wide_squares;
  cl_uint high_squares_kept;
  cl_int unused;
} IntegerStep;

typedef struct {
  cl_long entering_slot;
  cl_long leaving_slot;
  cl_long backward_slot;
  cl_long new_tail_slot;
  cl_long used_tail_slot;
  cl_ulong vectors;
  cl_float frames;
  cl_float scale;
  cl_float rescale;
  cl_int is_first;
  cl_int starts_run;
  cl_int has_earlier;
  cl_int adds_runs;
  cl_int has_output;
  cl_int takes_root;
  cl_uint run_frames;
  cl_uint earlier_frames;
  cl_uint tail_frames;
} FloatStep;

struct _GstClvAccumulator {
  GstClvEngine *engine;
  GstClvLayout layout;
  gboolean makes_sums;
  gboolean makes_means;
  gboolean makes_variances;
  gboolean takes_root; /* Of each variance. */
  gboolean is_float;
  gboolean packs_rgb;
  guint lanes;
  guint n_planes;
  Planes planes; /* With the input as the ring stores it. */
  GstClvGrid grid;
  guint64 vectors; /* In a frame. */

  guint window;
  gboolean ignores_zero;
  guint64 next_frame; /* Its number since the restart. */
  guint64 added;      /* Frames since the totals were last empty, with those that have left. */
  guint64 capacity;   /* The ring holds frame n in slot n % capacity. */

  GstClvKernel *add_kernel;
  GstClvKernel *pack_kernel;
  GstClvBlock *packed;
  GstClvBlock *ring;
  GstClvBlock *totals;
  GstClvBlock *highs; /* For integers whose totals outgrow 31 bits. */
  GstClvBlock *tails; /* For windows of floats. */
  GstClvBlock *counts;
  GstClvBlock *has_wrapped;
};

static guint64
frame_bytes (const GstClvAccumulator *self, guint sample_size)
{
  return self->vectors * self->lanes * sample_size;
}

static GstClvGrid
cover (const GstClvAccumulator *self, const GstClvKernel *kernel, const Plane *plane)
{
  if (self->engine->shape == GST_CLV_SHAPE_CPU)
    return gst_clv_kernel_cover (kernel, 1, gst_clv_divide_up (plane->rows, CPU_GROUP_ROWS));
  return gst_clv_kernel_cover (
      kernel, gst_clv_divide_up (plane->samples, self->lanes), plane->rows);
}

/* One launch takes all planes, each in rows of groups of its own. */
static void
stack_planes (GstClvAccumulator *self)
{
  GstClvGrid *grid = &self->grid;

  *grid = (GstClvGrid){ 0 };
  for (guint i = 0; i < self->n_planes; i++) {
    const GstClvGrid part = cover (self, self->add_kernel, &self->planes.at[i]);

    self->planes.at[i].first_group = (cl_int) grid->groups[1];
    *grid =
        (GstClvGrid){ { MAX (grid->groups[0], part.groups[0]), grid->groups[1] + part.groups[1] },
          { part.items[0], part.items[1] } };
  }
}

GstClvAccumulator *
gst_clv_accumulator_new (
    GstClvEngine *engine, const GstClvLayout *layout, GstClvStatistic statistic)
{
  const gboolean makes_means = statistic == GST_CLV_STATISTIC_MEAN;
  GstClvAccumulator *self = g_new (GstClvAccumulator, 1);

  *self = (GstClvAccumulator){
    .engine = engine,
    .layout = *layout,
    .makes_sums = statistic == GST_CLV_STATISTIC_SUM,
    .makes_means = makes_means,
    .makes_variances =
        statistic == GST_CLV_STATISTIC_VARIANCE || statistic == GST_CLV_STATISTIC_STDDEV,
    .takes_root = statistic == GST_CLV_STATISTIC_STDDEV,
    .is_float = layout->sample == GST_CLV_SAMPLE_F32,
    .packs_rgb = !makes_means && layout->kind == GST_CLV_KIND_RGB &&
        GST_VIDEO_INFO_FORMAT (&layout->video) != GST_VIDEO_FORMAT_RGB,
    .lanes = engine->shape == GST_CLV_SHAPE_CPU ? CPU_LANES : GPU_LANES,
    .n_planes = gst_clv_layout_count_planes (layout),
  };

  for (guint i = 0; i < self->n_planes; i++) {
    const GstClvPlane rows = gst_clv_layout_get_plane (layout, i);
    const gsize samples =
        self->packs_rgb ? 3 * (gsize) layout->width : rows.row_size / layout->sample_size;
    const gsize vectors = gst_clv_divide_up (samples, self->lanes);

    self->planes.at[i] = (Plane){
      .in_offset = frame_bytes (self, layout->sample_size),
      .first_vector = self->vectors,
      .in_stride = (cl_int) (vectors * self->lanes * layout->sample_size),
      .samples = (cl_int) samples,
      .rows = rows.height,
      .last_in_row = rows.height - 1,
    };
    self->vectors += vectors * rows.height;
  }
  return self;
}

void
gst_clv_accumulator_free (GstClvAccumulator *self)
{
  GstClvBlock **blocks[] = { &self->packed, &self->ring, &self->totals, &self->highs, &self->tails,
    &self->counts, &self->has_wrapped };

  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++)
    g_clear_pointer (blocks[i], gst_clv_block_free);
  g_clear_pointer (&self->add_kernel, gst_clv_kernel_free);
  g_clear_pointer (&self->pack_kernel, gst_clv_kernel_free);
  g_free (self);
}

void
gst_clv_accumulator_restart (GstClvAccumulator *self)
{
  self->next_frame = self->added = 0;
}

/* How many frames the totals hold after @added have been added. */
static guint64
frames_held (const GstClvAccumulator *self, guint64 added)
{
  return self->window ? MIN (added, self->window) : added;
}

/* The ring's slot for the frame @age before the one that is being added. */
static cl_long
ring_slot (const GstClvAccumulator *self, guint64 age)
{
  if (!self->window || age > self->added)
    return NO_SLOT;
  return (cl_long) ((self->next_frame - age) % self->capacity * self->vectors);
}

/* By the samples' own range: a ten-bit picture may have stray high bits. */
static guint64
largest_sample (const GstClvAccumulator *self)
{
  return ((1U << 8 * self->layout.sample_size) - 1) >> self->layout.shift;
}

/* Whether a total of @addend for each of @frames, or of a full window, takes more than 31 bits. */
static gboolean
is_wide (const GstClvAccumulator *self, guint64 frames, guint64 addend)
{
  return (self->window ? self->window : frames) > G_MAXINT32 / addend;
}

/* The bytes that each total takes when it has @frames. Counts take the same, up to four. */
static gint
total_size (const GstClvAccumulator *self, guint64 frames)
{
  if (self->window && self->window * largest_sample (self) <= G_MAXUINT16)
    return 2;
  return is_wide (self, frames, largest_sample (self)) ? 8 : 4;
}

static gboolean
has_wide_squares (const GstClvAccumulator *self, guint64 frames)
{
  return self->makes_variances &&
      is_wide (self, frames, largest_sample (self) * largest_sample (self));
}

static IntegerStep
plan_integers (const GstClvAccumulator *self, gboolean has_output)
{
  const guint64 frames = frames_held (self, self->added + 1);

  return (IntegerStep){
    .entering_slot = ring_slot (self, 0),
    .leaving_slot = ring_slot (self, self->window),
    .frames = frames,
    .vectors = self->vectors,
    .total_size = total_size (self, frames),
    .kept = self->added ? G_MAXUINT32 : 0,
    .high_kept = self->added && total_size (self, self->added) == 8 ? G_MAXUINT32 : 0,
    .may_wrap = self->makes_sums && frames > G_MAXUINT32 / self->layout.max_value,
    .inverse = 1 / (cl_float) frames,
    .has_output = has_output,
    .takes_root = self->takes_root,
    .has_wide_squares = has_wide_squares (self, frames),
    .high_squares_kept = self->added && has_wide_squares (self, self->added) ? G_MAXUINT32 : 0,
  };
}

/* Under half the inverse of the most frames that a mean's sums can have after @added. */
static gfloat
float_scale (const GstClvAccumulator *self, guint64 added)
{
  if (!self->makes_means)
    return 1;
  return ldexpf (0.25F, -ilogb ((gdouble) (self->window ? self->window : MAX (added, 1))));
}

static FloatStep
plan_floats (const GstClvAccumulator *self, gboolean has_output)
{
  const guint64 unbounded = self->makes_variances ? G_MAXUINT64 : UNBOUNDED_RUN;
  const guint64 length = self->window ? MAX (self->window / 2, 1) : unbounded;
  const guint64 run = self->added / length, place = self->added % length;
  FloatStep step = {
    .entering_slot = ring_slot (self, 0),
    .leaving_slot = ring_slot (self, self->window),
    .new_tail_slot = NO_SLOT,
    .used_tail_slot = NO_SLOT,
    .vectors = self->vectors,
    .frames = (cl_float) frames_held (self, self->added + 1),
    .scale = float_scale (self, self->added + 1),
    .rescale = float_scale (self, self->added + 1) / float_scale (self, self->added),
    .is_first = self->added == 0,
    .starts_run = place == 0,
    .has_earlier = run >= 1 && self->window != 1,
    .adds_runs = run >= 2 && !self->window,
    .has_output = has_output,
    .takes_root = self->takes_root,
    .run_frames = (cl_uint) MIN (place, G_MAXUINT32),
    .earlier_frames = (cl_uint) length,
  };

  /* Even and odd runs each have @length slots: the first for a tail of one frame, and so on. */
  if (self->window > 2 && run >= 1) {
    const guint64 used_tail = self->window - length - (place + 1);

    step.tail_frames = (cl_uint) used_tail;
    step.backward_slot = ring_slot (self, 2 * place + 1);
    step.new_tail_slot = (cl_long) (((run - 1) % 2 * length + place) * self->vectors);
    if (run >= 2 && used_tail > 0)
      step.used_tail_slot = (cl_long) ((run % 2 * length + used_tail - 1) * self->vectors);
  }
  return step;
}

static gboolean
launch (GstClvAccumulator *self, const Planes *planes, GstClvBlock *in, GstClvBlock *out,
    GError **error)
{
  /* The kernels for variances lack the last argument. */
  const guint unused = self->makes_variances;

  if (self->is_float) {
    const FloatStep step = plan_floats (self, out != NULL);
    const GstClvArg args[] = { GST_CLV_VALUE (*planes), GST_CLV_VALUE (step), GST_CLV_READ (in),
      GST_CLV_WRITE (out), GST_CLV_UPDATE (self->ring), GST_CLV_UPDATE (self->totals),
      GST_CLV_UPDATE (self->tails), GST_CLV_UPDATE (self->counts) };
    return gst_clv_kernel_run (
        self->add_kernel, &self->grid, args, G_N_ELEMENTS (args) - unused, error);
  }

  const IntegerStep step = plan_integers (self, out != NULL);
  const GstClvArg args[] = { GST_CLV_VALUE (*planes), GST_CLV_VALUE (step), GST_CLV_READ (in),
    GST_CLV_WRITE (out), GST_CLV_UPDATE (self->ring), GST_CLV_UPDATE (self->totals),
    GST_CLV_UPDATE (self->highs), GST_CLV_UPDATE (self->counts),
    GST_CLV_UPDATE (self->has_wrapped) };
  return gst_clv_kernel_run (
      self->add_kernel, &self->grid, args, G_N_ELEMENTS (args) - unused, error);
}

static gboolean
pack_rgb (GstClvAccumulator *self, const GstClvFrame *in, GError **error)
{
  const GstClvPlane rows = gst_clv_layout_get_plane (&in->layout, 0);
  const Plane plane = { .in_offset = rows.offset,
    .in_stride = rows.stride,
    .out_stride = self->planes.at[0].in_stride,
    .samples = in->layout.width,
    .rows = rows.height };
  const GstClvGrid grid = cover (self, self->pack_kernel, &plane);
  const GstClvArg args[] = { GST_CLV_VALUE (plane), GST_CLV_READ (in->block),
    GST_CLV_WRITE (self->packed) };

  return gst_clv_kernel_run (self->pack_kernel, &grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
clear_wrapped (GstClvAccumulator *self, GError **error)
{
  const cl_int no = FALSE;

  return gst_clv_block_write (self->has_wrapped, &no, sizeof no, error);
}

/* Waits for the frame, so that a sum that has wrapped is never sent. */
static gboolean
check_not_wrapped (GstClvAccumulator *self, GError **error)
{
  const cl_int *flag = gst_clv_block_map (self->has_wrapped, GST_MAP_READ, error);

  if (!flag)
    return FALSE;
  const gboolean has_wrapped = *flag;
  gst_clv_block_unmap (self->has_wrapped);

  if (has_wrapped && clear_wrapped (self, error)) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "Frame %" G_GUINT64_FORMAT ", counted from 0, would take a sum of %" G_GUINT64_FORMAT
        " frames past %u, the most that U32 holds. Set a shorter window or mode=mean, or emit "
        "reset in time.",
        self->next_frame, frames_held (self, self->added + 1), G_MAXUINT32);
    gst_clv_accumulator_restart (self);
  }
  return !has_wrapped;
}

gboolean
gst_clv_accumulator_add (
    GstClvAccumulator *self, const GstClvFrame *in, GstClvFrame *out, GError **error)
{
  Planes planes = self->planes;

  if (self->packs_rgb && !pack_rgb (self, in, error))
    return FALSE;

  for (guint i = 0; i < self->n_planes; i++) {
    const GstClvPlane in_rows = gst_clv_layout_get_plane (&in->layout, i),
                      out_rows = gst_clv_layout_get_plane (&out->layout, i);
    Plane *plane = &planes.at[i];

    if (!self->packs_rgb) {
      plane->in_offset = in_rows.offset;
      plane->in_stride = in_rows.stride;
      plane->last_in_row = in_rows.height - 1;
    }
    plane->out_offset = out_rows.offset;
    plane->out_stride = out_rows.stride;
  }

  if (!launch (self, &planes, self->packs_rgb ? self->packed : in->block, out->block, error))
    return FALSE;
  if (!self->is_float && plan_integers (self, TRUE).may_wrap && !check_not_wrapped (self, error))
    return FALSE;
  self->next_frame++;
  self->added++;
  return TRUE;
}

/* Makes the totals anew from the last @frames of @ring, which may be the one in use. */
static gboolean
replay (
    GstClvAccumulator *self, GstClvBlock *ring, guint64 capacity, guint64 frames, GError **error)
{
  self->next_frame -= frames;
  for (self->added = 0; self->added < frames; self->added++, self->next_frame++) {
    Planes planes = self->planes;

    for (guint i = 0; i < self->n_planes; i++)
      planes.at[i].in_offset +=
          self->next_frame % capacity * frame_bytes (self, self->layout.sample_size);
    if (!launch (self, &planes, ring, NULL, error))
      return FALSE;
  }
  return TRUE;
}

static const gchar *
choose_source (const GstClvAccumulator *self)
{
  if (self->makes_variances)
    return self->is_float ? variance_float_cl : variance_integer_cl;
  return self->is_float ? cumsum_float_cl : cumsum_integer_cl;
}

static gboolean
build_kernels (GstClvAccumulator *self, GError **error)
{
  const GstClvLayout *layout = &self->layout;
  /* Not gst_clv_layout_define(): formats with the same samples share one program. */
  g_autofree gchar *rows =
      g_strdup_printf ("-DIN_SAMPLE=%d -DIN_SHIFT=%u -DLANES=%u -DGROUP_ROWS=%d", layout->sample,
          layout->shift, self->lanes, CPU_GROUP_ROWS);
  g_autofree gchar *adding = g_strdup_printf (
      "%s -DMEAN=%d -DIGNORE_ZERO=%d", rows, self->makes_means, self->ignores_zero);

  if (!gst_clv_kernel_ensure (
          &self->add_kernel, self->engine, choose_source (self), adding, "add_frame", error))
    return FALSE;
  stack_planes (self);
  if (!self->packs_rgb)
    return TRUE;

  const guint *offsets = layout->video.finfo->poffset;
  g_autofree gchar *packing =
      g_strdup_printf ("%s -DIN_STEP=%d -DRED_AT=%u -DGREEN_AT=%u -DBLUE_AT=%u", rows,
          layout->components[0].step, offsets[0], offsets[1], offsets[2]);
  return gst_clv_kernel_ensure (
      &self->pack_kernel, self->engine, cumsum_rgb_cl, packing, "pack_rgb", error);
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
  /* A run and a tail grow, which takes them one more word for their rounding errors. */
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
  const gboolean may_be_wide = !self->window || total_size (self, self->window) == 8 ||
      has_wide_squares (self, self->window);

  return reserve (self, &self->totals, totals, error) &&
      reserve (self, &self->highs, !self->makes_sums && may_be_wide ? totals : 0, error) &&
      reserve (self, &self->counts, self->ignores_zero ? words : 0, error) &&
      (!self->makes_sums || self->has_wrapped ||
          (reserve (self, &self->has_wrapped, sizeof (cl_int), error) &&
              clear_wrapped (self, error)));
}

static gboolean
reserve_state (GstClvAccumulator *self, GError **error)
{
  const guint64 words = frame_bytes (self, 4), raws = frame_bytes (self, self->layout.sample_size);

  return reserve (self, &self->ring, self->capacity * raws, error) &&
      reserve (self, &self->packed, self->packs_rgb ? raws : 0, error) &&
      (self->is_float ? reserve_floats : reserve_integers) (self, words, error);
}

/* The ring's size for the window: doubled where it can be, so that a rising window seldom moves. */
static gboolean
choose_capacity (const GstClvAccumulator *self, guint64 *capacity, GError **error)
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

gboolean
gst_clv_accumulator_configure (
    GstClvAccumulator *self, guint window, gboolean ignores_zero, GError **error)
{
  const guint64 old_capacity = self->capacity;
  const guint64 stored = self->window ? frames_held (self, self->added) : 0;
  g_autoptr (GstClvBlock) old_ring = NULL;

  /* The only holes in integers are zeros, which add nothing to a sum. */
  ignores_zero = ignores_zero && (!self->makes_sums || self->is_float);
  if (self->add_kernel && window == self->window && ignores_zero == self->ignores_zero)
    return TRUE;

  self->window = window;
  self->ignores_zero = ignores_zero;
  if (!choose_capacity (self, &self->capacity, error))
    return FALSE;
  if (self->capacity != old_capacity) {
    old_ring = g_steal_pointer (&self->ring);
    g_clear_pointer (&self->tails, gst_clv_block_free);
  }
  return reserve_state (self, error) && build_kernels (self, error) &&
      replay (
          self, old_ring ? old_ring : self->ring, old_capacity, frames_held (self, stored), error);
}
