/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Programs that define effect(), which kernels/program/effect.cl calls for each pixel. */

#include <string.h>

#include "clvision/program/launch.h"
#include "effect.cl.h"
#include "glsl.h"
#include "routine.h"

#define MAX_SHORT_WORDS 64
/* On a CPU, the margin of decoded pixels around a tile, for an effect that reads neighbours. */
#define NEIGHBOURS_REACH 3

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
has_word (const GstClvSource *source, const gchar *word)
{
  return g_hash_table_contains (source->words, word);
}

static gboolean
has_pattern (const GstClvSource *source, const gchar *pattern)
{
  return g_regex_match_simple (pattern, source->text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static gboolean
has_loop (const GstClvSource *source)
{
  return has_word (source, "for") || has_word (source, "while");
}

/* Whether the effect may read f.@name. A variable or a parameter of that name does not count,
 * unless a macro could make it a member. */
static gboolean
may_read_member (const GstClvSource *source, const gchar *name)
{
  g_autofree gchar *access = g_strdup_printf ("(?<!\\bparams)(?:\\.|->)[\\s\\\\]*+%s\\b", name);

  return has_word (source, name) && (has_word (source, "define") || has_pattern (source, access));
}

/* Whether the effect reads several pixels, at least one of them at an offset. */
static gboolean
seems_to_read_neighbours (const GstClvSource *source)
{
  return has_pattern (source,
             "\\bpixel_at\\s*+\\([^,;]++,\\s*+(?:\\(int2\\)\\s*+\\([^;()]*?)?"
             "(?:\\b\\w++\\.[xy]|\\b[a-zA-Z_]\\w*+)\\s*+[-+]") &&
      (has_loop (source) || has_pattern (source, "(?:\\bpixel_at\\b.*?){3}"));
}

static gboolean
write_text (GstClvRoutine *routine, GError **error)
{
  const GstClvSource *source = routine->source;

  /* An #error, such as that for a missing include, is left to the compiler, which says more. */
  if (!has_word (source, "effect") && !has_word (source, "error")) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s has no effect. Define float4 effect (Frame f, int2 at) or, for a kernel in FFmpeg's "
        "form, give its name as the kernel property.",
        source->name);
    return FALSE;
  }

  routine->reads_previous = may_read_member (source, "previous");
  routine->reads_previous_output = may_read_member (source, "previous_output");
  routine->reads_neighbours = seems_to_read_neighbours (source);

  GString *text = g_string_new (NULL);
  declare_params (routine->params, text);
  g_string_append (text, effect_cl);
  gst_clv_glsl_append_source (text, source);
  g_string_append (text, "\n#ifdef INLINES_ALL\n#pragma clang attribute pop\n#endif\n");
  routine->text = g_string_free (text, FALSE);
  return TRUE;
}

/* Whether several copies of the effect are still quick to compile. */
static gboolean
is_short (const GstClvSource *source)
{
  return g_hash_table_size (source->words) <= MAX_SHORT_WORDS && !has_loop (source);
}

static gboolean
have_same_size (const GstClvLayout *a, const GstClvLayout *b)
{
  return a->width == b->width && a->height == b->height;
}

/* Looks at the caps and not at the frame, so that all frames of mixed video share a kernel. */
static gboolean
has_fields (const GstClvLayout *layout)
{
  return layout->kind == GST_CLV_KIND_YUV && layout->video.finfo->h_sub[1] > 0 &&
      GST_VIDEO_INFO_IS_INTERLACED (&layout->video);
}

static GString *
start_options (const GstClvRoutine *routine, const GstClvLayouts *layouts, gboolean is_plain)
{
  GString *options = g_string_new (NULL);

  g_string_printf (options,
      "-DCLV_IS_PLAIN=%d -DCLV_HAS_COMPANION=%d -DCLV_HAS_PREVIOUS=%d -DCLV_HAS_PREVIOUS_OUTPUT=%d",
      is_plain, layouts->companion != NULL, routine->reads_previous,
      routine->reads_previous_output);
  g_string_append_printf (
      options, " -DCLV_HAS_FIELDS=%d", has_fields (layouts->in) || has_fields (layouts->out));
  gst_clv_glsl_append_options (options, routine->source);
  gst_clv_picture_define (layouts->in, "IN", options);
  gst_clv_picture_define (layouts->out, "OUT", options);
  if (layouts->companion)
    gst_clv_picture_define (layouts->companion, "COMPANION", options);
  return options;
}

static gchar *
make_options (GstClvRoutine *routine, const GstClvLayouts *layouts, GError **error)
{
  GString *options = start_options (routine, layouts, FALSE);

  g_string_append_printf (options,
      " -DIS_SHORT=%d -DCLV_REACH=%d -DCLV_INPUT_FITS=%d -DCLV_COMPANION_FITS=%d",
      is_short (routine->source), routine->reads_neighbours ? NEIGHBOURS_REACH : 0,
      have_same_size (layouts->in, layouts->out),
      layouts->companion && have_same_size (layouts->companion, layouts->out));
  return g_string_free (options, FALSE);
}

static gchar *
make_plain_options (GstClvRoutine *routine, const GstClvLayouts *layouts)
{
  return g_string_free (start_options (routine, layouts, TRUE), FALSE);
}

/* Matches Clang's messages, since every known driver compiles with Clang. */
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
  const GstClvFrame *const read[] = { call->in, call->companion, call->previous,
    call->previous_output };
  GstClvPictureLayout layouts[G_N_ELEMENTS (read)];
  const GstClvPictureLayout output_layout = gst_clv_picture_for_writing (out);
  GstClvBlock *blocks[G_N_ELEMENTS (read)];

  if (!routine->values_are_current && !write_values (routine, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (read); i++) {
    const GstClvFrame *frame = i > 0 && read[i] ? read[i] : call->in;

    blocks[i] = frame->block;
    layouts[i] = gst_clv_picture_for_reading (&frame->layout);
  }

#define PICTURE(i) GST_CLV_READ (blocks[i]), GST_CLV_VALUE (layouts[i])
  const GstClvArg args[] = { PICTURE (0), PICTURE (1), PICTURE (2), PICTURE (3),
    GST_CLV_WRITE (call->out->block), GST_CLV_VALUE (output_layout), GST_CLV_READ (routine->values),
    GST_CLV_VALUE (call->variables) };
#undef PICTURE
  return gst_clv_kernel_run_over_picture (routine->kernel, out, args, G_N_ELEMENTS (args), error);
}

const GstClvCallingConvention gst_clv_effect_convention = {
  .write_text = write_text,
  .make_options = make_options,
  .make_plain_options = make_plain_options,
  .suggest_remedy = suggest_remedy,
  .launch = launch,
};
