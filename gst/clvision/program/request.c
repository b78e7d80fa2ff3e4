/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "request.h"

#include "kernel-private.h"

/* The background builds of one engine. */
struct _GstClvBuilder {
  GQueue wanted; /* The requests that lack their kernels, oldest first. */
  /* The thread writes the kernels or the failure of @current. A cancelled request stays @current
   * until the thread ends, but leaves @wanted. */
  GstClvKernelRequest *current;
  GThread *thread;
  gint is_done;      /* Atomic. */
  gint is_cancelled; /* Atomic. */

  gboolean has_announced_plain;
  gboolean stays_plain;
};

static gboolean
is_in_pipeline (GstObject *object)
{
  g_autoptr (GstObject) parent = gst_object_get_parent (object);

  return parent ? is_in_pipeline (parent) : GST_IS_PIPELINE (object);
}

gboolean
gst_clv_engine_is_live (GstClvEngine *engine)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);
  g_autoptr (GstPad) pad = element ? gst_element_get_static_pad (element, "sink") : NULL;
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;

  if (pad && is_in_pipeline (GST_OBJECT (element)) && gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, NULL, NULL);
  return is_live;
}

gboolean
gst_clv_engine_runs_plain (const GstClvEngine *engine)
{
  for (GList *node = engine->builder ? engine->builder->wanted.head : NULL; node;
       node = node->next) {
    if (((GstClvKernelRequest *) node->data)->has_plain_kernel)
      return TRUE;
  }
  return engine->builder && engine->builder->stays_plain;
}

static void
announce (GstClvEngine *engine, GstProgressType type)
{
  static const gchar *const texts[] = {
    [GST_PROGRESS_TYPE_START] = "Running a plain kernel until the tuned ones are compiled",
    [GST_PROGRESS_TYPE_COMPLETE] = "Running the tuned kernels",
    [GST_PROGRESS_TYPE_CANCELED] = "Stopped before the tuned kernels were compiled",
    [GST_PROGRESS_TYPE_ERROR] = "Staying with the plain kernel",
  };
  const gboolean starts = type == GST_PROGRESS_TYPE_START;

  if (engine->builder->has_announced_plain != starts)
    gst_clv_engine_post_progress (engine, type, "quick-start", texts[type]);
  engine->builder->has_announced_plain = starts;
}

static GstClvKernelRequest *
request_new (GstClvEngine *engine, const GstClvKernelSpec *spec)
{
  GstClvKernelRequest *request = g_new (GstClvKernelRequest, 1);

  *request = (GstClvKernelRequest){ .engine = engine, .spec = *spec };
  request->spec.source = g_strdup (spec->source);
  request->spec.options = g_strdup (spec->options);
  for (guint i = 0; i < GST_CLV_MAX_KERNELS; i++)
    request->spec.names[i] = g_strdup (spec->names[i]);
  return request;
}

void
gst_clv_kernel_request_cancel (GstClvKernelRequest *request)
{
  if (!request)
    return;

  GstClvBuilder *builder = request->engine->builder;
  g_queue_remove (&builder->wanted, request);
  if (request == builder->current)
    return;

  gst_clv_kernels_clear (&request->built);
  g_free ((gchar *) request->spec.source);
  g_free ((gchar *) request->spec.options);
  for (guint i = 0; i < GST_CLV_MAX_KERNELS; i++)
    g_free ((gchar *) request->spec.names[i]);
  g_clear_error (&request->failure);
  g_free (request);
}

static gboolean
is_for (const GstClvKernelRequest *request, const GstClvKernelSpec *spec)
{
  for (guint i = 0; i < GST_CLV_MAX_KERNELS; i++) {
    if (g_strcmp0 (request->spec.names[i], spec->names[i]) != 0)
      return FALSE;
  }
  return request->spec.gpu_items == spec->gpu_items && request->spec.flags == spec->flags &&
      g_strcmp0 (request->spec.options, spec->options) == 0 &&
      g_str_equal (request->spec.source, spec->source);
}

static gpointer
build_current (gpointer data)
{
  GstClvBuilder *builder = data;
  GstClvKernelRequest *request = builder->current;

  gst_clv_kernels_make (&request->built, request->engine, &request->spec,
      request->is_live ? GST_CLV_BUILD_IN_CHILD : GST_CLV_BUILD_HERE, &builder->is_cancelled,
      &request->failure);
  g_atomic_int_set (&builder->is_done, TRUE);
  return NULL;
}

/* Waits for the current build. Returns its request, or NULL if that was cancelled. */
static GstClvKernelRequest *
collect (GstClvBuilder *builder)
{
  g_thread_join (g_steal_pointer (&builder->thread));

  GstClvKernelRequest *request = g_steal_pointer (&builder->current);
  builder->is_done = FALSE;
  request->is_ready = !request->failure;
  if (!g_queue_remove (&builder->wanted, request))
    g_clear_pointer (&request, gst_clv_kernel_request_cancel);
  return request;
}

