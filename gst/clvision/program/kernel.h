/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the plugin needs of kernels, beyond <gst/clvision/gstclvkernel.h>. */

#pragma once

#include <gst/clvision/gstclvkernel.h>

#include "clvision/memory/block.h"

G_BEGIN_DECLS

static inline gsize
gst_clv_divide_up (gsize count, gsize divisor)
{
  return (count + divisor - 1) / divisor;
}

/* The build option that gst_clv_kernel_describe_arguments() needs. */
#define GST_CLV_DESCRIBE_ARGUMENTS "-cl-kernel-arg-info"
/* The build option that keeps a program out of the disk cache, for one that is only run while that
 * is empty. PoCL compiles a kernel once more for the cache. */
#define GST_CLV_SKIP_CACHE "-DSKIP_CACHE"

/* The kernel @name of the program that @source and @options make, from a cache if it is there.
 * @source is copied, and may include the toolkit. @options are -D definitions of our own numbers,
 * never users' text. */
GstClvKernel *gst_clv_kernel_new (GstClvEngine *engine, const gchar *source, const gchar *options,
    const gchar *name, GError **error);

/* The type of each argument, as in "read_only image2d_t", "uint" or "float*". */
GStrv gst_clv_kernel_describe_arguments (const GstClvKernel *kernel, GError **error);

/* A kernel that is being built on a thread of its own. */
typedef struct _GstClvAsyncBuild GstClvAsyncBuild;

GstClvAsyncBuild *gst_clv_async_build_new (
    GstClvEngine *engine, const gchar *source, const gchar *options, const gchar *name);
gboolean gst_clv_async_build_is_done (GstClvAsyncBuild *build);
/* Waits for the build, frees @build and returns the kernel, or NULL if the build failed. */
GstClvKernel *gst_clv_async_build_finish (GstClvAsyncBuild *build, GError **error);
/* Frees @build. That of a live stream runs in a child process, and ends at once. Others are waited
 * for. */
void gst_clv_async_build_cancel (GstClvAsyncBuild *build);

G_END_DECLS
