/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "companion.h"

#include <gst/video/navigation.h>
#include <math.h>

#include "meta-copy.h"
#include "neighbours.h"

#define META_NAME "GstClvCompanionMeta"
#define FORMATS_QUERY "GstClvCompanionFormats"
#define COMING_QUERY "GstClvCompanionComing"
#define READER_QUERY "GstClvCompanionReader"
#define PROBE_FIELD "clvision-arrivals"
/* In pixels. Scaling there and back leaves a rounding error. */
#define PROBE_TOLERANCE 0.01

typedef struct {
  gdouble x;
  gdouble y;
} Point;

static void
register_meta (void)
{
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    /* Many filters that move no pixel drop every meta that has a tag. */
    static const gchar *tags[] = { NULL };

    gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
    g_once_init_leave (&registered, 1);
  }
}

static GstMeta *
find_meta (GstBuffer *buffer)
{
  return (GstMeta *) gst_buffer_get_custom_meta (buffer, META_NAME);
}

static GstStructure *
find_fields (GstBuffer *buffer)
{
  GstMeta *meta = find_meta (buffer);

  return meta ? gst_custom_meta_get_structure ((GstCustomMeta *) meta) : NULL;
}

void
gst_clv_companion_attach_sample (GstBuffer *buffer, GstSample *sample)
{
  GstMeta *earlier = find_meta (buffer);

  register_meta ();
  if (earlier)
    gst_buffer_remove_meta (buffer, earlier);
  gst_structure_set (gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, META_NAME)),
      "sample", GST_TYPE_SAMPLE, sample, NULL);
}

void
gst_clv_companion_attach (GstBuffer *buffer, GstBuffer *companion, GstCaps *caps)
{
  g_autoptr (GstSample) sample = gst_sample_new (companion, caps, NULL, NULL);

  gst_clv_companion_attach_sample (buffer, sample);
}

GstSample *
gst_clv_companion_peek (GstBuffer *buffer)
{
  const GstStructure *fields = find_fields (buffer);

  return fields ? gst_value_get_sample (gst_structure_get_value (fields, "sample")) : NULL;
}

GstBuffer *
gst_clv_companion_remove (GstBuffer *buffer)
{
  if (find_meta (buffer)) {
    buffer = gst_clv_buffer_make_writable (buffer);
    gst_buffer_remove_meta (buffer, find_meta (buffer));
  }
  return buffer;
}

static gboolean
get_size (const GstStructure *structure, gint *width, gint *height)
{
  return gst_structure_get_int (structure, "width", width) &&
      gst_structure_get_int (structure, "height", height);
}

void
gst_clv_companion_note_size (GstBuffer *buffer, const GstCaps *caps)
{
  GstStructure *fields = find_fields (buffer);
  gint width, height;

  if (fields && get_size (gst_caps_get_structure (caps, 0), &width, &height))
    gst_structure_set (fields, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
}

void
gst_clv_companion_mark_moved (GstBuffer *buffer)
{
  GstStructure *fields = find_fields (buffer);

  if (fields)
    gst_structure_set (fields, "moved", G_TYPE_BOOLEAN, TRUE, NULL);
}

/* videoflip treats metas just as videomedian does. But elements that move pixels map a pointer's
 * position back to their input, so a navigation event shows what they do. */
static gboolean
probe_finds_motion (GstPad *sinkpad, gint width, gint height)
{
  /* This point lies on no axis of a flip or a turn. */
  const Point sent = { width / 4.0, height / 8.0 };
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (Point));
  GstEvent *probe =
      gst_navigation_event_new_mouse_move (sent.x, sent.y, GST_NAVIGATION_MODIFIER_NONE);

  gst_structure_set (
      gst_event_writable_structure (probe), PROBE_FIELD, G_TYPE_ARRAY, arrivals, NULL);
  gst_pad_push_event (sinkpad, probe);
  if (arrivals->len == 0)
    return FALSE;

  const Point arrived = g_array_index (arrivals, Point, 0);
  return hypot (arrived.x - sent.x, arrived.y - sent.y) > PROBE_TOLERANCE;
}

