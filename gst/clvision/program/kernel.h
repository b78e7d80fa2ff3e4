/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the plugin needs of kernels, beyond <gst/clvision/gstclvkernel.h>. */

#pragma once

#include <gst/clvision/gstclvkernel.h>

#include "clvision/memory/block.h"
#include "program.h"

G_BEGIN_DECLS

static inline gsize
gst_clv_divide_up (gsize count, gsize divisor)
{
  return (count + divisor - 1) / divisor;
}

/* The most kernels that are taken from one program at once. */
#define GST_CLV_MAX_KERNELS 16

/* Some kernels of one program. */
typedef struct {
  const gchar *source;  /* It may include the toolkit. */
  const gchar *options; /* -D definitions of our own numbers, never users' text. May be NULL. */
  const gchar *names[GST_CLV_MAX_KERNELS]; /* A NULL name is passed over. */
  /* 0, unless the program needs its group size at build time, as the option ITEMS. ITEMS is then
   * this number, halved until the kernels fit the device. See launch.h. */
  guint gpu_items;
  GstClvProgramFlags flags;
} GstClvKernelSpec;

typedef struct {
  GstClvKernel *kernels[GST_CLV_MAX_KERNELS];
  guint items; /* The ITEMS that they were built with, or 0. */
} GstClvKernels;

/* As gst_clv_kernel_ensure(), for a plain kernel, which runs only until a tuned one is built. The
 * program stays out of the disk cache, since PoCL would compile it once more to save it. */
gboolean gst_clv_kernel_ensure_plain (GstClvKernel **kernel, GstClvEngine *engine,
    const gchar *source, const gchar *options, const gchar *name, GError **error);

/* As gst_clv_kernel_ensure(), for @count kernels, with the @names and @gpu_items of a
 * GstClvKernelSpec. Returns their group size, or 0 with @error set. */
guint gst_clv_kernel_ensure_sized (GstClvKernel **kernels, const gchar *const *names, guint count,
    GstClvEngine *engine, const gchar *source, const gchar *options, guint gpu_items,
    GError **error);

/* The type of each argument, as in "read_only image2d_t", "uint" or "float*". The kernel needs
 * GST_CLV_PROGRAM_DESCRIBES_ARGUMENTS. */
GStrv gst_clv_kernel_describe_arguments (const GstClvKernel *kernel, GError **error);

G_END_DECLS
