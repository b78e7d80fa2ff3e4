/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What our own elements need of the picture path, beyond its public header. */

#pragma once

#include <gst/clvision/gstclvpicture.h>

G_BEGIN_DECLS

/* GstClvPictureLayout.is_aligned, without the work of the colours. */
gboolean gst_clv_picture_has_aligned_runs (const GstClvLayout *layout);

G_END_DECLS
