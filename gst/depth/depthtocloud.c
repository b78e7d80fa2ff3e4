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
#include "camera/disparity.h"
#include "camera/pose-lookup.h"
#include "camera/rigid.h"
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
  GstClvRigSettings rig;
  GstClvDepthRules rules;
  GstClvDisparitySettings disparity;
  GArray *transform;
  gchar *trajectory;
  gchar *frame_times;
} Settings;

G_DECLARE_FINAL_TYPE (
    GstClvDepthToCloud, gst_clv_depth_to_cloud, GST_CLV, DEPTH_TO_CLOUD, GstClvFilter)

struct _GstClvDepthToCloud {
  GstClvFilter parent;

  GstClvRig rig;
  GstClvDepthRules rules;
  GstClvPoseLookup poses;
  GstClvTransform transform;
  GstClvUnprojector *unprojector;
  GstClvCompactor compactor;
  gboolean warned_of_no_color;
};

G_DEFINE_TYPE (GstClvDepthToCloud, gst_clv_depth_to_cloud, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (cldepthtocloud, "cldepthtocloud", GST_RANK_NONE,
    gst_clv_depth_to_cloud_get_type (), gst_clv_transform_meta_register ());

/* Gives @to the sizes along @side that decimation makes of those in @from, or makes them from. */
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
  const gint decimation = (gint) ((const Settings *) settings)->rules.decimation;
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

static void
setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec)
{
  ((Settings *) stored)->disparity.offset_is_set |= g_str_equal (pspec->name, "disparity-offset");
  gst_clv_rig_setting_stored (filter, stored, pspec);
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (transform);

  gst_clv_rig_take_event (&self->rig, event);
  gst_clv_pose_lookup_take_event (&self->poses, event);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_to_cloud_parent_class)
      ->sink_event (transform, event);
}

static gboolean
update_rig (GstClvDepthToCloud *self, const GstClvLayout *in, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  const GstClvCamera *camera = &self->rig.camera;

  if (!gst_clv_rig_update (&self->rig, &settings->rig, in, error))
    return FALSE;
  GST_DEBUG_OBJECT (self, "fx %g, fy %g, cx %g, cy %g, lens model %d with %u coefficients",
      camera->fx, camera->fy, camera->cx, camera->cy, camera->model, camera->n_coefficients);

  self->rules = settings->rules;
  self->rules.scale = self->rig.depth_scale;
  self->rules.offset = settings->rig.depth_offset;
  return gst_clv_disparity_resolve (
      &settings->disparity, &self->rig, &settings->rig, &self->rules, error);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const GstClvDepthRules *rules = &settings->rules;
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  if (rules->max_depth > 0 && rules->min_depth > rules->max_depth) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "min-depth=%g is beyond max-depth=%g, which keeps no point. Give both in metres.",
        rules->min_depth, rules->max_depth);
    return FALSE;
  }
  if ((gsize) out->width != gst_clv_divide_up (in->width, rules->decimation) ||
      (gsize) out->height != gst_clv_divide_up (in->height, rules->decimation)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "decimation=%u does not make %dx%d clouds of %dx%d frames. Let downstream take another "
        "size, and send whole frames, not fields.",
        rules->decimation, out->width, out->height, in->width, in->height);
    return FALSE;
  }
  if (!update_rig (self, in, error) ||
      !gst_clv_pose_lookup_update (&self->poses, gst_clv_or_null (settings->trajectory),
          gst_clv_or_null (settings->frame_times), error) ||
      !gst_clv_transform_from_numbers (&self->transform,
          (const gdouble *) settings->transform->data, settings->transform->len, "transform",
          error))
    return FALSE;

  if (!self->unprojector)
    self->unprojector = gst_clv_unprojector_new (engine);
  return !out->compact || gst_clv_compactor_configure (&self->compactor, engine, out, error);
}

