/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "clip.h"

struct _Clip {
  GstPushSrc parent;
  ClipPlan plan;
  gint answer; /* Atomic. */
  gboolean is_lost;
  gint next;
};

G_DEFINE_TYPE (Clip, clip, GST_TYPE_PUSH_SRC)

static GstClockTime
time_of (const Clip *self, gint frame)
{
  return (GstClockTime) frame * self->plan.period_ms * GST_MSECOND;
}

static gboolean
clip_start (GstBaseSrc *source)
{
  source->segment.duration = time_of (TEST_CLIP (source), TEST_CLIP (source)->plan.n_frames);
  return TRUE;
}

static gboolean
clip_is_seekable (GstBaseSrc *source)
{
  return TRUE;
}

static gboolean
clip_event (GstBaseSrc *source, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK &&
      g_atomic_int_compare_and_exchange (
          &TEST_CLIP (source)->answer, CLIP_REFUSES_SEEK, CLIP_TAKES_SEEK))
    return FALSE;
  return GST_BASE_SRC_CLASS (clip_parent_class)->event (source, event);
}

static gboolean
clip_do_seek (GstBaseSrc *source, GstSegment *segment)
{
  Clip *self = TEST_CLIP (source);
  const GstClockTime period = time_of (self, 1);

  self->is_lost = g_atomic_int_compare_and_exchange (
      &self->answer, CLIP_FLUSHES_AND_REFUSES_SEEK, CLIP_TAKES_SEEK);
  segment->time = segment->start;
  if (segment->rate > 0)
    self->next = MAX ((gint) (segment->start / period) - self->plan.lead_in, 0);
  else
    self->next = (gint) ((MIN (segment->stop, segment->duration) + period - 1) / period) - 1;
  if (segment->start == segment->stop)
    self->next = -1;
  return !self->is_lost;
}

/* clip_create() sets the caps for each frame. */
static gboolean
clip_negotiate (GstBaseSrc *source)
{
  return TRUE;
}

static void
set_width (Clip *self, gint width)
{
  GstPad *pad = GST_BASE_SRC_PAD (self);
  g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, "GRAY8",
      "width", G_TYPE_INT, width, "height", G_TYPE_INT, 1, "framerate", GST_TYPE_FRACTION, 1000,
      self->plan.period_ms, NULL);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (pad);

  if (!current || !gst_caps_is_equal (caps, current)) {
    g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

    gst_pad_push_event (pad, gst_event_new_caps (caps));
    gst_pad_peer_query (pad, query);
  }
}

static GstFlowReturn
clip_create (GstPushSrc *source, GstBuffer **buffer)
{
  Clip *self = TEST_CLIP (source);
  const gint frame = self->next;
  const gint width = 4 + 4 * (MAX (frame, 0) / self->plan.caps_span % 3);

  if (self->is_lost)
    return GST_FLOW_FLUSHING;
  set_width (self, width);
  if (frame < 0 || frame >= self->plan.n_frames)
    return GST_FLOW_EOS;

  *buffer = gst_buffer_new_allocate (NULL, width, NULL);
  GST_BUFFER_OFFSET (*buffer) = frame;
  GST_BUFFER_PTS (*buffer) = time_of (self, frame);
  GST_BUFFER_DURATION (*buffer) = time_of (self, 1);
  self->next += GST_BASE_SRC (source)->segment.rate > 0 ? 1 : -1;
  return GST_FLOW_OK;
}

static void
clip_class_init (ClipClass *klass)
{
  static GstStaticPadTemplate template =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw"));
  GstBaseSrcClass *source_class = GST_BASE_SRC_CLASS (klass);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &template);
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Clip", "Source/Video", "Numbered frames", "The tests");
  source_class->start = clip_start;
  source_class->is_seekable = clip_is_seekable;
  source_class->event = clip_event;
  source_class->do_seek = clip_do_seek;
  source_class->negotiate = clip_negotiate;
  GST_PUSH_SRC_CLASS (klass)->create = clip_create;
}

static void
clip_init (Clip *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

void
clip_set_plan (GstElement *pipeline, const gchar *name, const ClipPlan *plan)
{
  g_autoptr (GstElement) clip = gst_bin_get_by_name (GST_BIN (pipeline), name);

  TEST_CLIP (clip)->plan = *plan;
}

void
clip_set_next_answer (GstElement *pipeline, const gchar *name, ClipAnswer answer)
{
  g_autoptr (GstElement) clip = gst_bin_get_by_name (GST_BIN (pipeline), name);

  g_atomic_int_set (&TEST_CLIP (clip)->answer, answer);
}
