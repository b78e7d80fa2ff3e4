/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-npydec
 * @title: npydec
 *
 * Streams a NumPy .npy file as frames: video where the numbers' type has a video format, and
 * otherwise arrays. Files that follow each other, as from multifilesrc, give one stream.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=stack.npy ! npydec ! clcumsum ! npyenc ! \
 *     filesink location=sums.npy
 * ]|
 */

#include "clvision/filter/filter.h"
#include "clvision/filter/pads.h"
#include "common/barrier.h"
#include "common/recording-time.h"
#include "consumers.h"
#include "elements.h"
#include "reader.h"
#include "timeline.h"

GST_DEBUG_CATEGORY_STATIC (gst_clv_npy_dec_debug);
#define GST_CAT_DEFAULT gst_clv_npy_dec_debug

#define CUT_OFF "The file is cut off: "
#define MEND_CUT \
  "Copy it again, or write it again with numpy.save. numpy.fromfile reads the numbers that " \
  "remain."

enum {
  PROP_AXES = 1,
  PROP_FRAMERATE,
};

G_DECLARE_FINAL_TYPE (GstClvNpyDec, gst_clv_npy_dec, GST_CLV, NPY_DEC, GstElement)

struct _GstClvNpyDec {
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the object lock. Only the streaming thread changes @timeline and @segment. */
  GstClvNpyAxes axes;
  GstClvNpyRate rate;
  GstClvNpyTimeline timeline;
  GstSegment segment;
  GstSegment sought; /* Replaces @segment once upstream has done the seek. */

  /* Atomic. Each file is a frame of a recording, so upstream has the times and does the seeking. */
  gint follows_recording;

  /* The streaming thread's. */
  GstBuffer *file; /* The buffer that is being read. */
  GstAdapter *input;
  GstClvNpyReader reader;
  GstClvNpyRounding rounding;
  guint64 n_arrays;
  guint64 next_frame;
  guint32 seqnum;
  GstFlowReturn flow; /* The latest. */
  gboolean needs_segment;
  gboolean is_discont;
  gboolean skips_the_rest;
  gboolean has_warned_of_values;
};

G_DEFINE_TYPE (GstClvNpyDec, gst_clv_npy_dec, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (npydec, "npydec", GST_RANK_PRIMARY, gst_clv_npy_dec_get_type ());

static void
find_type (GstTypeFind *find, gpointer data)
{
  const guint8 *start = gst_type_find_peek (find, 0, GST_CLV_NPY_MAGIC_SIZE);

  if (start && gst_clv_npy_could_start (start, GST_CLV_NPY_MAGIC_SIZE))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_MAXIMUM, GST_CLV_NPY_CAPS);
}

static gboolean
register_type_find (GstPlugin *plugin)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (GST_CLV_NPY_CAPS);

  return gst_type_find_register (
      plugin, GST_CLV_NPY_CAPS, GST_RANK_PRIMARY, find_type, "npy", caps, NULL, NULL);
}

GST_TYPE_FIND_REGISTER_DEFINE_CUSTOM (npy, register_type_find);

static void
forget_stream (GstClvNpyDec *self)
{
  gst_adapter_clear (self->input);
  gst_clv_npy_reader_clear (&self->reader);
  gst_clv_npy_rounding_clear (&self->rounding);
  self->n_arrays = self->next_frame = 0;
  self->flow = GST_FLOW_OK;
  self->needs_segment = self->is_discont = TRUE;
  self->skips_the_rest = self->has_warned_of_values = FALSE;

  GST_OBJECT_LOCK (self);
  self->timeline = (GstClvNpyTimeline){ .rate = self->rate };
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
  gst_segment_init (&self->sought, GST_FORMAT_TIME);
  GST_OBJECT_UNLOCK (self);
}

static void
push_segment (GstClvNpyDec *self)
{
  GstEvent *event = self->follows_recording
      ? gst_pad_get_sticky_event (self->sinkpad, GST_EVENT_SEGMENT, 0)
      : NULL;

  if (event)
    event = gst_event_make_writable (event);
  else
    event = gst_event_new_segment (&self->segment);

  if (self->seqnum != GST_SEQNUM_INVALID)
    gst_event_set_seqnum (event, self->seqnum);
  self->needs_segment = FALSE;
  gst_pad_push_event (self->srcpad, event);
}

static GstClvNpyRate
get_rate (GstClvNpyDec *self)
{
  g_autoptr (GstCaps) given = gst_pad_get_current_caps (self->sinkpad);
  GstClvNpyRate rate = self->timeline.rate;

  if (self->follows_recording && given)
    gst_structure_get_fraction (
        gst_caps_get_structure (given, 0), "framerate", &rate.frames, &rate.seconds);
  return rate;
}

