/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "memory.h"

#include "block-interop.h"

#define MAX_IDLE_BLOCKS 8

struct _GstClvAllocator {
  GstAllocator parent;
  GstClvEngine *engine;
  GQueue idle; /* Blocks, the longest unused first. Under the object lock. */
};

/* Only a memory without a parent has storage: a block or, for parameters that no block meets,
 * system memory. */
typedef struct {
  GstMemory parent;
  GstClvBlock *block;
  GstMapInfo system;
} GstClvMemory;

G_DEFINE_TYPE (GstClvAllocator, gst_clv_allocator, GST_TYPE_ALLOCATOR)

static GstClvMemory *
storage_of (GstMemory *memory)
{
  return (GstClvMemory *) (memory->parent ? memory->parent : memory);
}

GstClvBlock *
gst_clv_memory_get_block (GstMemory *memory)
{
  return GST_CLV_IS_ALLOCATOR (memory->allocator) ? storage_of (memory)->block : NULL;
}

gsize
gst_clv_memory_get_start (GstMemory *memory)
{
  return gst_clv_block_get_origin (storage_of (memory)->block) + memory->offset;
}

/* Takes the longest unused block that fits @size, if at least @spare such blocks are idle. Whether
 * kernels still use a block plays no part, so the number of blocks does not depend on timing. */
static GstClvBlock *
take_idle_block (GstClvAllocator *self, gsize size, guint spare)
{
  GstClvBlock *oldest = NULL;
  guint fitting = 0;

  GST_OBJECT_LOCK (self);
  for (GList *node = self->idle.tail; node; node = node->prev) {
    const gsize capacity = gst_clv_block_get_size (node->data);

    if (capacity >= size && capacity / 2 <= size) {
      oldest = node->data;
      fitting++;
    }
  }
  if (fitting < spare)
    oldest = NULL;
  g_queue_remove (&self->idle, oldest);
  GST_OBJECT_UNLOCK (self);
  return oldest;
}

static void
recycle_block (GstClvAllocator *self, GstClvBlock *block)
{
  GST_OBJECT_LOCK (self);
  g_queue_push_tail (&self->idle, block);
  block = self->idle.length > MAX_IDLE_BLOCKS ? g_queue_pop_head (&self->idle) : NULL;
  GST_OBJECT_UNLOCK (self);
  gst_clv_block_free (block);
}

static GstClvBlock *
obtain_block (GstClvAllocator *self, gsize size, GstClvMemoryUse use, GError **error)
{
  const guint spare =
      use == GST_CLV_MEMORY_TRANSIENT ? gst_clv_engine_get_min_buffers (self->engine) : 1;
  GstClvBlock *block = take_idle_block (self, size, spare);

  if (!block)
    block = gst_clv_block_new (self->engine, size, error);
  if (block) {
    gst_clv_block_set_frame_size (block, size);
    gst_clv_block_discard (block);
  }
  return block;
}

static gboolean
obtain_system_memory (GstMapInfo *map, gsize size, GstAllocationParams params, GError **error)
{
  GstMemory *system = gst_allocator_alloc (NULL, size, &params);

  if (system) {
    gst_memory_resize (system, -(gssize) params.prefix, params.prefix + size + params.padding);
    if (gst_memory_map (system, map, GST_MAP_READWRITE))
      return TRUE;
  }
  g_clear_pointer (&system, gst_memory_unref);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Cannot allocate %" G_GSIZE_FORMAT " bytes of host memory. Use smaller frames.", size);
  return FALSE;
}

/* A block is recycled with its content, so it cannot promise a prefix or padding of zeros. Nor can
 * it be aligned more widely than the driver aligns it. */
static gboolean
suits_block (const GstAllocationParams *params)
{
  return params->align < GST_CLV_BLOCK_ALIGNMENT &&
      !(params->prefix && (params->flags & GST_MEMORY_FLAG_ZERO_PREFIXED)) &&
      !(params->padding && (params->flags & GST_MEMORY_FLAG_ZERO_PADDED));
}

GstMemory *
gst_clv_allocator_alloc (GstAllocator *allocator, gsize size, const GstAllocationParams *params,
    GstClvMemoryUse use, GError **error)
{
  static const GstAllocationParams no_params;
  g_autofree GstClvMemory *memory = g_new0 (GstClvMemory, 1);

  params = params ? params : &no_params;
  const gsize max_size = params->prefix + size + params->padding;

  if (!suits_block (params)) {
    if (!obtain_system_memory (&memory->system, size, *params, error))
      return NULL;
  } else {
    memory->block = obtain_block (GST_CLV_ALLOCATOR (allocator), max_size, use, error);
    if (!memory->block)
      return NULL;
  }
  gst_memory_init (
      &memory->parent, 0, allocator, NULL, max_size, params->align, params->prefix, size);
  return (GstMemory *) g_steal_pointer (&memory);
}

