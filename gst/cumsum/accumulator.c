/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "accumulator-private.h"

#include "cumsum-float.cl.h"
#include "cumsum-integer.cl.h"
#include "cumsum-rgb.cl.h"
#include "variance-float.cl.h"
#include "variance-integer.cl.h"

#define CPU_LANES 16
#define CPU_GROUP_ROWS 8
#define GPU_LANES 4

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

static gboolean
launch (GstClvAccumulator *self, const Planes *planes, GstClvBlock *in, GstClvBlock *out,
    GError **error)
{
  /* The kernels for variances lack the last argument. */
  const guint unused = self->makes_variances;

  if (self->is_float) {
    const FloatStep step = gst_clv_accumulator_plan_floats (self, out != NULL);
    const GstClvArg args[] = { GST_CLV_VALUE (*planes), GST_CLV_VALUE (step), GST_CLV_READ (in),
      GST_CLV_WRITE (out), GST_CLV_UPDATE (self->ring), GST_CLV_UPDATE (self->totals),
      GST_CLV_UPDATE (self->tails), GST_CLV_UPDATE (self->counts) };
    return gst_clv_kernel_run (
        self->add_kernel, &self->grid, args, G_N_ELEMENTS (args) - unused, error);
  }

  const IntegerStep step = gst_clv_accumulator_plan_integers (self, out != NULL);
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

/* Waits for the frame, so that a sum that has wrapped is never sent. */
static gboolean
check_not_wrapped (GstClvAccumulator *self, GError **error)
{
  const cl_int *flag = gst_clv_block_map (self->has_wrapped, GST_MAP_READ, error);

  if (!flag)
    return FALSE;
  const gboolean has_wrapped = *flag;
  gst_clv_block_unmap (self->has_wrapped);

  if (has_wrapped && gst_clv_accumulator_clear_wrapped (self, error)) {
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
  if (!self->is_float && gst_clv_accumulator_plan_integers (self, TRUE).may_wrap &&
      !check_not_wrapped (self, error))
    return FALSE;
  self->next_frame++;
  self->added++;
  return TRUE;
}

/* Rebuilds the totals from the last @frames of @ring, which may be self->ring. */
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
  /* A Kinect marks the holes in its depth, which has one channel, with 65535. Sums are meant for
   * pictures, in which 65535 is white. */
  const gboolean ignores_saturated = self->ignores_zero && !self->makes_sums &&
      layout->n_components == 1 && layout->sample_size > 1;
  g_autofree gchar *adding = g_strdup_printf ("%s -DMEAN=%d -DIGNORE_ZERO=%d -DIGNORE_SATURATED=%d",
      rows, self->makes_means, self->ignores_zero, ignores_saturated);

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

gboolean
gst_clv_accumulator_configure (
    GstClvAccumulator *self, guint window, gboolean ignores_zero, GError **error)
{
  const guint64 old_capacity = self->capacity;
  const guint64 stored = self->window ? frames_held (self, self->added) : 0;
  g_autoptr (GstClvBlock) old_ring = NULL;

  /* The only holes in a sum of integers are zeros, which add nothing. */
  ignores_zero = ignores_zero && (!self->makes_sums || self->is_float);
  if (self->add_kernel && window == self->window && ignores_zero == self->ignores_zero)
    return TRUE;

  self->window = window;
  self->ignores_zero = ignores_zero;
  if (!gst_clv_accumulator_choose_capacity (self, &self->capacity, error))
    return FALSE;
  if (self->capacity != old_capacity) {
    old_ring = g_steal_pointer (&self->ring);
    g_clear_pointer (&self->tails, gst_clv_block_free);
  }
  return gst_clv_accumulator_reserve_state (self, error) && build_kernels (self, error) &&
      replay (
          self, old_ring ? old_ring : self->ring, old_capacity, frames_held (self, stored), error);
}
