/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-npyenc
 * @title: npyenc
 *
 * Writes grey, RGB, arrays or organized clouds as a NumPy .npy file of the shape (frames, height,
 * width, channels). The header is brought up to date after each frame, so the file is valid
 * however the stream ends. A sink that cannot seek, such as multifilesink, gets a file a frame.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=10 ! video/x-raw,format=RGB ! npyenc ! \
 *     filesink location=frames.npy
 * ]|
 */

#include <gst/base/gstbasesink.h>

#include "clvision/filter/filter.h"
#include "clvision/filter/pads.h"
#include "common/barrier.h"
#include "elements.h"
#include "header.h"
#include "samples.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_npy_enc_debug);
#define GST_CAT_DEFAULT gst_clv_npy_enc_debug

#define VIDEO_FORMATS \
  GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS \
                      ", GBR, GBRA, GBR_10LE, GBR_12LE, GBRA_10LE, GBRA_12LE, RGBP, BGRP"
#define FRAME_CAPS \
  GST_CLV_VIDEO_CAPS (VIDEO_FORMATS) \
  "; " GST_CLV_ARRAY_CAPS ("{ F32, U32 }", "[ 1, 64 ]") "; " GST_CLV_ARRAY_CAPS ( \
      "F32_PLANAR", "[ 1, 4 ]")
#define CLOUD_CAPS \
  "application/x-pointcloud, format = (string) { XYZ, XYZRGB, XYZN, XYZRGBN }, " \
  "layout = (string) organized, " GST_CLV_SIZE_CAPS

/* By default, filesink writes a larger buffer at once. */
#define MAX_BUFFERED_SIZE 65536

typedef enum {
  SINK_NOT_ASKED,
  SINK_SEEKS,
  SINK_IS_PIPE,       /* The sink cannot seek, so all buffers end up in one stream. */
  SINK_TAKES_BUFFERS, /* The sink ignores the query, as multifilesink and appsink do. */
} Sink;

G_DECLARE_FINAL_TYPE (GstClvNpyEnc, gst_clv_npy_enc, GST_CLV, NPY_ENC, GstElement)

struct _GstClvNpyEnc {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;

  Sink sink;
  GstClvLayout layout;
  GstClvNpyHeader header; /* Its first dimension counts the frames that have been written. */
  guint64 file_size;      /* With those frames; 0 until the first header is written. */
};

G_DEFINE_TYPE (GstClvNpyEnc, gst_clv_npy_enc, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (npyenc, "npyenc", GST_RANK_NONE, gst_clv_npy_enc_get_type ());

static Sink
ask_sink (GstClvNpyEnc *self)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_BYTES);
  gboolean seeks;

  if (!gst_pad_peer_query (self->srcpad, query))
    return SINK_TAKES_BUFFERS;
  gst_query_parse_seeking (query, NULL, &seeks, NULL, NULL);
  return seeks ? SINK_SEEKS : SINK_IS_PIPE;
}

static gboolean
move_sink_to (GstClvNpyEnc *self, guint64 offset)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  segment.start = segment.position = segment.time = offset;
  return gst_pad_push_event (self->srcpad, gst_event_new_segment (&segment));
}

static gboolean
feeds_sink_directly (GstClvNpyEnc *self)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (self->srcpad);
  g_autoptr (GstElement) next = peer ? gst_pad_get_parent_element (peer) : NULL;

  return GST_IS_BASE_SINK (next);
}

static gboolean
is_sink_flushing (GstClvNpyEnc *self)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (self->srcpad);

  return !peer || GST_PAD_IS_FLUSHING (peer) || GST_PAD_IS_FLUSHING (self->srcpad);
}

/* Each move makes filesink write its buffered data. If the write fails, filesink posts an error and
 * keeps its position, but the event still succeeds. So the position is checked. */
static GstFlowReturn
write_header (GstClvNpyEnc *self)
{
  gint64 position = 0;

  move_sink_to (self, 0);
  if (feeds_sink_directly (self) &&
      gst_pad_peer_query_position (self->srcpad, GST_FORMAT_BYTES, &position) && position != 0)
    return is_sink_flushing (self) ? GST_FLOW_FLUSHING : GST_FLOW_ERROR;

  GstBuffer *header = gst_clv_npy_header_write (&self->header);
  self->file_size = MAX (self->file_size, gst_buffer_get_size (header));
  GST_BUFFER_FLAG_SET (header, GST_BUFFER_FLAG_HEADER);
  const GstFlowReturn flow = gst_pad_push (self->srcpad, header);
  move_sink_to (self, self->file_size);
  return flow;
}

/* The frame goes before the header that counts it, so that no header ever promises too much. */
static GstFlowReturn
append_to_file (GstClvNpyEnc *self, GstBuffer *samples)
{
  const gsize size = gst_buffer_get_size (samples);
  GstFlowReturn flow = self->file_size == 0 ? write_header (self) : GST_FLOW_OK;

  /* Behind a queue, the sink's position cannot reveal a failed write. SYNC_AFTER makes the sink
   * write the frame at once, so that a failure comes back as a flow. */
  if (size <= MAX_BUFFERED_SIZE && !feeds_sink_directly (self))
    GST_BUFFER_FLAG_SET (samples, GST_BUFFER_FLAG_SYNC_AFTER);
  if (flow == GST_FLOW_OK)
    flow = gst_pad_push (self->srcpad, gst_buffer_ref (samples));
  if (flow != GST_FLOW_OK)
    return flow;
  self->header.shape[0]++;
  self->file_size += size;
  return write_header (self);
}

