/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "endpoints.h"

#include <gst/base/base.h>
#include <math.h>

#include "clvision/memory/layout.h"
#include "rounds.h"

#define SOURCE_CAPS "video/x-raw; video/x-array; application/x-pointcloud"
#define RESIDENT_FRAMES 4

static EndpointOptions options;

static struct {
  GMutex lock;
  GCond opened;
  GCond finished;
  guint64 frames; /* How many each source may have sent by the end of this round. */
  guint sinks;
  guint sinks_waited_for;
  gdouble content_ms;
} rounds;

G_DECLARE_FINAL_TYPE (TimedSrc, timed_src, TIMED, SRC, GstPushSrc)
struct _TimedSrc {
  GstPushSrc parent;
  gchar *location;
  GstClvLayout layout;
  GBytes *content; /* One frame or more. */
  GstBuffer *resident[RESIDENT_FRAMES];
  guint64 sent;
  guint64 filled;
  gint64 due;
  gboolean flushing;
};
G_DEFINE_TYPE (TimedSrc, timed_src, GST_TYPE_PUSH_SRC)

G_DECLARE_FINAL_TYPE (TimedSink, timed_sink, TIMED, SINK, GstBaseSink)
struct _TimedSink {
  GstBaseSink parent;
  guint64 received;
};
G_DEFINE_TYPE (TimedSink, timed_sink, GST_TYPE_BASE_SINK)

static void
describe_class (gpointer klass, GstPadDirection direction)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (direction == GST_PAD_SRC ? SOURCE_CAPS : "ANY");

  gst_element_class_add_pad_template (klass,
      gst_pad_template_new (
          direction == GST_PAD_SRC ? "src" : "sink", direction, GST_PAD_ALWAYS, caps));
  gst_element_class_set_static_metadata (
      klass, "Timed endpoint", "Generic", "Runs in rounds", "The clvision developers");
}

static GBytes *
random_frame (const GstClvLayout *layout)
{
  const gsize n_words = layout->size / sizeof (guint32) + 1;
  guint32 *words = g_new (guint32, n_words);
  const guint32 used_bits =
      layout->sample_size == 2 ? (layout->max_value << layout->shift) * 0x10001 : G_MAXUINT32;
  g_autoptr (GRand) generator = g_rand_new ();

  for (gsize i = 0; i < n_words; i++) {
    const guint32 bits = g_rand_int (generator);
    const gfloat share = (gfloat) bits / (gfloat) G_MAXUINT32;

    if (layout->sample == GST_CLV_SAMPLE_F32)
      memcpy (&words[i], &share, sizeof share);
    else
      words[i] = bits & used_bits;
  }
  return g_bytes_new_take (words, layout->size);
}

static GBytes *
read_frames (const gchar *location, gsize frame_size)
{
  g_autoptr (GError) error = NULL;
  gchar *bytes = NULL;
  gsize size = 0;

  if (!g_file_get_contents (location, &bytes, &size, &error))
    give_up (location, error->message);
  if (size == 0 || size % frame_size != 0)
    give_up (location, "not a whole number of frames of these caps");
  return g_bytes_new_take (bytes, size);
}

static gboolean
timed_src_set_caps (GstBaseSrc *base, GstCaps *caps)
{
  TimedSrc *self = TIMED_SRC (base);
  const gint64 start = g_get_monotonic_time ();
  g_autoptr (GError) error = NULL;

  if (self->content)
    return TRUE;
  if (!gst_clv_layout_from_caps (&self->layout, caps, &error))
    give_up ("timedsrc", error->message);
  self->content = self->location ? read_frames (self->location, self->layout.size)
                                 : random_frame (&self->layout);

  g_mutex_lock (&rounds.lock);
  rounds.content_ms = fmax (rounds.content_ms, milliseconds_since (start));
  g_mutex_unlock (&rounds.lock);
  return TRUE;
}

