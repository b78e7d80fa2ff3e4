/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detection-watch.h"

#include <gst/video/gstvideoaggregator.h>
#include <math.h>

#include "clvision/filter/meta-copy.h"
#include "clvision/filter/neighbours.h"
#include "detection-notes.h"

#define WATCH_QUARK g_quark_from_static_string ("GstClvDetectionWatch")
/* How many pixels a box may fall short of its place. videoscale rounds corner and size down. */
#define ROUNDING 2.01
#define EPSILON 1e-6
/* Far outside any picture, and safe to add to. */
#define MAX_COORDINATE (1 << 28)
/* Compositors, encoders and the like hold frames up to their latency. */
#define MAX_ENTRIES 256
/* Containers and payloaders round times. */
#define TIME_TOLERANCE (2 * GST_MSECOND)
/* Marks a source pad that a detection has come out of. */
#define KEEPS_QUARK g_quark_from_static_string ("GstClvKeepsDetections")

/* A frame that has entered an element. */
typedef struct {
  gconstpointer buffer; /* Only ever compared. */
  GstClockTime time;    /* The PTS for a filter, and else the running time. */
  GArray *notes;
} Entry;

/* Guards the GQueue of Entry, newest first, that each watched pad has as its data. */
G_LOCK_DEFINE_STATIC (entries);

static void
entry_free (gpointer entry)
{
  g_array_unref (((Entry *) entry)->notes);
  g_free (entry);
}

static void
entries_free (gpointer entries)
{
  g_queue_free_full (entries, entry_free);
}

/* An element is irregular unless it is a filter or a compositor. An irregular element may delay
 * frames, change their count, or code them. */
static gboolean
is_irregular (GstPad *pad)
{
  return !GST_IS_BASE_TRANSFORM (GST_OBJECT_PARENT (pad)) &&
      !GST_IS_VIDEO_AGGREGATOR (GST_OBJECT_PARENT (pad));
}

static gboolean
carries_pictures (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const gchar *name = caps ? gst_structure_get_name (gst_caps_get_structure (caps, 0)) : "";

  return g_str_equal (name, "video/x-raw") || g_str_equal (name, "video/x-array");
}

static GstClockTime
get_time (GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstEvent) event =
      is_irregular (pad) ? gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0) : NULL;
  const GstSegment *segment = NULL;

  if (event)
    gst_event_parse_segment (event, &segment);
  return segment && segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_BUFFER_PTS (buffer);
}

static GstPadProbeReturn
note_entry (GstPad *sinkpad, GstPadProbeInfo *info, gpointer entries)
{
  if (is_irregular (sinkpad) && !carries_pictures (sinkpad))
    return GST_PAD_PROBE_OK;

  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (info);
  const Entry entry = { buffer, get_time (sinkpad, buffer), gst_clv_notes_read (buffer) };
  const guint limit = GST_IS_BASE_TRANSFORM (GST_OBJECT_PARENT (sinkpad)) ? 1 : MAX_ENTRIES;

  G_LOCK (entries);
  g_queue_push_head (entries, g_memdup2 (&entry, sizeof entry));
  if (g_queue_get_length (entries) > limit)
    entry_free (g_queue_pop_tail (entries));
  G_UNLOCK (entries);
  return GST_PAD_PROBE_OK;
}

/* Finds the input of @sinkpad that an output of this @time was made from. For an irregular element,
 * takes the newest input that is not later, or else the oldest. The caller gets a reference to the
 * entry's notes, which are NULL if no input matches. */
static Entry
find_entry (GstPad *sinkpad, GstClockTime time)
{
  const gboolean guesses = is_irregular (sinkpad);
  GQueue *entries = g_object_get_qdata (G_OBJECT (sinkpad), WATCH_QUARK);
  const gboolean composes = GST_IS_VIDEO_AGGREGATOR_PAD (sinkpad);
  const GstBuffer *composed = composes
      ? gst_video_aggregator_pad_get_current_buffer (GST_VIDEO_AGGREGATOR_PAD (sinkpad))
      : NULL;
  Entry found = { 0 };

  G_LOCK (entries);
  for (GList *link = entries ? entries->head : NULL; link && !found.notes; link = link->next) {
    const Entry *entry = link->data;
    const gboolean is_due = guesses &&
        (!link->next || !GST_CLOCK_TIME_IS_VALID (time) || !GST_CLOCK_TIME_IS_VALID (entry->time) ||
            entry->time <= time + TIME_TOLERANCE);

    if (is_due || (composes ? entry->buffer == composed : entry->time == time)) {
      found = (Entry){ entry->buffer, entry->time, g_array_ref (entry->notes) };
      while (entries->tail != link)
        entry_free (g_queue_pop_tail (entries));
    }
  }
  G_UNLOCK (entries);
  return found;
}

