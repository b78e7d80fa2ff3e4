/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth-source.h"

/* In metres. */
#define MIN_DEPTH_SCALE 1e-12
#define MAX_LENGTH 1e9

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (GstClvDepthSettings, field))
#define FLAGS GST_CLV_PARAM_SETTING

static void
setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec)
{
  GstClvDepthSettings *settings = stored;

  settings->scale_is_set |= g_str_equal (pspec->name, "depth-scale");
  settings->offset_is_set |= g_str_equal (pspec->name, "depth-offset");
  settings->disparity.offset_is_set |= g_str_equal (pspec->name, "disparity-offset");
  gst_clv_rig_setting_stored (filter, stored, pspec);
}

void
gst_clv_depth_source_add_settings (GstClvFilterClass *klass)
{
  gst_clv_rig_add_camera_settings (klass);
  klass->setting_stored = setting_stored;
  ADD (rules.scale,
      g_param_spec_double ("depth-scale", "Depth scale",
          "Metres for each raw unit; until it is set, 1 for F32 frames, and for others the "
          "calibration's if it has one; without a camera, that of the depth element upstream",
          MIN_DEPTH_SCALE, MAX_LENGTH, 0.001, FLAGS));
  ADD (rules.offset,
      g_param_spec_double ("depth-offset", "Depth offset", "Added to each depth, in metres",
          -MAX_LENGTH, MAX_LENGTH, 0, FLAGS));
}

void
gst_clv_depth_source_add_range_settings (GstClvFilterClass *klass)
{
  ADD (rules.min_depth,
      g_param_spec_double ("min-depth", "Minimum depth",
          "The nearest depth to keep, in metres, before the transform (0 = no limit)", 0,
          MAX_LENGTH, 0, FLAGS));
  ADD (rules.max_depth,
      g_param_spec_double ("max-depth", "Maximum depth",
          "The furthest depth to keep, in metres, before the transform (0 = no limit)", 0,
          MAX_LENGTH, 0, FLAGS));
  ADD (rules.edge_threshold,
      g_param_spec_double ("edge-threshold", "Edge threshold",
          "Drop pixels whose depth differs from a neighbour's by more than this share of their "
          "own (0 = off)",
          0, MAX_LENGTH, 0, FLAGS));
}

void
gst_clv_depth_source_add_disparity_settings (GstClvFilterClass *klass)
{
  static const GEnumValue inputs[] = {
    { GST_CLV_INPUT_DEPTH, "Depths along the camera's axis", "depth" },
    { GST_CLV_INPUT_DISPARITY, "Disparities of a rectified stereo pair", "disparity" },
    { 0, NULL, NULL },
  };
  static GType type;

  /* GObject runs one class_init at a time. */
  if (!type)
    type = gst_clv_register_enum ("GstClvDepthInput", inputs);
  ADD (disparity.input,
      g_param_spec_enum ("input", "Input",
          "What the frames hold; for disparities, depth-scale gives the pixels of one raw unit",
          type, GST_CLV_INPUT_DEPTH, FLAGS));
  ADD (disparity.baseline,
      g_param_spec_double ("baseline", "Baseline",
          "The distance between the two stereo cameras, in metres (0 = the calibration's)", 0,
          MAX_LENGTH, 0, FLAGS));
  ADD (disparity.offset,
      g_param_spec_double ("disparity-offset", "Disparity offset",
          "Added to each disparity, in pixels; until it is set, the calibration's",
          -GST_CLV_MAX_INTRINSIC, GST_CLV_MAX_INTRINSIC, 0, FLAGS));
}

void
gst_clv_depth_source_init (GstClvDepthSource *source, GstClvFilter *element)
{
  source->rig.element = GST_ELEMENT (element);
  source->check.element = element;
}

gboolean
gst_clv_depth_source_take_event (GstClvDepthSource *source, GstEvent *event)
{
  gst_clv_depth_check_take_event (&source->check, event);
  return gst_clv_rig_take_event (&source->rig, event);
}

static gboolean
take_file_scale (const GstClvCameraFile *file, gdouble *scale, GError **error)
{
  const GstClvDepthScale *found = &file->calibration.depth_scale;

  if (found->metres > 0)
    *scale = CLAMP (found->metres, MIN_DEPTH_SCALE, MAX_LENGTH);
  if (found->metres > 0 || found->line == 0)
    return TRUE;

  if (found->stated <= 0) {
    gst_clv_refuse (error,
        "the depth scale on line %u is not a positive number. Correct it, or set depth-scale",
        found->line);
    return gst_clv_name_file_in_error (error, file->title);
  }
  gst_clv_refuse (error,
      "line %u has the depth scale %g, by which tools mean different things. Set depth-scale to "
      "the metres of one raw unit, probably %g",
      found->line, found->stated,
      found->stated < 0.01      ? found->stated
          : found->stated <= 10 ? found->stated / 1000
                                : 1 / found->stated);
  return gst_clv_name_file_in_error (error, file->title);
}

