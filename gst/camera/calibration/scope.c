/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scope.h"

#include <string.h>

/* Names of sections that hold only a part of a camera. Where one name contains another, the longer
 * is first. */
static const gchar *const PART_NAMES[] = { "cameraintrinsics", "intrinsicparameters",
  "projectionparameters", "intrinsics", "intrinsic", "cameramatrix", NULL };

gchar *
gst_clv_get_label (const gchar *folded_key, const gchar *stem)
{
  if (g_str_has_prefix (folded_key, stem))
    return g_strdup (folded_key + strlen (stem));
  if (g_str_has_suffix (folded_key, stem))
    return g_strndup (folded_key, strlen (folded_key) - strlen (stem));
  return NULL;
}

void
gst_clv_scope_init (GstClvScope *scope, const GstClvNode *section, const gchar *label)
{
  g_autofree gchar *name = gst_clv_fold_key (section->key ? section->key : "");
  g_autofree gchar *rest = NULL;

  for (const gchar *const *part = PART_NAMES; *part && !rest; part++)
    rest = gst_clv_get_label (name, *part);

  scope->own.section = section;
  scope->around.section = section->key && !*label && (rest || *name) ? section->parent : NULL;
  g_strlcpy (scope->own.label, label, sizeof scope->own.label);
  g_strlcpy (scope->around.label, rest ? rest : name, sizeof scope->around.label);
}

static const GstClvNode *
find_labelled (const GstClvNode *section, const gchar *const *keys, const gchar *label)
{
  const GstClvNode *entry = NULL;

  for (; *keys && section && !entry; keys++) {
    entry = *label ? gst_clv_node_find_joined (section, *keys, label)
                   : gst_clv_node_find (section, *keys);
    if (!entry && *label)
      entry = gst_clv_node_find_joined (section, label, *keys);
  }
  return entry;
}

const GstClvNode *
gst_clv_place_find (const GstClvPlace *place, const gchar *const *keys)
{
  return find_labelled (place->section, keys, place->label);
}

const GstClvNode *
gst_clv_scope_find (const GstClvScope *scope, const gchar *const *keys)
{
  const GstClvNode *entry = gst_clv_place_find (&scope->own, keys);

  if (!entry)
    entry = gst_clv_place_find (&scope->around, keys);
  return entry == scope->own.section ? NULL : entry;
}

const GstClvNode *
gst_clv_scope_find_shared (const GstClvScope *scope, const gchar *const *keys)
{
  const GstClvNode *entry = gst_clv_scope_find (scope, keys);

  for (const GstClvNode *above = scope->own.section; above && !entry; above = above->parent)
    entry = find_labelled (above, keys, "");
  return entry;
}
