/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cube.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

#include "common/text-file.h"

#define BLANKS " \t\f\v"
#define WORD_ENDS BLANKS "#\n"
#define MAX_QUOTED_BYTES 40
/* With numbers up to this, no sum or product in the kernel overflows. */
#define MAX_NUMBER 1e30
/* Resolve's video range is that of 10 bits. */
#define VIDEO_BLACK (64 / 1023.0)
#define VIDEO_SPAN (876 / 1023.0)

typedef enum {
  TITLE,
  BMD_TITLE,
  SIZE_1D,
  SIZE_3D,
  DOMAIN_MIN,
  DOMAIN_MAX,
  RANGE_1D,
  RANGE_3D,
  IN_VIDEO_RANGE,
  OUT_VIDEO_RANGE,
  N_KEYWORDS
} Keyword;

static const struct {
  const gchar *name;
  guint n_numbers;
} keywords[] = {
  [TITLE] = { "TITLE", 0 },
  [BMD_TITLE] = { "BMD_TITLE", 0 },
  [SIZE_1D] = { "LUT_1D_SIZE", 1 },
  [SIZE_3D] = { "LUT_3D_SIZE", 1 },
  [DOMAIN_MIN] = { "DOMAIN_MIN", 3 },
  [DOMAIN_MAX] = { "DOMAIN_MAX", 3 },
  [RANGE_1D] = { "LUT_1D_INPUT_RANGE", 2 },
  [RANGE_3D] = { "LUT_3D_INPUT_RANGE", 2 },
  [IN_VIDEO_RANGE] = { "LUT_IN_VIDEO_RANGE", 0 },
  [OUT_VIDEO_RANGE] = { "LUT_OUT_VIDEO_RANGE", 0 },
};

typedef struct {
  GstClvCube *cube;
  const gchar *at;
  guint line;
  guint last_row_line;
  guint keyword_lines[N_KEYWORDS]; /* 0 for a keyword that has not come. */
  gdouble values[N_KEYWORDS][3];
} Reader;

G_GNUC_PRINTF (3, 4)
static gboolean
refuse (guint line, GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, "line %u: %s", line, cause);
  return FALSE;
}

static gboolean
refuse_word (const Reader *reader, const gchar *cause, GError **error)
{
  g_autofree gchar *word = g_utf8_make_valid (
      reader->at, (gssize) MIN (strcspn (reader->at, WORD_ENDS), MAX_QUOTED_BYTES));

  return refuse (reader->line, error, "\"%s\" %s", word, cause);
}

/* Moves to the line's next word, unless only a comment or nothing is left. */
static gboolean
find_word (Reader *reader)
{
  reader->at += strspn (reader->at, BLANKS);
  return !strchr ("#\n", *reader->at);
}

static gboolean
read_number (Reader *reader, gdouble *number, GError **error)
{
  gchar *end;

  *number = g_ascii_strtod (reader->at, &end);
  if (*end == ',') {
    return refuse_word (
        reader, "has a comma. Write numbers with a decimal point, and spaces between them", error);
  }
  if (end == reader->at || !strchr (WORD_ENDS, *end))
    return refuse_word (reader, "is not a number. Correct it, or export the table again", error);
  if (isnan (*number))
    return refuse_word (reader, "is NaN, which is no colour. Export the table again", error);
  if (fabs (*number) > MAX_NUMBER)
    return refuse_word (reader, "is infinite or too large. Export the table again", error);
  reader->at = end;
  return TRUE;
}

/* Reads the @wanted numbers in the rest of the line. @what names the line in an error. */
static gboolean
read_numbers (Reader *reader, const gchar *what, gdouble *numbers, guint wanted, GError **error)
{
  guint count = 0;

  for (gdouble surplus; find_word (reader); count++) {
    if (!read_number (reader, count < wanted ? &numbers[count] : &surplus, error))
      return FALSE;
  }
  return count == wanted ||
      refuse (reader->line, error,
          "%s needs %u number%s, and has %u. Correct it, or export the "
          "table again",
          what, wanted, wanted == 1 ? "" : "s", count);
}