/* The pixels of one input on their way through an element. Pairs are x and y. */
typedef struct {
  GstClvMotion motion;
  gint in[2];
  gint out[2];
} Passage;

typedef struct {
  gdouble low[2];
  gdouble high[2];
} Extent;

static gboolean
get_size (GstPad *pad, gint size[2])
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstStructure *fields = caps ? gst_caps_get_structure (caps, 0) : NULL;

  return fields && gst_structure_get_int (fields, "width", &size[0]) &&
      gst_structure_get_int (fields, "height", &size[1]) && MIN (size[0], size[1]) > 0;
}

static Extent
to_extent (GstVideoRectangle box)
{
  return (Extent){ { box.x, box.y }, { (gdouble) box.x + box.w, (gdouble) box.y + box.h } };
}

static Extent
clip (Extent extent, const gint size[2])
{
  for (guint axis = 0; axis < 2; axis++) {
    extent.low[axis] = MAX (extent.low[axis], 0);
    extent.high[axis] = MIN (extent.high[axis], size[axis]);
  }
  return extent;
}

/* The part of @box that the element takes from its input. */
static Extent
find_inside (GstVideoRectangle box, const Passage *passage)
{
  Extent extent = to_extent (box);

  for (guint axis = 0; axis < 2; axis++) {
    const gint size = passage->in[axis];

    extent.low[axis] = MAX (extent.low[axis], size * passage->motion.cut[0][axis]);
    extent.high[axis] = MIN (extent.high[axis], size * (1 - passage->motion.cut[1][axis]));
  }
  return extent;
}

static gboolean
is_empty (Extent extent)
{
  return extent.high[0] - extent.low[0] < EPSILON || extent.high[1] - extent.low[1] < EPSILON;
}

static Extent
move (Extent extent, const Passage *passage)
{
  Extent moved;

  for (guint axis = 0; axis < 2; axis++) {
    extent.low[axis] /= passage->in[axis];
    extent.high[axis] /= passage->in[axis];
  }
  gst_clv_motion_apply (&passage->motion, extent.low);
  gst_clv_motion_apply (&passage->motion, extent.high);
  for (guint axis = 0; axis < 2; axis++) {
    moved.low[axis] = MIN (extent.low[axis], extent.high[axis]) * passage->out[axis];
    moved.high[axis] = MAX (extent.low[axis], extent.high[axis]) * passage->out[axis];
  }
  return moved;
}

static GstVideoRectangle
round_outwards (Extent extent)
{
  gint low[2], high[2];

  for (guint axis = 0; axis < 2; axis++) {
    low[axis] = (gint) floor (CLAMP (extent.low[axis] + EPSILON, -MAX_COORDINATE, MAX_COORDINATE));
    high[axis] = (gint) ceil (CLAMP (extent.high[axis] - EPSILON, -MAX_COORDINATE, MAX_COORDINATE));
  }
  return (GstVideoRectangle){ low[0], low[1], high[0] - low[0], high[1] - low[1] };
}

static gboolean
covers (Extent outer, Extent inner)
{
  return outer.low[0] - ROUNDING < inner.low[0] && outer.high[0] + ROUNDING > inner.high[0] &&
      outer.low[1] - ROUNDING < inner.low[1] && outer.high[1] + ROUNDING > inner.high[1];
}

/* The detections that came out of an element. Each can match only one detection that entered. */
typedef struct {
  GArray *notes;
  gboolean *is_matched;
  gboolean *is_stale;
  guint n_arrived;
  guint next; /* Elements keep the order of metas, so the search starts after the last match. */
} Arrivals;

static GstClvNote *
match_arrival (Arrivals *arrivals, const GstClvNote *entered, Extent visible)
{
  for (guint i = 0; i < arrivals->n_arrived; i++) {
    const guint index = (arrivals->next + i) % arrivals->n_arrived;
    GstClvNote *note = &g_array_index (arrivals->notes, GstClvNote, index);

    if (!arrivals->is_matched[index] && note->label == entered->label &&
        note->is_unreadable == entered->is_unreadable &&
        (note->is_unreadable || covers (to_extent (note->box), visible))) {
      arrivals->is_matched[index] = TRUE;
      arrivals->next = index + 1;
      return note;
    }
  }
  return NULL;
}

/* Marks the arrivals that are @entered left in the wrong place: at its old box, @copied, or at that
 * box merely @scaled. They must not count as the application's own detections. */
static void
claim_stale (Arrivals *arrivals, const GstClvNote *entered, Extent copied, Extent scaled)
{
  for (guint i = 0; i < arrivals->n_arrived; i++) {
    const GstClvNote *note = &g_array_index (arrivals->notes, GstClvNote, i);
    const Extent box = to_extent (note->box);

    arrivals->is_stale[i] |= note->label == entered->label &&
        ((covers (box, copied) && covers (copied, box)) ||
            (covers (box, scaled) && covers (scaled, box)));
  }
}

