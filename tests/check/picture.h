/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pictures as plain doubles, to and from buffers, by GStreamer's description of each format. */

#pragma once

#include "support.h"

G_BEGIN_DECLS

typedef struct {
  gint width;
  gint height;
  gdouble *values;
} ClvPlane;

typedef struct {
  GstCaps *caps;
  gboolean is_array;
  GstVideoInfo info; /* Unless it is an array. */
  gdouble full_scale;
  guint n_planes;
  ClvPlane planes[4]; /* One for each component: R, G, B, A or Y, U, V, A. */
} ClvPicture;

/* @format is a video format, or F32x1 to F32x4, and may be followed by ", more caps fields".
 * All values are 0. */
ClvPicture *clv_picture_new (const gchar *format, gint width, gint height);
ClvPicture *clv_picture_new_like (const ClvPicture *picture);
void clv_picture_free (ClvPicture *picture);

static inline gdouble *
clv_plane_at (const ClvPlane *plane, gint x, gint y)
{
  return &plane->values[(gsize) y * plane->width + x];
}

void clv_plane_fill (ClvPlane *plane, gdouble value);
void clv_picture_randomize (ClvPicture *picture, GRand *random);

/* Each plane of video starts @padding bytes late and each row is that much longer, as a
 * GstVideoMeta then says. Bytes outside the picture are 0xFF. */
GstBuffer *clv_picture_to_buffer (const ClvPicture *picture, gint padding);
void clv_picture_read_buffer (ClvPicture *picture, GstBuffer *buffer);

/* What the harness makes of @picture, in the same format. Sends its caps first. */
ClvPicture *clv_picture_process (GstHarness *harness, const ClvPicture *picture, gint padding);

/* Fails unless all values agree within @tolerance. NaN equals NaN. */
void clv_picture_expect (
    const ClvPicture *actual, const ClvPicture *expected, gdouble tolerance, const gchar *what);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvPicture, clv_picture_free)

G_END_DECLS
