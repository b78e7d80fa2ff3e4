/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernel-private.h"

#include "clvision/context/call.h"
#include "clvision/context/watch.h"
#include "clvision/memory/block-private.h"
#include "quick-start.h"

GstClvKernel *
gst_clv_kernel_new_for_items (GstClvEngine *engine, const gchar *source, const gchar *options,
    const gchar *name, guint items, GError **error)
{
  g_autofree gchar *sized =
      items ? g_strdup_printf ("%s -DITEMS=%u", options ? options : "", items) : NULL;
  const gchar *all_options = sized ? sized : options;
  g_autoptr (GstClvKernel) kernel = g_new0 (GstClvKernel, 1);
  cl_int status;

  kernel->engine = gst_clv_engine_ref (engine);
  kernel->options = g_strdup (options);
  kernel->name = g_strdup (name);
  kernel->items = items;
  kernel->program = gst_clv_program_find (engine, source, all_options);
  if (!kernel->program && !gst_clv_quick_start_defers (source, all_options, name, error))
    kernel->program = gst_clv_program_build (engine, source, all_options, error);
  if (!kernel->program)
    return NULL;

  kernel->handle = clCreateKernel (kernel->program->handle, name, &status);
  if (!gst_clv_check (status, "clCreateKernel", error) ||
      !GST_CLV_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, engine->info->id,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof (kernel->max_items), &kernel->max_items, NULL) ||
      !GST_CLV_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, engine->info->id,
          CL_KERNEL_LOCAL_MEM_SIZE, sizeof (kernel->local_bytes), &kernel->local_bytes, NULL))
    return NULL;
  return g_steal_pointer (&kernel);
}

GstClvKernel *
gst_clv_kernel_new (GstClvEngine *engine, const gchar *source, const gchar *options,
    const gchar *name, GError **error)
{
  return gst_clv_kernel_new_for_items (engine, source, options, name, 0, error);
}

void
gst_clv_kernel_free (GstClvKernel *kernel)
{
  if (!kernel)
    return;

  g_clear_pointer (&kernel->handle, clReleaseKernel);
  if (kernel->program)
    gst_clv_program_release (kernel->program, kernel->engine->context);
  gst_clv_engine_unref (kernel->engine);
  g_free (kernel->options);
  g_free (kernel->name);
  g_free (kernel);
}

gboolean
gst_clv_kernel_is_made_of (const GstClvKernel *kernel, const GstClvEngine *engine,
    const gchar *source, const gchar *options, const gchar *name)
{
  return kernel && kernel->engine == engine && g_strcmp0 (kernel->options, options) == 0 &&
      g_str_equal (kernel->name, name) && g_str_equal (kernel->program->source, source);
}

gboolean
gst_clv_kernel_ensure (GstClvKernel **kernel, GstClvEngine *engine, const gchar *source,
    const gchar *options, const gchar *name, GError **error)
{
  if (gst_clv_kernel_is_made_of (*kernel, engine, source, options, name))
    return TRUE;

  gst_clv_kernel_free (*kernel);
  *kernel = gst_clv_kernel_new (engine, source, options, name, error);
  return *kernel != NULL;
}

static gchar *
describe_argument (cl_kernel kernel, cl_uint index, GError **error)
{
  cl_kernel_arg_access_qualifier access;
  gsize size;

  if (!GST_CLV_CALL (error, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER,
          sizeof (access), &access, NULL) ||
      !GST_CLV_CALL (
          error, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME, 0, NULL, &size))
    return NULL;

  g_autofree gchar *type = g_malloc0 (size + 1);
  if (!GST_CLV_CALL (
          error, clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME, size, type, NULL))
    return NULL;
  if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY)
    return g_strconcat ("read_only ", type, NULL);
  return g_strconcat (access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only " : "", type, NULL);
}

GStrv
gst_clv_kernel_describe_arguments (const GstClvKernel *kernel, GError **error)
{
  cl_uint count;

  if (!GST_CLV_CALL (
          error, clGetKernelInfo, kernel->handle, CL_KERNEL_NUM_ARGS, sizeof (count), &count, NULL))
    return NULL;

  g_auto (GStrv) types = g_new0 (gchar *, count + 1);
  for (cl_uint i = 0; i < count; i++) {
    types[i] = describe_argument (kernel->handle, i, error);
    if (!types[i])
      return NULL;
  }
  return g_steal_pointer (&types);
}

/* Some drivers, such as clvk, take no null buffer. Giving none to the drivers that tests run on
 * lets every test find a kernel that would rely on one. NVIDIA's gets them, as each real buffer
 * adds to the time of a launch. */
static cl_mem
ensure_placeholder (GstClvContext *context, GError **error)
{
  cl_int status;

  if (!context->placeholder) {
    context->placeholder =
        clCreateBuffer (context->handle, CL_MEM_READ_WRITE, sizeof (cl_long16), NULL, &status);
    gst_clv_check (status, "clCreateBuffer", error);
  }
  return context->placeholder;
}

static gboolean
set_argument (
    GstClvKernel *kernel, guint index, const GstClvArg *arg, GstClvWaitList *waits, GError **error)
{
  if (arg->kind == GST_CLV_ARG_VALUE)
    return GST_CLV_CALL (error, clSetKernelArg, kernel->handle, index, arg->size, arg->value);

  if (!arg->block && kernel->engine->info->takes_null_buffers)
    return GST_CLV_CALL (error, clSetKernelArg, kernel->handle, index, sizeof (cl_mem), NULL);

  cl_mem buffer = arg->block
      ? gst_clv_block_before_launch (arg->block, arg->kind, kernel->engine, waits, error)
      : ensure_placeholder (kernel->engine->context, error);
  return buffer &&
      GST_CLV_CALL (error, clSetKernelArg, kernel->handle, index, sizeof (cl_mem), &buffer);
}

/* For a call that other drivers take, the driver's version is the likely cause. Returns FALSE. */
static gboolean
name_driver (const GstClvKernel *kernel, GError **error)
{
  if (error && (*error)->domain == GST_LIBRARY_ERROR) {
    g_autofree gchar *message = (*error)->message;

    (*error)->message = g_strdup_printf ("%s The kernel is %s, and the driver is %s.", message,
        kernel->name, kernel->engine->info->driver_name);
  }
  return FALSE;
}

gboolean
gst_clv_kernel_run (GstClvKernel *kernel, const GstClvGrid *grid, const GstClvArg *args,
    guint n_args, GError **error)
{
  GstClvEngine *engine = kernel->engine;
  const gsize total[] = { grid->groups[0] * MAX (grid->items[0], 1),
    grid->groups[1] * MAX (grid->items[1], 1) };
  GstClvWaitList waits = { 0 };
  cl_event launch;

  if (total[0] == 0 || total[1] == 0)
    return TRUE;

  GST_CLV_LOCK_BLOCKS (engine->context);
  if (!gst_clv_watch_check_not_lost (engine->context, error))
    return FALSE;
  for (guint i = 0; i < n_args; i++) {
    if (!set_argument (kernel, i, &args[i], &waits, error))
      return name_driver (kernel, error);
  }
  if (!GST_CLV_CALL (error, clEnqueueNDRangeKernel, engine->context->kernels.handle, kernel->handle,
          2, NULL, total, grid->items[0] ? grid->items : NULL, GST_CLV_WAITING_FOR (waits),
          &launch))
    return name_driver (kernel, error);

  for (guint i = 0; i < n_args; i++) {
    if (args[i].block)
      gst_clv_block_after_launch (args[i].block, args[i].kind, launch);
  }
  gst_clv_engine_add_command (engine, launch);
  return TRUE;
}
