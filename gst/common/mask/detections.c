/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detections.h"

#include <math.h>

#include "branches.h"
#include "clvision/filter/companion.h"
#include "common/detection-notes.h"
#include "common/detection-watch.h"
#include "mask-settings.h"

/* Far outside any picture, and safe to subtract. */
#define MAX_COORDINATE (1 << 28)
#define EPSILON 1e-6

static void
watch_if_selecting (GstElement *reader)
{
  g_autofree gchar *labels = NULL;
  GstClvRoiSource source;

  g_object_get (reader, "roi-type", &labels, "roi-source", &source, NULL);
  if (!labels || !*labels)
    return;
  if (source == GST_CLV_ROI_SOURCE_COMPANION)
    gst_clv_branches_watch (GST_BASE_TRANSFORM_SINK_PAD (reader));
  else
    gst_clv_watch_upstream (GST_BASE_TRANSFORM_SINK_PAD (reader));
}

/* An element asks for caps before it takes its first frame, also one that is linked later. So a
 * query is the signal to watch. The caps event can come too late, since it may wait in a queue. */
static GstPadProbeReturn
watch_at_negotiation (GstPad *sinkpad, GstPadProbeInfo *info, gpointer reader)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  const GstQueryType type = GST_QUERY_TYPE (query);

  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS || type == GST_QUERY_ALLOCATION ||
      gst_clv_companion_asks_formats (query))
    watch_if_selecting (reader);
  return GST_PAD_PROBE_OK;
}

/* A compositor queues frames before it asks for caps. So the watch also begins when this pad is
 * activated, which is before upstream starts. */
static gboolean
watch_at_activation (GstPad *sinkpad, GstObject *reader)
{
  watch_if_selecting (GST_ELEMENT (reader));
  return gst_pad_activate_mode (sinkpad, GST_PAD_MODE_PUSH, TRUE);
}

void
gst_clv_detections_watch (GstElement *reader)
{
  gst_pad_set_activate_function (GST_BASE_TRANSFORM_SINK_PAD (reader), watch_at_activation);
  gst_pad_add_probe (GST_BASE_TRANSFORM_SINK_PAD (reader),
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, watch_at_negotiation, reader,
      NULL);
  g_signal_connect (reader, "notify::roi-type", G_CALLBACK (watch_if_selecting), NULL);
  g_signal_connect (reader, "notify::roi-source", G_CALLBACK (watch_if_selecting), NULL);
}

static void
refuse_unreadable (const GstClvNote *note, GError **error)
{
  g_autofree gchar *loss =
      note->lost_in ? g_strdup_printf (", which %s has dropped", note->lost_in) : g_strdup ("");

  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED,
      "A frame has detections in GstAnalytics metas%s, but clvision was built without that library "
      "and would miss them. Build it again with gstreamer-analytics-1.0 installed.",
      loss);
}

GArray *
gst_clv_detections_read (GstBuffer *buffer, GError **error)
{
  g_autoptr (GArray) notes = gst_clv_notes_read (buffer);
  g_autoptr (GArray) detections = g_array_new (FALSE, FALSE, sizeof (GstClvDetection));

  for (guint i = 0; i < notes->len; i++) {
    const GstClvNote *note = &g_array_index (notes, GstClvNote, i);
    const GstClvDetection found = { g_quark_to_string (note->label), note->whole, note->lost_in };

    if (note->is_unreadable) {
      refuse_unreadable (note, error);
      return NULL;
    }
    g_array_append_val (detections, found);
  }
  return g_steal_pointer (&detections);
}

static GstVideoRectangle
map_box (GstVideoRectangle box, const GstClvLayout *from, const GstClvMotion *motion,
    const GstClvLayout *to)
{
  const gint size[] = { to->width, to->height };
  gdouble near[] = { (gdouble) box.x / from->width, (gdouble) box.y / from->height };
  gdouble far[] = { near[0] + (gdouble) MAX (box.w, 0) / from->width,
    near[1] + (gdouble) MAX (box.h, 0) / from->height };
  gint low[2], high[2];

  gst_clv_motion_apply (motion, near);
  gst_clv_motion_apply (motion, far);
  for (guint axis = 0; axis < 2; axis++) {
    const gdouble start = MIN (near[axis], far[axis]) * size[axis] + EPSILON;
    const gdouble end = MAX (near[axis], far[axis]) * size[axis] - EPSILON;

    low[axis] = (gint) floor (CLAMP (start, -MAX_COORDINATE, MAX_COORDINATE));
    high[axis] =
        end < start ? low[axis] : (gint) ceil (CLAMP (end, -MAX_COORDINATE, MAX_COORDINATE));
  }
  return (GstVideoRectangle){ low[0], low[1], high[0] - low[0], high[1] - low[1] };
}

GArray *
gst_clv_detections_read_companion (const GstClvFrame *frame, GstElement *reader, GError **error)
{
  GstSample *companion = gst_clv_companion_peek (frame->buffer);
  GstClvLayout layout;
  GstClvMotion motion;

  if (!companion) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
        "roi-source is companion, but the frame has none. Put clpair before this element, with the "
        "detector on its companion pad, and no other reader or compositor between.");
    return NULL;
  }

  g_autoptr (GArray) detections =
      gst_clv_detections_read (gst_sample_get_buffer (companion), error);
  if (!detections || !gst_clv_layout_from_caps (&layout, gst_sample_get_caps (companion), error) ||
      !gst_clv_branches_relate (GST_BASE_TRANSFORM_SINK_PAD (reader), frame->buffer,
          gst_sample_get_buffer (companion), &motion, error))
    return NULL;
  for (guint i = 0; i < detections->len; i++) {
    GstClvDetection *found = &g_array_index (detections, GstClvDetection, i);

    found->box = map_box (found->box, &layout, &motion, &frame->layout);
  }
  return g_steal_pointer (&detections);
}

gboolean
gst_clv_detection_check (const GstClvDetection *detection, GError **error)
{
  if (!detection->lost_in)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "%s has lost or misplaced a detection with the label \"%s\", which would not be hidden. Put "
      "that element before the detector or after this one, or crop, flip and scale with "
      "clconvertscale, which moves detections with the picture.",
      detection->lost_in, detection->label ? detection->label : "");
  return FALSE;
}
