/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets a live stream run on a plain kernel, which compiles quickly, until the tuned ones are built.
 *
 * The element prepares its tuned kernels in a function that it hands to
 * gst_clv_quick_start_prepare(). If the stream is live and that function asks for a program that is
 * in no cache, the request fails at once, and the program is built in the background. The function
 * is then called again, until it has all of its programs. Other streams wait for the compiler, so
 * their results never depend on the cache. All calls are for the streaming thread. */

#pragma once

#include "clvision/context/engine.h"

G_BEGIN_DECLS

typedef struct _GstClvQuickStart GstClvQuickStart;

/* It must be possible to call this again after it has failed. */
typedef gboolean (*GstClvPrepareFunc) (gpointer data, GError **error);

GstClvQuickStart *gst_clv_quick_start_new (
    GstClvEngine *engine, GstClvPrepareFunc prepare_tuned, gpointer data);
/* Cancels the build that is under way. */
void gst_clv_quick_start_free (GstClvQuickStart *start);

/* Call this in place of @prepare_tuned. */
gboolean gst_clv_quick_start_prepare (GstClvQuickStart *start, GError **error);

/* Whether the next frame must take the plain kernel. */
gboolean gst_clv_quick_start_is_plain (const GstClvQuickStart *start);

/* Call this when all kernels of a frame are enqueued. It starts and collects the builds. If one
 * fails, it posts a warning, and the stream stays with the plain kernel. */
gboolean gst_clv_quick_start_end_frame (GstClvQuickStart *start, GError **error);

/* Whether a live source feeds the engine's element, in a pipeline: only there can frames be late.
 */
gboolean gst_clv_engine_is_live (GstClvEngine *engine);

/* For kernel.c, about a kernel whose program is in no cache. Returns TRUE and sets @error if the
 * kernel is left to the background. */
gboolean gst_clv_quick_start_defers (
    const gchar *source, const gchar *options, const gchar *name, GError **error);

G_END_DECLS
