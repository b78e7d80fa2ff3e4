/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "routine.h"

#include "clvision/context/error.h"

#define EFFECT_KERNEL "run_effect"

/* Names that the source never mentions are left out, so that giving one compiles nothing. */
static void
add_mentioned (GstClvRoutine *routine, const GArray *params)
{
  for (guint i = 0; i < params->len; i++) {
    const GstClvParam *param = &g_array_index (params, GstClvParam, i);

    if (g_hash_table_contains (routine->source->words, param->name))
      gst_clv_params_add (routine->params, param);
  }
}

GstClvRoutine *
gst_clv_routine_new (GstClvEngine *engine, GstClvSource *source, const gchar *kernel_name,
    gboolean reads_companion, const GArray *given, GError **error)
{
  g_autoptr (GstClvRoutine) routine = g_new0 (GstClvRoutine, 1);

  routine->engine = engine;
  routine->convention = kernel_name ? &gst_clv_ffmpeg_convention : &gst_clv_effect_convention;
  routine->source = gst_clv_source_ref (source);
  routine->kernel_name = g_strdup (kernel_name ? kernel_name : EFFECT_KERNEL);
  routine->reads_companion = reads_companion;
  routine->params = gst_clv_params_new ();
  if (!kernel_name) {
    add_mentioned (routine, given);
    add_mentioned (routine, source->defaults);
  }
  return routine->convention->write_text (routine, error) ? g_steal_pointer (&routine) : NULL;
}

void
gst_clv_routine_free (GstClvRoutine *routine)
{
  gst_clv_kernel_request_cancel (routine->tuned);
  for (guint i = 0; i < G_N_ELEMENTS (routine->images); i++) {
    for (guint plane = 0; plane < GST_VIDEO_MAX_PLANES; plane++)
      g_clear_pointer (&routine->images[i][plane], gst_clv_image_free);
  }
  gst_clv_block_free (routine->values);
  gst_clv_kernel_free (routine->plain);
  gst_clv_source_unref (routine->source);
  g_array_unref (routine->params);
  g_free (routine->kernel_name);
  g_free (routine->text);
  g_free (routine->options);
  g_free (routine);
}

gboolean
gst_clv_routine_has_same_code (const GstClvRoutine *a, const GstClvRoutine *b)
{
  return a && b && a->reads_companion == b->reads_companion &&
      g_str_equal (a->kernel_name, b->kernel_name) && g_str_equal (a->text, b->text);
}

void
gst_clv_routine_set_values (GstClvRoutine *routine, const GArray *given)
{
  for (guint i = 0; i < routine->params->len; i++) {
    GstClvParam *param = &g_array_index (routine->params, GstClvParam, i);
    const GstClvParam *next = gst_clv_params_find (given, param->name);

    if (!next)
      next = gst_clv_params_find (routine->source->defaults, param->name);
    if (next && next->length == param->length) {
      *param = *next;
      routine->values_are_current = FALSE;
    }
  }
}

static gboolean
find_kernel (GstClvRoutine *routine, const GstClvLayouts *layouts, GstClvWait wait, GError **error)
{
  const GstClvCallingConvention *convention = routine->convention;
  const GstClvKernelSpec spec = { routine->text, routine->options, { routine->kernel_name },
    .flags = convention->flags };

  if (!gst_clv_kernel_request_want (&routine->tuned, routine->engine, &spec, wait, error))
    return FALSE;

  routine->kernel =
      gst_clv_kernel_request_poll (routine->tuned, wait == GST_CLV_WAIT_NEVER ? error : NULL);
  if (routine->kernel) {
    g_clear_pointer (&routine->plain, gst_clv_kernel_free);
    return !convention->check_kernel || convention->check_kernel (routine, error);
  }
  if (wait == GST_CLV_WAIT_NEVER)
    return !*error;

  g_autofree gchar *options = convention->make_plain_options (routine, layouts);
  gst_clv_kernel_ensure_plain (
      &routine->plain, routine->engine, routine->text, options, routine->kernel_name, error);
  routine->kernel = routine->plain;
  return routine->kernel != NULL;
}

gboolean
gst_clv_routine_prepare (
    GstClvRoutine *routine, const GstClvLayouts *layouts, GstClvWait wait, GError **error)
{
  g_autofree gchar *options = routine->convention->make_options (routine, layouts, error);
  GError *failure = NULL;

  if (!options)
    return FALSE;
  if (routine->kernel && !routine->plain && g_str_equal (options, routine->options))
    return TRUE;

  g_free (routine->options);
  routine->options = g_steal_pointer (&options);
  if (find_kernel (routine, layouts, wait, &failure))
    return TRUE;

  g_autofree gchar *advice = gst_clv_error_get_kind (failure) == GST_CLV_ERROR_BUILD
      ? routine->convention->suggest_remedy (routine, failure)
      : NULL;
  if (advice)
    g_prefix_error (&failure, "%s ", advice);
  routine->kernel = NULL;
  g_propagate_error (error, failure);
  return FALSE;
}

gboolean
gst_clv_routine_run (GstClvRoutine *routine, const GstClvInvocation *call, GError **error)
{
  const GstClvLayouts layouts = { &call->in->layout,
    call->companion ? &call->companion->layout : NULL, &call->out->layout };
  const GstClvWait wait =
      routine->convention->make_plain_options ? GST_CLV_WAIT_UNLESS_LIVE : GST_CLV_WAIT_ALWAYS;

  return gst_clv_routine_prepare (routine, &layouts, wait, error) &&
      routine->convention->launch (routine, call, error);
}
