/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clcloudview
 * @title: clcloudview
 * @see_also: cldepthtocloud
 *
 * Draws point clouds as video, with a depth test, in their own colours or coloured by depth. It
 * frames the first cloud that has points, and holds that view for the rest of the stream.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     clcloudview yaw=25 pitch=15 ! pngenc ! filesink location=cloud.png
 * ]|
 */

#include <math.h>

#include "cloudview.cl.h"
#include "clvision/filter/filter.h"
#include "clvision/program/launch.h"
#include "common/caps.h"
#include "common/fill.h"
#include "elements.h"
#include "framing.h"
#include "points.h"

GST_DEBUG_CATEGORY_STATIC (cloud_view_debug);
#define GST_CAT_DEFAULT cloud_view_debug

#define DEFAULT_WIDTH 640
#define DEFAULT_HEIGHT 480
#define N_SAMPLES 4096
#define GPU_ITEMS 128
/* Each strip reads the whole cloud, so more would only compete for the memory. */
#define MAX_STRIPS 8
#define OPAQUE_BLACK 0xff000000U
/* As a share of the way from the eye to the cloud's centre. */
#define NEAREST_DRAWN 1e-3F

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_VIDEO_CAPS ("RGBA")));

typedef struct {
  GstClvUp up;
  GstClvOrbit orbit;
  gdouble point_size;
  gboolean color_by_depth;
} Settings;

enum {
  FILL,
  SAMPLE_POINTS,
  FIND_NEAREST, /* Only in the GPU shape. */
  DRAW_POINTS,
  N_KERNELS
};

G_DECLARE_FINAL_TYPE (GstClvCloudView, gst_clv_cloud_view, GST_CLV, CLOUD_VIEW, GstClvFilter)

struct _GstClvCloudView {
  GstClvFilter parent;

  GstClvKernel *kernels[N_KERNELS];
  GstClvBlock *samples; /* Of the cloud that was framed. */
  guint n_samples;
  GstClvBlock *nearest;
  gboolean framed;
  GstClvFraming framing;
};

G_DEFINE_TYPE (GstClvCloudView, gst_clv_cloud_view, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    clcloudview, "clcloudview", GST_RANK_NONE, gst_clv_cloud_view_get_type ());

/* Only the frame rate carries over. */
static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  return gst_clv_caps_carry (caps,
      direction == GST_PAD_SINK ? GST_CLV_VIDEO_CAPS ("RGBA") : GST_CLV_ANY_CLOUD_CAPS,
      GST_CLV_FIELDS ("framerate"));
}

/* Where downstream gives one side, the other keeps the default aspect ratio. */
static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  other = gst_caps_make_writable (gst_caps_truncate (other));
  GstStructure *structure = gst_caps_get_structure (other, 0);
  gint width = DEFAULT_WIDTH;
  gint height = DEFAULT_HEIGHT;

  gst_structure_get_int (structure, "height", &height);
  gst_structure_fixate_field_nearest_int (
      structure, "width", height * DEFAULT_WIDTH / DEFAULT_HEIGHT);
  gst_structure_get_int (structure, "width", &width);
  gst_structure_fixate_field_nearest_int (
      structure, "height", width * DEFAULT_HEIGHT / DEFAULT_WIDTH);
  if (gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (structure, "pixel-aspect-ratio", 1, 1);
  return gst_caps_fixate (other);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  static const gchar *const names[] = { "fill", "sample_points", "find_nearest", "draw_points" };
  GstClvCloudView *self = GST_CLV_CLOUD_VIEW (filter);
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  for (guint i = 0; i < N_KERNELS; i++) {
    if (i == FIND_NEAREST && engine->shape == GST_CLV_SHAPE_CPU)
      continue;
    if (!gst_clv_kernel_ensure (&self->kernels[i], engine, cloudview_cl, "", names[i], error))
      return FALSE;
  }
  return gst_clv_block_reserve (&self->nearest, engine, out->size, error) &&
      gst_clv_block_reserve (&self->samples, engine, N_SAMPLES * sizeof (GstClvSamplePoint), error);
}

