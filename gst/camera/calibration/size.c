/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The size of a calibrated picture. */

#include <math.h>
#include <string.h>

#include "parts.h"

/* Some keys may hold another size than the picture's, such as a chessboard's. Their size counts
 * only if the principal point lies within this share of its middle. */
#define MAX_CENTRE_OFFSET 0.2

static const gchar *const SIZE_KEYS[] = { "resolution", "imagesize", NULL };
static const gchar *const WIDTH_KEYS[] = { "imagewidth", "width", NULL };
static const gchar *const HEIGHT_KEYS[] = { "imageheight", "height", NULL };

/* The less certain keys are one of these words, and then one of the endings below. */
static const gchar *const SUBJECTS[] = { "image", "img", "im", "camera", "cam", "frame", "calib",
  "resolution", "res", "size", "" };
static const gchar *const PAIR_ENDINGS[] = { "size", "resolution", "res", "shape", "dim", "dims",
  "dimension", "dimensions", "wh", "hw" };
static const gchar *const SIDE_ENDINGS[][2] = { { "width", "height" }, { "w", "h" },
  { "cols", "rows" }, { "x", "y" } };

/* Leaves @pixels as they are if there is no @node. */
static gboolean
read_pixels (const GstClvNode *node, gint *pixels, guint wanted, GError **error)
{
  gdouble numbers[2];
  guint count = 0;

  if (!node)
    return TRUE;
  if (!gst_clv_node_read_numbers (node, numbers, wanted, &count, error))
    return FALSE;

  for (guint i = 0; i < wanted; i++) {
    if (i >= count || numbers[i] < 0 || numbers[i] > GST_CLV_MAX_INTRINSIC ||
        numbers[i] != floor (numbers[i]))
      return gst_clv_node_fail (node, error, "it must be %s of pixels",
          wanted == 1 ? "a whole number" : "a width and a height, in whole numbers");
    pixels[i] = (gint) numbers[i];
  }
  return TRUE;
}

gboolean
gst_clv_read_size_pair (const GstClvNode *node, GstClvCalibration *calibration, GError **error)
{
  gint size[2] = { 0, 0 };

  if (!read_pixels (node, size, 2, error))
    return FALSE;
  if ((size[0] == 0) != (size[1] == 0))
    return gst_clv_node_fail (node, error, "it has only one of a width and a height. Give both");
  calibration->width = size[0];
  calibration->height = size[1];
  return TRUE;
}

static gboolean
read_certain_size (const GstClvScope *scope, GstClvCalibration *calibration, GError **error)
{
  const GstClvNode *width = gst_clv_scope_find_shared (scope, WIDTH_KEYS);
  const GstClvNode *height = gst_clv_scope_find_shared (scope, HEIGHT_KEYS);
  const GstClvNode *both = gst_clv_place_find (&scope->own, SIZE_KEYS);

  if (!both && !width && !height)
    both = gst_clv_scope_find_shared (scope, SIZE_KEYS);
  if (both && gst_clv_node_holds_several_values (both) &&
      !strchr (gst_clv_node_get_text (both) ? gst_clv_node_get_text (both) : "", 'x'))
    return gst_clv_read_size_pair (both, calibration, error);

  if (!read_pixels (width, &calibration->width, 1, error) ||
      !read_pixels (height, &calibration->height, 1, error))
    return FALSE;
  return (calibration->width == 0) == (calibration->height == 0) ||
      gst_clv_node_fail (calibration->width ? width : height, error,
          "the picture has only one of a width and a height. Give both");
}

/* Takes a size if the principal point is near its middle. NumPy's shapes have the height first. */
static gboolean
try_size (GstClvCalibration *calibration, const gint *size, gboolean may_be_swapped)
{
  if (size[0] <= 0 || size[1] <= 0)
    return FALSE;

  const gdouble as_given =
      gst_clv_camera_get_centre_offset (&calibration->camera, size[0], size[1]);
  const gdouble as_swapped =
      gst_clv_camera_get_centre_offset (&calibration->camera, size[1], size[0]);
  const gboolean swapped = may_be_swapped && as_swapped < as_given;

  if ((swapped ? as_swapped : as_given) > MAX_CENTRE_OFFSET)
    return FALSE;
  calibration->width = size[swapped ? 1 : 0];
  calibration->height = size[swapped ? 0 : 1];
  return TRUE;
}

