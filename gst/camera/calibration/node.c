/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "node.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

#define SEPARATORS " \t\r\n,;[]()\""
#define MAX_QUOTED_BYTES 40
#define MAX_TEXT_SIZE 4096

typedef struct {
  const GstClvNode *entry; /* The node that errors name. */
  gdouble *numbers;
  guint capacity;
  guint count;
} NumberReader;

GstClvNode *
gst_clv_node_new (GstClvNode *parent, const gchar *key, guint line)
{
  GstClvNode *node = g_new0 (GstClvNode, 1);

  *node = (GstClvNode){ .line = line, .parent = parent };
  if (key)
    node->key = g_utf8_make_valid (key, (gssize) MIN (strlen (key), GST_CLV_MAX_KEY_SIZE));
  if (!parent)
    return node;

  node->depth = parent->depth + 1;
  if (!parent->children)
    parent->children = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_clv_node_free);
  g_ptr_array_add (parent->children, node);

  if (key) {
    g_autofree gchar *folded = gst_clv_fold_key (node->key);
    if (!parent->entries)
      parent->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

    GstClvNode *first = g_hash_table_lookup (parent->entries, folded);
    if (first)
      first->repeat = node;
    else
      g_hash_table_insert (parent->entries, g_steal_pointer (&folded), node);
  }
  return node;
}

gboolean
gst_clv_node_check_depth (const GstClvNode *node, GError **error)
{
  return node->depth <= GST_CLV_MAX_NESTING ||
      gst_clv_node_fail (&(GstClvNode){ .line = node->line }, error,
          "it is nested more than %d deep, as no calibration is", GST_CLV_MAX_NESTING);
}

/* Long texts are replaced, since many cameras could share one value and each would parse it anew.
 * No value of a calibration is that long. */
void
gst_clv_node_set_text (GstClvNode *node, const gchar *text, gsize size)
{
  node->text = size > MAX_TEXT_SIZE ? g_strdup ("<over-" G_STRINGIFY (MAX_TEXT_SIZE) "-bytes>")
                                    : g_strndup (text, size);
}

void
gst_clv_node_free (GstClvNode *node)
{
  g_clear_pointer (&node->entries, g_hash_table_unref);
  g_clear_pointer (&node->children, g_ptr_array_unref);
  g_free (node->key);
  g_free (node->text);
  g_free (node);
}

gchar *
gst_clv_fold_key (const gchar *key)
{
  GString *folded = g_string_new (NULL);

  for (; *key; key++) {
    if (g_ascii_isalnum (*key))
      g_string_append_c (folded, g_ascii_tolower (*key));
  }
  return g_string_free (folded, FALSE);
}

static const GstClvNode *
resolve (const GstClvNode *node)
{
  return node->alias ? node->alias : node;
}

const GstClvNode *
gst_clv_node_find (const GstClvNode *mapping, const gchar *folded_key)
{
  GHashTable *entries = mapping ? resolve (mapping)->entries : NULL;

  return entries ? g_hash_table_lookup (entries, folded_key) : NULL;
}

const GstClvNode *
gst_clv_node_find_joined (const GstClvNode *mapping, const gchar *start, const gchar *end)
{
  gchar key[GST_CLV_MAX_KEY_SIZE + 1];

  g_strlcpy (key, start, sizeof key);
  return g_strlcat (key, end, sizeof key) < sizeof key ? gst_clv_node_find (mapping, key) : NULL;
}

const gchar *
gst_clv_node_get_text (const GstClvNode *node)
{
  return node ? resolve (node)->text : NULL;
}

gboolean
gst_clv_node_fail (const GstClvNode *node, GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, "line %u%s%s: %s",
      node->line, node->key ? ", " : "", node->key ? node->key : "", cause);
  return FALSE;
}

