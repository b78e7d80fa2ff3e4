/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "placement.h"

#include "rig-settings.h"
#include "rigid.h"

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting ( \
      klass, pspec, offset + G_STRUCT_OFFSET (GstClvPlacementSettings, field))
#define FLAGS GST_CLV_PARAM_SETTING

void
gst_clv_placement_add_settings (GstClvFilterClass *klass, gsize offset)
{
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

gboolean
gst_clv_placement_update (
    GstClvPlacement *placement, const GstClvPlacementSettings *settings, GError **error)
{
  return gst_clv_pose_lookup_update (&placement->poses, gst_clv_or_null (settings->trajectory),
             gst_clv_or_null (settings->frame_times), error) &&
      gst_clv_transform_from_numbers (&placement->transform,
          (const gdouble *) settings->transform->data, settings->transform->len, "transform",
          error);
}

gboolean
gst_clv_placement_find (GstClvPlacement *placement, GstBuffer *frame, GstClvTransform *transform,
    gboolean *is_lost, GError **error)
{
  GstClvTransform pose, after = placement->transform;

  if (!gst_clv_transform_from_meta (&after, frame, error))
    return FALSE;
  *is_lost = !gst_clv_pose_lookup_find (&placement->poses, frame, &pose);
  *transform = gst_clv_rigid_then (pose, after);
  return TRUE;
}
