/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "clouddec.h"

#include "cloud-reader.h"
#include "clvision/context/error.h"
#include "clvision/filter/filter.h"
#include "clvision/filter/pads.h"
#include "common/barrier.h"

GST_DEBUG_CATEGORY_STATIC (cloud_dec_debug);
#define GST_CAT_DEFAULT cloud_dec_debug

#define PROP_ORIGIN 1
#define TELLING_SIZE 4096
/* The reader copies what it is given, so a whole file goes to it in pieces that fit the cache. */
#define PIECE_SIZE 65536

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));

typedef struct {
  GstElement *element;
  GstPad *sinkpad, *srcpad;
  GValue origin; /* Under the object lock. */

  /* The streaming thread's. */
  GstClvCloudReader reader;
  GstBuffer *start; /* Has the times and metas of the buffer in which the file began. */
  GstCaps *caps;    /* For the current file. */
  gint frames, seconds;
  gboolean is_timed;  /* Upstream has sent a segment in time. */
  GQueue events;      /* They wait for the caps. */
  gchar *left_out;    /* The fields that the last warning named. */
  GstFlowReturn flow; /* The latest. */
  gboolean has_failed;
} GstClvCloudDecPrivate;

typedef GstClvCloudDecPrivate Decoder;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClvCloudDec, gst_clv_cloud_dec, GST_TYPE_ELEMENT)

static Decoder *
decoder_of (gpointer object)
{
  return gst_clv_cloud_dec_get_instance_private (GST_CLV_CLOUD_DEC (object));
}

static void
find_type (GstTypeFind *find, gpointer data)
{
  const GstClvCloudFormat *format = data;
  const guint64 length = gst_type_find_get_length (find);
  const guint8 *start = NULL;
  guint size = length > 0 ? MIN (length, TELLING_SIZE) : TELLING_SIZE;

  while (size > 0 && !(start = gst_type_find_peek (find, 0, size)))
    size /= 2;
  if (start && format->starts_file ((const gchar *) start, size))
    gst_type_find_suggest_empty_simple (find, GST_TYPE_FIND_MAXIMUM, format->media_type);
}

gboolean
gst_clv_cloud_format_register (GstPlugin *plugin, const GstClvCloudFormat *format)
{
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple (format->media_type);
  g_autofree gchar *extension = g_ascii_strdown (format->name, -1);

  return gst_type_find_register (plugin, format->media_type, GST_RANK_PRIMARY, find_type, extension,
      caps, (gpointer) format, NULL);
}

/* The caps that the file's cloud can have. Caps that keep all its fields come first. */
static GstCaps *
list_choices (const Decoder *self)
{
  const GstClvFileLayout *file = &self->reader.file;
  const gboolean has_colors =
      file->by_role[GST_CLV_ROLE_RED] || file->by_role[GST_CLV_ROLE_PACKED_COLOR];
  const gboolean has_normals = file->by_role[GST_CLV_ROLE_NORMAL_X] != NULL;
  const gint count = (gint) file->points->count, height = count ? (gint) MAX (file->height, 1) : 1;
  const gboolean fits_grid = count > 0 && MAX (count / height, height) <= GST_CLV_MAX_SIDE;
  const gchar *const formats[] = { has_colors && has_normals ? "XYZRGBN" : NULL,
    has_colors ? "XYZRGB" : NULL, has_normals ? "XYZN" : NULL, "XYZ" };
  GstCaps *choices = gst_caps_new_empty ();

  for (guint i = 0; i < 2 * G_N_ELEMENTS (formats); i++) {
    const gboolean is_organized = (i % 2 == 0) == (height > 1);

    if (!formats[i / 2] || (is_organized && !fits_grid))
      continue;
    gst_caps_append (choices,
        gst_caps_new_simple ("application/x-pointcloud", "format", G_TYPE_STRING, formats[i / 2],
            "layout", G_TYPE_STRING, is_organized ? "organized" : "compact", "width", G_TYPE_INT,
            is_organized ? count / height : MAX (count, 1), "height", G_TYPE_INT,
            is_organized ? height : 1, "framerate", GST_TYPE_FRACTION, self->frames, self->seconds,
            NULL));
  }
  return choices;
}

/* New caps make every element downstream allocate anew, so compact caps keep their width while the
 * cloud fits. */
