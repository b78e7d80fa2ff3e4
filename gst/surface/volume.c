/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "volume.h"

#include <gst/clvision/gstclvpicture.h>
#include <math.h>

#include "camera/color-input.h"

#include "frustum.h"
#include "fusion.cl.h"
#include "kernels/clvision/run-lengths.h"
#include "pixel-colors.cl.h"

#define GPU_ITEMS 128
/* The work-groups that share the bricks, for each compute unit. */
#define CPU_GROUPS 8
#define GPU_GROUPS 64
#define COLORS_SIZE (GST_CLV_BRICK_VOXELS * sizeof (cl_int))

G_STATIC_ASSERT (G_N_ELEMENTS (((GstClvTally *) NULL)->n_new_in_segment) == GST_CLV_MAX_SEGMENTS);

enum {
  MEASURE_PIXELS,
  CLAIM_SLOTS,
  OPEN_BRICKS,
  UPDATE_VOXELS,
  TABLE_KERNELS,
  N_KERNELS = TABLE_KERNELS + 2
};

enum {
  /* For each pixel. */
  DEPTHS,
  PIXEL_COLORS,
  BOXES,
  WINS,

  TALLY,
  N_BLOCKS
};

typedef struct {
  GstClvVolume volume;
  GstClvEngine *engine;
  GstClvKernel *kernels[N_KERNELS];
  GstClvSample built_for;
  GstClvKernel *sample_colors;
  GstClvBlock *blocks[N_BLOCKS];
  /* A refused frame has left its entries in the table. A mesher ignores them, but the table must be
   * rebuilt before the next frame. */
  gboolean has_stale_entries;

  GstClvRayTable rays;
  GstClvFieldOfView view;
  GstClvColorInput lens;
  /* Of the current frame. */
  GstClvFrustum frustum;
  cl_uint n_pixels;
} Fuser;

#define READ(block) GST_CLV_READ (self->blocks[block])
#define WRITE(block) GST_CLV_WRITE (self->blocks[block])
#define UPDATE(block) GST_CLV_UPDATE (self->blocks[block])
#define ARGS(...) \
  (const GstClvArg[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const GstClvArg[]){ __VA_ARGS__ }))

GstClvVolume *
gst_clv_volume_new (GstClvEngine *engine)
{
  Fuser *self = g_new0 (Fuser, 1);

  self->engine = self->volume.table.engine = engine;
  self->volume.table.kernels = self->kernels + TABLE_KERNELS;
  return &self->volume;
}

void
gst_clv_volume_free (GstClvVolume *volume)
{
  Fuser *self = (Fuser *) volume;

  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (self->kernels[i]);
  for (guint i = 0; i < N_BLOCKS; i++)
    gst_clv_block_free (self->blocks[i]);
  gst_clv_kernel_free (self->sample_colors);
  gst_clv_ray_table_clear (&self->rays);
  gst_clv_block_free (volume->table.slots);
  gst_clv_block_free (volume->keys);
  gst_clv_block_free (volume->bricks);
  gst_clv_block_free (volume->colors);
  g_free (self);
}

void
gst_clv_volume_reset (GstClvVolume *volume, gdouble voxel_size)
{
  volume->voxel_size = voxel_size;
  volume->n_frames = volume->n_bricks = volume->table.mask = 0;
}

static gboolean
build_kernels (Fuser *self, const GstClvLayout *depth, GError **error)
{
  static const gchar *const names[N_KERNELS] = { "measure_pixels", "claim_slots", "open_bricks",
    "update_voxels", GST_CLV_HASH_TABLE_KERNELS };

  if (self->volume.table.items && self->built_for == depth->sample)
    return TRUE;

  g_autoptr (GString) options = g_string_new (NULL);
  gst_clv_layout_define (depth, "DEPTH", options);
  self->built_for = depth->sample;
  self->volume.table.items = gst_clv_kernel_ensure_sized (
      self->kernels, names, N_KERNELS, self->engine, fusion_cl, options->str, GPU_ITEMS, error);
  return self->volume.table.items > 0;
}

static gboolean
reserve_words (Fuser *self, guint block, gsize words_a_pixel, GError **error)
{
  return gst_clv_block_reserve (
      &self->blocks[block], self->engine, self->n_pixels * words_a_pixel * sizeof (cl_uint), error);
}

static gboolean
measure_pixels (Fuser *self, const GstClvFusion *job, GError **error)
{
  const GstClvLayout *layout = &job->depth->layout;
  const GstClvDepthArgument depth = gst_clv_describe_depth (layout, job->camera, job->rules);
  GstClvBlock *rays =
      gst_clv_ray_table_get (&self->rays, self->engine, job->camera, job->depth, error);

  return rays && reserve_words (self, DEPTHS, 1, error) && reserve_words (self, BOXES, 2, error) &&
      gst_clv_block_reserve (&self->blocks[TALLY], self->engine, sizeof (GstClvTally), error) &&
      gst_clv_kernel_run_over (self->kernels[MEASURE_PIXELS], self->frustum.pitch, layout->height,
          ARGS (GST_CLV_READ (job->depth->block), GST_CLV_READ (rays), WRITE (DEPTHS),
              WRITE (BOXES), WRITE (TALLY), GST_CLV_VALUE (depth), GST_CLV_VALUE (self->frustum)),
          error);
}

