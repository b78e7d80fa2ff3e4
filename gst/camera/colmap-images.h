/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* COLMAP's images.txt. Each picture has a line "id qw qx qy qz x y z camera name", whose pose leads
 * from the world to the camera, and then a line of its features. The pictures come in any order,
 * and those that COLMAP could not place are left out. */

#pragma once

#include "clvision/filter/transform.h"
#include "number-lines.h"

G_BEGIN_DECLS

typedef struct {
  gdouble frame;
  GstClvTransform camera_to_world;

  /*< private >*/
  gdouble id;
  const gchar *name;
} GstClvColmapImage;

/* Whether the current line is that of a picture. */
gboolean gst_clv_colmap_is_image (const GstClvNumberLines *lines);

/* Reads from the current line on. Returns GstClvColmapImage, in the order of their frames. */
GArray *gst_clv_colmap_read_images (GstClvNumberLines *lines, GError **error);

G_END_DECLS
