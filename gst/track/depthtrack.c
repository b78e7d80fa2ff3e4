/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldepthtrack
 * @title: cldepthtrack
 * @see_also: cldepthfuse, cldepthtocloud, clpair
 *
 * Finds a depth camera's motion from its frames, and passes each on with its camera-to-world pose
 * as a GstClvTransformMeta. The first frame is the origin. An aligned companion from clpair adds
 * its brightness, and stays on the frame. Each frame gives an element message "cldepthtrack".
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 imagelistsrc location=depth.txt ! pngdec ! \
 *     cldepthtrack calibration=camera.yaml trajectory-location=poses.txt ! fakesink
 * ]|
 */

#include "depthtrack.h"

#include "camera/depth-formats.h"
#include "clvision/filter/companion.h"
#include "clvision/filter/neighbours.h"
#include "common/caps.h"
#include "common/recording-time.h"
#include "pose-writer.h"
#include "tracker.h"

GST_DEBUG_CATEGORY (gst_clv_depth_track_debug);
#define GST_CAT_DEFAULT gst_clv_depth_track_debug

/* For the trajectory of frames that have neither times nor a rate. */
#define ASSUMED_RATE 30
#define COMPANION_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));

typedef struct {
  GstClvDepthSettings depth;
  gchar *trajectory_location;
  gboolean post_messages;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvDepthTrack, gst_clv_depth_track, GST_CLV, DEPTH_TRACK, GstClvFilter)

struct _GstClvDepthTrack {
  GstClvFilter parent;

  GstClvDepthSource source;
  GstClvTracker tracker;
  GstClvPoseWriter writer;
  GstClockTime period;
  gboolean is_color_separate;
  GstClvTracking tracking; /* Of the last frame. */
  guint64 n_frames, n_lost, first_lost;
};

G_DEFINE_TYPE (GstClvDepthTrack, gst_clv_depth_track, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (cldepthtrack, "cldepthtrack", GST_RANK_NONE,
    gst_clv_depth_track_get_type (), gst_clv_transform_meta_register ());

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (transform);

  gst_clv_depth_source_take_event (&self->source, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->n_lost > 0) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames have no pose and give no points; "
         "the first is frame %" G_GUINT64_FORMAT ". Start on a view with corners or objects, keep "
         "some in view, and move slowly.",
            self->n_lost, self->n_frames, self->first_lost),
        (NULL));
  }
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_track_parent_class)->sink_event (transform, event);
}

/* The companion stays on the frame, so its format must suit the next reader too. */
static gboolean
handle_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  g_autoptr (GstCaps) later = direction == GST_PAD_SINK && gst_clv_companion_asks_formats (query)
      ? gst_clv_companion_query_formats (transform->srcpad)
      : NULL;
  g_autoptr (GstCaps) shared = later ? gst_clv_caps_narrow (later, COMPANION_CAPS) : NULL;

  if (shared)
    return gst_clv_companion_answer_formats (query, shared);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_depth_track_parent_class)
      ->query (transform, direction, query);
}

static GstClockTime
get_period (GstPad *sinkpad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sinkpad);
  gint frames = 0, seconds = 1;

  if (caps)
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
  return frames > 0 ? gst_util_uint64_scale_int_round (GST_SECOND, seconds, frames)
                    : GST_SECOND / ASSUMED_RATE;
}

/* An element downstream that has a colour camera of its own shows that the companion is not aligned
 * with our frames. */
static GstClvWalkStep
match_color_camera (GstElement *element, GstPad *pad, gpointer data)
{
  g_autofree gchar *calibration = NULL, *pose = NULL;
  g_auto (GValue) transform = G_VALUE_INIT;

  if (!gst_clv_element_is (element, "cldepthtocloud"))
    return gst_clv_element_is (element, "cldepthalign") ? GST_CLV_WALK_FINISH : GST_CLV_WALK_ON;
  g_object_get (element, "color-calibration", &calibration, "color-pose", &pose, NULL);
  g_object_get_property (G_OBJECT (element), "color-transform", &transform);
  return gst_clv_or_null (calibration) || gst_clv_or_null (pose) ||
          gst_value_array_get_size (&transform) > 0
      ? GST_CLV_WALK_FINISH
      : GST_CLV_WALK_PRUNE;
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  self->period = get_period (GST_BASE_TRANSFORM_SINK_PAD (self));
  self->is_color_separate =
      gst_clv_neighbours_walk (GST_BASE_TRANSFORM_SRC_PAD (self), match_color_camera, NULL);
  if (!gst_clv_depth_source_update (&self->source, &settings->depth, in, error))
    return FALSE;
  gst_clv_depth_source_send_label (&self->source, in);
  return TRUE;
}

