/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "input.h"

#include "clvision/memory/block-interop.h"
#include "clvision/memory/host-wrapper.h"
#include "clvision/memory/pool.h"
#include "companion.h"
#include "crop.h"
#include "gather.h"

#define FRAME_ALIGNMENT 16
#define ROW_ALIGNMENT 4
/* A buffer of up to twice its picture's size plus these bytes is copied whole, not row by row. */
#define MARGIN_BYTES 65536
/* Copying a smaller frame takes less time than waiting for its kernels. */
#define MIN_WRAPPED_BYTES (512 << 10)

static gboolean
rows_suit_kernels (const GstClvLayout *layout, const GstClvLayout *of_caps)
{
  if (!gst_clv_layout_is_video (layout))
    return TRUE;
  if (layout->n_fields != of_caps->n_fields)
    return FALSE;

  for (guint index = 0; index < GST_VIDEO_INFO_N_PLANES (&layout->video); index++) {
    const GstClvPlane plane = gst_clv_layout_get_plane (layout, index);

    if (plane.stride < 0 || plane.stride % ROW_ALIGNMENT || plane.offset % ROW_ALIGNMENT)
      return FALSE;
  }
  return TRUE;
}

/* Points @frame at the bytes from @start on in @block. */
static void
place (GstClvFrame *frame, GstClvBlock *block, gsize start)
{
  frame->block = block;
  for (guint i = 0; i < GST_VIDEO_MAX_COMPONENTS; i++) {
    frame->layout.components[i].offset += start;
    frame->layout.video.offset[i] += start;
  }
}

static gboolean
is_in_context (const GstClvBlock *block, const GstClvContext *context)
{
  return block && gst_clv_block_get_engine (block)->context == context;
}

static gboolean
use_in_place (GstClvFrame *frame, const GstClvLayout *of_caps, const GstClvContext *context)
{
  GstMemory *memory =
      gst_buffer_n_memory (frame->buffer) == 1 ? gst_buffer_peek_memory (frame->buffer, 0) : NULL;
  GstClvBlock *block = memory ? gst_clv_memory_get_block (memory) : NULL;

  if (!is_in_context (block, context) || !gst_clv_block_suits_kernels (block) ||
      gst_clv_memory_get_start (memory) % FRAME_ALIGNMENT ||
      !rows_suit_kernels (&frame->layout, of_caps) || gst_clv_block_is_being_written (block))
    return FALSE;

  gst_clv_pool_note_read (frame->buffer);
  place (frame, block, gst_clv_memory_get_start (memory));
  return TRUE;
}

/* Gives the frame a block of its own, of at least @size bytes. */
static gboolean
allocate_copy (GstClvInput *input, GstAllocator *allocator, gsize size, GError **error)
{
  input->copy = gst_clv_allocator_alloc (allocator, size, NULL, GST_CLV_MEMORY_TRANSIENT, error);
  input->frame.block = input->copy ? gst_clv_memory_get_block (input->copy) : NULL;
  return input->copy != NULL;
}

static gboolean
is_on_device (GstBuffer *buffer, const GstClvContext *context)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    GstClvBlock *block = gst_clv_memory_get_block (gst_buffer_peek_memory (buffer, i));

    if (!is_in_context (block, context) || !gst_clv_block_is_on_device (block))
      return FALSE;
  }
  return gst_buffer_get_size (buffer) > 0;
}

static gboolean
copy_on_device (GstClvInput *input, const GstClvLayout *packed, GstAllocator *allocator,
    GstClvInputCache *cache, GError **error)
{
  GstClvFrame *frame = &input->frame;
  GstMemory *first = gst_buffer_peek_memory (frame->buffer, 0);
  const gboolean keeps_rows = rows_suit_kernels (&frame->layout, packed);

  if (keeps_rows || gst_buffer_n_memory (frame->buffer) > 1) {
    const gsize size = MAX (packed->size, gst_buffer_get_size (frame->buffer));

    if (!allocate_copy (input, allocator, size, error) ||
        !gst_clv_gather_memories (frame->buffer, frame->block, error))
      return FALSE;
  } else {
    place (frame, gst_clv_memory_get_block (first), gst_clv_memory_get_start (first));
  }
  if (keeps_rows)
    return TRUE;

  G_GNUC_UNUSED g_autoptr (GstMemory) joined = g_steal_pointer (&input->copy);
  const GstClvFrame unpacked = *frame;
  frame->layout = *packed;
  return allocate_copy (input, allocator, packed->size, error) &&
      gst_clv_gather_rows (&cache->repack, &unpacked, frame, error);
}

