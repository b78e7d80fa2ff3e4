/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "history.h"

#include "clvision/memory/block.h"

static gsize
find_end_of_samples (const GstClvLayout *layout)
{
  gsize end = 0;

  for (guint index = 0; index < gst_clv_layout_count_planes (layout); index++) {
    const GstClvPlane plane = gst_clv_layout_get_plane (layout, index);

    end = MAX (end, plane.offset + (gsize) (plane.height - 1) * plane.stride + plane.row_size);
  }
  return end;
}

gboolean
gst_clv_history_keep (
    GstClvHistory *history, GstClvEngine *engine, const GstClvFrame *frame, GError **error)
{
  const gsize size = find_end_of_samples (&frame->layout);

  history->frame.layout = frame->layout;
  history->is_valid = gst_clv_block_reserve (&history->frame.block, engine, size, error) &&
      gst_clv_block_copy (frame->block, 0, history->frame.block, 0, size, error);
  return history->is_valid;
}

void
gst_clv_history_clear (GstClvHistory *history)
{
  gst_clv_block_free (history->frame.block);
  *history = (GstClvHistory){ 0 };
}
