/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Affine maps of points, from numbers or a buffer's meta. */

#pragma once

#include <CL/cl_platform.h>
#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CLV_TRANSFORM_META "GstClvTransformMeta"

/* [M | b] */
typedef struct {
  gdouble rows[3][4];
} GstClvTransform;

#define GST_CLV_TRANSFORM_IDENTITY \
  ((GstClvTransform){ { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } })

/* The Affine of kernels/clvision/affine.cl. */
typedef struct {
  cl_float at[12];
} GstClvAffine;

GstClvAffine gst_clv_affine_from_transform (const GstClvTransform *transform);

/* From 12 or 16 numbers, row by row, or none for the identity. Errors name @source. */
gboolean gst_clv_transform_from_numbers (GstClvTransform *transform, const gdouble *numbers,
    guint count, const gchar *source, GError **error);

/* Does nothing if the application has registered the meta already. */
void gst_clv_transform_meta_register (void);
/* A meta stays on the cloud that it has moved, for applications to read. This function marks the
 * meta of the writable @buffer as applied. The mark lapses if the meta's numbers change. */
void gst_clv_transform_meta_mark_applied (GstBuffer *buffer);
/* Whether @buffer has a meta that is still to be applied. */
gboolean gst_clv_transform_meta_is_pending (GstBuffer *buffer);
/* Gives the writable @buffer a tracker's meta, in place of one that is pending. Returns the meta's
 * array of numbers. */
const GValue *gst_clv_transform_meta_set (
    GstBuffer *buffer, const GstClvTransform *pose, gboolean is_tracked);
/* Returns whether the pending meta comes from a tracker. *@is_tracked gets that meta's field
 * `tracked`, or TRUE if there is no such meta. */
gboolean gst_clv_transform_meta_get_tracked (GstBuffer *buffer, gboolean *is_tracked);
/* Reads @transform from the pending meta of @buffer. Without such a meta, @transform is
 * unchanged. */
gboolean gst_clv_transform_from_meta (
    GstClvTransform *transform, GstBuffer *buffer, GError **error);

G_END_DECLS
