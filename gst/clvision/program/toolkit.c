/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "toolkit.h"

#include <string.h>

#include "affine.cl.h"
#include "border.cl.h"
#include "cloud.cl.h"
#include "colors.cl.h"
#include "lane-loads.cl.h"
#include "lanes.cl.h"
#include "picture.cl.h"
#include "pixel.cl.h"
#include "samples.cl.h"
#include "segments.cl.h"
#include "subsampling.cl.h"
#include "vector.cl.h"

#define INCLUDE "#include <"
#define LINE "#line "

static const struct {
  const gchar *name;
  const gchar *text;
} files[] = {
  { "affine.cl", affine_cl },
  { "border.cl", border_cl },
  { "cloud.cl", cloud_cl },
  { "colors.cl", colors_cl },
  { "lane-loads.cl", lane_loads_cl },
  { "lanes.cl", lanes_cl },
  { "picture.cl", picture_cl },
  { "pixel.cl", pixel_cl },
  { "samples.cl", samples_cl },
  { "segments.cl", segments_cl },
  { "subsampling.cl", subsampling_cl },
  { "vector.cl", vector_cl },
};

const gchar *
gst_clv_toolkit_find (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (files); i++) {
    if (g_str_equal (files[i].name, name))
      return files[i].text;
  }
  return NULL;
}

static const gchar *
find_included (const gchar *line)
{
  if (!g_str_has_prefix (line, INCLUDE))
    return NULL;

  g_autofree gchar *name =
      g_strndup (line + strlen (INCLUDE), strcspn (line, ">") - strlen (INCLUDE));
  return gst_clv_toolkit_find (name);
}

static void
append_resolved (GString *result, const gchar *source, GPtrArray *included)
{
  g_auto (GStrv) lines = g_strsplit (source, "\n", -1);
  gchar *quoted_file = " \"source\"";
  guint64 next_number = 1;

  for (gchar **line = lines; *line; line++) {
    const gchar *text = find_included (*line);

    next_number++;
    if (g_str_has_prefix (*line, LINE))
      next_number = g_ascii_strtoull (*line + strlen (LINE), &quoted_file, 10);

    if (!text) {
      g_string_append (result, *line);
    } else if (!g_ptr_array_find (included, text, NULL)) {
      g_ptr_array_add (included, (gpointer) text);
      append_resolved (result, text, included);
      g_string_append_printf (result, LINE "%" G_GUINT64_FORMAT "%s", next_number, quoted_file);
    }
    g_string_append_c (result, '\n');
  }
}

gchar *
gst_clv_toolkit_resolve_includes (const gchar *source)
{
  g_autoptr (GPtrArray) included = g_ptr_array_new ();
  GString *result = g_string_new (NULL);

  append_resolved (result, source, included);
  return g_string_free (result, FALSE);
}
