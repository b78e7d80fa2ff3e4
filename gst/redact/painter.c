/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "painter.h"

#include <math.h>

#include "clvision/picture/color.h"
#include "redact.cl.h"

/* The host fills one table while kernels of earlier frames still read the others. */
#define N_TABLES 3
/* Room for the most boxes that a frame may have, at usual sizes, so that new boxes allocate
 * nothing. */
#define TABLE_BYTES (1 << 18)
#define MEANS_BYTES (1 << 21)
/* A cell of one pixel would hide nothing. */
#define MIN_CELL_SIZE 2
/* A CPU finds a band in its cache after copying it. A GPU needs more work-items. */
#define CPU_BAND_ROWS 32
#define GPU_BAND_ROWS 8
/* Patches are divided until each compute unit has this many work-groups. */
#define GROUPS_PER_UNIT 8

typedef enum {
  KERNEL_MEASURE,
  KERNEL_PAINT,
  N_KERNELS,
} Kernel;

typedef struct {
  GstClvBox box;
  gdouble cell_size;
} Cover;

struct _GstClvPainter {
  GstClvEngine *engine;
  const GstClvRedactSettings *settings;
  GstClvKernelRequest *request;
  GstClvKernel *plain[N_KERNELS];

  RedactArgs args;
  gint size[2];   /* The picture's, in whole chroma samples. */
  GArray *covers; /* In the order of painting. */
  gint n_cells;
  gint most_cells; /* Of one patch. */

  GstClvBlock *means;
  GstClvBlock *tables[N_TABLES];
  guint current_table;
  GArray *table; /* The host's copy of tables[current_table], as 32-bit words. */
};

GstClvPainter *
gst_clv_painter_new (GstClvEngine *engine)
{
  GstClvPainter *painter = g_new0 (GstClvPainter, 1);

  painter->engine = engine;
  painter->covers = g_array_new (FALSE, FALSE, sizeof (Cover));
  return painter;
}

void
gst_clv_painter_free (GstClvPainter *painter)
{
  gst_clv_kernel_request_cancel (painter->request);
  for (guint i = 0; i < N_KERNELS; i++)
    gst_clv_kernel_free (painter->plain[i]);
  gst_clv_block_free (painter->means);
  for (guint i = 0; i < N_TABLES; i++)
    gst_clv_block_free (painter->tables[i]);
  g_clear_pointer (&painter->table, g_array_unref);
  g_array_unref (painter->covers);
  g_free (painter);
}

static cl_float4
encode_color (const GstClvLayout *layout, guint argb)
{
  const GstClvTransform encoding = gst_clv_color_get_encoding (layout);
  const gdouble alpha = layout->has_alpha ? (argb >> 24) / 255.0 : 1;
  gdouble rgb[] = { (argb >> 16 & 255) / 255.0, (argb >> 8 & 255) / 255.0, (argb & 255) / 255.0 };
  cl_float4 color = { .s[3] = (cl_float) round (alpha * layout->max_value) };

  if (layout->kind == GST_CLV_KIND_GRAY)
    rgb[0] = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
  for (guint c = 0; c < 3; c++) {
    const gdouble *row = encoding.rows[c];
    const gdouble sample = row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2] + row[3];

    color.s[c] = (cl_float) round (CLAMP (sample, 0, layout->max_value));
  }
  return color;
}

