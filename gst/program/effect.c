/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Programs that define effect(), which kernels/program/effect.cl calls for each pixel. */

#include <string.h>

#include "clvision/program/launch.h"
#include "effect.cl.h"
#include "routine.h"

#define MAX_SHORT_WORDS 64

static void
declare_params (const GArray *params, GString *text)
{
  static const gchar *const types[] = { "float", "float2", "float3", "float4" };

  g_string_append (text, "#line 1 \"params\"\ntypedef struct { int clv_first;");
  for (guint i = 0; i < params->len; i++) {
    const GstClvParam *param = &g_array_index (params, GstClvParam, i);

    g_string_append_printf (text, " %s %s;", types[param->length - 1], param->name);
  }
  g_string_append (text, " } FrameParams;\n#define LOAD_PARAMS(values) { 0");
  for (guint i = 0; i < params->len; i++)
    g_string_append_printf (
        text, ", values[%u].%.*s", i, (gint) g_array_index (params, GstClvParam, i).length, "xyzw");
  g_string_append (text, " }\n");
}

static gboolean
write_text (GstClvRoutine *routine, GError **error)
{
  const GstClvSource *source = routine->source;

  /* An #error, such as that for a missing include, is left to the compiler, as it says more. */
  if (!g_hash_table_contains (source->words, "effect") &&
      !g_hash_table_contains (source->words, "error")) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s has no effect. Define float4 effect (Frame f, int2 at) or, for a kernel in FFmpeg's "
        "form, give its name as the kernel property.",
        source->name);
    return FALSE;
  }

  GString *text = g_string_new (NULL);
  declare_params (routine->params, text);
  g_string_append (text, effect_cl);
  g_string_append (text, source->text);
  g_string_append (text, "\n#ifdef INLINES_ALL\n#pragma clang attribute pop\n#endif\n");
  routine->text = g_string_free (text, FALSE);
  return TRUE;
}

/* Whether several copies of the effect are still quick to compile. */
static gboolean
is_short (const GstClvSource *source)
{
  return g_hash_table_size (source->words) <= MAX_SHORT_WORDS &&
      !g_hash_table_contains (source->words, "for") &&
      !g_hash_table_contains (source->words, "while");
}

static gchar *
write_options (const GstClvLayouts *layouts, gboolean reads_runs, gboolean is_copied)
{
  GString *options = g_string_new (NULL);

  g_string_printf (options, "-DREADS_RUNS=%d -DIS_SHORT=%d", reads_runs, is_copied);
  gst_clv_picture_define (layouts->in, "IN", options);
  gst_clv_picture_define (layouts->out, "OUT", options);
  if (layouts->companion)
    gst_clv_picture_define (layouts->companion, "COMPANION", options);
  return g_string_free (options, FALSE);
}

static gchar *
make_options (GstClvRoutine *routine, const GstClvLayouts *layouts, GError **error)
{
  const GstClvLayout *in = layouts->in, *out = layouts->out;

  return write_options (
      layouts, in->width == out->width && in->height == out->height, is_short (routine->source));
}

static gchar *
make_plain_options (GstClvRoutine *routine, const GstClvLayouts *layouts)
{
  return write_options (layouts, FALSE, FALSE);
}

/* This matches Clang's messages, since every driver that we know compiles with it. */
static gchar *
suggest_remedy (const GstClvRoutine *routine, const GError *error)
{
  g_autofree gchar *first_error = g_strndup (error->message, strcspn (error->message, "\n"));

  if (strstr (first_error, "no member named") && strstr (first_error, "FrameParams"))
    return g_strdup (
        "A parameter is missing. Give it in params, or a default with #pragma params.");
  if (strstr (first_error, "no member named 'companion'"))
    return g_strdup (
        "The effect reads a companion. Set use-companion=true, and put clpair before it.");
  if (strstr (first_error, "'effect'") || strstr (first_error, "CL_INVALID_KERNEL_NAME"))
    return g_strdup ("The program must define float4 effect (Frame f, int2 at), once.");
  if (g_str_has_prefix (first_error, "params:"))
    return g_strdup ("A parameter has a name that OpenCL C reserves. Give it another.");
  return NULL;
}

static gboolean
write_values (GstClvRoutine *routine, GError **error)
{
  const GArray *params = routine->params;

  if (!gst_clv_block_reserve (
          &routine->values, routine->engine, MAX (params->len, 1) * sizeof (cl_float4), error))
    return FALSE;

  cl_float4 *values = gst_clv_block_map (routine->values, GST_MAP_WRITE, error);
  if (!values)
    return FALSE;
  for (guint i = 0; i < params->len; i++)
    memcpy (&values[i], g_array_index (params, GstClvParam, i).value, sizeof (cl_float4));
  gst_clv_block_unmap (routine->values);
  routine->values_are_current = TRUE;
  return TRUE;
}

static gboolean
launch (GstClvRoutine *routine, const GstClvInvocation *call, GError **error)
{
  const GstClvLayout *out = &call->out->layout;
  const GstClvFrame *companion = call->companion ? call->companion : call->in;
  const GstClvPictureLayout input_layout = gst_clv_picture_for_reading (&call->in->layout);
  const GstClvPictureLayout companion_layout = gst_clv_picture_for_reading (&companion->layout);
  const GstClvPictureLayout output_layout = gst_clv_picture_for_writing (out);

  if (!routine->values_are_current && !write_values (routine, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (call->in->block), GST_CLV_VALUE (input_layout),
    GST_CLV_READ (companion->block), GST_CLV_VALUE (companion_layout),
    GST_CLV_WRITE (call->out->block), GST_CLV_VALUE (output_layout), GST_CLV_READ (routine->values),
    GST_CLV_VALUE (call->variables) };
  return gst_clv_kernel_run_over_picture (routine->kernel, out, args, G_N_ELEMENTS (args), error);
}

const GstClvCallingConvention gst_clv_effect_convention = {
  .write_text = write_text,
  .make_options = make_options,
  .make_plain_options = make_plain_options,
  .suggest_remedy = suggest_remedy,
  .launch = launch,
};
