/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "metas.h"

#include "clvision/filter/filter.h"

GstClvMotion
gst_clv_conversion_get_motion (const GstClvConversion *conversion)
{
  const GstClvGeometry *geometry = &conversion->geometry;
  const gdouble in[] = { conversion->in.width, conversion->in.height };
  const gdouble out[] = { conversion->out.width, conversion->out.height };
  GstClvMotion motion = { 0 };

  for (guint axis = 0; axis < 2; axis++) {
    const GstClvRange from = geometry->crop[axis],
                      to = gst_clv_geometry_get_target (geometry, axis);
    const guint target = axis ^ geometry->orientation.transposes;
    const gboolean reverses = geometry->orientation.reverses[axis];
    const gdouble gain = (gdouble) (reverses ? -to.length : to.length) / from.length;

    motion.cut[0][axis] = from.start / in[axis];
    motion.cut[1][axis] = 1 - (from.start + from.length) / in[axis];
    motion.rows[target][axis] = gain * in[axis] / out[target];
    motion.rows[target][2] = (to.start + reverses * to.length - gain * from.start) / out[target];
  }
  return motion;
}

static void
move_region (
    const GstClvGeometry *geometry, GstBuffer *output, const GstVideoRegionOfInterestMeta *region)
{
  /* The fields are unsigned, but detectors store the negative corners of boxes at the edge. */
  gint64 box[] = { (gint) region->x, (gint) region->y, region->w, region->h };

  if (!gst_clv_geometry_move_box (geometry, box))
    return;

  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      output, region->roi_type, box[0], box[1], box[2], box[3]);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *param = region->params; param; param = param->next)
    gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (param->data));
}

/* A meta without tags is not asked to scale, since it would only copy itself. */
static void
scale_meta (const GstClvConversion *conversion, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  GstVideoInfo in = conversion->in.video, out = conversion->out.video;
  GstVideoMetaTransform scale = { &in, &out };

  if (gst_clv_conversion_maps_whole_frames (conversion) &&
      gst_meta_api_type_has_tag (
          meta->info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR)))
    meta->info->transform_func (
        output, meta, input, gst_video_meta_transform_scale_get_quark (), &scale);
}

#if GST_CHECK_VERSION(1, 28, 0)
static GstVideoRectangle
to_rectangle (const GstClvRange ranges[2])
{
  return (
      GstVideoRectangle){ ranges[0].start, ranges[1].start, ranges[0].length, ranges[1].length };
}

/* FALSE if the meta knows no such transform. */
static gboolean
move_meta_by_matrix (
    const GstClvConversion *conversion, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const GstClvGeometry *geometry = &conversion->geometry;
  GstVideoMetaTransformMatrix move = { &conversion->in.video, to_rectangle (geometry->crop),
    &conversion->out.video, to_rectangle (geometry->picture), .matrix[2][2] = 1 };

  for (guint axis = 0; axis < 2; axis++) {
    const gfloat length = (gfloat) gst_clv_geometry_get_target (geometry, axis).length;
    const gboolean reverses = geometry->orientation.reverses[axis];
    gfloat *row = move.matrix[axis ^ geometry->orientation.transposes];

    row[axis] = (reverses ? -length : length) / (gfloat) geometry->crop[axis].length;
    row[2] = reverses ? length : 0;
  }
  return meta->info->transform_func (
      output, meta, input, gst_video_meta_transform_matrix_get_quark (), &move);
}
#else
static gboolean
move_meta_by_matrix (
    const GstClvConversion *conversion, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  return FALSE;
}
#endif

gboolean
gst_clv_move_meta (
    const GstClvConversion *conversion, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  if (!gst_clv_meta_holds_positions (meta->info->api))
    return FALSE;
  if (!gst_clv_layout_is_video (&conversion->in) || !gst_clv_layout_is_video (&conversion->out))
    return TRUE;

  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region (&conversion->geometry, output, (GstVideoRegionOfInterestMeta *) meta);
  else if (meta->info->transform_func && !move_meta_by_matrix (conversion, output, meta, input))
    scale_meta (conversion, output, meta, input);
  return TRUE;
}