gboolean
gst_clv_painter_configure (GstClvPainter *painter, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, GError **error)
{
  const GstVideoFormatInfo *format = layout->video.finfo;
  const gint shift_x = (gint) format->w_sub[GST_VIDEO_COMP_U];
  const gint shift_y = format->h_sub[GST_VIDEO_COMP_U] ? layout->n_fields : 0;
  const gint band_rows =
      painter->engine->shape == GST_CLV_SHAPE_CPU ? CPU_BAND_ROWS << (shift_y > 0) : GPU_BAND_ROWS;

  painter->settings = settings;
  painter->size[0] = GST_ROUND_UP_N (layout->width, 1 << shift_x);
  painter->size[1] = GST_ROUND_UP_N (layout->height, 1 << shift_y);
  painter->args = (RedactArgs){
    .color = encode_color (layout, settings->color),
    .chroma_shifts = { { shift_x, shift_y } },
    .n_planes = (cl_int) gst_clv_layout_count_planes (layout),
    .unused_bits = (cl_int) layout->shift,
    .method = settings->method,
    .is_ellipse = settings->mask.region_shape == GST_CLV_REGION_ELLIPSE,
    .feather = (cl_float) settings->mask.feather,
    .n_bands = (cl_int) gst_clv_divide_up (painter->size[1], band_rows),
    .band_rows = band_rows,
  };

  g_autofree gchar *options = g_strdup_printf ("-DSAMPLE=%d", layout->sample);
  const GstClvKernelSpec spec = { redact_cl, options, { "measure", "paint" } };
  return gst_clv_kernel_request_want (
      &painter->request, painter->engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error);
}

/* Until the request is built, a live stream runs a plain build of the same source. That build skips
 * the cache, and so is quicker. */
static GstClvKernel *
get_kernel (GstClvPainter *painter, Kernel which, GError **error)
{
  const GstClvKernelSpec *spec = &painter->request->spec;

  if (gst_clv_kernel_request_poll (painter->request, NULL))
    return painter->request->built.kernels[which];
  gst_clv_kernel_ensure_plain (&painter->plain[which], painter->engine, spec->source, spec->options,
      spec->names[which], error);
  return painter->plain[which];
}

static void
add_covers (GstClvPainter *painter, const GArray *boxes, gboolean are_strips)
{
  /* Held boxes are last in @boxes. They are painted first, so that a detection lies above its
   * past. */
  for (guint i = boxes->len; i-- > 0;) {
    const GstClvBox box = g_array_index (boxes, GstClvBox, i);
    const gdouble width = box.right - box.left, height = box.bottom - box.top;
    const gdouble size = are_strips ? height : MAX (width, height) / painter->settings->cells;
    const Cover cover = { box, MAX (size, MIN_CELL_SIZE) };

    if (box.left < painter->size[0] && box.top < painter->size[1] && box.right > 0 &&
        box.bottom > 0)
      g_array_append_val (painter->covers, cover);
  }
}

static gint
compare_cells (gconstpointer a, gconstpointer b)
{
  const Cover *one = a, *other = b;

  return (one->cell_size > other->cell_size) - (one->cell_size < other->cell_size);
}

gboolean
gst_clv_painter_plan (GstClvPainter *painter, const GArray *boxes, const GArray *strips)
{
  g_array_set_size (painter->covers, 0);
  add_covers (painter, strips, TRUE);
  add_covers (painter, boxes, FALSE);
  /* Coarse cells go on top, or a small box would show the detail of a large one around it. */
  g_array_sort (painter->covers, compare_cells);
  return painter->covers->len > 0;
}

static RedactPatch
make_patch (const GstClvPainter *painter, const Cover *cover)
{
  const RedactArgs *args = &painter->args;
  const gint starts[] = { cover->box.left, cover->box.top };
  const gint ends[] = { cover->box.right, cover->box.bottom };
  RedactPatch patch = { .first_cell = painter->n_cells };

  for (guint axis = 0; axis < 2; axis++) {
    const gint shift = args->chroma_shifts.s[axis], size = painter->size[axis];
    const gint start = MAX (starts[axis], 0), end = MIN (ends[axis], size);
    const gint length = end - start, units = length >> shift;
    /* An ellipse through the box's corners is the square root of 2 times the box's size. */
    const gint bulge =
        args->is_ellipse ? (gint) ceil ((ends[axis] - starts[axis]) * (G_SQRT2 - 1) / 2) : 0;
    const gint reach = GST_ROUND_UP_N (bulge + (gint) ceilf (args->feather), 1 << shift);
    const gint most = MIN (MIN (units, length / MIN_CELL_SIZE), GST_CLV_MAX_CELLS);
    const gint cells = MAX (MIN ((gint) (length / cover->cell_size + 0.5), most), 1);

    patch.grid.s[axis] = start;
    patch.grid.s[axis + 2] = end;
    patch.outline.s[axis] = starts[axis] - bulge;
    patch.outline.s[axis + 2] = ends[axis] + bulge;
    patch.bounds.s[axis] = MAX (start - reach, 0);
    patch.bounds.s[axis + 2] = MIN (end + reach, size);
    patch.cells.s[axis] = cells;
    patch.sizes.s[axis] = (cl_float) length / (cl_float) cells;
    patch.slopes.s[axis] = (cl_float) cells / (cl_float) length;
    patch.steps.s[axis] = (cl_int) gst_clv_divide_up ((gsize) units << REDACT_STEP_BITS, cells);
  }
  return patch;
}

