/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "detection-notes.h"

#include "clvision/filter/meta-copy.h"

#define META_NAME "GstClvDetectionNotesMeta"

static void
add_detection (GArray *notes, GQuark label, GstVideoRectangle box)
{
  const GstClvNote note = { .label = label, .box = box, .whole = box };

  g_array_append_val (notes, note);
}

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

static void
read_analytics (GstMeta *meta, GArray *notes)
{
  gpointer state = NULL;
  GstAnalyticsODMtd object;

  while (gst_analytics_relation_meta_iterate (
      (GstAnalyticsRelationMeta *) meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object)) {
    GstVideoRectangle box;
    gfloat confidence;

    /* For a turned object, this is the upright box around it. */
    if (gst_analytics_od_mtd_get_location (&object, &box.x, &box.y, &box.w, &box.h, &confidence))
      add_detection (notes, gst_analytics_od_mtd_get_obj_type (&object), box);
  }
}
#else
static void
read_analytics (GstMeta *meta, GArray *notes)
{
  const GstClvNote note = { .is_unreadable = TRUE };

  g_array_append_val (notes, note);
}
#endif

static void
register_meta (void)
{
  static gsize registered;

  if (g_once_init_enter (&registered)) {
    /* With no tags, the meta passes the elements that drop detections. */
    static const gchar *tags[] = { NULL };

    gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
    g_once_init_leave (&registered, 1);
  }
}

/* Merges the @written notes of our meta into @notes. Each written note is about a lost detection or
 * a cut one. The cut ones are in the order of the buffer's metas. */
static void
apply_notes (GArray *notes, const GArray *written)
{
  const guint n_detections = notes->len;

  for (guint i = 0, next = 0; i < written->len; i++) {
    const GstClvNote *note = &g_array_index (written, GstClvNote, i);

    if (note->lost_in) {
      if (gst_clv_notes_count (notes, note->label) <= note->n_survivors)
        g_array_append_val (notes, *note);
      continue;
    }
    for (guint k = 0; k < n_detections; k++) {
      GstClvNote *found = &g_array_index (notes, GstClvNote, (next + k) % n_detections);

      if (found->label == note->label && !memcmp (&found->box, &note->box, sizeof note->box)) {
        found->whole = note->whole;
        next += k + 1;
        break;
      }
    }
  }
}

GArray *
gst_clv_notes_read (GstBuffer *buffer)
{
  GArray *notes = g_array_new (FALSE, FALSE, sizeof (GstClvNote));
  GstCustomMeta *own = gst_buffer_get_custom_meta (buffer, META_NAME);
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      const GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;

      /* Detectors store a corner left of the picture, or above it, as a wrapped number. */
      add_detection (notes, roi->roi_type,
          (GstVideoRectangle){ (gint) roi->x, (gint) roi->y, (gint) MIN (roi->w, G_MAXINT),
              (gint) MIN (roi->h, G_MAXINT) });
    } else if (gst_clv_meta_is_analytics (meta)) {
      read_analytics (meta, notes);
    }
  }
  if (own) {
    apply_notes (notes,
        g_value_get_boxed (gst_structure_get_value (gst_custom_meta_get_structure (own), "notes")));
  }
  return notes;
}

guint
gst_clv_notes_count (const GArray *notes, GQuark label)
{
  guint count = 0;

  for (guint i = 0; i < notes->len; i++) {
    const GstClvNote *note = &g_array_index (notes, GstClvNote, i);

    count += !note->lost_in &&
        (note->label == label ||
            (note->label && label &&
                !g_ascii_strcasecmp (g_quark_to_string (note->label), g_quark_to_string (label))));
  }
  return count;
}

GstBuffer *
gst_clv_notes_write (GstBuffer *buffer, const GArray *notes)
{
  g_autoptr (GArray) telling = g_array_new (FALSE, FALSE, sizeof (GstClvNote));

  for (guint i = 0; i < notes->len; i++) {
    const GstClvNote *note = &g_array_index (notes, GstClvNote, i);

    if (note->lost_in || memcmp (&note->box, &note->whole, sizeof note->box) != 0)
      g_array_append_val (telling, *note);
  }
  if (telling->len == 0 && !gst_buffer_get_custom_meta (buffer, META_NAME))
    return buffer;

  register_meta ();
  buffer = gst_clv_buffer_make_writable (buffer);
  for (GstCustomMeta *earlier; (earlier = gst_buffer_get_custom_meta (buffer, META_NAME));)
    gst_buffer_remove_meta (buffer, &earlier->meta);
  gst_structure_set (gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, META_NAME)),
      "notes", G_TYPE_ARRAY, telling, NULL);
  return buffer;
}