static void
wait_for (GstClvKernelRequest *request)
{
  GstClvEngine *engine = request->engine;

  if (request == engine->builder->current)
    collect (engine->builder);
  g_queue_remove (&engine->builder->wanted, request);
  if (!request->is_ready && !request->failure) {
    request->is_ready = gst_clv_kernels_make (
        &request->built, engine, &request->spec, GST_CLV_BUILD_HERE, NULL, &request->failure);
  }
}

/* Takes the kernels from a cache, or else leaves a live stream's to the background. */
static void
wait_unless_live (GstClvKernelRequest *request)
{
  GstClvEngine *engine = request->engine;

  engine->builder->stays_plain |= g_strcmp0 (g_getenv ("GST_CLVISION_PLAIN"), "1") == 0;
  if (engine->builder->stays_plain)
    return;

  request->is_ready = gst_clv_kernels_make (
      &request->built, engine, &request->spec, GST_CLV_BUILD_NOWHERE, NULL, &request->failure);
  if (request->is_ready || request->failure)
    return;

  request->has_plain_kernel = request->is_live = gst_clv_engine_is_live (engine);
  if (request->is_live) {
    g_queue_push_tail (&engine->builder->wanted, request);
    announce (engine, GST_PROGRESS_TYPE_START);
  } else {
    wait_for (request);
  }
}

gboolean
gst_clv_kernel_request_want (GstClvKernelRequest **request, GstClvEngine *engine,
    const GstClvKernelSpec *spec, GstClvWait wait, GError **error)
{
  if (!engine->builder)
    engine->builder = g_new0 (GstClvBuilder, 1);
  if (!*request || !is_for (*request, spec)) {
    gst_clv_kernel_request_cancel (*request);
    *request = request_new (engine, spec);
  } else if (wait != GST_CLV_WAIT_ALWAYS) {
    return TRUE;
  }

  if (wait == GST_CLV_WAIT_NEVER) {
    (*request)->is_live = gst_clv_engine_is_live (engine);
    g_queue_push_tail (&engine->builder->wanted, *request);
  } else {
    (wait == GST_CLV_WAIT_ALWAYS ? wait_for : wait_unless_live) (*request);
  }
  if (!(*request)->failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&(*request)->failure));
  g_clear_pointer (request, gst_clv_kernel_request_cancel);
  return FALSE;
}

GstClvKernel *
gst_clv_kernel_request_poll (const GstClvKernelRequest *request, GError **error)
{
  if (!request || request == request->engine->builder->current)
    return NULL;
  if (request->failure)
    g_propagate_error (error, g_error_copy (request->failure));
  return request->is_ready ? request->built.kernels[0] : NULL;
}

static void
stay_plain (GstClvEngine *engine, const GError *cause)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&engine->element);

  engine->builder->stays_plain = TRUE;
  gst_element_message_full (element, GST_MESSAGE_WARNING, cause->domain, cause->code,
      g_strconcat ("The stream stays with a slower kernel, since a tuned one could not be built. ",
          cause->message, NULL),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
  announce (engine, GST_PROGRESS_TYPE_ERROR);
}

static GstClvKernelRequest *
find_next (const GstClvBuilder *builder)
{
  for (GList *node = builder->wanted.head; node; node = node->next) {
    if (!builder->stays_plain || !((GstClvKernelRequest *) node->data)->has_plain_kernel)
      return node->data;
  }
  return NULL;
}

gboolean
gst_clv_kernel_requests_advance (GstClvEngine *engine, gboolean *has_delivered, GError **error)
{
  GstClvBuilder *builder = engine->builder;

  if (!builder)
    return TRUE;

  const GstClvKernelRequest *built =
      g_atomic_int_get (&builder->is_done) ? collect (builder) : NULL;
  *has_delivered = built && built->has_plain_kernel && built->is_ready;
  if (built && built->has_plain_kernel && built->failure)
    stay_plain (engine, built->failure);
  if (!gst_clv_engine_runs_plain (engine))
    announce (engine, GST_PROGRESS_TYPE_COMPLETE);

  GstClvKernelRequest *next = builder->current ? NULL : find_next (builder);
  if (!next)
    return TRUE;
  /* A driver may still be compiling the plain kernel for its first launch. Draining first keeps the
   * new build from delaying that frame. */
  if (next->has_plain_kernel && !gst_clv_engine_drain (engine, error))
    return FALSE;
  builder->current = next;
  builder->thread = g_thread_new ("clvision-build", build_current, builder);
  return TRUE;
}

void
gst_clv_kernel_requests_stop (GstClvEngine *engine)
{
  if (!engine->builder)
    return;

  g_atomic_int_set (&engine->builder->is_cancelled, TRUE);
  if (engine->builder->current)
    collect (engine->builder);
  announce (engine, GST_PROGRESS_TYPE_CANCELED);
  g_clear_pointer (&engine->builder, g_free);
}
