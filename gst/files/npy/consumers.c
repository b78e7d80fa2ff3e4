/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "consumers.h"

#include <math.h>

#include "clvision/filter/neighbours.h"

/* A picture is not this many times as tall as wide. */
#define MIN_TABLE_ASPECT 16
/* Sharpening and highlights take a picture of 0 to 1 a little past white, but not this far. */
#define FAR_PAST_WHITE 1.5

static gboolean
is_at_default (GstElement *element, const gchar *property)
{
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), property, &value);
  return g_param_value_defaults (pspec, &value);
}

static gboolean
has_default_range (GstElement *scaler)
{
  return is_at_default (scaler, "min") && is_at_default (scaler, "max");
}

gboolean
gst_clv_npy_consumers_want_numbers (GstPad *srcpad, const GstClvNpyFrames *frames)
{
  g_autoptr (GstElement) scaler = gst_clv_neighbours_find (srcpad, "clconvertscale", FALSE);

  /* These elements take floats to run from 0 to 1, unless the scaler is told otherwise. */
  if (scaler)
    return !has_default_range (scaler);
  if (gst_clv_neighbours_include (srcpad, "cldesaturate cldesatestimator clprogram", FALSE))
    return FALSE;

  /* As a picture, a fourth channel is left out of statistics, and three channels gain a fourth. */
  return gst_clv_neighbours_include (srcpad, "clcumsum clcovariance", TRUE) ||
      (frames->channels == 3 &&
          gst_clv_neighbours_include (
              srcpad, "clconvolve npyenc appsink filesink multifilesink fdsink", TRUE));
}

gboolean
gst_clv_npy_consumers_check_table (
    GstPad *srcpad, const GstClvNpyFrames *frames, GstClvNpyAxes axes, GError **error)
{
  g_autoptr (GstElement) covariance = gst_clv_neighbours_find (srcpad, "clcovariance", TRUE);
  guint window = 0;

  if (!covariance)
    return TRUE;
  if (axes == GST_CLV_NPY_AXES_AUTO && frames->axes == GST_CLV_NPY_AXES_HW &&
      frames->width <= GST_CLV_NPY_MAX_CHANNELS &&
      frames->height > MIN_TABLE_ASPECT * frames->width) {
    return gst_clv_npy_refuse (error,
        "The shape (%d, %d) looks like a table, but would be read as a picture. Set axes=nc for "
        "the covariance of its columns, or axes=hw for the variance of all its numbers.",
        frames->height, frames->width);
  }

  g_object_get (covariance, "window", &window, NULL);
  return frames->axes != GST_CLV_NPY_AXES_NC || window != 1 || frames->count <= 1 ||
      gst_clv_npy_refuse (error,
          "The table fills %" G_GUINT64_FORMAT " frames, and clcovariance would report only the "
          "last. Give clcovariance window=0, so that it pools them all.",
          frames->count);
}

/* Whether the array on @srcpad becomes a picture in which 1 is white. */
static gboolean
is_shown_from_0_to_1 (GstPad *srcpad)
{
  g_autoptr (GstElement) scaler = gst_clv_neighbours_find (srcpad, "clconvertscale", TRUE);

  if (!scaler || !has_default_range (scaler))
    return FALSE;

  g_autoptr (GstPad) output = gst_element_get_static_pad (scaler, "src");
  g_autoptr (GstCaps) arrays = gst_caps_new_empty_simple ("video/x-array");
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (output, NULL);
  return !gst_caps_can_intersect (allowed, arrays);
}

gboolean
gst_clv_npy_consumers_check_range (
    GstPad *srcpad, const GstClvLayout *layout, GstBuffer *frame, GError **error)
{
  gsize n_shades = 0, n_clipped = 0;
  gdouble largest = 0;
  GstMapInfo map;

  if (gst_clv_layout_is_video (layout) || !is_shown_from_0_to_1 (srcpad) ||
      !gst_buffer_map (frame, &map, GST_MAP_READ))
    return TRUE;
  for (gsize i = 0; i < map.size / layout->sample_size; i++) {
    const gdouble number = layout->sample == GST_CLV_SAMPLE_F32
        ? (gdouble) ((const gfloat *) map.data)[i]
        : (gdouble) ((const guint32 *) map.data)[i];

    /* Black stays black, and the white of integers, which fills a mask, stays white. */
    if (number <= 0 || !isfinite (number) || number == G_MAXUINT8 || number == G_MAXUINT16)
      continue;
    n_shades++;
    n_clipped += number > FAR_PAST_WHITE;
    largest = MAX (largest, number);
  }
  gst_buffer_unmap (frame, &map);

  return n_clipped <= n_shades / 2 ||
      gst_clv_npy_refuse (error,
          "The array has numbers such as %g, but clconvertscale takes 1 for white, so the picture "
          "would be white. Set its max to the number that stands for white, such as max=255.",
          largest);
}

GstClvNpySpread
gst_clv_npy_consumers_find_spread (GstPad *srcpad)
{
  g_autoptr (GstElement) cumsum = gst_clv_neighbours_find (srcpad, "clcumsum", TRUE);
  g_auto (GValue) mode = G_VALUE_INIT;

  if (cumsum) {
    g_object_get_property (G_OBJECT (cumsum), "mode", &mode);

    g_autofree gchar *name = gst_value_serialize (&mode);
    if (g_str_equal (name, "variance") || g_str_equal (name, "stddev"))
      return GST_CLV_NPY_SPREAD_OF_FRAMES;
  }
  return gst_clv_neighbours_include (srcpad, "clcovariance", TRUE) ? GST_CLV_NPY_SPREAD_OF_PIXELS
                                                                   : GST_CLV_NPY_SPREAD_NONE;
}
