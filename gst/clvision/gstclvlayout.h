/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvlayout
 * @title: GstClvLayout
 * @short_description: Where each sample of a frame lies
 *
 * One description serves video, arrays and point clouds, so one kernel can serve many formats.
 */

#pragma once

#include <gst/clvision/clvision-prelude.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * GST_CLV_RGB_FORMATS:
 *
 * The packed RGB formats, for GST_CLV_VIDEO_CAPS().
 *
 * Since: 0.2
 */
#define GST_CLV_RGB_FORMATS \
  "RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR, ARGB64, RGBA64_LE"

/**
 * GST_CLV_GRAY_FORMATS:
 *
 * The grey formats, for GST_CLV_VIDEO_CAPS().
 *
 * Since: 0.2
 */
#define GST_CLV_GRAY_FORMATS "GRAY8, GRAY16_LE, GRAY16_BE"

/**
 * GST_CLV_SIZE_CAPS:
 *
 * The fields of a caps string for the sizes and rates that an element can have.
 *
 * Since: 0.2
 */
#define GST_CLV_SIZE_CAPS \
  "width = (int) [ 1, 16384 ], height = (int) [ 1, 16384 ], framerate = (fraction) [ 0, max ]"

/**
 * GST_CLV_VIDEO_CAPS:
 * @formats: a string of video formats with commas between them. Any other than those that
 *   `clconvolve` takes is an error when a stream has it.
 *
 * The caps string of a pad template for video.
 *
 * Since: 0.2
 */
#define GST_CLV_VIDEO_CAPS(formats) \
  "video/x-raw, format = (string) { " formats " }, " GST_CLV_SIZE_CAPS

/**
 * GST_CLV_ARRAY_CAPS:
 * @types: the field `type` as a string, such as "F32" or "{ F32, U32 }"
 * @channels: the field `channels` as a string, such as "[ 1, 4 ]"
 *
 * The caps string of a pad template for arrays.
 *
 * Since: 0.2
 */
#define GST_CLV_ARRAY_CAPS(types, channels) \
  "video/x-array, type = (string) " types ", channels = (int) " channels ", " GST_CLV_SIZE_CAPS

/**
 * GstClvKind:
 * @GST_CLV_KIND_RGB: video of R, G, B and perhaps A
 * @GST_CLV_KIND_GRAY: grey video
 * @GST_CLV_KIND_YUV: video of Y, U, V and perhaps A
 * @GST_CLV_KIND_ARRAY: `video/x-array`
 * @GST_CLV_KIND_CLOUD: `application/x-pointcloud`
 * @GST_CLV_KIND_MESH: `application/x-mesh`, whose caps have no size. Its layout is that of one
 *   vertex. Since: 0.3
 *
 * Since: 0.2
 */
typedef enum {
  GST_CLV_KIND_RGB,
  GST_CLV_KIND_GRAY,
  GST_CLV_KIND_YUV,
  GST_CLV_KIND_ARRAY,
  GST_CLV_KIND_CLOUD,
  GST_CLV_KIND_MESH
} GstClvKind;

/**
 * GstClvSample:
 * @GST_CLV_SAMPLE_U8: a byte
 * @GST_CLV_SAMPLE_U16: 16 bits, little-endian
 * @GST_CLV_SAMPLE_U16_BE: 16 bits, big-endian
 * @GST_CLV_SAMPLE_U32: 32 bits
 * @GST_CLV_SAMPLE_F32: a float
 *
 * How a sample is stored. `<pixel.cl>` has the same values, as `SAMPLE_U8` and so on.
 *
 * Since: 0.2
 */
typedef enum {
  GST_CLV_SAMPLE_U8,
  GST_CLV_SAMPLE_U16,
  GST_CLV_SAMPLE_U16_BE,
  GST_CLV_SAMPLE_U32,
  GST_CLV_SAMPLE_F32
} GstClvSample;

/**
 * GstClvComponent:
 * @offset: the byte where the first sample lies
 * @stride: the bytes from one row to the next
 * @step: the bytes from one sample of a row to the next
 * @width: the samples in a row
 * @height: the number of rows
 *
 * Where the samples of one component lie. Each is aligned to its own size. Kernels take this by
 * value, as the `Component` of `<pixel.cl>`, so it has no padding and will never grow.
 *
 * Since: 0.2
 */
typedef struct {
  cl_ulong offset;
  cl_int stride;
  cl_int step;
  cl_int width;
  cl_int height;
} GstClvComponent;

/**
 * GstClvPointFormat:
 * @name: the caps' format
 * @words: the 32-bit words of a point, of which the first three are x, y and z
 * @color: the word that holds the colour, or 0 if there is none
 * @normal: the first of the normal's three words, or 0 if there is none
 *
 * The fields of a cloud's points.
 *
 * Since: 0.2
 */
typedef struct {
  const gchar *name;
  guint words;
  guint color;
  guint normal;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClvPointFormat;

/**
 * GstClvLayout:
 * @kind: what the frame holds
 * @width: its width in pixels or points
 * @height: its height
 * @size: its size in bytes. For the caps of a compact cloud, that of the largest cloud.
 * @sample: how samples are stored
 * @sample_size: the bytes of a sample
 * @shift: the unused bits below each value, as in P010
 * @max_value: full scale, such as 255 or 1023. It is 1 for arrays and clouds.
 * @n_components: the number of components. Padding bytes and a cloud's colour do not count. An
 *   array has up to 64 side by side, of which @components describes the first four.
 * @components: R, G, B, A or Y, U, V, A or x, y, z in that order, whatever their order in memory
 * @has_alpha: whether the last component is alpha
 * @video: GStreamer's description; only for video
 * @n_fields: 2 if odd and even rows are separate fields, and otherwise 1. Each field of 4:2:0 has
 *   chroma rows of its own, so a height that leaves 2 after division by 4 has one more than half.
 *   FFmpeg's decoders do not write that last row, so let it affect no other.
 * @compact: whether a cloud is a list of its valid points; only for clouds
 * @point: the fields of a point; only for clouds
 *
 * The frames of some caps, or one frame. It owns nothing, and may be copied by assignment.
 *
 * Since: 0.2
 */
typedef struct {
  GstClvKind kind;
  gint width;
  gint height;
  gsize size;

  GstClvSample sample;
  guint sample_size;
  guint shift;
  guint max_value;

  guint n_components;
  GstClvComponent components[GST_VIDEO_MAX_COMPONENTS];
  gboolean has_alpha;

  GstVideoInfo video;
  gint n_fields;

  gboolean compact;
  GstClvPointFormat point;

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClvLayout;

/**
 * gst_clv_layout_define:
 * @layout: a layout
 * @prefix: the start of each macro's name, such as "IN"
 * @options: the build options to append to
 *
 * Defines what the caps fix about @layout as macros of a program: `PREFIX_SAMPLE`, `PREFIX_SHIFT`,
 * `PREFIX_MAX`, `PREFIX_COMPONENTS`, and `PREFIX_STEP` of the first component. Offsets and strides
 * can differ from buffer to buffer, so pass them as arguments.
 *
 * May be called from any thread.
 *
 * Since: 0.2
 */
void gst_clv_layout_define (const GstClvLayout *layout, const gchar *prefix, GString *options);

G_END_DECLS
