/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "negotiation.h"

#include <math.h>

#include "common/caps.h"
#include "common/output-caps.h"

#define PAR "pixel-aspect-ratio"

static gboolean
is_array (const GstStructure *structure)
{
  return gst_structure_has_name (structure, "video/x-array");
}

static GstStructure *
with_any_size (const GstStructure *structure)
{
  GstStructure *resized = gst_structure_copy (structure);

  gst_structure_remove_fields (resized, "width", "height", PAR, NULL);
  return resized;
}

/* Video for an array, or an array for video. */
static GstStructure *
of_other_kind (const GstStructure *structure)
{
  GstStructure *other = is_array (structure) ? gst_structure_new_empty ("video/x-raw")
                                             : gst_structure_new_empty ("video/x-array");

  if (gst_structure_has_field (structure, "framerate"))
    gst_structure_set_value (other, "framerate", gst_structure_get_value (structure, "framerate"));
  return other;
}

GstCaps *
gst_clv_scale_caps_transform (GstCaps *caps, gboolean keeps_size)
{
  g_autoptr (GstCaps) own = gst_clv_caps_narrow (caps, "video/x-raw; video/x-array");
  GstCaps *widened = keeps_size ? gst_caps_copy (own) : gst_caps_new_empty ();
  const guint count = gst_caps_get_size (own);

  for (guint i = 0; i < count; i++)
    widened = gst_caps_merge_structure (widened, with_any_size (gst_caps_get_structure (own, i)));
  for (guint i = 0; i < count; i++) {
    GstStructure *any = gst_structure_copy (gst_caps_get_structure (own, i));

    gst_structure_remove_fields (
        any, "format", "colorimetry", "chroma-site", "type", "channels", NULL);
    gst_clv_structure_remove_hdr_fields (any);
    if (keeps_size)
      widened = gst_caps_merge_structure (widened, gst_structure_copy (any));
    widened = gst_caps_merge_structure (widened, with_any_size (any));
    gst_structure_free (any);
  }
  for (guint i = 0; i < count; i++)
    widened = gst_caps_merge_structure (widened, of_other_kind (gst_caps_get_structure (own, i)));
  return widened;
}

/* What a format can hold. */
typedef struct {
  const GstVideoFormatInfo *format; /* NULL for an array. */
  gint n_components;
  gint depth;
  gint chroma_shifts; /* How often chroma is halved, on both axes together. */
  gboolean is_yuv;
} FormatInfo;

/* @value is a format's name, or an array's number of channels. */
static FormatInfo
get_format_info (const GValue *value)
{
  if (G_VALUE_HOLDS_INT (value))
    return (FormatInfo){ .n_components = g_value_get_int (value), .depth = 16 };

  const GstVideoFormatInfo *format =
      gst_video_format_get_info (gst_video_format_from_string (g_value_get_string (value)));
  return (FormatInfo){ format, (gint) format->n_components, (gint) format->depth[0],
    (gint) (format->w_sub[1] + format->h_sub[1]), GST_VIDEO_FORMAT_INFO_IS_YUV (format) };
}

/* Any loss of information costs more than every lossless change. */
static gint
get_conversion_cost (FormatInfo from, FormatInfo to)
{
  const gint lost_colors = from.n_components > 1 && to.n_components == 1;
  const gint lost_alpha = from.n_components == 4 && to.n_components < 4;
  const gint lost_chroma =
      from.n_components > 1 ? MAX (to.chroma_shifts - from.chroma_shifts, 0) : 0;
  const gint lost_bits = MAX (from.depth - to.depth, 0);
  /* Grey has no chroma to keep, and every player takes 4:2:0. */
  const gint from_shifts = from.n_components == 1 && to.is_yuv ? 2 : from.chroma_shifts;
  const gint changed = (from.format != to.format) + 2 * (from.is_yuv != to.is_yuv) +
      2 * ABS (to.n_components - from.n_components) + MAX (to.depth - from.depth, 0) +
      MAX (from_shifts - to.chroma_shifts, 0);

  return ((!from.format != !to.format) << 16) + (lost_colors << 15) + (lost_alpha << 14) +
      (lost_chroma << 10) + (lost_bits << 6) + changed;
}

static const gchar *
get_format_field (const GstStructure *structure)
{
  return is_array (structure) ? "channels" : "format";
}

