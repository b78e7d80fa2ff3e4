/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The caps of clprogram's output: the input's, unless downstream wants others. */

#pragma once

#include "clvision/memory/layout.h"
#include "source.h"

G_BEGIN_DECLS

#define GST_CLV_PROGRAM_VIDEO_CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS)
#define GST_CLV_PROGRAM_ARRAY_CAPS GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")
#define GST_CLV_PROGRAM_CAPS GST_CLV_PROGRAM_VIDEO_CAPS "; " GST_CLV_PROGRAM_ARRAY_CAPS

/* The caps that one pad can have while the other has @caps, the most alike first. */
GstCaps *gst_clv_program_map_caps (GstCaps *caps, gboolean is_effect, gboolean resizes);

/* Takes the @caps that gst_clv_program_map_caps() gave for the pad of @direction, and adds the caps
 * by which interlaced input gives progressive output. */
GstCaps *gst_clv_program_allow_deinterlacing (GstCaps *caps, GstPadDirection direction);

/* Takes @choices, and narrows them by each of the @wishes that they allow. */
GstCaps *gst_clv_program_follow_wishes (
    GstCaps *input, GstCaps *choices, GstClvOutputWishes wishes, gboolean has_companion);

/* Takes @choices, and returns the fixed caps among them that are most like @input. */
GstCaps *gst_clv_program_fixate_caps (GstCaps *input, GstCaps *choices);

/* The same for an effect that may convert: @srcpad gets the colours that its readers need. */
GstCaps *gst_clv_program_fixate_output (GstPad *srcpad, GstCaps *input, GstCaps *choices);

G_END_DECLS
