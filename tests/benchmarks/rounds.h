/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How timing programs talk to tests/benchmarks/run: each line of input asks for a round of that
 * many frames, and each round answers with one line of JSON. */

#pragma once

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

/* The next round's count of frames; 0 when there is none. */
static inline guint64
read_round (void)
{
  gchar line[32];

  return fgets (line, sizeof line, stdin) ? g_ascii_strtoull (line, NULL, 10) : 0;
}

static inline gdouble
milliseconds_since (gint64 monotonic_time)
{
  return (gdouble) (g_get_monotonic_time () - monotonic_time) / G_TIME_SPAN_MILLISECOND;
}

static inline void G_GNUC_NORETURN
give_up (const gchar *what, const gchar *why)
{
  g_printerr ("%s: %s\n", what, why);
  _Exit (EXIT_FAILURE);
}
