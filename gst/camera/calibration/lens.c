/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A lens's coefficients, as a list or by name. */

#include <math.h>
#include <string.h>

#include "parts.h"

#define MAX_NUMBERS 16

static const gchar *const LENS_KEYS[] = { "distortioncoefficients", "distortioncoeffs",
  "distcoeffs", "distcoeff", "distcoefs", "distortion", "dist", "d", "distortioncoeff",
  "distortioncoefficient", "distcoefficients", "distcoef", "distortionparameters",
  "distortionparams", NULL };
/* These keys are too vague to be looked for in the enclosing sections. */
static const gchar *const NEAR_KEYS[] = { "coeffs", "coefficients", "kc", NULL };

/* In OpenCV's order. */
enum {
  K1,
  K2,
  P1,
  P2,
  K3,
  K4,
  K5,
  K6
};
static const gchar *const NAMES[GST_CLV_MAX_COEFFICIENTS][3] = { { "k1" }, { "k2" }, { "p1", "t1" },
  { "p2", "t2" }, { "k3" }, { "k4" }, { "k5" }, { "k6" }, { "s1" }, { "s2" }, { "s3" }, { "s4" },
  { "taux" }, { "tauy" } };

typedef struct {
  const GstClvNode *entries[GST_CLV_MAX_COEFFICIENTS];
  const GstClvNode *first; /* NULL if there is no lens. */
  gdouble values[GST_CLV_MAX_COEFFICIENTS];
} NamedLens;

static gboolean
set_lens (const GstClvNode *node, GstClvCamera *camera, GstClvLensModel model,
    const gdouble *numbers, guint count, GError **error)
{
  g_autoptr (GError) mismatch = NULL;

  /* A ROS driver without coefficients leaves the list empty, whatever model it names. */
  return count == 0 || gst_clv_camera_set_lens (camera, model, numbers, count, &mismatch) ||
      gst_clv_node_fail (node, error, "%s", mismatch->message);
}

gboolean
gst_clv_read_lens_list (
    const GstClvNode *list, GstClvLensModel model, GstClvCamera *camera, GError **error)
{
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  return gst_clv_node_read_numbers (list, numbers, MAX_NUMBERS, &count, error) &&
      set_lens (list, camera, model, numbers, count, error);
}

/* K1 and P1 may also be matrices, and P1 a stereo matcher's penalty. */
static void
find_named (const GstClvScope *scope, NamedLens *lens)
{
  *lens = (NamedLens){ 0 };
  for (guint i = 0; i <= K6 || (lens->first && i < GST_CLV_MAX_COEFFICIENTS); i++) {
    const GstClvNode *entry = gst_clv_scope_find (scope, NAMES[i]);
    const gboolean tangential = i == P1 || i == P2;

    if (!gst_clv_node_get_text (entry) || gst_clv_node_holds_several_values (entry) ||
        (tangential && fabs (gst_clv_node_get_number (entry, 0)) >= 1))
      continue;
    lens->entries[i] = entry;
    lens->first = lens->first ? lens->first : entry;
  }
}

