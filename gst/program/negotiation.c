/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "negotiation.h"

#include "common/caps.h"
#include "common/output-caps.h"
#include "ffmpeg-form.h"

#define PROGRESSIVE_CAPS "video/x-raw, interlace-mode=progressive"
#define WOVEN_CAPS "video/x-raw, interlace-mode={ interleaved, mixed }"

/* Takes @caps. */
static GstCaps *
add_other_formats (GstCaps *caps)
{
  GstCaps *video = gst_clv_caps_carry (caps, GST_CLV_PROGRAM_VIDEO_CAPS,
      GST_CLV_FIELDS (
          "width", "height", "framerate", "pixel-aspect-ratio", "interlace-mode", "field-order"));
  GstCaps *arrays = gst_clv_caps_carry (
      caps, GST_CLV_PROGRAM_ARRAY_CAPS, GST_CLV_FIELDS ("width", "height", "framerate"));

  return gst_caps_merge (gst_caps_merge (caps, video), arrays);
}

GstCaps *
gst_clv_program_allow_deinterlacing (GstCaps *caps, GstPadDirection direction)
{
  GstCaps *others = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (caps, i);
    g_autoptr (GstCaps) fitting =
        gst_clv_caps_narrow (one, direction == GST_PAD_SINK ? WOVEN_CAPS : PROGRESSIVE_CAPS);

    if (gst_caps_is_empty (fitting) ||
        !gst_structure_has_field (gst_caps_get_structure (one, 0), "interlace-mode"))
      continue;
    gst_structure_remove_fields (
        gst_caps_get_structure (one, 0), "interlace-mode", "field-order", NULL);
    others = gst_caps_merge (others,
        gst_clv_caps_narrow (one, direction == GST_PAD_SINK ? PROGRESSIVE_CAPS : WOVEN_CAPS));
  }
  return gst_caps_merge (caps, others);
}

GstCaps *
gst_clv_program_map_caps (GstCaps *caps, gboolean is_effect, gboolean resizes)
{
  GstCaps *result = is_effect ? add_other_formats (gst_clv_caps_narrow (caps, GST_CLV_PROGRAM_CAPS))
                              : gst_clv_caps_narrow (caps, GST_CLV_IMAGE_CAPS);

  if (!resizes)
    return result;

  GstCaps *resized = gst_caps_copy (result);
  for (guint i = 0; i < gst_caps_get_size (resized); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (resized, i), "width", "height", "pixel-aspect-ratio", NULL);
  return gst_caps_merge (result, resized);
}

/* Takes @choices, and narrows them to the @input's value of @field if they allow it. */
static GstCaps *
prefer_kept (GstCaps *choices, const GstStructure *input, const gchar *field)
{
  g_autoptr (GstCaps) all = choices;
  g_autoptr (GstCaps) wish = gst_caps_new_empty_simple (gst_structure_get_name (input));

  if (gst_structure_has_field (input, field))
    gst_caps_set_value (wish, field, gst_structure_get_value (input, field));
  return gst_caps_can_intersect (all, wish)
      ? gst_caps_intersect_full (all, wish, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&all);
}

/* Losing detail costs most, then a conversion of colours, then needless bytes. */
static guint
get_format_distance (const GstVideoFormatInfo *from, const GstVideoFormatInfo *to)
{
  const gint more_bits = (gint) to->depth[0] - (gint) from->depth[0];
  const gint more_chroma =
      (gint) (from->w_sub[1] + from->h_sub[1]) - (gint) (to->w_sub[1] + to->h_sub[1]);

  if (to == from)
    return 0;
  return 1 + 64 * ((more_bits < 0) + (more_chroma < 0)) +
      32 * (GST_VIDEO_FORMAT_INFO_IS_YUV (from) != GST_VIDEO_FORMAT_INFO_IS_YUV (to)) +
      2 * ABS (more_bits) + ABS (more_chroma);
}