static gboolean
sample_colors (Fuser *self, const GstClvFrame *color, GError **error)
{
  const GstClvPictureLayout picture = gst_clv_picture_for_reading (&color->layout);
  const cl_int width = self->view.width, height = self->view.height;
  const cl_int n_runs = (cl_int) gst_clv_divide_up (
      width, self->engine->shape == GST_CLV_SHAPE_CPU ? CLV_CPU_RUN : CLV_GPU_RUN);
  g_autoptr (GString) options = g_string_new (NULL);

  g_string_printf (
      options, "-DSAME_SIZE=%d", color->layout.width == width && color->layout.height == height);
  gst_clv_picture_define (&color->layout, "COLOR", options);
  return gst_clv_kernel_ensure (&self->sample_colors, self->engine, pixel_colors_cl, options->str,
             "sample_colors", error) &&
      reserve_words (self, PIXEL_COLORS, 1, error) &&
      gst_clv_kernel_run_over (self->sample_colors, n_runs, height,
          ARGS (GST_CLV_READ (color->block), WRITE (PIXEL_COLORS), GST_CLV_VALUE (picture),
              GST_CLV_VALUE (width), GST_CLV_VALUE (height), GST_CLV_VALUE (self->frustum.pitch),
              GST_CLV_VALUE (n_runs)),
          error);
}

/* Moves the @size bytes that @block holds for each brick to a block for @room bricks. If the larger
 * block cannot be allocated, @block stays as it is. */
static gboolean
grow_block (Fuser *self, GstClvBlock **block, gsize size, guint room, GError **error)
{
  const gsize used = *block ? self->volume.n_bricks * size : 0;

  if (*block && gst_clv_block_get_size (*block) >= (guint64) room * size)
    return TRUE;

  g_autoptr (GstClvBlock) larger = gst_clv_block_new (self->engine, (guint64) room * size, error);
  if (!larger || (used > 0 && !gst_clv_block_copy (*block, 0, larger, 0, used, error)))
    return FALSE;
  gst_clv_block_free (*block);
  *block = g_steal_pointer (&larger);
  return TRUE;
}

static gboolean
make_room_for_bricks (Fuser *self, guint count, const GstClvFusion *job, GError **error)
{
  GstClvVolume *volume = &self->volume;
  const guint64 device_limit = self->engine->info->max_allocation / sizeof (GstClvBrick);
  const guint room =
      count <= volume->room ? volume->room : MIN (MIN (2 * count, job->max_bricks), device_limit);

  if (count > room) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The map is full: %s holds %u blocks in one buffer. The surface so far was sent on. Raise "
        "voxel-size, or set max-depth.",
        self->engine->info->name, room);
    return FALSE;
  }
  if (!grow_block (self, &volume->keys, sizeof (cl_int4), room, error) ||
      !grow_block (self, &volume->bricks, sizeof (GstClvBrick), room, error) ||
      ((job->color || volume->colors) &&
          !grow_block (self, &volume->colors, COLORS_SIZE, room, error)))
    return FALSE;
  volume->room = room;
  return TRUE;
}

/* Waits for the count of new bricks, and checks that there are at most @n_spare. */
static gboolean
read_tally (Fuser *self, const GstClvFusion *job, guint n_spare, guint *n_new, GError **error)
{
  const GstClvTally *tally = gst_clv_block_map (self->blocks[TALLY], GST_MAP_READ, error);

  if (!tally)
    return FALSE;
  *n_new = tally->n_new;
  const cl_uint errors = tally->errors;
  gst_clv_block_unmap (self->blocks[TALLY]);

  if (*n_new <= n_spare)
    return gst_clv_hash_table_check (errors, error);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "The map is full: it has %u blocks, and a frame would take it past max-blocks=%u. The "
      "surface so far was sent on. Raise max-blocks or voxel-size, or set max-depth.",
      self->volume.n_bricks, job->max_bricks);
  return FALSE;
}

