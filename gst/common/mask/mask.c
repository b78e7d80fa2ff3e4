/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mask.h"

#include <math.h>

#include "blend.cl.h"
#include "kernels/common/mask/mask-args.h"
#include "matte.h"
#include "regions.h"

/* The host fills one table while kernels of earlier frames still read the others. */
#define N_TABLES 3
#define WORD_BITS 32

/* The picture in which crowds of detections are held. See kernels/common/mask/mask-args.h. */
typedef struct {
  GstClvBlock *block;
  cl_int2 size; /* Of the picture that it shows; 0 while it is empty. */
  guint age;    /* Of its newest detection, in frames. */
} Trail;

typedef enum {
  KERNEL_BLEND,
  KERNEL_DRAW,
  KERNEL_HOLD,
  KERNEL_BLEND_HARD, /* Only in the GPU shape. */
  N_KERNELS,
} Kernel;

struct _GstClvMask {
  GstClvEngine *engine;
  GstPad *sinkpad;
  gulong probe;
  const GstClvMaskSettings *settings; /* NULL while the mask is not in use. */
  GstClvSample sample;
  GstClvKernelRequest *request; /* For each Kernel, and for @sample. */
  GstClvKernel *plain[N_KERNELS];

  GstClvRegions regions;
  Trail trail;
  GArray *bounds;
  MaskArgs args;
  GstClvMatte matte;
  GstClvBlock *tables[N_TABLES];
  guint current_table;
  GArray *table; /* A copy of tables[current_table], as 32-bit words. */
};

static void
forget_detections (GstClvMask *mask)
{
  gst_clv_regions_forget (&mask->regions);
  mask->trail.size = (cl_int2){ 0 };
}

/* Detections from before a seek say nothing about the frames after it. */
static GstPadProbeReturn
watch_events (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const GstEventType type = GST_EVENT_TYPE (GST_PAD_PROBE_INFO_EVENT (info));
  GstClvMask *mask = data;

  if (type == GST_EVENT_FLUSH_STOP)
    forget_detections (mask);
  if (type == GST_EVENT_EOS) {
    gst_clv_regions_end_stream (&mask->regions);
    gst_clv_matte_review (&mask->matte, GST_PAD_PARENT (pad), TRUE);
  }
  return GST_PAD_PROBE_OK;
}

static GstClvMask *
mask_new (GstClvFilter *filter)
{
  GstClvMask *mask = g_new0 (GstClvMask, 1);

  mask->engine = gst_clv_filter_get_engine (filter);
  gst_clv_regions_init (&mask->regions, filter);
  mask->bounds = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));
  mask->sinkpad = GST_BASE_TRANSFORM_SINK_PAD (filter);
  mask->probe = gst_pad_add_probe (mask->sinkpad,
      GST_PAD_PROBE_TYPE_EVENT_FLUSH | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, watch_events, mask,
      NULL);
  return mask;
}

void
gst_clv_mask_free (GstClvMask *mask)
{
  gst_pad_remove_probe (mask->sinkpad, mask->probe);
  gst_clv_kernel_request_cancel (mask->request);
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (mask->plain[i]);
  gst_clv_regions_clear (&mask->regions);
  gst_clv_block_free (mask->trail.block);
  g_array_unref (mask->bounds);
  gst_clv_matte_clear (&mask->matte);
  for (guint i = 0; i < N_TABLES; i++)
    gst_clv_block_free (mask->tables[i]);
  g_clear_pointer (&mask->table, g_array_unref);
  g_free (mask);
}

gboolean
gst_clv_mask_is_in_use (const GstClvMask *mask)
{
  return mask && mask->settings;
}

gboolean
gst_clv_mask_is_set (const GstClvMaskSettings *settings)
{
  return gst_clv_regions_are_set (settings) || settings->matte != GST_CLV_MATTE_NONE;
}

static gboolean
check_layouts (const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  const gboolean same_colors = in->kind == out->kind &&
      (gst_clv_layout_is_video (in) ? in->video.finfo == out->video.finfo &&
                  gst_video_colorimetry_is_equal (&in->video.colorimetry, &out->video.colorimetry)
                                    : in->n_components == out->n_components);

  if (same_colors && in->width == out->width && in->height == out->height)
    return TRUE;
  g_set_error_literal (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "region, roi-type, matte and invert keep parts of the input, so the output must have its "
      "format and size. Put clconvertscale after this element to change those.");
  return FALSE;
}

/* A table has the regions, and then a bit for each of them in every row and column of tiles. */
static gsize
count_table_words (gint width, gint height, gsize n_regions)
{
  return n_regions * 4 +
      gst_clv_divide_up (n_regions, WORD_BITS) *
      (gst_clv_divide_up (height, MASK_TILE) + gst_clv_divide_up (width, MASK_TILE));
}

