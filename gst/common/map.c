/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "map.h"

#include "barrier.h"
#include "clvision/context/error.h"

static void
obey_reset (GstClvMap *map)
{
  if (g_atomic_int_compare_and_exchange (&map->wants_reset, TRUE, FALSE)) {
    map->empty (map->element);
    map->n_unsent_frames = 0;
  }
}

void
gst_clv_map_begin_frame (GstClvMap *map, GstBuffer *frame)
{
  map->time = GST_BUFFER_PTS (frame);
  map->duration = GST_BUFFER_DURATION (frame);
  obey_reset (map);
}

gboolean
gst_clv_map_finish_frame (GstClvMap *map, guint interval)
{
  if (++map->n_unsent_frames < interval || interval == 0)
    return FALSE;
  map->n_unsent_frames = 0;
  return TRUE;
}

static void
push (GstClvMap *map)
{
  obey_reset (map);
  map->n_unsent_frames = 0;

  const GstFlowReturn flow = map->push (map->element);
  /* At EOS there is no source to report the failure. */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (map->element, flow);
}

void
gst_clv_map_push_unsent (GstClvMap *map)
{
  if (map->n_unsent_frames > 0)
    push (map);
}

void
gst_clv_map_save_before (GstClvMap *map, const GError *error, gboolean repeats)
{
  if (gst_clv_error_get_kind (error) == GST_CLV_ERROR_DEVICE)
    return;
  if (map->n_unsent_frames > 0 || repeats)
    push (map);
  gst_clv_wait_for_queues (GST_BASE_TRANSFORM_SRC_PAD (map->element));
}
