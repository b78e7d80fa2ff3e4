/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "regions.h"

#include <math.h>

#include "clvision/filter/companion.h"
#include "detections.h"

/* Far outside any picture, and still exact in a float. */
#define MAX_COORDINATE (1 << 22)
/* A margin of 0.1 times 30 is 3 pixels, though it is a little more in binary. */
#define ROUNDING_TOLERANCE 1e-6

void
gst_clv_regions_init (GstClvRegions *regions, GstClvFilter *filter)
{
  *regions = (GstClvRegions){
    .boxes = g_array_new (FALSE, FALSE, sizeof (GstClvBox)),
    .crowd = g_array_new (FALSE, FALSE, sizeof (GstClvBox)),
    .filter = filter,
    .history = g_array_new (FALSE, FALSE, sizeof (GstClvRectangle)),
  };
}

void
gst_clv_regions_clear (GstClvRegions *regions)
{
  g_array_unref (regions->boxes);
  g_array_unref (regions->crowd);
  g_array_unref (regions->history);
  g_clear_pointer (&regions->given, g_array_unref);
  gst_clv_label_watch_clear (&regions->labels);
}

void
gst_clv_regions_forget (GstClvRegions *regions)
{
  g_array_set_size (regions->history, 0);
}

void
gst_clv_regions_end_stream (GstClvRegions *regions)
{
  gst_clv_label_watch_review (&regions->labels, GST_ELEMENT (regions->filter), TRUE);
}

gboolean
gst_clv_regions_are_set (const GstClvMaskSettings *settings)
{
  return settings->region->len > 0 || gst_clv_labels_are_set (settings->roi_type);
}

guint
gst_clv_regions_get_hold (const GstClvMaskSettings *settings)
{
  return gst_clv_labels_are_set (settings->roi_type) ? settings->roi_hold : 0;
}

static gboolean
are_fractions (const GArray *numbers)
{
  gboolean has_fraction = FALSE;

  for (guint i = 0; i < numbers->len; i++) {
    const gdouble magnitude = fabs (g_array_index (numbers, gdouble, i));

    if (magnitude > 1)
      return FALSE;
    has_fraction |= magnitude > 0 && magnitude < 1;
  }
  return has_fraction;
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
  if (are_fractions (numbers)) {
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "region has fractions and no number over 1, but regions are in pixels. Multiply x and "
        "width by the picture's width, and y and height by its height.");
    return FALSE;
  }
  return TRUE;
}

static void
age_history (GArray *history, guint hold)
{
  guint expired = 0;

  for (guint i = 0; i < history->len; i++)
    expired += ++g_array_index (history, GstClvRectangle, i).age > hold;
  g_array_remove_range (history, 0, expired);
}

static gboolean
hold_detections (GstClvRegions *regions, const GstClvMaskSettings *settings,
    const GstClvFrame *frame, GError **error)
{
  g_autoptr (GArray) detections = settings->roi_source == GST_CLV_ROI_SOURCE_COMPANION
      ? gst_clv_detections_read_companion (frame, GST_ELEMENT (regions->filter), error)
      : gst_clv_detections_read (frame->buffer, error);

  if (!detections)
    return FALSE;
  for (guint i = 0; i < detections->len; i++) {
    const GstClvDetection *found = &g_array_index (detections, GstClvDetection, i);
    const GstClvRectangle held = { found->box.x, found->box.y, found->box.w, found->box.h,
      frame->layout.width, frame->layout.height };

    if (!gst_clv_label_watch_select (&regions->labels, settings->roi_type, found->label))
      continue;
    if (!gst_clv_detection_check (found, error))
      return FALSE;
    g_array_append_val (regions->history, held);
  }
  gst_clv_label_watch_review (&regions->labels, GST_ELEMENT (regions->filter), FALSE);
  return TRUE;
}

static cl_int
round_down (gdouble place, gint unit)
{
  return (cl_int) floor (
             CLAMP (place + ROUNDING_TOLERANCE, -MAX_COORDINATE, MAX_COORDINATE) / unit) *
      unit;
}