GstMemory *
gst_clv_memory_new_for_block (GstClvBlock *block)
{
  g_autoptr (GstAllocator) allocator = gst_clv_allocator_new (gst_clv_block_get_engine (block));
  GstClvMemory *memory = g_new0 (GstClvMemory, 1);
  const gsize size = gst_clv_block_get_size (block);

  memory->block = block;
  gst_memory_init (&memory->parent, GST_MEMORY_FLAG_READONLY, allocator, NULL, size, 0, 0, size);
  return &memory->parent;
}

/* GStreamer's methods cannot return an error, so it is posted from the element. */
static void
report (GstAllocator *allocator, const GError *error)
{
  if (error)
    gst_clv_engine_fail (GST_CLV_ALLOCATOR (allocator)->engine, error);
}

static GstMemory *
allocator_alloc (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  g_autoptr (GError) error = NULL;
  GstMemory *memory =
      gst_clv_allocator_alloc (allocator, size, params, GST_CLV_MEMORY_TRANSIENT, &error);

  report (allocator, error);
  return memory;
}

static void
allocator_free (GstAllocator *allocator, GstMemory *base)
{
  GstClvMemory *memory = (GstClvMemory *) base;

  if (memory->block && gst_clv_block_is_wrapped (memory->block))
    gst_clv_block_free (memory->block);
  else if (memory->block)
    recycle_block (GST_CLV_ALLOCATOR (allocator), memory->block);
  if (memory->system.memory) {
    gst_memory_unmap (memory->system.memory, &memory->system);
    gst_memory_unref (memory->system.memory);
  }
  g_free (memory);
}

static gpointer
memory_map (GstMemory *memory, gsize max_size, GstMapFlags flags)
{
  const GstClvMemory *storage = storage_of (memory);
  g_autoptr (GError) error = NULL;

  if (!storage->block)
    return storage->system.data;

  gpointer data = gst_clv_block_map (storage->block, flags, &error);
  report (memory->allocator, error);
  return data;
}

static void
memory_unmap (GstMemory *memory)
{
  GstClvBlock *block = storage_of (memory)->block;

  if (block)
    gst_clv_block_unmap (block);
}

static gsize
size_from (const GstMemory *memory, gssize offset, gssize size)
{
  return size >= 0 ? (gsize) size : (gsize) MAX ((gssize) memory->size - offset, 0);
}

static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  /* This bypasses GstMemory's lock, since the usual reason for a copy is that a writer holds it. */
  const guint8 *source = memory_map (memory, memory->maxsize, GST_MAP_READ);
  if (!source)
    return NULL;

  /* The engine of an application's cl_mem is never staged. On NVIDIA's driver, the blocks that it
   * would allocate have come back as zeros after the host had written them. */
  const GstClvBlock *block = storage_of (memory)->block;
  GstAllocator *allocator = block && gst_clv_block_is_wrapped (block) ? NULL : memory->allocator;
  GstAllocationParams params = { .align = MIN (memory->align, GST_CLV_BLOCK_ALIGNMENT - 1) };
  GstMemory *copy = gst_allocator_alloc (allocator, size_from (memory, offset, size), &params);
  GstMapInfo target;

  if (copy && gst_memory_map (copy, &target, GST_MAP_WRITE)) {
    memcpy (target.data, source + memory->offset + offset, target.size);
    gst_memory_unmap (copy, &target);
  } else {
    g_clear_pointer (&copy, gst_memory_unref);
  }
  memory_unmap (memory);
  return copy;
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *storage = &storage_of (memory)->parent;
  GstClvMemory *view = g_new0 (GstClvMemory, 1);

  gst_memory_init (&view->parent, GST_MINI_OBJECT_FLAGS (storage) | GST_MEMORY_FLAG_READONLY,
      memory->allocator, storage, memory->maxsize, memory->align, memory->offset + offset,
      size_from (memory, offset, size));
  return &view->parent;
}

static void
gst_clv_allocator_finalize (GObject *object)
{
  GstClvAllocator *self = GST_CLV_ALLOCATOR (object);

  g_queue_clear_full (&self->idle, (GDestroyNotify) gst_clv_block_free);
  gst_clv_engine_unref (self->engine);
  G_OBJECT_CLASS (gst_clv_allocator_parent_class)->finalize (object);
}

static void
gst_clv_allocator_class_init (GstClvAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_clv_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = allocator_free;
}

static void
gst_clv_allocator_init (GstClvAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = "ClvMemory";
  allocator->mem_map = memory_map;
  allocator->mem_unmap = memory_unmap;
  allocator->mem_copy = memory_copy;
  allocator->mem_share = memory_share;
  /* The flag keeps other elements from using this allocator for memory of their own. */
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstAllocator *
gst_clv_allocator_new (GstClvEngine *engine)
{
  GstClvAllocator *self = gst_object_ref_sink (g_object_new (GST_TYPE_CLV_ALLOCATOR, NULL));

  self->engine = gst_clv_engine_ref (engine);
  return GST_ALLOCATOR (self);
}

GstClvEngine *
gst_clv_allocator_get_engine (GstAllocator *allocator)
{
  return GST_CLV_ALLOCATOR (allocator)->engine;
}
