/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gst/gst.h>

#include "cloud/elements.h"
#include "convolve/convolve.h"
#include "covariance/covariance.h"
#include "cumsum/cumsum.h"
#include "depth/elements.h"
#include "desaturate/elements.h"
#include "devices/provider.h"
#include "dewarp/dewarp.h"
#include "files/cloud/elements.h"
#include "files/list/imagelistsrc.h"
#include "files/npy/elements.h"
#include "lut/lut.h"
#include "pair/pair.h"
#include "program/program.h"
#include "redact/redact.h"
#include "scale/convertscale.h"
#include "surface/depthfuse.h"
#include "track/depthtrack.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  registered &= GST_ELEMENT_REGISTER (clcumsum, plugin);
  registered &= GST_ELEMENT_REGISTER (clconvolve, plugin);
  registered &= GST_ELEMENT_REGISTER (clprogram, plugin);
  registered &= GST_ELEMENT_REGISTER (clconvertscale, plugin);
  registered &= GST_ELEMENT_REGISTER (cllut, plugin);
  registered &= GST_ELEMENT_REGISTER (clpair, plugin);
  registered &= GST_ELEMENT_REGISTER (cldepthalign, plugin);
  registered &= GST_ELEMENT_REGISTER (cldepthfilter, plugin);
  registered &= GST_ELEMENT_REGISTER (cldepthtocloud, plugin);
  registered &= GST_ELEMENT_REGISTER (cldepthtrack, plugin);
  registered &= GST_ELEMENT_REGISTER (clcloudfilter, plugin);
  registered &= GST_ELEMENT_REGISTER (clcloudview, plugin);
  registered &= GST_ELEMENT_REGISTER (plyenc, plugin);
  registered &= GST_ELEMENT_REGISTER (pcdenc, plugin);
  registered &= GST_ELEMENT_REGISTER (clcovariance, plugin);
  registered &= GST_ELEMENT_REGISTER (cldesatestimator, plugin);
  registered &= GST_ELEMENT_REGISTER (cldesaturate, plugin);
  registered &= GST_ELEMENT_REGISTER (imagelistsrc, plugin);
  registered &= GST_ELEMENT_REGISTER (npydec, plugin);
  registered &= GST_ELEMENT_REGISTER (npyenc, plugin);
  registered &= GST_ELEMENT_REGISTER (plydec, plugin);
  registered &= GST_ELEMENT_REGISTER (pcddec, plugin);
  registered &= GST_ELEMENT_REGISTER (cldepthfuse, plugin);
  registered &= GST_ELEMENT_REGISTER (clcloudplane, plugin);
  registered &= GST_ELEMENT_REGISTER (clredact, plugin);
  registered &= GST_ELEMENT_REGISTER (cldewarp, plugin);
  registered &= GST_TYPE_FIND_REGISTER (npy, plugin);
  registered &= GST_TYPE_FIND_REGISTER (ply, plugin);
  registered &= GST_TYPE_FIND_REGISTER (pcd, plugin);
  registered &= GST_DEVICE_PROVIDER_REGISTER (clvisiondeviceprovider, plugin);
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clvision,
    "Video, depth, point clouds and arrays on any OpenCL device", plugin_init, VERSION, "LGPL",
    GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