static void
keep_capacity (const Decoder *self, GstCaps *caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->srcpad);
  GstClvLayout old, chosen;

  if (current && gst_clv_layout_from_caps (&old, current, NULL) &&
      gst_clv_layout_from_caps (&chosen, caps, NULL) && old.compact && chosen.compact &&
      old.width > chosen.width)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, old.width, NULL);
}

static gboolean
choose_caps (Decoder *self, GstClvLayout *cloud, GError **error)
{
  g_autoptr (GstCaps) choices = list_choices (self);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (self->srcpad, NULL);

  gst_clear_caps (&self->caps);
  for (guint i = 0; i < gst_caps_get_size (choices); i++) {
    g_autoptr (GstCaps) choice = gst_caps_copy_nth (choices, i);

    if (gst_caps_can_intersect (choice, allowed)) {
      keep_capacity (self, choice);
      self->caps = g_steal_pointer (&choice);
      return gst_clv_layout_from_caps (cloud, self->caps, error);
    }
  }

  g_autofree gchar *text = gst_structure_to_string (gst_caps_get_structure (choices, 0));
  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "Downstream does not take the file's cloud, which is %s Ask for no fields that it lacks, and "
      "for layout=organized only up to %d points a side.",
      text, GST_CLV_MAX_SIDE);
  return FALSE;
}

static gboolean
read_origin (Decoder *self, gdouble origin[3], GError **error)
{
  GST_OBJECT_LOCK (self->element);
  const guint count = gst_value_array_get_size (&self->origin);
  for (guint k = 0; k < 3 && count == 3; k++)
    origin[k] = g_value_get_double (gst_value_array_get_value (&self->origin, k));
  GST_OBJECT_UNLOCK (self->element);

  if (count == 0 || count == 3)
    return TRUE;
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "origin has %u numbers. Give 3: <x,y,z>.", count);
  return FALSE;
}

static gboolean
check_count (const Decoder *self, GError **error)
{
  const GstClvCloudReader *reader = &self->reader;
  gint64 size = -1;

  if (!self->is_timed && gst_clv_pads_peer_seeks_bytes (self->sinkpad) &&
      gst_pad_peer_query_duration (self->sinkpad, GST_FORMAT_BYTES, &size) &&
      size >= (gint64) reader->position &&
      !gst_clv_cloud_reader_check_size (reader, size - reader->position, error))
    return FALSE;
  return reader->file.points->count <= GST_CLV_MAX_ROW_POINTS ||
      gst_clv_cloud_file_refuse (error,
          "The header counts %" G_GUINT64_FORMAT " points, but a cloud holds at most 100 million. "
          "Split the file, or correct the count.",
          reader->file.points->count);
}

static gboolean
start_cloud (Decoder *self, GError **error)
{
  GstClvPointList *points = &self->reader.points;
  GstClvLayout cloud;

  if (!check_count (self, error) || !choose_caps (self, &cloud, error) ||
      !read_origin (self, points->origin, error))
    return FALSE;
  GST_DEBUG_OBJECT (self->element, "the file gives %" GST_PTR_FORMAT, self->caps);
  points->format = cloud.point;
  points->keeps_holes = !cloud.compact;
  gst_clv_point_list_start (points, &self->reader.file);
  return TRUE;
}

static void
warn_of_left_out (Decoder *self)
{
  g_autofree gchar *left_out = gst_clv_file_layout_list_left_out (&self->reader.file);

  if (!left_out || g_strcmp0 (left_out, self->left_out) == 0)
    return;
  GST_ELEMENT_WARNING (self->element, STREAM, DECODE,
      ("A cloud has only coordinates, colours and normals. Not read from the file: %s.", left_out),
      (NULL));
  g_free (self->left_out);
  self->left_out = g_steal_pointer (&left_out);
}

static void
push_waiting_events (Decoder *self)
{
  for (GstEvent *event; (event = g_queue_pop_head (&self->events));)
    gst_pad_push_event (self->srcpad, event);
}

