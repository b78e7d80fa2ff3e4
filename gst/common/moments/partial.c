/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "partial.h"

#define CPU_LANES 8
/* How many samples of a run one lane sums. A longer plain sum of floats would lose digits. */
#define FLOAT_DEPTH 16
#define INTEGER_DEPTH 256
/* Within this many samples, the float sums of a flat picture are exact. */
#define MAX_FLOAT_SAMPLES 16384
/* The fewest samples for a group. A smaller group costs more to collect than it saves. */
#define MIN_SAMPLES 1024

/* A 128-bit integer, since sums of products pass 64 bits. Arithmetic wraps. */
typedef struct {
  guint64 low;
  guint64 high;
} Wide;

static Wide
wide_add (Wide a, Wide b)
{
  return (Wide){ a.low + b.low, a.high + b.high + (a.low + b.low < a.low) };
}

static Wide
wide_subtract (Wide a, Wide b)
{
  return (Wide){ a.low - b.low, a.high - b.high - (a.low < b.low) };
}

/* low + high × 2³² */
static Wide
wide_from_halves (guint64 low, guint64 high)
{
  return wide_add ((Wide){ low, 0 }, (Wide){ high << 32, high >> 32 });
}

static Wide
wide_multiply (guint32 a, guint64 b)
{
  return wide_from_halves (a * (b & G_MAXUINT32), a * (b >> 32));
}

static gdouble
wide_to_double (Wide a)
{
  const gboolean negative = a.high > G_MAXINT64;
  const Wide size = negative ? wide_subtract ((Wide){ 0 }, a) : a;

  return ((gdouble) size.high * 0x1p64 + (gdouble) size.low) * (negative ? -1 : 1);
}

/* The number of groups that keeps the device busy. Integers are summed so fast that on a GPU,
 * further groups would save less time than collecting them takes. */
static gsize
count_groups (const GstClvReduction *reduction, const GstClvEngine *engine)
{
  const gboolean is_quick =
      reduction->kind == GST_CLV_PARTIAL_INTEGER && engine->shape == GST_CLV_SHAPE_GPU;

  return (gsize) engine->info->compute_units * (is_quick ? 2 : 4);
}

gboolean
gst_clv_reduction_build (GstClvReduction *reduction, GstClvKernel **kernels,
    const gchar *const *names, guint count, GstClvEngine *engine, const gchar *source,
    GString *options, guint gpu_items, GError **error)
{
  const guint depth = reduction->kind == GST_CLV_PARTIAL_FLOAT ? FLOAT_DEPTH : INTEGER_DEPTH;

  if (reduction->run)
    g_string_append_printf (options, " -DRUN=%u", reduction->run);
  else
    g_string_append_printf (options, " -DVARIABLES=%u -DRUN_DEPTH=%u", reduction->variables, depth);
  reduction->items = gst_clv_kernel_ensure_sized (
      kernels, names, count, engine, source, options->str, gpu_items, error);
  if (!reduction->run)
    reduction->run = (engine->shape == GST_CLV_SHAPE_CPU ? CPU_LANES : reduction->items) * depth;
  return reduction->items > 0;
}

gsize
gst_clv_reduction_share (const GstClvReduction *reduction, GstClvEngine *engine, gint width,
    gint height, GstClvRuns *runs)
{
  const gsize run = MIN ((guint) width, reduction->run);
  const gsize per_row = gst_clv_divide_up (width, run), count = per_row * height;
  gsize per_group =
      MAX (gst_clv_divide_up (count, count_groups (reduction, engine)), MIN_SAMPLES / run);

  if (reduction->kind == GST_CLV_PARTIAL_FLOAT)
    per_group = MIN (per_group, MAX_FLOAT_SAMPLES / run);
  *runs = (GstClvRuns){ width, (cl_int) per_row, (cl_int) per_group, (cl_int) count };
  return gst_clv_divide_up (count, per_group);
}

gsize
gst_clv_reduction_room (const GstClvReduction *reduction, GstClvEngine *engine, gsize samples)
{
  /* The runs of a row are more than half full on average, and so are groups. */
  const gsize at_most_full = 4 * samples / MAX_FLOAT_SAMPLES + 1;

  return MAX (count_groups (reduction, engine),
      reduction->kind == GST_CLV_PARTIAL_FLOAT ? at_most_full : 0);
}

