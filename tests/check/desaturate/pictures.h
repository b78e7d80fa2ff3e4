/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pictures as plain doubles, their buffers in any format, and the results that come back. */

#pragma once

#include "support.h"

G_BEGIN_DECLS

/* Free with g_free(). Channels are in the order R, G, B, A, and in their format's own units. */
typedef struct {
  gint width;
  gint height;
  gint channels;
  gdouble values[];
} Picture;

#define AT(picture, x, y, c) \
  ((picture)->values[((gsize) (y) * (picture)->width + (x)) * (picture)->channels + (c)])

/* @values may be NULL, for zeros. */
Picture *picture_new (gint width, gint height, gint channels, const gdouble *values);

/* Whole numbers from 0 to @full_scale or, if that is 1, floats. */
Picture *picture_new_random (
    gint width, gint height, gint channels, gdouble full_scale, guint seed);

/* Append these to a video format for samples from 16 to 235. */
#define LIMITED_RGB ",colorimetry=2:1:7:1"
#define LIMITED_GRAY ",colorimetry=bt709"

/* @format is a video format, optionally with further caps fields; F32 or U32 for an array; or XYZ
 * or XYZRGB for an organized cloud. Video gets a GstVideoMeta, with padding of 0xFF before its rows
 * and after each. */
GstBuffer *picture_pack (const Picture *picture, const gchar *format);

/* Sends the caps and the frame, with @companion unless that is NULL. */
GstFlowReturn picture_push (GstHarness *harness, const Picture *picture, const gchar *format,
    const Picture *companion, const gchar *companion_format);

gdouble format_full_scale (const gchar *format);

gdouble srgb_decode (gdouble encoded);
gdouble srgb_encode (gdouble linear);

/* The next element message's fields. Fails the test if there is none. */
GstStructure *result_pop (GstHarness *harness);

/* picture_push(), then result_pop(). */
GstStructure *result_for (GstHarness *harness, const Picture *picture, const gchar *format,
    const Picture *companion, const gchar *companion_format);

/* A field of any numeric or boolean type. */
gdouble result_number (const GstStructure *result, const gchar *field);

void restart_with_flush (GstHarness *harness);

#define assert_near(actual, expected, tolerance) \
  G_STMT_START \
  { \
    const gdouble got = (actual), wanted = (expected); \
    fail_unless (fabs (got - wanted) <= (tolerance), #actual " is %.17g, not %.17g", got, wanted); \
  } \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Picture, g_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, gst_harness_teardown)

G_END_DECLS
