/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "program.h"

#include "build-log.h"
#include "clvision/context/call.h"
#include "clvision/context/context-private.h"
#include "clvision/context/progress.h"
#include "compiler.h"
#include "kernel.h"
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

/* Hold the context's object lock. */
static GstClvProgram *
acquire_known (GstClvContext *context, const gchar *source, const gchar *options)
{
  for (GList *node = context->programs.head; node; node = node->next) {
    GstClvProgram *program = node->data;

    if (g_str_equal (program->options, options) && g_str_equal (program->source, source)) {
      program->users++;
      return program;
    }
  }
  return NULL;
}

/* Takes @handle, which may be NULL. Another thread may have built the same program meanwhile. */
static GstClvProgram *
add_known (GstClvEngine *engine, const gchar *source, const gchar *options, cl_program handle)
{
  GstClvContext *context = engine->context;

  if (!handle)
    return NULL;
  gst_clv_engine_count (engine, GST_CLV_COUNT_BUILDS);

  GST_OBJECT_LOCK (context);
  GstClvProgram *program = acquire_known (context, source, options);
  if (!program) {
    program = g_new (GstClvProgram, 1);
    *program =
        (GstClvProgram){ g_strdup (source), g_strdup (options), g_steal_pointer (&handle), 1 };
    g_queue_push_head (&context->programs, program);
  }
  GST_OBJECT_UNLOCK (context);
  g_clear_pointer (&handle, clReleaseProgram);
  return program;
}

static gchar *
complete_options (const GstClvEngine *engine, const gchar *options)
{
  /* Without -w, some drivers print their compiler's remarks on the application's stderr. */
  return g_strdup_printf ("-cl-std=CL1.2 -w -DSHAPE_CPU=%d %s", engine->shape == GST_CLV_SHAPE_CPU,
      options ? options : "");
}

/* The program's name in the disk cache, or NULL if it does not belong there. */
static gchar *
make_key (const GstClvDeviceInfo *info, const gchar *text, const gchar *options)
{
  /* Only a program that was built from source describes its kernels' arguments. */
  if (strstr (options, GST_CLV_DESCRIBE_ARGUMENTS) || strstr (options, GST_CLV_SKIP_CACHE))
    return NULL;

  g_autofree gchar *all = g_strjoin ("\n", info->name, info->driver, options, text, NULL);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, all, -1);
}

GstClvProgram *
gst_clv_program_find (GstClvEngine *engine, const gchar *source, const gchar *options)
{
  GstClvContext *context = engine->context;
  g_autofree gchar *all_options = complete_options (engine, options);

  GST_OBJECT_LOCK (context);
  GstClvProgram *program = acquire_known (context, source, all_options);
  GST_OBJECT_UNLOCK (context);
  if (program)
    return program;

  g_autofree gchar *text = gst_clv_toolkit_resolve_includes (source);
  g_autofree gchar *key = make_key (&context->info, text, all_options);
  cl_program handle = key ? gst_clv_program_cache_load (context, key, all_options) : NULL;
  if (handle)
    GST_INFO ("Loaded %s: %s", key, all_options);
  return add_known (engine, source, all_options, handle);
}

static gboolean
check_not_cancelled (const gint *cancelled, GError **error)
{
  if (!cancelled || !g_atomic_int_get (cancelled))
    return TRUE;
  g_set_error_literal (error, GST_LIBRARY_ERROR, GST_CLV_ERROR_BUILD, "The build was cancelled.");
  return FALSE;
}

/* Tries a child process first if there is a flag @cancelled. */
static GstClvProgram *
build (GstClvEngine *engine, const gchar *source, const gchar *options, const gint *cancelled,
    GError **error)
{
  GstClvContext *context = engine->context;
  g_autofree gchar *all_options = complete_options (engine, options);
  g_autofree gchar *text = gst_clv_toolkit_resolve_includes (source);
  g_autofree gchar *key = make_key (&context->info, text, all_options);
  GstProgressType outcome = GST_PROGRESS_TYPE_ERROR;
  cl_program handle = NULL;

  GST_INFO ("Building %s: %s", key ? key : "an uncached program", all_options);
  gst_clv_post_build_progress (engine, GST_PROGRESS_TYPE_START);
  if (cancelled && key) {
    g_autofree gchar *compiled = gst_clv_build_log_strip_line_directives (text);
    g_autoptr (GBytes) binary =
        gst_clv_compile_in_child (context->info.id, compiled, all_options, cancelled);

    handle = binary ? gst_clv_program_cache_add (context, key, all_options, binary) : NULL;
  }
  if (!handle && !check_not_cancelled (cancelled, error)) {
    outcome = GST_PROGRESS_TYPE_CANCELED;
  } else if (!handle) {
    handle = compile (context, text, all_options, error);
    if (handle && key)
      gst_clv_program_cache_save (handle, key);
  }
  gst_clv_post_build_progress (engine, handle ? GST_PROGRESS_TYPE_COMPLETE : outcome);
  return add_known (engine, source, all_options, handle);
}

GstClvProgram *
gst_clv_program_build (
    GstClvEngine *engine, const gchar *source, const gchar *options, GError **error)
{
  g_atomic_int_inc (&n_blocking_builds);
  GstClvProgram *program = build (engine, source, options, NULL, error);
  g_atomic_int_add (&n_blocking_builds, -1);
  return program;
}

gboolean
gst_clv_program_any_is_building (void)
{
  return g_atomic_int_get (&n_blocking_builds) > 0;
}

GstClvProgram *
gst_clv_program_build_in_child (GstClvEngine *engine, const gchar *source, const gchar *options,
    const gint *cancelled, GError **error)
{
  /* One child at a time leaves the other cores to the streams, and many that start together mostly
   * want the same programs. */
  static GMutex turn;

  while (!g_mutex_trylock (&turn)) {
    if (!check_not_cancelled (cancelled, error))
      return NULL;
    g_usleep (TURN_CHECK_MICROSECONDS);
  }

  GstClvProgram *program = gst_clv_program_find (engine, source, options);
  if (!program)
    program = build (engine, source, options, cancelled, error);
  g_mutex_unlock (&turn);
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
  g_clear_pointer (&evicted, gst_clv_program_free);
}

void
gst_clv_program_free (GstClvProgram *program)
{
  clReleaseProgram (program->handle);
  g_free (program->source);
  g_free (program->options);
  g_free (program);
}
