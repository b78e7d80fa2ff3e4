/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernel-private.h"

#include "clvision/context/call.h"
#include "clvision/context/spread.h"
#include "clvision/context/watch.h"
#include "clvision/memory/block-private.h"

/* Some drivers refuse to build a kernel that needs more local memory than there is. So the first
 * try leaves this many bytes for each work-item, which most of our kernels stay within. */
#define LOCAL_BYTES_PER_ITEM 128

static GstClvKernel *
kernel_new (GstClvEngine *engine, GstClvProgram *program, const gchar *options, const gchar *name,
    guint items, GError **error)
{
  g_autoptr (GstClvKernel) kernel = g_new (GstClvKernel, 1);
  cl_int status;

  *kernel = (GstClvKernel){ gst_clv_engine_ref (engine),
    gst_clv_program_acquire (program, engine->context), g_strdup (options), g_strdup (name),
    clCreateKernel (program->handle, name, &status), .items = items };
  if (!gst_clv_check (status, "clCreateKernel", error) ||
      !GST_CLV_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, engine->info->id,
          CL_KERNEL_WORK_GROUP_SIZE, sizeof (kernel->max_items), &kernel->max_items, NULL) ||
      !GST_CLV_CALL (error, clGetKernelWorkGroupInfo, kernel->handle, engine->info->id,
          CL_KERNEL_LOCAL_MEM_SIZE, sizeof (kernel->local_bytes), &kernel->local_bytes, NULL))
    return NULL;
  return g_steal_pointer (&kernel);
}

void
gst_clv_kernel_free (GstClvKernel *kernel)
{
  if (!kernel)
    return;

  g_clear_pointer (&kernel->handle, clReleaseKernel);
  gst_clv_program_release (kernel->program, kernel->engine->context);
  gst_clv_engine_unref (kernel->engine);
  g_free (kernel->options);
  g_free (kernel->name);
  g_free (kernel);
}

void
gst_clv_kernels_clear (GstClvKernels *made)
{
  for (guint i = 0; i < GST_CLV_MAX_KERNELS; i++)
    g_clear_pointer (&made->kernels[i], gst_clv_kernel_free);
}

guint
gst_clv_halve_items (const GstClvEngine *engine, guint gpu_items, guint64 limit)
{
  guint items = engine->shape == GST_CLV_SHAPE_CPU ? MIN (gpu_items, 1) : gpu_items;

  while (items > 1 && items > MIN (limit, engine->info->max_group_size))
    items /= 2;
  return items;
}

/* A kernel of @made that cannot run in groups of made->items on this device, or NULL. */
static const GstClvKernel *
find_misfit (const GstClvKernels *made)
{
  for (guint i = 0; i < GST_CLV_MAX_KERNELS && made->items; i++) {
    const GstClvKernel *kernel = made->kernels[i];

    if (kernel &&
        (made->items > kernel->max_items ||
            kernel->local_bytes > kernel->engine->info->local_memory))
      return kernel;
  }
  return NULL;
}

gboolean
gst_clv_kernels_make (GstClvKernels *made, GstClvEngine *engine, const GstClvKernelSpec *spec,
    GstClvBuildPlace place, const gint *cancelled, GError **error)
{
  const GstClvDeviceInfo *info = engine->info;
  gboolean is_made = TRUE;

  made->items =
      gst_clv_halve_items (engine, spec->gpu_items, info->local_memory / LOCAL_BYTES_PER_ITEM);
  for (; is_made; made->items /= 2) {
    g_autofree gchar *sized = made->items
        ? g_strdup_printf ("%s -DITEMS=%u", spec->options ? spec->options : "", made->items)
        : NULL;
    GstClvProgram *program = gst_clv_program_obtain (
        engine, spec->source, sized ? sized : spec->options, spec->flags, place, cancelled, error);

    if (!program)
      return FALSE;
    for (guint i = 0; i < GST_CLV_MAX_KERNELS && is_made; i++) {
      if (spec->names[i]) {
        made->kernels[i] =
            kernel_new (engine, program, spec->options, spec->names[i], made->items, error);
        is_made = made->kernels[i] != NULL;
      }
    }
    gst_clv_program_release (program, engine->context);

    const GstClvKernel *misfit = is_made ? find_misfit (made) : NULL;
    if (is_made && !misfit)
      return TRUE;
    if (misfit && made->items == 1) {
      g_set_error (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_ARGUMENT,
          "The kernel %s needs %" G_GUINT64_FORMAT " bytes of local memory, but %s has "
          "%" G_GUINT64_FORMAT ". Choose another device with the device property.",
          misfit->name, (guint64) misfit->local_bytes, info->name, info->local_memory);
      is_made = FALSE;
    }
    gst_clv_kernels_clear (made);
  }
  return FALSE;
}