/* Allocates all tables at once, so that regions that appear or move later allocate nothing. */
static gboolean
reserve_tables (GstClvMask *mask, gint width, gint height, gsize n_regions, GError **error)
{
  gsize capacity = GST_CLV_MAX_REGIONS;

  while (capacity < n_regions)
    capacity *= 2;
  const gsize size = count_table_words (width, height, capacity) * sizeof (cl_uint);
  if (mask->table && gst_clv_block_get_size (mask->tables[0]) >= size)
    return TRUE;

  g_clear_pointer (&mask->table, g_array_unref);
  for (guint i = 0; i < N_TABLES; i++) {
    if (!gst_clv_block_reserve (&mask->tables[i], mask->engine, size, error) ||
        !gst_clv_block_commit (mask->tables[i], error))
      return FALSE;
  }
  mask->table = g_array_new (FALSE, FALSE, sizeof (cl_uint));
  return TRUE;
}

gboolean
gst_clv_mask_configure (GstClvMask **mask, GstClvFilter *filter, const GstClvMaskSettings *settings,
    const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvMask *self = *mask;

  /* A frame that is dropped as late would lose the detections that are to be held. */
  gst_clv_filter_set_needs_every_frame (filter, gst_clv_regions_get_hold (settings) > 0);
  if (self)
    self->settings = NULL;
  if (!gst_clv_mask_is_set (settings) && !settings->invert) {
    if (self)
      forget_detections (self);
    return TRUE;
  }
  if (!gst_clv_regions_check (settings, error) || !check_layouts (in, out, error))
    return FALSE;

  if (!self)
    self = *mask = mask_new (filter);
  self->settings = settings;
  self->sample = in->sample;
  return TRUE;
}

gboolean
gst_clv_mask_build (GstClvMask *mask, GError **error)
{
  if (!gst_clv_mask_is_in_use (mask))
    return TRUE;

  g_autofree gchar *options = g_strdup_printf ("-DSAMPLE=%d", mask->sample);
  const GstClvKernelSpec spec = { blend_cl, options,
    { "blend", "draw", "hold", mask->engine->shape == GST_CLV_SHAPE_GPU ? "blend_hard" : NULL } };
  return gst_clv_kernel_request_want (
      &mask->request, mask->engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error);
}

/* Until the requested build is ready, a live stream uses an uncached build of the same program,
 * which compiles sooner. */
static GstClvKernel *
get_kernel (GstClvMask *mask, Kernel which, GError **error)
{
  const GstClvKernelSpec *spec = &mask->request->spec;

  if (gst_clv_kernel_request_poll (mask->request, NULL))
    return mask->request->built.kernels[which];
  gst_clv_kernel_ensure_plain (
      &mask->plain[which], mask->engine, spec->source, spec->options, spec->names[which], error);
  return mask->plain[which];
}

/* Drops the regions that change no pixel of the picture. */
static void
find_bounds (GstClvMask *mask, GArray *boxes)
{
  const MaskArgs *args = &mask->args;

  g_array_set_size (mask->bounds, 0);
  for (guint i = 0; i < boxes->len; i++) {
    const GstClvBox box = g_array_index (boxes, GstClvBox, i);
    const gint x = MAX (box.left - args->reach, 0), y = MAX (box.top - args->reach, 0);
    const GstVideoRectangle bound = { x, y, MIN (box.right + args->reach, args->width) - x,
      MIN (box.bottom + args->reach, args->height) - y };

    if (bound.w > 0 && bound.h > 0) {
      g_array_index (boxes, GstClvBox, mask->bounds->len) = box;
      g_array_append_val (mask->bounds, bound);
    }
  }
  g_array_set_size (boxes, mask->bounds->len);
}

static void
mark_tiles (cl_uint *bits, gsize words, guint region, gint first, gint length)
{
  for (gint tile = first / MASK_TILE; tile <= (first + length - 1) / MASK_TILE; tile++)
    bits[tile * words + region / WORD_BITS] |= 1U << region % WORD_BITS;
}

