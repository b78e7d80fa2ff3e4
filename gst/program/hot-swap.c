/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hot-swap.h"

void
gst_clv_hot_swap_clear (GstClvHotSwap *swap)
{
  g_clear_pointer (&swap->running, gst_clv_routine_free);
  g_clear_pointer (&swap->waiting, gst_clv_routine_free);
  g_clear_pointer (&swap->superseded, gst_clv_routine_free);
}

void
gst_clv_hot_swap_withdraw (GstClvHotSwap *swap)
{
  if (swap->waiting && swap->waiting->build)
    swap->superseded = g_steal_pointer (&swap->waiting);
  g_clear_pointer (&swap->waiting, gst_clv_routine_free);
}

/* Copies the parameter values of @routine to @held, which has the same code, and frees @routine. */
static void
take_values (GstClvRoutine *held, GstClvRoutine *routine)
{
  gst_clv_source_unref (held->source);
  held->source = gst_clv_source_ref (routine->source);
  gst_clv_routine_set_values (held, routine->params);
  gst_clv_routine_free (routine);
}

static void
take_over (GstClvHotSwap *swap, GstClvRoutine *routine)
{
  g_clear_pointer (&swap->running, gst_clv_routine_free);
  swap->running = routine;
}

void
gst_clv_hot_swap_offer (GstClvHotSwap *swap, GstClvRoutine *routine, gboolean at_once)
{
  if (gst_clv_routine_has_same_code (routine, swap->waiting)) {
    take_values (swap->waiting, routine);
    return;
  }

  gst_clv_hot_swap_withdraw (swap);
  if (gst_clv_routine_has_same_code (routine, swap->running))
    take_values (swap->running, routine);
  else if (at_once)
    take_over (swap, routine);
  else
    swap->waiting = routine;
}

const GstClvRoutine *
gst_clv_hot_swap_get_waiting (const GstClvHotSwap *swap)
{
  return swap->waiting;
}

gboolean
gst_clv_hot_swap_advance (
    GstClvHotSwap *swap, const GstClvLayouts *layouts, gboolean waits, GError **error)
{
  if (swap->superseded && !waits && !gst_clv_async_build_is_done (swap->superseded->build))
    return TRUE;
  g_clear_pointer (&swap->superseded, gst_clv_routine_free);

  g_autoptr (GstClvRoutine) next = g_steal_pointer (&swap->waiting);
  if (!next->build && !gst_clv_routine_start_build (next, layouts, error))
    return FALSE;
  if (!waits && !gst_clv_async_build_is_done (next->build))
    swap->waiting = g_steal_pointer (&next);
  else if (gst_clv_routine_finish_build (next, error))
    take_over (swap, g_steal_pointer (&next));
  return next == NULL;
}