static gboolean
inherit_unit (const GstClvDepthLabel *label, const GstClvDepthSettings *settings,
    const GstClvLayout *layout, GstClvDepthRules *rules, GError **error)
{
  if (!settings->scale_is_set && label->is_float != (layout->sample == GST_CLV_SAMPLE_F32)) {
    return gst_clv_refuse (error,
        "The frames were converted between integers and floats after the depth element upstream, "
        "so its unit may not hold. Set depth-scale to the metres of one raw unit.");
  }
  if (!settings->scale_is_set)
    rules->scale = label->rules.scale;
  if (!settings->offset_is_set)
    rules->offset = label->rules.offset;
  rules->disparity_factor = label->rules.disparity_factor;
  rules->disparity_offset = label->rules.disparity_offset;
  rules->max_disparity = label->rules.max_disparity;
  return TRUE;
}

gboolean
gst_clv_depth_source_update (GstClvDepthSource *source, const GstClvDepthSettings *settings,
    const GstClvLayout *layout, GError **error)
{
  const gboolean has_scale = settings->scale_is_set || layout->sample == GST_CLV_SAMPLE_F32;
  GstClvDepthRules *rules = &source->rules;

  *rules = settings->rules;
  rules->decimation = MAX (rules->decimation, 1);
  if (rules->max_depth > 0 && rules->min_depth > rules->max_depth) {
    return gst_clv_refuse (error,
        "min-depth=%g is beyond max-depth=%g, which keeps no point. Give both in metres.",
        rules->min_depth, rules->max_depth);
  }
  if (!gst_clv_rig_update (&source->rig, &settings->rig, layout, error))
    return FALSE;

  if (source->rig.inherited) {
    /* The label also describes disparities, unless this element's properties override it. */
    const gboolean has_own_disparity = settings->disparity.input == GST_CLV_INPUT_DISPARITY &&
        (source->rig.inherited->rules.disparity_factor == 0 || settings->disparity.baseline > 0 ||
            settings->disparity.offset_is_set);

    if (!has_own_disparity)
      return inherit_unit (source->rig.inherited, settings, layout, rules, error);
  }
  if (!settings->scale_is_set && layout->sample == GST_CLV_SAMPLE_F32)
    rules->scale = 1;
  if (settings->disparity.input == GST_CLV_INPUT_DEPTH)
    return has_scale || take_file_scale (&source->rig.depth_file, &rules->scale, error);
  return gst_clv_disparity_resolve (
      &settings->disparity, &source->rig, &settings->rig, has_scale, rules, error);
}

gboolean
gst_clv_depth_source_admit (GstClvDepthSource *source, const GstClvDepthSettings *settings,
    const GstClvFrame *frame, GError **error)
{
  if (source->rig.is_stale &&
      !gst_clv_depth_source_update (source, settings, &frame->layout, error))
    return FALSE;

  /* If the unit comes from a label, the label's sender has already checked the frames. */
  const gboolean is_assumed = !settings->scale_is_set && !source->rig.inherited &&
      settings->disparity.input == GST_CLV_INPUT_DEPTH;
  return (!source->rig.inherited ||
             gst_clv_depth_label_check_way (
                 GST_BASE_TRANSFORM_SINK_PAD (source->rig.element), &frame->layout, error)) &&
      gst_clv_depth_check_run (&source->check, frame, is_assumed ? source->rules.scale : 0, error);
}

void
gst_clv_depth_source_send_label (const GstClvDepthSource *source, const GstClvLayout *layout)
{
  g_autoptr (GstClvDepthLabel) label = gst_clv_depth_label_new (&source->rig.camera, layout);

  label->uncropped_width = source->rig.uncropped_width;
  label->rules = source->rules;
  gst_clv_camera_file_copy (&label->file, &source->rig.depth_file);
  gst_clv_depth_label_send (label, GST_BASE_TRANSFORM_SRC_PAD (source->rig.element));
}

void
gst_clv_depth_source_clear (GstClvDepthSource *source)
{
  gst_clv_rig_clear (&source->rig);
  gst_clv_depth_check_clear (&source->check);
}
