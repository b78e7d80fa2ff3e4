/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-pcddec
 * @title: pcddec
 * @see_also: pcdenc, clcloudfilter
 *
 * Reads each PCD file of the Point Cloud Library, in ASCII, binary or compressed, as one cloud. An
 * organized cloud keeps its rows and its holes.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=scan.pcd ! pcddec ! clcloudview ! pngenc ! \
 *     filesink location=scan.png
 * ]|
 */

#include <string.h>

#include "clouddec.h"
#include "clvision/filter/filter.h"
#include "elements.h"

#define MEDIA_TYPE "application/x-pcd"

#define refuse gst_clv_cloud_file_refuse

typedef enum {
  VERSION,
  FIELDS,
  SIZE,
  TYPE,
  COUNT,
  WIDTH,
  HEIGHT,
  VIEWPOINT,
  POINTS,
  DATA,
  N_KEYS
} Key;

static const gchar *const key_names[N_KEYS] = { "VERSION", "FIELDS", "SIZE", "TYPE", "COUNT",
  "WIDTH", "HEIGHT", "VIEWPOINT", "POINTS", "DATA" };

static gboolean
starts_file (const gchar *bytes, gsize size)
{
  /* This function runs for each piece of a file, so a cheap test comes before the regex. */
  if (size < 8 || !strchr ("#VFC" GST_CLV_BYTE_ORDER_MARK, bytes[0]))
    return FALSE;

  g_autofree gchar *start = g_strndup (bytes, size);
  return g_regex_match_simple ("^(" GST_CLV_BYTE_ORDER_MARK ")?(# \\.PCD v|"
                               "((#|VERSION )[^\r\n]*+\\s++)*+(FIELDS|COLUMNS) )",
      start, G_REGEX_RAW, 0);
}

static gboolean
has_seen (const GstClvFileLayout *layout, Key key)
{
  return layout->seen_keys >> key & 1;
}

static gboolean
read_for_field (GstClvField *field, Key key, const gchar *word, GError **error)
{
  guint64 number = 0;

  if (key == TYPE) {
    field->type.kind = g_ascii_toupper (word[0]);
    return (!word[1] && strchr ("FIU", field->type.kind)) ||
        refuse (error, "'%.40s' is no type of PCD. Give F, I or U.", word);
  }
  if (!gst_clv_parse_count (word, G_MAXINT, &number, error))
    return FALSE;
  *(key == SIZE ? &field->type.size : &field->count) = number;
  return key == COUNT || number == 1 || number == 2 || number == 4 || number == 8 ||
      refuse (error, "'%.40s' is no size of a number. Give 1, 2, 4 or 8.", word);
}

static gboolean
read_for_each_field (GstClvTable *points, Key key, gchar **words, guint n_words, GError **error)
{
  if (n_words != points->fields->len) {
    return refuse (error,
        "%s has %u entries, but FIELDS before it has %u. Give one for each field.", key_names[key],
        n_words, points->fields->len);
  }
  for (guint i = 0; i < n_words; i++) {
    if (!read_for_field (GST_CLV_FIELD_AT (points, i), key, words[i], error))
      return FALSE;
  }
  return TRUE;
}

/* Older versions have POINTS alone, or no HEIGHT. */
static gboolean
settle_count (GstClvFileLayout *layout, GError **error)
{
  GstClvTable *points = layout->points;

  if (!has_seen (layout, POINTS) && !has_seen (layout, WIDTH))
    return refuse (error, "No line before it gives POINTS or WIDTH. Export the cloud again.");
  if (!has_seen (layout, HEIGHT) || !has_seen (layout, WIDTH))
    layout->height = 1;
  if (!has_seen (layout, POINTS))
    points->count = layout->width * layout->height;
  return !has_seen (layout, WIDTH) || points->count == layout->width * layout->height ||
      refuse (error,
          "POINTS is %" G_GUINT64_FORMAT ", but WIDTH times HEIGHT is %" G_GUINT64_FORMAT
          ". Correct the count that is wrong.",
          points->count, layout->width * layout->height);
}

