/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The types for a header that both a kernel and its host code include, so that a structure is
 * declared once. Such a header uses the host's names, such as cl_long, since C gives the kernels'
 * names other meanings. */

#ifndef CLV_SHARED_H
#define CLV_SHARED_H

#ifdef __OPENCL_VERSION__
#include <affine.cl>

#define GstClvAffine Affine
#define GstClvComponent Component
typedef uchar cl_uchar;
typedef short cl_short;
typedef ushort cl_ushort;
typedef int cl_int;
typedef int2 cl_int2;
typedef int4 cl_int4;
typedef uint cl_uint;
typedef long cl_long;
typedef ulong cl_ulong;
typedef float cl_float;
typedef float2 cl_float2;
typedef float4 cl_float4;
typedef float8 cl_float8;
#else
#include <clvision/filter/transform.h>
#include <gst/clvision/gstclvlayout.h>
#endif

#endif
