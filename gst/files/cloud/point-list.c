/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "point-list.h"

#include <math.h>
#include <string.h>

#define FIRST_ROOM 4096
#define OPAQUE 0xff000000U
/* A normal whose length is this close to 1 is not normalized, so its numbers stay exact. */
#define NORMAL_TOLERANCE 1e-3
/* Float colours below this are taken to run from 0 to 1. Such colours may overshoot 1, while
 * colours from 0 to 255 are hardly ever all this dark. */
#define BRIGHTEST_UNIT_COLOR 2
/* Floats may move a point by a millimetre, or by this share of the cloud's extent. */
#define MAX_ROUNDING 1e-3
#define MAX_RELATIVE_ROUNDING 1e-6

void
gst_clv_point_list_start (GstClvPointList *list, const GstClvFileLayout *file)
{
  list->file = file;
  for (guint k = 0; k < 3; k++) {
    const GstClvNumberType type = file->by_role[GST_CLV_ROLE_X + k]->type;
    const GstClvField *color = file->by_role[GST_CLV_ROLE_RED + k];

    list->checks_rounding |= type.kind != 'F' || type.size == 8;
    list->has_wide_colors |= list->format.color && color && color->type.size > 1;
    list->low[k] = INFINITY;
    list->high[k] = -INFINITY;
  }
}

static gboolean
grow (GstClvPointList *list, GError **error)
{
  const gsize room = MIN (MAX (2 * list->room, FIRST_ROOM), list->file->points->count);
  guint32 *words = g_try_realloc_n (list->words, room, list->format.words * sizeof *words);
  gfloat *colors =
      list->has_wide_colors ? g_try_realloc_n (list->wide_colors, room, 3 * sizeof *colors) : NULL;

  list->words = words ? words : list->words;
  list->wide_colors = colors ? colors : list->wide_colors;
  if (!words || (list->has_wide_colors && !colors)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "There is no memory for %" G_GSIZE_FORMAT " points. Split the file.", room);
    return FALSE;
  }
  list->room = room;
  return TRUE;
}

static inline void
store_float (guint32 *word, gfloat value)
{
  value = GFLOAT_TO_LE (value);
  memcpy (word, &value, sizeof value);
}

/* FALSE for a hole. */
static inline gboolean
store_position (GstClvPointList *list, guint32 *point, const gdouble *given)
{
  gdouble position[3];
  gboolean is_valid = TRUE;

  for (guint k = 0; k < 3; k++) {
    position[k] = given[k] - list->origin[k];
    is_valid &= fabs (position[k]) <= G_MAXFLOAT;
  }
  for (guint k = 0; k < 3; k++)
    store_float (point + k, is_valid ? (gfloat) position[k] : NAN);

  for (guint k = 0; k < 3 && is_valid && list->checks_rounding; k++) {
    list->worst_rounding = MAX (list->worst_rounding, fabs ((gfloat) position[k] - position[k]));
    list->low[k] = MIN (list->low[k], given[k]);
    list->high[k] = MAX (list->high[k], given[k]);
  }
  return is_valid;
}

static inline void
store_normal (guint32 *words, const gdouble *normal)
{
  const gdouble square = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2];
  const gboolean is_usable = square > 0 && isfinite (square);
  const gdouble length = fabs (square - 1) < 2 * NORMAL_TOLERANCE ? 1 : sqrt (square);

  for (guint k = 0; k < 3; k++)
    store_float (words + k, is_usable ? (gfloat) (normal[k] / length) : 0);
}

/* Some writers declare colours of 0 to 255 as signed bytes. */
static inline guint32
to_byte (gdouble value)
{
  return value > 255 ? 255 : value >= -128 ? (guint8) (gint) value : 0;
}

