/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How an array divides into frames, and which caps they can have. */

#pragma once

#include "header.h"

G_BEGIN_DECLS

#define GST_CLV_NPY_MAX_CHANNELS 64

typedef enum {
  GST_CLV_NPY_AXES_AUTO,
  GST_CLV_NPY_AXES_HW,
  GST_CLV_NPY_AXES_HWC,
  GST_CLV_NPY_AXES_NHW,
  GST_CLV_NPY_AXES_NHWC,
  GST_CLV_NPY_AXES_NC,
  GST_CLV_NPY_AXES_CHW,
  GST_CLV_NPY_AXES_NCHW,
} GstClvNpyAxes;

GType gst_clv_npy_axes_get_type (void);

typedef struct {
  GstClvNpyType type;
  GstClvNpyAxes axes; /* Never AUTO. */
  guint64 count;      /* Of frames. A table's rows may not fill its last frame. */
  gint width;
  gint height;
  gint channels;
  guint64 size; /* Of a whole frame in the file. */
  /* In Fortran order, every frame is spread over the whole file. */
  gboolean are_interleaved;
  struct {
    gsize frame, row, column, channel;
  } steps; /* In bytes of the file. */
} GstClvNpyFrames;

gboolean gst_clv_npy_frames_init (
    GstClvNpyFrames *frames, const GstClvNpyHeader *header, GstClvNpyAxes axes, GError **error);

/* Caps that keep the numbers' type, without a frame rate. Floats are chosen instead if no caps have
 * that type, or if downstream's @allowed caps take only floats. With @wants_numbers, floats are
 * also preferred to a 16-bit colour picture. */
GstCaps *gst_clv_npy_frames_choose_caps (
    const GstClvNpyFrames *frames, const GstCaps *allowed, gboolean wants_numbers);

G_END_DECLS
