/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps a query from locking up two branches that one thread feeds, as behind a tee.
 *
 * A source sends nothing while its allocation or drain query is open. The query waits in a branch's
 * queue behind frames, and those may wait in clpair for partners that the source has yet to send.
 * Nothing can take a query out of a queue again. So it is held before the queue, and a marker event
 * goes in its place. The query follows once the marker is through. If clpair stalls first, the
 * query fails, or gets the metas that the branch last named for the same caps. A source then uses
 * its own pool. */

#include "clvision/filter/neighbours.h"
#include "clvision/program/program.h"
#include "pair-private.h"

#define MARKER "GstClvPairMarker"
#define STALL_TIME (100 * G_TIME_SPAN_MILLISECOND)
#define CHECK_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  GstClvPair *pair;
  /* Under the stream lock of the queue's pad. */
  gboolean has_had_items;    /* Frames or gaps, either of which may wait for the other pad. */
  GstQuery *last_allocation; /* With its answer. */
} Guard;

static void
guard_free (gpointer data)
{
  Guard *guard = data;

  gst_object_unref (guard->pair);
  gst_clear_query (&guard->last_allocation);
  g_free (guard);
}

static void
signal_marker_gone (gpointer signals)
{
  g_async_queue_push (signals, GINT_TO_POINTER (TRUE));
  g_async_queue_unref (signals);
}

/* The marker signals when its last copy is freed, so also when a flush or an element drops it. */
static GstEvent *
marker_new (GAsyncQueue *signals)
{
  g_autoptr (GBytes) token =
      g_bytes_new_with_free_func ("", 1, signal_marker_gone, g_async_queue_ref (signals));

  return gst_event_new_custom (
      GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new (MARKER, "token", G_TYPE_BYTES, token, NULL));
}

gboolean
gst_clv_pair_is_marker (GstEvent *event)
{
  return gst_event_has_name (event, MARKER);
}

void
gst_clv_pair_forward_marker (GstClvPair *self, GstEvent *marker)
{
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);

  if (gst_pad_has_current_caps (srcpad) && gst_clv_neighbours_include (srcpad, "clpair", FALSE))
    gst_pad_push_event (srcpad, gst_event_ref (marker));
}

/* Whether clpair has had no input for STALL_TIME, counted from @start at the earliest. */
static gboolean
is_stalled (GstClvPair *self, gint64 start)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  return self->has_paused ||
      (self->idle_since > 0 &&
          g_get_monotonic_time () - MAX (self->idle_since, start) >= STALL_TIME);
}

/* Finds a clpair in which what came through @pad has stalled, waiting for the other pad. */
static GstClvWalkStep
match_stalled_pair (GstElement *element, GstPad *pad, gpointer start)
{
  if (!GST_CLV_IS_PAIR (element))
    return GST_CLV_WALK_ON;

  GstClvPair *pair = GST_CLV_PAIR (element);
  GST_OBJECT_LOCK (pair);
  const gboolean awaits_other_pad = pair->starved_pad && pair->starved_pad != pad;
  GST_OBJECT_UNLOCK (pair);
  return awaits_other_pad && is_stalled (pair, *(gint64 *) start) ? GST_CLV_WALK_FINISH
                                                                  : GST_CLV_WALK_ON;
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

/* Waits until clpair has taken all that came through @entrance. FALSE if it cannot. */
static gboolean
drain_branch (GstClvPair *self, GstPad *entrance)
{
  g_autoptr (GAsyncQueue) signals = g_async_queue_new ();
  gint64 start = g_get_monotonic_time ();

  gst_pad_send_event (entrance, marker_new (signals));
  while (!g_async_queue_timeout_pop (signals, CHECK_INTERVAL)) {
    /* A branch that is compiling its kernels is not stuck. */
    if (gst_clv_program_any_is_building ())
      start = g_get_monotonic_time ();
    if (is_flushing (entrance) || is_stalled (self, start) ||
        gst_clv_neighbours_walk (GST_AGGREGATOR_SRC_PAD (self), match_stalled_pair, &start))
      return FALSE;
  }
  return TRUE;
}

/* Without an answer, a source must do without the video meta, and may have to copy each frame. */
static gboolean
repeat_metas (GstQuery *query, GstQuery *last)
{
  GstCaps *caps, *last_caps;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION || !last)
    return FALSE;
  gst_query_parse_allocation (query, &caps, NULL);
  gst_query_parse_allocation (last, &last_caps, NULL);
  if (!caps || !last_caps || !gst_caps_is_equal (caps, last_caps))
    return FALSE;
  for (guint i = 0; i < gst_query_get_n_allocation_metas (last); i++) {
    const GstStructure *parameters;
    const GType api = gst_query_parse_nth_allocation_meta (last, i, &parameters);

    gst_query_add_allocation_meta (query, api, parameters);
  }
  return TRUE;
}