static gboolean
negotiate (GstClvNpyDec *self, GError **error)
{
  const GstClvNpyFrames *frames = &self->reader.frames;
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (self->srcpad, NULL);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->srcpad);
  g_autoptr (GstCaps) caps = gst_caps_make_writable (gst_clv_npy_frames_choose_caps (
      frames, allowed, gst_clv_npy_consumers_want_numbers (self->srcpad, frames)));

  const GstClvNpyRate rate = get_rate (self);
  gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, rate.frames, rate.seconds, NULL);
  GST_DEBUG_OBJECT (self, "array %" G_GUINT64_FORMAT " is %" GST_PTR_FORMAT, self->n_arrays, caps);
  if (!gst_clv_layout_from_caps (&self->reader.layout, caps, error))
    return FALSE;

  /* The result is ignored, because a refusal looks like a flush here. The first frame's flow tells
   * the two apart. */
  if (!current || !gst_caps_is_equal (caps, current))
    gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
  if (self->needs_segment)
    push_segment (self);
  return TRUE;
}

static gboolean
refuse_short_data (guint64 present, guint64 wanted, GError **error)
{
  return gst_clv_npy_refuse (error,
      CUT_OFF "it has %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
              " bytes of numbers that its header promises. " MEND_CUT,
      present, wanted);
}

/* The bytes after the first header, or -1 if upstream does not know. */
static gint64
measure_data (GstClvNpyDec *self)
{
  gint64 size;

  if (self->n_arrays != 1 || !gst_pad_peer_query_duration (self->sinkpad, GST_FORMAT_BYTES, &size))
    return -1;
  return MAX (size - (gint64) self->timeline.header_size, -1);
}

static gboolean
start_array (GstClvNpyDec *self, gsize header_size, GError **error)
{
  g_autofree guint8 *bytes = gst_adapter_take (self->input, header_size);
  GstClvNpyReader *reader = &self->reader;
  GstClvNpyHeader header;

  GST_OBJECT_LOCK (self);
  const GstClvNpyAxes axes = self->axes;
  self->timeline = (GstClvNpyTimeline){ self->timeline.rate, .header_size = header_size };
  GST_OBJECT_UNLOCK (self);

  gst_clv_npy_reader_clear (reader);
  if (!gst_clv_npy_header_parse (&header, bytes, header_size, error) ||
      !gst_clv_npy_frames_init (&reader->frames, &header, axes, error) ||
      !gst_clv_npy_consumers_check_table (self->srcpad, &reader->frames, axes, error))
    return FALSE;
  self->rounding.spread = gst_clv_npy_consumers_find_spread (self->srcpad);
  reader->data_size = header.data_size;
  self->n_arrays++;

  /* Where its size is known, a file that is cut off gives no frame at all. */
  const gint64 present = measure_data (self);
  if (present >= 0 && present < (gint64) header.data_size)
    return refuse_short_data (present, header.data_size, error);

  GST_OBJECT_LOCK (self);
  self->timeline = (GstClvNpyTimeline){ self->timeline.rate,
    present == (gint64) header.data_size && !reader->frames.are_interleaved, header_size,
    header.data_size, reader->frames.size, reader->frames.count };
  GST_OBJECT_UNLOCK (self);
  return negotiate (self, error);
}

/* Returns whether an array has started. If not, more input is needed unless @error is set. */
static gboolean
read_header (GstClvNpyDec *self, GError **error)
{
  const gsize available = gst_adapter_available (self->input);
  guint8 prefix[GST_CLV_NPY_PREFIX_SIZE];

  if (available == 0)
    return FALSE;
  gst_adapter_copy (self->input, prefix, 0, MIN (available, sizeof prefix));

  if (self->n_arrays > 0 && !gst_clv_npy_could_start (prefix, available)) {
    GST_ELEMENT_WARNING (self, STREAM, DECODE,
        ("Bytes that are no .npy file follow the array, and are left out with all after them, as "
         "numpy.load leaves them. Write the file again with numpy.save if that is unexpected."),
        (NULL));
    self->skips_the_rest = TRUE;
    return FALSE;
  }

  const gsize size = available < sizeof prefix ? 0 : gst_clv_npy_header_measure (prefix, error);
  return size > 0 && size <= available && start_array (self, size, error);
}