/* The nearest value to @wanted that the whole-number @field allows. */
static gint
find_nearest (const GstStructure *structure, const gchar *field, gint wanted)
{
  g_autoptr (GstStructure) trial = gst_structure_copy (structure);

  gst_structure_fixate_field_nearest_int (trial, field, wanted);
  gst_structure_get_int (trial, field, &wanted);
  return wanted;
}

/* Fixes the pixel aspect ratio at the nearest to @wanted that is allowed, and returns it. */
static gdouble
fixate_pixel_aspect (GstStructure *out, gdouble wanted)
{
  gint ratio[2];

  /* An array has square pixels. */
  gst_util_double_to_fraction (is_array (out) ? 1 : wanted, &ratio[0], &ratio[1]);
  if (gst_structure_has_field (out, PAR))
    gst_structure_fixate_field_nearest_fraction (out, PAR, ratio[0], ratio[1]);
  else
    gst_structure_set (out, PAR, GST_TYPE_FRACTION, ratio[0], ratio[1], NULL);
  return gst_clv_get_pixel_aspect (out);
}

/* The picture that is to be kept, once cropped and turned. */
typedef struct {
  gint size[2];
  gdouble pixel_aspect;
} Picture;

typedef enum {
  KEPT_SIZE,
  KEPT_ASPECT,
  KEPT_NEITHER,
  N_KEPT,
} Kept;

/* Keeps the display's aspect ratio: by the size if that is free enough, and else by the pixel
 * aspect ratio. A side that follows from the other is a multiple of @unit. */
static Kept
choose_size (GstStructure *out, const Picture *picture, gint unit)
{
  static const gchar *const sides[] = { "width", "height" };
  const gint *size = picture->size;
  g_autoptr (GstStructure) trial = gst_structure_copy (out);
  const gdouble aspect = picture->pixel_aspect * size[0] / size[1];
  const gdouble pixel_aspect = fixate_pixel_aspect (trial, picture->pixel_aspect);
  const gboolean is_fixed = gst_structure_has_field_typed (out, sides[0], G_TYPE_INT) &&
      gst_structure_has_field_typed (out, sides[1], G_TYPE_INT);
  gint chosen[2];
  gboolean fits = FALSE;

  for (gint given = 1; given >= 0 && !fits; given--) {
    chosen[given] = find_nearest (out, sides[given], size[given]);

    const gdouble exact = chosen[given] * (given ? aspect / pixel_aspect : pixel_aspect / aspect);
    const gint wanted = fabs (exact - size[!given]) < 0.5
        ? size[!given]
        : unit * (gint) CLAMP (round (exact / unit), 1, GST_CLV_MAX_SIDE);
    chosen[!given] = find_nearest (out, sides[!given], wanted);
    fits = chosen[!given] == wanted;
  }
  gst_structure_set (out, sides[0], G_TYPE_INT, chosen[0], sides[1], G_TYPE_INT, chosen[1], NULL);
  fixate_pixel_aspect (out, fits && !is_fixed ? pixel_aspect : aspect * chosen[1] / chosen[0]);
  return !fits                                       ? KEPT_NEITHER
      : chosen[0] == size[0] && chosen[1] == size[1] ? KEPT_SIZE
                                                     : KEPT_ASPECT;
}

/* Grows each side of @out to whole chroma samples of @format, where @allowed has room. */
static void
round_size_up (GstStructure *out, const GstStructure *allowed, const GstVideoFormatInfo *format)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gchar *side = axis ? "height" : "width";
    const gint unit = 1 << (axis ? format->h_sub : format->w_sub)[1];
    gint length = 0;

    gst_structure_get_int (out, side, &length);
    gst_structure_set (
        out, side, G_TYPE_INT, find_nearest (allowed, side, GST_ROUND_UP_N (length, unit)), NULL);
  }
}

/* A copy of the best structure of @allowed, with its format fixed. Between equal formats, the one
 * that keeps more of the @picture wins, and then the first. */
