/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detections.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

static gboolean
read_analytics (GstMeta *meta, GArray *detections, GError **error)
{
  gpointer state = NULL;
  GstAnalyticsODMtd object;

  while (gst_analytics_relation_meta_iterate (
      (GstAnalyticsRelationMeta *) meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object)) {
    GstClvDetection found = { g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&object)) };
    GstVideoRectangle *box = &found.box;
    gfloat confidence;

    /* For a turned object, this is the upright box around it. */
    if (gst_analytics_od_mtd_get_location (
            &object, &box->x, &box->y, &box->w, &box->h, &confidence))
      g_array_append_val (detections, found);
  }
  return TRUE;
}
#else
static gboolean
read_analytics (GstMeta *meta, GArray *detections, GError **error)
{
  g_set_error_literal (error, GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED,
      "A frame has detections in GstAnalytics metas, but clvision was built without that library "
      "and would miss them. Build it again with gstreamer-analytics-1.0 installed.");
  return FALSE;
}
#endif

GArray *
gst_clv_detections_read (GstBuffer *buffer, GError **error)
{
  const GType analytics_api = g_type_from_name ("GstAnalyticsRelationMetaAPI");
  g_autoptr (GArray) detections = g_array_new (FALSE, FALSE, sizeof (GstClvDetection));
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      const GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;
      /* Detectors store a corner that lies left of the picture, or above it, as a wrapped number.
       */
      const GstClvDetection found = { g_quark_to_string (roi->roi_type),
        { (gint) roi->x, (gint) roi->y, (gint) MIN (roi->w, G_MAXINT),
            (gint) MIN (roi->h, G_MAXINT) } };

      g_array_append_val (detections, found);
    } else if (meta->info->api == analytics_api && !read_analytics (meta, detections, error)) {
      return NULL;
    }
  }
  return g_steal_pointer (&detections);
}
