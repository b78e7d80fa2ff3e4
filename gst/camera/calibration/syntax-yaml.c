/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* YAML and JSON, with the liberties that OpenCV and ROS take. */

#include <yaml.h>

#include "syntax.h"

/* OpenCV needs no space after a key's colon. */
#define KEY_WITHOUT_SPACE "(?:^|[{,]) *+[A-Za-z_][\\w.]*+:(?=[-+.\\d[{!])"
#define MEANT_AS_CALIBRATION \
  "\\A\\s*+(?:{|\\[\\s*+[[{])|!!opencv-matrix|^ *+(?:[KkRT]|(?:Camera\\d?\\.)?fx|" \
  "(?i:camera_?matrix|intrinsics|intrinsic_?matrix|rotation)) *+:"

typedef struct {
  GstClvNode *current; /* The open list or mapping. */
  guint first_line;
  gboolean in_mapping[GST_CLV_MAX_NESTING + 1];
  gchar *open_anchors[GST_CLV_MAX_NESTING + 1];
  GHashTable *anchors;
  gchar *key;
  guint key_line;
} Builder;

static gboolean
fail_at (guint line, const gchar *cause, GError **error)
{
  return gst_clv_node_fail (&(GstClvNode){ .line = line }, error, "%s", cause);
}

static GstClvNode *
add_value (Builder *builder, guint line)
{
  g_autofree gchar *key = g_steal_pointer (&builder->key);

  return gst_clv_node_new (builder->current, key, key ? builder->key_line : line);
}

static gboolean
take_key (Builder *builder, const yaml_event_t *event, guint line, GError **error)
{
  if (event->type != YAML_SCALAR_EVENT)
    return fail_at (line, "a key is not a plain name", error);

  builder->key = g_strdup ((const gchar *) event->data.scalar.value);
  builder->key_line = line;
  if (g_str_equal (builder->key, "<<"))
    return fail_at (line, "merge keys (<<) are not read. Write the entries out", error);
  return TRUE;
}

static gboolean
open_collection (Builder *builder, const yaml_event_t *event, guint line, GError **error)
{
  const gboolean mapping = event->type == YAML_MAPPING_START_EVENT;
  const yaml_char_t *anchor =
      mapping ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
  GstClvNode *node = add_value (builder, line);

  if (!gst_clv_node_check_depth (node, error))
    return FALSE;
  builder->current = node;
  builder->in_mapping[builder->current->depth] = mapping;
  builder->open_anchors[builder->current->depth] = g_strdup ((const gchar *) anchor);
  return TRUE;
}

/* An anchor counts only once its node is whole, so no node can contain itself. */
static void
close_collection (Builder *builder)
{
  gchar *anchor = g_steal_pointer (&builder->open_anchors[builder->current->depth]);

  if (anchor)
    g_hash_table_insert (builder->anchors, anchor, builder->current);
  builder->current = builder->current->parent;
}

static gboolean
take_event (Builder *builder, const yaml_event_t *event, GError **error)
{
  const guint line = builder->first_line + event->start_mark.line;
  GstClvNode *node = NULL;

  if (builder->in_mapping[builder->current->depth] && !builder->key &&
      event->type != YAML_MAPPING_END_EVENT)
    return take_key (builder, event, line, error);

  switch (event->type) {
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
      return open_collection (builder, event, line, error);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      close_collection (builder);
      return TRUE;
    case YAML_SCALAR_EVENT:
      node = add_value (builder, line);
      gst_clv_node_set_text (
          node, (const gchar *) event->data.scalar.value, event->data.scalar.length);
      if (event->data.scalar.anchor)
        g_hash_table_insert (
            builder->anchors, g_strdup ((gchar *) event->data.scalar.anchor), node);
      return TRUE;
    case YAML_ALIAS_EVENT:
      node = add_value (builder, line);
      node->alias = g_hash_table_lookup (builder->anchors, event->data.alias.anchor);
      return node->alias || fail_at (line, "an alias has no anchor before it", error);
    default:
      return TRUE;
  }
}

static guint
count_lines (const gchar *text, gsize size)
{
  guint lines = 0;

  for (gsize i = 0; i < size; i++)
    lines += text[i] == '\n';
  return lines;
}