/* Where no pool is offered, the base class makes one if it is told the size. */
static gboolean
timed_src_decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  if (gst_query_get_n_allocation_pools (query) == 0)
    gst_query_add_allocation_pool (query, NULL, TIMED_SRC (base)->layout.size, 0, 0);
  return GST_BASE_SRC_CLASS (timed_src_parent_class)->decide_allocation (base, query);
}

/* Takes a buffer from the pool and writes to it on the host. Unless frames go in order, a buffer
 * gets a whole frame only at its first use; later uses change one byte, which forces an upload. */
static GstBuffer *
write_frame (TimedSrc *self)
{
  g_autoptr (GstBufferPool) pool = gst_base_src_get_buffer_pool (GST_BASE_SRC (self));
  const GQuark filled = g_quark_from_static_string ("timedsrc-filled");
  GstBuffer *buffer = NULL;
  GstMapInfo map;

  if (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK)
    return NULL;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE) || map.size < self->layout.size)
    give_up ("timedsrc", "cannot write a frame into the pool's buffer");

  if (options.in_order || !gst_mini_object_get_qdata (GST_MINI_OBJECT (map.memory), filled)) {
    gsize size;
    const guint8 *content = g_bytes_get_data (self->content, &size);
    memcpy (map.data, content + self->filled++ * self->layout.size % size, self->layout.size);
    gst_mini_object_set_qdata (GST_MINI_OBJECT (map.memory), filled, self, NULL);
  }
  map.data[0] ^= 1;
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

static GstBuffer *
repeat_frame (TimedSrc *self)
{
  GstBuffer **kept = &self->resident[self->sent % RESIDENT_FRAMES];

  if (!*kept)
    *kept = write_frame (self);
  return *kept ? gst_buffer_copy (*kept) : NULL;
}

static void
attach_transform (GstBuffer *buffer, guint64 frame)
{
  const gdouble angle = 0.01 * (gdouble) frame;
  const gdouble numbers[3][4] = { { cos (angle), -sin (angle), 0, 0.1 },
    { sin (angle), cos (angle), 0, 0.2 }, { 0, 0, 1, 0.3 } };
  GstCustomMeta *meta = gst_buffer_add_custom_meta (buffer, "GstClvTransformMeta");
  GValue array = G_VALUE_INIT;
  GValue number = G_VALUE_INIT;

  if (!meta)
    give_up ("timedsrc", "no element has registered GstClvTransformMeta");
  gst_value_array_init (&array, 12);
  g_value_init (&number, G_TYPE_DOUBLE);
  for (guint i = 0; i < 12; i++) {
    g_value_set_double (&number, numbers[i / 4][i % 4]);
    gst_value_array_append_value (&array, &number);
  }
  gst_structure_take_value (gst_custom_meta_get_structure (meta), "transform", &array);
}

static gboolean
wait_for_turn (TimedSrc *self)
{
  g_mutex_lock (&rounds.lock);
  while (self->sent == rounds.frames && !self->flushing)
    g_cond_wait (&rounds.opened, &rounds.lock);
  const gboolean flushing = self->flushing;
  g_mutex_unlock (&rounds.lock);

  if (options.live_rate > 0) {
    const gint64 now = g_get_monotonic_time ();
    const gint64 period = (gint64) (G_USEC_PER_SEC / options.live_rate);
    self->due = (now > self->due + period ? now : self->due) + period;
    g_usleep (self->due - now);
  }
  return !flushing;
}

static GstFlowReturn
timed_src_create (GstPushSrc *base, GstBuffer **buffer)
{
  TimedSrc *self = TIMED_SRC (base);
  const GstClockTime period = GST_SECOND / 30;

  if (!wait_for_turn (self))
    return GST_FLOW_FLUSHING;
  *buffer = options.resident ? repeat_frame (self) : write_frame (self);
  if (!*buffer)
    return GST_FLOW_FLUSHING;

  GST_BUFFER_PTS (*buffer) = self->sent * period;
  GST_BUFFER_DURATION (*buffer) = period;
  if (options.transform_meta)
    attach_transform (*buffer, self->sent);
  self->sent++;
  return GST_FLOW_OK;
}

