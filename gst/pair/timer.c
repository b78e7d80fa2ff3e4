/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Notices that clpair has waited too long for a pad, while its own thread can do nothing. */

#include "clvision/program/program.h"
#include "pair-private.h"

/* One slow timer costs less than a timer for each frame's wait. */
#define CHECK_INTERVAL (GST_SECOND / 4)
#define ROOMY_QUEUE "max-size-bytes=0 max-size-time=0 max-size-buffers=1000"

/* Live frames that wait for a silent branch block their source, which may be the branch's source
 * too. Dropping them lets it go on, and shows nothing that should be hidden. */
static gboolean
give_up_on_companion (GstClvPair *self)
{
  g_mutex_lock (&self->lock);
  const gboolean gives_up = self->is_withholding;
  self->is_companion_lost |= gives_up;
  g_mutex_unlock (&self->lock);

  if (!gives_up)
    return FALSE;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("The companion pad has had no frame for %d s, so it is unclear what to hide. Live "
       "frames are dropped until it has one. Have that branch answer each picture, even without "
       "a detection, and give the frames' queue room: try " ROOMY_QUEUE ".",
          STARVED_SECONDS),
      (NULL));
  gst_clv_pair_wake (self);
  return TRUE;
}

static void
check_for_starvation (GstClvPair *self)
{
  GstPad *pad = NULL;

  GST_OBJECT_LOCK (self);
  const gboolean is_playing = GST_STATE (self) == GST_STATE_PLAYING;
  /* A branch that is compiling its kernels is not stuck, so the count starts again. */
  if (self->starvation_deadline != 0 && gst_clv_program_any_is_building ())
    self->starvation_deadline = g_get_monotonic_time () + STARVED_SECONDS * G_TIME_SPAN_SECOND;
  if (self->starvation_deadline != 0 && g_get_monotonic_time () >= self->starvation_deadline) {
    pad = self->starved_pad;
    self->starvation_deadline = 0;
  }
  GST_OBJECT_UNLOCK (self);

  if (!pad)
    return;

  const gboolean is_live =
      GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (GST_AGGREGATOR (self)));
  /* Live sources rest while they are paused. */
  if (is_live && (!is_playing || (gst_pad_is_linked (pad) && give_up_on_companion (self))))
    return;
  GST_ELEMENT_WARNING (self, STREAM, FAILED,
      ("The %s pad has had no frame for %d s while the other pad waits%s. Each branch after a "
       "demuxer or a tee needs a queue, with room for the frames that wait: try " ROOMY_QUEUE ".",
          GST_PAD_NAME (pad), STARVED_SECONDS,
          gst_pad_is_linked (pad) ? "" : ", and nothing is linked to it"),
      (NULL));
}

/* Without a wake-up, counting would never end if the sink's branch sends neither frames nor EOS. */
static void
wake_if_counting (GstClvPair *self)
{
  g_mutex_lock (&self->lock);
  const gboolean is_counting = self->counting_deadline > 0;
  g_mutex_unlock (&self->lock);

  if (is_counting)
    gst_clv_pair_wake (self);
}

static gboolean
tick (GstClock *clock, GstClockTime time, GstClockID id, gpointer weak_ref)
{
  g_autoptr (GstElement) element = g_weak_ref_get (weak_ref);

  if (element) {
    gst_clv_pair_recover_segment_done (GST_CLV_PAIR (element));
    gst_clv_pair_resend_deferred_gaps (GST_CLV_PAIR (element));
    wake_if_counting (GST_CLV_PAIR (element));
    check_for_starvation (GST_CLV_PAIR (element));
  }
  return TRUE;
}

static void
free_weak_ref (gpointer weak_ref)
{
  g_weak_ref_clear (weak_ref);
  g_free (weak_ref);
}

void
gst_clv_pair_stop_timer (GstClvPair *self)
{
  gst_clv_pair_await (self, NULL);
  if (self->timer)
    gst_clock_id_unschedule (self->timer);
  g_clear_pointer (&self->timer, gst_clock_id_unref);
}

void
gst_clv_pair_start_timer (GstClvPair *self)
{
  /* Not the pipeline's clock, which does not exist before the first frames have been paired. */
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  GWeakRef *weak_ref = g_new (GWeakRef, 1);

  gst_clv_pair_stop_timer (self);
  g_weak_ref_init (weak_ref, self);
  self->timer = gst_clock_new_periodic_id (
      clock, gst_clock_get_time (clock) + CHECK_INTERVAL, CHECK_INTERVAL);
  gst_clock_id_wait_async (self->timer, tick, weak_ref, free_weak_ref);
}
