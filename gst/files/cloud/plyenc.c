/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-plyenc
 * @title: plyenc
 * @see_also: cldepthtocloud, cldepthfuse, pcdenc
 *
 * Turns each point cloud or mesh into one binary PLY file, in one buffer. Of a cloud it writes the
 * valid points only.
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
#include "common/mesh.h"
#include "elements.h"

GST_DEBUG_CATEGORY_STATIC (ply_enc_debug);
#define GST_CAT_DEFAULT ply_enc_debug

#define POSITION_SIZE (3 * sizeof (gfloat))
#define NORMAL_SIZE (3 * sizeof (gfloat))
#define COLOR_SIZE 3
#define FACE_SIZE (1 + GST_CLV_TRIANGLE_SIZE)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS "; " GST_CLV_MESH_CAPS));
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

static gsize
size_of_vertex (const GstClvPointFormat *format)
{
  return POSITION_SIZE + (format->normal ? NORMAL_SIZE : 0) + (format->color ? COLOR_SIZE : 0);
}

/* A file whose body, at *@body, is left to fill. @n_faces is NULL for a cloud. */
static GstBuffer *
start_file (
    const GstClvPointFormat *format, gsize n_vertices, const guint32 *n_faces, guint8 **body)
{
  g_autofree gchar *faces = n_faces
      ? g_strdup_printf ("element face %u\nproperty list uchar int vertex_indices\n", *n_faces)
      : g_strdup ("");
  g_autofree gchar *header = g_strdup_printf (
      "ply\nformat binary_little_endian 1.0\nelement vertex %" G_GSIZE_FORMAT "\n"
      "property float x\nproperty float y\nproperty float z\n%s%s%send_header\n",
      n_vertices, format->normal ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
      format->color ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
      faces);

  return gst_clv_cloud_file_new (
      header, n_vertices * size_of_vertex (format) + (n_faces ? *n_faces * FACE_SIZE : 0), body);
}

/* Returns the end of the @vertex. */
static guint8 *
write_vertex (guint8 *vertex, const guint8 *point, const GstClvPointFormat *format)
{
  memcpy (vertex, point, POSITION_SIZE);
  vertex += POSITION_SIZE;
  if (format->normal) {
    memcpy (vertex, point + format->normal * sizeof (guint32), NORMAL_SIZE);
    vertex += NORMAL_SIZE;
  }
  /* Clouds hold blue first. */
  for (guint c = 0; format->color && c < COLOR_SIZE; c++)
    *vertex++ = point[format->color * sizeof (guint32) + COLOR_SIZE - 1 - c];
  return vertex;
}

static GstBuffer *
encode_mesh (GstClvCloudEnc *self, const GstClvLayout *mesh, const guint8 *bytes)
{
  const GstClvPointFormat format = mesh->point;
  const gsize step = mesh->components[0].step;
  GstClvMeshHeader header = { 0 };
  guint8 *body = NULL;

  if (mesh->size >= sizeof header)
    header = (GstClvMeshHeader){ GST_READ_UINT32_LE (bytes), GST_READ_UINT32_LE (bytes + 4) };
  if (mesh->size != gst_clv_mesh_size (header.n_vertices, step, header.n_triangles)) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT,
        ("A buffer has %" G_GSIZE_FORMAT " bytes, which is not the size of the %u vertices and %u "
         "triangles that its header counts. Check the caps' format, and send a whole mesh in each "
         "buffer.",
            mesh->size, header.n_vertices, header.n_triangles),
        (NULL));
    return NULL;
  }

  GstBuffer *file = start_file (&format, header.n_vertices, &header.n_triangles, &body);
  bytes += sizeof header;
  for (guint32 i = 0; i < header.n_vertices; i++, bytes += step)
    body = write_vertex (body, bytes, &format);
  for (guint32 i = 0; i < header.n_triangles; i++, bytes += GST_CLV_TRIANGLE_SIZE) {
    body[0] = 3;
    memcpy (body + 1, bytes, GST_CLV_TRIANGLE_SIZE);
    body += FACE_SIZE;
  }
  return file;
}

static GstBuffer *
encode (GstClvCloudEnc *self, const GstClvLayout *cloud, const guint8 *points)
{
  const GstClvPointFormat format = cloud->point;
  const gsize step = cloud->components[0].step;
  guint8 *vertex = NULL;
  gsize count = 0;

  if (cloud->kind == GST_CLV_KIND_MESH)
    return encode_mesh (self, cloud, points);

  for (gsize offset = 0; offset < cloud->size; offset += step)
    count += is_valid (points + offset);
  GST_LOG_OBJECT (self, "%" G_GSIZE_FORMAT " valid points", count);

  GstBuffer *file = start_file (&format, count, NULL, &vertex);
  for (gsize offset = 0; offset < cloud->size; offset += step) {
    if (is_valid (points + offset))
      vertex = write_vertex (vertex, points + offset, &format);
  }
  return file;
}

static void
gst_clv_ply_enc_class_init (GstClvPlyEncClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (ply_enc_debug, "plyenc", 0, "PLY writer");
  gst_element_class_set_static_metadata (element_class, "PLY encoder", "Codec/Encoder/PointCloud",
      "Writes each point cloud or mesh as a binary PLY file", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  GST_CLV_CLOUD_ENC_CLASS (klass)->encode = encode;
}

static void
gst_clv_ply_enc_init (GstClvPlyEnc *self)
{
}
