/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Built programs, which the elements of a context share. Private to the library. */

#pragma once

#include "clvision/context/engine.h"

G_BEGIN_DECLS

/* A context keeps this many programs that nothing uses, in case they are wanted again. */
#define GST_CLV_MAX_IDLE_PROGRAMS 16

typedef enum {
  GST_CLV_PROGRAM_IS_UNCACHED = 1 << 0, /* It stays out of the disk cache. */
  /* Kernels can report their arguments' types. That needs a build from source, so such a program is
   * uncached too. */
  GST_CLV_PROGRAM_DESCRIBES_ARGUMENTS = 1 << 1,
} GstClvProgramFlags;

/* Where to build a program that is in no cache. */
typedef enum {
  GST_CLV_BUILD_NOWHERE,
  GST_CLV_BUILD_HERE,
  /* See compiler.h. Where the child gives no binary, this process builds the program after all. */
  GST_CLV_BUILD_IN_CHILD,
} GstClvBuildPlace;

typedef struct {
  gchar *source;  /* As it was given, with its includes unresolved. */
  gchar *options; /* All that the compiler got. */
  GstClvProgramFlags flags;
  cl_program handle;
  guint users; /* Under the context's object lock. */
} GstClvProgram;

/* The program of @source and @options, which are copied: from the context, from the disk cache, or
 * from a build. A build in a child fails soon after another thread has set *@cancelled. This is
 * thread-safe, and no build holds up another thread's look-up. */
GstClvProgram *gst_clv_program_obtain (GstClvEngine *engine, const gchar *source,
    const gchar *options, GstClvProgramFlags flags, GstClvBuildPlace place, const gint *cancelled,
    GError **error);

/* Whether any thread of the process builds with GST_CLV_BUILD_HERE, which holds up its stream. */
gboolean gst_clv_program_any_is_building (void);

GstClvProgram *gst_clv_program_acquire (GstClvProgram *program, GstClvContext *context);
void gst_clv_program_release (GstClvProgram *program, GstClvContext *context);

G_END_DECLS
