/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "params.h"

#include <float.h>
#include <gst/gst.h>
#include <math.h>
#include <string.h>

#define QUOTED_LENGTH 24

GArray *
gst_clv_params_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GstClvParam));
}

const GstClvParam *
gst_clv_params_find (const GArray *params, const gchar *name)
{
  for (guint i = 0; i < params->len; i++) {
    if (g_str_equal (g_array_index (params, GstClvParam, i).name, name))
      return &g_array_index (params, GstClvParam, i);
  }
  return NULL;
}

void
gst_clv_params_add (GArray *params, const GstClvParam *param)
{
  guint place = 0;

  if (gst_clv_params_find (params, param->name))
    return;
  while (place < params->len &&
      strcmp (g_array_index (params, GstClvParam, place).name, param->name) < 0)
    place++;
  g_array_insert_val (params, place, *param);
}

static void
skip_spaces (const gchar **text)
{
  while (g_ascii_isspace (**text))
    ++*text;
}

/* The read_ functions move *@text past their token, and past the spaces that follow. */

static gboolean
read_character (const gchar **text, gchar expected)
{
  if (**text != expected)
    return FALSE;
  ++*text;
  skip_spaces (text);
  return TRUE;
}

static gboolean
read_number (const gchar **text, GstClvParam *param)
{
  gchar *end;
  const gdouble number = g_ascii_strtod (*text, &end);

  if (end == *text || !(fabs (number) <= FLT_MAX) || param->length == G_N_ELEMENTS (param->value))
    return FALSE;
  param->value[param->length++] = (cl_float) number;
  *text = end;
  skip_spaces (text);
  return TRUE;
}

static gboolean
read_param (const gchar **text, GstClvParam *param)
{
  const gsize length = strspn (*text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");

  if (length == 0 || length > GST_CLV_MAX_PARAM_NAME || g_ascii_isdigit (**text))
    return FALSE;
  memcpy (param->name, *text, length);
  *text += length;
  skip_spaces (text);
  if (!read_character (text, '='))
    return FALSE;
  if (!read_character (text, '<'))
    return read_number (text, param);

  do {
    if (!read_number (text, param))
      return FALSE;
  } while (read_character (text, ','));
  return read_character (text, '>');
}

gboolean
gst_clv_params_parse (GArray *params, const gchar *text, const gchar *origin, GError **error)
{
  const gchar *rest = text ? text : "";

  for (skip_spaces (&rest); *rest;) {
    const gchar *start = rest;
    GstClvParam param = { 0 };

    if (!read_param (&rest, &param) || (*rest && !read_character (&rest, ','))) {
      g_autofree gchar *quoted = g_utf8_make_valid (start, (gssize) strnlen (start, QUOTED_LENGTH));

      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "%s cannot be read from \"%s\" on. Give names with a finite number or a list of up to "
          "four, and commas between them: size=16, tint=<1,0.5,0>",
          origin, quoted);
      return FALSE;
    }
    if (gst_clv_params_find (params, param.name)) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "%s gives %s twice. Keep one.", origin, param.name);
      return FALSE;
    }
    if (params->len == GST_CLV_MAX_PARAMS) {
      g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "%s has over %d names. Put a table in the program, or in a companion.", origin,
          GST_CLV_MAX_PARAMS);
      return FALSE;
    }
    gst_clv_params_add (params, &param);
  }
  return TRUE;
}