static inline void
store_color (GstClvPointList *list, guint32 *word, const gdouble *values)
{
  const gdouble *rgb = values + GST_CLV_ROLE_RED;

  if (list->has_wide_colors) {
    for (guint k = 0; k < 3; k++)
      list->wide_colors[3 * list->count + k] =
          rgb[k] > 0 && rgb[k] <= G_MAXFLOAT ? (gfloat) rgb[k] : 0;
  } else if (list->file->by_role[GST_CLV_ROLE_RED]) {
    *word =
        GUINT32_TO_LE (OPAQUE | to_byte (rgb[0]) << 16 | to_byte (rgb[1]) << 8 | to_byte (rgb[2]));
  } else {
    *word = GUINT32_TO_LE (OPAQUE | (guint32) values[GST_CLV_ROLE_PACKED_COLOR]);
  }
}

gboolean
gst_clv_point_list_add (GstClvPointList *list, const gdouble *values, GError **error)
{
  if (list->count == list->room && !grow (list, error))
    return FALSE;

  guint32 *point = list->words + list->count * list->format.words;
  if (!store_position (list, point, values + GST_CLV_ROLE_X) && !list->keeps_holes)
    return TRUE;
  if (list->format.color)
    store_color (list, point + list->format.color, values);
  if (list->format.normal)
    store_normal (point + list->format.normal, values + GST_CLV_ROLE_NORMAL_X);
  list->count++;
  return TRUE;
}

/* No type fixes the value of white: tools put bytes into floats and into 16 or 32 bits. */
static gdouble
find_white (const GstClvPointList *list)
{
  gfloat brightest = 0;

  for (gsize i = 0; i < 3 * list->count; i++)
    brightest = MAX (brightest, list->wide_colors[i]);
  if (list->file->by_role[GST_CLV_ROLE_RED]->type.kind == 'F' && brightest < BRIGHTEST_UNIT_COLOR)
    return 1;
  if (brightest < 2 * G_MAXUINT8 && list->file->by_role[GST_CLV_ROLE_RED]->type.kind == 'F')
    return G_MAXUINT8;
  return brightest <= G_MAXUINT8 ? G_MAXUINT8
      : brightest <= G_MAXUINT16 ? G_MAXUINT16
                                 : G_MAXUINT32;
}

static void
narrow_colors (GstClvPointList *list)
{
  const gdouble scale = G_MAXUINT8 / find_white (list);

  for (gsize i = 0; i < list->count; i++) {
    guint32 color = OPAQUE;

    for (guint k = 0; k < 3; k++)
      color |= to_byte (list->wide_colors[3 * i + k] * scale + 0.5) << (16 - 8 * k);
    list->words[i * list->format.words + list->format.color] = GUINT32_TO_LE (color);
  }
}

static gboolean
check_rounding (const GstClvPointList *list, GError **error)
{
  gdouble extent = 0, centre[3];

  for (guint k = 0; k < 3; k++) {
    extent = MAX (extent, list->high[k] - list->low[k]);
    centre[k] = (list->low[k] + list->high[k]) / 2;
  }
  return list->worst_rounding <= MAX (MAX_ROUNDING, MAX_RELATIVE_ROUNDING * extent) ||
      gst_clv_cloud_file_refuse (error,
          "The points are so far from the origin that a cloud's floats would move them by up to "
          "%.2g. Set origin=\"<%.0f,%.0f,%.0f>\" to bring them near.",
          list->worst_rounding, centre[0], centre[1], centre[2]);
}

GstBuffer *
gst_clv_point_list_finish (GstClvPointList *list, GError **error)
{
  if (list->count == 0)
    return gst_buffer_new ();
  if (!check_rounding (list, error))
    return NULL;
  if (list->has_wide_colors)
    narrow_colors (list);
  return gst_buffer_new_wrapped (
      g_steal_pointer (&list->words), list->count * list->format.words * sizeof (guint32));
}

void
gst_clv_point_list_clear (GstClvPointList *list)
{
  g_free (list->words);
  g_free (list->wide_colors);
  *list = (GstClvPointList){ 0 };
}
