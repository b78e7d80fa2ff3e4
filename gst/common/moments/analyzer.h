/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of elements that measure frames and post what they find.
 *
 * It samples frames, keeps the window, and owns the messages and the `result` property. */

#pragma once

#include "clvision/filter/filter.h"
#include "window.h"

G_BEGIN_DECLS

/* The first member of each subclass's settings. */
typedef struct {
  guint interval;
  guint window;
  gboolean post_messages;
} GstClvAnalyzerSettings;

#define GST_TYPE_CLV_ANALYZER (gst_clv_analyzer_get_type ())
G_DECLARE_DERIVABLE_TYPE (GstClvAnalyzer, gst_clv_analyzer, GST_CLV, ANALYZER, GstClvFilter)

/* A subclass that overrides GstClvFilterClass.release chains up. */
struct _GstClvAnalyzerClass {
  GstClvFilterClass parent_class;

  /* One frame's measurement, or NULL with @error set. */
  gpointer (*measure) (
      GstClvAnalyzer *self, const GstClvFrame *in, const GstClvFrame *companion, GError **error);
  GstClvMergeFunc merge;
  GDestroyNotify free;

  /* The message for a @total of measurements, which is NULL if a stream ended without any. The
   * fields `frames`, `running-time` and `final` are added to it. */
  GstStructure *(*describe) (GstClvAnalyzer *self, gconstpointer total);
};

/* Installs the properties that all analyzers have. Call it after adding the class's own. */
void gst_clv_analyzer_class_add_properties (GstClvAnalyzerClass *klass, guint default_window);

/* Forgets the measurements so far. Call it when later measurements cannot be merged with them. */
void gst_clv_analyzer_empty_window (GstClvAnalyzer *self);

gboolean gst_clv_analyzer_is_window_empty (GstClvAnalyzer *self);

G_END_DECLS
