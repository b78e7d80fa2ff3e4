/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldepthalign
 * @title: cldepthalign
 * @see_also: cldepthtocloud, cldepthfilter
 *
 * Gives the depth picture that the colour camera would have taken: for each of its pixels, z in its
 * frame of the nearest surface, or 0 where there is none. The output has the input's format and
 * units, at downstream's size or else the colour calibration's.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! \
 *     cldepthalign calibration=camera.yaml color-calibration=color.yaml color-pose=stereo.yaml ! \
 *     filesink location=aligned.raw
 * ]|
 */

#include "aligner.h"
#include "camera/depth-formats.h"
#include "camera/depth-source.h"
#include "camera/rigid.h"
#include "common/caps.h"
#include "elements.h"

GST_DEBUG_CATEGORY_STATIC (depth_align_debug);
#define GST_CAT_DEFAULT depth_align_debug

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));

G_DECLARE_FINAL_TYPE (GstClvDepthAlign, gst_clv_depth_align, GST_CLV, DEPTH_ALIGN, GstClvFilter)

struct _GstClvDepthAlign {
  GstClvFilter parent;

  GstClvDepthSource source;
  GstClvAligner aligner;
};

G_DEFINE_TYPE (GstClvDepthAlign, gst_clv_depth_align, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cldepthalign, "cldepthalign", GST_RANK_NONE, gst_clv_depth_align_get_type ());

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  GstCaps *mapped = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (mapped); i++) {
    gst_structure_remove_fields (
        gst_caps_get_structure (mapped, i), "width", "height", "pixel-aspect-ratio", NULL);
  }
  return mapped;
}

static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstClvDepthAlign *self = GST_CLV_DEPTH_ALIGN (transform);
  const GstClvDepthSettings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  GstClvLayout in = { .width = 1, .height = 1 };
  gint width = 0, height = 0;

  /* A fault shows again at the first frame, and is reported then. */
  if (gst_clv_layout_from_caps (&in, caps, NULL) &&
      gst_clv_rig_update (&self->source.rig, &settings->rig, &in, NULL))
    gst_clv_rig_get_color_size (&self->source.rig, &settings->rig, &width, &height);
  self->source.rig.is_stale = TRUE;

  other = gst_caps_make_writable (gst_caps_truncate (other));
  GstStructure *structure = gst_caps_get_structure (other, 0);
  if (width == 0) {
    width = in.width;
    height = in.height;
  }

  gst_clv_caps_fixate_size (structure, width, height);
  if (gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (structure, "pixel-aspect-ratio", 1, 1);
  return gst_caps_fixate (other);
}

/* A recording's calibration and a label come after the caps, and may ask for another size. */
static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvDepthAlign *self = GST_CLV_DEPTH_ALIGN (transform);

  if (gst_clv_depth_source_take_event (&self->source, event) &&
      GST_EVENT_TYPE (event) != GST_EVENT_STREAM_START)
    gst_base_transform_reconfigure_src (transform);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_align_parent_class)->sink_event (transform, event);
}

static gboolean
update_rig (GstClvDepthAlign *self, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  const GstClvDepthSettings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  GstClvRig *rig = &self->source.rig;

  if (!gst_clv_depth_source_update (&self->source, settings, in, error))
    return FALSE;
  if (!rig->color_file.documents) {
    return gst_clv_refuse (error,
        "The colour camera to align to is unknown. Set color-calibration to its file, and "
        "color-pose to where it is.");
  }
  if (!gst_clv_rig_place_color (rig, &settings->rig, out->width, out->height, error))
    return FALSE;

  GST_DEBUG_OBJECT (self, "to %dx%d with fx %g, cx %g", out->width, out->height,
      rig->color_camera.fx, rig->color_camera.cx);

  g_autoptr (GstClvDepthLabel) label = gst_clv_depth_label_new (&rig->color_camera, out);
  label->rules.scale = self->source.rules.scale;
  gst_clv_depth_label_send (label, GST_BASE_TRANSFORM_SRC_PAD (self));
  return TRUE;
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDepthAlign *self = GST_CLV_DEPTH_ALIGN (filter);

  return update_rig (self, in, out, error) &&
      gst_clv_aligner_configure (
          &self->aligner, gst_clv_filter_get_engine (filter), in, out, error);
}

static gboolean
moves_pixels (GstClvFilter *filter)
{
  return TRUE;
}

/* The pose from cldepthtrack is the depth camera's, but the output @frame is the colour
 * camera's. */
static gboolean
move_tracked_pose (const GstClvRig *rig, GstBuffer *frame, GError **error)
{
  GstClvTransform pose;
  gboolean is_tracked;

  if (!gst_clv_transform_meta_get_tracked (frame, &is_tracked))
    return TRUE;
  if (!gst_clv_transform_from_meta (&pose, frame, error))
    return FALSE;
  pose = gst_clv_rigid_then (gst_clv_rigid_invert (rig->color_pose), pose);
  gst_clv_transform_meta_set (frame, &pose, is_tracked);
  return TRUE;
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthAlign *self = GST_CLV_DEPTH_ALIGN (filter);
  const GstClvDepthSettings *settings = gst_clv_filter_get_settings (filter);

  return gst_clv_flow (
      (!self->source.rig.is_stale || update_rig (self, &in->layout, &out->layout, error)) &&
      gst_clv_depth_source_admit (&self->source, settings, in, error) &&
      gst_clv_aligner_run (&self->aligner, gst_clv_filter_get_engine (filter), &self->source.rig,
          &self->source.rules, in, out, error) &&
      move_tracked_pose (&self->source.rig, out->buffer, error));
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthAlign *self = GST_CLV_DEPTH_ALIGN (filter);

  gst_clv_aligner_clear (&self->aligner);
  gst_clv_depth_source_clear (&self->source);
}

static void
gst_clv_depth_align_class_init (GstClvDepthAlignClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      depth_align_debug, "cldepthalign", 0, "Depth as a colour camera sees it");
  gst_element_class_set_static_metadata (element_class, "OpenCL depth alignment",
      "Filter/Converter/Video/Hardware",
      "Gives the depth picture that a colour camera would have taken", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  transform_class->fixate_caps = fixate_caps;
  transform_class->sink_event = sink_event;

  filter_class->format_advice = GST_CLV_DEPTH_FORMAT_ADVICE;
  filter_class->settings_size = sizeof (GstClvDepthSettings);
  filter_class->map_caps = map_caps;
  filter_class->configure = configure;
  filter_class->moves_pixels = moves_pixels;
  filter_class->process = process;
  filter_class->release = release;

  gst_clv_depth_source_add_settings (filter_class);
  gst_clv_rig_add_color_settings (filter_class, GST_CLV_PARAM_CHANGES_CAPS);
}

static void
gst_clv_depth_align_init (GstClvDepthAlign *self)
{
  gst_clv_depth_source_init (&self->source, GST_CLV_FILTER (self));
}
