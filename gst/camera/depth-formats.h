/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The formats of depth frames. */

#pragma once

#include "clvision/memory/layout.h"

#define GST_CLV_DEPTH_CAPS \
  GST_CLV_VIDEO_CAPS ("GRAY16_LE, GRAY16_BE") "; " GST_CLV_ARRAY_CAPS ("F32", "1")

/* For GstClvFilterClass.format_advice. */
#define GST_CLV_DEPTH_FORMAT_ADVICE \
  "Depth must be 16-bit or float: GRAY16_LE, GRAY16_BE or a one-channel F32 array. A picture of " \
  "8 bits or in colour only shows depth, and converting it gives wrong distances. Use the " \
  "camera's raw depth."