static GstFlowReturn
push_frame (GstClvNpyDec *self, GstBuffer *frame)
{
  const GstClockTime start = gst_clv_npy_timeline_get_time (&self->timeline, self->next_frame);
  const GstClockTime end = gst_clv_npy_timeline_get_time (&self->timeline, self->next_frame + 1);

  if (GST_CLOCK_TIME_IS_VALID (self->segment.stop) && start >= self->segment.stop) {
    gst_buffer_unref (frame);
    return GST_FLOW_EOS;
  }
  if (self->reader.changed_values && !self->has_warned_of_values) {
    self->has_warned_of_values = TRUE;
    GST_ELEMENT_WARNING (self, STREAM, DECODE,
        ("The array has numbers that F32 cannot hold: integers past 16,777,216 are rounded, and "
         "floats past 3.4e38 become infinite. Subtract an offset or divide by a scale first, or "
         "accept that by saving array.astype(numpy.float32)."),
        (NULL));
  }

  GST_BUFFER_PTS (frame) = start;
  GST_BUFFER_DURATION (frame) = GST_CLOCK_TIME_IS_VALID (end) ? end - start : GST_CLOCK_TIME_NONE;
  if (self->follows_recording)
    gst_buffer_copy_into (
        frame, self->file, GST_BUFFER_COPY_TIMESTAMPS | GST_BUFFER_COPY_META, 0, -1);
  GST_BUFFER_OFFSET (frame) = self->next_frame++;
  GST_BUFFER_OFFSET_END (frame) = self->next_frame;
  if (self->is_discont)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;

  GST_OBJECT_LOCK (self);
  if (GST_CLOCK_TIME_IS_VALID (end))
    self->segment.position = MIN (end, self->segment.stop);
  GST_OBJECT_UNLOCK (self);
  return gst_pad_push (self->srcpad, frame);
}

/* Fails if the file ends within an array. If the file is known to be whole, its stream may stop
 * anywhere. */
static gboolean
check_complete (GstClvNpyDec *self, GError **error)
{
  const GstClvNpyReader *reader = &self->reader;
  const gsize waiting = gst_adapter_available (self->input);

  if (!gst_clv_npy_reader_has_ended (reader)) {
    return measure_data (self) >= (gint64) reader->data_size ||
        refuse_short_data (reader->position + waiting, reader->data_size, error);
  }
  if (self->n_arrays > 0 && waiting == 0)
    return TRUE;
  return gst_clv_npy_refuse (error,
      CUT_OFF "it ends after %" G_GSIZE_FORMAT " bytes, within its header. " MEND_CUT, waiting);
}

static GstFlowReturn
decode (GstClvNpyDec *self, GstBuffer *buffer, GError **error)
{
  GstFlowReturn flow = GST_FLOW_OK;

  /* From multifilesrc, the next file must not pass for the rest of one that is cut off. */
  if (self->n_arrays > 0 &&
      gst_buffer_memcmp (buffer, 0, GST_CLV_NPY_MAGIC, GST_CLV_NPY_MAGIC_SIZE) == 0 &&
      !check_complete (self, error))
    return GST_FLOW_ERROR;

  gst_adapter_push (self->input, gst_buffer_ref (buffer));
  while (flow == GST_FLOW_OK) {
    if (gst_clv_npy_reader_has_ended (&self->reader)) {
      if (!read_header (self, error))
        break;
      continue;
    }

    g_autoptr (GstBuffer) frame =
        gst_clv_npy_reader_read (&self->reader, self->input, &self->rounding, error);
    if (!frame || !gst_clv_npy_rounding_check (&self->rounding, FALSE, error))
      break;
    if (self->next_frame == 0 &&
        !gst_clv_npy_consumers_check_range (self->srcpad, &self->reader.layout, frame, error))
      break;
    flow = push_frame (self, g_steal_pointer (&frame));
  }
  return *error ? GST_FLOW_ERROR : flow;
}

static void
post_error (GstClvNpyDec *self, GError *error)
{
  gst_clv_wait_for_queues (self->srcpad);
  gst_clv_post_error (GST_ELEMENT (self), error);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (parent);
  g_autoptr (GError) error = NULL;

  self->file = buffer;
  g_atomic_int_set (
      &self->follows_recording, gst_clv_recording_time_of (buffer).clock != GST_CLV_CLOCK_NONE);
  if (!self->skips_the_rest)
    self->flow = decode (self, buffer, &error);
  gst_clear_buffer (&self->file);
  if (error) {
    self->skips_the_rest = TRUE;
    post_error (self, error);
  }
  return self->flow;
}

/* A new segment starts at a frame that a seek asked for, or else at the start of a file. After a
 * flush, such a file starts a new stream. Otherwise the file continues the stream. */