/* Maps upstream's memory if kernels can read the frame there. */
static gboolean
map_for_kernels (GstClvInput *input, const GstClvLayout *of_caps, const GstClvEngine *engine)
{
  GstBuffer *buffer = input->frame.buffer;
  const gsize size = gst_buffer_get_size (buffer);
  const gsize alignment = gst_clv_layout_is_video (of_caps) ? ROW_ALIGNMENT : FRAME_ALIGNMENT;

  if (engine->staged || !engine->info->reads_host_pointers || gst_buffer_n_memory (buffer) != 1 ||
      size < MIN_WRAPPED_BYTES ||
      !gst_clv_block_check_size (engine, size + GST_CLV_BLOCK_ALIGNMENT + ROW_ALIGNMENT, NULL) ||
      !rows_suit_kernels (&input->frame.layout, of_caps))
    return FALSE;

  /* Other allocators may give memory that is slow to read twice, such as a GPU's. */
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  if (!gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM) ||
      !gst_memory_map (memory, &input->upstream, GST_MAP_READ))
    return FALSE;
  if (GPOINTER_TO_SIZE (input->upstream.data) % alignment == 0)
    return TRUE;
  gst_memory_unmap (memory, &input->upstream);
  input->upstream.memory = NULL;
  return FALSE;
}

static gboolean
wrap_on_host (GstClvInput *input, GstClvEngine *engine, GstClvInputCache *cache, GError **error)
{
  GstClvBlock *wrapper = gst_clv_host_wrapper_begin (
      &cache->host_wrappers, engine, input->upstream.data, input->upstream.size, error);

  if (wrapper)
    place (&input->frame, wrapper, gst_clv_block_get_origin (wrapper));
  return wrapper != NULL;
}

/* Not gst_buffer_extract(), which crashes on memory that cannot be mapped. */
static gboolean
copy_bytes (GstBuffer *buffer, guint8 *target, GError **error)
{
  for (gsize i = 0, start = 0; i < gst_buffer_n_memory (buffer); i++) {
    const gsize size = gst_buffer_peek_memory (buffer, i)->size;
    GstMapInfo map;

    if (size == 0)
      continue;
    const guint8 *source = gst_clv_buffer_map_bytes (buffer, start, size, &map, error);
    if (!source)
      return FALSE;
    memcpy (target + start, source, size);
    gst_buffer_unmap (buffer, &map);
    start += size;
  }
  return TRUE;
}

static gboolean
copy_on_host (
    GstClvInput *input, const GstClvLayout *packed, GstAllocator *allocator, GError **error)
{
  GstClvFrame *frame = &input->frame;
  const gsize size = gst_buffer_get_size (frame->buffer);
  const gboolean whole =
      rows_suit_kernels (&frame->layout, packed) && size <= 2 * packed->size + MARGIN_BYTES;

  /* At least the caps' size, so that compact clouds of any length share their blocks. */
  if (!allocate_copy (input, allocator, MAX (packed->size, whole ? size : 0), error))
    return FALSE;

  gst_clv_block_set_frame_size (frame->block, whole ? size : packed->size);
  guint8 *target = gst_clv_block_map (frame->block, GST_MAP_WRITE, error);
  if (!target)
    return FALSE;
  const gboolean copied = whole
      ? copy_bytes (frame->buffer, target, error)
      : gst_clv_crop_copy_rows (frame->buffer, &frame->layout, 0, 0, target, packed, error);
  gst_clv_block_unmap (frame->block);

  if (!whole)
    frame->layout = *packed;
  return copied;
}

/* Refuses a cl_mem that was wrapped for another context. Our own frames may cross to another device
 * through the host, but an application wraps its cl_mem to avoid such copies. */
static gboolean
check_context (GstBuffer *buffer, const GstClvContext *context, GError **error)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    const GstClvBlock *block = gst_clv_memory_get_block (gst_buffer_peek_memory (buffer, i));

    if (block && gst_clv_block_is_wrapped (block) && !is_in_context (block, context)) {
      g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "A buffer's cl_mem was wrapped for another context than this element's. Give that "
          "GstClvContext to the pipeline with gst_element_set_context() before it starts, and "
          "leave the device property at auto.");
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
find_block (GstClvInput *input, const GstClvLayout *of_caps, GstAllocator *allocator,
    GstClvInputCache *cache, GError **error)
{
  GstClvEngine *engine = gst_clv_allocator_get_engine (allocator);
  const GstClvContext *context = engine->context;

  input->way = "is read in its own block";
  if (use_in_place (&input->frame, of_caps, context))
    return TRUE;
  input->way = "is copied on the device, since it has several blocks or unaligned rows";
  if (is_on_device (input->frame.buffer, context))
    return copy_on_device (input, of_caps, allocator, cache, error);
  input->way = "is read where it lies in system memory";
  if (map_for_kernels (input, of_caps, engine))
    return wrap_on_host (input, engine, cache, error);
  input->way = "is copied by the host, since it is not one aligned block of this context's pools";
  return check_context (input->frame.buffer, context, error) &&
      copy_on_host (input, of_caps, allocator, error);
}

