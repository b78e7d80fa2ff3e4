/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "source.h"

#include <gst/gst.h>
#include <string.h>

#include "clvision/program/directives.h"
#include "clvision/program/toolkit.h"
#include "common/text-file.h"
#include "shipped.h"

#define TOO_LARGE "it is over 1 MiB. Shorten it; a large table can come as a companion"
#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define MAX_INCLUDES 256

typedef struct {
  GstClvSource *source;
  GRegex *directive;
  GPtrArray *open_files; /* The canonical paths of the files that are being read. */
  gsize size;            /* Of all the code that has been read. */
  guint includes;
  const gchar *path; /* Of the file whose lines are being read. */
  GError *error;
} Reader;

static void append_code (Reader *reader, GString *text, const gchar *path, const gchar *code);

/* The end of the literal that starts at @quote, or of its line. */
static const gchar *
skip_literal (const gchar *quote)
{
  const gchar *end = quote + 1;

  while (*end && *end != *quote && *end != '\n')
    end += end[0] == '\\' && end[1] ? 2 : 1;
  return end + (*end == *quote);
}

/* Comments become spaces, so that lines and columns stay. A line break inside a comment gets a
 * backslash, since a directive may go on after the comment. A comment that never ends is left for
 * the compiler. */
static void
append_without_comments (GString *result, const gchar *code)
{
  for (const gchar *at = code, *end; *at; at = end) {
    const gboolean is_block = at[0] == '/' && at[1] == '*';
    gboolean is_comment = at[0] == '/' && at[1] == '/';

    if (is_comment) {
      for (end = at; *end && (*end != '\n' || end[-1] == '\\');)
        end++;
    } else if (is_block) {
      end = strstr (at + 2, "*/");
      is_comment = end != NULL;
      end = end ? end + 2 : at + strlen (at);
    } else {
      end = *at == '"' || *at == '\'' ? skip_literal (at) : at + 1;
    }

    for (; at < end; at = is_comment ? g_utf8_next_char (at) : at + 1) {
      if (is_comment)
        g_string_append (result, *at == '\n' ? "\\\n" : " ");
      else
        g_string_append_c (result, *at);
    }
  }
}

/* Appends a string literal. Question marks are escaped too, since two can start a trigraph. */
static void
append_quoted (GString *text, const gchar *users_text)
{
  g_string_append_c (text, '"');
  for (const gchar *at = users_text; *at; at++) {
    if (g_ascii_isprint (*at) && !strchr ("\"\\?", *at))
      g_string_append_c (text, *at);
    else
      g_string_append_printf (text, "\\%03o", (guchar) *at);
  }
  g_string_append (text, "\"\n");
}

/* A file that cannot be read becomes an #error, which counts only if no #if leaves it out. */
static void
append_include (Reader *reader, GString *text, const gchar *name)
{
  g_autofree gchar *folder = g_path_get_dirname (reader->path);
  g_autofree gchar *path =
      g_path_is_absolute (name) ? g_strdup (name) : g_build_filename (folder, name, NULL);
  g_autofree gchar *canonical = g_canonicalize_filename (path, NULL);
  g_autoptr (GError) failure = NULL;

  /* A circular include is skipped, as an include guard would do. */
  if (g_ptr_array_find_with_equal_func (reader->open_files, canonical, g_str_equal, NULL))
    return;
  if (++reader->includes > MAX_INCLUDES) {
    g_set_error (&reader->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s includes files over %d times. Include fewer.", reader->source->name, MAX_INCLUDES);
    return;
  }

  g_autofree gchar *code = gst_clv_load_text (path, GST_CLV_MAX_SOURCE_SIZE, TOO_LARGE, &failure);
  if (code) {
    append_code (reader, text, path, code);
    return;
  }

  g_autofree gchar *complaint = g_strdup_printf ("Cannot read %s: %s", path, failure->message);
  append_quoted (g_string_append (text, "#error "), complaint);
}

static void
add_wish (Reader *reader, gchar *word, guint line)
{
  /* In the order of GstClvOutputWishes. */
  static const gchar *const words[] = { "alpha", "alpha_without_companion", "progressive" };

  g_strstrip (g_strdelimit (word, "\\", ' '));
  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    if (g_str_equal (word, words[i])) {
      reader->source->wishes |= 1 << i;
      return;
    }
  }

  g_autofree gchar *printable = g_filename_display_name (reader->path);
  g_set_error (&reader->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "%s:%u: #pragma output takes one word a line. Give alpha, alpha_without_companion or "
      "progressive.",
      printable, line);
}

