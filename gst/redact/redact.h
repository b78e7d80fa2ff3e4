/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "clvision/filter/filter.h"

G_BEGIN_DECLS

#define GST_TYPE_CLV_REDACT (gst_clv_redact_get_type ())
G_DECLARE_FINAL_TYPE (GstClvRedact, gst_clv_redact, GST_CLV, REDACT, GstClvFilter)

GST_ELEMENT_REGISTER_DECLARE (clredact);

G_END_DECLS
