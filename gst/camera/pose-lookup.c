/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pose-lookup.h"

#include <math.h>

#include "camera-file.h"

static gboolean
name_file (const gchar *property, const gchar *path, GError **error)
{
  g_autofree gchar *title = gst_clv_title_new (property, path);

  return gst_clv_name_file_in_error (error, title);
}

static gboolean
update_trajectory (GstClvPoseLookup *lookup, const gchar *path, GError **error)
{
  if (g_strcmp0 (lookup->trajectory_path, path) == 0)
    return TRUE;

  g_clear_pointer (&lookup->trajectory_path, g_free);
  g_clear_pointer (&lookup->trajectory, gst_clv_trajectory_free);
  lookup->trajectory = path ? gst_clv_trajectory_load (path, error) : NULL;
  if (!lookup->trajectory)
    return !path || name_file ("trajectory", path, error);

  lookup->trajectory_path = g_strdup (path);
  lookup->has_warned = FALSE;
  if (lookup->trajectory->doubtful_line) {
    GST_ELEMENT_WARNING (lookup->element, RESOURCE, SETTINGS,
        ("The quaternion on line %u of the trajectory is far from length 1. Check that the columns "
         "are t x y z qx qy qz qw.",
            lookup->trajectory->doubtful_line),
        (NULL));
  }
  return TRUE;
}

static gboolean
update_times (GstClvPoseLookup *lookup, const gchar *path, GError **error)
{
  if (g_strcmp0 (lookup->times_path, path) == 0)
    return TRUE;

  g_clear_pointer (&lookup->times_path, g_free);
  g_clear_pointer (&lookup->times, g_array_unref);
  lookup->times = path ? gst_clv_frame_times_load (path, error) : NULL;
  if (!lookup->times)
    return !path || name_file ("frame-times", path, error);

  lookup->times_path = g_strdup (path);
  if (!lookup->trajectory) {
    GST_ELEMENT_WARNING (lookup->element, RESOURCE, SETTINGS,
        ("frame-times does nothing alone. Set trajectory to the file of poses."), (NULL));
  }
  return TRUE;
}

gboolean
gst_clv_pose_lookup_update (
    GstClvPoseLookup *lookup, const gchar *trajectory_path, const gchar *times_path, GError **error)
{
  return update_trajectory (lookup, trajectory_path, error) &&
      update_times (lookup, times_path, error);
}

void
gst_clv_pose_lookup_take_event (GstClvPoseLookup *lookup, GstEvent *event)
{
  /* Other events may come on other threads. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    lookup->was_flushed = TRUE;
  else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    lookup->has_new_segment = TRUE;
  else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    lookup->has_new_stream = TRUE;
}

/* 0 if the caps do not tell. */
static gdouble
get_frame_rate (const GstClvPoseLookup *lookup)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (lookup->element->sinkpad);
  gint frames = 0, seconds = 1;

  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  return (gdouble) frames / seconds;
}

/* Frames are counted, but after a seek only a frame's @time can tell its number. */
static gint64
number_frame (const GstClvPoseLookup *lookup, GstClockTime time)
{
  const GstSegment *segment = &lookup->element->segment;
  const gboolean is_first = lookup->n_frames == 0;
  const gboolean in_time = segment->format == GST_FORMAT_TIME;
  const gboolean starts_elsewhere =
      segment->rate < 0 || (in_time ? segment->time : segment->start) > 0;

  if (is_first && !(in_time && starts_elsewhere))
    return 0;

  const gboolean was_sought = is_first || lookup->was_flushed || segment->rate < 0;
  const gboolean may_have_jumped =
      lookup->has_new_segment && !lookup->has_new_stream && time != lookup->last_time;
  const gdouble rate = was_sought || may_have_jumped ? get_frame_rate (lookup) : 0;

  if (rate > 0 && GST_CLOCK_TIME_IS_VALID (time))
    return MAX (
        llround ((gdouble) GST_CLOCK_DIFF (lookup->first_time, time) / GST_SECOND * rate), 0);
  if (was_sought)
    return starts_elsewhere ? -1 : 0;
  return lookup->number < 0 ? -1 : lookup->number + 1;
}

/* Why the frame has no pose, or NULL if it has. */
static gchar *
look_up (const GstClvPoseLookup *lookup, GstClockTime stream_time, GstClvTransform *pose)
{
  const GstClvTrajectory *trajectory = lookup->trajectory;
  gdouble time = trajectory->start + (gdouble) stream_time / GST_SECOND;

  if (!trajectory->has_times || lookup->times) {
    const guint count = trajectory->has_times ? lookup->times->len : trajectory->count;

    if (lookup->number < 0)
      return g_strdup ("after a seek, its number is unknown without a frame rate and times");
    if (lookup->number >= count) {
      return g_strdup_printf ("%s ends after %u frames",
          trajectory->has_times ? "frame-times" : "the trajectory", count);
    }
    if (!trajectory->has_times) {
      *pose = gst_clv_trajectory_get (trajectory, lookup->number);
      return NULL;
    }
    time = g_array_index (lookup->times, gdouble, lookup->number);
  } else if (!GST_CLOCK_TIME_IS_VALID (stream_time)) {
    return g_strdup ("it has no time. Set frame-times, or give the frames a frame rate");
  }

  if (gst_clv_trajectory_interpolate (trajectory, time, pose))
    return NULL;
  return g_strdup_printf ("its time, %.3f s from the first pose, is outside the trajectory or in a "
                          "gap of over %g s. Check that the times are in seconds, on one clock",
      time - trajectory->start, GST_CLV_MAX_POSE_GAP);
}

gboolean
gst_clv_pose_lookup_find (GstClvPoseLookup *lookup, GstBuffer *frame, GstClvTransform *pose)
{
  const GstSegment *segment = &lookup->element->segment;
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
            GST_BUFFER_PTS_IS_VALID (frame) ? GST_BUFFER_PTS (frame) : GST_BUFFER_DTS (frame))
      : GST_CLOCK_TIME_NONE;

  lookup->number = number_frame (lookup, time);
  if (lookup->n_frames++ == 0 && lookup->number == 0 && GST_CLOCK_TIME_IS_VALID (time))
    lookup->first_time = time;
  lookup->last_time = time;
  lookup->was_flushed = lookup->has_new_segment = lookup->has_new_stream = FALSE;

  *pose = GST_CLV_TRANSFORM_IDENTITY;
  g_autofree gchar *cause = lookup->trajectory ? look_up (lookup, time, pose) : NULL;
  if (cause && !lookup->has_warned) {
    GST_ELEMENT_WARNING (lookup->element, STREAM, FAILED,
        ("Frame %" G_GUINT64_FORMAT " has no pose: %s. Such frames give no points.",
            lookup->number < 0 ? lookup->n_frames - 1 : (guint64) lookup->number, cause),
        (NULL));
    lookup->has_warned = TRUE;
  }
  return cause == NULL;
}

void
gst_clv_pose_lookup_clear (GstClvPoseLookup *lookup)
{
  gst_clv_pose_lookup_update (lookup, NULL, NULL, NULL);
  *lookup = (GstClvPoseLookup){ lookup->element };
}
