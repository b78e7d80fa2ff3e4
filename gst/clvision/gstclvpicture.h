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
 * A run is `CLV_RUN` neighbours in a row. `ClvColors` has their `r`, `g`, `b` and `a` as vectors of
 * the type `ClvFloats`, from 0 to 1. The loop's body must write each run once. `pixel_at (picture,
 * int2)` and `sample_at (picture, float2)` read single pixels anywhere, as in an effect of
 * `clprogram`, whose manual says how each format is read and written.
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
 * Where one frame's samples lie, and which colours they stand for. Kernels take this by value, as
 * the `PictureLayout` of `<colors.cl>`, so it will never grow.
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
 * @layout: the layout of video, or of an array of up to four channels
 * @prefix: the start of each macro's name, such as "IN"
 * @options: the build options to append to
 *
 * Defines the macros of gst_clv_layout_define(), and the others that `PICTURE (PREFIX, ...)` needs.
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
 * Returns: the argument for a kernel that reads the frame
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
 * Returns: the argument for a kernel that writes the frame
 *
 * Since: 0.3
 */
GstClvPictureLayout gst_clv_picture_for_writing (const GstClvLayout *layout);

/**
 * gst_clv_kernel_run_over_picture:
 * @kernel: a kernel that loops with `CLV_FOR_EACH_RUN` of `<colors.cl>`
 * @layout: the layout of the frame that it writes
 * @args: (array length=n_args): all its arguments, in order, of which at most 16 are blocks
 * @n_args: how many they are
 * @error: return location for an error
 *
 * As gst_clv_kernel_run(), with the grid that suits the device.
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
