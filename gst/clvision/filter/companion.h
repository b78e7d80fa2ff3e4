/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How clpair hands a second frame to the element that reads it: a custom meta and three queries. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Attaches @companion, whose caps are @caps, to the writable @buffer, in place of any earlier one.
 * Takes its own references. */
void gst_clv_companion_attach (GstBuffer *buffer, GstBuffer *companion, GstCaps *caps);
/* The same for a companion that may serve many frames. The reader uploads one @sample only once.
 * It may be NULL for a frame that is then marked as a lapse. */
void gst_clv_companion_attach_sample (GstBuffer *buffer, GstSample *sample);

/* The companion of @buffer with its caps, or NULL. The buffer keeps the reference. */
GstSample *gst_clv_companion_peek (GstBuffer *buffer);

/* Notes on the writable @buffer that the companion's stream has left a long hole around it, so the
 * companion says nothing about this frame. */
void gst_clv_companion_mark_lapse (GstBuffer *buffer);
gboolean gst_clv_companion_has_lapsed (GstBuffer *buffer);

/* Takes @buffer, and returns it without its companion. No pixels are copied. */
GstBuffer *gst_clv_companion_remove (GstBuffer *buffer);

/* Fails if @buffer has a companion, and an element between clpair and @sinkpad has moved the pixels
 * by more than a plain scale. @width and @height are the frame's size at @sinkpad. */
gboolean gst_clv_companion_check_fit (
    GstBuffer *buffer, GstPad *sinkpad, gint width, gint height, GError **error);

/* Asks downstream of @srcpad for the element that reads companions. NULL if there is none. */
GstElement *gst_clv_companion_query_reader (GstPad *srcpad);
/* If @query comes from gst_clv_companion_query_reader(), answers with @reader and returns TRUE. */
gboolean gst_clv_companion_answer_reader (GstQuery *query, GstElement *reader);

/* Asks downstream of @srcpad which companions its reader takes. NULL if there is no reader. */
GstCaps *gst_clv_companion_query_formats (GstPad *srcpad);
/* Whether @query comes from gst_clv_companion_query_formats(). clpair sends such a query whenever
 * the companion's branch negotiates. */
gboolean gst_clv_companion_asks_formats (GstQuery *query);
/* If @query asks for formats, answers it with @formats and returns TRUE. */
gboolean gst_clv_companion_answer_formats (GstQuery *query, GstCaps *formats);

/* Asks upstream of @sinkpad whether buffers will carry a companion. */
gboolean gst_clv_companion_query_coming (GstPad *sinkpad);
/* If @query comes from gst_clv_companion_query_coming(), answers it with @coming and returns
 * TRUE. */
gboolean gst_clv_companion_answer_coming (GstQuery *query, gboolean coming);

G_END_DECLS
