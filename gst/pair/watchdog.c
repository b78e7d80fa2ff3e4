/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "watchdog.h"

struct _GstClvWatchdog {
  GTimeSpan patience;
  GstClvWatchdogFunc func;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  gpointer awaited;
  gint64 deadline; /* 0 while there is nothing to report. */
  gboolean is_idle;
  gboolean stops;
};

static gpointer
watch (gpointer data)
{
  GstClvWatchdog *self = data;

  g_mutex_lock (&self->lock);
  while (!self->stops) {
    self->is_idle = self->deadline == 0;
    if (self->is_idle) {
      g_cond_wait (&self->changed, &self->lock);
    } else if (g_get_monotonic_time () < self->deadline) {
      g_cond_wait_until (&self->changed, &self->lock, self->deadline);
    } else {
      gpointer awaited = self->awaited;
      self->deadline = 0;
      g_mutex_unlock (&self->lock);
      self->func (awaited, self->data);
      g_mutex_lock (&self->lock);
    }
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

GstClvWatchdog *
gst_clv_watchdog_new (GTimeSpan patience, GstClvWatchdogFunc func, gpointer data)
{
  GstClvWatchdog *self = g_new (GstClvWatchdog, 1);

  *self = (GstClvWatchdog){ .patience = patience, .func = func, .data = data };
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_clv_watchdog_free (GstClvWatchdog *self)
{
  gst_clv_watchdog_stop (self);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_clv_watchdog_start (GstClvWatchdog *self)
{
  gst_clv_watchdog_stop (self);
  gst_clv_watchdog_await (self, NULL);
  self->stops = FALSE;
  self->thread = g_thread_new ("clpair-watchdog", watch, self);
}

void
gst_clv_watchdog_stop (GstClvWatchdog *self)
{
  g_mutex_lock (&self->lock);
  self->stops = TRUE;
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->lock);

  if (self->thread)
    g_thread_join (g_steal_pointer (&self->thread));
}

void
gst_clv_watchdog_await (GstClvWatchdog *self, gpointer awaited)
{
  g_mutex_lock (&self->lock);
  if (awaited != self->awaited) {
    self->awaited = awaited;
    self->deadline = awaited ? g_get_monotonic_time () + self->patience : 0;
    /* Deadlines only move later, so a thread that sleeps until an old one needs no waking. */
    if (awaited && self->is_idle)
      g_cond_signal (&self->changed);
  }
  g_mutex_unlock (&self->lock);
}
