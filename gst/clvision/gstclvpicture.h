/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvpicture
 * @title: GstClvPictureLayout
 * @short_description: Kernels that see every format as R, G, B and A
 *
 * With `#include <colors.cl>`, one kernel serves every video format and F32 arrays, on GPUs and on
 * CPUs. The program is built for the formats at hand:
 *
 * |[<!-- language="C" -->
 * kernel void
 * darken (global const uchar *in, PictureLayout from, global uchar *out, PictureLayout to)
 * {
 *   const Picture input = PICTURE (IN, in, from), output = PICTURE (OUT, out, to);
 *
 *   CLV_FOR_EACH_RUN (run, output) {
 *     ClvColors colors = clv_read_colors (input, run.x, run.y);
 *
 *     colors.g *= 0.5f;
 *     clv_write_colors (&run, colors);
 *   }
 * }
 * ]|
 *
 * In #GstClvFilterClass.configure, the element calls gst_clv_picture_define() with the prefixes
 * "IN" and "OUT", and builds the kernel with those options. For each frame, it gets `from` by
 * gst_clv_picture_for_reading() and `to` by gst_clv_picture_for_writing(), and launches the kernel
 * with gst_clv_kernel_run_over_picture().
 *
 * `<colors.cl>` has these names:
 *
 * * `PICTURE (PREFIX, bytes, layout)` makes a `Picture` of a frame's block and its `PictureLayout`.
 *   The picture's member `size` is its width and height, as an `int2`.
 * * `CLV_FOR_EACH_RUN (run, output)` loops over the runs of the picture that the kernel writes. A
 *   run is the `CLV_RUN` pixels of row `run.y` from column `run.x` on.
 * * `ClvColors` has a run's `r`, `g`, `b` and `a` from 0 to 1, as vectors of the type `ClvFloats`.
 * * `clv_read_colors (picture, x, y)` reads a run. The pixel at `x` and `y` must lie in the
 *   picture, and `x` must be a multiple of `CLV_RUN`.
 * * `clv_write_colors (&run, colors)` writes the loop's run, and clips integer samples. The loop's
 *   body must call it exactly once.
 * * `pixel_at (picture, int2)` reads one pixel as a `float4`. Beyond the edge, the edge is
 *   repeated.
 * * `sample_at (picture, float2)` does the same between pixels, by bilinear interpolation. The
 *   centres of pixels are at whole numbers.
 *
 * The manual of `clprogram` says how each format is read and written.
 */

#pragma once

#include <gst/clvision/gstclvkernel.h>
#include <gst/clvision/gstclvlayout.h>

G_BEGIN_DECLS

/**
 * GST_CLV_YUV_FORMATS:
 *
 * The usual YUV formats, for GST_CLV_VIDEO_CAPS().
 *
 * Since: 0.3
 */
#define GST_CLV_YUV_FORMATS \
  "I420, YV12, Y42B, Y444, NV12, NV21, I420_10LE, I422_10LE, Y444_10LE, A444_10LE, P010_10LE, " \
  "YUY2, UYVY, AYUV"

/**
 * GstClvPictureLayout:
 *
 * Where one frame's samples lie, and which colours they stand for. Kernels take this structure by
 * value, as the `PictureLayout` of `<colors.cl>`, so it will never grow.
 *
 * Since: 0.3
 */
typedef struct {
  /*< private >*/
  GstClvComponent components[GST_VIDEO_MAX_COMPONENTS];
  cl_float colors[12];
  cl_int is_interlaced;
  cl_int is_aligned;
} GstClvPictureLayout;

/**
 * gst_clv_picture_define:
 * @layout: the layout of video, or of an F32 array of up to four channels
 * @prefix: the start of each macro's name, such as "IN"
 * @options: the build options to append to
 *
 * Appends the `-D` options that `PICTURE (PREFIX, ...)` needs, which include those of
 * gst_clv_layout_define(). Call it once for each prefix that the program uses, and pass the options
 * to gst_clv_kernel_ensure().
 *
 * May be called from any thread.
 *
 * Since: 0.3
 */
void gst_clv_picture_define (const GstClvLayout *layout, const gchar *prefix, GString *options);

/**
 * gst_clv_picture_for_reading:
 * @layout: the layout of one frame
 *
 * May be called from any thread.
 *
 * Returns: the `PictureLayout` for a kernel that reads the frame. Store it in a variable, and pass
 *   that with GST_CLV_VALUE().
 *
 * Since: 0.3
 */
GstClvPictureLayout gst_clv_picture_for_reading (const GstClvLayout *layout);

/**
 * gst_clv_picture_for_writing:
 * @layout: the layout of one frame
 *
 * May be called from any thread.
 *
 * Returns: the `PictureLayout` for a kernel that writes the frame. Store it in a variable, and pass
 *   that with GST_CLV_VALUE().
 *
 * Since: 0.3
 */
GstClvPictureLayout gst_clv_picture_for_writing (const GstClvLayout *layout);

/**
 * gst_clv_kernel_run_over_picture:
 * @kernel: a kernel that loops with `CLV_FOR_EACH_RUN` of `<colors.cl>`
 * @layout: the layout of the frame that @kernel writes
 * @args: (array length=n_args): all arguments of @kernel, in order, of which at most 16 are blocks
 * @n_args: the number of @args
 * @error: return location for an error
 *
 * As gst_clv_kernel_run(), with a grid that covers the written frame and suits the device.
 *
 * Call it on the streaming thread of the element whose engine made @kernel.
 *
 * Returns: %FALSE if @error was set
 *
 * Since: 0.3
 */
gboolean gst_clv_kernel_run_over_picture (GstClvKernel *kernel, const GstClvLayout *layout,
    const GstClvArg *args, guint n_args, GError **error);

G_END_DECLS
