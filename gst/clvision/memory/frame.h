/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame with what the plugin needs of its block and its layout. */

#pragma once

#include <gst/clvision/gstclvfilter.h>

#include "block.h"
#include "layout.h"
