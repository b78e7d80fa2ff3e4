/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "engine.h"

#include <stdatomic.h>

#include "call.h"
#include "watch.h"

static const gchar *const count_names[GST_CLV_N_COUNTS] = { "frames", "uploads", "downloads",
  "allocations", "builds", "regions" };

/* Sets *@which to 1 if the variable @name holds @first, to 2 for @second, or to 0 if it is
 * unset. */
static gboolean
read_environment (
    const gchar *name, const gchar *first, const gchar *second, gint *which, GError **error)
{
  const gchar *value = g_getenv (name);

  if (!value || !*value)
    *which = 0;
  else if (g_ascii_strcasecmp (value, first) == 0)
    *which = 1;
  else if (g_ascii_strcasecmp (value, second) == 0)
    *which = 2;
  else {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "The environment variable %s has an unknown value. Set it to %s or %s, or unset it.", name,
        first, second);
    return FALSE;
  }
  return TRUE;
}

GstClvEngine *
gst_clv_engine_new_for_context (GstClvContext *context)
{
  GstClvEngine *engine = g_atomic_rc_box_new0 (GstClvEngine);

  engine->context = gst_object_ref (context);
  engine->info = &context->info;
  return engine;
}

GstClvEngine *
gst_clv_engine_new (GstElement *element, const gchar *device_choice, GError **error)
{
  gint kernels, transfer;

  if (!read_environment ("GST_CLVISION_KERNELS", "cpu", "gpu", &kernels, error) ||
      !read_environment ("GST_CLVISION_TRANSFER", "staged", "auto", &transfer, error))
    return NULL;

  g_autoptr (GstClvContext) context = gst_clv_context_find (element, device_choice, error);
  if (!context)
    return NULL;

  GstClvEngine *engine = gst_clv_engine_new_for_context (context);
  const gboolean cpu_shape =
      kernels ? kernels == 1 : gst_clv_device_info_suits_cpu_shape (&context->info);
  engine->shape = cpu_shape ? GST_CLV_SHAPE_CPU : GST_CLV_SHAPE_GPU;
  engine->staged = transfer == 1 || !context->info.shares_host_memory;
  g_weak_ref_init (&engine->element, element);
  return engine;
}

GstClvEngine *
gst_clv_engine_ref (GstClvEngine *engine)
{
  return g_atomic_rc_box_acquire (engine);
}

static void
clear_engine (gpointer data)
{
  GstClvEngine *engine = data;

  gst_clv_event_set (&engine->last_launch, NULL);
  for (guint i = 0; i < engine->n_in_flight; i++)
    clReleaseEvent (engine->in_flight[i]);
  g_weak_ref_clear (&engine->element);
  gst_object_unref (engine->context);
}

void
gst_clv_engine_unref (GstClvEngine *engine)
{
  g_atomic_rc_box_release_full (engine, clear_engine);
}

void
gst_clv_engine_count (GstClvEngine *engine, GstClvCount count)
{
  atomic_fetch_add (&engine->counts[count], 1);
}

guint64
gst_clv_engine_get_count (GstClvEngine *engine, GstClvCount count)
{
  return atomic_load (&engine->counts[count]);
}

GstStructure *
gst_clv_engine_get_stats (GstClvEngine *engine)
{
  GstStructure *stats = gst_structure_new_empty ("application/x-clvision-stats");

  for (guint i = 0; i < GST_CLV_N_COUNTS; i++) {
    const guint64 count = engine ? gst_clv_engine_get_count (engine, i) : 0;
    gst_structure_set (stats, count_names[i], G_TYPE_UINT64, count, NULL);
  }
  return stats;
}

guint
gst_clv_engine_get_min_buffers (const GstClvEngine *engine)
{
  /* With shared memory there is no transfer to overlap, and more blocks only crowd the cache. */
  return engine->staged ? 3 : 2;
}

void
gst_clv_engine_add_command (GstClvEngine *engine, cl_event command)
{
  gst_clv_watch_add (engine->context, &engine->context->kernels, command);
  gst_clv_event_set (&engine->last_launch, NULL);
  engine->last_launch = command;
}

static cl_event
take_oldest (GstClvEngine *engine)
{
  cl_event oldest = engine->in_flight[0];

  engine->n_in_flight--;
  for (guint i = 0; i < engine->n_in_flight; i++)
    engine->in_flight[i] = engine->in_flight[i + 1];
  return oldest;
}

/* Flushes the current frame's kernels and adds the frame to in_flight. Frames that are known to be
 * done leave in_flight. */
static gboolean
submit_frame (GstClvEngine *engine, GError **error)
{
  GstClvContext *context = engine->context;
  GST_CLV_LOCK_BLOCKS (context);

  if (!gst_clv_watch_flush (context, &context->kernels, error))
    return FALSE;
  engine->in_flight[engine->n_in_flight++] = g_steal_pointer (&engine->last_launch);
  while (engine->n_in_flight > 0 &&
      !gst_clv_watch_if_pending (&context->kernels, engine->in_flight[0]))
    clReleaseEvent (take_oldest (engine));
  return gst_clv_watch_check_not_lost (context, error);
}

static gboolean
wait_until_in_flight (GstClvEngine *engine, guint limit, GError **error)
{
  if (engine->last_launch && !submit_frame (engine, error))
    return FALSE;

  while (engine->n_in_flight > limit) {
    cl_event oldest = take_oldest (engine);
    const gboolean done = gst_clv_watch_wait (engine->context, oldest, &engine->usual_wait, error);
    clReleaseEvent (oldest);
    if (!done)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_engine_end_frame (GstClvEngine *engine, GError **error)
{
  /* A GPU's frames can be shorter than a sleep, so it needs more of them queued to stay busy. */
  return wait_until_in_flight (
      engine, engine->info->is_cpu ? 2 : GST_CLV_MAX_FRAMES_IN_FLIGHT - 1, error);
}

gboolean
gst_clv_engine_drain (GstClvEngine *engine, GError **error)
{
  if (!wait_until_in_flight (engine, 0, error))
    return FALSE;

  GST_CLV_LOCK_BLOCKS (engine->context);
  return gst_clv_watch_check (engine->context, error);
}

void
gst_clv_engine_post_progress (
    GstClvEngine *engine, GstProgressType type, const gchar *code, const gchar *text)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);

  if (element)
    gst_element_post_message (
        element, gst_message_new_progress (GST_OBJECT (element), type, code, text));
}

void
gst_clv_engine_fail (GstClvEngine *engine, const GError *error)
{
  if (gst_clv_error_get_kind (error) == GST_CLV_ERROR_DEVICE) {
    gst_clv_context_retire (engine->context);
    if (!g_atomic_int_compare_and_exchange (&engine->failed, FALSE, TRUE))
      return;
  }

  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);
  if (element)
    gst_clv_post_error (element, error);
  else
    GST_ERROR ("%s", error->message);
}

gboolean
gst_clv_engine_has_failed (GstClvEngine *engine)
{
  return g_atomic_int_get (&engine->failed);
}
