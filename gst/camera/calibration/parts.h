/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Readers for the parts of a camera, which the layouts put together. */

#pragma once

#include "calibration.h"
#include "scope.h"

G_BEGIN_DECLS

/* In intrinsics.c. */

/* The upper left 3x3 of a 3x3, 3x4 or 4x4 matrix. */
gboolean gst_clv_read_matrix (const GstClvNode *node, GstClvCamera *camera, GError **error);
/* Leaves @projection unknown if @matrix is NULL or zeros. @rotation may be NULL. */
gboolean gst_clv_read_projection (const GstClvNode *matrix, const GstClvNode *rotation,
    GstClvProjection *projection, GError **error);
/* If @entry is fx, under any of its names, and its section has a matching cx, returns the label of
 * its key. Else returns NULL. */
gchar *gst_clv_get_focal_label (const GstClvNode *entry);
gboolean gst_clv_read_named_intrinsics (
    const GstClvPlace *place, GstClvCamera *camera, GError **error);
/* Refuses numbers that would give no finite points, blaming @node. */
gboolean gst_clv_check_intrinsics (
    const GstClvNode *node, const GstClvCamera *camera, GError **error);

/* In lens.c. */

/* The coefficients as a list or by name, and their model. Adds the entries that it reads to the set
 * @used, also if they are wrong, and sets @found if there are any. */
gboolean gst_clv_read_lens (const GstClvScope *scope, GstClvCamera *camera, GHashTable *used,
    gboolean *found, GError **error);
gboolean gst_clv_read_lens_list (
    const GstClvNode *list, GstClvLensModel model, GstClvCamera *camera, GError **error);
/* From k1, k2, p1 and so on in @section. */
gboolean gst_clv_read_named_lens (
    const GstClvNode *section, GstClvLensModel model, GstClvCamera *camera, GError **error);
/* Fails if an entry of @section looks like a lens and is not in @used. */
gboolean gst_clv_check_no_lens (const GstClvNode *section, GHashTable *used, GError **error);

/* In lens-model.c. */

/* If the file names a model, sets @model and @is_named; otherwise @model stays as it is. An unknown
 * name is a fault only if the lens @distorts. @inner is the section of the coefficients, or
 * NULL. */
gboolean gst_clv_read_lens_model (const GstClvScope *scope, const GstClvNode *inner,
    gboolean distorts, GstClvLensModel *model, gboolean *is_named, GError **error);
gboolean gst_clv_is_lens_model_name (const gchar *text);

/* In depth-scale.c. */

/* The scale that the file states nearest to a camera's @anchor. */
GstClvDepthScale gst_clv_read_depth_scale (const GstClvNode *anchor);

/* In size.c. */

/* The size of the picture and the part of it that is sent. The intrinsics must be read first. */
gboolean gst_clv_read_size (
    const GstClvScope *scope, GstClvCalibration *calibration, GError **error);
/* From a width and a height in one entry. Does nothing if @node is NULL. */
gboolean gst_clv_read_size_pair (
    const GstClvNode *node, GstClvCalibration *calibration, GError **error);

G_END_DECLS