static gboolean
read_named (NamedLens *lens, GError **error)
{
  for (guint i = 0; i < GST_CLV_MAX_COEFFICIENTS; i++) {
    if (lens->entries[i] &&
        !gst_clv_node_read_exactly (lens->entries[i], lens->values + i, 1, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
set_named_fisheye (NamedLens *lens, GstClvCamera *camera, GError **error)
{
  /* VINS counts from k2, since Kannala and Brandt's k1 is always 1. */
  const guint *order =
      lens->entries[K1] ? (const guint[]){ K1, K2, K3, K4 } : (const guint[]){ K2, K3, K4, K5 };
  gdouble numbers[4];

  for (guint i = 0; i < 4; i++) {
    numbers[i] = lens->values[order[i]];
    lens->values[order[i]] = 0;
  }
  for (guint i = 0; i < GST_CLV_MAX_COEFFICIENTS; i++) {
    if (lens->values[i] != 0)
      return gst_clv_node_fail (lens->entries[i], error, "a fisheye lens takes only k1 to k4");
  }
  return set_lens (lens->first, camera, GST_CLV_LENS_EQUIDISTANT, numbers, 4, error);
}

static gboolean
set_named (NamedLens *lens, GstClvLensModel model, GstClvCamera *camera, GError **error)
{
  static const guint counts[] = { 4, 5, 8, 12, GST_CLV_MAX_COEFFICIENTS };
  const guint *count = counts;

  if (model == GST_CLV_LENS_EQUIDISTANT)
    return set_named_fisheye (lens, camera, error);
  while (!gst_clv_all_zero (lens->values + *count, GST_CLV_MAX_COEFFICIENTS - *count))
    count++;
  return set_lens (lens->first, camera, model, lens->values, *count, error);
}

gboolean
gst_clv_read_named_lens (
    const GstClvNode *section, GstClvLensModel model, GstClvCamera *camera, GError **error)
{
  NamedLens lens;

  find_named (&(GstClvScope){ .own = { section } }, &lens);
  return !lens.first || (read_named (&lens, error) && set_named (&lens, model, camera, error));
}

static gboolean
fail_order (const GstClvNode *entry, GError **error)
{
  return gst_clv_node_fail (entry, error,
      "its order of coefficients is unknown. Give them in OpenCV's order as "
      "distortion_coefficients");
}

static gboolean
holds_more_than_zeros (const GstClvNode *node)
{
  const gchar *text = gst_clv_node_get_text (node);
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  if (text || node->alias || gst_clv_node_find (node, "data")) {
    /* An entry with words, such as "lens: 8 mm", is no list of coefficients. */
    return (gst_clv_node_read_numbers (node, numbers, MAX_NUMBERS, &count, NULL) ||
               count == MAX_NUMBERS) &&
        !gst_clv_all_zero (numbers, count);
  }
  for (guint i = 0; i < gst_clv_node_count (node); i++) {
    if (holds_more_than_zeros (node->children->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

/* Fails if the lens's own @section holds a number that would be dropped. */
static gboolean
check_all_used (const GstClvNode *section, GHashTable *used, GError **error)
{
  const gchar *const *harmless = GST_CLV_KEYS ("model", "type", "metricradius", "width", "height");

  /* Thousands of cameras may share the section, so the search has a bound. */
  for (guint i = 0; i < MIN (gst_clv_node_count (section), 2 * MAX_NUMBERS); i++) {
    const GstClvNode *entry = section->children->pdata[i];
    g_autofree gchar *key = gst_clv_fold_key (entry->key ? entry->key : "");

    if (!g_hash_table_contains (used, entry) && !g_strv_contains (harmless, key) &&
        (!gst_clv_node_get_text (entry) || holds_more_than_zeros (entry)))
      return fail_order (entry, error);
  }
  return TRUE;
}

/* Where a camera's coefficients are: in @list or else @named, and perhaps in a @section. */
typedef struct {
  const GstClvNode *section;
  const GstClvNode *list;
  NamedLens named;
} Source;

static void
take_entry (Source *source, const GstClvNode *entry)
{
  if (!entry || gst_clv_is_lens_model_name (gst_clv_node_get_text (entry)))
    return;
  if (gst_clv_node_get_text (entry) || gst_clv_node_holds_several_values (entry)) {
    source->list = entry;
    return;
  }

  const GstClvScope inner = { .own = { entry } };
  source->section = entry;
  source->list = gst_clv_scope_find (
      &inner, GST_CLV_KEYS ("coeffs", "coefficients", "parameters", "params", "values", "d"));
  find_named (&inner, &source->named);
}

static gboolean
is_empty (const GstClvNode *list)
{
  gdouble number = 0;
  guint count = 0;

  return gst_clv_node_read_numbers (list, &number, 1, &count, NULL) && count == 0;
}

static gboolean
is_found (const Source *source)
{
  return source->section || source->named.first || (source->list && !is_empty (source->list));
}

static void
find_source (const GstClvScope *scope, Source *source)
{
  take_entry (source, gst_clv_scope_find (scope, LENS_KEYS));
  if (!is_found (source))
    take_entry (source, gst_clv_scope_find (scope, NEAR_KEYS));
  if (!is_found (source)) {
    find_named (scope, &source->named);
    source->list = source->named.first ? NULL : source->list;
  }
  if (!is_found (source) && !source->list)
    take_entry (source, gst_clv_scope_find_shared (scope, LENS_KEYS));
}

static gboolean
says_fisheye (const GstClvScope *scope)
{
  const gchar *flag = gst_clv_node_get_text (
      gst_clv_scope_find_shared (scope, GST_CLV_KEYS ("fisheye", "isfisheye")));

  return flag && (g_str_equal (flag, "1") || g_ascii_strcasecmp (flag, "true") == 0);
}

static gboolean
read_list (const GstClvScope *scope, const Source *source, GstClvCamera *camera, GError **error)
{
  GstClvLensModel model = GST_CLV_LENS_PLUMB_BOB;
  gboolean is_named = FALSE;
  gdouble numbers[MAX_NUMBERS];
  guint count = 0;

  if (source->list &&
      !gst_clv_node_read_numbers (source->list, numbers, MAX_NUMBERS, &count, error))
    return FALSE;
  if (count == 4 && says_fisheye (scope))
    model = GST_CLV_LENS_EQUIDISTANT;
  return gst_clv_read_lens_model (scope, source->section ? source->section : source->list,
             !gst_clv_all_zero (numbers, count), &model, &is_named, error) &&
      set_lens (source->list, camera, model, numbers, count, error);
}

static gboolean
read_by_name (const GstClvScope *scope, Source *source, GstClvCamera *camera, GError **error)
{
  NamedLens *lens = &source->named;
  const GstClvNode *k0 = gst_clv_scope_find (scope, GST_CLV_KEYS ("k0"));
  GstClvLensModel model = GST_CLV_LENS_PLUMB_BOB;
  gboolean is_named = FALSE;

  if (k0 && !gst_clv_node_holds_several_values (k0))
    return fail_order (k0, error);
  if (!read_named (lens, error) ||
      !gst_clv_read_lens_model (scope, source->section,
          !gst_clv_all_zero (lens->values, GST_CLV_MAX_COEFFICIENTS), &model, &is_named, error))
    return FALSE;

  if (!is_named && lens->values[K4] != 0 && !lens->entries[P1] && !lens->entries[K6]) {
    return gst_clv_node_fail (lens->entries[K4], error,
        "without p1 and p2, this could be a fisheye lens or another. Add the entry "
        "distortion_model, as equidistant or rational_polynomial");
  }
  return set_named (lens, model, camera, error);
}

gboolean
gst_clv_read_lens (const GstClvScope *scope, GstClvCamera *camera, GHashTable *used,
    gboolean *found, GError **error)
{
  Source source = { 0 };

  find_source (scope, &source);
  *found = source.section || source.list || source.named.first;
  g_hash_table_add (used, (gpointer) source.section);
  g_hash_table_add (used, (gpointer) source.list);
  for (guint i = 0; i < GST_CLV_MAX_COEFFICIENTS; i++)
    g_hash_table_add (used, (gpointer) source.named.entries[i]);

  if (source.section && !check_all_used (source.section, used, error))
    return FALSE;
  return source.list || !source.named.first ? read_list (scope, &source, camera, error)
                                            : read_by_name (scope, &source, camera, error);
}

/* Whether a word of @key is k1, or d0 or the like. */
static gboolean
names_a_coefficient (const gchar *key)
{
  for (const gchar *at = key; *at; at++) {
    if (!strchr ("kKdD", *at) || (at > key && g_ascii_isalpha (at[-1])))
      continue;

    const gchar *digit = at + 1 + (at[1] == '_' || at[1] == 'c');
    if (*digit >= '0' && *digit <= '2' && !g_ascii_isalnum (digit[1]))
      return TRUE;
  }
  return FALSE;
}

static gboolean
looks_like_lens (const GstClvNode *entry, GHashTable *used)
{
  g_autofree gchar *key = gst_clv_fold_key (entry->key);
  const GstClvNode *k1 = gst_clv_node_find (entry, "k1");

  if (strstr (key, "undistort") || strstr (key, "distance") || g_str_has_suffix (key, "model") ||
      g_str_has_suffix (key, "type"))
    return FALSE;
  if (strstr (key, "distort") || strstr (key, "kappa") ||
      (gst_clv_node_get_text (k1) && !g_hash_table_contains (used, k1)))
    return TRUE;
  if (gst_clv_node_get_text (entry) && !gst_clv_node_holds_several_values (entry))
    return names_a_coefficient (entry->key);
  return strstr (key, "dist") || strstr (key, "coef") || strstr (key, "radial") ||
      strstr (key, "tangential") || (g_str_equal (key, "lens") && !entry->entries);
}

gboolean
gst_clv_check_no_lens (const GstClvNode *section, GHashTable *used, GError **error)
{
  for (guint i = 0; i < gst_clv_node_count (section); i++) {
    const GstClvNode *entry = section->children->pdata[i];

    if (entry->key && !g_hash_table_contains (used, entry) && looks_like_lens (entry, used) &&
        holds_more_than_zeros (entry))
      return fail_order (entry, error);
  }
  return TRUE;
}
