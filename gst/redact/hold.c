/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "hold.h"

#include <math.h>

#include "trail.h"

/* A detection continues an earlier one if their distance is at most this many times its size, and
 * their sizes differ by at most this factor. */
#define KINSHIP 2
/* Held boxes beyond GST_CLV_MAX_REGIONS, or beyond this many times the picture's area, go to the
 * trail. */
#define MAX_PICTURES 8
/* A box cannot grow in the trail, so it enters already grown by up to this many further frames. */
#define TRAIL_FORESIGHT 30

/* Pairs are x and y, in the pixels of the current frame. */
typedef struct {
  gdouble centre[2];
  gdouble size[2];
  gdouble speed[2]; /* Pixels a frame. */
  guint64 detected; /* The first and the last frame that had this detection. */
  guint64 served;
  gboolean is_continued; /* A newer detection follows the object, so this box need not grow. */
  gboolean is_covered;   /* The newer detection also contains this one. */
} Held;

struct _GstClvHold {
  GArray *held;   /* The oldest first. */
  guint64 number; /* Of the current frame, from 1. */
  gint size[2];
  GstClvTrail *trail; /* NULL while it would be empty. */
};

GstClvHold *
gst_clv_hold_new (void)
{
  GstClvHold *hold = g_new0 (GstClvHold, 1);

  hold->held = g_array_new (FALSE, FALSE, sizeof (Held));
  return hold;
}

void
gst_clv_hold_free (GstClvHold *hold)
{
  g_array_unref (hold->held);
  g_clear_pointer (&hold->trail, gst_clv_trail_free);
  g_free (hold);
}

static void
follow_size (GstClvHold *hold, const GstClvLayout *layout)
{
  const gint size[] = { layout->width, layout->height };

  for (guint axis = 0; axis < 2; axis++) {
    for (guint i = 0; i < hold->held->len && size[axis] != hold->size[axis]; i++) {
      const gdouble scale = (gdouble) size[axis] / hold->size[axis];
      Held *held = &g_array_index (hold->held, Held, i);

      held->centre[axis] *= scale;
      held->size[axis] *= scale;
      held->speed[axis] *= scale;
    }
    hold->size[axis] = size[axis];
  }
}

static gint
compare_columns (gconstpointer a, gconstpointer b)
{
  const Held *one = *(Held *const *) a, *other = *(Held *const *) b;

  return (one->centre[0] > other->centre[0]) - (one->centre[0] < other->centre[0]);
}

/* The nearest of the @candidates that @found may continue, or NULL. The candidates are sorted from
 * left to right. */
static Held *
find_predecessor (const GPtrArray *candidates, const Held *found)
{
  const gdouble size = MAX (found->size[0], found->size[1]), reach = KINSHIP * size;
  gdouble least = reach * reach;
  Held *nearest = NULL;
  guint first = 0;

  for (guint end = candidates->len; first < end;) {
    const guint middle = (first + end) / 2;

    if (((Held *) candidates->pdata[middle])->centre[0] < found->centre[0] - reach)
      first = middle + 1;
    else
      end = middle;
  }
  for (guint i = first; i < candidates->len; i++) {
    Held *held = candidates->pdata[i];
    const gdouble x = held->centre[0] - found->centre[0], y = held->centre[1] - found->centre[1];
    const gdouble its_size = MAX (held->size[0], held->size[1]);

    if (x > reach)
      break;
    if (x * x + y * y <= least && its_size <= reach && KINSHIP * its_size >= size) {
      least = x * x + y * y;
      nearest = held;
    }
  }
  return nearest;
}

/* Gives @found the speed of its fastest edges. */
static void
continue_from (Held *earlier, Held *found, gboolean repeated)
{
  gboolean is_inside = TRUE;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble shift = fabs (found->centre[axis] - earlier->centre[axis]);
    const gdouble swell = (found->size[axis] - earlier->size[axis]) / 2;

    found->speed[axis] = (shift + MAX (swell, 0)) / (gdouble) (found->detected - earlier->detected);
    is_inside &= shift <= swell;
  }
  if (repeated && is_inside) {
    memcpy (found->speed, earlier->speed, sizeof found->speed);
    found->detected = earlier->detected;
  }
  earlier->is_continued = TRUE;
  earlier->is_covered |= is_inside;
}