static GstStructure *
choose_format (const GstStructure *in, const Picture *picture, GstCaps *allowed)
{
  const FormatInfo from = get_format_info (gst_structure_get_value (in, get_format_field (in)));
  const GstStructure *best = NULL;
  const GValue *best_format = NULL;
  gint least = G_MAXINT;

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    const GstStructure *structure = gst_caps_get_structure (allowed, i);
    const GValue *formats = gst_structure_get_value (structure, get_format_field (structure));
    g_autoptr (GstStructure) trial = gst_structure_copy (structure);
    const gint kept = (gint) choose_size (trial, picture, 1);

    for (guint k = 0; k < gst_clv_count_choices (formats); k++) {
      const gint cost =
          N_KEPT * get_conversion_cost (from, get_format_info (gst_clv_get_choice (formats, k))) +
          kept;

      if (cost < least) {
        least = cost;
        best = structure;
        best_format = gst_clv_get_choice (formats, k);
      }
    }
  }

  GstStructure *out = gst_structure_copy (best);
  gst_structure_set_value (out, get_format_field (out), best_format);
  return out;
}

/* Takes the fixed @caps, and returns them with HD's siting if their size has it and they name none.
 * Beside a colorimetry, GStreamer 1.22 would take the chroma for centred. */
static GstCaps *
name_usual_site (GstCaps *caps)
{
  g_autoptr (GstCaps) plain = gst_caps_copy (caps);
  GstVideoInfo usual;

  gst_structure_remove_field (gst_caps_get_structure (plain, 0), "colorimetry");
  if (gst_structure_has_field (gst_caps_get_structure (caps, 0), "chroma-site") ||
      !gst_video_info_from_caps (&usual, plain) || usual.chroma_site != GST_VIDEO_CHROMA_SITE_MPEG2)
    return caps;
  caps = gst_caps_make_writable (caps);
  gst_caps_set_simple (caps, "chroma-site", G_TYPE_STRING, "mpeg2", NULL);
  return caps;
}

GstCaps *
gst_clv_scale_caps_fixate (GstPad *srcpad, GstCaps *in, const GstClvGeometry *geometry,
    gboolean converts_light, GstCaps *allowed)
{
  const GstClvReaders readers = gst_clv_readers_find (srcpad);
  g_autoptr (GstCaps) choices = gst_clv_output_caps_narrow (&readers, gst_caps_ref (allowed));
  const GstStructure *in_fields = gst_caps_get_structure (in, 0);
  const guint transposes = geometry->orientation.transposes;
  const gdouble pixel_aspect = gst_clv_get_pixel_aspect (in_fields);
  const Picture picture = { { geometry->crop[transposes].length,
                                geometry->crop[!transposes].length },
    transposes ? 1 / pixel_aspect : pixel_aspect };
  GstStructure *out = choose_format (in_fields, &picture, choices);
  const FormatInfo format = get_format_info (gst_structure_get_value (out, get_format_field (out)));
  const gboolean names_pixel_aspect =
      gst_structure_has_field (in_fields, PAR) || gst_structure_has_field (out, PAR);
  g_autoptr (GstStructure) sizes = gst_structure_copy (out);

  /* Encoders refuse odd sizes with subsampled chroma. */
  choose_size (out, &picture, format.chroma_shifts > 0 ? 2 : 1);
  if (readers.needs_whole_chroma && format.chroma_shifts > 0)
    round_size_up (out, sizes, format.format);
  if (!names_pixel_aspect && gst_clv_get_pixel_aspect (out) == 1)
    gst_structure_remove_field (out, PAR);

  if (gst_structure_has_field (out, "interlace-mode"))
    gst_structure_fixate_field_string (out, "interlace-mode", "progressive");

  const FormatInfo from =
      get_format_info (gst_structure_get_value (in_fields, get_format_field (in_fields)));
  GstCaps *chosen =
      (converts_light ? gst_clv_output_caps_choose_light : gst_clv_output_caps_choose_colors) (
          srcpad, in, gst_caps_fixate (gst_caps_new_full (out, NULL)));
  return format.chroma_shifts > 0 && from.chroma_shifts == 0 ? name_usual_site (chosen) : chosen;
}

void
gst_clv_scale_caps_keep_pixel_aspect (GstCaps *chosen, GstPad *srcpad, GstCaps *allowed)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (srcpad);
  g_autoptr (GstCaps) others = gst_caps_copy (chosen);

  gst_structure_remove_field (gst_caps_get_structure (others, 0), PAR);
  if (!current || !gst_caps_is_subset (current, others) ||
      !gst_caps_can_intersect (current, allowed))
    return;

  const GValue *ratio = gst_structure_get_value (gst_caps_get_structure (current, 0), PAR);
  gst_structure_remove_field (gst_caps_get_structure (chosen, 0), PAR);
  if (ratio)
    gst_caps_set_value (chosen, PAR, ratio);
}
