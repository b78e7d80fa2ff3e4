/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-plydec
 * @title: plydec
 * @see_also: plyenc, clcloudfilter
 *
 * Reads the vertices of each PLY file, in ASCII or binary, as one compact cloud.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=scan.ply ! plydec ! clcloudview ! pngenc ! \
 *     filesink location=scan.png
 * ]|
 */

#include <string.h>

#include "clouddec.h"
#include "clvision/filter/filter.h"
#include "elements.h"

#define MEDIA_TYPE "application/x-ply"

#define refuse gst_clv_cloud_file_refuse

static gboolean
starts_file (const gchar *bytes, gsize size)
{
  /* This function runs for each piece of a file, so a cheap test comes before the regex. */
  if (size < 8 || !strchr ("pP" GST_CLV_BYTE_ORDER_MARK, bytes[0]))
    return FALSE;

  g_autofree gchar *start = g_strndup (bytes, MIN (size, 32));
  return g_regex_match_simple ("^(" GST_CLV_BYTE_ORDER_MARK
                               ")?ply[ \t]*[\r\n]+(format|comment|obj_info)",
      start, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean
is_word (const gchar *word, const gchar *expected)
{
  return g_ascii_strcasecmp (word, expected) == 0;
}

static gboolean
read_type (GstClvNumberType *type, const gchar *name, GError **error)
{
  static const struct {
    const gchar *name, *sized_name;
    GstClvNumberType type;
  } types[] = {
    { "char", "int8", { 'I', 1 } },
    { "uchar", "uint8", { 'U', 1 } },
    { "short", "int16", { 'I', 2 } },
    { "ushort", "uint16", { 'U', 2 } },
    { "int", "int32", { 'I', 4 } },
    { "uint", "uint32", { 'U', 4 } },
    { "int64", "int64", { 'I', 8 } },
    { "uint64", "uint64", { 'U', 8 } },
    { "half", "float16", { 'F', 2 } },
    { "float", "float32", { 'F', 4 } },
    { "double", "float64", { 'F', 8 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    *type = types[i].type;
    if (is_word (name, types[i].name) || is_word (name, types[i].sized_name))
      return TRUE;
  }
  return refuse (error, "'%.40s' is no type of PLY. Give one such as uchar, int or float.", name);
}

static gboolean
read_format (GstClvFileLayout *layout, const gchar *name, GError **error)
{
  layout->encoding = is_word (name, "ascii")   ? GST_CLV_ENCODING_TEXT
      : is_word (name, "binary_little_endian") ? GST_CLV_ENCODING_LITTLE_ENDIAN
      : is_word (name, "binary_big_endian")    ? GST_CLV_ENCODING_BIG_ENDIAN
                                               : GST_CLV_ENCODING_UNKNOWN;
  return layout->encoding != GST_CLV_ENCODING_UNKNOWN ||
      refuse (error,
          "'%.40s' is no format of PLY. Give ascii, binary_little_endian or binary_big_endian.",
          name);
}

static gboolean
read_element (GstClvFileLayout *layout, const gchar *name, const gchar *count, GError **error)
{
  GstClvTable *table = gst_clv_file_layout_add_table (layout, name);

  if (!layout->points && is_word (name, "vertex"))
    layout->points = table;
  return gst_clv_parse_count (count, G_MAXINT64, &table->count, error);
}

/* @words are a type and a name, or "list", two types and a name. */
static gboolean
read_property (GstClvFileLayout *layout, gchar **words, guint n_words, GError **error)
{
  const gboolean is_list = n_words >= 4 && is_word (words[0], "list");
  GstClvTable *table = layout->tables->pdata[layout->tables->len - 1];
  g_autofree gchar *name = g_strjoinv (" ", words + (is_list ? 3 : 1));
  GstClvField *field = gst_clv_table_add_field (table, name);

  if (is_list && !read_type (&field->length_type, words[1], error))
    return FALSE;
  if (field->length_type.kind == 'F')
    return refuse (error, "A list's length is declared a float. Export the cloud again.");
  return read_type (&field->type, words[is_list ? 2 : 0], error);
}

static gboolean
read_line (GstClvFileLayout *layout, gchar **words, guint n_words, GError **error)
{
  if (!layout->seen_keys) {
    layout->seen_keys = n_words == 1 && is_word (words[0], "ply");
    return layout->seen_keys || refuse (error, "It must be the word ply.");
  }
  if (g_ascii_strncasecmp (words[0], "comment", strlen ("comment")) == 0 || words[0][0] == '#' ||
      is_word (words[0], "obj_info"))
    return TRUE;
  if (is_word (words[0], "format") && n_words >= 2)
    return read_format (layout, words[1], error);
  if (is_word (words[0], "element") && n_words == 3)
    return read_element (layout, words[1], words[2], error);
  if (is_word (words[0], "property") && n_words >= 3 && layout->tables)
    return read_property (layout, words + 1, n_words - 1, error);
  if (!is_word (words[0], "end_header")) {
    return refuse (error,
        "The line that starts with '%.40s' is incomplete, or has no place here. Correct it, or put "
        "end_header before it if it is data.",
        words[0]);
  }

  layout->is_complete = layout->encoding != GST_CLV_ENCODING_UNKNOWN && layout->points;
  return layout->is_complete ||
      refuse (error, "No line before it starts with '%s'. Export the cloud again.",
          layout->points ? "format" : "element vertex");
}

static const GstClvCloudFormat format = { "PLY", MEDIA_TYPE, starts_file, read_line };

static gboolean
register_type_find (GstPlugin *plugin)
{
  return gst_clv_cloud_format_register (plugin, &format);
}

GST_TYPE_FIND_REGISTER_DEFINE_CUSTOM (ply, register_type_find);

G_DECLARE_FINAL_TYPE (GstClvPlyDec, gst_clv_ply_dec, GST_CLV, PLY_DEC, GstClvCloudDec)

struct _GstClvPlyDec {
  GstClvCloudDec parent;
};

G_DEFINE_TYPE (GstClvPlyDec, gst_clv_ply_dec, GST_TYPE_CLV_CLOUD_DEC)
GST_ELEMENT_REGISTER_DEFINE (plydec, "plydec", GST_RANK_PRIMARY, gst_clv_ply_dec_get_type ());

static void
gst_clv_ply_dec_class_init (GstClvPlyDecClass *klass)
{
  static GstStaticPadTemplate sink_template =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (MEDIA_TYPE));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "PLY decoder", "Codec/Decoder/PointCloud",
      "Reads each PLY file as a point cloud", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  GST_CLV_CLOUD_DEC_CLASS (klass)->format = &format;
}

static void
gst_clv_ply_dec_init (GstClvPlyDec *self)
{
}
