/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of the elements that read a cloud from each file. */

#pragma once

#include "file-layout.h"

G_BEGIN_DECLS

#define GST_TYPE_CLV_CLOUD_DEC (gst_clv_cloud_dec_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClvCloudDec, gst_clv_cloud_dec, GST_CLV, CLOUD_DEC, GstElement)

/* A subclass adds the template of the sink pad. */
struct _GstClvCloudDecClass {
  GstElementClass parent_class;

  const GstClvCloudFormat *format;
};

/* Registers the typefinder of @format. */
gboolean gst_clv_cloud_format_register (GstPlugin *plugin, const GstClvCloudFormat *format);

G_END_DECLS
