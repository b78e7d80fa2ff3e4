/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "mask-settings.h"

#include "labels.h"

#define MAX_MARGIN 100
#define MAX_HOLD 10000

static const GEnumValue shape_values[] = {
  { GST_CLV_REGION_RECTANGLE, "The whole rectangle", "rectangle" },
  { GST_CLV_REGION_ELLIPSE, "The ellipse inside the rectangle, or in clredact around it",
      "ellipse" },
  { 0 },
};

static const GEnumValue source_values[] = {
  { GST_CLV_ROI_SOURCE_FRAME, "The frame's own detections", "frame" },
  { GST_CLV_ROI_SOURCE_COMPANION, "The detections of clpair's companion, mapped to the frame",
      "companion" },
  { 0 },
};

#define BLENDING_VALUES \
  { GST_CLV_MATTE_NONE, "No matte: a companion passes on", "none" }, \
  { \
    GST_CLV_MATTE_BLEND, "White takes the result, and black the input", "blend" \
  }

static const GEnumValue matte_values[] = { BLENDING_VALUES, { 0 } };

static const GEnumValue isolating_matte_values[] = {
  BLENDING_VALUES,
  { GST_CLV_MATTE_ISOLATE, "As blend, and the areas that stay sharp leave no halo", "isolate" },
  { 0 },
};

static const GEnumValue channel_values[] = {
  { GST_CLV_MATTE_LUMA, "The companion's brightness, or an array's first channel", "luma" },
  { GST_CLV_MATTE_ALPHA, "The companion's alpha", "alpha" },
  { 0 },
};

/* Several elements share each of these types. */
static GParamSpec *
enum_spec (const gchar *name, const gchar *nick, const gchar *blurb, const gchar *type_name,
    const GEnumValue *values)
{
  const GType known = g_type_from_name (type_name);

  return g_param_spec_enum (name, nick, blurb,
      known ? known : gst_clv_register_enum (type_name, values), values[0].value,
      GST_CLV_PARAM_SETTING);
}

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting ( \
      klass, pspec, offset + G_STRUCT_OFFSET (GstClvMaskSettings, field))

void
gst_clv_mask_add_region_settings (
    GstClvFilterClass *klass, gsize offset, const GstClvMaskSettings *defaults)
{
  ADD (region,
      gst_clv_param_spec_doubles ("region", "Region",
          "Change only these rectangles: \"<x,y,width,height, ...>\", in pixels. They may overlap "
          "or lie partly outside"));
  ADD (roi_type,
      g_param_spec_string ("roi-type", "Detections",
          "Also change each frame's detections with these labels, such as \"face,plate\", in "
          "any letter case; * for all",
          defaults->roi_type, GST_CLV_PARAM_SETTING));
  ADD (roi_source,
      enum_spec ("roi-source", "Detection source", "Whose detections roi-type selects from",
          "GstClvRoiSource", source_values));
  ADD (roi_margin,
      g_param_spec_double ("roi-margin", "Detection margin",
          "Grow a detection on each side by this share of its size", 0, MAX_MARGIN,
          defaults->roi_margin, GST_CLV_PARAM_SETTING));
  ADD (roi_hold,
      g_param_spec_uint ("roi-hold", "Detection hold",
          "Keep a detection for this many more frames, in case the detector misses it there", 0,
          MAX_HOLD, defaults->roi_hold, GST_CLV_PARAM_SETTING));
  ADD (region_shape,
      enum_spec ("region-shape", "Region shape", "The shape of regions and detections",
          "GstClvRegionShape", shape_values));
  ADD (feather,
      g_param_spec_double ("feather", "Feather",
          "The change fades out over this many pixels outside a region", 0, GST_CLV_MAX_SIDE, 0,
          GST_CLV_PARAM_SETTING));
}

void
gst_clv_mask_add_settings (GstClvFilterClass *klass, gsize offset, gboolean can_isolate)
{
  gst_clv_mask_add_region_settings (klass, offset, &(GstClvMaskSettings){ 0 });
  ADD (matte,
      enum_spec ("matte", "Matte",
          "Take clpair's companion, of any size, as a picture of where to change the frame",
          can_isolate ? "GstClvIsolatingMatteMode" : "GstClvMatteMode",
          can_isolate ? isolating_matte_values : matte_values));
  ADD (matte_channel,
      enum_spec ("matte-channel", "Matte channel", "What part of the companion is the matte",
          "GstClvMatteChannel", channel_values));
  ADD (invert,
      g_param_spec_boolean ("invert", "Invert",
          "Change what lies outside the regions and the matte, and keep what lies inside", FALSE,
          GST_CLV_PARAM_SETTING));
}

gboolean
gst_clv_mask_wants_companion (const GstClvMaskSettings *settings)
{
  return settings->matte != GST_CLV_MATTE_NONE ||
      (settings->roi_source == GST_CLV_ROI_SOURCE_COMPANION &&
          gst_clv_labels_are_set (settings->roi_type));
}
