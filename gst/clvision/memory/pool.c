/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pool.h"

#include "block-private.h"
#include "clvision/context/call.h"
#include "layout.h"

/* A block's storage is allocated at its first use, which comes within the first frames if the pool
 * has at most this many buffers. A larger pool, as for an encoder's look-ahead, allocates all at
 * once, so that no later frame is delayed. */
#define MAX_LAZY_BUFFERS 8

/* A decoder keeps its reference frames, so its pool would go on allocating far into a stream. If
 * upstream keeps HELD_BUFFERS frames at once during the first PROBING_FRAMES, the pool grows by
 * system memory from then on. Frames that only wait in a queue do not count as kept. */
#define PROBING_FRAMES 8
#define HELD_BUFFERS 2
#define HOLD_QUARK g_quark_from_static_string ("GstClvHold")

/* Attached to each memory of an input's pool. The memory may outlive the pool. Both numbers are
 * atomic. */
typedef struct {
  gint is_held; /* Upstream still had the frame when an element read it, and has not returned it. */
  gint *n_held; /* The pool's count of such memories. */
} Hold;

struct _GstClvPool {
  GstBufferPool parent;
  GstAllocator *allocator;

  GstClvLayout layout;
  GstAllocationParams params;
  gboolean adds_video_meta;
  gboolean allocates_at_once;

  gboolean is_for_input;
  guint64 first_frame;
  /* Atomic. */
  gint *n_held;
  gint upstream_holds_frames;
  gint grows_by_system_memory;
};

G_DEFINE_TYPE (GstClvPool, gst_clv_pool, GST_TYPE_BUFFER_POOL)

static const gchar **
gst_clv_pool_get_options (GstBufferPool *pool)
{
  /* Video alignment is not offered. With that option, libav would keep its reference frames in our
   * memory, and keep them mapped. */
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META, NULL };

  return options;
}

static gboolean
gst_clv_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstClvPool *self = GST_CLV_POOL (pool);
  g_autoptr (GError) error = NULL;
  GstCaps *caps = NULL;
  guint size, min, max;

  gst_allocation_params_init (&self->params);
  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min, &max) || !caps ||
      !gst_clv_layout_from_caps (&self->layout, caps, &error) ||
      !gst_buffer_pool_config_get_allocator (config, NULL, &self->params)) {
    GST_DEBUG_OBJECT (self, "Refusing a configuration: %s", error ? error->message : "no caps");
    return FALSE;
  }

  self->allocates_at_once = min > MAX_LAZY_BUFFERS;
  self->adds_video_meta = gst_clv_layout_is_video (&self->layout) &&
      gst_buffer_pool_config_has_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (self->adds_video_meta)
    self->layout.size = MAX (self->layout.size, size);
  gst_buffer_pool_config_set_params (config, caps, self->layout.size, min, max);
  GST_DEBUG_OBJECT (self,
      "%u to %u buffers of %" G_GSIZE_FORMAT " bytes, which must be under 4 GiB", min, max,
      self->layout.size);
  return self->layout.size <= G_MAXUINT &&
      GST_BUFFER_POOL_CLASS (gst_clv_pool_parent_class)->set_config (pool, config);
}

static GstClvEngine *
engine_of (GstClvPool *self)
{
  return gst_clv_allocator_get_engine (self->allocator);
}

static GstMemory *
make_memory (GstClvPool *self, gboolean allocates_at_once)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMemory) memory = gst_clv_allocator_alloc (
      self->allocator, self->layout.size, &self->params, GST_CLV_MEMORY_POOLED, &error);
  GstClvBlock *block = memory ? gst_clv_memory_get_block (memory) : NULL;

  if (!memory || (block && allocates_at_once && !gst_clv_block_commit (block, &error))) {
    gst_clv_engine_fail (engine_of (self), error);
    return NULL;
  }
  return g_steal_pointer (&memory);
}

/* Allocates the blocks that frames in system memory will be copied to, and leaves them idle. */
static gboolean
prepare_for_copies (GstClvPool *self)
{
  g_autoptr (GstBuffer) holder = gst_buffer_new ();

  for (guint i = 0; i < gst_clv_engine_get_min_buffers (engine_of (self)); i++) {
    GstMemory *memory = make_memory (self, TRUE);

    if (!memory)
      return FALSE;
    gst_buffer_append_memory (holder, memory);
  }
  return TRUE;
}

void
gst_clv_pool_note_read (GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  Hold *hold = gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), HOLD_QUARK);

  if (hold && (!gst_buffer_is_writable (buffer) || !gst_memory_is_writable (memory)) &&
      g_atomic_int_compare_and_exchange (&hold->is_held, FALSE, TRUE))
    g_atomic_int_inc (hold->n_held);
}

static void
end_hold (Hold *hold)
{
  if (hold && g_atomic_int_compare_and_exchange (&hold->is_held, TRUE, FALSE))
    g_atomic_int_add (hold->n_held, -1);
}

static void
hold_free (gpointer data)
{
  Hold *hold = data;

  end_hold (hold);
  g_atomic_rc_box_release (hold->n_held);
  g_free (hold);
}

static void
track_holds (GstClvPool *self, GstMemory *memory)
{
  Hold *hold = g_new0 (Hold, 1);

  hold->n_held = g_atomic_rc_box_acquire (self->n_held);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (memory), HOLD_QUARK, hold, hold_free);
}

