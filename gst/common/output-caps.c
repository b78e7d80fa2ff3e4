/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "output-caps.h"

#include "caps.h"
#include "clvision/filter/neighbours.h"
#include "clvision/memory/layout.h"
#include "colorimetry.h"

static const gchar *const hdr_fields[] = { "mastering-display-info", "content-light-level",
  "hdr-format" };

static GstClvWalkStep
note_encoder (GstElement *element, GstPad *pad, gpointer data)
{
  GstClvReaders *readers = data;

  /* A later clconvertscale serves its own readers. */
  if (gst_clv_element_is (element, "clconvertscale"))
    return GST_CLV_WALK_PRUNE;
  if (!GST_IS_VIDEO_ENCODER (element) && !gst_clv_element_has_class (element, "Encoder/Image"))
    return GST_CLV_WALK_ON;

  GstPadTemplate *template = gst_element_get_pad_template (element, "src");
  g_autoptr (GstCaps) caps = template ? gst_pad_template_get_caps (template) : NULL;
  const gchar *type = caps && gst_caps_get_size (caps) > 0
      ? gst_structure_get_name (gst_caps_get_structure (caps, 0))
      : "";

  readers->is_still |= g_str_has_prefix (type, "image/");
  readers->needs_bt601 |= g_strv_contains (
      (const gchar *[]){ "image/webp", "video/x-vp8", "video/x-theora", NULL }, type);
  readers->is_vp9 |= g_str_equal (type, "video/x-vp9");
  readers->needs_whole_chroma |=
      g_str_has_prefix (type, "video/x-h26") || g_str_equal (type, "video/mpeg");
  return GST_CLV_WALK_PRUNE;
}

static GstClvWalkStep
match_depth_element (GstElement *element, GstPad *pad, gpointer unused)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory && g_str_has_prefix (GST_OBJECT_NAME (factory), "cldepth") ? GST_CLV_WALK_FINISH
                                                                            : GST_CLV_WALK_ON;
}

GstClvReaders
gst_clv_readers_find (GstPad *srcpad)
{
  GstClvReaders readers = { 0 };

  readers.takes_depth = gst_clv_neighbours_walk (srcpad, match_depth_element, NULL);
  gst_clv_neighbours_walk (srcpad, note_encoder, &readers);
  return readers;
}

GstCaps *
gst_clv_output_caps_narrow (const GstClvReaders *readers, GstCaps *choices)
{
  g_autoptr (GstCaps) all = choices;
  g_autoptr (GstCaps) square =
      readers->is_still ? gst_clv_caps_narrow (all, "video/x-raw, pixel-aspect-ratio=1/1") : NULL;

  return square && !gst_caps_is_empty (square) ? g_steal_pointer (&square) : g_steal_pointer (&all);
}

/* vp9enc never marks the full range, and writes the matrix into its stream only as part of a
 * standard that it knows by name. Other video is read back as BT.601. Players treat sRGB, and what
 * is unknown, as they do BT.709. */
static void
suit_vp9 (GstVideoColorimetry *colorimetry)
{
  colorimetry->range = GST_VIDEO_COLOR_RANGE_16_235;
  if (colorimetry->matrix == GST_VIDEO_COLOR_MATRIX_BT709 &&
      colorimetry->primaries <= GST_VIDEO_COLOR_PRIMARIES_BT709 &&
      (colorimetry->transfer == GST_VIDEO_TRANSFER_UNKNOWN ||
          colorimetry->transfer == GST_VIDEO_TRANSFER_BT709 ||
          colorimetry->transfer == GST_VIDEO_TRANSFER_SRGB)) {
    colorimetry->primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    colorimetry->transfer = GST_VIDEO_TRANSFER_BT709;
  }
}

/* @implied is the output as caps without a colorimetry would describe it. */
static GstVideoColorimetry
find_best_colorimetry (const GstClvLayout *in, const GstClvLayout *implied,
    const GstClvReaders *readers, gboolean converts_light)
{
  const GstVideoColorimetry *from = &in->video.colorimetry;
  GstVideoColorimetry best = implied->kind == in->kind ? *from : implied->video.colorimetry;

  if (from->primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN ||
      from->transfer != GST_VIDEO_TRANSFER_UNKNOWN) {
    best.primaries = from->primaries;
    best.transfer = from->transfer;
  }
  /* Eight bits are too few for HDR, and a still picture's file has no tags. */
  if (converts_light &&
      (readers->is_still ||
          (gst_clv_colorimetry_is_hdr (from) && in->max_value > 255 && implied->max_value == 255)))
    gst_clv_colorimetry_make_ordinary (&best);

  if (implied->kind != GST_CLV_KIND_YUV) {
    /* Another range would change the distances. */
    if (!readers->takes_depth)
      best.range = GST_VIDEO_COLOR_RANGE_0_255;
  } else if (readers->is_still || readers->needs_bt601) {
    best.range = readers->needs_bt601 ? GST_VIDEO_COLOR_RANGE_16_235 : GST_VIDEO_COLOR_RANGE_0_255;
    best.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  } else if (in->kind != GST_CLV_KIND_YUV && best.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020) {
    best.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  }
  if (readers->is_vp9 && implied->kind == GST_CLV_KIND_YUV)
    suit_vp9 (&best);
  return best;
}

/* How far the colorimetry @name is from @best. A wrong transfer or wrong primaries cost most, since
 * converting them is slow and loses colours. */
