/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tree that a calibration file becomes, whatever its syntax. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_NESTING 64
/* In bytes. Longer keys are cut. */
#define GST_CLV_MAX_KEY_SIZE 256

typedef struct _GstClvNode GstClvNode;

struct _GstClvNode {
  guint line;
  guint depth; /* The count of its ancestors. */
  gchar *key;  /* In the parent, if that is a mapping. */
  GstClvNode *parent;
  const GstClvNode *repeat; /* A later entry of the parent with the same folded key. */
  const GstClvNode *alias;  /* The earlier node that this one stands for. */

  gchar *text;         /* Of a scalar. */
  GPtrArray *children; /* Of a list or a mapping. */
  GHashTable *entries; /* Of a mapping, by folded key. */
};

/* @parent, which may be NULL, owns the node. With a @key the parent becomes a mapping. */
GstClvNode *gst_clv_node_new (GstClvNode *parent, const gchar *key, guint line);
/* Fails if @node lies too deep to be a list or a mapping. */
gboolean gst_clv_node_check_depth (const GstClvNode *node, GError **error);
/* Makes @node a scalar. */
void gst_clv_node_set_text (GstClvNode *node, const gchar *text, gsize size);
void gst_clv_node_free (GstClvNode *node);

static inline guint
gst_clv_node_count (const GstClvNode *node)
{
  return node->children ? node->children->len : 0;
}

/* NULL if @node is NULL or has no such child. */
static inline const GstClvNode *
gst_clv_node_get_child (const GstClvNode *node, guint index)
{
  return node && index < gst_clv_node_count (node) ? node->children->pdata[index] : NULL;
}

/* Lower-case letters and digits only, so that cameraMatrix and camera_matrix are one key. */
gchar *gst_clv_fold_key (const gchar *key);

/* The entry of @mapping with that folded key. NULL if it has none, or is no mapping. */
const GstClvNode *gst_clv_node_find (const GstClvNode *mapping, const gchar *folded_key);
/* The same for the key that is @start followed by @end. */
const GstClvNode *gst_clv_node_find_joined (
    const GstClvNode *mapping, const gchar *start, const gchar *end);
/* The text of a scalar, else NULL. */
const gchar *gst_clv_node_get_text (const GstClvNode *node);

/* Reads up to @capacity finite numbers from a scalar, a list, a list of rows, or a mapping with one
 * of those under "data". */
gboolean gst_clv_node_read_numbers (
    const GstClvNode *node, gdouble *numbers, guint capacity, guint *count, GError **error);

/* As _read_numbers(), for exactly @count numbers. */
gboolean gst_clv_node_read_exactly (
    const GstClvNode *node, gdouble *numbers, guint count, GError **error);
/* The same for an entry of @mapping, which must be there. */
gboolean gst_clv_node_read_entry (const GstClvNode *mapping, const gchar *folded_key,
    gdouble *numbers, guint count, GError **error);
/* @otherwise if @node is NULL or is not one number. */
gdouble gst_clv_node_get_number (const GstClvNode *node, gdouble otherwise);
/* Tells a matrix from a coefficient such as k1, and from a section called "intrinsics". */
gboolean gst_clv_node_holds_several_values (const GstClvNode *node);

/* Sets an error that begins with the node's line and key. Returns FALSE. */
gboolean gst_clv_node_fail (const GstClvNode *node, GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (3, 4);

G_END_DECLS
