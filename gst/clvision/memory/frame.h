/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstClvFrame, with the plugin's functions on its block and its layout. */

#pragma once

#include <gst/clvision/gstclvfilter.h>

#include "block.h"
#include "layout.h"
