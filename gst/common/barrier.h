/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CLV_BARRIER "GstClvBarrier"

/* Returns once all that @srcpad has pushed is through every queue. An application stops the
 * pipeline at an error, so call this before posting one that must not lose earlier output.
 *
 * Queues keep any serialized query in line. Nothing answers this one, whereas appsink holds a drain
 * query until the application has pulled every buffer, which it may be waiting to do. */
static inline void
gst_clv_wait_for_queues (GstPad *srcpad)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom ((GstQueryType) (GST_QUERY_CUSTOM | GST_QUERY_TYPE_SERIALIZED),
          gst_structure_new_empty (GST_CLV_BARRIER));

  gst_pad_peer_query (srcpad, query);
}

static inline gboolean
gst_clv_query_is_barrier (GstQuery *query)
{
  const GstStructure *structure = gst_query_get_structure (query);

  return structure && gst_structure_has_name (structure, GST_CLV_BARRIER);
}

G_END_DECLS
