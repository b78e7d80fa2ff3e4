/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A calibration file as one kind of tree, whatever its syntax. */

#pragma once

#include "node.h"

G_BEGIN_DECLS

#define GST_CLV_MAX_FILE_SIZE ((gsize) 1024 * 1024)

/* A file's documents are the children of @root. A file in an unknown syntax has none. */
typedef struct {
  GstClvNode *root;
  /* The hash of the text, by which two paths to one calibration are known to be the same. */
  guint hash;
  /* The last document is not followed by "---", and so may have been cut short. */
  gboolean open_ended;
  /* Why the first or last of several documents is missing: a capture may cut either one. */
  GError *skipped;
} GstClvDocuments;

/* Errors give the line and the cause, but not the file. */
GstClvDocuments *gst_clv_documents_parse (const gchar *bytes, gsize size, GError **error);
GstClvDocuments *gst_clv_documents_load (const gchar *path, GError **error);
GstClvDocuments *gst_clv_documents_ref (GstClvDocuments *documents);
void gst_clv_documents_unref (GstClvDocuments *documents);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvDocuments, gst_clv_documents_unref)

G_END_DECLS