static gboolean
fail_yaml (const yaml_parser_t *parser, const gchar *text, guint first_line, GError **error)
{
  const gsize line = parser->error == YAML_READER_ERROR ? count_lines (text, parser->problem_offset)
                                                        : parser->problem_mark.line;
  g_autofree gchar *cause = g_strdup_printf ("this is not valid YAML or JSON: %s", parser->problem);

  return fail_at (first_line + line, cause, error);
}

/* Adds the document in @text to @root, or nothing if it fails. */
static gboolean
parse_yaml (GstClvNode *root, const gchar *text, gsize size, guint first_line, GError **error)
{
  g_autoptr (GHashTable) anchors = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Builder builder = { .current = root, .first_line = first_line, .anchors = anchors };
  const guint earlier = gst_clv_node_count (root);
  gboolean parsed = TRUE;
  yaml_parser_t parser;

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const guchar *) text, size);
  for (gboolean ended = FALSE; parsed && !ended;) {
    yaml_event_t event;

    parsed = yaml_parser_parse (&parser, &event) ? take_event (&builder, &event, error)
                                                 : fail_yaml (&parser, text, first_line, error);
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete (&event);
  }
  yaml_parser_delete (&parser);

  g_free (builder.key);
  for (guint depth = 0; depth <= builder.current->depth; depth++)
    g_free (builder.open_anchors[depth]);
  if (!parsed && root->children)
    g_ptr_array_set_size (root->children, (gint) earlier);
  return parsed;
}

static gchar *
find_document_end (gchar *text)
{
  while (*text && !(starts_with (text, "---") && strchr (GST_CLV_BLANKS, text[3])))
    text = next_line (text);
  return text;
}

/* Each document is parsed alone, because a topic's echo may begin or end in mid-message. */
static gboolean
parse_yaml_stream (GstClvDocuments *documents, gchar *text, GError **error)
{
  guint line = 1;

  for (gchar *start = text; *start;) {
    gchar *end = find_document_end (start);
    const guint earlier = gst_clv_node_count (documents->root);
    const gboolean may_be_cut = (start == text) != (*end == '\0');
    g_autoptr (GError) failure = NULL;

    if (!parse_yaml (documents->root, start, end - start, line, &failure) && !may_be_cut) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    if (failure && !documents->skipped)
      documents->skipped = g_steal_pointer (&failure);

    documents->open_ended = *end == '\0' && gst_clv_node_count (documents->root) > earlier;
    line += count_lines (start, end - start);
    start = *end ? end + strlen ("---") : end;
  }
  return TRUE;
}

/* OpenCV reads and writes JSON with the comments of C. */
static void
blank_json_comments (gchar *text)
{
  for (gboolean quoted = FALSE; *text; text++) {
    if (*text == '"') {
      quoted = !quoted;
    } else if (quoted) {
      text += text[0] == '\\' && text[1];
    } else if (starts_with (text, "//")) {
      blank_out (text, next_line (text));
    } else if (starts_with (text, "/*")) {
      const gchar *end = strstr (text + 2, "*/");
      if (!end)
        return;
      blank_out (text, end + 2);
    }
  }
}

/* libyaml knows neither OpenCV's \' nor JSON's surrogate pairs. No number or key has them. */
static void
defuse_escapes (gchar *text)
{
  for (text = strchr (text, '\\'); text && text[1]; text = strchr (text + 2, '\\')) {
    if (text[1] == '\'')
      text[0] = ' ';
    else if (text[1] == 'u' && g_ascii_tolower (text[2]) == 'd' && text[3] >= '8')
      text[2] = '0';
  }
}

gboolean
gst_clv_parse_yaml (GstClvDocuments *documents, gchar *text, GError **error)
{
  const gchar first = text[strspn (text, GST_CLV_BLANKS)];
  g_autoptr (GError) failure = NULL;

  if (first == '{' || first == '[' || first == '/')
    blank_json_comments (text);
  defuse_escapes (text);

  g_autofree gchar *spaced = replace_matches (text, KEY_WITHOUT_SPACE, "\\0 ");
  if (parse_yaml_stream (documents, spaced, &failure) && !documents->skipped)
    return TRUE;

  /* A file that does not look like a calibration is reported as an unknown layout, since "bad YAML"
   * would mislead. */
  if (!has_match (spaced, MEANT_AS_CALIBRATION)) {
    g_clear_error (&documents->skipped);
    g_clear_pointer (&documents->root->children, g_ptr_array_unref);
    return TRUE;
  }
  if (!failure)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