static GstFlowReturn
gst_clv_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstClvPool *self = GST_CLV_POOL (pool);
  const guint64 frames = gst_clv_engine_get_count (engine_of (self), GST_CLV_COUNT_FRAMES);

  if (self->is_for_input && frames - self->first_frame < PROBING_FRAMES) {
    if (g_atomic_int_get (self->n_held) >= HELD_BUFFERS)
      g_atomic_int_set (&self->upstream_holds_frames, TRUE);
  } else if (g_atomic_int_compare_and_exchange (&self->upstream_holds_frames, TRUE, FALSE)) {
    GST_DEBUG_OBJECT (self, "Upstream keeps its frames, so the pool now grows by system memory");
    if (!prepare_for_copies (self))
      return GST_FLOW_ERROR;
    g_atomic_int_set (&self->grows_by_system_memory, TRUE);
  }

  const GstFlowReturn flow =
      GST_BUFFER_POOL_CLASS (gst_clv_pool_parent_class)->acquire_buffer (pool, buffer, params);
  GstClvBlock *block = flow == GST_FLOW_OK && self->is_for_input
      ? gst_clv_memory_get_block (gst_buffer_peek_memory (*buffer, 0))
      : NULL;
  if (block)
    gst_clv_block_discard (block);
  return flow;
}

/* Unlike release_buffer(), this is called only for a buffer that comes back. */
static void
gst_clv_pool_reset_buffer (GstBufferPool *pool, GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) > 0 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  if (memory)
    end_hold (gst_mini_object_get_qdata (GST_MINI_OBJECT (memory), HOLD_QUARK));
  GST_BUFFER_POOL_CLASS (gst_clv_pool_parent_class)->reset_buffer (pool, buffer);
}

static GstFlowReturn
gst_clv_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstClvPool *self = GST_CLV_POOL (pool);
  GstVideoInfo *video = &self->layout.video;
  GstMemory *memory = g_atomic_int_get (&self->grows_by_system_memory)
      ? gst_allocator_alloc (NULL, self->layout.size, &self->params)
      : make_memory (self, self->allocates_at_once);

  if (!memory)
    return GST_FLOW_ERROR;
  if (self->is_for_input)
    track_holds (self, memory);
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, memory);
  if (self->adds_video_meta) {
    gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (video), video->width, video->height, GST_VIDEO_INFO_N_PLANES (video),
        video->offset, video->stride);
  }
  return GST_FLOW_OK;
}

static void
gst_clv_pool_finalize (GObject *object)
{
  gst_object_unref (GST_CLV_POOL (object)->allocator);
  g_atomic_rc_box_release (GST_CLV_POOL (object)->n_held);
  G_OBJECT_CLASS (gst_clv_pool_parent_class)->finalize (object);
}

static void
gst_clv_pool_class_init (GstClvPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_clv_pool_finalize;
  pool_class->get_options = gst_clv_pool_get_options;
  pool_class->set_config = gst_clv_pool_set_config;
  pool_class->acquire_buffer = gst_clv_pool_acquire_buffer;
  pool_class->reset_buffer = gst_clv_pool_reset_buffer;
  pool_class->alloc_buffer = gst_clv_pool_alloc_buffer;
}

static void
gst_clv_pool_init (GstClvPool *self)
{
  self->n_held = g_atomic_rc_box_new0 (gint);
}

static GstBufferPool *
first_pool (GstQuery *query, guint *min)
{
  GstBufferPool *pool = NULL;

  *min = 0;
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, min, NULL);
  return pool;
}

gboolean
gst_clv_pool_is_offered (GstQuery *query, const GstClvContext *context)
{
  guint min;
  g_autoptr (GstBufferPool) pool = first_pool (query, &min);

  return GST_CLV_IS_POOL (pool) &&
      gst_clv_allocator_get_engine (GST_CLV_POOL (pool)->allocator)->context == context;
}

gboolean
gst_clv_pool_offer (GstAllocator *allocator, GstQuery *query, GstPadDirection pad)
{
  GstClvEngine *engine = gst_clv_allocator_get_engine (allocator);
  GstClvLayout layout;
  GstCaps *caps;
  guint min;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!caps || !gst_clv_layout_from_caps (&layout, caps, NULL)) {
    GST_DEBUG ("There is no pool for the caps %" GST_PTR_FORMAT, caps);
    return FALSE;
  }

  /* The minimum of another of our pools includes the buffers for transfers already. */
  g_autoptr (GstBufferPool) theirs = first_pool (query, &min);
  if (!GST_CLV_IS_POOL (theirs))
    min += gst_clv_engine_get_min_buffers (engine);

  g_autoptr (GstBufferPool) pool = gst_object_ref_sink (g_object_new (GST_TYPE_CLV_POOL, NULL));
  GST_CLV_POOL (pool)->allocator = gst_object_ref (allocator);
  GST_CLV_POOL (pool)->is_for_input = pad == GST_PAD_SINK;
  GST_CLV_POOL (pool)->first_frame = gst_clv_engine_get_count (engine, GST_CLV_COUNT_FRAMES);

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, layout.size, min, 0);
  if (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config))
    return FALSE;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_set_nth_allocation_pool (query, 0, pool, layout.size, min, 0);
  else
    gst_query_add_allocation_pool (query, pool, layout.size, min, 0);
  return TRUE;
}