static gboolean
read_scalar (NumberReader *reader, const GstClvNode *scalar, GError **error)
{
  const GstClvNode place = { .line = scalar->line, .key = reader->entry->key };

  for (const gchar *text = scalar->text + strspn (scalar->text, SEPARATORS); *text;
       text += strspn (text, SEPARATORS)) {
    const gsize length = strcspn (text, SEPARATORS);
    gchar *end = NULL;
    const gdouble number = g_ascii_strtod (text, &end);

    if (end != text + length || !isfinite (number)) {
      g_autofree gchar *word = g_utf8_make_valid (text, (gssize) MIN (length, MAX_QUOTED_BYTES));
      return gst_clv_node_fail (
          &place, error, "'%s' is not a finite number. Write numbers like -0.25 or 5.2e+02", word);
    }
    if (reader->count == reader->capacity) {
      return gst_clv_node_fail (reader->entry, error,
          "it has more than %u numbers. Check that decimals follow a point, not a comma",
          reader->capacity);
    }
    reader->numbers[reader->count++] = number;
    text = end;
  }
  return TRUE;
}

/* Each item of a list must give a number, which also bounds the work that aliases can ask for. */
static gboolean
read_value (NumberReader *reader, const GstClvNode *node, guint levels, GError **error)
{
  node = resolve (node);
  if (g_strcmp0 (node->text, "null") == 0)
    return TRUE;
  if (node->text)
    return read_scalar (reader, node, error);
  if (node->entries || levels == 0)
    return gst_clv_node_fail (reader->entry, error, "it is not a list of numbers, nor has 'data'");

  for (guint i = 0; i < gst_clv_node_count (node); i++) {
    const guint before = reader->count;

    if (!read_value (reader, node->children->pdata[i], levels - 1, error))
      return FALSE;
    if (reader->count == before)
      return gst_clv_node_fail (reader->entry, error, "item %u is empty. Give a number", i + 1);
  }
  return TRUE;
}

gboolean
gst_clv_node_read_numbers (
    const GstClvNode *node, gdouble *numbers, guint capacity, guint *count, GError **error)
{
  const GstClvNode *data = gst_clv_node_find (node, "data");
  const GstClvNode *repeat = data && data->repeat ? data->repeat : node->repeat;
  NumberReader reader = { .entry = node, .capacity = capacity };

  if (repeat && repeat->line == node->line)
    return gst_clv_node_fail (node, error, "it is given twice. Keep one");
  if (repeat)
    return gst_clv_node_fail (node, error, "it is given again on line %u. Keep one", repeat->line);

  reader.numbers = numbers;
  const gboolean read = read_value (&reader, data ? data : node, 2, error);
  *count = reader.count;
  return read;
}

gboolean
gst_clv_node_read_exactly (const GstClvNode *node, gdouble *numbers, guint count, GError **error)
{
  guint found = 0;

  return gst_clv_node_read_numbers (node, numbers, count, &found, error) &&
      (found == count ||
          gst_clv_node_fail (node, error, "it has %u numbers, but needs %u", found, count));
}

gboolean
gst_clv_node_read_entry (const GstClvNode *mapping, const gchar *folded_key, gdouble *numbers,
    guint count, GError **error)
{
  const GstClvNode *entry = gst_clv_node_find (mapping, folded_key);

  return entry ? gst_clv_node_read_exactly (entry, numbers, count, error)
               : gst_clv_node_fail (mapping, error, "'%s' is missing", folded_key);
}

gdouble
gst_clv_node_get_number (const GstClvNode *node, gdouble otherwise)
{
  gdouble number = 0;

  return node && gst_clv_node_read_exactly (node, &number, 1, NULL) ? number : otherwise;
}

gboolean
gst_clv_node_holds_several_values (const GstClvNode *node)
{
  const gchar *text = gst_clv_node_get_text (node);

  if (text)
    return strchr (text, ' ') != NULL;
  return !resolve (node)->entries || gst_clv_node_find (node, "data");
}
