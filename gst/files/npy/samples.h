/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame as NumPy has it: (height, width, channels), little-endian and without padding.
 *
 * The channels of colour are R, G, B and any alpha. Those of a cloud are x, y, z, then any R, G, B
 * from 0 to 255, and then any normal. */

#pragma once

#include "clvision/memory/layout.h"
#include "header.h"

G_BEGIN_DECLS

/* Sets @header for an array of frames of @layout, with a frame count of 0. */
void gst_clv_npy_samples_describe (const GstClvLayout *layout, GstClvNpyHeader *header);

/* For a planar array, call this after _describe(). It puts the channels before the rows in @header,
 * and makes @layout one tall picture of all the planes. */
void gst_clv_npy_samples_stack_planes (GstClvLayout *layout, GstClvNpyHeader *header);

/* The numbers of @frame, whose caps gave @layout. */
GstBuffer *gst_clv_npy_samples_gather (
    const GstClvLayout *layout, GstBuffer *frame, GError **error);

G_END_DECLS