/* Appends the list of patches for each band: a counting sort, which keeps their order. */
static void
list_bands (RedactArgs *args, GArray *table)
{
  const RedactPatch *patches = (RedactPatch *) table->data;
  g_autofree gint *next = g_new0 (gint, args->n_bands + 1);
  g_autofree gint *spans = g_new (gint, 2 * (gsize) args->n_patches + 1);

  args->band_starts = (cl_int) table->len;
  next[0] = args->band_starts + args->n_bands + 1;
  for (gint i = 0, *span = spans; i < args->n_patches; i++, span += 2) {
    span[0] = patches[i].bounds.s[1] / args->band_rows;
    span[1] = (patches[i].bounds.s[3] - 1) / args->band_rows;
    for (gint band = span[0]; band <= span[1]; band++)
      next[band + 1]++;
  }
  for (gint band = 0; band < args->n_bands; band++)
    next[band + 1] += next[band];

  g_array_append_vals (table, next, args->n_bands + 1);
  g_array_set_size (table, next[args->n_bands]);
  for (gint i = 0, *span = spans; i < args->n_patches; i++, span += 2) {
    for (gint band = span[0]; band <= span[1]; band++)
      g_array_index (table, cl_int, next[band]++) = i;
  }
}

static GArray *
make_table (GstClvPainter *painter)
{
  GArray *table = g_array_new (FALSE, FALSE, sizeof (cl_int));

  painter->args.n_patches = (cl_int) painter->covers->len;
  painter->n_cells = 0;
  painter->most_cells = 1;
  for (guint i = 0; i < painter->covers->len; i++) {
    const RedactPatch patch = make_patch (painter, &g_array_index (painter->covers, Cover, i));
    const gint n_cells = patch.cells.s[0] * patch.cells.s[1];

    g_array_append_vals (table, &patch, sizeof patch / sizeof (cl_int));
    painter->n_cells += n_cells;
    painter->most_cells = MAX (painter->most_cells, n_cells);
  }
  list_bands (&painter->args, table);
  return table;
}

static gsize
double_until (gsize size, gsize needed)
{
  while (size < needed)
    size *= 2;
  return size;
}

static gboolean
write_table (GstClvPainter *painter, GError **error)
{
  g_autoptr (GArray) table = make_table (painter);
  const gsize size = table->len * sizeof (cl_int);
  const guint next = (painter->current_table + 1) % N_TABLES;

  if (painter->table && painter->table->len == table->len &&
      !memcmp (painter->table->data, table->data, size))
    return TRUE;

  g_clear_pointer (&painter->table, g_array_unref);
  for (guint i = 0; i < N_TABLES; i++) {
    if (!gst_clv_block_reserve (
            &painter->tables[i], painter->engine, double_until (TABLE_BYTES, size), error) ||
        !gst_clv_block_commit (painter->tables[i], error))
      return FALSE;
  }
  if (!gst_clv_block_write (painter->tables[next], table->data, size, error))
    return FALSE;
  painter->current_table = next;
  painter->table = g_steal_pointer (&table);
  return TRUE;
}

