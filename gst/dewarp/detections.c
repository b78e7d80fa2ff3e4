/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detections.h"

#include "clvision/filter/meta-copy.h"
#include "common/detection-notes.h"
#include "outline.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

/* The input's notes, which are in the order of its metas, and those of the output. */
typedef struct {
  const GstClvView *view;
  const GArray *limits;
  const GArray *entered;
  guint next;
  GArray *moved;
} Passage;

/* Moves the next detection. Fails if the view does not show it. */
static gboolean
move_next (Passage *passage, GstVideoRectangle *box)
{
  GstClvNote note = g_array_index (passage->entered, GstClvNote, passage->next++);
  const gboolean was_cut = memcmp (&note.box, &note.whole, sizeof note.box) != 0;
  GstVideoRectangle uncut = note.whole;

  if (!gst_clv_outline_move (passage->view, passage->limits, &note.box, &note.whole))
    return FALSE;
  if (was_cut)
    gst_clv_outline_move (passage->view, passage->limits, &uncut, &note.whole);
  g_array_append_val (passage->moved, note);
  *box = note.box;
  return TRUE;
}

static void
move_region (Passage *passage, const GstVideoRegionOfInterestMeta *region, GstBuffer *output)
{
  GstVideoRectangle box;

  if (!move_next (passage, &box))
    return;

  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      output, region->roi_type, box.x, box.y, box.w, box.h);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *param = region->params; param; param = param->next)
    gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (param->data));
}

#ifdef HAVE_GST_ANALYTICS
static gboolean
move_object (
    Passage *passage, GstAnalyticsMtd *object, GstAnalyticsRelationMeta *to, GstAnalyticsMtd *moved)
{
  GstVideoRectangle box;
  gfloat confidence;

  return gst_analytics_od_mtd_get_location (object, &box.x, &box.y, &box.w, &box.h, &confidence) &&
      move_next (passage, &box) &&
      gst_analytics_relation_meta_add_od_mtd (to, gst_analytics_od_mtd_get_obj_type (object), box.x,
          box.y, box.w, box.h, confidence, moved);
}

static gboolean
copy_classes (GstAnalyticsMtd *classes, GstAnalyticsRelationMeta *to, GstAnalyticsMtd *copy)
{
  const gsize length = gst_analytics_cls_mtd_get_length (classes);
  g_autofree gfloat *levels = g_new (gfloat, length);
  g_autofree GQuark *labels = g_new (GQuark, length);

  for (gsize i = 0; i < length; i++) {
    levels[i] = gst_analytics_cls_mtd_get_level (classes, i);
    labels[i] = gst_analytics_cls_mtd_get_quark (classes, i);
  }
  return length > 0 && gst_analytics_relation_meta_add_cls_mtd (to, length, levels, labels, copy);
}

static gboolean
copy_track (GstAnalyticsMtd *track, GstAnalyticsRelationMeta *to, GstAnalyticsMtd *copy)
{
  guint64 id;
  GstClockTime first_seen, last_seen;
  gboolean is_lost;

  return gst_analytics_tracking_mtd_get_info (track, &id, &first_seen, &last_seen, &is_lost) &&
      gst_analytics_relation_meta_add_tracking_mtd (to, id, first_seen, copy) &&
      gst_analytics_tracking_mtd_update_last_seen (copy, last_seen) &&
      (!is_lost || gst_analytics_tracking_mtd_set_lost (copy));
}

/* GStreamer moves these metas only by a matrix, so they are made anew. Objects are moved, and
 * classes and tracks are copied. Other entries may hold positions, and are dropped. */
static void
move_analytics (Passage *passage, GstMeta *meta, GstBuffer *output)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta;
  GstAnalyticsRelationMeta *to = gst_buffer_add_analytics_relation_meta (output);
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (guint[2]));
  gpointer state = NULL;
  GstAnalyticsMtd entry, made;

  while (gst_analytics_relation_meta_iterate (from, &state, GST_ANALYTICS_MTD_TYPE_ANY, &entry)) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (&entry);

    if ((type == gst_analytics_od_mtd_get_mtd_type () &&
            move_object (passage, &entry, to, &made)) ||
        (type == gst_analytics_cls_mtd_get_mtd_type () && copy_classes (&entry, to, &made)) ||
        (type == gst_analytics_tracking_mtd_get_mtd_type () && copy_track (&entry, to, &made)))
      g_array_append_vals (ids, ((guint[]){ entry.id, made.id }), 1);
  }

  const guint (*pairs)[2] = (gconstpointer) ids->data;
  for (guint a = 0; a < ids->len; a++) {
    for (guint b = 0; b < ids->len; b++) {
      const GstAnalyticsRelTypes relation =
          gst_analytics_relation_meta_get_relation (from, pairs[a][0], pairs[b][0]);

      if (relation != GST_ANALYTICS_REL_TYPE_NONE)
        gst_analytics_relation_meta_set_relation (to, relation, pairs[a][1], pairs[b][1]);
    }
  }
}
#else
/* Without GstAnalytics the meta is dropped. It has one note, which calls it unreadable. */
static void
move_analytics (Passage *passage, GstMeta *meta, GstBuffer *output)
{
  passage->next++;
}
#endif

void
gst_clv_dewarp_move_detections (GstElement *element, const GstClvView *view, GArray **limits,
    GstBuffer *input, GstBuffer *output)
{
  g_autoptr (GArray) entered = gst_clv_notes_read (input);
  g_autoptr (GArray) moved = g_array_new (FALSE, FALSE, sizeof (GstClvNote));
  gpointer state = NULL;

  if (!*limits && entered->len > 0)
    *limits = gst_clv_outline_find_limits (view);

  Passage passage = { view, *limits, entered, 0, moved };
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (input, &state));) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
      move_region (&passage, (GstVideoRegionOfInterestMeta *) meta, output);
    else if (gst_clv_meta_is_analytics (meta))
      move_analytics (&passage, meta, output);
  }

  /* A detection that was lost upstream may be in the view, so it stays lost. */
  for (guint i = 0; i < entered->len; i++) {
    GstClvNote note = g_array_index (entered, GstClvNote, i);

    if (note.is_unreadable && !note.lost_in) {
      g_autofree gchar *name = gst_element_get_name (element);

      note.lost_in = g_intern_string (name);
    }
    if (note.lost_in) {
      note.n_survivors = gst_clv_notes_count (moved, note.label);
      g_array_append_val (moved, note);
    }
  }
  gst_clv_notes_write (output, moved);
}
