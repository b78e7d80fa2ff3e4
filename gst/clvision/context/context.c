/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "context-private.h"

#include "call.h"

G_DEFINE_TYPE (GstClvContext, gst_clv_context, GST_TYPE_OBJECT)

/* A GWeakRef to the default context of each device used so far. Under the drivers' lock. */
static GHashTable *defaults;

void
gst_clv_context_finish (GstClvContext *context)
{
  cl_command_queue queues[] = { context->uploads.handle, context->kernels.handle,
    context->downloads.handle };

  /* Flush all first, as each queue's commands wait for the others'. */
  for (guint i = 0; i < G_N_ELEMENTS (queues) && queues[i]; i++)
    clFlush (queues[i]);
  for (guint i = 0; i < G_N_ELEMENTS (queues) && queues[i]; i++)
    clFinish (queues[i]);
}

void
gst_clv_context_retire (GstClvContext *context)
{
  g_atomic_int_set (&context->is_retired, TRUE);
}

static void
gst_clv_context_finalize (GObject *object)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  GstClvContext *self = GST_CLV_CONTEXT (object);
  GstClvQueue *queues[] = { &self->uploads, &self->kernels, &self->downloads };

  /* A driver's threads must be idle before the process may exit. */
  gst_clv_context_finish (self);
  for (guint i = 0; i < G_N_ELEMENTS (queues) && queues[i]->handle; i++) {
    g_ptr_array_unref (queues[i]->unchecked);
    clReleaseCommandQueue (queues[i]->handle);
  }
  g_queue_clear_full (&self->programs, self->free_program);
  g_clear_pointer (&self->placeholder, clReleaseMemObject);
  g_clear_pointer (&self->handle, clReleaseContext);
  g_mutex_clear (&self->block_lock);
  g_clear_error (&self->loss);
  g_free (self->info.name);
  g_free (self->info.driver);
  G_OBJECT_CLASS (gst_clv_context_parent_class)->finalize (object);
}

static void
gst_clv_context_class_init (GstClvContextClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_clv_context_finalize;
}

static void
gst_clv_context_init (GstClvContext *self)
{
  g_mutex_init (&self->block_lock);
}

static void
release_event (gpointer event)
{
  clReleaseEvent (event);
}

static gboolean
create_queue (GstClvContext *self, GstClvQueue *queue, GError **error)
{
  cl_int status;

  queue->handle = clCreateCommandQueue (self->handle, self->info.id, 0, &status);
  if (queue->handle)
    queue->unchecked = g_ptr_array_new_with_free_func (release_event);
  return gst_clv_check (status, "clCreateCommandQueue", error);
}

/* Takes the caller's reference to @handle. */
static GstClvContext *
context_new (const GstClvDeviceInfo *info, cl_context handle, GError **error)
{
  g_autoptr (GstClvContext) self = gst_object_ref_sink (g_object_new (GST_TYPE_CLV_CONTEXT, NULL));

  self->info = *info;
  self->info.name = g_strdup (info->name);
  self->info.driver = g_strdup (info->driver);
  self->handle = handle;
  if (!create_queue (self, &self->uploads, error) || !create_queue (self, &self->kernels, error) ||
      !create_queue (self, &self->downloads, error))
    return NULL;
  GST_INFO ("Opened %s (%s)", info->name, info->driver);
  return g_steal_pointer (&self);
}

static GWeakRef *
find_default (cl_device_id device)
{
  if (!defaults)
    defaults = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_contains (defaults, device))
    g_hash_table_insert (defaults, device, g_new0 (GWeakRef, 1));
  return g_hash_table_lookup (defaults, device);
}

GstClvContext *
gst_clv_context_get_default (const gchar *device, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  g_autoptr (GArray) devices = gst_clv_device_list (error);
  const GstClvDeviceInfo *info = devices ? gst_clv_device_choose (devices, device, error) : NULL;
  cl_int status;

  if (!info)
    return NULL;

  g_autoptr (GstClvContext) known = g_weak_ref_get (find_default (info->id));
  if (known && !g_atomic_int_get (&known->is_retired))
    return g_steal_pointer (&known);

  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) info->platform, 0 };
  cl_context handle = clCreateContext (properties, 1, &info->id, NULL, NULL, &status);
  if (!gst_clv_check (status, "clCreateContext", error))
    return NULL;

  GstClvContext *self = context_new (info, handle, error);
  g_weak_ref_set (find_default (info->id), self);
  return self;
}

static gboolean
check_member (cl_context handle, cl_device_id device, GError **error)
{
  gsize size;

  if (!GST_CLV_CALL (error, clGetContextInfo, handle, CL_CONTEXT_DEVICES, 0, NULL, &size))
    return FALSE;

  g_autofree cl_device_id *members = g_malloc (size);
  if (!GST_CLV_CALL (error, clGetContextInfo, handle, CL_CONTEXT_DEVICES, size, members, NULL))
    return FALSE;
  for (gsize i = 0; i < size / sizeof (cl_device_id); i++) {
    if (members[i] == device)
      return TRUE;
  }
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "The device is not one of the cl_context's. Give a device that it was created with.");
  return FALSE;
}

GstClvContext *
gst_clv_context_new_wrapped (cl_context handle, cl_device_id device, GError **error)
{
  g_return_val_if_fail (handle && device, NULL);

  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  g_autoptr (GArray) devices = gst_clv_device_list (error);

  if (!devices || !check_member (handle, device, error))
    return NULL;
  for (guint i = 0; i < devices->len; i++) {
    const GstClvDeviceInfo *info = &g_array_index (devices, GstClvDeviceInfo, i);

    if (info->id != device)
      continue;
    if (!GST_CLV_CALL (error, clRetainContext, handle))
      return NULL;

    GstClvContext *self = context_new (info, handle, error);
    if (self)
      self->is_wrapped = TRUE;
    return self;
  }
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "The context's device cannot run our kernels. Give one that gst-device-monitor-1.0 "
      "Compute/OpenCL lists.");
  return NULL;
}

cl_context
gst_clv_context_get_handle (GstClvContext *context)
{
  g_return_val_if_fail (GST_CLV_IS_CONTEXT (context), NULL);
  return context->handle;
}

cl_device_id
gst_clv_context_get_device (GstClvContext *context)
{
  g_return_val_if_fail (GST_CLV_IS_CONTEXT (context), NULL);
  return context->info.id;
}
