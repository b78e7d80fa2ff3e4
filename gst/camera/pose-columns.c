/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "pose-columns.h"

#include <string.h>

#include "number-lines.h"

#define MAX_HEADER_BYTES 16384
#define UNIT_IN_BRACKETS "\\s*[[(][^])]*[])]"

static gboolean
matches (const gchar *pattern, const gchar *name)
{
  return g_regex_match_simple (pattern, name, G_REGEX_CASELESS, 0);
}

static gchar *
replace (const gchar *pattern, const gchar *text, const gchar *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);

  return g_regex_replace (regex, text, -1, 0, replacement, 0, NULL);
}

/* The names in @header, each with its unit. A comment mark or a label may come before them. */
static GStrv
split_names (const gchar *header, const gchar *separator)
{
  g_autofree gchar *start = g_utf8_make_valid (header, (gssize) strnlen (header, MAX_HEADER_BYTES));
  g_autofree gchar *lower = g_ascii_strdown (start, -1);
  g_autofree gchar *bare = replace ("^[#% ]*([^,;:]*: +)?|#.*|\"", lower, "");

  return g_regex_split_simple (separator, g_strstrip (bare), 0, 0);
}

/* Leaves "pos.x [m]" and "x_pos" as "posx". */
static gchar *
simplify_name (const gchar *name)
{
  g_autofree gchar *turned = replace ("^([xyzw])[._ ](\\w\\w+)", name, "\\2\\1");

  return replace (UNIT_IN_BRACKETS "|(?<=[xyz])_m$|[^a-z0-9]", turned, "");
}

/* Finds the names that differ from @model only in ending in x, y and z. The search starts at @from
 * and wraps round, so if two vectors have the same names, the one at @from wins. */
static gboolean
find_vector (gint *vector, const GPtrArray *names, const gchar *model, gint from)
{
  const gint count = (gint) names->len;

  for (gint axis = 0; axis < 3; axis++) {
    g_autofree gchar *name =
        g_strdup_printf ("%.*s%c", (gint) strlen (model) - 1, model, 'x' + axis);
    gint i = 0;

    while (i < count && !g_str_equal (names->pdata[(from + i) % count], name))
      i++;
    if (i == count)
      return FALSE;
    vector[axis] = (from + i) % count;
  }
  return TRUE;
}

static gboolean
find_pose (gint *pose, const GPtrArray *names)
{
  const gint count = (gint) names->len;
  gint *quaternion = pose + 3, w = 0;

  for (; w < count; w++) {
    const gchar *name = names->pdata[w];
    const gboolean leads = w + 1 < count && g_str_has_suffix (names->pdata[w + 1], "x");

    /* A bare w may also follow qx qy qz. */
    if (g_str_equal (name, "w") && w > 0 && g_str_equal (names->pdata[w - 1], "qz"))
      name = "qw";
    if (g_str_has_suffix (name, "w") &&
        find_vector (quaternion, names, name, leads ? w : MAX (w - 3, 0)))
      break;
  }
  quaternion[3] = w;

  for (gint x = 0; w < count && x < count; x++) {
    const gchar *name = names->pdata[x];

    if (x != quaternion[0] && g_str_has_suffix (name, "x") &&
        !matches ("^v.$|vel|twist|acc", name) && find_vector (pose, names, name, x))
      return TRUE;
  }
  return FALSE;
}

static gint
find_name (const GPtrArray *names, const gchar *pattern)
{
  for (guint i = 0; i < names->len; i++) {
    if (matches (pattern, names->pdata[i]))
      return (gint) i;
  }
  return -1;
}

static gboolean
read_names (GstClvPoseColumns *columns, GStrv full_names, guint count, gboolean is_prose)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; full_names[i] && i < GST_CLV_MAX_COLUMNS - 1; i++)
    g_ptr_array_add (names, simplify_name (full_names[i]));
  if (!find_pose (columns->pose, names))
    return FALSE;

  /* A ROS message's own stamp is nearer to the measurement than the time of its recording. */
  gint time = find_name (names, "headerstamp");
  if (time < 0)
    time = find_name (names, "time|stamp|^ts?$|^t[mun]s$|^sec");
  const gboolean has_fraction =
      time >= 0 && time + 1 < (gint) names->len && matches ("n(ano)?sec", names->pdata[time + 1]);

  gint first = G_MAXINT, last = time;
  for (guint i = 0; i < G_N_ELEMENTS (columns->pose); i++) {
    first = MIN (first, columns->pose[i]);
    last = MAX (last, columns->pose[i]);
  }

  /* Words that introduce the names have no columns, and a first column may lack a name. */
  const gint shift = names->len == 7 && count == 8 ? 1 : MIN ((gint) count - 1 - last, 0);
  for (guint i = 0; i < G_N_ELEMENTS (columns->pose); i++)
    columns->pose[i] += shift;
  first += shift;

  const gboolean starts_with_time = first == 1 && *full_names[0] != '\0';
  columns->time = time >= 0 && time + shift >= 0 ? time + shift : starts_with_time ? 0 : -1;
  columns->nanoseconds = has_fraction && columns->time >= 0 && columns->time + 1 < (gint) count
      ? columns->time + 1
      : -1;
  columns->ticks_per_second = has_fraction ? 1
      : time >= 0                          ? gst_clv_ticks_per_second_from_name (full_names[time])
                                           : 0;
  return first >= 0 && (shift >= 0 || is_prose);
}

gboolean
gst_clv_pose_columns_from_header (GstClvPoseColumns *columns, const gchar *header, guint count)
{
  /* Names may have spaces in them, or be parted by them. */
  static const gchar *const separators[] = { "\\s*[,;\\t]\\s*", "\\s*[,;]\\s*|\\s++(?![[(])" };

  for (guint i = 0; i < G_N_ELEMENTS (separators); i++) {
    g_auto (GStrv) names = split_names (header, separators[i]);

    if (read_names (columns, names, count, i > 0 && !strchr (header, '\t')))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_clv_header_names_quaternion (const gchar *header)
{
  return matches ("\\b(q|quat|orientation|rotation)[._]?w\\b", header);
}

gboolean
gst_clv_header_names_angles (const gchar *header)
{
  return matches ("(?:(?<![a-z])(?:roll|pitch|yaw|r[xyz]|rot[._]?[xyz])(?![a-z]).*?){3}", header);
}

gdouble
gst_clv_ticks_per_second_from_name (const gchar *name)
{
  /* The last name is that of rostopic, which prints times in nanoseconds. */
  if (matches ("[[(_ ](ns|nsec|nanoseconds)\\b|^field\\.header\\.stamp$", name))
    return 1e9;
  if (matches ("[[(_ ](us|usec|microseconds)\\b", name))
    return 1e6;
  return matches ("[[(_ ](ms|msec|milliseconds)\\b", name) ? 1e3 : 0;
}
