/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A frame as NumPy has it: (height, width, channels), little-endian and without padding.
 *
 * The channels of colour are R, G, B and any alpha. Those of a cloud are x, y, z, then any R, G, B
 * from 0 to 255, and then any normal. */

#pragma once

#include "clvision/memory/layout.h"
#include "header.h"

G_BEGIN_DECLS

/* The header of an array that has none yet of the frames of @layout. */
void gst_clv_npy_samples_describe (const GstClvLayout *layout, GstClvNpyHeader *header);

/* For a planar array, after that: its channels come before its rows, and @layout becomes one tall
 * picture of them. */
void gst_clv_npy_samples_stack_planes (GstClvLayout *layout, GstClvNpyHeader *header);

/* The numbers of @frame, whose caps gave @layout. */
GstBuffer *gst_clv_npy_samples_gather (
    const GstClvLayout *layout, GstBuffer *frame, GError **error);

G_END_DECLS