gboolean
gst_clv_input_init (GstClvInput *input, GstBuffer *buffer, const GstClvLayout *layout,
    GstAllocator *allocator, GstClvInputCache *cache, GError **error)
{
  GstClvFrame *frame = &input->frame;

  frame->buffer = buffer;
  frame->layout = *layout;
  if (!gst_clv_layout_fit_buffer (&frame->layout, buffer, error) ||
      !find_block (input, layout, allocator, cache, error))
    return FALSE;
  if (layout->video.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
      !GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    gst_clv_layout_make_progressive (&frame->layout);
  return TRUE;
}

/* A number that identifies @sample. The sample's address cannot, since a later sample may reuse it.
 * Holding a reference would keep the sample's buffer from returning to a small pool. */
static gconstpointer
get_serial (GstSample *sample)
{
  static gsize last;
  const GQuark key = g_quark_from_static_string ("GstClvSerial");

  if (!gst_mini_object_get_qdata (GST_MINI_OBJECT (sample), key)) {
    gst_mini_object_set_qdata (GST_MINI_OBJECT (sample), key,
        GSIZE_TO_POINTER (g_atomic_pointer_add (&last, 1) + 1), NULL);
  }
  return gst_mini_object_get_qdata (GST_MINI_OBJECT (sample), key);
}

gboolean
gst_clv_input_init_companion (GstClvInput *input, GstSample *sample, const GstClvLayout *layout,
    GstAllocator *allocator, GstClvInputCache *cache, GError **error)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  gconstpointer serial = get_serial (sample);

  if (cache->companion.copy && cache->companion_serial == serial) {
    *input = (GstClvInput){ cache->companion.frame, "is the last one, whose copy was kept" };
    input->frame.buffer = buffer;
    return TRUE;
  }

  gst_clv_input_clear (&cache->companion);
  if (!gst_clv_input_init (input, buffer, layout, allocator, cache, error))
    return FALSE;
  cache->companion = (GstClvInput){ input->frame, .copy = g_steal_pointer (&input->copy) };
  cache->companion_serial = serial;
  return TRUE;
}

void
gst_clv_input_clear (GstClvInput *input)
{
  g_clear_pointer (&input->copy, gst_memory_unref);
  if (!input->upstream.memory)
    return;
  if (input->frame.block)
    gst_clv_host_wrapper_end (input->frame.block);
  gst_memory_unmap (input->upstream.memory, &input->upstream);
}

/* Whether holding @buffer for one more frame cannot stall or disturb upstream. GStreamer's own
 * pools reuse a buffer only after its return, and those without a maximum allocate another
 * meanwhile. A buffer with a companion is not held, since the companion may be from any pool. */
static gboolean
upstream_can_spare (GstBuffer *buffer)
{
  const GType type = buffer->pool ? G_OBJECT_TYPE (buffer->pool) : G_TYPE_NONE;
  guint max_buffers;

  if ((type != GST_TYPE_BUFFER_POOL && type != GST_TYPE_VIDEO_BUFFER_POOL) ||
      gst_clv_companion_peek (buffer))
    return FALSE;

  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
  return gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &max_buffers) &&
      max_buffers == 0;
}

static void
release_held (GstClvInputCache *cache)
{
  gst_clv_input_clear (&cache->held);
  gst_clear_buffer (&cache->held.frame.buffer);
  cache->held = (GstClvInput){ 0 };
}

void
gst_clv_input_hold (GstClvInput *input, GstClvInputCache *cache)
{
  release_held (cache);
  if (!input->upstream.memory || !upstream_can_spare (input->frame.buffer))
    return;
  gst_buffer_ref (input->frame.buffer);
  cache->held = *input;
  *input = (GstClvInput){ 0 };
}

void
gst_clv_input_cache_clear (GstClvInputCache *cache)
{
  release_held (cache);
  gst_clv_input_clear (&cache->companion);
  g_clear_pointer (&cache->repack, gst_clv_kernel_free);
  gst_clv_host_wrappers_clear (&cache->host_wrappers);
}