/* The box of @held with its margin, grown until the frame @number. */
static GstClvRectangle
grow (const GstClvHold *hold, const Held *held, gdouble margin, guint64 number)
{
  const gdouble age = held->is_continued ? 0 : (gdouble) (number - held->detected);
  const gdouble width = held->size[0] * (1 + 2 * margin) + 2 * age * held->speed[0];
  const gdouble height = held->size[1] * (1 + 2 * margin) + 2 * age * held->speed[1];

  return (GstClvRectangle){ held->centre[0] - width / 2, held->centre[1] - height / 2, width,
    height, hold->size[0], hold->size[1] };
}

/* Drops expired and covered boxes. If too many remain, the oldest move to the trail. */
static void
thin_out (GstClvHold *hold, const GstClvRedactSettings *settings, const GstClvLayout *layout)
{
  const gdouble margin = settings->mask.roi_margin;
  gdouble spare_area = (gdouble) MAX_PICTURES * layout->width * layout->height;
  guint spare_count = GST_CLV_MAX_REGIONS, first_kept = hold->held->len;

  for (guint i = hold->held->len; i-- > 0;) {
    const Held held = g_array_index (hold->held, Held, i);
    const guint64 last = held.served + gst_clv_regions_get_hold (&settings->mask);
    const GstClvRectangle now = grow (hold, &held, margin, hold->number);
    const gdouble area = MIN (now.width, layout->width) * MIN (now.height, layout->height);

    if (held.is_covered || last < hold->number)
      continue;
    if (held.served < hold->number) {
      if (spare_count == 0 || area > spare_area) {
        const GstClvRectangle later =
            grow (hold, &held, margin, MIN (last, hold->number + TRAIL_FORESIGHT));

        if (!hold->trail)
          hold->trail = gst_clv_trail_new (layout);
        gst_clv_trail_mark (hold->trail, &later, settings->cells, held.served);
        continue;
      }
      spare_count--;
      spare_area -= area;
    }
    g_array_index (hold->held, Held, --first_kept) = held;
  }
  g_array_remove_range (hold->held, 0, first_kept);
}

void
gst_clv_hold_update (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, const GArray *detections, gboolean repeated)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  const guint n_earlier = hold->held->len;
  guint count = n_earlier;

  hold->number++;
  follow_size (hold, layout);
  g_array_set_size (hold->held, n_earlier + detections->len);
  for (guint i = 0; i < n_earlier; i++) {
    if (!g_array_index (hold->held, Held, i).is_continued)
      g_ptr_array_add (candidates, &g_array_index (hold->held, Held, i));
  }
  g_ptr_array_sort (candidates, compare_columns);

  for (guint i = 0; i < detections->len; i++) {
    const GstClvRectangle *box = &g_array_index (detections, GstClvRectangle, i);
    Held found = { { box->x + box->width / 2, box->y + box->height / 2 },
      { box->width, box->height }, .detected = hold->number, .served = hold->number };

    if (box->width <= 0 || box->height <= 0)
      continue;

    Held *earlier = find_predecessor (candidates, &found);
    if (earlier)
      continue_from (earlier, &found, repeated);
    g_array_index (hold->held, Held, count++) = found;
  }
  g_array_set_size (hold->held, count);
  thin_out (hold, settings, layout);
}

void
gst_clv_hold_list (GstClvHold *hold, const GstClvRedactSettings *settings,
    const GstClvLayout *layout, GArray *boxes, GArray *strips)
{
  const guint64 frames = MIN (gst_clv_regions_get_hold (&settings->mask), hold->number - 1);

  for (guint i = hold->held->len; i-- > 0;) {
    const Held *held = &g_array_index (hold->held, Held, i);
    const GstClvRectangle grown = grow (hold, held, settings->mask.roi_margin, hold->number);
    const gboolean has_grown = held->detected < hold->number && held->speed[0] + held->speed[1] > 0;

    if (held->served < hold->number || has_grown)
      gst_clv_boxes_add (boxes, layout, &grown, 0);
  }
  if (hold->trail && !gst_clv_trail_list (hold->trail, hold->number - frames, layout, strips))
    g_clear_pointer (&hold->trail, gst_clv_trail_free);
}
