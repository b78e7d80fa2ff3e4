/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "labels.h"

#define FRAMES_BEFORE_WARNING 100
/* A warning stops listing labels once the list has this many bytes. */
#define LISTED_BYTES 500

gboolean
gst_clv_labels_are_set (const gchar *roi_type)
{
  return roi_type && roi_type[strspn (roi_type, ", \t")];
}

/* Detectors take labels from text files, and some keep the ends of their lines. */
static gchar *
fold (const gchar *label)
{
  g_autofree gchar *valid = g_utf8_make_valid (label ? label : "", -1);

  return g_utf8_casefold (g_strstrip (valid), -1);
}

static gboolean
selects (const gchar *roi_type, const gchar *label)
{
  g_autofree gchar *all = fold (roi_type), *folded = fold (label);
  g_auto (GStrv) wanted = g_strsplit (all, ",", -1);

  for (gchar **one = wanted; *one; one++) {
    if (g_str_equal (g_strstrip (*one), "*") || (**one && g_str_equal (*one, folded)))
      return TRUE;
  }
  return FALSE;
}

void
gst_clv_label_watch_clear (GstClvLabelWatch *watch)
{
  g_free (watch->roi_type);
  g_clear_pointer (&watch->seen, g_hash_table_unref);
  *watch = (GstClvLabelWatch){ 0 };
}

gboolean
gst_clv_label_watch_select (GstClvLabelWatch *watch, const gchar *roi_type, const gchar *label)
{
  const gchar *name = label ? label : "";
  gpointer is_selected;

  if (!watch->seen || !g_str_equal (roi_type, watch->roi_type)) {
    gst_clv_label_watch_clear (watch);
    watch->roi_type = g_strdup (roi_type);
    watch->seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  }
  if (!g_hash_table_lookup_extended (watch->seen, name, NULL, &is_selected)) {
    is_selected = GINT_TO_POINTER (selects (roi_type, name));
    g_hash_table_insert (watch->seen, g_strdup (name), is_selected);
  }
  watch->frame_has_others |= !is_selected;
  return is_selected != NULL;
}

static gboolean
is_selected_by (gpointer label, gpointer value, gpointer roi_type)
{
  return value && selects (roi_type, label);
}

static void
list_if_unselected (gpointer label, gpointer is_selected, gpointer data)
{
  GString *list = data;
  g_autofree gchar *valid = g_utf8_make_valid (label, -1);

  if (!is_selected && list->len < LISTED_BYTES)
    g_string_append_printf (list, "%s\"%s\"", list->len ? ", " : "", valid);
}

void
gst_clv_label_watch_review (GstClvLabelWatch *watch, GstElement *element, gboolean is_end)
{
  watch->frames_with_others += watch->frame_has_others;
  watch->frame_has_others = FALSE;
  if (watch->is_reviewed || watch->frames_with_others < (is_end ? 1 : FRAMES_BEFORE_WARNING))
    return;

  g_autoptr (GString) missing = g_string_new (NULL), others = g_string_new (NULL);
  g_auto (GStrv) wanted = g_strsplit (watch->roi_type, ",", -1);

  for (gchar **one = wanted; *one; one++) {
    if (*g_strstrip (*one) && !g_hash_table_find (watch->seen, is_selected_by, *one))
      list_if_unselected (*one, NULL, missing);
  }
  g_hash_table_foreach (watch->seen, list_if_unselected, others);
  /* Labels that have come once cannot go missing, so one review is enough. */
  watch->is_reviewed = TRUE;
  if (missing->len > 0) {
    GST_ELEMENT_WARNING (element, RESOURCE, SETTINGS,
        ("roi-type asks for %s, which no detection has had so far, while those labelled %s were "
         "left as they are. If those are meant, give their labels, with commas between, or *.",
            missing->str, others->str),
        (NULL));
  }
}
