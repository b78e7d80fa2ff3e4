/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trail.h"

#include "painter.h"

/* Level 0 has the smallest squares, FINEST of them along the longer side. The last level has one
 * square. */
#define FINEST 128
#define N_LEVELS 8
#define MIN_SIDE 4

struct _GstClvTrail {
  gint width; /* Of the picture that the squares were laid over. */
  gint height;
  gint side;                 /* Of the smallest squares. */
  guint64 *levels[N_LEVELS]; /* For each square, the last frame that marked it, or 0. */
};

GstClvTrail *
gst_clv_trail_new (const GstClvLayout *layout)
{
  GstClvTrail *trail = g_new (GstClvTrail, 1);

  trail->width = layout->width;
  trail->height = layout->height;
  trail->side = GST_ROUND_UP_N (
      (gint) gst_clv_divide_up (MAX (layout->width, layout->height), FINEST), MIN_SIDE);
  for (guint level = 0; level < N_LEVELS; level++)
    trail->levels[level] = g_new0 (guint64, FINEST * FINEST >> 2 * level);
  return trail;
}

void
gst_clv_trail_free (GstClvTrail *trail)
{
  for (guint level = 0; level < N_LEVELS; level++)
    g_free (trail->levels[level]);
  g_free (trail);
}

static guint64 *
get_row (const GstClvTrail *trail, guint level, gint row)
{
  return trail->levels[level] + (gsize) row * (FINEST >> level);
}

void
gst_clv_trail_mark (
    GstClvTrail *trail, const GstClvRectangle *rectangle, guint cells, guint64 number)
{
  const gdouble across = (gdouble) trail->width / rectangle->frame_width;
  const gdouble down = (gdouble) trail->height / rectangle->frame_height;
  const gdouble cell_size = MAX (rectangle->width * across, rectangle->height * down) / cells;
  const gdouble left = CLAMP (rectangle->x * across, 0, trail->width);
  const gdouble top = CLAMP (rectangle->y * down, 0, trail->height);
  const gdouble right = MIN ((rectangle->x + rectangle->width) * across, trail->width);
  const gdouble bottom = MIN ((rectangle->y + rectangle->height) * down, trail->height);
  guint level = 0;

  if (left >= right || top >= bottom)
    return;
  while (level < N_LEVELS - 1 && trail->side << level < cell_size)
    level++;

  const gint side = trail->side << level;
  for (gint row = (gint) top / side; row * side < bottom; row++) {
    guint64 *squares = get_row (trail, level, row);

    for (gint column = (gint) left / side; column * side < right; column++)
      squares[column] = MAX (squares[column], number);
  }
}

/* Whether a square is marked, and lies under no larger marked square. Clears an expired mark. */
static gboolean
is_shown (GstClvTrail *trail, guint level, gint column, gint row, guint64 oldest)
{
  guint64 *square = get_row (trail, level, row) + column;

  if (*square < oldest) {
    *square = 0;
    return FALSE;
  }
  for (guint up = 1; level + up < N_LEVELS; up++) {
    if (get_row (trail, level + up, row >> up)[column >> up] >= oldest)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_clv_trail_list (GstClvTrail *trail, guint64 oldest, const GstClvLayout *layout, GArray *strips)
{
  gboolean has_marks = FALSE;

  for (guint level = 0; level < N_LEVELS; level++) {
    const gint side = trail->side << level;

    for (gint row = 0; row * side < trail->height; row++) {
      for (gint column = 0, count; column * side < trail->width; column += MAX (count, 1)) {
        for (count = 0; count < GST_CLV_MAX_CELLS && (column + count) * side < trail->width &&
             is_shown (trail, level, column + count, row, oldest);)
          count++;
        if (count == 0)
          continue;

        const GstClvRectangle strip = { column * side, row * side, count * side, side, trail->width,
          trail->height };
        gst_clv_boxes_add (strips, layout, &strip, 0);
        has_marks = TRUE;
      }
    }
  }
  return has_marks;
}
