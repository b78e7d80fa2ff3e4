/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The one header that programs include. Link with the pkg-config package gstreamer-clvision-1.0. */

#pragma once

#include <gst/clvision/gstclvblock.h>
#include <gst/clvision/gstclvcontext.h>
#include <gst/clvision/gstclvfilter.h>
#include <gst/clvision/gstclvkernel.h>
#include <gst/clvision/gstclvlayout.h>
#include <gst/clvision/gstclvmemory.h>
#include <gst/clvision/gstclvpicture.h>
