/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Noticing a file that was read as raw frames although it has a header. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

/* Fails if the samples of @buffer start with the header of a file. Files are read into system
 * memory, so no other memory is checked, and nothing is downloaded. */
gboolean gst_clv_file_header_check_absent (GstBuffer *buffer, GError **error);

#pragma GCC visibility pop
G_END_DECLS