static RedactPlane
describe_plane (const GstClvLayout *in, const GstClvLayout *out, guint index)
{
  const GstVideoFormatInfo *format = in->video.finfo;
  const GstClvPlane from = gst_clv_layout_get_plane (in, index);
  const GstClvPlane to = gst_clv_layout_get_plane (out, index);
  const gint size = (gint) in->sample_size;
  RedactPlane plane = {
    .components = { { 3, 3, 3, 3 } },
    .centres = { { 0.5F, 0.5F, 0.5F, 0.5F } },
    .in_offset = from.offset,
    .out_offset = to.offset,
    .in_stride = from.stride,
    .out_stride = to.stride,
    .samples = (cl_int) from.row_size / size,
    .rows = from.height,
    .spare_sample = -1,
  };

  for (guint c = 0; c < in->n_components; c++) {
    const GstClvComponent *component = &in->components[c];
    const gint step = component->step / size;

    if (format->plane[c] != index)
      continue;

    const gint first = (gint) (component->offset - from.offset) / size;
    for (gint i = 0; first + i * step < 4; i++) {
      plane.components.s[first + i * step] = (cl_int) c;
      plane.centres.s[first + i * step] =
          ((cl_float) i + 0.5F) * (cl_float) (1 << format->w_sub[c]);
    }
    if (first + component->width * step < plane.samples)
      plane.spare_sample = first + component->width * step;
    plane.unit_samples = MAX (plane.unit_samples, step);
    plane.shift_x = MAX (plane.shift_x, (cl_int) format->w_sub[c]);
    plane.shift_y = (cl_int) format->h_sub[c];
    plane.measured_rows = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, c, in->height);
  }
  return plane;
}

/* This also runs without patches, so that no driver first compiles the kernel when a face comes. */
static gboolean
measure (GstClvPainter *painter, const GstClvFrame *in, GError **error)
{
  GstClvKernel *kernel = get_kernel (painter, KERNEL_MEASURE, error);

  if (!kernel)
    return FALSE;

  const gsize patches = MAX (painter->args.n_patches, 1);
  const gsize groups =
      gst_clv_divide_up ((gsize) GROUPS_PER_UNIT * painter->engine->info->compute_units, patches);
  const GstClvGrid grid = { { MIN (groups, (gsize) painter->most_cells), patches },
    { gst_clv_kernel_fit_items (kernel, REDACT_GPU_ITEMS), 1 } };
  const GstClvArg args[] = { GST_CLV_VALUE (painter->args),
    GST_CLV_READ (painter->tables[painter->current_table]), GST_CLV_READ (in->block),
    GST_CLV_WRITE (painter->means) };
  return gst_clv_kernel_run (kernel, &grid, args, G_N_ELEMENTS (args), error);
}

gboolean
gst_clv_painter_run (
    GstClvPainter *painter, const GstClvFrame *in, const GstClvFrame *out, GError **error)
{
  const gboolean fills = painter->args.method == REDACT_FILL;
  gint samples = 0;

  for (gint i = 0; i < painter->args.n_planes; i++) {
    painter->args.planes[i] = describe_plane (&in->layout, &out->layout, i);
    samples = MAX (samples, painter->args.planes[i].samples);
  }
  if (!write_table (painter, error) ||
      !gst_clv_block_reserve (&painter->means, painter->engine,
          double_until (MEANS_BYTES, painter->n_cells * sizeof (cl_float4)), error) ||
      (!fills && !measure (painter, in, error)))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_VALUE (painter->args),
    GST_CLV_READ (painter->tables[painter->current_table]), GST_CLV_READ (painter->means),
    GST_CLV_READ (in->block), GST_CLV_WRITE (out->block) };
  GstClvKernel *paint = get_kernel (painter, KERNEL_PAINT, error);
  return paint &&
      gst_clv_kernel_run_over (paint, (gint) gst_clv_divide_up (samples, REDACT_GPU_RUN),
          painter->args.n_bands, args, G_N_ELEMENTS (args), error);
}
