/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-pcdenc
 * @title: pcdenc
 * @see_also: cldepthtocloud, plyenc
 *
 * Turns each point cloud into one binary PCD file, the format of the Point Cloud Library, in one
 * buffer. An organized cloud keeps its width, its height and its NaNs.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     pcdenc ! filesink location=cloud.pcd
 * ]|
 */

#include <string.h>

#include "cloudenc.h"
#include "clvision/filter/filter.h"
#include "elements.h"

GST_DEBUG_CATEGORY_STATIC (pcd_enc_debug);
#define GST_CAT_DEFAULT pcd_enc_debug

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-pcd"));

G_DECLARE_FINAL_TYPE (GstClvPcdEnc, gst_clv_pcd_enc, GST_CLV, PCD_ENC, GstClvCloudEnc)

struct _GstClvPcdEnc {
  GstClvCloudEnc parent;
};

G_DEFINE_TYPE (GstClvPcdEnc, gst_clv_pcd_enc, GST_TYPE_CLV_CLOUD_ENC)
GST_ELEMENT_REGISTER_DEFINE (pcdenc, "pcdenc", GST_RANK_NONE, gst_clv_pcd_enc_get_type ());

static void
append_for_each_field (
    GString *header, const gchar *key, const gchar *value, const GstClvPointFormat *format)
{
  g_string_append (header, key);
  for (guint word = 0; word < format->words; word++)
    g_string_append_printf (header, " %s", value);
  g_string_append_c (header, '\n');
}

static GstBuffer *
encode (GstClvCloudEnc *self, const GstClvLayout *cloud, const guint8 *points)
{
  g_autoptr (GString) header =
      g_string_new ("# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\n");

  g_string_append_printf (header, "FIELDS x y z%s%s\n", cloud->point.color ? " rgb" : "",
      cloud->point.normal ? " normal_x normal_y normal_z" : "");
  append_for_each_field (header, "SIZE", "4", &cloud->point);
  /* PCL takes the four bytes for a colour only if they are declared a float. */
  append_for_each_field (header, "TYPE", "F", &cloud->point);
  append_for_each_field (header, "COUNT", "1", &cloud->point);
  g_string_append_printf (header,
      "WIDTH %d\nHEIGHT %d\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %d\nDATA binary\n", cloud->width,
      cloud->height, cloud->width * cloud->height);

  guint8 *body = NULL;
  GstBuffer *file = gst_clv_cloud_file_new (header->str, cloud->size, &body);

  GST_LOG_OBJECT (self, "%dx%d points", cloud->width, cloud->height);
  if (cloud->size > 0)
    memcpy (body, points, cloud->size);
  return file;
}

static void
gst_clv_pcd_enc_class_init (GstClvPcdEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (pcd_enc_debug, "pcdenc", 0, "PCD writer");
  gst_element_class_set_static_metadata (element_class, "PCD encoder", "Codec/Encoder/PointCloud",
      "Writes each point cloud as a binary PCD file", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  GST_CLV_CLOUD_ENC_CLASS (klass)->encode = encode;
}

static void
gst_clv_pcd_enc_init (GstClvPcdEnc *self)
{
}
