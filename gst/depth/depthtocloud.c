/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldepthtocloud
 * @title: cldepthtocloud
 * @see_also: clpair, plyenc, pcdenc, clcloudview
 *
 * Turns depth frames into point clouds. Pixel (u, v) gives the point M (z ray(u, v)) + b, in
 * metres, where z = raw * depth-scale + depth-offset. The rays come from the camera's intrinsics
 * and lens model, and [M | b] from the transform property or from a buffer's GstClvTransformMeta.
 * A trajectory gives each frame a pose, and a companion frame from clpair colours the points.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     plyenc ! filesink location=cloud.ply
 * ]|
 */

#include "camera/depth-formats.h"
#include "camera/depth-source.h"
#include "camera/pose-lookup.h"
#include "clvision/filter/companion.h"
#include "clvision/filter/filter.h"
#include "common/caps.h"
#include "common/compactor.h"
#include "elements.h"
#include "unprojector.h"

GST_DEBUG_CATEGORY_STATIC (depth_to_cloud_debug);
#define GST_CAT_DEFAULT depth_to_cloud_debug

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_CLOUD_CAPS));

typedef struct {
  GstClvDepthSettings depth;
  GstClvPoseSettings poses;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClvDepthToCloud, gst_clv_depth_to_cloud, GST_CLV, DEPTH_TO_CLOUD, GstClvFilter)

struct _GstClvDepthToCloud {
  GstClvFilter parent;

  GstClvDepthSource source;
  GstClvPoseLookup poses;
  GstClvUnprojector *unprojector;
  GstClvCompactor compactor;
  gboolean warned_of_no_color;
};

G_DEFINE_TYPE (GstClvDepthToCloud, gst_clv_depth_to_cloud, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (cldepthtocloud, "cldepthtocloud", GST_RANK_NONE,
    gst_clv_depth_to_cloud_get_type (), gst_clv_transform_meta_register ());

/* Sets @side of @to from that of @from: to the sizes after decimation if @down, or else to the
 * sizes before it. */
static gboolean
transform_side (
    const GstStructure *from, GstStructure *to, const gchar *side, gint decimation, gboolean down)
{
  const GValue *value = gst_structure_get_value (from, side);
  gint64 low = 1;
  gint64 high = GST_CLV_MAX_SIDE;

  if (value && decimation == 1) {
    gst_structure_set_value (to, side, value);
    return TRUE;
  }
  if (value && G_VALUE_HOLDS_INT (value)) {
    low = high = g_value_get_int (value);
  } else if (value && GST_VALUE_HOLDS_INT_RANGE (value)) {
    low = gst_value_get_int_range_min (value);
    high = gst_value_get_int_range_max (value);
  }

  low = down ? (low + decimation - 1) / decimation : (low - 1) * decimation + 1;
  high = MIN (down ? (high + decimation - 1) / decimation : high * decimation, GST_CLV_MAX_SIDE);
  if (low < high)
    gst_structure_set (to, side, GST_TYPE_INT_RANGE, (gint) low, (gint) high, NULL);
  else if (low == high)
    gst_structure_set (to, side, G_TYPE_INT, (gint) low, NULL);
  return low <= high;
}

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  const gboolean down = direction == GST_PAD_SINK;
  const gint decimation = (gint) ((const Settings *) settings)->depth.rules.decimation;
  g_autoptr (GstCaps) resized = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *from = gst_caps_get_structure (caps, i);
    g_autoptr (GstStructure) to = gst_structure_copy (from);

    if (transform_side (from, to, "width", decimation, down) &&
        transform_side (from, to, "height", decimation, down))
      gst_caps_append_structure (resized, g_steal_pointer (&to));
  }
  return gst_clv_caps_carry (resized, down ? GST_CLV_CLOUD_CAPS : GST_CLV_DEPTH_CAPS,
      GST_CLV_FIELDS ("width", "height", "framerate"));
}

/* Takes @caps, and narrows them to @value if they allow it. */
static GstCaps *
prefer (GstCaps *caps, const gchar *field, const gchar *value)
{
  g_autoptr (GstCaps) all = caps;
  g_autoptr (GstCaps) wish =
      gst_caps_new_simple ("application/x-pointcloud", field, G_TYPE_STRING, value, NULL);

  return gst_caps_can_intersect (all, wish)
      ? gst_caps_intersect_full (all, wish, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&all);
}

