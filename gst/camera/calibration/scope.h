/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a file may keep the entries that belong to one camera. */

#pragma once

#include "node.h"

G_BEGIN_DECLS

/* A section, and the label that the camera's keys have there: M1 and D1, left_camera_matrix, or
 * Camera.fx. */
typedef struct {
  const GstClvNode *section;
  gchar label[GST_CLV_MAX_KEY_SIZE + 1];
} GstClvPlace;

/* The camera's own section, and the section around it. In the outer section the label comes from
 * the name of the own section, so that depth_intrinsic has the neighbour depth_distortion. */
typedef struct {
  GstClvPlace own, around;
} GstClvScope;

/* A list of folded keys. The first key that a file has counts. */
#define GST_CLV_KEYS(...) ((const gchar *const[]){ __VA_ARGS__, NULL })

void gst_clv_scope_init (GstClvScope *scope, const GstClvNode *section, const gchar *label);

const GstClvNode *gst_clv_place_find (const GstClvPlace *place, const gchar *const *keys);
const GstClvNode *gst_clv_scope_find (const GstClvScope *scope, const gchar *const *keys);
/* Also looks without a label, and in all enclosing sections, for entries that a file may state once
 * for all its cameras. */
const GstClvNode *gst_clv_scope_find_shared (const GstClvScope *scope, const gchar *const *keys);

/* The text of @folded_key before or after @stem, which may be empty. NULL if the key neither starts
 * nor ends with @stem. */
gchar *gst_clv_get_label (const gchar *folded_key, const gchar *stem);

G_END_DECLS
