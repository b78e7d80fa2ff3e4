/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A routine is a user's program as the element runs it: its source, its parameters and its built
 * kernel. It is either an effect or a kernel in FFmpeg's form. */

#pragma once

#include "clvision/memory/frame.h"
#include "clvision/memory/image.h"
#include "clvision/program/request.h"
#include "kernels/program/effect.h"
#include "source.h"

G_BEGIN_DECLS

/* The layouts that a program is built for. @companion is NULL if it reads none. */
typedef struct {
  const GstClvLayout *in;
  const GstClvLayout *companion;
  const GstClvLayout *out;
} GstClvLayouts;

/* The arguments for one frame. */
typedef struct {
  const GstClvFrame *in;
  const GstClvFrame *companion;
  const GstClvFrame *out;
  /* Each is needed only if the routine reads it. They have the formats of @in and @out. */
  const GstClvFrame *previous;
  const GstClvFrame *previous_output;
  ClvFrameVariables variables;
} GstClvInvocation;

typedef struct _GstClvRoutine GstClvRoutine;

/* What differs between an effect and a kernel in FFmpeg's form. */
typedef struct {
  /* Sets the routine's @text, and the flags that say what the program reads. */
  gboolean (*write_text) (GstClvRoutine *routine, GError **error);
  GstClvProgramFlags flags;
  /* The build options for @layouts. Fails for formats that such a program cannot take. */
  gchar *(*make_options) (GstClvRoutine *routine, const GstClvLayouts *layouts, GError **error);
  /* The options of a kernel that compiles more quickly, for a live stream's start. Optional. */
  gchar *(*make_plain_options) (GstClvRoutine *routine, const GstClvLayouts *layouts);
  /* Checks the kernel that was just built. Optional. */
  gboolean (*check_kernel) (const GstClvRoutine *routine, GError **error);
  /* A remedy for the failed build that @error reports, or NULL. */
  gchar *(*suggest_remedy) (const GstClvRoutine *routine, const GError *error);
  gboolean (*launch) (GstClvRoutine *routine, const GstClvInvocation *call, GError **error);
} GstClvCallingConvention;

extern const GstClvCallingConvention gst_clv_effect_convention;
extern const GstClvCallingConvention gst_clv_ffmpeg_convention;

struct _GstClvRoutine {
  GstClvEngine *engine;
  const GstClvCallingConvention *convention;
  GstClvSource *source;
  gchar *kernel_name;
  gboolean reads_companion;
  gboolean reads_previous;
  gboolean reads_previous_output;
  gboolean reads_neighbours; /* A guess, which only decides how fast the kernel is. */
  GArray *params;            /* The parameters that the source mentions. */

  gchar *text; /* What the compiler gets. */
  gchar *options;
  GstClvKernelRequest *tuned; /* For @text and @options. */
  GstClvKernel *plain;        /* NULL unless it stands in for the tuned kernel. */
  GstClvKernel *kernel;       /* The tuned or the plain kernel, whichever runs, or NULL. */

  /* An effect's parameters on the device. */
  GstClvBlock *values;
  gboolean values_are_current;
  /* FFmpeg's form has one image for each plane of the output, the input and the companion. */
  GstClvImage *images[3][GST_VIDEO_MAX_PLANES];
};

/* An effect or, with a @kernel_name, a kernel in FFmpeg's form. Builds nothing yet. @given
 * overrides the source's defaults. @engine must outlive the routine. */
GstClvRoutine *gst_clv_routine_new (GstClvEngine *engine, GstClvSource *source,
    const gchar *kernel_name, gboolean reads_companion, const GArray *given, GError **error);
void gst_clv_routine_free (GstClvRoutine *routine);

/* Whether the two differ only in the values of their parameters. Either may be NULL. */
gboolean gst_clv_routine_has_same_code (const GstClvRoutine *a, const GstClvRoutine *b);

/* Each parameter takes its value from @given, or else from the source's defaults. It keeps its
 * value if neither lists it, or if the new value has another length. */
void gst_clv_routine_set_values (GstClvRoutine *routine, const GArray *given);

/* Requests the kernel for @layouts, and sets the routine's @kernel once one is built. */
gboolean gst_clv_routine_prepare (
    GstClvRoutine *routine, const GstClvLayouts *layouts, GstClvWait wait, GError **error);

/* Enqueues one frame. It first builds the kernel for these formats if there is none yet. */
gboolean gst_clv_routine_run (GstClvRoutine *routine, const GstClvInvocation *call, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvRoutine, gst_clv_routine_free)

G_END_DECLS
