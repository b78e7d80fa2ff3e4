/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hot-swap.h"

void
gst_clv_hot_swap_clear (GstClvHotSwap *swap)
{
  g_clear_pointer (&swap->running, gst_clv_routine_free);
  g_clear_pointer (&swap->waiting, gst_clv_routine_free);
}

void
gst_clv_hot_swap_withdraw (GstClvHotSwap *swap)
{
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
  const gboolean goes_well = gst_clv_routine_prepare (
      swap->waiting, layouts, waits ? GST_CLV_WAIT_ALWAYS : GST_CLV_WAIT_NEVER, error);

  if (!goes_well)
    gst_clv_hot_swap_withdraw (swap);
  else if (swap->waiting->kernel)
    take_over (swap, g_steal_pointer (&swap->waiting));
  return goes_well;
}
