/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "map.h"

#include "clvision/context/error.h"
#include "common/barrier.h"

static void
obey_reset (GstClvCloudMap *map)
{
  if (g_atomic_int_compare_and_exchange (&map->wants_reset, TRUE, FALSE) && map->voxel_size > 0) {
    gst_clv_voxels_reset (map->voxels, map->voxel_size);
    map->n_unsent_frames = 0;
  }
}

void
gst_clv_cloud_map_begin_frame (GstClvCloudMap *map, GstBuffer *frame, gdouble voxel_size)
{
  if (map->voxel_size == 0)
    gst_clv_voxels_reset (map->voxels, voxel_size);
  map->voxel_size = voxel_size;
  map->time = GST_BUFFER_PTS (frame);
  map->duration = GST_BUFFER_DURATION (frame);
  obey_reset (map);
}

gboolean
gst_clv_cloud_map_finish_frame (GstClvCloudMap *map, guint interval)
{
  if (++map->n_unsent_frames < interval || interval == 0)
    return FALSE;
  map->n_unsent_frames = 0;
  return TRUE;
}

static void
push (GstClvCloudMap *map)
{
  obey_reset (map);
  map->n_unsent_frames = 0;

  const GstFlowReturn flow = gst_clv_filter_push_frame (map->element,
      gst_clv_voxels_count (map->voxels) * map->point_size, map->time, map->duration, map->write);
  /* At EOS there is no source to report the failure. */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (map->element, flow);
}

void
gst_clv_cloud_map_push_unsent (GstClvCloudMap *map)
{
  if (map->n_unsent_frames > 0)
    push (map);
}

void
gst_clv_cloud_map_save_before (GstClvCloudMap *map, const GError *error)
{
  if (map->voxel_size > 0 && gst_clv_error_get_kind (error) != GST_CLV_ERROR_DEVICE) {
    push (map);
    gst_clv_wait_for_queues (GST_BASE_TRANSFORM_SRC_PAD (map->element));
  }
}

void
gst_clv_cloud_map_forget (GstClvCloudMap *map)
{
  map->voxel_size = 0;
  map->n_unsent_frames = 0;
}
