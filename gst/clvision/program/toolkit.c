/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "toolkit.h"

#include <string.h>

#include "affine.cl.h"
#include "border.cl.h"
#include "cloud.cl.h"
#include "colors.cl.h"
#include "directives.h"
#include "lane-loads.cl.h"
#include "lanes.cl.h"
#include "picture.cl.h"
#include "pixel.cl.h"
#include "powers.cl.h"
#include "samples.cl.h"
#include "segments.cl.h"
#include "subsampling.cl.h"
#include "vector.cl.h"

#define INCLUDE "#include <"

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
  { "powers.cl", powers_cl },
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

static gboolean
replace_include (GString *result, const gchar *line, guint number, gpointer included)
{
  g_autofree gchar *name = g_str_has_prefix (line, INCLUDE)
      ? g_strndup (line + strlen (INCLUDE), strcspn (line, ">") - strlen (INCLUDE))
      : NULL;
  const gchar *text = name ? gst_clv_toolkit_find (name) : NULL;

  if (text && !g_ptr_array_find (included, text, NULL)) {
    g_ptr_array_add (included, (gpointer) text);
    gst_clv_replace_directives (result, text, replace_include, included);
  }
  return text != NULL;
}

gchar *
gst_clv_toolkit_resolve_includes (const gchar *source)
{
  g_autoptr (GPtrArray) included = g_ptr_array_new ();
  GString *result = g_string_new (NULL);

  gst_clv_replace_directives (result, source, replace_include, included);
  return g_string_free (result, FALSE);
}
