/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

#define GST_TYPE_CLV_CONVOLVE (gst_clv_convolve_get_type ())
G_DECLARE_FINAL_TYPE (GstClvConvolve, gst_clv_convolve, GST_CLV, CONVOLVE, GstClvFilter)

GST_ELEMENT_REGISTER_DECLARE (clconvolve);

G_END_DECLS
