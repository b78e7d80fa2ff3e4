/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A user's OpenCL C, read from a file or a property, with the files that it includes. */

#pragma once

#include "params.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_SOURCE_SIZE (1 << 20)

/* What `#pragma output` asks for, where downstream leaves the choice. */
typedef enum {
  GST_CLV_OUTPUT_ALPHA = 1 << 0,
  GST_CLV_OUTPUT_ALPHA_WITHOUT_COMPANION = 1 << 1,
  GST_CLV_OUTPUT_PROGRESSIVE = 1 << 2,
} GstClvOutputWishes;

/* Refcounted, and never changed. */
typedef struct {
  gchar *name; /* The path, or "source". Valid UTF-8. */
  /* Without comments, and with #line directives that name the user's files. Includes are in place,
   * so a change to any of the files is a change to the text that programs are cached by. */
  gchar *text;
  GHashTable *words; /* The set of identifiers in @text. */
  GArray *defaults;  /* The values from `#pragma params` lines. */
  GstClvOutputWishes wishes;
} GstClvSource;

/* A @path that is just the name of a shipped effect gives that effect, unless the current folder
 * has such a file. */
GstClvSource *gst_clv_source_new_from_file (const gchar *path, GError **error);
GstClvSource *gst_clv_source_new_from_text (const gchar *text, GError **error);
GstClvSource *gst_clv_source_ref (GstClvSource *source);
void gst_clv_source_unref (GstClvSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvSource, gst_clv_source_unref)

G_END_DECLS
