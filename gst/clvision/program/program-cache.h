/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Drivers' binaries on disk, so that a later process need not compile. Private to the library.
 *
 * Any fault of the cache only costs a build. */

#pragma once

#include "clvision/context/context.h"

G_BEGIN_DECLS

/* Beyond either of these, the entries that have gone unused for longest are removed. */
#define GST_CLV_MAX_CACHE_FILES 512
#define GST_CLV_MAX_CACHE_BYTES (256 << 20)

/* The built program that was saved under @key, or NULL. */
cl_program gst_clv_program_cache_load (
    GstClvContext *context, const gchar *key, const gchar *options);
void gst_clv_program_cache_save (cl_program program, const gchar *key);
/* The built program of @binary, which is saved under @key; NULL if the driver refuses it. */
cl_program gst_clv_program_cache_add (
    GstClvContext *context, const gchar *key, const gchar *options, GBytes *binary);

G_END_DECLS