gsize
gst_clv_reduction_partial_size (const GstClvReduction *reduction)
{
  const gsize terms = GST_CLV_COUNT_TERMS ((gsize) reduction->variables);

  if (reduction->kind == GST_CLV_PARTIAL_FLOAT)
    return (terms + 1 + reduction->variables) * sizeof (cl_float);
  return terms * sizeof (cl_ulong) * (reduction->kind == GST_CLV_PARTIAL_SPLIT_INTEGER ? 2 : 1);
}

static void
read_floats (GstClvMoments *moments, const cl_float *partial)
{
  const guint n = moments->n;
  const cl_float *sums = partial + 1, *product = sums + n,
                 *count = partial + GST_CLV_COUNT_TERMS ((gsize) n);
  const cl_float *centre = count + 1;

  moments->weight = partial[0];
  moments->count = (guint64) *count;
  for (guint i = 0; i < n && moments->weight > 0; i++) {
    moments->mean[i] = centre[i] + sums[i] / moments->weight;
    for (guint j = i; j < n; j++) {
      moments->scatter[i * n + j] = moments->scatter[j * n + i] =
          *product++ - (gdouble) sums[i] * sums[j] / moments->weight;
    }
  }
}

static void
collect_floats (GstClvMoments *moments, const cl_float *partials, gsize groups, gsize step)
{
  g_autoptr (GstClvMoments) group = gst_clv_moments_new (moments->n);

  for (gsize g = 0; g < groups; g++) {
    read_floats (group, partials + g * step);
    gst_clv_moments_merge (moments, group);
  }
}

/* Centres the products on the whole part of the mean while they are still exact integers, so that
 * no digits cancel in floating point. */
static void
read_integers (GstClvMoments *moments, const Wide *terms)
{
  const guint n = moments->n;
  const guint64 count = terms[0].low;
  const Wide *sums = terms + 1, *product = sums + n;

  moments->count = count;
  moments->weight = (gdouble) count;
  for (guint i = 0; i < n && count > 0; i++) {
    const guint64 whole_i = sums[i].low / count, rest_i = sums[i].low % count;

    moments->mean[i] = (gdouble) whole_i + (gdouble) rest_i / moments->weight;
    for (guint j = i; j < n; j++) {
      const guint64 whole_j = sums[j].low / count, rest_j = sums[j].low % count;
      const Wide moved = wide_subtract (*product++,
          wide_add (wide_multiply (whole_i, sums[j].low), wide_multiply (whole_j, rest_i)));
      const guint64 rests = rest_i * rest_j;

      moments->scatter[i * n + j] = moments->scatter[j * n + i] =
          wide_to_double (wide_subtract (moved, (Wide){ rests / count, 0 })) -
          (gdouble) (rests % count) / moments->weight;
    }
  }
}

/* A frame has at most 2²⁸ samples, so its sums of 32-bit products, or of halves, fit 64 bits. */
static void
collect_integers (GstClvMoments *moments, const cl_ulong *partials, gsize groups, gsize step)
{
  const gsize count = GST_CLV_COUNT_TERMS ((gsize) moments->n);
  g_autofree guint64 *halves = g_new0 (guint64, 2 * count);
  g_autofree Wide *terms = g_new0 (Wide, count);

  for (gsize g = 0; g < groups; g++, partials += step) {
    for (gsize t = 0; t < step; t++)
      halves[t] += partials[t];
  }
  for (gsize t = 0; t < count; t++)
    terms[t] = wide_from_halves (halves[t], halves[count + t]);
  read_integers (moments, terms);
}

GstClvMoments *
gst_clv_reduction_collect (const GstClvReduction *reduction, gconstpointer partials, gsize groups)
{
  GstClvMoments *moments = gst_clv_moments_new (reduction->variables);
  const gsize size = gst_clv_reduction_partial_size (reduction);

  if (reduction->kind == GST_CLV_PARTIAL_FLOAT)
    collect_floats (moments, partials, groups, size / sizeof (cl_float));
  else
    collect_integers (moments, partials, groups, size / sizeof (cl_ulong));
  return moments;
}
