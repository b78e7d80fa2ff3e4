/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "fill.h"

gboolean
gst_clv_launch_fill (GstClvKernel *fill, GstClvBlock *block, cl_int width, cl_int height,
    cl_uint value, GError **error)
{
  const GstClvArg args[] = { GST_CLV_WRITE (block), GST_CLV_VALUE (width), GST_CLV_VALUE (height),
    GST_CLV_VALUE (value) };

  return gst_clv_kernel_run_over (fill, width, height, args, G_N_ELEMENTS (args), error);
}
