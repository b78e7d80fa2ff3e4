/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldepthfilter
 * @title: cldepthfilter
 * @see_also: cldepthtocloud, clcloudfilter
 *
 * Smooths depth frames in space and time, removes lone pixels and fills holes. It averages only
 * depths that lie close together, so it makes no point between a near thing and a far one.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthfilter min-neighbors=4 ! \
 *     cldepthtocloud calibration=camera.yaml ! plyenc ! filesink location=cloud.ply
 * ]|
 */

#include "camera/depth-check.h"
#include "camera/depth-formats.h"
#include "clvision/filter/filter.h"
#include "depth-filter.cl.h"
#include "elements.h"
#include "kernels/depth/depth-filter.h"

GST_DEBUG_CATEGORY_STATIC (depth_filter_debug);
#define GST_CAT_DEFAULT depth_filter_debug

#define MAX_NEIGHBORS ((2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1) - 1)
#define MAX_THRESHOLD 1e9
/* Keeps a depth that is exactly at the threshold within it, however the floats are rounded. */
#define THRESHOLD_SLACK (1 + 0x1p-22)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));

typedef struct {
  guint radius;
  gdouble threshold;
  guint min_neighbors;
  gdouble temporal;
  guint fill;
} Settings;

enum {
  SMOOTH,
  FIND_FARTHEST_IN_COLUMNS,
  FILL_HOLES,
  N_KERNELS
};

G_DECLARE_FINAL_TYPE (GstClvDepthFilter, gst_clv_depth_filter, GST_CLV, DEPTH_FILTER, GstClvFilter)

struct _GstClvDepthFilter {
  GstClvFilter parent;

  GstClvDepthCheck check;
  GstClvKernel *kernels[N_KERNELS];
  GstClvLayout layout;  /* The layout that the blocks were made for. */
  GstClvBlock *results; /* The output before it is rounded, so that a slow blend never sticks. */
  GstClvBlock *farthest;
  gboolean has_last_results;
};

G_DEFINE_TYPE (GstClvDepthFilter, gst_clv_depth_filter, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cldepthfilter, "cldepthfilter", GST_RANK_NONE, gst_clv_depth_filter_get_type ());

