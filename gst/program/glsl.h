/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What authors of shaders expect of an effect: floats as literals, fract (x) and mod (x, y). */

#pragma once

#include "source.h"

G_BEGIN_DECLS

/* Appends the text of @source, with GLSL's functions where it calls but does not define them. */
void gst_clv_glsl_append_source (GString *text, const GstClvSource *source);

/* Appends the build options that make literals floats, unless @source computes with doubles. */
void gst_clv_glsl_append_options (GString *options, const GstClvSource *source);

G_END_DECLS
