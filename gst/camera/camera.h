/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A camera's intrinsics and lens coefficients.
 *
 * A ray is (x, y, 1), with x right and y down. Pixel centres are at whole numbers. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_COEFFICIENTS 14
/* In pixels. With the other limits on settings, these keep every point finite as a float. */
#define GST_CLV_MIN_FOCAL_LENGTH 1e-3
#define GST_CLV_MAX_INTRINSIC 1e6

typedef enum {
  GST_CLV_LENS_PLUMB_BOB,   /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tau-x tau-y */
  GST_CLV_LENS_EQUIDISTANT, /* k1 k2 k3 k4 */
  /* k1 k2 p1 p2 k3. RealSense's model, whose tangential terms act on the radially bent ray. */
  GST_CLV_LENS_MODIFIED_BROWN_CONRADY,
} GstClvLensModel;

typedef struct {
  gdouble fx, fy, cx, cy, skew;
  GstClvLensModel model;
  guint n_coefficients;
  gdouble coefficients[GST_CLV_MAX_COEFFICIENTS]; /* Zero past @n_coefficients. */
} GstClvCamera;

/* Sets an error about the settings, or a file that they name. Returns FALSE. */
gboolean gst_clv_refuse (GError **error, const gchar *format, ...) G_GNUC_PRINTF (2, 3);

gboolean gst_clv_all_zero (const gdouble *values, guint count);

/* Fails if @model does not take @count coefficients. None at all is always allowed. */
gboolean gst_clv_camera_set_lens (GstClvCamera *camera, GstClvLensModel model,
    const gdouble *coefficients, guint count, GError **error);
gboolean gst_clv_camera_equal (const GstClvCamera *a, const GstClvCamera *b);
/* Whether ray (x, y) lands on (fx x + cx, fy y + cy). */
gboolean gst_clv_camera_is_pinhole (const GstClvCamera *camera);
/* How far the principal point is from the middle of such a picture, as a share of its side. */
gdouble gst_clv_camera_get_centre_offset (const GstClvCamera *camera, gint width, gint height);
/* For the same picture with @scale_x times the columns and @scale_y times the rows. */
void gst_clv_camera_scale (GstClvCamera *camera, gdouble scale_x, gdouble scale_y);

/* Whether one size is the other scaled, give or take rounding to whole pixels. */
gboolean gst_clv_same_aspect_ratio (gint width, gint height, gint other_width, gint other_height);

G_END_DECLS
