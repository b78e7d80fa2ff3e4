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
 * @formats: a string literal of video formats with commas between them. List only formats that
 *   `clconvolve` takes; a stream in any other format gets an error.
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
 * @GST_CLV_KIND_MESH: `application/x-mesh`, whose caps have no size. A mesh's layout describes one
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
 * @offset: the bytes from the start of the block to the first sample
 * @stride: the bytes from one row to the next
 * @step: the bytes from one sample of a row to the next
 * @width: the samples in a row
 * @height: the number of rows
 *
 * Where the samples of one component lie. Each sample is aligned to its own size. Kernels take this
 * structure by value, as the `Component` of `<pixel.cl>`, so it has no padding and will never grow.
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
 * @color: the index of the word that holds the colour, or 0 if there is none
 * @normal: the index of the first of the normal's three words, or 0 if there is none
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
 * @kind: the kind of data in the frame
 * @width: the frame's width in pixels or points. One frame of a compact cloud is a single row of
 *   its points, which may be empty.
 * @height: the frame's height
 * @size: the frame's size in bytes. For the caps of a compact cloud, the size of the largest cloud.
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
 *   chroma rows of its own, so if @height % 4 is 2, chroma has @height / 2 + 1 rows. FFmpeg's
 *   decoders do not write the last of those rows, so do not let it affect other rows of the output.
 * @compact: whether a cloud is a list of its valid points; only for clouds
 * @point: the fields of a point; only for clouds
 *
 * Describes either all frames of some caps, as in #GstClvFilterClass.configure, or one frame, as in
 * a #GstClvFrame. A frame's offsets and strides can differ from those of its caps. The structure
 * owns nothing, and may be copied by assignment.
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
 * Appends `-D` options for the members of @layout that are the same in all frames of its caps. Pass
 * the options to gst_clv_kernel_ensure(). The program then has these macros:
 *
 * * `PREFIX_SAMPLE` is #GstClvLayout.sample.
 * * `PREFIX_SHIFT` is #GstClvLayout.shift.
 * * `PREFIX_MAX` is #GstClvLayout.max_value.
 * * `PREFIX_COMPONENTS` is #GstClvLayout.n_components.
 * * `PREFIX_STEP` is the step of the first component.
 *
 * Offsets and strides can differ from buffer to buffer, so pass each frame's components as
 * arguments of the kernel.
 *
 * May be called from any thread.
 *
 * Since: 0.2
 */
void gst_clv_layout_define (const GstClvLayout *layout, const gchar *prefix, GString *options);

G_END_DECLS