static gboolean
sample_cloud (GstClvCloudView *self, const GstClvFrame *in, GError **error)
{
  const gsize items = gst_clv_kernel_fit_items (self->kernels[SAMPLE_POINTS], GPU_ITEMS);
  const GstClvPoints points = gst_clv_points_of (&in->layout);
  const cl_uint length = gst_clv_divide_up (points.count, N_SAMPLES);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (points),
    GST_CLV_WRITE (self->samples), GST_CLV_VALUE (length) };

  self->n_samples = MIN (points.count, N_SAMPLES);
  const GstClvGrid grid = { { gst_clv_divide_up (self->n_samples, items), 1 }, { items, 1 } };
  return gst_clv_kernel_run (self->kernels[SAMPLE_POINTS], &grid, args, G_N_ELEMENTS (args), error);
}

/* Frames the first cloud that has points. If the property `up` changes, that cloud is framed
 * again. */
static gboolean
update_framing (GstClvCloudView *self, const GstClvFrame *in, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);

  if (self->framed && self->framing.up == settings->up)
    return TRUE;
  if (!self->framed && !sample_cloud (self, in, error))
    return FALSE;

  const GstClvSamplePoint *samples = gst_clv_block_map (self->samples, GST_MAP_READ, error);
  if (!samples)
    return FALSE;
  self->framed = gst_clv_framing_find (&self->framing, settings->up, samples, self->n_samples);
  gst_clv_block_unmap (self->samples);

  GST_DEBUG_OBJECT (self, "radius %g around (%g, %g, %g)", self->framing.radius,
      self->framing.centre[0], self->framing.centre[1], self->framing.centre[2]);
  return TRUE;
}

static GstClvView
describe_view (const GstClvFraming *framing, const Settings *settings, const GstClvLayout *in,
    const GstClvLayout *out)
{
  const GstClvTransform eye =
      gst_clv_framing_get_eye (framing, &settings->orbit, out->width, out->height);
  /* A flat cloud gets the middle colour, and room for later ones to differ. */
  const gdouble span = MAX (framing->depth_range, framing->radius / 10);
  const gdouble *ahead = framing->axes[2];
  const gdouble centre_depth =
      ahead[0] * framing->centre[0] + ahead[1] * framing->centre[1] + ahead[2] * framing->centre[2];

  return (GstClvView){
    .centre = { (cl_float) framing->centre[0], (cl_float) framing->centre[1],
        (cl_float) framing->centre[2] },
    .eye = gst_clv_affine_from_transform (&eye),
    .nearest_drawn = NEAREST_DRAWN,
    .ramp_axis = { (cl_float) ahead[0], (cl_float) ahead[1], (cl_float) ahead[2] },
    .ramp_start = (cl_float) (centre_depth - span / 2),
    .ramp_scale = (cl_float) (1 / span),
    .own_colors = in->point.color && !settings->color_by_depth,
    .point_size = (cl_int) lround (settings->point_size),
    .width = out->width,
    .height = out->height,
  };
}

static gboolean
draw_by_strips (GstClvCloudView *self, const GstClvFrame *in, GstClvFrame *out,
    const GstClvView *view, GError **error)
{
  const GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);
  const gint strips = MIN ((gint) engine->info->compute_units, MAX_STRIPS);
  const GstClvPoints points = gst_clv_points_of (&in->layout);
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (points),
    GST_CLV_WRITE (self->nearest), GST_CLV_WRITE (out->block), GST_CLV_VALUE (*view) };

  return gst_clv_kernel_run_over (
      self->kernels[DRAW_POINTS], 1, strips, args, G_N_ELEMENTS (args), error);
}

static gboolean
clear_picture (GstClvCloudView *self, GstClvFrame *out, GError **error)
{
  return gst_clv_launch_fill (
      self->kernels[FILL], out->block, out->layout.width, out->layout.height, OPAQUE_BLACK, error);
}