static gboolean
place_cloud (GstClvDepthToCloud *self, GstBuffer *frame, GstClvUnprojection *job, GError **error)
{
  GstClvTransform pose, transform = self->transform;

  if (!gst_clv_transform_from_meta (&transform, frame, error))
    return FALSE;
  job->rules.is_blank = !gst_clv_pose_lookup_find (&self->poses, frame, &pose);
  job->transform = gst_clv_rigid_then (pose, transform);
  return TRUE;
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  GstClvUnprojection job = {
    .rig = &self->rig,
    .depth = in,
    .color = companion,
    .cloud = &out->layout,
    .points = out->layout.compact ? self->compactor.organized : out->block,
  };

  if (self->rig.is_stale && !update_rig (self, &in->layout, error))
    return GST_FLOW_ERROR;
  job.rules = self->rules;

  job.is_color_separate = companion && out->layout.point.color &&
      gst_clv_rig_is_color_separate (
          &self->rig, &in->layout, companion->layout.width, companion->layout.height);
  if (job.is_color_separate &&
      !gst_clv_rig_place_color (
          &self->rig, &settings->rig, companion->layout.width, companion->layout.height, error))
    return GST_FLOW_ERROR;

  if (!companion && (out->layout.point.color || self->rig.has_color_camera) &&
      !self->warned_of_no_color) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("A depth frame has no colour frame. Put clpair before this element, with the colour "
         "stream on its companion pad."),
        (NULL));
    self->warned_of_no_color = TRUE;
  }

  return gst_clv_flow (place_cloud (self, in->buffer, &job, error) &&
      gst_clv_unprojector_run (self->unprojector, &job, error) &&
      (!out->layout.compact || gst_clv_compactor_run (&self->compactor, out, error)));
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthToCloud *self = GST_CLV_DEPTH_TO_CLOUD (filter);

  g_clear_pointer (&self->unprojector, gst_clv_unprojector_free);
  gst_clv_compactor_clear (&self->compactor);
  gst_clv_rig_clear (&self->rig);
  gst_clv_pose_lookup_clear (&self->poses);
  self->warned_of_no_color = FALSE;
}

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (Settings, field))
#define FLAGS GST_CLV_PARAM_SETTING

static void
add_point_settings (GstClvFilterClass *klass)
{
  ADD (rules.min_depth,
      g_param_spec_double ("min-depth", "Minimum depth",
          "The nearest depth to keep, in metres, before the transform (0 = no limit)", 0,
          GST_CLV_MAX_LENGTH, 0, FLAGS));
  ADD (rules.max_depth,
      g_param_spec_double ("max-depth", "Maximum depth",
          "The furthest depth to keep, in metres, before the transform (0 = no limit)", 0,
          GST_CLV_MAX_LENGTH, 0, FLAGS));
  ADD (rules.edge_threshold,
      g_param_spec_double ("edge-threshold", "Edge threshold",
          "Drop pixels whose depth differs from a neighbour's by more than this share of their "
          "own (0 = off)",
          0, GST_CLV_MAX_LENGTH, 0, FLAGS));
  ADD (rules.decimation,
      g_param_spec_uint ("decimation", "Decimation", "Keep every Nth pixel of every Nth row", 1,
          GST_CLV_MAX_SIDE, 1, FLAGS | GST_CLV_PARAM_CHANGES_CAPS));
  ADD (transform,
      gst_clv_param_spec_doubles ("transform", "Transform",
          "[M | b] from the camera to the cloud, as 12 or 16 numbers, row by row, with b in metres "
          "(empty = identity); a buffer's " GST_CLV_TRANSFORM_META " wins"));
  ADD (trajectory,
      g_param_spec_string ("trajectory", "Trajectory",
          "A file of camera-to-world poses, applied before transform: TUM's or KITTI's lines, "
          "Open3D's .log, or 4x4 matrices",
          NULL, FLAGS));
  ADD (frame_times,
      g_param_spec_string ("frame-times", "Frame times",
          "A file whose first column has each frame's time on the trajectory's clock (unset = the "
          "stream time, counted from the first pose)",
          NULL, FLAGS));
}

static void
add_disparity_settings (GstClvFilterClass *klass)
{
  static const GEnumValue inputs[] = {
    { GST_CLV_INPUT_DEPTH, "Depths along the camera's axis", "depth" },
    { GST_CLV_INPUT_DISPARITY, "Disparities of a rectified stereo pair", "disparity" },
    { 0, NULL, NULL },
  };

  ADD (disparity.input,
      g_param_spec_enum ("input", "Input",
          "What the frames hold; for disparities, depth-scale gives the pixels of one raw unit",
          gst_clv_register_enum ("GstClvDepthInput", inputs), GST_CLV_INPUT_DEPTH, FLAGS));
  ADD (disparity.baseline,
      g_param_spec_double ("baseline", "Baseline",
          "The distance between the two stereo cameras, in metres (0 = the calibration's)", 0,
          GST_CLV_MAX_LENGTH, 0, FLAGS));
  ADD (disparity.offset,
      g_param_spec_double ("disparity-offset", "Disparity offset",
          "Added to each disparity, in pixels; until it is set, the calibration's",
          -GST_CLV_MAX_INTRINSIC, GST_CLV_MAX_INTRINSIC, 0, FLAGS));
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
  gst_element_class_add_static_pad_template (element_class, &sink_template);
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

  gst_clv_rig_settings_install (filter_class, 0);
  filter_class->setting_stored = setting_stored;
  add_point_settings (filter_class);
  add_disparity_settings (filter_class);
}

static void
gst_clv_depth_to_cloud_init (GstClvDepthToCloud *self)
{
  self->rig.element = GST_ELEMENT (self);
  self->poses.element = GST_BASE_TRANSFORM (self);
}
