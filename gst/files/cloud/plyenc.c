/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-plyenc
 * @title: plyenc
 * @see_also: cldepthtocloud, pcdenc
 *
 * Turns each point cloud into one binary PLY file, in one buffer, with the valid points only.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     plyenc ! filesink location=cloud.ply
 * ]|
 */

#include <math.h>
#include <string.h>

#include "cloudenc.h"
#include "clvision/filter/filter.h"
#include "elements.h"

GST_DEBUG_CATEGORY_STATIC (ply_enc_debug);
#define GST_CAT_DEFAULT ply_enc_debug

#define POSITION_SIZE (3 * sizeof (gfloat))
#define NORMAL_SIZE (3 * sizeof (gfloat))
#define COLOR_SIZE 3

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("application/x-ply"));

G_DECLARE_FINAL_TYPE (GstClvPlyEnc, gst_clv_ply_enc, GST_CLV, PLY_ENC, GstClvCloudEnc)

struct _GstClvPlyEnc {
  GstClvCloudEnc parent;
};

G_DEFINE_TYPE (GstClvPlyEnc, gst_clv_ply_enc, GST_TYPE_CLV_CLOUD_ENC)
GST_ELEMENT_REGISTER_DEFINE (plyenc, "plyenc", GST_RANK_NONE, gst_clv_ply_enc_get_type ());

static gboolean
is_valid (const guint8 *point)
{
  gfloat position[3];

  /* Upstream's memory need not be aligned. */
  memcpy (position, point, sizeof position);
  return isfinite (GFLOAT_FROM_LE (position[0])) && isfinite (GFLOAT_FROM_LE (position[1])) &&
      isfinite (GFLOAT_FROM_LE (position[2]));
}

static GstBuffer *
encode (GstClvCloudEnc *self, const GstClvLayout *cloud, const guint8 *points)
{
  const gsize step = cloud->components[0].step;
  const gsize normal = cloud->point.normal * sizeof (guint32);
  const gsize color = cloud->point.color * sizeof (guint32);
  const gsize floats_size = POSITION_SIZE + (normal ? NORMAL_SIZE : 0);
  const gsize vertex_size = floats_size + (color ? COLOR_SIZE : 0);
  guint8 *vertex = NULL;
  gsize count = 0;

  for (gsize offset = 0; offset < cloud->size; offset += step)
    count += is_valid (points + offset);
  GST_LOG_OBJECT (self, "%" G_GSIZE_FORMAT " valid points", count);

  g_autofree gchar *header =
      g_strdup_printf ("ply\nformat binary_little_endian 1.0\nelement vertex %" G_GSIZE_FORMAT "\n"
                       "property float x\nproperty float y\nproperty float z\n%s%send_header\n",
          count, normal ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
          color ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "");
  GstBuffer *file = gst_clv_cloud_file_new (header, count * vertex_size, &vertex);

  for (gsize offset = 0; offset < cloud->size; offset += step) {
    const guint8 *point = points + offset;

    if (!is_valid (point))
      continue;
    memcpy (vertex, point, POSITION_SIZE);
    if (normal)
      memcpy (vertex + POSITION_SIZE, point + normal, NORMAL_SIZE);
    /* Clouds hold blue first. */
    for (guint c = 0; color && c < COLOR_SIZE; c++)
      vertex[floats_size + c] = point[color + COLOR_SIZE - 1 - c];
    vertex += vertex_size;
  }
  return file;
}

static void
gst_clv_ply_enc_class_init (GstClvPlyEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (ply_enc_debug, "plyenc", 0, "PLY writer");
  gst_element_class_set_static_metadata (element_class, "PLY encoder", "Codec/Encoder/PointCloud",
      "Writes each point cloud as a binary PLY file", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  GST_CLV_CLOUD_ENC_CLASS (klass)->encode = encode;
}

static void
gst_clv_ply_enc_init (GstClvPlyEnc *self)
{
}
