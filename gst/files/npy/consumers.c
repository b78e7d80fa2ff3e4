/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "consumers.h"

#include "clvision/filter/neighbours.h"

/* A picture is not this many times as tall as wide. */
#define MIN_TABLE_ASPECT 16

static gboolean
is_at_default (GstElement *element, const gchar *property)
{
  GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (element), property);
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (element), property, &value);
  return g_param_value_defaults (pspec, &value);
}

gboolean
gst_clv_npy_consumers_want_numbers (GstPad *srcpad, const GstClvNpyFrames *frames)
{
  g_autoptr (GstElement) scaler = gst_clv_neighbours_find (srcpad, "clconvertscale", FALSE);

  /* These elements take floats to run from 0 to 1, unless the scaler is told otherwise. */
  if (scaler)
    return !is_at_default (scaler, "min") || !is_at_default (scaler, "max");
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