gboolean
gst_clv_boxes_add (
    GArray *boxes, const GstClvLayout *layout, const GstClvRectangle *rectangle, gdouble margin)
{
  const GstVideoFormatInfo *yuv = layout->kind == GST_CLV_KIND_YUV ? layout->video.finfo : NULL;
  const gint columns = yuv ? 1 << yuv->w_sub[GST_VIDEO_COMP_U] : 1;
  const gint rows = yuv && yuv->h_sub[GST_VIDEO_COMP_U] ? 2 * layout->n_fields : 1;
  const gdouble across = (gdouble) layout->width / rectangle->frame_width;
  const gdouble down = (gdouble) layout->height / rectangle->frame_height;
  const gdouble x = rectangle->x, y = rectangle->y;
  const gdouble width = rectangle->width, height = rectangle->height;
  const GstClvBox box = { round_down ((x - margin * width) * across, columns),
    round_down ((y - margin * height) * down, rows),
    -round_down (-(x + (1 + margin) * width) * across, columns),
    -round_down (-(y + (1 + margin) * height) * down, rows) };

  if (width <= 0 || height <= 0 || box.left >= box.right || box.top >= box.bottom)
    return FALSE;
  g_array_append_val (boxes, box);
  return box.left < layout->width && box.top < layout->height && box.right > 0 && box.bottom > 0;
}

/* Returns how many of the rectangles of `region` cover any pixel. */
static guint
add_given (GstClvRegions *regions, GArray *numbers, const GstClvLayout *layout)
{
  const gboolean is_first = !regions->given;
  guint count = 0;

  if (numbers != regions->given) {
    g_clear_pointer (&regions->given, g_array_unref);
    regions->given = g_array_ref (numbers);
    regions->given_width = layout->width;
    regions->given_height = layout->height;
  }
  for (guint i = 0; i < numbers->len; i += 4) {
    const gdouble *given = &g_array_index (numbers, gdouble, i);
    const GstClvRectangle rectangle = { given[0], given[1], given[2], given[3],
      regions->given_width, regions->given_height };

    count += gst_clv_boxes_add (regions->boxes, layout, &rectangle, 0);
  }
  if (is_first && count == 0 && regions->boxes->len > 0) {
    GST_ELEMENT_WARNING (regions->filter, RESOURCE, SETTINGS,
        ("Every rectangle of region lies outside the picture of %dx%d. Give <x,y,width,height> in "
         "the pixels of the frames that reach this element.",
            layout->width, layout->height),
        (NULL));
  }
  return count;
}

/* Replaces the boxes with one so large that even the ellipse inside it contains the picture. */
static void
cover_picture (GArray *boxes, const GstClvLayout *layout)
{
  const GstClvRectangle picture = { 0, 0, layout->width, layout->height, layout->width,
    layout->height };

  g_array_set_size (boxes, 0);
  gst_clv_boxes_add (boxes, layout, &picture, 0.25);
}

gboolean
gst_clv_regions_find (GstClvRegions *regions, const GstClvMaskSettings *settings,
    const GstClvFrame *frame, GError **error)
{
  const guint n_given = settings->region->len / 4, hold = gst_clv_regions_get_hold (settings);
  const gboolean wants_detections = gst_clv_labels_are_set (settings->roi_type);
  const gboolean has_lapsed = wants_detections &&
      settings->roi_source == GST_CLV_ROI_SOURCE_COMPANION &&
      gst_clv_companion_has_lapsed (frame->buffer);
  GArray *history = regions->history;

  age_history (history, hold);
  const guint n_held = history->len;
  if (wants_detections && !has_lapsed && !hold_detections (regions, settings, frame, error))
    return FALSE;

  const guint n_detected = history->len - n_held;
  if (n_given + n_detected > GST_CLV_MAX_REGIONS) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "A frame has %u rectangles from region and %u detections from roi-type, but may have %d "
        "regions in all. Give fewer, or draw them into a matte for clconvolve.",
        n_given, n_detected, GST_CLV_MAX_REGIONS);
    return FALSE;
  }

  /* A frame lists its detections only up to its share of the limit, so the history never exceeds
   * GST_CLV_MAX_REGIONS. */
  const gboolean is_crowd = n_detected * (hold + 1) > GST_CLV_MAX_REGIONS;

  g_array_set_size (regions->boxes, 0);
  g_array_set_size (regions->crowd, 0);
  guint applied = add_given (regions, settings->region, &frame->layout);
  for (guint i = 0; i < history->len; i++) {
    const gboolean is_new = i >= n_held;

    applied +=
        gst_clv_boxes_add (is_new && is_crowd ? regions->crowd : regions->boxes, &frame->layout,
            &g_array_index (history, GstClvRectangle, i), settings->roi_margin) &&
        is_new;
  }
  if (is_crowd)
    g_array_set_size (history, n_held);
  /* No detector has seen this frame, so a face may be anywhere. With `invert`, the detections are
   * what stays plain, and it is enough that they were left out. */
  if (has_lapsed && !settings->invert)
    cover_picture (regions->boxes, &frame->layout);
  while (applied--)
    gst_clv_engine_count (gst_clv_filter_get_engine (regions->filter), GST_CLV_COUNT_REGIONS);
  return TRUE;
}