/* Takes @choices, and narrows them to the format with alpha that is nearest to @from, if any. */
static GstCaps *
prefer_alpha (GstCaps *choices, const GstVideoFormatInfo *from)
{
  g_auto (GStrv) names = g_strsplit (GST_CLV_ALL_FORMATS, ", ", -1);
  g_autoptr (GstCaps) all = choices;
  GstCaps *best = gst_caps_ref (all);
  guint least = G_MAXUINT;

  for (gchar **name = names; *name; name++) {
    const GstVideoFormatInfo *to = gst_video_format_get_info (gst_video_format_from_string (*name));

    if (!GST_VIDEO_FORMAT_INFO_HAS_ALPHA (to) || get_format_distance (from, to) >= least)
      continue;

    g_autofree gchar *wish = g_strconcat ("video/x-raw, format=", *name, NULL);
    g_autoptr (GstCaps) fitting = gst_clv_caps_narrow (all, wish);
    if (!gst_caps_is_empty (fitting)) {
      least = get_format_distance (from, to);
      gst_caps_replace (&best, fitting);
    }
  }
  return best;
}

GstCaps *
gst_clv_program_follow_wishes (
    GstCaps *input, GstCaps *choices, GstClvOutputWishes wishes, gboolean has_companion)
{
  GstClvLayout in;

  if (!gst_clv_layout_from_caps (&in, input, NULL) || !gst_clv_layout_is_video (&in))
    return choices;

  if ((wishes & GST_CLV_OUTPUT_PROGRESSIVE) && GST_VIDEO_INFO_IS_INTERLACED (&in.video)) {
    g_autoptr (GstCaps) progressive = gst_clv_caps_narrow (choices, PROGRESSIVE_CAPS);

    if (!gst_caps_is_empty (progressive))
      gst_caps_replace (&choices, progressive);
  }
  if ((wishes & GST_CLV_OUTPUT_ALPHA) ||
      ((wishes & GST_CLV_OUTPUT_ALPHA_WITHOUT_COMPANION) && !has_companion))
    choices = prefer_alpha (choices, in.video.finfo);
  return choices;
}

/* Narrows *@choices to their first format, and returns its kind. */
static GstClvKind
fixate_format (GstCaps **choices)
{
  g_autoptr (GstCaps) first = gst_caps_fixate (gst_caps_copy (*choices));
  GstClvLayout layout;

  *choices =
      prefer_kept (gst_caps_truncate (*choices), gst_caps_get_structure (first, 0), "format");
  gst_clv_layout_from_caps (&layout, first, NULL);
  return layout.kind;
}

GstCaps *
gst_clv_program_fixate_caps (GstCaps *input, GstCaps *choices)
{
  const GstStructure *given = gst_caps_get_structure (input, 0);
  GstClvLayout in;

  if (gst_caps_can_intersect (choices, input) || !gst_clv_layout_from_caps (&in, input, NULL)) {
    gst_caps_unref (choices);
    return gst_caps_ref (input);
  }

  choices = prefer_kept (prefer_kept (choices, given, "format"), given, "channels");
  choices =
      prefer_kept (prefer_kept (choices, given, "interlace-mode"), given, "pixel-aspect-ratio");
  if (fixate_format (&choices) == in.kind)
    choices = prefer_kept (prefer_kept (choices, given, "colorimetry"), given, "chroma-site");
  choices = gst_caps_make_writable (choices);

  GstStructure *output = gst_caps_get_structure (choices, 0);
  gdouble widening = 1;
  if (gst_structure_has_field (output, "pixel-aspect-ratio")) {
    gst_structure_fixate_field_nearest_fraction (output, "pixel-aspect-ratio", 1, 1);
    widening = gst_clv_get_pixel_aspect (given) / gst_clv_get_pixel_aspect (output);
  }
  gst_clv_caps_fixate_size (
      output, (gint) CLAMP (in.width * widening + 0.5, 1, GST_CLV_MAX_SIDE), in.height);
  if (gst_structure_has_field (output, "interlace-mode"))
    gst_structure_fixate_field_string (output, "interlace-mode", "progressive");
  return gst_caps_fixate (choices);
}

GstCaps *
gst_clv_program_fixate_output (GstPad *srcpad, GstCaps *input, GstCaps *choices)
{
  const GstClvReaders readers = gst_clv_readers_find (srcpad);

  return gst_clv_output_caps_choose_colors (srcpad, input,
      gst_clv_program_fixate_caps (input, gst_clv_output_caps_narrow (&readers, choices)));
}