static gboolean
read_data (GstClvFileLayout *layout, const gchar *name, GError **error)
{
  layout->encoding = g_ascii_strcasecmp (name, "ascii") == 0 ? GST_CLV_ENCODING_TEXT
      : g_ascii_strcasecmp (name, "binary") == 0             ? GST_CLV_ENCODING_LITTLE_ENDIAN
      : g_ascii_strcasecmp (name, "binary_compressed") == 0  ? GST_CLV_ENCODING_COMPRESSED
                                                             : GST_CLV_ENCODING_UNKNOWN;
  if (layout->encoding == GST_CLV_ENCODING_UNKNOWN)
    return refuse (
        error, "'%.40s' is no kind of DATA. Give ascii, binary or binary_compressed.", name);
  layout->is_complete = settle_count (layout, error);
  return layout->is_complete;
}

static gboolean
read_line (GstClvFileLayout *layout, gchar **words, guint n_words, GError **error)
{
  const gchar *name = g_ascii_strcasecmp (words[0], "COLUMNS") == 0 ? "FIELDS" : words[0];
  Key key = VERSION;

  if (name[0] == '#')
    return TRUE;
  while (key < N_KEYS && g_ascii_strcasecmp (name, key_names[key]) != 0)
    key++;
  if (key == N_KEYS || n_words < 2 || has_seen (layout, key)) {
    return refuse (error,
        "The line that starts with '%.40s' is incomplete, or has no place here. Correct it, or put "
        "a line of DATA before it if it is data.",
        name);
  }

  layout->seen_keys |= 1U << key;
  if (!layout->points)
    layout->points = gst_clv_file_layout_add_table (layout, "point");

  switch (key) {
    case FIELDS:
      for (guint i = 1; i < n_words; i++)
        gst_clv_table_add_field (layout->points, words[i]);
      return TRUE;
    case SIZE:
    case TYPE:
    case COUNT:
      return read_for_each_field (layout->points, key, words + 1, n_words - 1, error);
    case WIDTH:
    case HEIGHT:
      return gst_clv_parse_count (
          words[1], G_MAXUINT32, key == WIDTH ? &layout->width : &layout->height, error);
    case POINTS:
      return gst_clv_parse_count (words[1], G_MAXINT64, &layout->points->count, error);
    case DATA:
      return read_data (layout, words[1], error);
    default:
      return TRUE;
  }
}

static const GstClvCloudFormat format = { "PCD", MEDIA_TYPE, starts_file, read_line };

static gboolean
register_type_find (GstPlugin *plugin)
{
  return gst_clv_cloud_format_register (plugin, &format);
}

GST_TYPE_FIND_REGISTER_DEFINE_CUSTOM (pcd, register_type_find);

G_DECLARE_FINAL_TYPE (GstClvPcdDec, gst_clv_pcd_dec, GST_CLV, PCD_DEC, GstClvCloudDec)

struct _GstClvPcdDec {
  GstClvCloudDec parent;
};

G_DEFINE_TYPE (GstClvPcdDec, gst_clv_pcd_dec, GST_TYPE_CLV_CLOUD_DEC)
GST_ELEMENT_REGISTER_DEFINE (pcddec, "pcddec", GST_RANK_PRIMARY, gst_clv_pcd_dec_get_type ());

static void
gst_clv_pcd_dec_class_init (GstClvPcdDecClass *klass)
{
  static GstStaticPadTemplate sink_template =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (MEDIA_TYPE));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "PCD decoder", "Codec/Decoder/PointCloud",
      "Reads each PCD file as a point cloud", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  GST_CLV_CLOUD_DEC_CLASS (klass)->format = &format;
}

static void
gst_clv_pcd_dec_init (GstClvPcdDec *self)
{
}
