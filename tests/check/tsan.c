/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tells ThreadSanitizer of the ordering that GLib and GStreamer give with futexes and atomics,
 * which it cannot see in libraries that were built without it. Linked into its builds only. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <gst/gst.h>

void __tsan_acquire (void *address);
void __tsan_release (void *address);

#define REAL(function) \
  ({ \
    static gpointer known; \
    gpointer address = __atomic_load_n (&known, __ATOMIC_RELAXED); \
    if (!address) \
      __atomic_store_n (&known, address = dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED); \
    (__typeof__ (&(function))) address; \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  const gboolean signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer item)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, item);
}

static gpointer
popped (GAsyncQueue *queue, gpointer item)
{
  __tsan_acquire (queue);
  return item;
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_pop) (queue));
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_try_pop) (queue));
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  return popped (queue, REAL (g_async_queue_timeout_pop) (queue, timeout));
}

#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  const gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}
