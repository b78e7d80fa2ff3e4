/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stands between the plugin and OpenCL in a program that exports its symbols. It counts calls and
 * objects, fails what it is told to, and holds the plugin to the rules on flushing queues. */

#pragma once

#include <CL/cl.h>
#include <glib.h>

G_BEGIN_DECLS

typedef enum {
  CLV_FAULT_CALL,    /* The call returns an error and does nothing. */
  CLV_FAULT_COMMAND, /* The command is queued, and ends in an error. Later ones run regardless. */
} ClvFaultKind;

/* Fails one call or command: the one after @skipped more of its kind. */
void clv_shim_arm (ClvFaultKind kind, guint skipped);
/* The name of the function that was made to fail, or NULL if it did not come to that. */
const gchar *clv_shim_disarm (void);
/* While paused, calls neither fail nor count as skipped. It is for the test's own calls. */
void clv_shim_pause (gboolean pauses);

guint clv_shim_count_calls (const gchar *function);
/* Of contexts, queues, buffers, programs and kernels. */
guint clv_shim_count_created (void);
/* References taken less references released, to those objects and to events. */
guint clv_shim_count_references (void);

/* Makes devices say that they are discrete GPUs, for which the plugin waits in another way. */
void clv_shim_pose_as_gpu (gboolean poses);

/* Makes platforms or devices answer the query @what with the @size bytes at @value, which must
 * last. A @what of 0 forgets all such answers. */
void clv_shim_answer (cl_uint what, gconstpointer value, gsize size);

/* What the latest clEnqueueMapBuffer() was asked for. */
typedef struct {
  cl_map_flags flags;
  gsize size;
} ClvMap;
ClvMap clv_shim_get_last_map (void);

/* Makes devices say that their largest buffer has @size bytes. */
void clv_shim_limit_buffers (guint64 size);

/* Makes kernels report a limit of @items work-items a group, below their device's limit. Makes
 * devices report @local_bytes of local memory. A launch past either limit fails the test. 0 is no
 * limit. */
void clv_shim_limit_kernels (gsize items, guint64 local_bytes);

/* Calls @observer before each call that can fail. It may be NULL. */
void clv_shim_observe (void (*observer) (const gchar *function));

G_END_DECLS
