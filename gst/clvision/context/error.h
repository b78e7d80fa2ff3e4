/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Posting errors, and telling from an error whether work on the device can go on. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Errors are in GStreamer's own domains, as they end on the bus. The kinds below are codes of
 * GST_LIBRARY_ERROR. */
typedef enum {
  /* Of another domain: the user's settings or data are at fault. */
  GST_CLV_ERROR_OTHER = 0,
  /* A program does not compile, or lacks the kernel that was asked for. */
  GST_CLV_ERROR_BUILD = GST_LIBRARY_ERROR_INIT,
  /* A kernel was given arguments or a grid that it does not take. */
  GST_CLV_ERROR_ARGUMENT = GST_LIBRARY_ERROR_SETTINGS,
  /* The driver or the device failed. Only this kind ends the use of a context. */
  GST_CLV_ERROR_DEVICE = GST_LIBRARY_ERROR_FAILED,
} GstClvErrorKind;

static inline GstClvErrorKind
gst_clv_error_get_kind (const GError *error)
{
  return error->domain == GST_LIBRARY_ERROR ? (GstClvErrorKind) error->code : GST_CLV_ERROR_OTHER;
}

/* Posts @error on the bus of @element. */
void gst_clv_post_error (GstElement *element, const GError *error);

G_END_DECLS