static GstClockTime
get_time (const GstSegment *segment, GstBuffer *frame)
{
  const GstClvRecordingTime recorded = gst_clv_recording_time_of (frame);

  if (recorded.clock != GST_CLV_CLOCK_NONE || segment->format != GST_FORMAT_TIME)
    return recorded.time;
  return gst_segment_to_stream_time (segment, GST_FORMAT_TIME,
      GST_BUFFER_PTS_IS_VALID (frame) ? GST_BUFFER_PTS (frame) : GST_BUFFER_DTS (frame));
}

static gboolean
is_aligned (const GstClvDepthTrack *self, const GstClvFrame *depth, const GstClvFrame *companion)
{
  return companion && !self->is_color_separate &&
      gst_clv_same_aspect_ratio (depth->layout.width, depth->layout.height, companion->layout.width,
          companion->layout.height);
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  GstClvTracking *tracking = &self->tracking;

  if ((self->source.rig.is_stale && !configure (filter, &in->layout, NULL, error)) ||
      !gst_clv_depth_source_admit (&self->source, &settings->depth, in, error) ||
      !gst_clv_tracker_run (&self->tracker, gst_clv_filter_get_engine (filter), &self->source, in,
          is_aligned (self, in, companion) ? companion : NULL, tracking, error))
    return GST_FLOW_ERROR;

  if (!tracking->is_tracked && self->n_lost++ == 0)
    self->first_lost = self->n_frames;
  self->n_frames++;
  return gst_clv_flow (gst_clv_pose_writer_open (
                           &self->writer, gst_clv_or_null (settings->trajectory_location), error) &&
      gst_clv_pose_writer_add (&self->writer,
          get_time (&GST_BASE_TRANSFORM (self)->segment, in->buffer), self->period,
          tracking->is_tracked ? &tracking->pose : NULL, error));
}

static void
post_message (GstClvDepthTrack *self, GstBuffer *frame, const GValue *pose)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  const GstClockTime running_time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (frame))
      : GST_CLOCK_TIME_NONE;
  GstStructure *fields = gst_structure_new ("cldepthtrack", "tracked", G_TYPE_BOOLEAN,
      self->tracking.is_tracked, "inliers", G_TYPE_DOUBLE, self->tracking.inliers, "rms",
      G_TYPE_DOUBLE, self->tracking.rms, "running-time", G_TYPE_UINT64, running_time, NULL);

  gst_structure_set_value (fields, "transform", pose);
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), fields));
}

/* The meta is added here, the only place where the element may replace the buffer. Making the
 * buffer writable copies no pixels. */
static GstFlowReturn
generate_output (GstBaseTransform *transform, GstBuffer **output)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (transform);
  const Settings *settings = gst_clv_filter_get_settings (GST_CLV_FILTER (self));
  const GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (gst_clv_depth_track_parent_class)
                                 ->generate_output (transform, output);

  if (flow != GST_FLOW_OK || !*output)
    return flow;

  *output = gst_buffer_make_writable (*output);

  const GValue *pose =
      gst_clv_transform_meta_set (*output, &self->tracking.pose, self->tracking.is_tracked);
  if (settings->post_messages)
    post_message (self, *output, pose);
  return GST_FLOW_OK;
}

/* The next frame is a new origin, so its poses do not belong in a file with the earlier ones. */
static void
flush (GstClvFilter *filter)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (filter);

  gst_clv_tracker_reset (&self->tracker);
  gst_clv_pose_writer_close (&self->writer);
  self->n_frames = self->n_lost = 0;
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthTrack *self = GST_CLV_DEPTH_TRACK (filter);

  flush (filter);
  gst_clv_tracker_clear (&self->tracker);
  gst_clv_depth_source_clear (&self->source);
}

static void
gst_clv_depth_track_class_init (GstClvDepthTrackClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_clv_depth_track_debug, "cldepthtrack", 0, "The motion of a depth camera");
  gst_element_class_set_static_metadata (element_class, "OpenCL depth camera tracking",
      "Filter/Analyzer/Video/Hardware", "Finds a depth camera's pose for each of its frames",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  transform_class->sink_event = sink_event;
  transform_class->query = handle_query;
  transform_class->generate_output = generate_output;

  filter_class->analyzes = TRUE;
  filter_class->companion_caps = COMPANION_CAPS;
  filter_class->keeps_companion = TRUE;
  filter_class->format_advice = GST_CLV_DEPTH_FORMAT_ADVICE;
  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;

  gst_clv_depth_source_add_settings (filter_class);
  gst_clv_depth_source_add_range_settings (filter_class);
  gst_clv_depth_source_add_disparity_settings (filter_class);
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_string ("trajectory-location", "Trajectory location",
          "A file to write the poses to, as TUM's lines (unset = none)", NULL,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, trajectory_location));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post an element message for each frame", TRUE, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, post_messages));
}

static void
gst_clv_depth_track_init (GstClvDepthTrack *self)
{
  gst_clv_depth_source_init (&self->source, GST_CLV_FILTER (self));
}
