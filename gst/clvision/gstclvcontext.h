/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvcontext
 * @title: GstClvContext
 * @short_description: An OpenCL context that elements and the application share
 *
 * Frames stay on the device between elements that have the same #GstClvContext. By default the
 * process has one context for each device.
 *
 * To give a pipeline its own `cl_context`, an application wraps it with
 * gst_clv_context_new_wrapped(), and passes the result of gst_clv_context_to_gst_context() to
 * gst_element_set_context(). It does so before the pipeline leaves the READY state, or in answer to
 * a %GST_MESSAGE_NEED_CONTEXT. An element whose `device` property names another device ignores the
 * application's context.
 *
 * To use the elements' context instead, the application calls gst_clv_context_get_default(), or
 * sends an element a context query of %GST_CLV_CONTEXT_TYPE from the READY state on.
 *
 * Bindings see OpenCL's handles as integers, such as PyOpenCL's `int_ptr`, and 0 for %NULL.
 */

#pragma once

#include <gst/clvision/clvision-prelude.h>

G_BEGIN_DECLS

#define GST_TYPE_CLV_CONTEXT (gst_clv_context_get_type ())

/**
 * GstClvContext:
 *
 * An OpenCL context on one device, with the command queues and programs of the elements that use
 * it. The structure is opaque.
 *
 * Since: 0.2
 */
G_DECLARE_FINAL_TYPE (GstClvContext, gst_clv_context, GST_CLV, CONTEXT, GstObject)

/**
 * GST_CLV_CONTEXT_TYPE:
 *
 * The type of the #GstContext that holds a #GstClvContext, in its field "context".
 *
 * Since: 0.2
 */
#define GST_CLV_CONTEXT_TYPE "gst.clvision.context"

/**
 * gst_clv_context_get_default:
 * @device: (nullable): a value of the elements' `device` property: "auto", "gpu", "cpu", an index,
 *   or part of a device's name. %NULL is "auto".
 * @error: return location for an error
 *
 * Gets the context that elements use on @device unless they are given another, and creates it if
 * needed. The context stays the default while anything holds a reference to it. After a failure of
 * the device, the next call creates a new default.
 *
 * May be called from any thread.
 *
 * Returns: (transfer full): the context, or %NULL with @error set
 *
 * Since: 0.2
 */
GstClvContext *gst_clv_context_get_default (const gchar *device, GError **error);

/**
 * gst_clv_context_new_wrapped:
 * @handle: (type guintptr): the application's OpenCL context
 * @device: (type guintptr): one of the devices of @handle
 * @error: return location for an error
 *
 * Makes a #GstClvContext that lets elements work in the application's OpenCL context. The new
 * context creates its own command queues. It retains @handle once, and releases that reference when
 * the caller, the elements and their buffers have all let go of the new context. The application's
 * own reference is never touched. After a failure of the device, elements report an error; they
 * never replace a wrapped context.
 *
 * Wrap a `cl_context` once for all pipelines that are to share frames.
 *
 * May be called from any thread.
 *
 * Returns: (transfer full): a new context, or %NULL with @error set
 *
 * Since: 0.2
 */
GstClvContext *gst_clv_context_new_wrapped (cl_context handle, cl_device_id device, GError **error);

/**
 * gst_clv_context_get_handle:
 * @context: a context
 *
 * May be called from any thread.
 *
 * Returns: (type guintptr) (transfer none): the OpenCL context, which is valid as long as @context
 *
 * Since: 0.2
 */
cl_context gst_clv_context_get_handle (GstClvContext *context);

/**
 * gst_clv_context_get_device:
 * @context: a context
 *
 * May be called from any thread.
 *
 * Returns: (type guintptr) (transfer none): the OpenCL device that elements run on
 *
 * Since: 0.2
 */
cl_device_id gst_clv_context_get_device (GstClvContext *context);

/**
 * gst_clv_context_to_gst_context:
 * @context: a context
 *
 * May be called from any thread.
 *
 * Returns: (transfer full): a persistent #GstContext that holds a reference to @context, to pass to
 *   gst_element_set_context()
 *
 * Since: 0.2
 */
GstContext *gst_clv_context_to_gst_context (GstClvContext *context);

/**
 * gst_clv_context_from_gst_context:
 * @shared: a #GstContext, such as the answer to a context query
 *
 * May be called from any thread.
 *
 * Returns: (transfer full) (nullable): the context that @shared holds, or %NULL if the type of
 *   @shared is not %GST_CLV_CONTEXT_TYPE
 *
 * Since: 0.2
 */
GstClvContext *gst_clv_context_from_gst_context (const GstContext *shared);

G_END_DECLS
