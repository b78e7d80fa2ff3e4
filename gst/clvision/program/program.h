/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Built programs, which the elements of a context share. Private to the library. */

#pragma once

#include "clvision/context/engine.h"

G_BEGIN_DECLS

/* A context keeps so many programs that nothing uses, in case they are wanted again. */
#define GST_CLV_MAX_IDLE_PROGRAMS 16

typedef struct {
  gchar *source;  /* As it was given, with its includes unresolved. */
  gchar *options; /* All that the compiler got. */
  cl_program handle;
  guint users; /* Under the context's object lock. */
} GstClvProgram;

/* These three give the program of @source and @options, which are copied. They are thread-safe, and
 * no build holds up another thread's look-up. */

/* NULL unless the context or the disk cache has it. */
GstClvProgram *gst_clv_program_find (
    GstClvEngine *engine, const gchar *source, const gchar *options);
GstClvProgram *gst_clv_program_build (
    GstClvEngine *engine, const gchar *source, const gchar *options, GError **error);
/* Fails soon after another thread has set *@cancelled. See compiler.h. Where the child gives no
 * binary, this builds in the process after all. */
GstClvProgram *gst_clv_program_build_in_child (GstClvEngine *engine, const gchar *source,
    const gchar *options, const gint *cancelled, GError **error);

/* Whether any thread of the process is in gst_clv_program_build(), which holds up its stream. */
gboolean gst_clv_program_any_is_building (void);

void gst_clv_program_release (GstClvProgram *program, GstClvContext *context);

/* For the context that keeps @program. */
void gst_clv_program_free (GstClvProgram *program);

G_END_DECLS
