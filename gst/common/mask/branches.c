/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "branches.h"

#include <gst/video/gstvideoaggregator.h>

#include "clvision/filter/meta-copy.h"
#include "common/detection-watch.h"

#define META_NAME "GstClvMotionsMeta"
/* A source pad that notes motions keeps the name of its field in the meta under this key. */
#define FIELD_QUARK g_quark_from_static_string ("GstClvMotionField")

/* The source pads on the way to one pad of clpair, the nearest first. */
typedef GPtrArray Branch;

static GstClvWalkStep
add_to_branch (GstElement *element, GstPad *srcpad, gpointer branch)
{
  g_autoptr (GstPad) sinkpad = gst_pad_get_single_internal_link (srcpad);

  g_ptr_array_add (branch, gst_object_ref (srcpad));
  return sinkpad || gst_clv_element_is (element, "clpair") ? GST_CLV_WALK_ON : GST_CLV_WALK_FINISH;
}

static Branch *
list_branch (GstElement *pair, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (pair, pad_name);
  Branch *branch = g_ptr_array_new_with_free_func (gst_object_unref);

  gst_clv_neighbours_walk (pad, add_to_branch, branch);
  return branch;
}

static gboolean
have_one_parent (gconstpointer pad, gconstpointer other)
{
  return GST_OBJECT_PARENT (pad) == GST_OBJECT_PARENT (other);
}

/* Ends both branches before the nearest element that feeds both. */
static void
cut_at_fork (Branch *one, Branch *other)
{
  for (guint i = 0, k; i < one->len; i++) {
    if (g_ptr_array_find_with_equal_func (other, one->pdata[i], have_one_parent, &k)) {
      g_ptr_array_set_size (one, (gint) i);
      g_ptr_array_set_size (other, (gint) k);
    }
  }
}

static GstClvMotion
get_present_motion (GstPad *srcpad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
  g_autoptr (GstPad) sinkpad = gst_pad_get_single_internal_link (srcpad);
  GstClvMotion motion = GST_CLV_MOTION_NONE;

  if (!element || gst_clv_element_is_plumbing (element))
    return motion;
  if (sinkpad)
    return gst_clv_element_get_motion (element, sinkpad);
  /* No one map describes a composition of several inputs. */
  motion.is_warp = GST_IS_VIDEO_AGGREGATOR (element);
  return motion;
}

static GstPadProbeReturn
note_motion (GstPad *srcpad, GstPadProbeInfo *info, gpointer field)
{
  const GstClvMotion motion = get_present_motion (srcpad);
  g_autoptr (GBytes) bytes = g_bytes_new (&motion, sizeof motion);
  GstBuffer *buffer = info->data = gst_clv_buffer_make_writable (info->data);
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, META_NAME);

  if (!meta)
    meta = gst_buffer_add_custom_meta (buffer, META_NAME);
  gst_structure_set (gst_custom_meta_get_structure (meta), field, G_TYPE_BYTES, bytes, NULL);
  return GST_PAD_PROBE_OK;
}

/* The motion that was noted on @buffer at @srcpad. If the note is missing, the element's present
 * motion. */
static GstClvMotion
get_motion (GstPad *srcpad, GstBuffer *buffer)
{
  const gchar *field = g_object_get_qdata (G_OBJECT (srcpad), FIELD_QUARK);
  GstCustomMeta *meta = field ? gst_buffer_get_custom_meta (buffer, META_NAME) : NULL;
  const GValue *noted =
      meta ? gst_structure_get_value (gst_custom_meta_get_structure (meta), field) : NULL;

  return noted ? *(const GstClvMotion *) g_bytes_get_data (g_value_get_boxed (noted), NULL)
               : get_present_motion (srcpad);
}

static void
watch_motion (gpointer srcpad, gpointer unused)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
  g_autofree gchar *field = g_strdup_printf ("pad-%p", srcpad);

  if (GST_IS_BASE_TRANSFORM (element) && !gst_clv_element_is_plumbing (element) &&
      g_object_replace_qdata (srcpad, FIELD_QUARK, NULL, field, g_free, NULL))
    gst_pad_add_probe (
        srcpad, GST_PAD_PROBE_TYPE_BUFFER, note_motion, g_steal_pointer (&field), NULL);
}

void
gst_clv_branches_watch (GstPad *sinkpad)
{
  static gsize registered;
  g_autoptr (GstElement) pair = gst_clv_neighbours_find (sinkpad, "clpair", FALSE);

  if (!pair)
    return;
  if (g_once_init_enter (&registered)) {
    /* With no tags, the meta passes scalers and detectors. */
    static const gchar *tags[] = { NULL };

    gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
    g_once_init_leave (&registered, 1);
  }

  g_autoptr (GstPad) companion_pad = gst_element_get_static_pad (pair, "companion");
  g_autoptr (GPtrArray) frames = list_branch (pair, "sink");
  g_autoptr (GPtrArray) companions = list_branch (pair, "companion");

  gst_clv_watch_upstream (companion_pad);
  cut_at_fork (frames, companions);
  g_ptr_array_foreach (frames, watch_motion, NULL);
  g_ptr_array_foreach (companions, watch_motion, NULL);
}

/* Sets @motion to the combined motion of @buffer from the start of @branch to its end. */
static gboolean
follow_branch (const Branch *branch, GstBuffer *buffer, GstClvMotion *motion, GError **error)
{
  *motion = GST_CLV_MOTION_NONE;
  for (guint i = 0; i < branch->len; i++) {
    *motion = gst_clv_motion_compose (*motion, get_motion (branch->pdata[i], buffer));
    if (motion->is_warp) {
      g_autoptr (GstElement) element = gst_pad_get_parent_element (branch->pdata[i]);
      g_autofree gchar *name = element ? gst_element_get_name (element) : g_strdup ("An element");

      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
          "%s warps or composes the picture on one branch before clpair, so the companion's "
          "detections cannot be placed on the frame. Put that element before the tee, or after "
          "this one.",
          name);
      return FALSE;
    }
  }
  return TRUE;
}

static GstClvMotion
invert (GstClvMotion motion)
{
  const gdouble *x = motion.rows[0], *y = motion.rows[1];
  const gdouble area = x[0] * y[1] - x[1] * y[0];

  return (GstClvMotion){ { { y[1] / area, -x[1] / area, (x[1] * y[2] - y[1] * x[2]) / area },
      { -y[0] / area, x[0] / area, (y[0] * x[2] - x[0] * y[2]) / area } } };
}

gboolean
gst_clv_branches_relate (
    GstPad *sinkpad, GstBuffer *frame, GstBuffer *companion, GstClvMotion *motion, GError **error)
{
  g_autoptr (GstElement) pair = gst_clv_neighbours_find (sinkpad, "clpair", FALSE);
  GstClvMotion to_frame, to_companion;

  *motion = GST_CLV_MOTION_NONE;
  if (!pair)
    return TRUE;

  g_autoptr (GPtrArray) frames = list_branch (pair, "sink");
  g_autoptr (GPtrArray) companions = list_branch (pair, "companion");

  cut_at_fork (frames, companions);
  if (!follow_branch (frames, frame, &to_frame, error) ||
      !follow_branch (companions, companion, &to_companion, error))
    return FALSE;
  *motion = gst_clv_motion_compose (to_frame, invert (to_companion));
  return TRUE;
}
