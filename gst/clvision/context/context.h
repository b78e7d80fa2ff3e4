/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How an element finds its context. The public part is in <gst/clvision/gstclvcontext.h>. */

#pragma once

#include <gst/clvision/gstclvcontext.h>

#include "device.h"

G_BEGIN_DECLS

/* A reference to the context that @element is to use. The application's context is taken if the
 * element, a neighbour or the bus supplies one on the device that @choice asks for. Otherwise the
 * device's default context is taken. */
GstClvContext *gst_clv_context_find (GstElement *element, const gchar *choice, GError **error);
/* If @query asks for a context of ours, answers it with @context and returns TRUE. */
gboolean gst_clv_context_answer_query (GstClvContext *context, GstQuery *query);

G_END_DECLS