static gboolean
draw_by_atomics (GstClvCloudView *self, const GstClvFrame *in, GstClvFrame *out,
    const GstClvView *view, GError **error)
{
  const GstClvPoints points = gst_clv_points_of (&in->layout);
  const GstClvArg find_args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (points),
    GST_CLV_UPDATE (self->nearest), GST_CLV_VALUE (*view) };
  const GstClvArg draw_args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (points),
    GST_CLV_READ (self->nearest), GST_CLV_UPDATE (out->block), GST_CLV_VALUE (*view) };

  return clear_picture (self, out, error) &&
      gst_clv_launch_fill (
          self->kernels[FILL], self->nearest, view->width, view->height, GST_CLV_FURTHEST, error) &&
      gst_clv_kernel_run_over (self->kernels[FIND_NEAREST], (gint) points.count, 1, find_args,
          G_N_ELEMENTS (find_args), error) &&
      gst_clv_kernel_run_over (self->kernels[DRAW_POINTS], (gint) points.count, 1, draw_args,
          G_N_ELEMENTS (draw_args), error);
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvCloudView *self = GST_CLV_CLOUD_VIEW (filter);

  if (in->layout.width > 0 && !update_framing (self, in, error))
    return GST_FLOW_ERROR;
  if (in->layout.width == 0 || !self->framed)
    return gst_clv_flow (clear_picture (self, out, error));

  const GstClvView view = describe_view (
      &self->framing, gst_clv_filter_get_settings (filter), &in->layout, &out->layout);
  return gst_clv_flow (self->kernels[FIND_NEAREST] ? draw_by_atomics (self, in, out, &view, error)
                                                   : draw_by_strips (self, in, out, &view, error));
}

static void
release (GstClvFilter *filter)
{
  GstClvCloudView *self = GST_CLV_CLOUD_VIEW (filter);

  for (guint i = 0; i < N_KERNELS; i++)
    g_clear_pointer (&self->kernels[i], gst_clv_kernel_free);
  g_clear_pointer (&self->samples, gst_clv_block_free);
  g_clear_pointer (&self->nearest, gst_clv_block_free);
  self->framed = FALSE;
}

static GType
up_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CLV_UP_MINUS_Y, "As for a camera: the eye starts looking along z", "-y" },
    { GST_CLV_UP_Y, "As in OpenGL: the eye starts looking along -z", "y" },
    { GST_CLV_UP_Z, "As for a robot: the eye starts looking along x", "z" },
    { 0, NULL, NULL },
  };

  return gst_clv_register_enum ("GstClvUp", values);
}

static void
add_settings (GstClvFilterClass *klass)
{
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("up", "Up", "The cloud's axis that points up in the picture",
          up_get_type (), GST_CLV_UP_MINUS_Y, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, up));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("yaw", "Yaw",
          "How far the eye has moved right around the cloud, in degrees", -G_MAXFLOAT, G_MAXFLOAT,
          0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, orbit.yaw));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("pitch", "Pitch",
          "How far the eye has moved up around the cloud, in degrees", -G_MAXFLOAT, G_MAXFLOAT, 0,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, orbit.pitch));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("zoom", "Zoom",
          "Magnification (1 = the first cloud fits, seen from the front)", 0.001, 1000, 1,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, orbit.zoom));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("point-size", "Point size",
          "The side of each point's square, rounded to whole pixels", 1, 64, 2,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, point_size));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("color-by-depth", "Colour by depth",
          "Colour points by depth even if they have colours of their own", FALSE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, color_by_depth));
}

static void
gst_clv_cloud_view_class_init (GstClvCloudViewClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (cloud_view_debug, "clcloudview", 0, "Point cloud viewer");
  gst_element_class_set_static_metadata (element_class, "OpenCL point cloud viewer",
      "Filter/Converter/Video/PointCloud/Hardware", "Draws point clouds as video", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  filter_class->map_caps = map_caps;
  transform_class->fixate_caps = fixate_caps;

  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->release = release;
  add_settings (filter_class);
}

static void
gst_clv_cloud_view_init (GstClvCloudView *self)
{
}