static GArray *
make_table (GstClvMask *mask, GArray *boxes)
{
  MaskArgs *args = &mask->args;
  const guint count = boxes->len;
  GArray *table = g_array_new (FALSE, TRUE, sizeof (cl_uint));

  args->words = (cl_int) gst_clv_divide_up (count, WORD_BITS);
  args->row_bits = (cl_int) count * 4;
  args->column_bits =
      args->row_bits + args->words * (cl_int) gst_clv_divide_up (args->height, MASK_TILE);

  g_array_append_vals (table, boxes->data, count * 4);
  g_array_set_size (table, count_table_words (args->width, args->height, count));
  for (guint i = 0; i < count; i++) {
    const GstVideoRectangle *bound = &g_array_index (mask->bounds, GstVideoRectangle, i);

    mark_tiles (
        &g_array_index (table, cl_uint, args->row_bits), args->words, i, bound->y, bound->h);
    mark_tiles (
        &g_array_index (table, cl_uint, args->column_bits), args->words, i, bound->x, bound->w);
  }
  return table;
}

static gboolean
write_table (GstClvMask *mask, GArray *boxes, GError **error)
{
  find_bounds (mask, boxes);

  g_autoptr (GArray) table = make_table (mask, boxes);
  const gsize size = table->len * sizeof (cl_uint);

  if (!reserve_tables (mask, mask->args.width, mask->args.height, boxes->len, error))
    return FALSE;
  if (size == 0 ||
      (table->len == mask->table->len && !memcmp (table->data, mask->table->data, size)))
    return TRUE;

  const guint next = (mask->current_table + 1) % N_TABLES;
  if (!gst_clv_block_write (mask->tables[next], table->data, size, error))
    return FALSE;
  mask->current_table = next;
  g_array_unref (mask->table);
  mask->table = g_steal_pointer (&table);
  return TRUE;
}

#define MASK_ARGS(mask) \
  GST_CLV_VALUE ((mask)->args), GST_CLV_READ ((mask)->tables[(mask)->current_table]), \
      GST_CLV_READ ((mask)->args.matte_height ? (mask)->matte.rows : NULL), \
      GST_CLV_READ ((mask)->args.has_trail ? (mask)->trail.block : NULL)

void
gst_clv_mask_list_args (const GstClvMask *mask, GstClvArg args[GST_CLV_MASK_N_ARGS])
{
  memcpy (args, (GstClvArg[]){ MASK_ARGS (mask) }, sizeof (GstClvArg[GST_CLV_MASK_N_ARGS]));
}

/* Ages the trail by a frame, and draws the frame's crowd into it. */
static gboolean
update_trail (GstClvMask *mask, GError **error)
{
  const MaskArgs *args = &mask->args;
  const cl_uint hold = gst_clv_regions_get_hold (mask->settings);
  Trail *trail = &mask->trail;
  const cl_int2 old_size = trail->size;

  trail->age = mask->regions.crowd->len > 0 ? 0 : trail->age + 1;
  if (trail->age > 0 && (trail->age > hold || !old_size.s[0])) {
    trail->size = (cl_int2){ 0 };
    return TRUE;
  }

  const gboolean is_scaled =
      old_size.s[0] && (old_size.s[0] != args->width || old_size.s[1] != args->height);
  g_autoptr (GstClvBlock) old = is_scaled ? g_steal_pointer (&trail->block) : NULL;
  GstClvKernel *kernel = get_kernel (mask, KERNEL_HOLD, error);

  trail->size = (cl_int2){ 0 };
  if (!kernel ||
      !gst_clv_block_reserve (
          &trail->block, mask->engine, sizeof (cl_uint) * args->pitch * args->height, error) ||
      !write_table (mask, mask->regions.crowd, error))
    return FALSE;

  const GstClvArg list[] = { MASK_ARGS (mask), GST_CLV_VALUE (hold), GST_CLV_VALUE (old_size),
    GST_CLV_READ (old),
    old_size.s[0] && !old ? GST_CLV_UPDATE (trail->block) : GST_CLV_WRITE (trail->block) };
  trail->size = (cl_int2){ { args->width, args->height } };
  return gst_clv_kernel_run_over (
      kernel, args->pitch / MASK_RUN, args->height, list, G_N_ELEMENTS (list), error);
}

gboolean
gst_clv_mask_begin_frame (
    GstClvMask *mask, const GstClvFrame *in, const GstClvFrame *companion, GError **error)
{
  if (!gst_clv_mask_is_in_use (mask))
    return TRUE;

  const GstClvMaskSettings *settings = mask->settings;
  mask->args = (MaskArgs){
    .width = in->layout.width,
    .height = in->layout.height,
    .n_fields = in->layout.n_fields,
    .is_ellipse = settings->region_shape == GST_CLV_REGION_ELLIPSE,
    .feather = (cl_float) settings->feather,
    .reach = (cl_int) ceil (settings->feather),
    .pitch = GST_ROUND_UP_N (in->layout.width, MASK_TILE),
  };
  if (!gst_clv_regions_find (&mask->regions, settings, in, error) || !update_trail (mask, error))
    return FALSE;

  mask->args.has_trail = mask->trail.size.s[0] > 0;
  /* With no regions or matte, `invert` asks for m = 0, which kernels compute without inverting. */
  mask->args.inverts = settings->invert && gst_clv_mask_is_set (settings);
  if (settings->matte != GST_CLV_MATTE_NONE) {
    if (!gst_clv_matte_read (&mask->matte, mask->engine, companion, settings->matte_channel,
            mask->args.width, mask->args.pitch, error))
      return FALSE;
    gst_clv_matte_review (&mask->matte, GST_PAD_PARENT (mask->sinkpad), FALSE);
    mask->args.matte_height = companion->layout.height;
  }
  return write_table (mask, mask->regions.boxes, error);
}