/* Files without times follow each other at the rate of the input's caps. */
static void
stamp (const Decoder *self, GstBuffer *cloud)
{
  const guint64 number = self->reader.n_files - 1;

  if (self->start)
    gst_buffer_copy_into (
        cloud, self->start, GST_BUFFER_COPY_TIMESTAMPS | GST_BUFFER_COPY_META, 0, -1);
  GST_BUFFER_DTS (cloud) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET (cloud) = GST_BUFFER_OFFSET_END (cloud) = GST_BUFFER_OFFSET_NONE;
  if (GST_BUFFER_PTS_IS_VALID (cloud))
    return;

  if (self->frames > 0) {
    GST_BUFFER_PTS (cloud) =
        gst_util_uint64_scale (number, self->seconds * GST_SECOND, self->frames);
    GST_BUFFER_DURATION (cloud) = gst_util_uint64_scale (GST_SECOND, self->seconds, self->frames);
  } else if (number == 0 && !self->is_timed) {
    GST_BUFFER_PTS (cloud) = 0;
  }
}

static GstFlowReturn
push_cloud (Decoder *self, GError **error)
{
  GstBuffer *cloud = gst_clv_point_list_finish (&self->reader.points, error);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (self->srcpad);

  if (!cloud)
    return GST_FLOW_ERROR;
  warn_of_left_out (self);
  stamp (self, cloud);
  gst_clear_buffer (&self->start);

  if (!current || !gst_caps_is_equal (current, self->caps))
    gst_pad_push_event (self->srcpad, gst_event_new_caps (self->caps));
  push_waiting_events (self);
  return gst_pad_push (self->srcpad, cloud);
}

static GstFlowReturn
read_clouds (Decoder *self, gboolean is_final, GError **error)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK) {
    const GstClvReadResult result = gst_clv_cloud_reader_read (&self->reader, is_final, error);

    if (result == GST_CLV_READ_NEEDS_BYTES)
      break;
    flow = result == GST_CLV_READ_CLOUD
        ? push_cloud (self, error)
        : gst_clv_flow (result == GST_CLV_READ_HEADER && start_cloud (self, error));
  }
  return flow;
}

static GstFlowReturn
decode (Decoder *self, GstBuffer *buffer, const gchar *bytes, gsize size, GError **error)
{
  GstClvCloudReader *reader = &self->reader;
  GstFlowReturn flow = GST_FLOW_OK;

  /* From multifilesrc, the next file must not pass for the rest of one that is cut off. */
  if (reader->part == GST_CLV_IN_BODY &&
      reader->format->starts_file (bytes, MIN (size, TELLING_SIZE)))
    flow = read_clouds (self, TRUE, error);
  if (reader->part == GST_CLV_BETWEEN_FILES) {
    gst_clear_buffer (&self->start);
    self->start =
        gst_buffer_copy_region (buffer, GST_BUFFER_COPY_TIMESTAMPS | GST_BUFFER_COPY_META, 0, -1);
  }

  for (gsize at = 0; at < size && flow == GST_FLOW_OK; at += PIECE_SIZE) {
    gst_clv_cloud_reader_add (reader, bytes + at, MIN (size - at, PIECE_SIZE));
    flow = read_clouds (self, FALSE, error);
  }
  return flow;
}

/* An application stops at an error, so the clouds of earlier files must leave the queues first. */
static void
fail (Decoder *self, const GError *error)
{
  if (gst_pad_has_current_caps (self->srcpad))
    gst_clv_wait_for_queues (self->srcpad);
  self->has_failed = TRUE;
  self->flow = GST_FLOW_ERROR;
  gst_clv_post_error (self->element, error);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *given)
{
  Decoder *self = decoder_of (parent);
  g_autoptr (GstBuffer) buffer = given;
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  if (self->has_failed)
    return GST_FLOW_ERROR;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (parent, RESOURCE, READ, ("Cannot map the file's memory."), (NULL));
    return GST_FLOW_ERROR;
  }
  self->flow =
      map.size ? decode (self, buffer, (const gchar *) map.data, map.size, &error) : GST_FLOW_OK;
  gst_buffer_unmap (buffer, &map);
  if (error)
    fail (self, error);
  return self->flow;
}

static void
end_file (Decoder *self)
{
  g_autoptr (GError) error = NULL;

  if (self->flow != GST_FLOW_OK)
    return;

  /* After the end of the stream, no source is left to report a failed flow. */
  const GstFlowReturn flow = read_clouds (self, TRUE, &error);
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self->element, flow);
  if (!error && self->reader.n_files == 0 && !self->is_timed)
    gst_clv_cloud_file_refuse (&error, "The file is empty. Export the cloud again.");
  if (error)
    fail (self, error);
}

