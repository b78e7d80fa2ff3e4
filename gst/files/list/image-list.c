/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image-list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "camera/number-lines.h"
#include "camera/trajectory.h"

#define SEPARATORS " \t\",;"
/* In seconds. Later times do not fit a GstClockTimeDiff. */
#define MAX_TIME 9e9

#define IMAGE(images, index) (&g_array_index (images, GstClvListedImage, index))

typedef struct {
  GstClvNumberLines lines;
  gchar *folder;
  gchar *namesake;   /* EuRoC's data.csv names the files of the folder data. */
  GArray *times;     /* Doubles, in the list's unit. */
  GPtrArray *digits; /* The times as the list spells them. */
} Reader;

static void
clear_reader (Reader *reader)
{
  gst_clv_number_lines_clear (&reader->lines);
  g_free (reader->folder);
  g_free (reader->namesake);
  g_array_unref (reader->times);
  g_ptr_array_unref (reader->digits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

static void
clear_image (gpointer image)
{
  g_free (((GstClvListedImage *) image)->path);
}

/* The path of the file that the first @length bytes of @text name, or NULL if there is none. */
static gchar *
find_file (const Reader *reader, const gchar *text, gsize length)
{
  g_autofree gchar *name = g_strndup (text, length);
  g_autofree gchar *from_windows = g_strdelimit (g_strdup (name), "\\", '/');
  const gchar *const places[][2] = { { reader->folder, name }, { reader->namesake, name },
    { reader->folder, from_windows } };

  for (guint i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autofree gchar *path = g_path_is_absolute (name)
        ? g_strdup (name)
        : g_build_filename (places[i][0], places[i][1], NULL);

    if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer (&path);
  }
  return NULL;
}

static const gchar *
skip_field (const gchar *field)
{
  field += strcspn (field, SEPARATORS);
  return field + strspn (field, SEPARATORS);
}

/* A file name may contain separators, and further columns may follow it. So the longest name that
 * exists as a file wins. */
static gchar *
read_path (const Reader *reader, GError **error)
{
  const GstClvNumberLines *lines = &reader->lines;
  const gchar *name = skip_field (lines->fields[0]);
  const gsize longest = MIN (strlen (name), FILENAME_MAX);

  for (gsize length = longest; length > 0; length--) {
    const gboolean ends_field =
        strchr (SEPARATORS, name[length]) && !strchr (SEPARATORS, name[length - 1]);
    g_autofree gchar *path = ends_field ? find_file (reader, name, length) : NULL;

    if (!path)
      continue;

    /* TUM's associate.py writes a second time and path. */
    const gchar *other = skip_field (skip_field (name + length));
    g_autofree gchar *second =
        *other ? find_file (reader, other, strcspn (other, SEPARATORS)) : NULL;
    if (!second)
      return g_steal_pointer (&path);
    gst_clv_number_lines_fail (lines, error,
        "it names two files. Give each stream a list of its own, such as depth.txt and rgb.txt, "
        "and join them with clpair");
    return NULL;
  }

  g_autofree gchar *shown = g_utf8_make_valid (name, (gssize) MIN (longest, 200));
  if (*name) {
    gst_clv_number_lines_fail (lines, error,
        "there is no file '%s'. Paths count from the list's folder. Restore the file, or take the "
        "line out",
        shown);
  } else {
    gst_clv_number_lines_fail (lines, error, "it has a time, but no path after it. Give both");
  }
  return NULL;
}

static gboolean
read_line (Reader *reader, GArray *images, GError **error)
{
  const GstClvNumberLines *lines = &reader->lines;
  const gdouble time = lines->numbers[0];

  if (!gst_clv_number_lines_check (lines, 0, 1, TRUE, error))
    return FALSE;
  if (time < (images->len ? g_array_index (reader->times, gdouble, images->len - 1) : 0)) {
    return gst_clv_number_lines_fail (lines, error, "%s",
        time < 0 ? "its time is negative. Add one number to all times"
                 : "its time goes back. Sort the lines by their times");
  }

  const GstClvListedImage image = { 0, read_path (reader, error), lines->line };
  g_array_append_val (images, image);
  g_array_append_val (reader->times, time);
  g_ptr_array_add (reader->digits, (gpointer) lines->fields[0]);
  return image.path != NULL;
}

/* A first line whose time is damaged or missing passes for a header, but names a file. */
static gboolean
check_header (Reader *reader, const gchar *header, GError **error)
{
  for (const gchar *field = header; field && *field && !strchr ("#%", *header);
       field = skip_field (field)) {
    g_autofree gchar *path = find_file (reader, field, strcspn (field, SEPARATORS));

    if (path) {
      reader->lines.line--;
      return gst_clv_number_lines_fail (&reader->lines, error,
          "it names a file, but does not start with a time. Correct it, or start the line with #");
    }
  }
  return TRUE;
}

/* A double holds a time since 1970 to only 0.2 µs, so plain decimals are read digit by digit. */
static GstClockTime
to_nanoseconds (const gchar *digits, guint64 tick, gdouble seconds)
{
  gchar *at = NULL;
  GstClockTime time = g_ascii_strtoull (digits, &at, 10) * tick;

  for (at += *at == '.'; g_ascii_isdigit (*at); at++)
    time += (*at - '0') * (tick /= 10);
  return strchr (SEPARATORS, *at) ? time : (GstClockTime) llround (seconds * GST_SECOND);
}

static gboolean
set_times (Reader *reader, GArray *images, const gchar *header, GError **error)
{
  const guint64 tick = llround (GST_SECOND / gst_clv_times_to_seconds (reader->times, header));
  guint n_repeated = 0;

  for (guint i = 0; i < images->len; i++) {
    const gdouble seconds = g_array_index (reader->times, gdouble, i);
    const GstClockTime previous = i > 0 ? IMAGE (images, i - 1)->time : 0;

    reader->lines.line = IMAGE (images, i)->line;
    if (seconds > MAX_TIME) {
      return gst_clv_number_lines_fail (
          &reader->lines, error, "its time is too large. Give times in seconds");
    }

    const GstClockTime time = to_nanoseconds (reader->digits->pdata[i], tick, seconds);
    IMAGE (images, i)->time = MAX (time, previous);
    n_repeated += i > 0 && time <= previous;
    if (n_repeated > images->len / 2) {
      return gst_clv_number_lines_fail (&reader->lines, error,
          "it has the time of the line before, as most lines do. A spreadsheet may have rounded "
          "the times: use the original list");
    }
  }
  return TRUE;
}

GArray *
gst_clv_image_list_load (const gchar *path, GError **error)
{
  const gchar *extension = strrchr (path, '.');
  g_auto (Reader) reader = {
    .folder = g_path_get_dirname (path),
    .namesake = g_strndup (path, extension ? (gsize) (extension - path) : strlen (path)),
    .times = g_array_new (FALSE, FALSE, sizeof (gdouble)),
    .digits = g_ptr_array_new (),
  };
  g_autoptr (GArray) images = g_array_new (FALSE, FALSE, sizeof (GstClvListedImage));
  GstClvNumberLines *lines = &reader.lines;

  g_array_set_clear_func (images, clear_image);
  if (!gst_clv_number_lines_open (lines, path, error))
    return NULL;

  const gchar *header = lines->headers[(lines->line - 1) % G_N_ELEMENTS (lines->headers)];
  if (!check_header (&reader, header, error))
    return NULL;
  while (lines->count > 0) {
    if (!read_line (&reader, images, error) || !gst_clv_number_lines_next (lines, error))
      return NULL;
  }
  return set_times (&reader, images, header, error) ? g_steal_pointer (&images) : NULL;
}