static gboolean
take_size (Reader *reader, Keyword keyword, GError **error)
{
  const gdouble size = reader->values[keyword][0];
  const guint most = keyword == SIZE_1D ? GST_CLV_CUBE_MAX_1D_SIZE : GST_CLV_CUBE_MAX_3D_SIZE;

  if (size < 2 || size > most || size != floor (size)) {
    return refuse (reader->line, error,
        "%s is %.10g, and must be a whole number from 2 to %u. Export the table with such a size",
        keywords[keyword].name, size, most);
  }
  (keyword == SIZE_1D ? &reader->cube->curves : &reader->cube->lattice)->size = (guint) size;
  return TRUE;
}

static gboolean
read_keyword (Reader *reader, Keyword keyword, GError **error)
{
  const gchar *name = keywords[keyword].name;

  if (keyword == TITLE || keyword == BMD_TITLE)
    return TRUE;
  if (reader->keyword_lines[keyword]) {
    return refuse (reader->line, error, "%s stands in line %u already. Keep one table in a file",
        name, reader->keyword_lines[keyword]);
  }
  reader->keyword_lines[keyword] = reader->line;
  reader->at += strlen (name);
  return read_numbers (reader, name, reader->values[keyword], keywords[keyword].n_numbers, error) &&
      ((keyword != SIZE_1D && keyword != SIZE_3D) || take_size (reader, keyword, error));
}

static guint
count_declared_rows (const GstClvCube *cube)
{
  return cube->curves.size + cube->lattice.size * cube->lattice.size * cube->lattice.size;
}

static gboolean
read_row (Reader *reader, GError **error)
{
  const guint declared = count_declared_rows (reader->cube);
  gdouble numbers[3] = { 0 };

  if (declared == 0) {
    return refuse (reader->line, error,
        "numbers come before LUT_3D_SIZE or LUT_1D_SIZE. Export the table as a .cube file");
  }
  if (!read_numbers (reader, "a row", numbers, 3, error))
    return FALSE;
  if (reader->cube->rows->len == declared) {
    return refuse (reader->line, error,
        "there are more rows than the %u that the size asks for. Correct the size, or export the "
        "table again",
        declared);
  }

  const gfloat row[] = { (gfloat) numbers[0], (gfloat) numbers[1], (gfloat) numbers[2] };
  g_array_append_vals (reader->cube->rows, row, 1);
  reader->last_row_line = reader->line;
  return TRUE;
}

static gboolean
read_line (Reader *reader, GError **error)
{
  gchar *end;

  if (g_ascii_isdigit (*reader->at) || strchr ("+-.", *reader->at))
    return read_row (reader, error);

  for (Keyword keyword = 0; keyword < N_KEYWORDS; keyword++) {
    const gsize length = strlen (keywords[keyword].name);

    if (g_ascii_strncasecmp (reader->at, keywords[keyword].name, length) == 0 &&
        strchr (WORD_ENDS "\"", reader->at[length]))
      return read_keyword (reader, keyword, error);
  }

  /* A row may start with "nan" or "inf". */
  if (!isfinite (g_ascii_strtod (reader->at, &end)) && strchr (WORD_ENDS, *end))
    return read_row (reader, error);
  return refuse_word (reader,
      "is neither a number nor a keyword of .cube files. Put # before a comment, or export the "
      "table as a .cube file",
      error);
}

