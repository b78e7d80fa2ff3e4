/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CLV_NPY_CAPS "application/x-npy"

GST_ELEMENT_REGISTER_DECLARE (npydec);
GST_ELEMENT_REGISTER_DECLARE (npyenc);
GST_TYPE_FIND_REGISTER_DECLARE (npy);

G_END_DECLS