const GArray *
gst_clv_mask_get_bounds (const GstClvMask *mask)
{
  return gst_clv_mask_is_in_use (mask) && !mask->args.inverts && !mask->args.matte_height &&
          !mask->args.has_trail
      ? mask->bounds
      : NULL;
}

static void
find_subsampling (const GstClvLayout *layout, guint component, cl_int *shift_x, cl_int *shift_y)
{
  const gboolean is_yuv = layout->kind == GST_CLV_KIND_YUV;

  *shift_x = is_yuv ? (cl_int) layout->video.finfo->w_sub[component] : 0;
  *shift_y = is_yuv ? (cl_int) layout->video.finfo->h_sub[component] : 0;
}

gboolean
gst_clv_mask_draw (GstClvMask *mask, const GstClvLayout *layout, guint component,
    GstClvBlock *floats, cl_int pitch, GError **error)
{
  const GstClvComponent plane = layout->components[component];
  cl_int shift_x, shift_y;

  find_subsampling (layout, component, &shift_x, &shift_y);
  const GstClvArg args[] = { MASK_ARGS (mask), GST_CLV_VALUE (plane), GST_CLV_VALUE (shift_x),
    GST_CLV_VALUE (shift_y), GST_CLV_WRITE (floats), GST_CLV_VALUE (pitch) };
  GstClvKernel *draw = get_kernel (mask, KERNEL_DRAW, error);
  return draw &&
      gst_clv_kernel_run_over (draw, (gint) gst_clv_divide_up (plane.width, MASK_RUN), plane.height,
          args, G_N_ELEMENTS (args), error);
}

static PlaneArgs
describe_plane (const GstClvFrame *in, const GstClvFrame *out, guint index)
{
  const GstClvLayout *layout = &in->layout;
  const GstClvPlane from = gst_clv_layout_get_plane (layout, index);
  guint first = 0;

  while (index > 0 && GST_VIDEO_INFO_COMP_PLANE (&layout->video, first) != index)
    first++;

  PlaneArgs plane = {
    .in = layout->components[first],
    .out = out->layout.components[first],
    .samples = (cl_int) (from.row_size / layout->sample_size),
    .channels = layout->components[first].step / (cl_int) layout->sample_size,
    .packed_luma = -1,
    .unused_bits = (cl_int) layout->shift,
  };

  if (layout->kind == GST_CLV_KIND_YUV && first == GST_VIDEO_COMP_Y && plane.channels == 2)
    plane.packed_luma = plane.in.offset != from.offset;
  plane.in.offset = from.offset;
  plane.out.offset = gst_clv_layout_get_plane (&out->layout, index).offset;
  find_subsampling (layout, first, &plane.shift_x, &plane.shift_y);
  return plane;
}

gboolean
gst_clv_mask_blend (GstClvMask *mask, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  if (!gst_clv_mask_is_in_use (mask))
    return TRUE;

  Planes planes = { .count = (cl_int) gst_clv_layout_count_planes (&in->layout) };
  gsize runs = 0, rows = 0;

  for (gint i = 0; i < planes.count; i++) {
    planes.at[i] = describe_plane (in, out, i);
    runs = MAX (runs, gst_clv_divide_up (planes.at[i].samples, MASK_RUN));
    rows += gst_clv_divide_up (planes.at[i].in.height, BLENDED_ROWS);
  }

  const GstClvArg args[] = { MASK_ARGS (mask), GST_CLV_VALUE (planes), GST_CLV_READ (in->block),
    GST_CLV_WRITE (out->block) };
  const gboolean is_hard = mask->engine->shape == GST_CLV_SHAPE_GPU && IS_HARD (mask->args);
  GstClvKernel *blend = get_kernel (mask, is_hard ? KERNEL_BLEND_HARD : KERNEL_BLEND, error);
  return blend &&
      gst_clv_kernel_run_over (blend, (gint) runs, (gint) rows, args, G_N_ELEMENTS (args), error);
}