static void
follow_segment (GstClvNpyDec *self, GstEvent *event)
{
  const GstSegment *bytes;

  gst_event_parse_segment (event, &bytes);
  self->seqnum = gst_event_get_seqnum (event);
  if (bytes->format != GST_FORMAT_BYTES ||
      !gst_clv_npy_timeline_find_frame (&self->timeline, bytes->start, &self->next_frame)) {
    if (self->needs_segment || self->follows_recording)
      forget_stream (self);
    return;
  }

  GST_OBJECT_LOCK (self);
  self->segment = self->sought;
  GST_OBJECT_UNLOCK (self);
  gst_adapter_clear (self->input);
  gst_clv_npy_reader_move_to (&self->reader, self->next_frame);
  self->is_discont = TRUE;
  self->flow = GST_FLOW_OK;
  push_segment (self);
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (parent);
  g_autoptr (GError) error = NULL;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      follow_segment (self, event);
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_CAPS:
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_FLUSH_STOP:
      self->needs_segment = TRUE;
      break;
    case GST_EVENT_SEGMENT_DONE:
      if (self->follows_recording)
        break;
      gst_event_take (
          &event, gst_event_new_segment_done (GST_FORMAT_TIME, (gint64) self->segment.position));
      gst_event_set_seqnum (event, self->seqnum);
      break;
    case GST_EVENT_EOS:
      if (self->flow == GST_FLOW_OK && !self->skips_the_rest &&
          !(check_complete (self, &error) &&
              gst_clv_npy_rounding_check (&self->rounding, TRUE, &error)))
        post_error (self, error);
      break;
    default:
      break;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
src_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (parent);

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK || g_atomic_int_get (&self->follows_recording))
    return gst_pad_event_default (pad, parent, event);

  GST_OBJECT_LOCK (self);
  GstSegment segment = self->segment;
  GstEvent *in_bytes = gst_clv_npy_timeline_seek (&self->timeline, event, &segment);
  if (in_bytes)
    self->sought = segment;
  GST_OBJECT_UNLOCK (self);

  gst_event_unref (event);
  return in_bytes && gst_pad_push_event (self->sinkpad, in_bytes);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (parent);
  GstFormat format;

  if (g_atomic_int_get (&self->follows_recording))
    return gst_clv_pads_answer_scheduling (query) || gst_pad_query_default (pad, parent, query);

  GST_OBJECT_LOCK (self);
  const gint64 duration = (gint64) gst_clv_npy_timeline_get_duration (&self->timeline);
  GST_OBJECT_UNLOCK (self);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_DURATION:
      gst_query_parse_duration (query, &format, NULL);
      if (format == GST_FORMAT_TIME)
        gst_query_set_duration (query, format, duration);
      return format == GST_FORMAT_TIME && duration >= 0;
    case GST_QUERY_SEEKING:
      gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
      gst_query_set_seeking (query, format,
          format == GST_FORMAT_TIME && duration >= 0 &&
              gst_clv_pads_peer_seeks_bytes (self->sinkpad),
          0, duration);
      return TRUE;
    default:
      return gst_clv_pads_answer_scheduling (query) || gst_pad_query_default (pad, parent, query);
  }
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstElementClass *parent_class = gst_clv_npy_dec_parent_class;
  const GstStateChangeReturn result = parent_class->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    forget_stream (GST_CLV_NPY_DEC (element));
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_AXES) {
    self->axes = g_value_get_enum (value);
  } else {
    self->rate = (GstClvNpyRate){ gst_value_get_fraction_numerator (value),
      gst_value_get_fraction_denominator (value) };
  }
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClvNpyDec *self = GST_CLV_NPY_DEC (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_AXES)
    g_value_set_enum (value, self->axes);
  else
    gst_value_set_fraction (value, self->rate.frames, self->rate.seconds);
  GST_OBJECT_UNLOCK (self);
}

static void
finalize (GObject *object)
{
  g_object_unref (GST_CLV_NPY_DEC (object)->input);
  G_OBJECT_CLASS (gst_clv_npy_dec_parent_class)->finalize (object);
}

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_NPY_CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (
            GST_CLV_VIDEO_CAPS ("GRAY8, GRAY16_LE, RGB, RGBA, RGBA64_LE") "; " GST_CLV_ARRAY_CAPS (
                "{ F32, U32 }", "[ 1, 64 ]")));

static void
gst_clv_npy_dec_class_init (GstClvNpyDecClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_clv_npy_dec_debug, "npydec", 0, "Reading NumPy files");
  gst_element_class_set_static_metadata (element_class, "NumPy file decoder", "Codec/Decoder/Video",
      "Streams a .npy file as video or arrays", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = change_state;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;

  g_object_class_install_property (object_class, PROP_AXES,
      g_param_spec_enum ("axes", "Axes", "What the array's dimensions are",
          gst_clv_npy_axes_get_type (), GST_CLV_NPY_AXES_AUTO, flags));
  g_object_class_install_property (object_class, PROP_FRAMERATE,
      gst_param_spec_fraction ("framerate", "Frame rate",
          "Frames a second, which no .npy file gives", 0, 1, G_MAXINT, 1, 30, 1, flags));
}

static void
gst_clv_npy_dec_init (GstClvNpyDec *self)
{
  self->rate = (GstClvNpyRate){ 30, 1 };
  self->input = gst_adapter_new ();
  forget_stream (self);

  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_event_function (self->srcpad, src_event);
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}
