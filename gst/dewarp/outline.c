/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The visible part of a box is bounded by the box's outline, by the view's border, and by the rim
 * of the lens. The outline alone would miss a box that fills the view, reaches behind it, or holds
 * a pole of a panorama. */

#include "outline.h"

#include <math.h>

#define N_RIM_POINTS 4096
/* In pixels of the input. */
#define OUTLINE_STEP 4
#define EPSILON 1e-3

typedef struct {
  gdouble in[2], out[2];
} Limit;

typedef struct {
  gdouble low[2], high[2];
} Extent;

#define NOTHING ((Extent){ { INFINITY, INFINITY }, { -INFINITY, -INFINITY } })

static Extent
get_picture (const gint size[2])
{
  return (Extent){ { -0.5, -0.5 }, { size[0] - 0.5, size[1] - 0.5 } };
}

static gboolean
contains (const Extent *extent, const gdouble point[2])
{
  return point[0] >= extent->low[0] && point[0] <= extent->high[0] && point[1] >= extent->low[1] &&
      point[1] <= extent->high[1];
}

static void
include (Extent *extent, const gdouble point[2], gdouble margin)
{
  for (guint axis = 0; axis < 2; axis++) {
    extent->low[axis] = MIN (extent->low[axis], point[axis] - margin);
    extent->high[axis] = MAX (extent->high[axis], point[axis] + margin);
  }
}

/* Returns whether anything is left. */
static gboolean
clip (Extent *extent, Extent bounds)
{
  for (guint axis = 0; axis < 2; axis++) {
    extent->low[axis] = MAX (extent->low[axis], bounds.low[axis]);
    extent->high[axis] = MIN (extent->high[axis], bounds.high[axis]);
  }
  return extent->low[0] < extent->high[0] && extent->low[1] < extent->high[1];
}

static GstVideoRectangle
round_outwards (Extent extent)
{
  gint low[2], length[2];

  for (guint axis = 0; axis < 2; axis++) {
    low[axis] = (gint) floor (extent.low[axis] + 0.5 + EPSILON);
    length[axis] = MAX ((gint) ceil (extent.high[axis] + 0.5 - EPSILON) - low[axis], 1);
  }
  return (GstVideoRectangle){ low[0], low[1], length[0], length[1] };
}

/* The corners of @extent, and points between them that are at most @step apart, as pairs. */
static GArray *
trace (Extent extent, gdouble step)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (gdouble[2]));

  for (guint side = 0; side < 4; side++) {
    const guint along = side % 2;
    const gdouble length = extent.high[along] - extent.low[along];
    const gint count = (gint) ceil (length / step);
    gdouble point[2];

    point[!along] = side < 2 ? extent.low[!along] : extent.high[!along];
    for (gint i = 0; i <= count; i++) {
      point[along] = extent.low[along] + length * i / count;
      g_array_append_vals (points, point, 1);
    }
  }
  return points;
}

/* A panorama that is larger than the sphere ends at its seam and its poles. */
static Extent
find_border (const GstClvView *view)
{
  const GstClvCamera *ideal = &view->ideal;
  const gdouble reach[] = { ideal->fx * G_PI, ideal->fy * G_PI_2 };
  Extent border = get_picture (view->out_size);

  if (view->projection == GST_CLV_PROJECTION_EQUIRECTANGULAR &&
      !clip (&border,
          (Extent){ { ideal->cx - reach[0], ideal->cy - reach[1] },
              { ideal->cx + reach[0], ideal->cy + reach[1] } }))
    return get_picture (view->out_size);
  return border;
}

GArray *
gst_clv_outline_find_limits (const GstClvView *view)
{
  const Extent input = get_picture (view->in_size), border = find_border (view);
  g_autoptr (GArray) points = trace (border, 1);
  GArray *limits = g_array_new (FALSE, FALSE, sizeof (Limit));

  for (gsize i = 0; i < points->len; i++) {
    const gdouble *point = (const gdouble *) points->data + 2 * i;
    Limit limit = { { point[0], point[1] }, { point[0], point[1] } };

    if (gst_clv_view_to_input (view, limit.in) && contains (&input, limit.in))
      g_array_append_val (limits, limit);
  }
  for (guint i = 0; i < N_RIM_POINTS; i++) {
    Limit limit;

    if (gst_clv_view_find_rim (view, 2 * G_PI * i / N_RIM_POINTS, limit.in, limit.out) &&
        contains (&input, limit.in) && contains (&border, limit.out))
      g_array_append_val (limits, limit);
  }
  return limits;
}

gboolean
gst_clv_outline_move (
    const GstClvView *view, const GArray *limits, GstVideoRectangle *box, GstVideoRectangle *whole)
{
  const Extent output = get_picture (view->out_size);
  const gdouble width = view->in_size[0], height = view->in_size[1];
  Extent source = { { box->x - 0.5, box->y - 0.5 },
    { box->x - 0.5 + box->w, box->y - 0.5 + box->h } };
  Extent shown = NOTHING, all = NOTHING;

  /* The part outside the input counts for @whole. This bound keeps the work finite. */
  if (!clip (&source, (Extent){ { -width, -height }, { 2 * width, 2 * height } }))
    return FALSE;

  const gdouble shorter = MIN (source.high[0] - source.low[0], source.high[1] - source.low[1]);
  g_autoptr (GArray) points = trace (source, CLAMP (shorter / 8, 1, OUTLINE_STEP));
  for (gsize i = 0; i < points->len; i++) {
    gdouble *point = (gdouble *) points->data + 2 * i;

    if (!gst_clv_view_to_output (view, point))
      continue;
    include (&all, point, 0);
    if (contains (&output, point))
      include (&shown, point, 0);
  }
  /* The outline crosses a limit between two of the limit's points, hence the margin of a pixel. */
  for (guint i = 0; i < limits->len; i++) {
    const Limit *limit = &g_array_index (limits, Limit, i);

    if (contains (&source, limit->in))
      include (&shown, limit->out, 1);
  }
  if (!clip (&shown, output))
    return FALSE;

  const gdouble far = MAX (view->out_size[0], view->out_size[1]);
  include (&all, shown.low, 0);
  include (&all, shown.high, 0);
  clip (&all, (Extent){ { -far, -far }, { 2 * far, 2 * far } });
  *box = round_outwards (shown);
  *whole = round_outwards (all);
  return TRUE;
}
