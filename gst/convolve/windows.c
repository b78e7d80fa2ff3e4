/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "windows.h"

/* A core starts at a whole vector of either shape, and a window at a pair of vectors. */
#define CORE_ALIGNMENT 16
#define WINDOW_ALIGNMENT 32
/* The CPU shape's fixed point needs rows of this many samples, and is worth a wider window. */
#define LEAST_WIDTH 128

/* Widens the span from *@first up to *@end. A border that wraps reads the opposite side. */
static void
widen (cl_ushort *first, cl_ushort *end, gint reach, gint alignment, gint size, gboolean wraps)
{
  const gboolean takes_all = wraps && (*first < reach || *end + reach > size);

  *first = takes_all ? 0 : MAX (*first - reach, 0) / alignment * alignment;
  *end = takes_all ? size : MIN (GST_ROUND_UP_N (*end + reach, alignment), size);
}

static Part
make_part (const GstClvRunner *runner, const GstVideoRectangle *bound, gint n_fields)
{
  const Pass *args = &runner->args;
  const gint columns = 1 << runner->shift_x, rows = n_fields << runner->shift_y;
  const gint height = (gint) gst_clv_divide_up (args->in.height, n_fields);
  const gboolean wraps = args->border == GST_CLV_BORDER_WRAP;
  /* A sample of chroma is needed if any of its pixels is. */
  Area core = { bound->x / columns, bound->y / rows,
    gst_clv_divide_up (bound->x + bound->w, columns),
    MIN ((gint) gst_clv_divide_up (bound->y + bound->h, rows), height) };

  widen (&core.left, &core.right, 0, CORE_ALIGNMENT, args->in.width, FALSE);

  Area whole = core;
  widen (&whole.left, &whole.right,
      MAX (args->radius_x, (LEAST_WIDTH - core.right + core.left) / 2), WINDOW_ALIGNMENT,
      args->in.width, wraps);
  /* The reach is one more, as the second field may end a row early. */
  widen (&whole.top, &whole.bottom, args->radius_y + 1, 1, height, wraps);
  return (Part){ whole, core };
}

static gboolean
overlap (Area a, Area b)
{
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static Area
enclose (Area a, Area b)
{
  return (Area){ MIN (a.left, b.left), MIN (a.top, b.top), MAX (a.right, b.right),
    MAX (a.bottom, b.bottom) };
}

static Part
join (Part a, Part b)
{
  return (Part){ enclose (a.whole, b.whole), enclose (a.core, b.core) };
}

/* Adds @part, joined with every part whose core overlaps its own or that is not worth a separate
 * launch. */
static void
add_part (GArray *parts, Part part, gint64 launch_samples)
{
  for (guint i = 0; i < parts->len;) {
    const Part other = g_array_index (parts, Part, i);

    if (overlap (part.core, other.core) ||
        count_samples (enclose (part.whole, other.whole)) <=
            count_samples (part.whole) + count_samples (other.whole) + launch_samples) {
      part = join (part, other);
      g_array_remove_index_fast (parts, i);
      i = 0;
    } else {
      i++;
    }
  }
  g_array_append_val (parts, part);
}

GArray *
gst_clv_windows_find (const GstClvRunner *runner, const GArray *bounds, gint n_fields,
    gboolean keep_to_cores, gint64 launch_samples)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (Part));
  Part all = { 0 };
  gint64 cost = 0;

  for (guint i = 0; i < bounds->len; i++) {
    const Part part = make_part (runner, &g_array_index (bounds, GstVideoRectangle, i), n_fields);

    add_part (parts, keep_to_cores ? part : (Part){ part.whole, part.whole }, launch_samples);
  }
  for (guint i = 0; i < parts->len; i++) {
    const Part part = g_array_index (parts, Part, i);

    all = i ? join (all, part) : part;
    cost += count_samples (part.whole) + launch_samples;
  }
  if (cost > count_samples (all.whole) + launch_samples)
    g_array_append_val (g_array_set_size (parts, 0), all);
  return parts;
}
