/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What launch.c needs of a kernel. */

#pragma once

#include "kernel.h"
#include "program.h"

G_BEGIN_DECLS
#pragma GCC visibility push(hidden)

struct _GstClvKernel {
  GstClvEngine *engine;
  GstClvProgram *program;
  gchar *options;
  gchar *name;
  cl_kernel handle;

  /* What the driver says of it. Either can be below the device's own limit. */
  gsize max_items;
  cl_ulong local_bytes;
  guint items; /* The ITEMS that it was built with, or 0. */
};

/* As gst_clv_kernel_new(), with ITEMS defined as @items unless that is 0. */
GstClvKernel *gst_clv_kernel_new_for_items (GstClvEngine *engine, const gchar *source,
    const gchar *options, const gchar *name, guint items, GError **error);

/* @kernel may be NULL. */
gboolean gst_clv_kernel_is_made_of (const GstClvKernel *kernel, const GstClvEngine *engine,
    const gchar *source, const gchar *options, const gchar *name);

#pragma GCC visibility pop
G_END_DECLS