static guint
get_distance (const GValue *name, const GstVideoColorimetry *best)
{
  GstVideoColorimetry given;

  if (!G_VALUE_HOLDS_STRING (name) ||
      !gst_video_colorimetry_from_string (&given, g_value_get_string (name)))
    return 16;
  return 4 * (given.transfer != best->transfer) + 4 * (given.primaries != best->primaries) +
      2 * (given.range != best->range) + (given.matrix != best->matrix);
}

/* A copy of the structure of @allowed that comes nearest to @best, with one colorimetry or none. */
static GstStructure *
choose_structure (GstCaps *allowed, const GstVideoColorimetry *best)
{
  const GstStructure *nearest = NULL;
  const GValue *nearest_name = NULL;
  guint least = G_MAXUINT;

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GstStructure *structure = gst_caps_get_structure (allowed, i);
    const GValue *names = gst_structure_get_value (structure, "colorimetry");

    for (guint k = 0; k < gst_clv_count_choices (names); k++) {
      const GValue *name = gst_clv_get_choice (names, k);
      const guint distance = name ? get_distance (name, best) : 0;

      if (distance < least) {
        least = distance;
        nearest = structure;
        nearest_name = name;
      }
    }
  }

  GstStructure *chosen = gst_structure_copy (nearest);
  if (nearest_name)
    gst_structure_set_value (chosen, "colorimetry", nearest_name);
  return chosen;
}

void
gst_clv_structure_remove_hdr_fields (GstStructure *structure)
{
  for (guint i = 0; i < G_N_ELEMENTS (hdr_fields); i++)
    gst_structure_remove_field (structure, hdr_fields[i]);
}

/* Copies the HDR fields of @in to @out, if the output keeps the input's @transfer. A field that
 * downstream has set stays. */
static void
keep_hdr_fields (GstStructure *out, const GstStructure *in, GstVideoTransferFunction transfer)
{
  const gchar *name = gst_structure_get_string (out, "colorimetry");
  GstVideoColorimetry given;

  if (name && gst_video_colorimetry_from_string (&given, name) && given.transfer != transfer)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (hdr_fields); i++) {
    const GValue *value = gst_structure_get_value (in, hdr_fields[i]);

    if (value && !gst_structure_has_field (out, hdr_fields[i]))
      gst_structure_set_value (out, hdr_fields[i], value);
  }
}

static GstCaps *
choose_colors (GstPad *srcpad, GstCaps *in, GstCaps *out, gboolean converts_light)
{
  g_autoptr (GstCaps) plain = gst_caps_copy (out);
  const GstStructure *in_fields = gst_caps_get_structure (in, 0);
  GstClvLayout from, implied;

  if (!gst_caps_is_fixed (out))
    return out;
  gst_structure_remove_fields (
      gst_caps_get_structure (plain, 0), "colorimetry", "chroma-site", NULL);
  gst_clv_structure_remove_hdr_fields (gst_caps_get_structure (plain, 0));
  if (!gst_clv_layout_from_caps (&from, in, NULL) ||
      !gst_clv_layout_from_caps (&implied, plain, NULL) || !gst_clv_layout_is_video (&implied))
    return out;

  /* Encoders repeat a query's colorimetry for all of their formats, as if they demanded it. So
   * downstream is asked again, without one. */
  g_autoptr (GstCaps) answer = gst_pad_peer_query_caps (srcpad, plain);
  g_autoptr (GstCaps) allowed = gst_caps_intersect_full (answer, plain, GST_CAPS_INTERSECT_FIRST);
  if (gst_caps_is_empty (allowed))
    return out;
  gst_caps_unref (out);

  const GstClvReaders readers = gst_clv_readers_find (srcpad);
  const GstVideoColorimetry best =
      find_best_colorimetry (&from, &implied, &readers, converts_light);
  GstStructure *chosen = choose_structure (allowed, &best);

  const GstVideoChromaSite site =
      readers.is_still ? GST_VIDEO_CHROMA_SITE_JPEG : from.video.chroma_site;
  g_autofree gchar *site_name = gst_video_chroma_site_to_string (site);
  if (site_name && implied.kind == GST_CLV_KIND_YUV &&
      (from.kind == GST_CLV_KIND_YUV || readers.is_still)) {
    if (gst_structure_has_field (chosen, "chroma-site"))
      gst_structure_fixate_field_string (chosen, "chroma-site", site_name);
    else if (gst_structure_has_field (in_fields, "chroma-site") ||
        site != implied.video.chroma_site)
      gst_structure_set (chosen, "chroma-site", G_TYPE_STRING, site_name, NULL);
  }

  /* GStreamer 1.22 reads a chroma site only beside a colorimetry. */
  g_autofree gchar *name = gst_video_colorimetry_to_string (&best);
  if (name && !gst_structure_has_field (chosen, "colorimetry") &&
      (gst_structure_has_field (in_fields, "colorimetry") ||
          gst_structure_has_field (chosen, "chroma-site") ||
          !gst_video_colorimetry_is_equal (&best, &implied.video.colorimetry)))
    gst_structure_set (chosen, "colorimetry", G_TYPE_STRING, name, NULL);
  keep_hdr_fields (chosen, in_fields, from.video.colorimetry.transfer);
  return gst_caps_fixate (gst_caps_new_full (chosen, NULL));
}

GstCaps *
gst_clv_output_caps_choose_colors (GstPad *srcpad, GstCaps *in, GstCaps *out)
{
  return choose_colors (srcpad, in, out, FALSE);
}

GstCaps *
gst_clv_output_caps_choose_light (GstPad *srcpad, GstCaps *in, GstCaps *out)
{
  return choose_colors (srcpad, in, out, TRUE);
}
