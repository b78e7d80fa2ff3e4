/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of the elements that write a cloud as a file: a header, then the points. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include "clvision/memory/layout.h"

G_BEGIN_DECLS

#define GST_TYPE_CLV_CLOUD_ENC (gst_clv_cloud_enc_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClvCloudEnc, gst_clv_cloud_enc, GST_CLV, CLOUD_ENC, GstBaseTransform)

/* A subclass adds a source pad template with fixed caps. */
struct _GstClvCloudEncClass {
  GstBaseTransformClass parent_class;

  /* The whole file for @points. In @cloud, a compact cloud is one row, and a mesh has the size
   * of its buffer. NULL means that an error was posted. */
  GstBuffer *(*encode) (GstClvCloudEnc *self, const GstClvLayout *cloud, const guint8 *points);
};

/* A file that begins with @header, with the @body_size bytes at *@body left to fill. */
GstBuffer *gst_clv_cloud_file_new (const gchar *header, gsize body_size, guint8 **body);

G_END_DECLS