/* Records in @arrivals whether a detection that @entered @element has arrived or was lost. */
static void
follow (GstElement *element, const Passage *passage, const GstClvNote *entered, Arrivals *arrivals)
{
  const Extent inside = find_inside (entered->box, passage);
  const Extent visible = clip (move (inside, passage), passage->out);
  GstClvNote lost = *entered;

  if (!entered->lost_in) {
    const gboolean is_gone = !entered->is_unreadable && (is_empty (inside) || is_empty (visible));
    GstClvNote *arrived =
        is_gone || passage->motion.is_warp ? NULL : match_arrival (arrivals, entered, visible);

    if (arrived) {
      arrived->whole = round_outwards (move (to_extent (entered->whole), passage));
      return;
    }

    const Passage scale = { GST_CLV_MOTION_NONE, { passage->in[0], passage->in[1] },
      { passage->out[0], passage->out[1] } };
    claim_stale (
        arrivals, entered, to_extent (entered->box), move (to_extent (entered->box), &scale));
    if (is_gone)
      return;

    g_autofree gchar *name = gst_element_get_name (element);
    lost.lost_in = g_intern_string (name);
  }

  /* One note stands for all lost detections with the same label. */
  for (guint i = arrivals->n_arrived; i < arrivals->notes->len; i++) {
    const GstClvNote *note = &g_array_index (arrivals->notes, GstClvNote, i);

    if (note->label == lost.label && note->is_unreadable == lost.is_unreadable)
      return;
  }
  g_array_append_val (arrivals->notes, lost);
}

/* Sets n_survivors of each lost detection. An application's probe may have run before ours and
 * attached new detections, so an unmatched box is no survivor. From GStreamer 1.28 on, elements
 * move boxes themselves, so an unmatched box counts as one that the element has misplaced. */
static void
count_survivors (Arrivals *arrivals)
{
  for (guint i = arrivals->n_arrived; i < arrivals->notes->len; i++) {
    GstClvNote *lost = &g_array_index (arrivals->notes, GstClvNote, i);

    lost->n_survivors = gst_clv_notes_count (arrivals->notes, lost->label);
    for (guint k = 0; k < arrivals->n_arrived && !GST_CHECK_VERSION (1, 28, 0); k++) {
      lost->n_survivors -= !arrivals->is_matched[k] && !arrivals->is_stale[k] &&
          g_array_index (arrivals->notes, GstClvNote, k).label == lost->label;
    }
  }
}

/* Whether the element may have lost detections by accident. A filter that works in place and moves
 * nothing, such as a tracker, changes detections on purpose. But GStreamer may have lost some in
 * copying the buffer for that filter. */
static gboolean
may_lose (GstElement *element, const Passage *passage, const Entry *entry, GstBuffer *output)
{
  if (!GST_IS_BASE_TRANSFORM (element) ||
      !gst_clv_motion_is_plain (&passage->motion, G_MAXSHORT, G_MAXSHORT) ||
      memcmp (passage->in, passage->out, sizeof passage->in) != 0)
    return TRUE;
  return entry->buffer != output &&
      (!gst_base_transform_is_in_place (GST_BASE_TRANSFORM (element)) ||
          gst_clv_copies_lose_objects ());
}

static gboolean
is_shown (GstPad *sinkpad)
{
  gdouble alpha = 1;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (sinkpad), "alpha"))
    g_object_get (sinkpad, "alpha", &alpha, NULL);
  return alpha > 0;
}

typedef struct {
  GstPad *srcpad;
  GstBuffer *output;
  Arrivals arrivals; /* Empty until an input has had detections. */
} Comparison;

static void
read_arrivals (GstBuffer *output, Arrivals *arrivals)
{
  GArray *notes = gst_clv_notes_read (output);

  /* The element may have copied the notes of its input, which no longer hold. */
  while (notes->len > 0 && g_array_index (notes, GstClvNote, notes->len - 1).lost_in)
    g_array_set_size (notes, notes->len - 1);
  for (guint i = 0; i < notes->len; i++)
    g_array_index (notes, GstClvNote, i).whole = g_array_index (notes, GstClvNote, i).box;
  *arrivals =
      (Arrivals){ notes, g_new0 (gboolean, notes->len), g_new0 (gboolean, notes->len), notes->len };
}

static GstClvWalkStep
match_coder (GstElement *element, GstPad *srcpad, gpointer found)
{
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");

  if (!sinkpad || !carries_pictures (sinkpad))
    return GST_CLV_WALK_ON;
  *(GstPad **) found = g_steal_pointer (&sinkpad);
  return GST_CLV_WALK_FINISH;
}

