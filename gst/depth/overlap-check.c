/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "overlap-check.h"

#include "camera/rigid.h"
#include "kernels/depth/overlap.h"
#include "overlap.cl.h"

/* A square grid of pixels stands for the frame. */
#define GRID_SIDE 32
#define MIN_MEASURED 32
#define MIN_SEEN_SHARE 0.05
#define FRAMES_BETWEEN_CHECKS 256
#define FRAMES_AFTER_AN_EMPTY_ONE 8
#define ADVICE \
  "Check that color-pose or color-transform is in metres and leads from the depth camera to the " \
  "colour camera, and that depth-scale is right."

static gboolean
is_due (GstClvOverlapCheck *check, const GstClvAffine *pose)
{
  for (guint i = 0; i < G_N_ELEMENTS (pose->at); i++) {
    if (pose->at[i] != check->checked_pose.at[i])
      return TRUE;
  }
  return check->frames_to_skip-- == 0;
}

gboolean
gst_clv_overlap_check_run (GstClvOverlapCheck *check, GstClvEngine *engine, GstClvRig *rig,
    const GstClvFrame *frame, GstClvBlock *rays, const GstClvDepthArgument *depth,
    const GstClvColorArgument *color, GError **error)
{
  /* An error must not rest on a sample, so every pixel counts until a frame has had depths. */
  const gboolean is_first = !check->has_had_depths;
  const cl_int columns = is_first ? GST_ROUND_UP_8 (frame->layout.width) : GRID_SIDE;
  const cl_int rows = is_first ? frame->layout.height : GRID_SIDE;
  guint measured = 0, seen = 0;

  if (!is_first && !is_due (check, &color->pose))
    return TRUE;

  g_autoptr (GString) options = g_string_new (NULL);
  gst_clv_layout_define (&frame->layout, "DEPTH", options);
  if (!gst_clv_kernel_ensure (
          &check->kernel, engine, overlap_cl, options->str, "sample_overlap", error) ||
      !gst_clv_block_reserve (
          &check->samples, engine, MAX (columns * rows, GRID_SIDE * GRID_SIDE), error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (frame->block), GST_CLV_READ (rays),
    GST_CLV_WRITE (check->samples), GST_CLV_VALUE (columns), GST_CLV_VALUE (rows),
    GST_CLV_VALUE (*depth), GST_CLV_VALUE (*color) };
  if (!gst_clv_kernel_run_over (check->kernel, columns, rows, args, G_N_ELEMENTS (args), error))
    return FALSE;

  const guint8 *samples = gst_clv_block_map (check->samples, GST_MAP_READ, error);
  if (!samples)
    return FALSE;
  for (gint i = 0; i < columns * rows; i++) {
    measured += samples[i] != HOLE;
    seen += samples[i] == SEEN;
  }
  gst_clv_block_unmap (check->samples);

  if (is_first && measured > 0 && seen == 0) {
    return gst_clv_refuse (error,
        "The colour camera, %g m from the depth camera, sees none of its points. " ADVICE,
        gst_clv_rigid_get_distance (&rig->color_pose));
  }
  check->has_had_depths |= measured > 0;
  check->checked_pose = color->pose;
  check->frames_to_skip =
      (measured < MIN_MEASURED ? FRAMES_AFTER_AN_EMPTY_ONE : FRAMES_BETWEEN_CHECKS) - 1;
  if (measured >= MIN_MEASURED && seen < MIN_SEEN_SHARE * measured) {
    gst_clv_rig_warn (rig,
        "Almost no point gets a colour, since the colour camera, %g m from the depth camera, does "
        "not see them. " ADVICE,
        gst_clv_rigid_get_distance (&rig->color_pose));
  }
  return TRUE;
}

void
gst_clv_overlap_check_clear (GstClvOverlapCheck *check)
{
  g_clear_pointer (&check->kernel, gst_clv_kernel_free);
  g_clear_pointer (&check->samples, gst_clv_block_free);
  *check = (GstClvOverlapCheck){ 0 };
}
