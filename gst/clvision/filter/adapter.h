/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Adapts a sink pad, so that its element sees only whole pictures with plain caps.
 *
 * - A buffer with a GstVideoCropMeta becomes the cropped picture, and its detections move with it.
 *   If the crop has another size than the caps, the element gets caps of the crop's size.
 * - Linear DMABufs are accepted and mapped. Upstream is offered them only if it has nothing else,
 *   since they can be slow to read.
 * - A stream whose first buffer starts with a file's header is an error. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Call this once the query function of @sinkpad is set. Pictures are copied into memory from
 * *@allocator, which the streaming thread reads, or into system memory if @allocator is NULL. */
void gst_clv_pad_adapt_input (GstPad *sinkpad, GstAllocator *const *allocator);

/* The caps of a pad that will be adapted: those of @plain, and the same for DMABufs. */
GstCaps *gst_clv_make_sink_template_caps (GstStaticPadTemplate *plain);

/* Adds a pad template with the caps of gst_clv_make_sink_template_caps(). */
void gst_clv_element_class_add_sink_template (GstElementClass *klass, GstStaticPadTemplate *plain);

G_END_DECLS