static void
forget_input (Decoder *self)
{
  gst_clv_cloud_reader_clear (&self->reader);
  gst_clear_buffer (&self->start);
  gst_clear_caps (&self->caps);
  g_queue_clear_full (&self->events, (GDestroyNotify) gst_mini_object_unref);
  self->flow = GST_FLOW_OK;
  self->has_failed = FALSE;
}

static void
read_frame_rate (Decoder *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  self->frames = 0;
  self->seconds = 1;
  gst_structure_get_fraction (
      gst_caps_get_structure (caps, 0), "framerate", &self->frames, &self->seconds);
}

static GstEvent *
convert_segment (Decoder *self, GstEvent *event)
{
  const guint32 seqnum = gst_event_get_seqnum (event);
  GstSegment segment;

  gst_event_copy_segment (event, &segment);
  self->is_timed = segment.format == GST_FORMAT_TIME;
  if (!self->is_timed) {
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_event_take (&event, gst_event_new_segment (&segment));
    gst_event_set_seqnum (event, seqnum);
  }
  return event;
}

static gboolean
sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Decoder *self = decoder_of (parent);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      read_frame_rate (self, event);
      gst_event_unref (event);
      return TRUE;
    case GST_EVENT_SEGMENT:
      event = convert_segment (self, event);
      break;
    case GST_EVENT_FLUSH_STOP:
      forget_input (self);
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
      end_file (self);
      push_waiting_events (self);
      return gst_pad_event_default (pad, parent, event);
    default:
      break;
  }

  if (GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) > GST_EVENT_CAPS &&
      !gst_pad_has_current_caps (self->srcpad)) {
    g_queue_push_tail (&self->events, event);
    return TRUE;
  }
  return gst_pad_event_default (pad, parent, event);
}

static gboolean
src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return gst_clv_pads_answer_scheduling (query) || gst_pad_query_default (pad, parent, query);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstElementClass *parent_class = gst_clv_cloud_dec_parent_class;
  const GstStateChangeReturn result = parent_class->change_state (element, transition);
  Decoder *self = decoder_of (element);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    forget_input (self);
    g_clear_pointer (&self->left_out, g_free);
    self->is_timed = FALSE;
    self->frames = 0;
    self->seconds = 1;
  }
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (value, &decoder_of (object)->origin);
  GST_OBJECT_UNLOCK (object);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (&decoder_of (object)->origin, value);
  GST_OBJECT_UNLOCK (object);
}

/* The subclass's template and format are not known earlier. */
static void
constructed (GObject *object)
{
  Decoder *self = decoder_of (object);

  G_OBJECT_CLASS (gst_clv_cloud_dec_parent_class)->constructed (object);
  self->reader.format = GST_CLV_CLOUD_DEC_GET_CLASS (object)->format;
  self->sinkpad =
      gst_pad_new_from_template (gst_element_get_pad_template (self->element, "sink"), "sink");
  gst_pad_set_chain_function (self->sinkpad, chain);
  gst_pad_set_event_function (self->sinkpad, sink_event);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (self->element, self->sinkpad);
}

static void
finalize (GObject *object)
{
  g_value_unset (&decoder_of (object)->origin);
  G_OBJECT_CLASS (gst_clv_cloud_dec_parent_class)->finalize (object);
}

static void
gst_clv_cloud_dec_class_init (GstClvCloudDecClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (cloud_dec_debug, "clouddec", 0, "Reading PLY and PCD files");
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = change_state;
  object_class->constructed = constructed;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;

  g_object_class_install_property (object_class, PROP_ORIGIN,
      gst_clv_param_spec_doubles ("origin", "Origin",
          "The file's point <x,y,z> that becomes the origin, before coordinates are rounded to "
          "floats (empty = the file's origin)"));
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_CLOUD_DEC, 0);
}

static void
gst_clv_cloud_dec_init (GstClvCloudDec *element)
{
  Decoder *self = decoder_of (element);

  self->element = GST_ELEMENT (element);
  self->seconds = 1;
  g_value_init (&self->origin, GST_TYPE_ARRAY);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_query_function (self->srcpad, src_query);
  gst_pad_use_fixed_caps (self->srcpad);
  gst_element_add_pad (self->element, self->srcpad);
}