static GstPadProbeReturn
hold_query (GstPad *entrance, GstPadProbeInfo *info, gpointer data)
{
  Guard *guard = data;

  if (!(info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM)) {
    if (!GST_IS_EVENT (info->data) || GST_EVENT_TYPE (info->data) == GST_EVENT_GAP)
      guard->has_had_items = TRUE;
    return GST_PAD_PROBE_OK;
  }

  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  if (info->type & GST_PAD_PROBE_TYPE_PULL) {
    if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
      gst_query_take (&guard->last_allocation, gst_query_copy (query));
    return GST_PAD_PROBE_OK;
  }
  if (!GST_QUERY_IS_SERIALIZED (query) || !guard->has_had_items ||
      drain_branch (guard->pair, entrance))
    return GST_PAD_PROBE_OK;
  if (repeat_metas (query, guard->last_allocation))
    return GST_PAD_PROBE_HANDLED;
  GST_INFO_OBJECT (guard->pair, "refusing the %s query at %s:%s, where frames wait for partners",
      GST_QUERY_TYPE_NAME (query), GST_DEBUG_PAD_NAME (entrance));
  return GST_PAD_PROBE_DROP;
}

static GstClvWalkStep
collect_element (GstElement *element, GstPad *pad, gpointer elements)
{
  g_ptr_array_add (elements, gst_object_ref (element));
  return GST_CLV_WALK_ON;
}

typedef struct {
  GPtrArray *other_branch;
  GstPad *entrance;
} ForkSearch;

static GstClvWalkStep
match_fork (GstElement *element, GstPad *srcpad, gpointer data)
{
  ForkSearch *search = data;

  if (gst_clv_element_is (element, "queue queue2 multiqueue")) {
    gst_clear_object (&search->entrance);
    search->entrance = gst_pad_get_single_internal_link (srcpad);
  } else if (g_ptr_array_find (search->other_branch, element, NULL)) {
    return GST_CLV_WALK_FINISH;
  }
  return GST_CLV_WALK_ON;
}

/* The sink pad of the first queue after the branch of @side has left the other one, or NULL. */
static GstPad *
find_entrance (GstClvPair *self, GstClvSide side)
{
  g_autoptr (GPtrArray) other_branch = g_ptr_array_new_with_free_func (gst_object_unref);
  ForkSearch search = { other_branch };

  gst_clv_neighbours_walk (
      gst_clv_pair_get_pad (self, side == SINK ? COMPANION : SINK), collect_element, other_branch);
  if (!gst_clv_neighbours_walk (gst_clv_pair_get_pad (self, side), match_fork, &search))
    gst_clear_object (&search.entrance);
  return search.entrance;
}

/* @entrance may be NULL. */
static void
move_guard (GstClvPair *self, GstClvPairInput *input, GstPad *entrance)
{
  if (entrance == input->entrance)
    return;
  if (input->entrance)
    gst_pad_remove_probe (input->entrance, input->entrance_probe);
  g_set_object (&input->entrance, entrance);
  if (!entrance)
    return;

  Guard *guard = g_new0 (Guard, 1);
  guard->pair = gst_object_ref (self);
  input->entrance_probe = gst_pad_add_probe (entrance,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST |
          GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      hold_query, guard, guard_free);
}

void
gst_clv_pair_guard_fork (GstClvPair *self)
{
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++) {
    g_autoptr (GstPad) entrance = find_entrance (self, side);

    move_guard (self, &self->inputs[side], entrance);
  }
}

void
gst_clv_pair_unguard_fork (GstClvPair *self)
{
  for (GstClvSide side = 0; side < GST_CLV_N_SIDES; side++)
    move_guard (self, &self->inputs[side], NULL);
}
