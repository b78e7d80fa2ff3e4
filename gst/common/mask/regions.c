/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "regions.h"

#include <math.h>

#include "detections.h"

/* Far outside any picture, and still exact in a float. */
#define MAX_COORDINATE (1 << 22)
/* A margin of 0.1 times 30 is 3 pixels, though it is a little more in binary. */
#define ROUNDING_TOLERANCE 1e-6

typedef struct {
  GstVideoRectangle box;
  gint frame_width;
  gint frame_height;
  guint age; /* In frames. */
} HeldDetection;

static gboolean
has_labels (const GstClvMaskSettings *settings)
{
  return settings->roi_type && settings->roi_type[strspn (settings->roi_type, ", \t")];
}

gboolean
gst_clv_regions_are_set (const GstClvMaskSettings *settings)
{
  return settings->region->len > 0 || has_labels (settings);
}

gboolean
gst_clv_regions_check (const GstClvMaskSettings *settings, GError **error)
{
  const GArray *numbers = settings->region;

  if (numbers->len % 4 != 0) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "region has %u numbers, which is no multiple of four. Give <x,y,width,height> for each "
        "rectangle.",
        numbers->len);
    return FALSE;
  }
  for (guint i = 0; i < numbers->len; i++) {
    if (i % 4 >= 2 && g_array_index (numbers, gdouble, i) < 0) {
      g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
          "Rectangle %u of region has a negative size. Give <x,y,width,height> from its top left "
          "corner.",
          i / 4 + 1);
      return FALSE;
    }
  }
  return TRUE;
}

GArray *
gst_clv_regions_new_history (void)
{
  return g_array_new (FALSE, FALSE, sizeof (HeldDetection));
}

static void
age_history (GArray *history, guint hold)
{
  guint expired = 0;

  for (guint i = 0; i < history->len; i++)
    expired += ++g_array_index (history, HeldDetection, i).age > hold;
  g_array_remove_range (history, 0, expired);
}

static gboolean
hold_detections (const gchar *roi_type, const GstClvFrame *frame, GArray *history, GError **error)
{
  g_autoptr (GArray) detections = gst_clv_detections_read (frame->buffer, error);
  g_auto (GStrv) labels = g_strsplit (roi_type, ",", -1);

  if (!detections)
    return FALSE;
  for (gchar **label = labels; *label; label++)
    g_strstrip (*label);

  for (guint i = 0; i < detections->len; i++) {
    const GstClvDetection *found = &g_array_index (detections, GstClvDetection, i);
    const HeldDetection held = { found->box, frame->layout.width, frame->layout.height };

    if (g_strv_contains ((const gchar *const *) labels, "*") ||
        (found->label && g_strv_contains ((const gchar *const *) labels, found->label)))
      g_array_append_val (history, held);
  }
  return TRUE;
}

static cl_int
round_down (gdouble place, gint unit)
{
  return (cl_int) floor (
             CLAMP (place + ROUNDING_TOLERANCE, -MAX_COORDINATE, MAX_COORDINATE) / unit) *
      unit;
}

static void
add_box (
    GArray *boxes, const GstClvLayout *layout, gdouble x, gdouble y, gdouble width, gdouble height)
{
  const GstVideoFormatInfo *yuv = layout->kind == GST_CLV_KIND_YUV ? layout->video.finfo : NULL;
  const gint columns = yuv ? 1 << yuv->w_sub[GST_VIDEO_COMP_U] : 1;
  const gint rows = yuv && yuv->h_sub[GST_VIDEO_COMP_U] ? 2 * layout->n_fields : 1;
  const GstClvBox box = { round_down (x, columns), round_down (y, rows),
    -round_down (-x - width, columns), -round_down (-y - height, rows) };

  if (width > 0 && height > 0 && box.left < box.right && box.top < box.bottom)
    g_array_append_val (boxes, box);
}

/* A detection that was held through a change of size is scaled with the picture. */
static void
add_detection (GArray *boxes, const GstClvLayout *layout, const HeldDetection *held, gdouble margin)
{
  const GstVideoRectangle *box = &held->box;
  const gdouble across = (gdouble) layout->width / held->frame_width;
  const gdouble down = (gdouble) layout->height / held->frame_height;

  add_box (boxes, layout, (box->x - margin * box->w) * across, (box->y - margin * box->h) * down,
      (1 + 2 * margin) * box->w * across, (1 + 2 * margin) * box->h * down);
}

gboolean
gst_clv_regions_find (const GstClvMaskSettings *settings, const GstClvFrame *frame, GArray *history,
    GArray *boxes, GError **error)
{
  const guint n_given = settings->region->len / 4;

  age_history (history, has_labels (settings) ? settings->roi_hold : 0);
  const guint n_held = history->len;
  if (has_labels (settings) && !hold_detections (settings->roi_type, frame, history, error))
    return FALSE;

  if (n_given + history->len - n_held > GST_CLV_MAX_REGIONS) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "A frame has %u rectangles from region and %u detections from roi-type, but may have %d "
        "regions in all. Give fewer, or draw them into a matte.",
        n_given, history->len - n_held, GST_CLV_MAX_REGIONS);
    return FALSE;
  }

  g_array_set_size (boxes, 0);
  for (gsize i = 0; i < n_given; i++) {
    const gdouble *given = &g_array_index (settings->region, gdouble, 4 * i);

    add_box (boxes, &frame->layout, given[0], given[1], given[2], given[3]);
  }
  for (guint i = 0; i < history->len; i++)
    add_detection (
        boxes, &frame->layout, &g_array_index (history, HeldDetection, i), settings->roi_margin);
  return TRUE;
}