static GstFlowReturn
push_as_file (GstClvNpyEnc *self, GstBuffer *samples, GstBuffer *frame)
{
  GstClvNpyHeader header = self->header;

  if (++self->header.shape[0] == 2 && self->sink == SINK_IS_PIPE) {
    GST_ELEMENT_WARNING (self, STREAM, ENCODE,
        ("The sink cannot seek back to count the frames, so each is an array of its own, and one "
         "call of numpy.load reads only the first. Write to a file with filesink."),
        (NULL));
  }

  header.shape[0] = 1;
  GstBuffer *file = gst_clv_npy_header_write (&header);
  gst_buffer_copy_into (file, samples, GST_BUFFER_COPY_MEMORY, 0, -1);
  gst_buffer_copy_into (file, frame, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return gst_pad_push (self->srcpad, file);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstClvNpyEnc *self = GST_CLV_NPY_ENC (parent);
  g_autoptr (GstBuffer) frame = buffer;
  g_autoptr (GError) error = NULL;

  if (gst_clv_pads_forward_gap (self->srcpad, frame))
    return GST_FLOW_OK;
  if (self->sink == SINK_NOT_ASKED) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("A frame came without caps. To read a raw dump, give its caps before npyenc."), (NULL));
    return GST_FLOW_NOT_NEGOTIATED;
  }

  g_autoptr (GstBuffer) samples = gst_clv_npy_samples_gather (&self->layout, frame, &error);
  if (!samples) {
    gst_clv_post_error (GST_ELEMENT (self), error);
    return GST_FLOW_ERROR;
  }
  return self->sink == SINK_SEEKS ? append_to_file (self, samples)
                                  : push_as_file (self, samples, frame);
}

static gboolean
check_same_frames (GstClvNpyEnc *self, const GstClvNpyHeader *next)
{
  const GstClvNpyHeader *header = &self->header;

  if (next->type.kind == header->type.kind && next->type.size == header->type.size &&
      memcmp (next->shape, header->shape, sizeof next->shape) == 0)
    return TRUE;
  gst_clv_wait_for_queues (self->srcpad);
  GST_ELEMENT_ERROR (self, STREAM, FORMAT,
      ("The frames' size or type changes after %" G_GUINT64_FORMAT
       " of them, which the file keeps. "
       "An array has one shape: fix the caps before npyenc, or use multifilesink.",
          header->shape[0]),
      (NULL));
  return FALSE;
}

static gboolean
set_caps (GstClvNpyEnc *self, GstEvent *event)
{
  GstClvNpyHeader header;
  GstClvLayout layout;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_clv_layout_from_caps (&layout, caps, NULL))
    return FALSE;
  gst_clv_npy_samples_describe (&layout, &header);
  if (g_strcmp0 (
          gst_structure_get_string (gst_caps_get_structure (caps, 0), "type"), "F32_PLANAR") == 0)
    gst_clv_npy_samples_stack_planes (&layout, &header);
  header.shape[0] = self->header.shape[0];
  if (self->sink == SINK_SEEKS && header.shape[0] > 0 && !check_same_frames (self, &header))
    return FALSE;
  self->layout = layout;
  self->header = header;

  /* The caps are sent each time, since a flush may have dropped the earlier event. */
  g_autoptr (GstCaps) file = gst_pad_get_pad_template_caps (self->srcpad);
  gst_pad_push_event (self->srcpad, gst_event_new_caps (file));
  if (self->sink == SINK_NOT_ASKED) {
    self->sink = ask_sink (self);
    GST_DEBUG_OBJECT (self, "writing %s", self->sink == SINK_SEEKS ? "one file" : "a file a frame");
  }
  return TRUE;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClvNpyEnc *self = GST_CLV_NPY_ENC (parent);
  g_autoptr (GstEvent) owned = event;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return set_caps (self, event);
    case GST_EVENT_SEGMENT:
      if (self->sink == SINK_SEEKS)
        return move_sink_to (self, self->file_size);
      break;
    case GST_EVENT_FLUSH_STOP:
      /* filesink empties its file at a flush. */
      self->header.shape[0] = self->file_size = 0;
      break;
    case GST_EVENT_EOS:
      if (self->sink == SINK_SEEKS && self->file_size == 0)
        write_header (self);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, g_steal_pointer (&owned));
}

static gboolean
sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return gst_pad_query_default (pad, parent, query);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return gst_clv_pads_answer_scheduling (query) || gst_pad_query_default (pad, parent, query);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstClvNpyEnc *self = GST_CLV_NPY_ENC (element);

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    self->sink = SINK_NOT_ASKED;
    self->header.shape[0] = self->file_size = 0;
  }
  return GST_ELEMENT_CLASS (gst_clv_npy_enc_parent_class)->change_state (element, transition);
}

static void
gst_clv_npy_enc_class_init (GstClvNpyEncClass *klass)
{
  static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (FRAME_CAPS "; " CLOUD_CAPS));
  static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_NPY_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_clv_npy_enc_debug, "npyenc", 0, "Writing NumPy files");
  gst_element_class_set_static_metadata (element_class, "NumPy file encoder", "Codec/Encoder/Video",
      "Writes video, arrays or organized clouds as a .npy file", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = change_state;
}

static GstPad *
new_pad (GstClvNpyEnc *self, const gchar *name)
{
  return gst_pad_new_from_template (gst_element_get_pad_template (GST_ELEMENT (self), name), name);
}

static void
gst_clv_npy_enc_init (GstClvNpyEnc *self)
{
  self->sinkpad = new_pad (self, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_pad_set_query_function (self->sinkpad, sink_query);
  gst_clv_pad_adapt_input (self->sinkpad, NULL);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = new_pad (self, "src");
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