static gboolean
timed_src_unlock (GstBaseSrc *base)
{
  g_mutex_lock (&rounds.lock);
  TIMED_SRC (base)->flushing = TRUE;
  g_cond_broadcast (&rounds.opened);
  g_mutex_unlock (&rounds.lock);
  return TRUE;
}

static gboolean
timed_src_stop (GstBaseSrc *base)
{
  TimedSrc *self = TIMED_SRC (base);

  for (guint i = 0; i < RESIDENT_FRAMES; i++)
    gst_clear_buffer (&self->resident[i]);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_clear_pointer (&self->location, g_free);
  return TRUE;
}

static void
timed_src_set_location (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  TIMED_SRC (object)->location = g_value_dup_string (value);
}

static void
timed_src_class_init (TimedSrcClass *klass)
{
  GstBaseSrcClass *base = GST_BASE_SRC_CLASS (klass);

  describe_class (klass, GST_PAD_SRC);
  G_OBJECT_CLASS (klass)->set_property = timed_src_set_location;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_string (
          "location", NULL, "Raw frames, in place of random ones", NULL, G_PARAM_WRITABLE));
  base->set_caps = timed_src_set_caps;
  base->decide_allocation = timed_src_decide_allocation;
  base->unlock = timed_src_unlock;
  base->stop = timed_src_stop;
  GST_PUSH_SRC_CLASS (klass)->create = timed_src_create;
}

static void
timed_src_init (TimedSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
  gst_base_src_set_live (GST_BASE_SRC (self), options.live_rate > 0);
}

/* @buffer is NULL for a frame that was held back. */
static void
receive_frame (GstBaseSink *base, GstBuffer *buffer)
{
  g_mutex_lock (&rounds.lock);
  const gboolean last = ++TIMED_SINK (base)->received == rounds.frames;
  g_mutex_unlock (&rounds.lock);

  if (buffer && (last || !options.resident)) {
    GstMapInfo map;
    if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
      give_up ("timedsink", "cannot map a result");
    gst_buffer_unmap (buffer, &map);
  }

  if (last) {
    g_mutex_lock (&rounds.lock);
    rounds.sinks_waited_for--;
    g_cond_signal (&rounds.finished);
    g_mutex_unlock (&rounds.lock);
  }
}

static GstFlowReturn
timed_sink_render (GstBaseSink *base, GstBuffer *buffer)
{
  receive_frame (base, buffer);
  return GST_FLOW_OK;
}

static gboolean
timed_sink_event (GstBaseSink *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP)
    receive_frame (base, NULL);
  return GST_BASE_SINK_CLASS (timed_sink_parent_class)->event (base, event);
}

static void
timed_sink_class_init (TimedSinkClass *klass)
{
  describe_class (klass, GST_PAD_SINK);
  GST_BASE_SINK_CLASS (klass)->render = timed_sink_render;
  GST_BASE_SINK_CLASS (klass)->event = timed_sink_event;
}

static void
timed_sink_init (TimedSink *self)
{
  g_object_set (self, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, NULL);
  rounds.sinks++;
}

void
endpoints_register (const EndpointOptions *chosen)
{
  options = *chosen;
  gst_element_register (NULL, "timedsrc", GST_RANK_NONE, timed_src_get_type ());
  gst_element_register (NULL, "timedsink", GST_RANK_NONE, timed_sink_get_type ());
}

void
endpoints_run_round (guint64 frames)
{
  g_mutex_lock (&rounds.lock);
  rounds.frames += frames;
  rounds.sinks_waited_for = rounds.sinks;
  g_cond_broadcast (&rounds.opened);
  while (rounds.sinks_waited_for > 0)
    g_cond_wait (&rounds.finished, &rounds.lock);
  g_mutex_unlock (&rounds.lock);
}

gdouble
endpoints_get_content_ms (void)
{
  g_mutex_lock (&rounds.lock);
  const gdouble ms = rounds.content_ms;
  g_mutex_unlock (&rounds.lock);
  return ms;
}
