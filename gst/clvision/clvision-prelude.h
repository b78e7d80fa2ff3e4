/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What every header of the library starts with. */

#pragma once

/* The library needs no more than OpenCL 1.2. A program that uses later calls defines this first. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <gst/gst.h>
