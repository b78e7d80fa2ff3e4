/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An effect's parameters, from text such as "size=16, tint=<1,0.5,0>". */

#pragma once

#include <CL/cl_platform.h>
#include <glib.h>

G_BEGIN_DECLS

#define GST_CLV_MAX_PARAMS 256
#define GST_CLV_MAX_PARAM_NAME 63

typedef struct {
  gchar name[GST_CLV_MAX_PARAM_NAME + 1]; /* Always an identifier, so it is safe in source code. */
  guint length;                           /* 1 to 4. */
  cl_float value[4];
} GstClvParam;

/* An empty GArray of GstClvParam. Such arrays are sorted by name. */
GArray *gst_clv_params_new (void);

/* Adds the parameters in @text, which may be NULL. Errors start with @origin. */
gboolean gst_clv_params_parse (
    GArray *params, const gchar *text, const gchar *origin, GError **error);

const GstClvParam *gst_clv_params_find (const GArray *params, const gchar *name);
/* Adds a copy of @param, unless one of that name is there. */
void gst_clv_params_add (GArray *params, const GstClvParam *param);

G_END_DECLS
