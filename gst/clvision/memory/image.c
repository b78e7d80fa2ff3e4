/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "image.h"

#include "block-private.h"
#include "clvision/context/call.h"

struct _GstClvImage {
  GstClvEngine *engine;
  cl_mem handle;
  cl_image_format format;
  gsize region[3];
  /* OpenCL copies between an image and a buffer only if the buffer's rows have no padding. A plane
   * with padding is copied through this block. */
  GstClvBlock *packed;
};

/* One side of a copy: rows in a block or, without one, the image. */
typedef struct {
  GstClvBlock *block;
  gsize offset;
  gsize stride;
} Side;

static const gsize corner[3];

static gboolean
same_format (cl_image_format a, cl_image_format b)
{
  return a.image_channel_order == b.image_channel_order &&
      a.image_channel_data_type == b.image_channel_data_type;
}

gboolean
gst_clv_image_query_format (
    GstClvEngine *engine, cl_image_format format, gboolean *is_supported, GError **error)
{
  cl_context context = engine->context->handle;
  cl_uint count = 0;

  *is_supported = FALSE;
  if (engine->info->has_images &&
      !GST_CLV_CALL (error, clGetSupportedImageFormats, context, CL_MEM_READ_WRITE,
          CL_MEM_OBJECT_IMAGE2D, 0, NULL, &count))
    return FALSE;

  g_autofree cl_image_format *formats = g_new0 (cl_image_format, count);
  if (count > 0 &&
      !GST_CLV_CALL (error, clGetSupportedImageFormats, context, CL_MEM_READ_WRITE,
          CL_MEM_OBJECT_IMAGE2D, count, formats, NULL))
    return FALSE;
  for (guint i = 0; i < count; i++)
    *is_supported |= same_format (formats[i], format);
  return TRUE;
}

static gboolean
clear (GstClvImage *image, GError **error)
{
  static const cl_float4 zeros;
  GstClvContext *context = image->engine->context;
  GST_CLV_LOCK_BLOCKS (context);
  cl_event done;

  if (!GST_CLV_CALL (error, clEnqueueFillImage, context->kernels.handle, image->handle, &zeros,
          corner, image->region, 0, NULL, &done))
    return FALSE;
  gst_clv_engine_add_command (image->engine, done);
  return TRUE;
}

GstClvImage *
gst_clv_image_new (
    GstClvEngine *engine, cl_image_format format, gint width, gint height, GError **error)
{
  const cl_image_desc description = { CL_MEM_OBJECT_IMAGE2D, width, height };
  GstClvImage *image = g_new (GstClvImage, 1);
  cl_int status;

  *image = (GstClvImage){ gst_clv_engine_ref (engine),
    clCreateImage (
        engine->context->handle, CL_MEM_READ_WRITE, &format, &description, NULL, &status),
    format, { width, height, 1 } };
  if (!gst_clv_check (status, "clCreateImage", error) || !clear (image, error)) {
    gst_clv_image_free (image);
    return NULL;
  }
  gst_clv_engine_count (engine, GST_CLV_COUNT_ALLOCATIONS);
  return image;
}

void
gst_clv_image_free (GstClvImage *image)
{
  g_clear_pointer (&image->handle, clReleaseMemObject);
  gst_clv_block_free (image->packed);
  gst_clv_engine_unref (image->engine);
  g_free (image);
}

gboolean
gst_clv_image_matches (const GstClvImage *image, cl_image_format format, gint width, gint height)
{
  return image && same_format (image->format, format) && image->region[0] == (gsize) width &&
      image->region[1] == (gsize) height;
}

static gboolean
enqueue_copy (GstClvImage *image, Side from, Side to, gsize row_size, GError **error)
{
  GstClvEngine *engine = image->engine;
  cl_command_queue queue = engine->context->kernels.handle;
  GST_CLV_LOCK_BLOCKS (engine->context);
  GstClvCopy copy = { from.block, to.block, image->handle, image->handle };
  gboolean enqueued;
  cl_event done;

  if (!gst_clv_block_before_copy (&copy, engine, error))
    return FALSE;

  if (!to.block) {
    enqueued = GST_CLV_CALL (error, clEnqueueCopyBufferToImage, queue, copy.source, copy.target,
        from.offset, corner, image->region, GST_CLV_WAITING_FOR (copy.waits), &done);
  } else if (!from.block) {
    enqueued = GST_CLV_CALL (error, clEnqueueCopyImageToBuffer, queue, copy.source, copy.target,
        corner, image->region, to.offset, GST_CLV_WAITING_FOR (copy.waits), &done);
  } else {
    const gsize source_origin[3] = { from.offset % from.stride, from.offset / from.stride };
    const gsize target_origin[3] = { to.offset % to.stride, to.offset / to.stride };
    const gsize region[3] = { row_size, image->region[1], 1 };

    enqueued = GST_CLV_CALL (error, clEnqueueCopyBufferRect, queue, copy.source, copy.target,
        source_origin, target_origin, region, from.stride, 0, to.stride, 0,
        GST_CLV_WAITING_FOR (copy.waits), &done);
  }
  if (enqueued)
    gst_clv_block_after_copy (&copy, engine, done);
  return enqueued;
}

static gboolean
copy_plane (GstClvImage *image, Side from, Side to, const GstClvPlane *plane, GError **error)
{
  const gsize row_size = plane->row_size;

  if ((gsize) plane->stride == row_size)
    return enqueue_copy (image, from, to, row_size, error);
  if (!gst_clv_block_reserve (&image->packed, image->engine, row_size * plane->height, error))
    return FALSE;

  const Side packed = { image->packed, 0, row_size };
  return enqueue_copy (image, from, packed, row_size, error) &&
      enqueue_copy (image, packed, to, row_size, error);
}

gboolean
gst_clv_image_load (
    GstClvImage *image, GstClvBlock *block, const GstClvPlane *plane, GError **error)
{
  return copy_plane (
      image, (Side){ block, plane->offset, plane->stride }, (Side){ 0 }, plane, error);
}

gboolean
gst_clv_image_store (
    GstClvImage *image, GstClvBlock *block, const GstClvPlane *plane, GError **error)
{
  return copy_plane (
      image, (Side){ 0 }, (Side){ block, plane->offset, plane->stride }, plane, error);
}

GstClvArg
gst_clv_image_as_arg (const GstClvImage *image)
{
  return GST_CLV_VALUE (image->handle);
}