/* A decoder or a depayloader is compared with the element that coded its input, if there is one. */
static GstPad *
find_entrance (GstPad *sinkpad)
{
  GstPad *found = NULL;

  if (is_irregular (sinkpad) && !carries_pictures (sinkpad))
    gst_clv_neighbours_walk (sinkpad, match_coder, &found);
  return found ? found : gst_object_ref (sinkpad);
}

/* Whether to skip the comparison for an irregular element that is known to keep detections. Such an
 * element is checked only if its output is a new buffer with the time of an input. Any other output
 * may have another frame's detections, or changes made on purpose. */
static gboolean
is_trusted (const Comparison *comparison, const Entry *entry, GstClockTime time)
{
  if (!is_irregular (comparison->srcpad))
    return FALSE;

  g_autoptr (GArray) notes = gst_clv_notes_read (comparison->output);
  if (notes->len > 0 && !g_array_index (notes, GstClvNote, 0).lost_in)
    g_object_set_qdata (G_OBJECT (comparison->srcpad), KEEPS_QUARK, GINT_TO_POINTER (TRUE));
  return g_object_get_qdata (G_OBJECT (comparison->srcpad), KEEPS_QUARK) &&
      (entry->buffer == comparison->output || !GST_CLOCK_TIME_IS_VALID (time) ||
          MAX (entry->time, time) - MIN (entry->time, time) > TIME_TOLERANCE);
}

static gboolean
compare_input (GstElement *element, GstPad *own_pad, gpointer data)
{
  Comparison *comparison = data;
  g_autoptr (GstPad) sinkpad = find_entrance (own_pad);
  const GstClockTime time = get_time (comparison->srcpad, comparison->output);
  const Entry entry = find_entry (sinkpad, time);
  g_autoptr (GArray) entered = entry.notes;
  Passage passage;

  if (!entered || entered->len == 0 || !is_shown (sinkpad) || !get_size (sinkpad, passage.in) ||
      !get_size (comparison->srcpad, passage.out) || is_trusted (comparison, &entry, time))
    return TRUE;
  passage.motion = gst_clv_element_get_motion (element, sinkpad);
  if (!may_lose (element, &passage, &entry, comparison->output))
    return TRUE;

  if (!comparison->arrivals.notes)
    read_arrivals (comparison->output, &comparison->arrivals);
  for (guint i = 0; i < entered->len; i++)
    follow (element, &passage, &g_array_index (entered, GstClvNote, i), &comparison->arrivals);
  return TRUE;
}

static GstPadProbeReturn
note_exit (GstPad *srcpad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (srcpad);
  Comparison comparison = { srcpad, GST_PAD_PROBE_INFO_BUFFER (info) };

  if (element && (!is_irregular (srcpad) || carries_pictures (srcpad)))
    gst_element_foreach_sink_pad (element, compare_input, &comparison);
  if (comparison.arrivals.notes) {
    count_survivors (&comparison.arrivals);
    info->data = gst_clv_notes_write (comparison.output, comparison.arrivals.notes);
    g_array_unref (comparison.arrivals.notes);
    g_free (comparison.arrivals.is_matched);
    g_free (comparison.arrivals.is_stale);
  }
  return GST_PAD_PROBE_OK;
}

static gboolean
watch_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  GQueue *entries = g_queue_new ();

  if (g_object_replace_qdata (G_OBJECT (pad), WATCH_QUARK, NULL, entries, entries_free, NULL)) {
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER,
        GST_PAD_IS_SINK (pad) ? note_entry : note_exit, entries, NULL);
    if (GST_PAD_IS_SINK (pad))
      g_signal_connect (pad, "linked", G_CALLBACK (gst_clv_watch_upstream), NULL);
  } else {
    g_queue_free (entries);
  }
  return TRUE;
}

static GstClvWalkStep
watch_element (GstElement *element, GstPad *srcpad, gpointer unused)
{
  /* No affine map describes cldewarp, which writes the notes of its detections itself. */
  if (gst_clv_element_is_plumbing (element) || gst_clv_element_is (element, "cldewarp") ||
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE))
    return GST_CLV_WALK_ON;

  /* A compositor takes a new pad's first frames without asking downstream. */
  if (g_object_replace_qdata (G_OBJECT (element), WATCH_QUARK, NULL, element, NULL, NULL))
    g_signal_connect (element, "pad-added", G_CALLBACK (watch_pad), NULL);
  gst_element_foreach_pad (element, watch_pad, NULL);
  return GST_CLV_WALK_ON;
}

void
gst_clv_watch_upstream (GstPad *sinkpad)
{
  gst_clv_neighbours_walk (sinkpad, watch_element, NULL);
}
