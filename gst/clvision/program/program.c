/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "build-log.h"
#include "clvision/context/call.h"
#include "clvision/context/context-private.h"
#include "compiler.h"
#include "program-cache.h"
#include "toolkit.h"

/* A compiler can write far more than a bus message should hold. */
#define MAX_LOG_LENGTH 8192
#define TURN_CHECK_MICROSECONDS 10000

static gint n_blocking_builds;

static gchar *
get_build_log (cl_program handle, cl_device_id id, const gchar *text)
{
  gsize size = 0;

  clGetProgramBuildInfo (handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  g_autofree gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (handle, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  log[MIN (size, MAX_LOG_LENGTH)] = '\0';
  return gst_clv_build_log_translate (log, text);
}

static void
explain_failed_build (
    GError *error, cl_program handle, const GstClvDeviceInfo *info, const gchar *text)
{
  const gboolean is_pocl = g_str_has_prefix (info->driver_name, GST_CLV_POCL);
  g_autofree gchar *log = get_build_log (handle, info->id, text);
  g_autofree gchar *first_error = gst_clv_build_log_find_error (log);
  g_autofree gchar *message = error->message;

  error->message = first_error
      ? g_strdup_printf ("%s\nOpenCL's clBuildProgram refuses the program; correct it there. The "
                         "build log:\n%s",
            first_error, log)
      : g_strdup_printf ("%s The driver is %s.%s The build log:\n%s", message, info->driver_name,
            is_pocl ? " " GST_CLV_POCL_ADVICE : "", log);
}

static cl_program
compile (const GstClvContext *context, const gchar *text, const gchar *options, GError **error)
{
  g_autofree gchar *compiled = gst_clv_build_log_strip_line_directives (text);
  cl_int status;
  cl_program handle =
      clCreateProgramWithSource (context->handle, 1, (const gchar **) &compiled, NULL, &status);

  if (!gst_clv_check (status, "clCreateProgramWithSource", error))
    return NULL;
  if (!GST_CLV_CALL (error, clBuildProgram, handle, 1, &context->info.id, options, NULL, NULL)) {
    if (error)
      explain_failed_build (*error, handle, &context->info, text);
    g_clear_pointer (&handle, clReleaseProgram);
  }
  return handle;
}

static void
program_free (gpointer data)
{
  GstClvProgram *program = data;

  clReleaseProgram (program->handle);
  g_free (program->source);
  g_free (program->options);
  g_free (program);
}

/* A program that is being looked for or built. */
typedef struct {
  GstClvEngine *engine;
  const gchar *source;
  const gchar *options;
  GstClvProgramFlags flags;
  const gchar *text; /* The source with its includes. */
  const gchar *key;  /* Its name in the disk cache, or NULL if it does not belong there. */
} Order;

/* Returns the context's program for @order, or else adds one with @handle. Takes @handle, which is
 * NULL for a mere look-up. @handle is released if another thread has built the same program
 * meanwhile. */
static GstClvProgram *
find_or_add (const Order *order, cl_program handle)
{
  GstClvContext *context = order->engine->context;
  GstClvProgram *program = NULL;

  if (handle)
    gst_clv_engine_count (order->engine, GST_CLV_COUNT_BUILDS);
  GST_OBJECT_LOCK (context);
  for (GList *node = context->programs.head; node && !program; node = node->next) {
    GstClvProgram *known = node->data;

    if (known->flags == order->flags && g_str_equal (known->options, order->options) &&
        g_str_equal (known->source, order->source))
      program = known;
  }
  if (!program && handle) {
    program = g_new (GstClvProgram, 1);
    *program = (GstClvProgram){ g_strdup (order->source), g_strdup (order->options), order->flags,
      g_steal_pointer (&handle) };
    g_queue_push_head (&context->programs, program);
    context->free_program = program_free;
  }
  if (program)
    program->users++;
  GST_OBJECT_UNLOCK (context);
  g_clear_pointer (&handle, clReleaseProgram);
  return program;
}

static GstClvProgram *
load (const Order *order)
{
  cl_program handle = order->key
      ? gst_clv_program_cache_load (order->engine->context, order->key, order->options)
      : NULL;

  if (handle)
    GST_INFO ("Loaded %s: %s", order->key, order->options);
  return handle ? find_or_add (order, handle) : NULL;
}

static gboolean
check_not_cancelled (const gint *cancelled, GError **error)
{
  if (!cancelled || !g_atomic_int_get (cancelled))
    return TRUE;
  g_set_error_literal (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_BUILD, "The build was cancelled.");
  return FALSE;
}

static void
announce (GstClvEngine *engine, GstProgressType type)
{
  static const gchar *const texts[] = {
    [GST_PROGRESS_TYPE_START] = "Compiling an OpenCL program",
    [GST_PROGRESS_TYPE_COMPLETE] = "Compiled an OpenCL program",
    [GST_PROGRESS_TYPE_CANCELED] = "Stopped compiling an OpenCL program",
    [GST_PROGRESS_TYPE_ERROR] = "Could not compile an OpenCL program",
  };

  gst_clv_engine_post_progress (engine, type, "build", texts[type]);
}

/* With a @cancelled flag, tries a child process before building in this one. */
static GstClvProgram *
build (const Order *order, const gint *cancelled, GError **error)
{
  GstClvContext *context = order->engine->context;
  GstProgressType outcome = GST_PROGRESS_TYPE_ERROR;
  cl_program handle = NULL;

  GST_INFO ("Building %s: %s", order->key ? order->key : "an uncached program", order->options);
  announce (order->engine, GST_PROGRESS_TYPE_START);
  if (cancelled && order->key) {
    g_autofree gchar *compiled = gst_clv_build_log_strip_line_directives (order->text);
    g_autoptr (GBytes) binary =
        gst_clv_compile_in_child (context->info.id, compiled, order->options, cancelled);

    handle =
        binary ? gst_clv_program_cache_add (context, order->key, order->options, binary) : NULL;
  }
  if (!handle && !check_not_cancelled (cancelled, error)) {
    outcome = GST_PROGRESS_TYPE_CANCELED;
  } else if (!handle) {
    handle = compile (context, order->text, order->options, error);
    if (handle && order->key)
      gst_clv_program_cache_save (handle, order->key);
  }
  announce (order->engine, handle ? GST_PROGRESS_TYPE_COMPLETE : outcome);
  return handle ? find_or_add (order, handle) : NULL;
}

static GstClvProgram *
build_in_child (const Order *order, const gint *cancelled, GError **error)
{
  /* One child at a time leaves the other cores to the streams, and streams that start together
   * mostly want the same programs. */
  static GMutex turn;

  while (!g_mutex_trylock (&turn)) {
    if (!check_not_cancelled (cancelled, error))
      return NULL;
    g_usleep (TURN_CHECK_MICROSECONDS);
  }

  GstClvProgram *program = find_or_add (order, NULL);
  if (!program)
    program = build (order, cancelled, error);
  g_mutex_unlock (&turn);
  return program;
}

static gchar *
make_key (const GstClvDeviceInfo *info, const gchar *text, const gchar *options)
{
  g_autofree gchar *all = g_strjoin ("\n", info->name, info->driver, options, text, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
}

GstClvProgram *
gst_clv_program_obtain (GstClvEngine *engine, const gchar *source, const gchar *options,
    GstClvProgramFlags flags, GstClvBuildPlace place, const gint *cancelled, GError **error)
{
  /* Without -w, some drivers print their compiler's remarks on the application's stderr. */
  g_autofree gchar *all_options = g_strdup_printf ("-cl-std=CL1.2 -w -DSHAPE_CPU=%d %s%s",
      engine->shape == GST_CLV_SHAPE_CPU, options ? options : "",
      flags & GST_CLV_PROGRAM_DESCRIBES_ARGUMENTS ? " -cl-kernel-arg-info" : "");
  Order order = { engine, source, all_options, flags };
  GstClvProgram *program = find_or_add (&order, NULL);

  if (program)
    return program;

  g_autofree gchar *text = gst_clv_toolkit_resolve_includes (source);
  g_autofree gchar *key = flags ? NULL : make_key (engine->info, text, all_options);
  order.text = text;
  order.key = key;
  program = load (&order);
  if (program || place == GST_CLV_BUILD_NOWHERE)
    return program;
  if (place == GST_CLV_BUILD_IN_CHILD)
    return build_in_child (&order, cancelled, error);

  g_atomic_int_inc (&n_blocking_builds);
  program = build (&order, NULL, error);
  g_atomic_int_add (&n_blocking_builds, -1);
  return program;
}

gboolean
gst_clv_program_any_is_building (void)
{
  return g_atomic_int_get (&n_blocking_builds) > 0;
}

GstClvProgram *
gst_clv_program_acquire (GstClvProgram *program, GstClvContext *context)
{
  GST_OBJECT_LOCK (context);
  program->users++;
  GST_OBJECT_UNLOCK (context);
  return program;
}

void
gst_clv_program_release (GstClvProgram *program, GstClvContext *context)
{
  GstClvProgram *evicted = NULL;
  guint idle = 0;

  GST_OBJECT_LOCK (context);
  program->users--;
  g_queue_remove (&context->programs, program);
  g_queue_push_head (&context->programs, program);
  for (GList *node = context->programs.head; node && !evicted; node = node->next) {
    if (((GstClvProgram *) node->data)->users == 0 && ++idle > GST_CLV_MAX_IDLE_PROGRAMS)
      evicted = node->data;
  }
  g_queue_remove (&context->programs, evicted);
  GST_OBJECT_UNLOCK (context);
  g_clear_pointer (&evicted, program_free);
}
