/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reducer.h"

#include <string.h>

#include "array-moments.cl.h"
#include "pixel-moments.cl.h"

#define PIXEL_ITEMS 256
#define ARRAY_ITEMS 64
#define ARRAY_RUN 64

/* The width of integer samples, or 0 if any are floats. */
static guint
exact_bits (const GstClvLayout *a, const GstClvLayout *b)
{
  if (a->sample == GST_CLV_SAMPLE_F32 || b->sample == GST_CLV_SAMPLE_F32)
    return 0;
  return 8 * MAX (a->sample_size, b->sample_size);
}

/* A group stages a run and its centre in local memory, as rows of whole vectors of eight. */
static guint
choose_array_run (const GstClvEngine *engine, guint variables)
{
  const gsize row_size = GST_ROUND_UP_8 (variables + 1) * sizeof (cl_float);

  return (ARRAY_RUN + 1) * row_size <= engine->info->local_memory ? ARRAY_RUN : ARRAY_RUN / 2;
}

static gboolean
build_kernel (GstClvReducer *reducer, GstClvEngine *engine, const GstClvLayout *layout,
    const GstClvLayout *second, GstClvSecondRole role, GError **error)
{
  static const gchar *const name = "moments";
  GstClvReduction *reduction = &reducer->reduction;
  const gboolean appends = second && role == GST_CLV_SECOND_VARIABLE;
  const guint variables = layout->n_components + (appends ? 1 : 0);
  const guint bits = exact_bits (layout, appends ? second : layout);
  const gboolean in_registers = variables <= GST_VIDEO_MAX_COMPONENTS && bits < 32;
  g_autoptr (GString) options = g_string_new (NULL);

  if (in_registers) {
    *reduction =
        (GstClvReduction){ bits ? GST_CLV_PARTIAL_INTEGER : GST_CLV_PARTIAL_FLOAT, variables };
    gst_clv_layout_define (layout, "IN", options);
  } else {
    *reduction = (GstClvReduction){ bits ? GST_CLV_PARTIAL_SPLIT_INTEGER : GST_CLV_PARTIAL_FLOAT,
      variables, choose_array_run (engine, variables) };
    g_string_printf (options, "-DSTRIPS_PER_ROW=%u", variables / 8 + 1);
  }
  g_string_append_printf (options, " -DEXACT_BITS=%u", bits);
  if (second)
    gst_clv_layout_define (second, appends ? "LAST" : "MASK", options);

  return gst_clv_reduction_build (reduction, &reducer->kernel, &name, 1, engine,
      in_registers ? pixel_moments_cl : array_moments_cl, options,
      in_registers ? PIXEL_ITEMS : ARRAY_ITEMS, error);
}

static GstClvSampleFormat
format_of (const GstClvLayout *layout)
{
  if (!layout)
    return (GstClvSampleFormat){ 0 };
  return (GstClvSampleFormat){ layout->sample, layout->shift, layout->max_value,
    layout->n_components, layout->components[0].step };
}

/* Formats are compared here because printing the build options for each frame would take a fifth
 * of the host's time. */
static gboolean
ensure_kernel (GstClvReducer *reducer, GstClvEngine *engine, const GstClvLayout *layout,
    const GstClvLayout *second, GstClvSecondRole role, GError **error)
{
  const GstClvSampleFormat formats[] = { format_of (layout), format_of (second) };

  if (reducer->kernel && role == reducer->role &&
      memcmp (formats, reducer->formats, sizeof formats) == 0)
    return TRUE;

  memcpy (reducer->formats, formats, sizeof formats);
  reducer->role = role;
  if (!build_kernel (reducer, engine, layout, second, role, error))
    g_clear_pointer (&reducer->kernel, gst_clv_kernel_free);
  return reducer->kernel != NULL;
}

GstClvMoments *
gst_clv_reducer_run (GstClvReducer *reducer, GstClvEngine *engine, const GstClvPicture *picture,
    const GstClvPicture *second, GstClvSecondRole role, GError **error)
{
  const GstClvLayout *layout = &picture->layout;
  const GstClvReduction *reduction = &reducer->reduction;
  GstClvRuns runs;

  if (!ensure_kernel (reducer, engine, layout, second ? &second->layout : NULL, role, error))
    return NULL;
  if (layout->width == 0)
    return gst_clv_moments_new (reduction->variables);

  const gsize groups =
      gst_clv_reduction_share (reduction, engine, layout->width, layout->height, &runs);
  const gsize room =
      MAX (groups, gst_clv_reduction_room (reduction, engine, reducer->most_samples));
  if (!gst_clv_block_reserve (
          &reducer->partials, engine, room * gst_clv_reduction_partial_size (reduction), error))
    return NULL;

  const GstClvGrid grid = { { groups, 1 }, { reduction->items, 1 } };
  const GstClvArg args[] = {
    GST_CLV_READ (picture->block),
    GST_CLV_VALUE (layout->components),
    GST_CLV_READ ((second ? second : picture)->block),
    GST_CLV_VALUE ((second ? second : picture)->layout.components),
    GST_CLV_VALUE (runs),
    GST_CLV_WRITE (reducer->partials),
  };
  if (!gst_clv_kernel_run (reducer->kernel, &grid, args, G_N_ELEMENTS (args), error))
    return NULL;

  gconstpointer partials = gst_clv_block_map (reducer->partials, GST_MAP_READ, error);
  if (!partials)
    return NULL;
  GstClvMoments *moments = gst_clv_reduction_collect (reduction, partials, groups);
  gst_clv_block_unmap (reducer->partials);
  return moments;
}

void
gst_clv_reducer_clear (GstClvReducer *reducer)
{
  g_clear_pointer (&reducer->kernel, gst_clv_kernel_free);
  g_clear_pointer (&reducer->partials, gst_clv_block_free);
}
