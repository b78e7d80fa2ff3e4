/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A file's depth scale. Tools give it in metres a unit, millimetres a unit, or units a metre. */

#include <math.h>
#include <string.h>

#include "parts.h"

/* Parts of folded keys. A key counts with its section's name before it, as Depth: {scale: 5000}. */
static const gchar *const STEMS[] = { "depthmapfactor", "depthmapscale", "depthscal", "depthfactor",
  "factordepth", "depthunit", NULL };
/* In BOP's camera.json: the size, the four intrinsics and the scale. */
#define N_BOP_CAMERA_KEYS 7
/* Replica's camera.json has a bare "scale". A "scale" below this is a picture's or a scene's. */
#define MIN_UNITS_A_METRE 100

static gboolean
is_scale (const GstClvNode *entry)
{
  g_autofree gchar *key = gst_clv_fold_key (entry->key);
  g_autofree gchar *section = gst_clv_fold_key (entry->parent->key ? entry->parent->key : "");
  g_autofree gchar *name = g_strconcat (g_str_equal (section, "depth") ? section : "", key, NULL);
  gboolean matches = FALSE;

  for (const gchar *const *stem = STEMS; *stem; stem++)
    matches |= strstr (name, *stem) != NULL;

  /* A scale that cannot be read counts too, so that it is refused and not dropped. */
  const gdouble number = gst_clv_node_get_number (entry, -1);
  matches |= g_str_equal (key, "scale") && number >= MIN_UNITS_A_METRE &&
      gst_clv_node_find (entry->parent, "fx");
  return matches && !strstr (key, "min") && !strstr (key, "max") &&
      (number > 0 || (number < 0 && g_ascii_isdigit (*entry->text)) ||
          g_str_has_suffix (key, "depthmapfactor"));
}

static const GstClvNode *
search (const GstClvNode *section, const GstClvNode *searched)
{
  const GstClvNode *found = NULL;

  for (guint i = 0; !found && i < gst_clv_node_count (section); i++) {
    const GstClvNode *child = section->children->pdata[i];

    if (child != searched)
      found = child->key && child->text && is_scale (child) ? child : search (child, NULL);
  }
  return found;
}

static gdouble
get_metres (const GstClvNode *entry, const GstClvNode *camera, gdouble stated)
{
  g_autofree gchar *key = gst_clv_fold_key (entry->key);
  const gboolean is_plain = g_str_equal (key, "depthscale");
  const gboolean is_bop = gst_clv_node_find (entry->parent, "camk") ||
      (gst_clv_node_count (entry->parent) == N_BOP_CAMERA_KEYS &&
          gst_clv_node_find (entry->parent, "cx") && gst_clv_node_find (entry->parent, "width"));

  /* ORB-SLAM and stella_vslam divide raw depths by the scale. */
  if (g_str_has_suffix (key, "depthmapfactor"))
    return 1 / stated;
  /* BOP gives millimetres a unit, and RealSense metres. A scale outside their usual ranges was
   * probably copied from another tool. */
  if (is_plain && is_bop && stated >= 0.01 && stated <= 10)
    return stated / 1000;
  if (is_plain && gst_clv_node_find (camera, "ppx") && stated < 0.01)
    return stated;

  const gboolean may_mean_millimetres = fabs (stated * 1000 - 1) < 1e-4 ||
      fabs (stated - 1) < 1e-4 || fabs (stated / 1000 - 1) < 1e-4;
  return may_mean_millimetres ? 0.001 : 0;
}

GstClvDepthScale
gst_clv_read_depth_scale (const GstClvNode *anchor)
{
  const GstClvNode *entry = NULL, *searched = NULL;

  for (const GstClvNode *around = anchor; around->parent && !entry; around = around->parent) {
    entry = search (around->parent, searched);
    searched = around->parent;
  }
  if (!entry)
    return (GstClvDepthScale){ 0 };

  const gdouble stated = gst_clv_node_get_number (entry, 0);
  return (GstClvDepthScale){ entry->line, stated,
    stated > 0 ? get_metres (entry, anchor->parent, stated) : 0 };
}
