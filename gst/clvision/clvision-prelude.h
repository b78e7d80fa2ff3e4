/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The definitions and includes that every header of the library needs. */

#pragma once

/* The library needs no more than OpenCL 1.2. A program that uses later calls defines
 * CL_TARGET_OPENCL_VERSION before it includes any of these headers. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <gst/gst.h>