/* One of the @count @kernels if all were made from @spec, and otherwise NULL. */
static const GstClvKernel *
find_held (
    GstClvKernel **kernels, guint count, const GstClvEngine *engine, const GstClvKernelSpec *spec)
{
  const GstClvKernel *held = NULL;

  for (guint i = 0; i < count; i++) {
    const GstClvKernel *kernel = kernels[i];

    if (!spec->names[i])
      continue;
    if (!kernel || kernel->engine != engine || g_strcmp0 (kernel->options, spec->options) != 0 ||
        !g_str_equal (kernel->name, spec->names[i]) ||
        !(held ? kernel->program == held->program
               : g_str_equal (kernel->program->source, spec->source)))
      return NULL;
    held = kernel;
  }
  return held;
}

/* Returns one of @kernels, or NULL with @error set. */
static const GstClvKernel *
ensure (GstClvKernel **kernels, guint count, GstClvEngine *engine, const GstClvKernelSpec *spec,
    GError **error)
{
  const GstClvKernel *held = find_held (kernels, count, engine, spec);
  GstClvKernels made = { 0 };

  if (held)
    return held;
  gst_clv_kernels_make (&made, engine, spec, GST_CLV_BUILD_HERE, NULL, error);
  for (guint i = 0; i < count; i++) {
    gst_clv_kernel_free (kernels[i]);
    kernels[i] = made.kernels[i];
    held = held ? held : kernels[i];
  }
  return held;
}

gboolean
gst_clv_kernel_ensure (GstClvKernel **kernel, GstClvEngine *engine, const gchar *source,
    const gchar *options, const gchar *name, GError **error)
{
  const GstClvKernelSpec spec = { source, options, { name } };

  return ensure (kernel, 1, engine, &spec, error) != NULL;
}

gboolean
gst_clv_kernel_ensure_plain (GstClvKernel **kernel, GstClvEngine *engine, const gchar *source,
    const gchar *options, const gchar *name, GError **error)
{
  const GstClvKernelSpec spec = { source, options, { name }, .flags = GST_CLV_PROGRAM_IS_UNCACHED };

  return ensure (kernel, 1, engine, &spec, error) != NULL;
}

guint
gst_clv_kernel_ensure_sized (GstClvKernel **kernels, const gchar *const *names, guint count,
    GstClvEngine *engine, const gchar *source, const gchar *options, guint gpu_items,
    GError **error)
{
  GstClvKernelSpec spec = { source, options, .gpu_items = gpu_items };

  g_assert (count <= GST_CLV_MAX_KERNELS);
  memcpy (spec.names, names, count * sizeof *names);

  const GstClvKernel *kernel = ensure (kernels, count, engine, &spec, error);
  return kernel ? kernel->items : 0;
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

/* Some drivers, such as clvk, take no null buffer, so a NULL block becomes a placeholder. The
 * drivers that the tests run on get the placeholder too, so that tests find any kernel that relies
 * on a null pointer. Only NVIDIA's driver gets null buffers, as each real buffer slows its
 * launches. */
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

/* Adds the kernel's name and the driver's version to *@error, since the driver is the likely cause
 * when a call works elsewhere. Returns FALSE. */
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

  gst_clv_spread_launch (engine->context, launch);
  for (guint i = 0; i < n_args; i++) {
    if (args[i].block)
      gst_clv_block_after_launch (args[i].block, args[i].kind, launch);
  }
  gst_clv_engine_add_command (engine, launch);
  return TRUE;
}
