/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shipped.h"

#include "bilateral.cl.h"
#include "chroma-key.cl.h"
#include "crossfade.cl.h"
#include "deinterlace.cl.h"
#include "denoise.cl.h"
#include "depth-colors.cl.h"
#include "median.cl.h"
#include "overlay.cl.h"
#include "pillarbox.cl.h"
#include "pixelate.cl.h"

static const struct {
  const gchar *name;
  const gchar *text;
} effects[] = {
  { "bilateral.cl", bilateral_cl },
  { "chroma-key.cl", chroma_key_cl },
  { "crossfade.cl", crossfade_cl },
  { "deinterlace.cl", deinterlace_cl },
  { "denoise.cl", denoise_cl },
  { "depth-colors.cl", depth_colors_cl },
  { "median.cl", median_cl },
  { "overlay.cl", overlay_cl },
  { "pillarbox.cl", pillarbox_cl },
  { "pixelate.cl", pixelate_cl },
};

const gchar *
gst_clv_shipped_effect_find (const gchar *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (effects); i++) {
    if (g_str_equal (effects[i].name, name))
      return effects[i].text;
  }
  return NULL;
}

gchar *
gst_clv_shipped_effects_list (void)
{
  GString *names = g_string_new (effects[0].name);

  for (guint i = 1; i < G_N_ELEMENTS (effects); i++)
    g_string_append_printf (names, ", %s", effects[i].name);
  return g_string_free (names, FALSE);
}
