/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pose-lookup.h"

#include <math.h>

#include "camera-file.h"
#include "common/recording-time.h"
#include "rig-settings.h"
#include "rigid.h"

/* In metres. From here on, floats are over a millimetre apart. */
#define MAX_START_DISTANCE 16384.0
/* A trajectory that began nearer may go on until floats are 3 cm apart. */
#define MAX_DISTANCE (16 * MAX_START_DISTANCE)
/* In seconds. Times that are further apart than this must be in another unit. */
#define MAX_STEP 100

void
gst_clv_pose_settings_install (GstClvFilterClass *klass, gsize offset)
{
#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting ( \
      klass, pspec, offset + G_STRUCT_OFFSET (GstClvPoseSettings, field))

  ADD (camera_pose,
      gst_clv_param_spec_doubles ("camera-pose", "Camera pose",
          "[R | t] from the camera to the body that the trajectory follows, as 12 or 16 numbers, "
          "row by row, with t in metres (empty = identity)"));
  ADD (trajectory,
      g_param_spec_string ("trajectory", "Trajectory",
          "A file of poses, applied before transform: TUM's, EuRoC's or KITTI's lines, COLMAP's "
          "images.txt, Open3D's .log, or 4x4 matrices; with %d or %06d, one file a frame",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (frame_times,
      g_param_spec_string ("frame-times", "Frame times",
          "A file whose first column has each frame's time on the trajectory's clock (unset = the "
          "time from imagelistsrc, else the stream time, counted from the first pose)",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (transform,
      gst_clv_param_spec_doubles ("transform", "Transform",
          "[M | b] from the camera to the cloud, as 12 or 16 numbers, row by row, with b in metres "
          "(empty = identity); a buffer's " GST_CLV_TRANSFORM_META " wins"));
}

static gboolean
name_file (const gchar *property, const gchar *path, GError **error)
{
  g_autofree gchar *title = gst_clv_title_new (property, path);

  return gst_clv_name_file_in_error (error, title);
}

/* The file of @frame, or NULL if @pattern has no place for a number. The pattern is the user's
 * text, so it is never a format for printf(). */
static gchar *
fill_pattern (const gchar *pattern, gint64 frame)
{
  g_auto (GStrv) parts =
      g_regex_split_simple ("(?s)^(.*)%(0\\d{1,2}|)[diu](.*)$", pattern, G_REGEX_RAW, 0);

  if (g_strv_length (parts) < 4)
    return NULL;
  return g_strdup_printf ("%s%0*" G_GINT64_FORMAT "%s", parts[1],
      (gint) g_ascii_strtoll (parts[2], NULL, 10), frame, parts[3]);
}

static gboolean
update_trajectory (GstClvPoseLookup *lookup, const gchar *path, GError **error)
{
  if (g_strcmp0 (lookup->trajectory_path, path) == 0)
    return TRUE;

  g_clear_pointer (&lookup->trajectory_path, g_free);
  g_clear_pointer (&lookup->trajectory, gst_clv_trajectory_free);
  if (!path)
    return TRUE;

  g_autofree gchar *first = g_file_test (path, G_FILE_TEST_EXISTS) ? NULL : fill_pattern (path, 0);
  lookup->has_file_a_frame = first != NULL;
  lookup->trajectory = gst_clv_trajectory_load (first ? first : path, error);
  if (!lookup->trajectory)
    return name_file ("trajectory", first ? first : path, error);
  if (!first && lookup->trajectory->n_lost == lookup->trajectory->count) {
    gst_clv_refuse (
        error, "all its poses are NaN or infinite. Give a file with a pose that is known");
    return name_file ("trajectory", path, error);
  }

  lookup->trajectory_path = g_strdup (path);
  lookup->has_warned = lookup->has_placed = FALSE;
  if (lookup->trajectory->doubtful_line) {
    GST_ELEMENT_WARNING (lookup->element, RESOURCE, SETTINGS,
        ("The quaternion on line %u of the trajectory is far from length 1. Check that the columns "
         "are t x y z qx qy qz qw.",
            lookup->trajectory->doubtful_line),
        (NULL));
  }
  if (lookup->trajectory->may_start_with_w) {
    GST_ELEMENT_WARNING (lookup->element, RESOURCE, SETTINGS,
        ("The trajectory is read as t x y z qx qy qz qw, but has nanoseconds as EuRoC's and VINS's "
         "do, whose qw comes first. Name the columns in a line above the first."),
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

static gboolean
read_transform (
    GstClvTransform *transform, const GArray *numbers, const gchar *name, GError **error)
{
  return gst_clv_transform_from_numbers (
      transform, (const gdouble *) numbers->data, numbers->len, name, error);
}

gboolean
gst_clv_pose_lookup_update (
    GstClvPoseLookup *lookup, const GstClvPoseSettings *settings, GError **error)
{
  return update_trajectory (lookup, gst_clv_or_null (settings->trajectory), error) &&
      update_times (lookup, gst_clv_or_null (settings->frame_times), error) &&
      read_transform (&lookup->transform, settings->transform, "transform", error) &&
      read_transform (&lookup->camera_pose, settings->camera_pose, "camera-pose", error) &&
      (gst_clv_is_rigid (&lookup->camera_pose) ||
          gst_clv_refuse (
              error, "camera-pose is no pose. Give a rotation and a position, row by row."));
}

/* Frames that were dropped or never recorded give every later frame the wrong pose. */
static void
check_frame_count (const GstClvPoseLookup *lookup)
{
  const GstClvTrajectory *trajectory = lookup->trajectory;
  const GstSegment *segment = &lookup->element->segment;
  const gint64 count = lookup->number + 1;

  if (!trajectory || lookup->n_frames == 0 || count == 0 || segment->rate < 0 ||
      (lookup->was_sought && segment->stop != GST_CLOCK_TIME_NONE))
    return;
  if (lookup->times && count < lookup->times->len) {
    GST_ELEMENT_WARNING (lookup->element, STREAM, FAILED,
        ("frame-times has %u lines, but only %" G_GINT64_FORMAT " frames came. If any but the last "
         "are missing, later frames got the wrong poses: give one line for each frame.",
            lookup->times->len, count),
        (NULL));
  } else if (!trajectory->has_times && !lookup->has_file_a_frame && count == trajectory->count &&
      trajectory->end >= (gdouble) count) {
    GST_ELEMENT_WARNING (lookup->element, STREAM, FAILED,
        ("The trajectory is for frames up to number %.0f, but only as many frames came as it has "
         "poses. Give every frame from number 0 on, or number the poses without gaps.",
            trajectory->end),
        (NULL));
  }
}

void
gst_clv_pose_lookup_take_event (GstClvPoseLookup *lookup, GstEvent *event)
{
  /* Other events may come on other threads. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    lookup->was_flushed = lookup->was_sought = TRUE;
  else if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    lookup->has_new_segment = TRUE;
  else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    lookup->has_new_stream = TRUE;
  else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    check_frame_count (lookup);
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

/* Raw frames from a file have no stamps, but their caps may have a rate. */
static GstClockTime
count_time (const GstClvPoseLookup *lookup)
{
  const gdouble rate = get_frame_rate (lookup);

  return rate > 0 && lookup->number >= 0
      ? (GstClockTime) llround ((gdouble) lookup->number * GST_SECOND / rate)
      : GST_CLOCK_TIME_NONE;
}

/* Without frame-times, the first frame is taken to be at the first pose. That holds for a tracker,
 * which gives one pose a frame. It does not hold for a faster sensor on the wall clock. */
static gboolean
check_stream_time_serves (const GstClvPoseLookup *lookup, GstClockTime time, GError **error)
{
  const GstClvTrajectory *trajectory = lookup->trajectory;

  if (trajectory->step > MAX_STEP) {
    return gst_clv_refuse (error,
        "The trajectory's times are %g apart, so they are not in seconds. Name their unit in a "
        "line above the first, as in t[us] x y z qx qy qz qw.",
        trajectory->step);
  }
  if (!gst_clv_is_since_1970 (trajectory->start))
    return TRUE;

  const gdouble rate = get_frame_rate (lookup);
  gdouble period = rate > 0 ? 1 / rate : 0;
  if (rate == 0 && lookup->number == 1)
    period = (gdouble) GST_CLOCK_DIFF (lookup->first_time, time) / GST_SECOND;
  if (GST_CLOCK_TIME_IS_VALID (time) && (trajectory->step == 0 || period < 1.5 * trajectory->step))
    return TRUE;
  return gst_clv_refuse (error,
      "The trajectory has times since 1970, %.3g s apart, and nothing tells when on that clock the "
      "frames were taken. Set frame-times to a file of their times, such as TUM's depth.txt.",
      trajectory->step);
}

/* Small times in frame-times may be in the unit that only the trajectory's header names. */
static gdouble
get_listed_time (const GstClvPoseLookup *lookup)
{
  const GstClvTrajectory *trajectory = lookup->trajectory;
  const gdouble last = g_array_index (lookup->times, gdouble, lookup->times->len - 1);
  const gdouble time = g_array_index (lookup->times, gdouble, lookup->number);
  const gboolean is_in_ticks = !gst_clv_is_since_1970 (trajectory->start) &&
      last > trajectory->end * sqrt (trajectory->ticks_per_second);

  return is_in_ticks ? time / trajectory->ticks_per_second : time;
}

/* The next three functions set @cause to why the frame has no pose, if it has none. */

static gboolean
look_up_file (const GstClvPoseLookup *lookup, GstClvTransform *pose, gchar **cause, GError **error)
{
  g_autofree gchar *path = fill_pattern (lookup->trajectory_path, lookup->number);

  if (!g_file_test (path, G_FILE_TEST_EXISTS)) {
    *cause = g_strdup ("it has no file");
    return TRUE;
  }

  g_autoptr (GstClvTrajectory) file = gst_clv_trajectory_load (path, error);
  if (file && file->count > 1)
    gst_clv_refuse (
        error, "it has %u poses. Give one in each frame's file, or all in one", file->count);
  if (!file || file->count > 1)
    return name_file ("trajectory", path, error);
  if (!gst_clv_trajectory_interpolate (file, file->start, pose))
    *cause = g_strdup ("its file marks the pose as lost");
  return TRUE;
}

static void
look_up_time (
    const GstClvTrajectory *trajectory, gdouble time, GstClvTransform *pose, gchar **cause)
{
  if (!gst_clv_trajectory_interpolate (trajectory, time, pose)) {
    *cause = g_strdup_printf (
        "its time, %.3f s from the first pose, is outside the trajectory, next to a lost pose, or "
        "in a gap of over %g s. Check that the times are on one clock",
        time - trajectory->start, GST_CLV_MAX_POSE_GAP);
  }
}

static gboolean
look_up (GstClvPoseLookup *lookup, GstBuffer *frame, GstClockTime stream_time,
    GstClvTransform *pose, gchar **cause, GError **error)
{
  const GstClvTrajectory *trajectory = lookup->trajectory;
  const gdouble number = (gdouble) lookup->number, seconds = (gdouble) stream_time / GST_SECOND;

  if (trajectory->has_times && !lookup->times && !lookup->has_file_a_frame) {
    const GstClvRecordingTime recorded = gst_clv_recording_time_of (frame);
    const GstClvClock clock =
        gst_clv_is_since_1970 (trajectory->start) ? GST_CLV_CLOCK_UNIX : GST_CLV_CLOCK_RECORDING;

    /* cldepthtrack writes the stream's own times, which need not begin at 0. */
    if (lookup->n_frames == 1)
      lookup->is_in_stream_time = fabs (seconds - trajectory->start) < 1e-6;

    if (recorded.clock == clock)
      look_up_time (trajectory, (gdouble) recorded.time / GST_SECOND, pose, cause);
    else if (lookup->is_in_stream_time ||
        (gst_clv_is_since_1970 (seconds) && gst_clv_is_since_1970 (trajectory->start)))
      look_up_time (trajectory, seconds, pose, cause);
    else if (!check_stream_time_serves (lookup, stream_time, error))
      return FALSE;
    else if (GST_CLOCK_TIME_IS_VALID (stream_time))
      look_up_time (trajectory, trajectory->start + seconds, pose, cause);
    else
      *cause = g_strdup ("it has no time. Set frame-times, or give the frames a frame rate");
  } else if (number < 0) {
    *cause = g_strdup ("after a seek, its number is unknown without a frame rate and times");
  } else if (lookup->has_file_a_frame) {
    return look_up_file (lookup, pose, cause, error);
  } else if (trajectory->has_times && number < lookup->times->len) {
    look_up_time (trajectory, get_listed_time (lookup), pose, cause);
  } else if (trajectory->has_times) {
    *cause = g_strdup_printf ("frame-times ends after %u frames", lookup->times->len);
  } else if (number > trajectory->end) {
    *cause = g_strdup_printf ("the trajectory ends after %.0f frames", trajectory->end + 1);
  } else if (!gst_clv_trajectory_interpolate (trajectory, number, pose)) {
    *cause = g_strdup ("the trajectory leaves it out, or marks its pose as lost");
  }
  return TRUE;
}

/* @placement is the frame's whole placement, of which @transform is the last step. */
static gboolean
check_near_origin (GstClvPoseLookup *lookup, const GstClvTransform *placement,
    const GstClvTransform *transform, GError **error)
{
  const gdouble distance = MAX (MAX (fabs (placement->rows[0][3]), fabs (placement->rows[1][3])),
      fabs (placement->rows[2][3]));

  if (distance < (lookup->has_placed ? MAX_DISTANCE : MAX_START_DISTANCE)) {
    lookup->has_placed = TRUE;
    return TRUE;
  }

  g_autoptr (GString) nearer = g_string_new (NULL);
  for (guint i = 0; i < 12; i++) {
    const gdouble shift = i % 4 == 3 ? round (placement->rows[i / 4][3]) : 0;
    gchar number[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append (nearer, i == 0 ? "" : i % 4 == 0 ? ", " : ",");
    g_string_append (nearer,
        g_ascii_formatd (number, sizeof number, "%.15g", transform->rows[i / 4][i % 4] - shift));
  }
  return gst_clv_refuse (error,
      "The trajectory puts a frame %.0f km from the origin, where the cloud's floats cannot hold a "
      "millimetre. Set transform=\"<%s>\" to bring it near.",
      gst_clv_rigid_get_distance (placement) / 1000, nearer->str);
}

gboolean
gst_clv_pose_lookup_find (GstClvPoseLookup *lookup, GstBuffer *frame, GstClvTransform *placement,
    gboolean *is_lost, GError **error)
{
  const GstSegment *segment = &lookup->element->segment;
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
            GST_BUFFER_PTS_IS_VALID (frame) ? GST_BUFFER_PTS (frame) : GST_BUFFER_DTS (frame))
      : GST_CLOCK_TIME_NONE;
  GstClvTransform pose = GST_CLV_TRANSFORM_IDENTITY, transform = lookup->transform;
  g_autofree gchar *cause = NULL;

  lookup->number = number_frame (lookup, time);
  if (lookup->n_frames++ == 0 && lookup->number == 0 && GST_CLOCK_TIME_IS_VALID (time))
    lookup->first_time = time;
  lookup->last_time = time;
  lookup->was_flushed = lookup->has_new_segment = lookup->has_new_stream = FALSE;

  if (!gst_clv_transform_from_meta (&transform, frame, error) ||
      (lookup->trajectory &&
          !look_up (lookup, frame, segment->format == GST_FORMAT_TIME ? time : count_time (lookup),
              &pose, &cause, error)))
    return FALSE;
  if (cause && !lookup->has_warned) {
    GST_ELEMENT_WARNING (lookup->element, STREAM, FAILED,
        ("Frame %" G_GUINT64_FORMAT " has no pose: %s. Such frames give no points.",
            lookup->number < 0 ? lookup->n_frames - 1 : (guint64) lookup->number, cause),
        (NULL));
    lookup->has_warned = TRUE;
  }

  gboolean is_tracked;
  gst_clv_transform_meta_get_tracked (frame, &is_tracked);
  *is_lost = cause || !is_tracked;
  *placement = *is_lost
      ? transform
      : gst_clv_rigid_then (gst_clv_rigid_then (lookup->camera_pose, pose), transform);
  return *is_lost || !lookup->trajectory ||
      check_near_origin (lookup, placement, &transform, error);
}

void
gst_clv_pose_lookup_clear (GstClvPoseLookup *lookup)
{
  update_trajectory (lookup, NULL, NULL);
  update_times (lookup, NULL, NULL);
  *lookup = (GstClvPoseLookup){ lookup->element };
}