static gboolean
try_sides (GstClvCalibration *calibration, const GstClvNode *width, const GstClvNode *height)
{
  gint size[2] = { 0, 0 };

  return read_pixels (width, &size[0], 1, NULL) && read_pixels (height, &size[1], 1, NULL) &&
      try_size (calibration, size, FALSE);
}

/* From [640, 480], {width: 640, height: 480} or 640x480. */
static gboolean
try_pair (GstClvCalibration *calibration, const GstClvNode *node)
{
  const gchar *text = gst_clv_node_get_text (node);
  gint size[2] = { 0, 0 };

  for (guint i = 0; i < G_N_ELEMENTS (SIDE_ENDINGS); i++) {
    if (!gst_clv_node_find (node, "data") &&
        try_sides (calibration, gst_clv_node_find (node, SIDE_ENDINGS[i][0]),
            gst_clv_node_find (node, SIDE_ENDINGS[i][1])))
      return TRUE;
  }

  g_autofree gchar *spaced = text ? g_strdelimit (g_strdup (text), "xX*", ' ') : NULL;
  return read_pixels (text ? &(GstClvNode){ .text = spaced } : node, size, 2, NULL) &&
      try_size (calibration, size, TRUE);
}

static const GstClvNode *
find_phrase (const GstClvScope *scope, const gchar *subject, const gchar *ending)
{
  g_autofree gchar *key = g_strconcat (subject, ending, NULL);

  return gst_clv_scope_find_shared (scope, GST_CLV_KEYS (key));
}

static gboolean
try_subject (const GstClvScope *scope, const gchar *subject, GstClvCalibration *calibration)
{
  for (guint i = 0; i < G_N_ELEMENTS (PAIR_ENDINGS); i++) {
    const GstClvNode *pair = find_phrase (scope, subject, PAIR_ENDINGS[i]);

    if (pair && try_pair (calibration, pair))
      return TRUE;
  }
  for (guint i = 0; i < G_N_ELEMENTS (SIDE_ENDINGS); i++) {
    const GstClvNode *width = find_phrase (scope, subject, SIDE_ENDINGS[i][0]);

    if (width && try_sides (calibration, width, find_phrase (scope, subject, SIDE_ENDINGS[i][1])))
      return TRUE;
  }

  const GstClvNode *whole = *subject ? find_phrase (scope, subject, "") : NULL;
  return whole && try_pair (calibration, whole);
}

static gboolean
read_readout (const GstClvNode *section, GstClvCalibration *calibration, GError **error)
{
  const GstClvNode *roi = gst_clv_node_find (section, "roi");
  GstClvRegion *region = &calibration->region;

  return read_pixels (gst_clv_node_find (roi, "xoffset"), &region->x, 1, error) &&
      read_pixels (gst_clv_node_find (roi, "yoffset"), &region->y, 1, error) &&
      read_pixels (gst_clv_node_find (roi, "width"), &region->width, 1, error) &&
      read_pixels (gst_clv_node_find (roi, "height"), &region->height, 1, error) &&
      read_pixels (gst_clv_node_find (section, "binningx"), &calibration->binning_x, 1, error) &&
      read_pixels (gst_clv_node_find (section, "binningy"), &calibration->binning_y, 1, error);
}

gboolean
gst_clv_read_size (const GstClvScope *scope, GstClvCalibration *calibration, GError **error)
{
  if (!read_certain_size (scope, calibration, error))
    return FALSE;
  for (guint i = 0; calibration->width == 0 && i < G_N_ELEMENTS (SUBJECTS); i++)
    try_subject (scope, SUBJECTS[i], calibration);
  return read_readout (scope->own.section, calibration, error);
}
