/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "adapter.h"

#include "clvision/context/call.h"
#include "clvision/memory/file-header.h"
#include "crop.h"
#include "dmabuf-caps.h"

typedef struct {
  GstPadQueryFunction query; /* The element's own query function. */
  GstAllocator *const *allocator;

  /* Only the streaming thread uses the rest. */
  GstCaps *caps;         /* Upstream's caps, made plain. NULL unless a layout describes them. */
  GstClvLayout upstream; /* Of @caps. */
  GstClvLayout current;  /* Of the caps that the element has. */
  gboolean is_dmabuf;
  gboolean is_resizing;
  gboolean has_seen_frame;
} Adapter;

static GstCaps *
ask_caps (GstPad *pad, GstObject *element, GstCaps *filter)
{
  g_autoptr (GstQuery) query = gst_query_new_caps (filter);
  GstCaps *answer = NULL;

  if (((Adapter *) pad->querydata)->query (pad, element, query))
    gst_query_parse_caps_result (query, &answer);
  return answer ? gst_clv_caps_without_dmabuf (answer) : gst_caps_new_empty ();
}

/* Answers a caps query. An upstream that has only tiled frames is let in, so that the error can
 * name their format. Tiled frames are also offered while the pad is being linked, since its
 * upstream is still unknown. */
static GstCaps *
find_caps (GstPad *pad, GstObject *element, GstCaps *filter)
{
  if (!filter || gst_caps_is_any (filter)) {
    GstCaps *plain = ask_caps (pad, element, NULL);

    return gst_caps_merge (plain, gst_clv_caps_to_dmabuf (plain, !gst_pad_is_linked (pad)));
  }

  g_autoptr (GstCaps) in_system_memory = gst_clv_caps_without_dmabuf (filter);
  GstCaps *result = ask_caps (pad, element, in_system_memory);
  if (!gst_caps_is_empty (result) || !gst_clv_caps_have_dmabuf (filter))
    return result;

  g_autoptr (GstCaps) all_plain = ask_caps (pad, element, NULL);
  for (gint may_be_tiled = FALSE; may_be_tiled <= TRUE && gst_caps_is_empty (result);
       may_be_tiled++) {
    g_autoptr (GstCaps) mapped = gst_clv_caps_to_dmabuf (all_plain, may_be_tiled);

    gst_caps_take (&result, gst_caps_intersect_full (filter, mapped, GST_CAPS_INTERSECT_FIRST));
  }
  return result;
}

/* The plain form of @caps if they are for linear DMABufs that the element takes, or NULL. */
static GstCaps *
make_plain (GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) plain =
      gst_clv_caps_have_dmabuf (caps) ? gst_clv_caps_from_dmabuf (caps) : NULL;
  GstClvLayout layout;

  return plain && gst_structure_has_field (gst_caps_get_structure (plain, 0), "format") &&
          gst_clv_layout_from_caps (&layout, plain, NULL) &&
          gst_clv_layout_check_format (&layout, NULL) && gst_pad_query_accept_caps (pad, plain)
      ? g_steal_pointer (&plain)
      : NULL;
}

static gboolean
handle_query (GstPad *pad, GstObject *element, GstQuery *query)
{
  g_autoptr (GstCaps) answer = NULL;
  GstCaps *caps = NULL;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS) {
    gst_query_parse_caps (query, &caps);
    answer = find_caps (pad, element, caps);
    gst_query_set_caps_result (query, answer);
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps (query, &caps);
    answer = make_plain (pad, caps);
    gst_query_set_accept_caps_result (query, answer != NULL);
  } else if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION) {
    gst_query_parse_allocation (query, &caps, NULL);
    answer = caps ? make_plain (pad, caps) : NULL;
    if (answer)
      gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  }
  return answer || ((Adapter *) pad->querydata)->query (pad, element, query);
}

/* Turns upstream's answer to the element's own caps query into plain caps. */
static GstPadProbeReturn
adapt_answer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  GstCaps *filter, *answer;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS || !peer)
    return GST_PAD_PROBE_OK;
  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &answer);

  g_autoptr (GstCaps) second_answer = NULL;
  if (filter && answer && gst_caps_is_empty (answer)) {
    g_autoptr (GstCaps) second_filter = gst_clv_caps_to_dmabuf (filter, TRUE);

    answer = second_answer = gst_pad_query_caps (peer, second_filter);
  }
  if (answer && gst_clv_caps_have_dmabuf (answer)) {
    g_autoptr (GstCaps) plain = gst_clv_caps_from_dmabuf (answer);

    if (filter)
      gst_caps_take (&plain, gst_caps_intersect_full (filter, plain, GST_CAPS_INTERSECT_FIRST));
    gst_query_set_caps_result (query, plain);
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
adapt_event (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  Adapter *self = data;
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    self->has_seen_frame = FALSE;
  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS || self->is_resizing)
    return GST_PAD_PROBE_OK;

  gst_event_parse_caps (event, &caps);
  GstCaps *plain = make_plain (pad, caps);
  self->is_dmabuf = plain != NULL;
  gst_caps_take (&self->caps, plain ? plain : gst_caps_ref (caps));
  if (plain)
    gst_event_take ((GstEvent **) &info->data, gst_event_new_caps (plain));

  if (gst_caps_features_is_equal (
          gst_caps_get_features (self->caps, 0), GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY) &&
      gst_clv_layout_from_caps (&self->upstream, self->caps, NULL) &&
      gst_clv_layout_check_format (&self->upstream, NULL))
    self->current = self->upstream;
  else
    gst_clear_caps (&self->caps);
  return GST_PAD_PROBE_OK;
}