static gboolean
open_bricks (Fuser *self, const GstClvFusion *job, guint *n_new, GError **error)
{
  GstClvVolume *volume = &self->volume;
  GstClvHashTable *table = &volume->table;
  const cl_uint n_spare = MAX (job->max_bricks, volume->n_bricks) - volume->n_bricks;
  /* A segment is whole runs of pixels. */
  GstClvSegments pixels =
      gst_clv_divide_into_segments (self->engine, MAX (table->items, 8), self->n_pixels);

  pixels.grid.items[0] = table->items;
  return reserve_words (self, WINS, 1, error) &&
      gst_clv_block_reserve (&volume->keys, self->engine, sizeof (cl_int4), error) &&
      gst_clv_hash_table_make_room (table, volume->keys, volume->n_bricks,
          volume->n_bricks + n_spare, self->blocks[TALLY], error) &&
      gst_clv_kernel_run (self->kernels[CLAIM_SLOTS], &pixels.grid,
          ARGS (READ (BOXES), GST_CLV_UPDATE (table->slots), GST_CLV_READ (volume->keys),
              UPDATE (WINS), UPDATE (TALLY), GST_CLV_VALUE (self->frustum),
              GST_CLV_VALUE (self->n_pixels), GST_CLV_VALUE (table->mask), GST_CLV_VALUE (n_spare),
              GST_CLV_VALUE (pixels.length)),
          error) &&
      read_tally (self, job, n_spare, n_new, error) &&
      make_room_for_bricks (self, MAX (volume->n_bricks + *n_new, 1), job, error) &&
      (*n_new == 0 ||
          gst_clv_kernel_run (self->kernels[OPEN_BRICKS], &pixels.grid,
              ARGS (READ (BOXES), GST_CLV_UPDATE (table->slots), GST_CLV_UPDATE (volume->keys),
                  UPDATE (WINS), READ (TALLY), GST_CLV_VALUE (self->frustum),
                  GST_CLV_VALUE (self->n_pixels), GST_CLV_VALUE (table->mask),
                  GST_CLV_VALUE (volume->n_bricks), GST_CLV_VALUE (pixels.length)),
              error));
}

static gboolean
update_voxels (Fuser *self, const GstClvFusion *job, cl_uint n_bricks, GError **error)
{
  const GstClvVolume *volume = &self->volume;
  const gsize n_groups = (gsize) self->engine->info->compute_units *
      (self->engine->shape == GST_CLV_SHAPE_CPU ? CPU_GROUPS : GPU_GROUPS);
  const GstClvGrid grid = { { MIN (n_groups, n_bricks), 1 }, { volume->table.items, 1 } };
  const cl_int has_colors = volume->colors != NULL, paints = job->color != NULL;
  /* Multiples of the golden ratio spread evenly. They stay clear of 0 and 1, which would make an
   * even colour creep. */
  const cl_float rounding =
      (cl_float) (0.001 + 0.998 * fmod (0.5 + (gdouble) volume->n_frames * 0.6180339887, 1));

  gst_clv_color_input_set_camera (&self->lens, job->camera);
  self->lens.argument.picture[0] = job->depth->layout.components[0];
  return gst_clv_kernel_run (self->kernels[UPDATE_VOXELS], &grid,
      ARGS (READ (DEPTHS), READ (PIXEL_COLORS), GST_CLV_READ (volume->keys),
          GST_CLV_UPDATE (volume->bricks), GST_CLV_UPDATE (volume->colors),
          GST_CLV_VALUE (self->frustum), GST_CLV_VALUE (self->lens.argument),
          GST_CLV_VALUE (volume->n_bricks), GST_CLV_VALUE (n_bricks), GST_CLV_VALUE (has_colors),
          GST_CLV_VALUE (paints), GST_CLV_VALUE (rounding)),
      error);
}

gboolean
gst_clv_volume_add (GstClvVolume *volume, const GstClvFusion *job, GError **error)
{
  Fuser *self = (Fuser *) volume;
  const GstClvLayout *layout = &job->depth->layout;
  guint n_new = 0;

  self->n_pixels = GST_ROUND_UP_16 (layout->width) * layout->height;
  if (self->n_pixels > GST_CLV_MAX_FUSED_PIXELS) {
    return gst_clv_refuse (error,
        "Depth frames of %dx%d are too large to fuse. Scale them to at most 33 million pixels.",
        layout->width, layout->height);
  }
  gst_clv_field_of_view_update (&self->view, job->camera, layout->width, layout->height);
  if (!gst_clv_frustum_init (
          &self->frustum, &self->view, &job->pose, volume->voxel_size, job->truncation, error) ||
      !build_kernels (self, layout, error) || !measure_pixels (self, job, error) ||
      (job->color && !sample_colors (self, job->color, error)))
    return FALSE;

  if (self->has_stale_entries) {
    g_clear_pointer (&self->blocks[WINS], gst_clv_block_free);
    volume->table.mask = 0;
  }
  self->has_stale_entries = !open_bricks (self, job, &n_new, error) ||
      !update_voxels (self, job, volume->n_bricks + n_new, error);
  if (self->has_stale_entries)
    return FALSE;
  volume->n_bricks += n_new;
  volume->n_frames++;
  return TRUE;
}