/* Adobe's DOMAIN_MIN and DOMAIN_MAX are for the table that colours enter first. */
static gboolean
take_domain (
    const Reader *reader, GstClvCubeAxes *axes, Keyword range, gboolean is_first, GError **error)
{
  const guint *lines = reader->keyword_lines;
  gdouble *const bounds[] = { axes->min, axes->max };
  guint line = lines[range];

  for (guint end = 0; end < 2; end++) {
    const Keyword domain = end ? DOMAIN_MAX : DOMAIN_MIN;
    const gboolean has_domain = is_first && lines[domain];
    const gdouble of_range = lines[range] ? reader->values[range][end] : end;

    line = MAX (line, has_domain ? lines[domain] : 0);
    for (guint c = 0; c < 3; c++) {
      bounds[end][c] = has_domain ? reader->values[domain][c] : of_range;
      if (lines[range] && bounds[end][c] != of_range) {
        return refuse (line, error, "%s and %s disagree. Remove one of them", keywords[domain].name,
            keywords[range].name);
      }
    }
  }
  for (guint c = 0; c < 3; c++) {
    if (axes->max[c] - axes->min[c] < 1 / MAX_NUMBER) {
      return refuse (line, error, "the domain goes from %g to %g. Its end must be above its start",
          axes->min[c], axes->max[c]);
    }
  }
  return TRUE;
}

static gdouble
from_video_range (gdouble value)
{
  return (value - VIDEO_BLACK) / VIDEO_SPAN;
}

static gboolean
finish (const Reader *reader, GError **error)
{
  GstClvCube *cube = reader->cube;
  GstClvCubeAxes *first = cube->curves.size ? &cube->curves : &cube->lattice;
  const guint *lines = reader->keyword_lines;
  const guint declared = count_declared_rows (cube);

  if (declared == 0) {
    return refuse (reader->line, error,
        "the file ends without LUT_3D_SIZE or LUT_1D_SIZE. Export the table as a .cube file");
  }
  if (cube->rows->len < declared) {
    return refuse (MAX (reader->last_row_line, MAX (lines[SIZE_1D], lines[SIZE_3D])), error,
        "the table ends after %u rows, but its size asks for %u. Copy or export the file again",
        cube->rows->len, declared);
  }
  if (!take_domain (reader, &cube->curves, RANGE_1D, first == &cube->curves, error) ||
      !take_domain (reader, &cube->lattice, RANGE_3D, first == &cube->lattice, error))
    return FALSE;

  for (guint c = 0; c < 3 && lines[IN_VIDEO_RANGE]; c++) {
    first->min[c] = from_video_range (first->min[c]);
    first->max[c] = from_video_range (first->max[c]);
  }
  gfloat *numbers = &g_array_index (cube->rows, gfloat, 0);
  for (guint i = cube->lattice.size ? 3 * cube->curves.size : 0;
       i < 3 * declared && lines[OUT_VIDEO_RANGE]; i++)
    numbers[i] = (gfloat) from_video_range (numbers[i]);
  return TRUE;
}

GstClvCube *
gst_clv_cube_parse (const gchar *text, GError **error)
{
  g_autoptr (GstClvCube) cube = g_new0 (GstClvCube, 1);
  Reader reader = { cube, text };

  cube->rows = g_array_new (FALSE, FALSE, sizeof (gfloat[3]));
  do {
    reader.line++;
    if (find_word (&reader) && !read_line (&reader, error))
      return NULL;
    reader.at += strcspn (reader.at, "\n");
  } while (*reader.at && *++reader.at);
  return finish (&reader, error) ? g_steal_pointer (&cube) : NULL;
}

GstClvCube *
gst_clv_cube_load (const gchar *path, GError **error)
{
  g_autofree gchar *text = gst_clv_load_text (path, GST_CLV_CUBE_MAX_BYTES,
      "it is over 192 MiB, which is too large for a .cube file. Export the table with up "
      "to " G_STRINGIFY (GST_CLV_CUBE_MAX_3D_SIZE) " points a side",
      error);

  return text ? gst_clv_cube_parse (text, error) : NULL;
}

void
gst_clv_cube_free (GstClvCube *cube)
{
  g_array_unref (cube->rows);
  g_free (cube);
}