static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  const gboolean colored = gst_clv_companion_query_coming (transform->sinkpad);

  other = prefer (other, "format", colored ? "XYZRGB" : "XYZ");
  other = prefer (other, "format", colored ? "XYZRGBN" : "XYZN");
  return gst_caps_fixate (prefer (other, "layout", "organized"));
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (transform);

  gst_clv_depth_source_take_event (&self->source, event);
  gst_clv_pose_lookup_take_event (&self->poses, event);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_to_cloud_parent_class)
      ->sink_event (transform, event);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const GstClvDepthRules *rules = &settings->depth.rules;
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  if ((gsize) out->width != gst_clv_divide_up (in->width, rules->decimation) ||
      (gsize) out->height != gst_clv_divide_up (in->height, rules->decimation)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "decimation=%u does not make %dx%d clouds of %dx%d frames. Let downstream take another "
        "size, and send whole frames, not fields.",
        rules->decimation, out->width, out->height, in->width, in->height);
    return FALSE;
  }
  if (!gst_clv_depth_source_update (&self->source, &settings->depth, in, error) ||
      !gst_clv_pose_lookup_update (&self->poses, &settings->poses, error))
    return FALSE;

  const GstClvCamera *camera = &self->source.rig.camera;
  GST_DEBUG_OBJECT (self, "fx %g, fy %g, cx %g, cy %g, lens model %d with %u coefficients",
      camera->fx, camera->fy, camera->cx, camera->cy, camera->model, camera->n_coefficients);
  if (!self->unprojector)
    self->unprojector = gst_clv_unprojector_new (engine);
  return !out->compact || gst_clv_compactor_configure (&self->compactor, engine, out, error);
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  GstClvUnprojection job = {
    .rig = &self->source.rig,
    .depth = in,
    .color = companion,
    .cloud = &out->layout,
    .points = out->layout.compact ? self->compactor.organized : out->block,
  };

  if (!gst_clv_depth_source_admit (&self->source, &settings->depth, in, error))
    return GST_FLOW_ERROR;
  job.rules = self->source.rules;

  job.is_color_separate = companion && out->layout.point.color &&
      gst_clv_rig_is_color_separate (
          &self->source.rig, &in->layout, companion->layout.width, companion->layout.height);
  if (job.is_color_separate &&
      !gst_clv_rig_place_color (&self->source.rig, &settings->depth.rig, companion->layout.width,
          companion->layout.height, error))
    return GST_FLOW_ERROR;

  if (!companion && (out->layout.point.color || self->source.rig.has_color_camera) &&
      !self->warned_of_no_color) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("A depth frame has no colour frame. Put clpair before this element, with the colour "
         "stream on its companion pad."),
        (NULL));
    self->warned_of_no_color = TRUE;
  }

  return gst_clv_flow (gst_clv_pose_lookup_find (
                           &self->poses, in->buffer, &job.transform, &job.rules.is_blank, error) &&
      gst_clv_unprojector_run (self->unprojector, &job, error) &&
      (!out->layout.compact || gst_clv_compactor_run (&self->compactor, out, error)));
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);

  g_clear_pointer (&self->unprojector, gst_clv_unprojector_free);
  gst_clv_compactor_clear (&self->compactor);
  gst_clv_depth_source_clear (&self->source);
  gst_clv_pose_lookup_clear (&self->poses);
  self->warned_of_no_color = FALSE;
}

static void
gst_clv_depth_to_cloud_class_init (GstClvDepthToCloudClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (depth_to_cloud_debug, "cldepthtocloud", 0, "Depth to point clouds");
  gst_element_class_set_static_metadata (element_class, "OpenCL depth to point cloud",
      "Filter/Converter/Video/PointCloud/Hardware",
      "Turns depth frames into point clouds, with lens correction, colour and a transform",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  filter_class->map_caps = map_caps;
  transform_class->fixate_caps = fixate_caps;
  transform_class->sink_event = sink_event;

  filter_class->companion_caps = GST_CLV_VIDEO_CAPS (GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS);
  filter_class->format_advice = GST_CLV_DEPTH_FORMAT_ADVICE;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->release = release;

  gst_clv_depth_source_add_settings (filter_class);
  gst_clv_depth_source_add_range_settings (filter_class);
  gst_clv_depth_source_add_disparity_settings (filter_class);
  gst_clv_rig_add_color_settings (filter_class, 0);
  gst_clv_pose_settings_install (filter_class, G_STRUCT_OFFSET (Settings, poses));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_uint ("decimation", "Decimation", "Keep every Nth pixel of every Nth row", 1,
          GST_CLV_MAX_SIDE, 1, GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS),
      G_STRUCT_OFFSET (Settings, depth.rules.decimation));
}

static void
gst_clv_depth_to_cloud_init (GstClvDepthToCloud *self)
{
  gst_clv_depth_source_init (&self->source, GST_CLV_FILTER (self));
  self->poses.element = GST_BASE_TRANSFORM (self);
}