gboolean
gst_clv_companion_has_moved (GstBuffer *buffer, GstPad *sinkpad, gint width, gint height)
{
  const GstStructure *fields = find_fields (buffer);
  gint paired_width, paired_height;

  if (!fields)
    return FALSE;
  if (gst_structure_has_field (fields, "moved"))
    return TRUE;
  return get_size (fields, &paired_width, &paired_height) &&
      (width != paired_width || height != paired_height ||
          probe_finds_motion (sinkpad, width, height));
}

gboolean
gst_clv_companion_answer_probe (GstEvent *event)
{
  g_autoptr (GArray) arrivals = NULL;
  Point point;

  if (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION ||
      !gst_structure_get (
          gst_event_get_structure (event), PROBE_FIELD, G_TYPE_ARRAY, &arrivals, NULL))
    return FALSE;
  if (gst_navigation_event_get_coordinates (event, &point.x, &point.y))
    g_array_append_val (arrivals, point);
  return TRUE;
}

gboolean
gst_clv_companion_check_fit (
    GstBuffer *buffer, GstPad *sinkpad, gint width, gint height, GError **error)
{
  g_autoptr (GstElement) mover =
      find_meta (buffer) ? gst_clv_neighbours_find_mover (sinkpad, width, height) : NULL;

  if (!mover)
    return TRUE;

  g_autofree gchar *name = gst_element_get_name (mover);
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "%s has flipped, cropped or otherwise moved the frame after clpair, so the companion no "
      "longer fits it. Put that element before clpair, on both branches.",
      name);
  return FALSE;
}

/* Stores the answer's one field, of @type, in @answer, if the peer gives one. */
static void
ask_peer (GstPad *pad, const gchar *question, GType type, gpointer answer)
{
  g_autoptr (GstQuery) query =
      gst_query_new_custom (GST_QUERY_CUSTOM, gst_structure_new_empty (question));

  if (gst_pad_peer_query (pad, query))
    gst_structure_get (gst_query_get_structure (query), "answer", type, answer, NULL);
}

static gboolean
is_question (GstQuery *query, const gchar *question)
{
  const GstStructure *structure = gst_query_get_structure (query);

  return GST_QUERY_TYPE (query) == GST_QUERY_CUSTOM && structure &&
      gst_structure_has_name (structure, question);
}

GstCaps *
gst_clv_companion_query_formats (GstPad *srcpad)
{
  GstCaps *formats = NULL;

  ask_peer (srcpad, FORMATS_QUERY, GST_TYPE_CAPS, &formats);
  return formats;
}

gboolean
gst_clv_companion_answer_formats (GstQuery *query, GstCaps *formats)
{
  if (!is_question (query, FORMATS_QUERY))
    return FALSE;
  gst_structure_set (gst_query_writable_structure (query), "answer", GST_TYPE_CAPS, formats, NULL);
  return TRUE;
}

gboolean
gst_clv_companion_query_coming (GstPad *sinkpad)
{
  gboolean coming = FALSE;

  ask_peer (sinkpad, COMING_QUERY, G_TYPE_BOOLEAN, &coming);
  return coming;
}

gboolean
gst_clv_companion_answer_coming (GstQuery *query, gboolean coming)
{
  if (!is_question (query, COMING_QUERY))
    return FALSE;
  gst_structure_set (gst_query_writable_structure (query), "answer", G_TYPE_BOOLEAN, coming, NULL);
  return TRUE;
}

gboolean
gst_clv_companion_query_may_repeat (GstPad *srcpad)
{
  g_autoptr (GstElement) reader = NULL;

  ask_peer (srcpad, READER_QUERY, GST_TYPE_ELEMENT, &reader);
  return reader && gst_clv_element_is (reader, "clconvolve clcovariance clprogram clredact");
}

gboolean
gst_clv_companion_answer_reader (GstQuery *query, GstElement *reader)
{
  if (!is_question (query, READER_QUERY))
    return FALSE;
  gst_structure_set (
      gst_query_writable_structure (query), "answer", GST_TYPE_ELEMENT, reader, NULL);
  return TRUE;
}
