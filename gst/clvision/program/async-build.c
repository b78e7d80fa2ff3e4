/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Builds a kernel on a thread of its own. */

#include "clvision/context/call.h"
#include "kernel.h"
#include "program.h"
#include "quick-start.h"

struct _GstClvAsyncBuild {
  GstClvEngine *engine;
  gchar *source;
  gchar *options;
  gchar *name;
  gboolean is_live;

  GThread *thread;
  GstClvKernel *kernel;
  GError *error;
  gint cancelled;
  gint done;
};

static gpointer
run_build (gpointer data)
{
  GstClvAsyncBuild *build = data;
  GstClvEngine *engine = build->engine;
  GstClvProgram *program = gst_clv_program_find (engine, build->source, build->options);

  if (!program && build->is_live) {
    program = gst_clv_program_build_in_child (
        engine, build->source, build->options, &build->cancelled, &build->error);
  } else if (!program) {
    program = gst_clv_program_build (engine, build->source, build->options, &build->error);
  }
  if (program) {
    build->kernel =
        gst_clv_kernel_new (engine, build->source, build->options, build->name, &build->error);
    gst_clv_program_release (program, engine->context);
  }
  g_atomic_int_set (&build->done, TRUE);
  return NULL;
}

GstClvAsyncBuild *
gst_clv_async_build_new (
    GstClvEngine *engine, const gchar *source, const gchar *options, const gchar *name)
{
  GstClvAsyncBuild *build = g_new (GstClvAsyncBuild, 1);

  *build = (GstClvAsyncBuild){ gst_clv_engine_ref (engine), g_strdup (source), g_strdup (options),
    g_strdup (name), gst_clv_engine_is_live (engine) };
  build->thread = g_thread_new ("clvision-build", run_build, build);
  return build;
}

gboolean
gst_clv_async_build_is_done (GstClvAsyncBuild *build)
{
  return g_atomic_int_get (&build->done);
}

GstClvKernel *
gst_clv_async_build_finish (GstClvAsyncBuild *build, GError **error)
{
  g_thread_join (build->thread);

  GstClvKernel *kernel = build->kernel;
  if (build->error && !build->cancelled)
    GST_WARNING ("%s", build->error->message);
  if (build->error)
    g_propagate_error (error, build->error);
  gst_clv_engine_unref (build->engine);
  g_free (build->source);
  g_free (build->options);
  g_free (build->name);
  g_free (build);
  return kernel;
}

void
gst_clv_async_build_cancel (GstClvAsyncBuild *build)
{
  g_atomic_int_set (&build->cancelled, TRUE);
  gst_clv_kernel_free (gst_clv_async_build_finish (build, NULL));
}
