/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "colmap-images.h"

#include <math.h>
#include <string.h>

#include "rigid.h"

#define DIGITS "0123456789"
/* A longer number in a name is a time, not a count of frames. */
#define MAX_COUNTER 1e9

enum {
  ID,
  QW,
  QX,
  POSITION = 5,
  CAMERA = 8,
  NAME,
};

gboolean
gst_clv_colmap_is_image (const GstClvNumberLines *lines)
{
  const gdouble *numbers = lines->numbers;

  return lines->count > NAME && lines->ends_in_word && numbers[ID] == floor (numbers[ID]) &&
      numbers[ID] <= G_MAXUINT32 && numbers[CAMERA] == floor (numbers[CAMERA]) &&
      fabs (hypot (hypot (numbers[QW], numbers[QX]), hypot (numbers[QX + 1], numbers[QX + 2])) -
          1) < 0.1;
}

/* Runs of digits compare as numbers, so that 9.png comes before 10.png in any locale. */
static gint
compare_names (gconstpointer first, gconstpointer second)
{
  const gchar *a = ((const GstClvColmapImage *) first)->name;
  const gchar *b = ((const GstClvColmapImage *) second)->name;

  while (*a && (*a == *b || (g_ascii_isdigit (*a) && g_ascii_isdigit (*b)))) {
    if (!g_ascii_isdigit (*a)) {
      a++;
      b++;
      continue;
    }
    a += strspn (a, "0");
    b += strspn (b, "0");

    const gsize length = strspn (a, DIGITS), other_length = strspn (b, DIGITS);
    if (length != other_length || strncmp (a, b, length) != 0)
      return length == other_length ? strncmp (a, b, length) : length < other_length ? -1 : 1;
    a += length;
    b += length;
  }
  return (guchar) *a - (guchar) *b;
}

/* The last number before the name's extension, or NaN. */
static gdouble
read_counter (const gchar *name)
{
  const gchar *end = strrchr (name, '.') ? strrchr (name, '.') : name + strlen (name);

  while (end > name && !g_ascii_isdigit (end[-1]))
    end--;

  const gchar *start = end;
  while (start > name && g_ascii_isdigit (start[-1]))
    start--;

  const gboolean is_fraction = start - name > 1 && start[-1] == '.' && g_ascii_isdigit (start[-2]);
  const gdouble counter = (gdouble) g_ascii_strtoull (start, NULL, 10);
  return start < end && !is_fraction && counter < MAX_COUNTER ? counter : NAN;
}

static gdouble
common_divisor (gdouble a, gdouble b)
{
  while (b > 0) {
    const gdouble rest = fmod (a, b);

    a = b;
    b = rest;
  }
  return a;
}

/* A picture that is left out must not shift the later ones. The missing picture shows as a gap in
 * the numbers of the names, or else in the ids. COLMAP gives ids from 1, mostly in the order of the
 * names. */
static void
number_frames (GstClvColmapImage *images, guint count)
{
  const gdouble first = read_counter (images[0].name), id_lead = images[0].id - first;
  gboolean names_count = !isnan (first), ids_ascend = images[0].id >= 1;
  gboolean ids_match_names = ids_ascend && (id_lead == 0 || id_lead == 1);
  gdouble last = first, step = 0;

  for (guint i = 1; i < count; i++) {
    const gdouble counter = read_counter (images[i].name);

    names_count &= counter > last;
    ids_ascend &= images[i].id > images[i - 1].id;
    ids_match_names &= images[i].id - counter == id_lead;
    step = common_divisor (step, counter - last);
    last = counter;
  }

  /* Where gaps would be most of the frames, the numbers mean something else. */
  const gboolean by_id =
      ids_match_names || (!names_count && ids_ascend && images[count - 1].id <= 2.0 * count);
  const gboolean by_name = names_count && last - first < 2.0 * count * step;
  for (guint i = 0; i < count; i++) {
    images[i].frame = by_id ? images[i].id - 1
        : by_name           ? (read_counter (images[i].name) - first) / step
                            : i;
  }
}

GArray *
gst_clv_colmap_read_images (GstClvNumberLines *lines, GError **error)
{
  g_autoptr (GArray) images = g_array_new (FALSE, FALSE, sizeof (GstClvColmapImage));
  const gdouble *numbers = lines->numbers;

  for (gboolean expects_features = FALSE; lines->count > 0;) {
    if (gst_clv_colmap_is_image (lines)) {
      const gdouble quaternion[] = { numbers[QX], numbers[QX + 1], numbers[QX + 2], numbers[QW] };
      const GstClvColmapImage image = { .id = numbers[ID],
        .name = lines->fields[NAME],
        .camera_to_world =
            gst_clv_rigid_invert (gst_clv_rigid_from_quaternion (quaternion, numbers + POSITION)) };

      if (!gst_clv_number_lines_check (lines, ID, NAME, TRUE, error))
        return NULL;
      g_array_append_val (images, image);
      expects_features = TRUE;
    } else if (!expects_features || lines->ends_in_word || lines->count % 3 != 0) {
      gst_clv_number_lines_fail (lines, error,
          "it is neither a picture nor its features, as in COLMAP's images.txt. Write the file "
          "again with colmap model_converter");
      return NULL;
    } else {
      expects_features = FALSE;
    }
    if (!gst_clv_number_lines_next (lines, error))
      return NULL;
  }
  g_array_sort (images, compare_names);
  number_frames (&g_array_index (images, GstClvColmapImage, 0), images->len);
  return g_steal_pointer (&images);
}
