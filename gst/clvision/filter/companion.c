/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "companion.h"

#include "meta-copy.h"
#include "neighbours.h"

#define META_NAME "GstClvCompanionMeta"
#define FORMATS_QUERY "GstClvCompanionFormats"
#define COMING_QUERY "GstClvCompanionComing"
#define READER_QUERY "GstClvCompanionReader"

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

void
gst_clv_companion_mark_lapse (GstBuffer *buffer)
{
  gst_structure_set (find_fields (buffer), "lapsed", G_TYPE_BOOLEAN, TRUE, NULL);
}

gboolean
gst_clv_companion_has_lapsed (GstBuffer *buffer)
{
  const GstStructure *fields = find_fields (buffer);

  return fields && gst_structure_has_field (fields, "lapsed");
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

/* Sends the custom query @question to the peer of @pad. If the peer answers, stores its value of
 * @type in @answer. */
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
gst_clv_companion_asks_formats (GstQuery *query)
{
  return is_question (query, FORMATS_QUERY);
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

GstElement *
gst_clv_companion_query_reader (GstPad *srcpad)
{
  GstElement *reader = NULL;

  ask_peer (srcpad, READER_QUERY, GST_TYPE_ELEMENT, &reader);
  return reader;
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
