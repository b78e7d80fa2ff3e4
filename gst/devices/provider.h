/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

GST_DEVICE_PROVIDER_REGISTER_DECLARE (clvisiondeviceprovider);

G_END_DECLS
