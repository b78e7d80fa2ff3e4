/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What launch.c and request.c need of kernels. */

#pragma once

#include "kernel.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

struct _GstClvKernel {
  GstClvEngine *engine;
  GstClvProgram *program;
  gchar *options;
  gchar *name;
  cl_kernel handle;

  /* The driver's figures for this kernel. max_items can be below the device's own limit. */
  gsize max_items;
  cl_ulong local_bytes;
  guint items; /* The ITEMS that it was built with, or 0. */
};

/* Fills the empty @made, which stays empty on failure. With GST_CLV_BUILD_NOWHERE, a program that
 * is in no cache is a failure without an error. See gst_clv_program_obtain(). */
gboolean gst_clv_kernels_make (GstClvKernels *made, GstClvEngine *engine,
    const GstClvKernelSpec *spec, GstClvBuildPlace place, const gint *cancelled, GError **error);
void gst_clv_kernels_clear (GstClvKernels *made);

/* 1 in the CPU shape, and otherwise @gpu_items, halved until the device and @limit allow it. */
guint gst_clv_halve_items (const GstClvEngine *engine, guint gpu_items, guint64 limit);

#pragma GCC visibility pop
G_END_DECLS
