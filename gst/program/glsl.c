/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "glsl.h"

/* Patterns for balanced parentheses, and for parentheses around one argument. */
#define PARENTHESES "(?<group>\\((?:[^()]++|(?&group))*+\\))"
#define ONE_ARGUMENT "\\((?:[^(),]++|" PARENTHESES ")*+\\)"

/* Macros serve floats and their vectors alike, and these evaluate each argument once. */
#define FRACT \
  "#define clv_f(x) ({ const __typeof__ ((x) + 0.0f) clv_x = (x); clv_x - floor (clv_x); })\n"
#define MOD \
  "#define mod(x, y) ({ const __typeof__ ((x) + 0.0f + (y)) clv_n = (x), clv_d = (y); " \
  "clv_n - clv_d * floor (clv_n / clv_d); })\n"

/* A definition is a macro, or a list of parameters with a body. */
static gboolean
lacks_definition (const GstClvSource *source, const gchar *name)
{
  g_autofree gchar *definition = g_strdup_printf ("#\\s*+define\\s++%s\\b|\\b%s\\s*+" PARENTHESES
                                                  "[\\s\\\\]*+(?:\\{|__attribute__)",
      name, name);

  return g_hash_table_contains (source->words, name) &&
      !g_regex_match_simple (definition, source->text, G_REGEX_RAW, 0);
}

void
gst_clv_glsl_append_source (GString *text, const GstClvSource *source)
{
  g_autofree gchar *renamed = NULL;

  if (lacks_definition (source, "mod"))
    g_string_append (text, MOD);

  /* OpenCL's own fract() has two arguments, so only the calls with one get the macro. The macro's
   * name is as long as "fract", which keeps the columns of the compiler's messages. */
  if (lacks_definition (source, "fract")) {
    g_autoptr (GRegex) call =
        g_regex_new ("\\bfract(?=\\s*+" ONE_ARGUMENT ")", G_REGEX_RAW, 0, NULL);

    renamed = g_regex_replace_literal (call, source->text, -1, 0, "clv_f", 0, NULL);
    g_string_append (text, FRACT);
  }
  g_string_append (text, renamed ? renamed : source->text);
}

/* Beside a double, a float literal would lose digits, and make calls such as fmax() ambiguous. */
void
gst_clv_glsl_append_options (GString *options, const GstClvSource *source)
{
  static const gchar *const doubles[] = { "double", "double2", "double3", "double4", "double8",
    "double16" };

  for (guint i = 0; i < G_N_ELEMENTS (doubles); i++) {
    if (g_hash_table_contains (source->words, doubles[i]))
      return;
  }
  g_string_append (options, " -cl-single-precision-constant");
}
