/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Notices that a wait has gone on too long, while the thread that waits can do nothing. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _GstClvWatchdog GstClvWatchdog;

/* Called on the watchdog's own thread, once a wait. */
typedef void (*GstClvWatchdogFunc) (gpointer awaited, gpointer data);

GstClvWatchdog *gst_clv_watchdog_new (GTimeSpan patience, GstClvWatchdogFunc func, gpointer data);
void gst_clv_watchdog_free (GstClvWatchdog *self);

/* No call of the function is under way after _stop(). */
void gst_clv_watchdog_start (GstClvWatchdog *self);
void gst_clv_watchdog_stop (GstClvWatchdog *self);

/* Says what is waited for now, or NULL. Naming the same again does not start the wait anew. */
void gst_clv_watchdog_await (GstClvWatchdog *self, gpointer awaited);

G_END_DECLS