static void
forget_frames (GstClvDepthFilter *self)
{
  g_clear_pointer (&self->results, gst_clv_block_free);
  g_clear_pointer (&self->farthest, gst_clv_block_free);
  self->has_last_results = FALSE;
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  static const gchar *const names[] = { "smooth", "find_farthest_in_columns", "fill_holes" };
  GstClvDepthFilter *self = GST_CLV_DEPTH_FILTER (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const guint side = 2 * settings->radius + 1;
  g_autoptr (GString) options = g_string_new (NULL);

  if (settings->min_neighbors >= side * side) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "min-neighbors=%u keeps no depth, since a pixel has %u neighbours with radius=%u. Lower "
        "the first or raise the second.",
        settings->min_neighbors, side * side - 1, settings->radius);
    return FALSE;
  }
  if (in->width != self->layout.width || in->height != self->layout.height ||
      in->sample != self->layout.sample) {
    GST_DEBUG_OBJECT (self, "starting anew at %dx%d", in->width, in->height);
    forget_frames (self);
  }
  self->layout = *in;

  gst_clv_layout_define (in, "DEPTH", options);
  for (guint i = 0; i < N_KERNELS; i++) {
    if (!gst_clv_kernel_ensure (&self->kernels[i], gst_clv_filter_get_engine (filter),
            depth_filter_cl, options->str, names[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
smooth (
    GstClvDepthFilter *self, const GstClvFrame *in, GstClvFrame *out, Rules rules, GError **error)
{
  const guint64 size = rules.keeps_results ? (guint64) rules.pitch * out->layout.height : 1;
  GstClvGrid grid = gst_clv_kernel_cover (self->kernels[SMOOTH], TILE_WIDTH, TILE_HEIGHT);

  if (!gst_clv_block_reserve (&self->results, gst_clv_filter_get_engine (&self->parent),
          size * sizeof (cl_float), error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (in->layout.components[0]),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (out->layout.components[0]),
    GST_CLV_UPDATE (self->results), GST_CLV_VALUE (rules) };
  grid.groups[0] = gst_clv_divide_up (out->layout.width, TILE_WIDTH);
  grid.groups[1] = gst_clv_divide_up (out->layout.height, TILE_HEIGHT);
  return gst_clv_kernel_run (self->kernels[SMOOTH], &grid, args, G_N_ELEMENTS (args), error);
}

static gboolean
fill_holes (GstClvDepthFilter *self, GstClvFrame *out, Rules rules, GError **error)
{
  const GstClvComponent to = out->layout.components[0];
  const guint64 size = (guint64) (rules.pitch + 2 * MAX_FILL) * to.height;

  if (!gst_clv_block_reserve (&self->farthest, gst_clv_filter_get_engine (&self->parent),
          size * sizeof (cl_float), error))
    return FALSE;

  const GstClvArg find_args[] = { GST_CLV_READ (self->results), GST_CLV_UPDATE (self->farthest),
    GST_CLV_VALUE (to), GST_CLV_VALUE (rules) };
  const GstClvArg fill_args[] = { GST_CLV_UPDATE (self->results), GST_CLV_READ (self->farthest),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (to), GST_CLV_VALUE (rules) };
  return gst_clv_kernel_run_over (self->kernels[FIND_FARTHEST_IN_COLUMNS], to.width, to.height,
             find_args, G_N_ELEMENTS (find_args), error) &&
      gst_clv_kernel_run_over (self->kernels[FILL_HOLES], to.width, to.height, fill_args,
          G_N_ELEMENTS (fill_args), error);
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthFilter *self = GST_CLV_DEPTH_FILTER (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const Rules rules = {
    .radius = (cl_int) settings->radius,
    .threshold = (cl_float) (settings->threshold * THRESHOLD_SLACK),
    .min_neighbors = (cl_int) settings->min_neighbors,
    .temporal = self->has_last_results ? (cl_float) settings->temporal : 0,
    .fill = (cl_int) settings->fill,
    .keeps_results = settings->temporal > 0 || settings->fill > 0,
    .pitch = GST_ROUND_UP_N (out->layout.width, TILE_WIDTH),
  };

  self->has_last_results = rules.keeps_results;
  return gst_clv_flow (gst_clv_depth_check_run_for_downstream (&self->check, in, error) &&
      smooth (self, in, out, rules, error) &&
      (rules.fill == 0 || fill_holes (self, out, rules, error)));
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  gst_clv_depth_check_take_event (&GST_CLV_DEPTH_FILTER (transform)->check, event);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_filter_parent_class)
      ->sink_event (transform, event);
}

static void
flush (GstClvFilter *filter)
{
  GST_CLV_DEPTH_FILTER (filter)->has_last_results = FALSE;
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthFilter *self = GST_CLV_DEPTH_FILTER (filter);

  for (guint i = 0; i < N_KERNELS; i++)
    g_clear_pointer (&self->kernels[i], gst_clv_kernel_free);
  gst_clv_depth_check_clear (&self->check);
  forget_frames (self);
}

static void
add_settings (GstClvFilterClass *klass)
{
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("radius", "Radius",
          "How far the square that is averaged reaches from its centre, in pixels", 0, MAX_RADIUS,
          2, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, radius));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("threshold", "Threshold",
          "Average only depths that differ from a pixel's by at most this share of it", 0,
          MAX_THRESHOLD, 0.03, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, threshold));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("min-neighbors", "Minimum neighbours",
          "Make a hole of a pixel whose square has fewer others within the threshold", 0,
          MAX_NEIGHBORS, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, min_neighbors));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("temporal", "Temporal",
          "The weight of the last output, where that lies within the threshold", 0, 1, 0,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, temporal));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("fill", "Fill",
          "Give each hole the farthest depth within this many pixels (0 = off)", 0, MAX_FILL, 0,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, fill));
}

static void
gst_clv_depth_filter_class_init (GstClvDepthFilterClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (depth_filter_debug, "cldepthfilter", 0, "Depth filter");
  gst_element_class_set_static_metadata (element_class, "OpenCL depth filter",
      "Filter/Effect/Video/Hardware", "Smooths depth and fills its holes, keeping edges sharp",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  filter_class->format_advice = GST_CLV_DEPTH_FORMAT_ADVICE;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;
  add_settings (filter_class);
}

static void
gst_clv_depth_filter_init (GstClvDepthFilter *self)
{
  self->check.element = GST_CLV_FILTER (self);
}
