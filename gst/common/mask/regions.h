/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each frame's rectangles: those of the `region` property, its detections, and the detections that
 * are held from earlier frames. */

#pragma once

#include "labels.h"
#include "mask-settings.h"

G_BEGIN_DECLS

/* The most regions of one frame, not counting held detections. */
#define GST_CLV_MAX_REGIONS 1024

/* Pixels from @left and @top up to, and without, @right and @bottom. An int4 in kernels. */
typedef struct {
  cl_int left;
  cl_int top;
  cl_int right;
  cl_int bottom;
} GstClvBox;

/* A rectangle in the pixels of a frame of the given size. The stream's size may have changed
 * since. */
typedef struct {
  gdouble x, y, width, height;
  gint frame_width;
  gint frame_height;
  guint age; /* In frames. */
} GstClvRectangle;

/* Appends the GstClvBox of @rectangle, scaled with the picture and grown by @margin, unless the box
 * is empty. Returns whether the box covers any pixel of the picture. */
gboolean gst_clv_boxes_add (
    GArray *boxes, const GstClvLayout *layout, const GstClvRectangle *rectangle, gdouble margin);

/* The regions of one stream. Boxes grow to whole chroma samples, and may leave the picture. */
typedef struct {
  GArray *boxes; /* The current frame's GstClvBoxes, with those that are held for it. */
  /* The frame's detections go here, and not into @boxes, if they are too many to list for the whole
   * of roi-hold. The caller must then hold them itself. */
  GArray *crowd;
  GArray *history; /* A GstClvRectangle for each detection among the boxes, the oldest first. */

  /*< private >*/
  GstClvFilter *filter;
  GstClvLabelWatch labels;
  GArray *given; /* The value of `region`, and the size of the first frame that had that value. */
  gint given_width;
  gint given_height;
} GstClvRegions;

void gst_clv_regions_init (GstClvRegions *regions, GstClvFilter *filter);
void gst_clv_regions_clear (GstClvRegions *regions);

/* Whether @settings have rectangles or ask for detections. */
gboolean gst_clv_regions_are_set (const GstClvMaskSettings *settings);

gboolean gst_clv_regions_check (const GstClvMaskSettings *settings, GError **error);

/* For how many more frames a detection counts. */
guint gst_clv_regions_get_hold (const GstClvMaskSettings *settings);

/* Fills the boxes and the crowd. Call it once for each frame. */
gboolean gst_clv_regions_find (GstClvRegions *regions, const GstClvMaskSettings *settings,
    const GstClvFrame *frame, GError **error);

/* Drops the held detections. */
void gst_clv_regions_forget (GstClvRegions *regions);
void gst_clv_regions_end_stream (GstClvRegions *regions);

G_END_DECLS
