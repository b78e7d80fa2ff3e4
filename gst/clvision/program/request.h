/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A kernel request asks for kernels that may be built in the background, while frames flow.
 *
 * An element with a tuned kernel and a plain one, which compiles quickly, does this:
 *
 *   configure:  gst_clv_kernel_request_want (&self->tuned, engine, &spec, GST_CLV_WAIT_UNLESS_LIVE,
 *                   error);
 *               kernel = gst_clv_kernel_request_poll (self->tuned, NULL);
 *               If that is NULL, gst_clv_kernel_ensure_plain() gives the kernel to run meanwhile.
 *   release:    gst_clv_kernel_request_cancel (self->tuned);
 *
 * The base class starts and collects an engine's builds between two frames, one at a time. It calls
 * `configure` again when a tuned kernel has arrived. A live stream's builds run in a child process.
 * All calls are for the streaming thread, or for `release`. */

#pragma once

#include "kernel.h"

G_BEGIN_DECLS

typedef enum {
  /* The caller waits for the compiler, also for a build that began in the background. */
  GST_CLV_WAIT_ALWAYS,
  /* A live stream runs on a plain kernel unless a cache has the program. Other streams wait, so
   * that their results never depend on a cache. The bus gets `quick-start` progress messages. If
   * the build fails, the bus gets a warning, and the stream stays on plain kernels. */
  GST_CLV_WAIT_UNLESS_LIVE,
  /* The caller has another kernel that will do, and polls before each frame. */
  GST_CLV_WAIT_NEVER,
} GstClvWait;

typedef struct {
  GstClvKernelSpec spec;
  /* Valid once a poll has succeeded. The kernels are in the order of the spec's names. */
  GstClvKernels built;

  /*< private >*/
  GstClvEngine *engine;
  gboolean has_plain_kernel;
  gboolean is_live;
  gboolean is_ready;
  GError *failure;
} GstClvKernelRequest;

/* Keeps *@request, which starts as NULL, if it is for @spec, and otherwise replaces it. @spec is
 * copied. If the caller waits and the build fails, *@request becomes NULL. */
gboolean gst_clv_kernel_request_want (GstClvKernelRequest **request, GstClvEngine *engine,
    const GstClvKernelSpec *spec, GstClvWait wait, GError **error);

/* The first kernel of @request, or NULL while the kernels are not built. Sets @error if the build
 * has failed in the background. @request may be NULL. */
GstClvKernel *gst_clv_kernel_request_poll (const GstClvKernelRequest *request, GError **error);

/* Frees @request and its kernels, and never waits. A build that has begun goes on for the cache
 * until the stream stops. @request may be NULL. */
void gst_clv_kernel_request_cancel (GstClvKernelRequest *request);

/* Whether any request of @engine leaves its element on a plain kernel. */
gboolean gst_clv_engine_runs_plain (const GstClvEngine *engine);

/* Whether a live source feeds the engine's element in a pipeline, so that frames can be late. */
gboolean gst_clv_engine_is_live (GstClvEngine *engine);

#pragma GCC visibility push(hidden)

/* For the base class, after each frame. Sets *@has_delivered if a tuned kernel has arrived. */
gboolean gst_clv_kernel_requests_advance (
    GstClvEngine *engine, gboolean *has_delivered, GError **error);
/* For the base class, once all requests are cancelled. A child process ends at once, and a build in
 * this process is waited for. */
void gst_clv_kernel_requests_stop (GstClvEngine *engine);

#pragma GCC visibility pop
G_END_DECLS
