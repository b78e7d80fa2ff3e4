/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "window.h"

static void
drop_oldest (GstClvWindow *window)
{
  if (g_queue_is_empty (&window->older)) {
    window->older = window->newer;
    g_queue_init (&window->newer);
    g_clear_pointer (&window->newer_total, window->free);
    for (GList *link = window->older.tail; link->prev; link = link->prev)
      window->merge (link->prev->data, link->data);
  }
  window->free (g_queue_pop_head (&window->older));
  window->length--;
}

gconstpointer
gst_clv_window_push (GstClvWindow *window, gpointer item, guint limit)
{
  if (limit > 0 && window->length > window->older.length + window->newer.length)
    gst_clv_window_clear (window);
  while (limit > 0 && window->length >= limit)
    drop_oldest (window);

  window->newer_total = window->merge (window->newer_total, item);
  window->length++;
  if (limit > 0)
    g_queue_push_tail (&window->newer, item);
  else
    window->free (item);

  g_clear_pointer (&window->total, window->free);
  if (!window->older.head)
    return window->newer_total;
  window->total =
      window->merge (window->merge (NULL, window->newer_total), window->older.head->data);
  return window->total;
}

void
gst_clv_window_clear (GstClvWindow *window)
{
  g_queue_clear_full (&window->older, window->free);
  g_queue_clear_full (&window->newer, window->free);
  g_clear_pointer (&window->newer_total, window->free);
  g_clear_pointer (&window->total, window->free);
  window->length = 0;
}