static gboolean
replace_directive (GString *text, const gchar *line, guint number, gpointer data)
{
  Reader *reader = data;
  g_autoptr (GMatchInfo) match = NULL;

  if (reader->error || !g_regex_match (reader->directive, line, 0, &match))
    return FALSE;

  g_autofree gchar *defaults = g_match_info_fetch_named (match, "defaults");
  g_autofree gchar *name = g_match_info_fetch_named (match, "name");
  g_autofree gchar *wish = g_match_info_fetch_named (match, "wish");
  if (wish && *wish) {
    add_wish (reader, wish, number);
  } else if (defaults && *defaults) {
    g_autofree gchar *printable = g_filename_display_name (reader->path);
    g_autofree gchar *origin = g_strdup_printf ("%s:%u: #pragma params", printable, number);
    g_auto (GStrv) pieces = g_strsplit (defaults, "\\\n", -1);
    g_autofree gchar *joined = g_strjoinv (NULL, pieces);

    gst_clv_params_parse (reader->source->defaults, joined, origin, &reader->error);
  } else if (strchr (line, '<') && gst_clv_toolkit_find (name)) {
    g_string_append_printf (text, "#include <%s>\n", name);
  } else {
    append_include (reader, text, name);
  }
  return TRUE;
}

static void
append_code (Reader *reader, GString *text, const gchar *path, const gchar *code)
{
  const gchar *includer = reader->path;

  reader->size += strlen (code);
  if (reader->size > GST_CLV_MAX_SOURCE_SIZE) {
    g_set_error (&reader->error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "Cannot read %s with what it includes: " TOO_LARGE, reader->source->name);
    return;
  }

  g_autoptr (GString) bare = g_string_new ("#line 1 ");
  append_quoted (bare, path);
  append_without_comments (bare, code);
  reader->path = path;
  g_ptr_array_add (reader->open_files, g_canonicalize_filename (path, NULL));
  gst_clv_replace_directives (text, bare->str, replace_directive, reader);
  g_ptr_array_remove_index (reader->open_files, reader->open_files->len - 1);
  reader->path = includer;
}

static GHashTable *
collect_words (const gchar *text)
{
  GHashTable *words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  while (*text) {
    const gboolean is_line_directive = g_str_has_prefix (text, "#line ");
    const gsize length = is_line_directive ? strcspn (text, "\n") : strspn (text, WORD_CHARACTERS);

    if (length > 0 && !is_line_directive)
      g_hash_table_add (words, g_strndup (text, length));
    text += MAX (length, 1);
  }
  return words;
}

static GstClvSource *
source_new (const gchar *path, const gchar *code, GError **error)
{
  g_autoptr (GstClvSource) source = g_rc_box_new0 (GstClvSource);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) open_files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRegex) directive =
      g_regex_new ("^[\\s\\\\]*+#\\s*+(?:include\\s*+[\"<](?<name>[^\">\\n]++)[\">]|"
                   "pragma\\s++params\\s++(?<defaults>.+)|pragma\\s++output\\s++(?<wish>.+))",
          G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  Reader reader = { source, directive, open_files };

  source->name = g_filename_display_name (path);
  source->defaults = gst_clv_params_new ();
  append_code (&reader, text, path, code);
  if (reader.error) {
    g_propagate_error (error, reader.error);
    return NULL;
  }
  source->words = collect_words (text->str);
  source->text = g_string_free (g_steal_pointer (&text), FALSE);
  return g_steal_pointer (&source);
}

GstClvSource *
gst_clv_source_new_from_file (const gchar *path, GError **error)
{
  const gboolean is_absent_name =
      !strchr (path, G_DIR_SEPARATOR) && !g_file_test (path, G_FILE_TEST_EXISTS);
  const gchar *shipped = is_absent_name ? gst_clv_shipped_effect_find (path) : NULL;

  if (shipped)
    return source_new (path, shipped, error);

  g_autoptr (GError) failure = NULL;
  g_autofree gchar *code = gst_clv_load_text (path, GST_CLV_MAX_SOURCE_SIZE, TOO_LARGE, &failure);
  if (code)
    return source_new (path, code, error);

  g_autofree gchar *printable = g_filename_display_name (path);
  g_autofree gchar *names = is_absent_name ? gst_clv_shipped_effects_list () : NULL;
  g_set_error (error, failure->domain, failure->code, "Cannot read location=%s: %s%s%s", printable,
      failure->message, names ? ", or one of these effects: " : "", names ? names : "");
  return NULL;
}

GstClvSource *
gst_clv_source_new_from_text (const gchar *text, GError **error)
{
  g_autofree gchar *code =
      gst_clv_decode_text (text, strlen (text), GST_CLV_MAX_SOURCE_SIZE, TOO_LARGE, error);

  if (code)
    return source_new ("source", code, error);
  g_prefix_error (error, "Cannot read source: ");
  return NULL;
}

GstClvSource *
gst_clv_source_ref (GstClvSource *source)
{
  return g_rc_box_acquire (source);
}

static void
clear_source (gpointer data)
{
  GstClvSource *source = data;

  g_free (source->name);
  g_free (source->text);
  g_clear_pointer (&source->words, g_hash_table_unref);
  g_array_unref (source->defaults);
}

void
gst_clv_source_unref (GstClvSource *source)
{
  g_rc_box_release_full (source, clear_source);
}