/* Gives the element upstream's caps at the size of @picture. */
static gboolean
resize (Adapter *self, GstPad *pad, const GstVideoRectangle *picture, GError **error)
{
  if (picture->w == self->current.width && picture->h == self->current.height)
    return TRUE;

  g_autoptr (GstCaps) caps = gst_caps_copy (self->caps);
  GstClvLayout layout;

  GST_DEBUG_OBJECT (pad, "The cropped picture is now %dx%d", picture->w, picture->h);
  gst_caps_set_simple (
      caps, "width", G_TYPE_INT, picture->w, "height", G_TYPE_INT, picture->h, NULL);
  if (!gst_clv_layout_from_caps (&layout, caps, error))
    return FALSE;

  self->is_resizing = TRUE;
  const gboolean is_taken = gst_pad_send_event (pad, gst_event_new_caps (caps));
  self->is_resizing = FALSE;
  if (is_taken)
    self->current = layout;
  return is_taken;
}

static gboolean
adapt_frame (Adapter *self, GstPad *pad, GstBuffer **buffer, GError **error)
{
  GstVideoRectangle picture;

  if (!self->has_seen_frame && !gst_clv_file_header_check_absent (*buffer, error))
    return FALSE;
  self->has_seen_frame = TRUE;
  if (!gst_clv_layout_is_video (&self->upstream))
    return TRUE;
  if (!gst_clv_crop_find (*buffer, &self->upstream, &picture, error) ||
      !resize (self, pad, &picture, error))
    return FALSE;
  if (!self->is_dmabuf && !gst_buffer_get_video_crop_meta (*buffer))
    return TRUE;

  GST_DEBUG_OBJECT (pad, "The host copies %dx%d pixels at %d,%d out of a %s", picture.w, picture.h,
      picture.x, picture.y, self->is_dmabuf ? "DMABuf" : "buffer with a crop");
  GstBuffer *copy = gst_clv_crop_copy (*buffer, &self->upstream, &picture, &self->current,
      self->allocator ? *self->allocator : NULL, error);
  if (copy)
    gst_mini_object_take ((GstMiniObject **) buffer, GST_MINI_OBJECT (copy));
  return copy != NULL;
}

static GstPadProbeReturn
adapt_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Adapter *self = data;
  g_autoptr (GError) error = NULL;

  if (!self->caps || gst_buffer_get_size (info->data) == 0 ||
      adapt_frame (self, pad, (GstBuffer **) &info->data, &error))
    return GST_PAD_PROBE_OK;

  if (error)
    gst_clv_post_error (GST_PAD_PARENT (pad), error);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = error ? GST_FLOW_ERROR
      : GST_PAD_IS_FLUSHING (pad)               ? GST_FLOW_FLUSHING
                                                : GST_FLOW_NOT_NEGOTIATED;
  gst_buffer_unref (info->data);
  return GST_PAD_PROBE_HANDLED;
}

static void
adapter_free (gpointer adapter)
{
  gst_clear_caps (&((Adapter *) adapter)->caps);
  g_free (adapter);
}

void
gst_clv_pad_adapt_input (GstPad *sinkpad, GstAllocator *const *allocator)
{
  Adapter *self = g_new (Adapter, 1);

  gst_clv_debug_init ();
  *self = (Adapter){ GST_PAD_QUERYFUNC (sinkpad), allocator };
  gst_pad_set_query_function_full (sinkpad, handle_query, self, adapter_free);
  gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_BUFFER, adapt_buffer, self, NULL);
  gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, adapt_event, self, NULL);
  gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PULL,
      adapt_answer, NULL, NULL);
}

GstCaps *
gst_clv_make_sink_template_caps (GstStaticPadTemplate *plain)
{
  GstCaps *given = gst_static_pad_template_get_caps (plain);
  GstCaps *caps = gst_caps_merge (given, gst_clv_caps_to_dmabuf (given, TRUE));

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return caps;
}

void
gst_clv_element_class_add_sink_template (GstElementClass *klass, GstStaticPadTemplate *plain)
{
  g_autoptr (GstCaps) caps = gst_clv_make_sink_template_caps (plain);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (plain->name_template, GST_PAD_SINK, plain->presence, caps));
}
