/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The choices of output caps that all converting elements make alike, where downstream leaves a
 * choice. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The needs of the elements downstream that their caps do not express. */
typedef struct {
  /* The encoder of a still picture, whose file keeps no colorimetry or pixel aspect ratio. */
  gboolean is_still;
  /* A codec whose only YUV is BT.601's, in the limited range. */
  gboolean needs_bt601;
  gboolean is_vp9;
  /* An MPEG encoder, whose streams cannot have a size that ends within a chroma sample. */
  gboolean needs_whole_chroma;
  /* One of our depth elements, to which samples are distances and not brightness. */
  gboolean takes_depth;
} GstClvReaders;

GstClvReaders gst_clv_readers_find (GstPad *srcpad);

/* Takes @choices, and returns those with square pixels if the @readers need them and there are
 * any. Otherwise it returns all. */
GstCaps *gst_clv_output_caps_narrow (const GstClvReaders *readers, GstCaps *choices);

/* Takes the fixed caps @out that @srcpad is to have for the input @in, and returns them with the
 * best colorimetry and chroma site that downstream allows. */
GstCaps *gst_clv_output_caps_choose_colors (GstPad *srcpad, GstCaps *in, GstCaps *out);
/* The same for an element that converts primaries and transfer, and so can make ordinary video. */
GstCaps *gst_clv_output_caps_choose_light (GstPad *srcpad, GstCaps *in, GstCaps *out);

/* Removes the fields that describe HDR's light. */
void gst_clv_structure_remove_hdr_fields (GstStructure *structure);

G_END_DECLS
